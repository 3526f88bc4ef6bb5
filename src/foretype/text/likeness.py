"""Gives texts that say the same thing the same *likeness*, so that a list can show only one of them."""

from functools import lru_cache

from foretype.text import key
from foretype.text.inflection import stem


def likeness(text: str) -> int:
    """Return a hash of the words of a text that ignores their accents, their order and whether they are plural.

    >>> likeness("Table Lamps") == likeness("lamp, table")
    True
    """
    return sum(map(_of_chunk, text.split()))


@lru_cache(maxsize=1 << 15)
def _of_chunk(chunk: str) -> int:
    return sum(hash(stem(word)) for word in key(chunk.replace("'", "")).split())
