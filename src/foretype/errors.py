"""Errors whose message is meant for the person running Foretype."""

import errno


class ForetypeError(Exception):
    """An error that the user can put right. The message says what is wrong, where, and what to do next."""


class UnreachableError(ForetypeError):
    """A service that Foretype relies on did not answer, or refused the request. Trying again later may work."""


class DamagedIndexError(ForetypeError):
    """An index file is cut short, altered, or not an index at all."""


class ReplacedFileError(DamagedIndexError):
    """A published file is missing, but nothing is wrong: the manifest has changed and no longer names the file."""


class NewerIndexError(ForetypeError):
    """An index file is not damaged, but a later release wrote it in a format that this release can't read."""


class DiskFullError(UnreachableError):
    """The store can't be written to, most likely because its disk is full."""


def is_disk_full(error: BaseException | None) -> bool:
    """Return whether an error, or any of its causes, reports a full disk, a full quota or an oversized file."""
    if error is None:
        return False
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return is_full or isinstance(error, DiskFullError) or is_disk_full(error.__cause__)
