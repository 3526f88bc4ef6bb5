"""Errors whose message is meant for the person running Foretype."""


class ForetypeError(Exception):
    """Something that the user can put right. The message says what is wrong, where, and what to do next."""


class UnreachableError(ForetypeError):
    """A service that Foretype relies on did not answer, or refused. Trying again later may work."""


class DamagedIndexError(ForetypeError):
    """An index file is cut short, altered, or not an index at all."""
