"""Counts how often terms, and pairs of neighbouring terms, occur in a catalogue's titles.

An *entry* is one occurrence of a term (see `_entries.pyx`). Every array here has a value for each entry, so that a rule
about a term and its neighbours can be written as one expression for the whole catalogue.
"""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from foretype.index.products._terms import ENTRY_FLAG_BITS, OPENS, OUTSIDE
from foretype.index.write.packing import Numbers

T = TypeVar("T", bound=np.generic)
Flags = NDArray[np.bool_]
Shares = NDArray[np.float32]

_PAIR_SLOTS_AN_ENTRY = 2  # pairs are counted in a hash table of about this size, so a few counts are too high


class Counts:
    """The counts of some `entries`, of which only those in titles are counted. `texts` has each term in lower case."""

    def __init__(self, entries: Numbers, texts: list[str]) -> None:
        self.terms, self.texts = (entries >> ENTRY_FLAG_BITS).astype(np.uint32), texts
        self.opens: Flags = entries & OPENS != 0
        self.in_title: Flags = entries & OUTSIDE == 0
        self.of_each_term = np.bincount(self.terms[self.in_title], minlength=len(texts)).astype(np.float32)
        self.alone = np.maximum(self.of_each_term, 1)[self.terms]  # how often each entry's term occurs
        self._slots = 1 << max(16, int(len(entries) * _PAIR_SLOTS_AN_ENTRY).bit_length())
        mixed = before(self.terms).astype(np.uint64) << np.uint64(32) | self.terms
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        self._pairs = (mixed >> np.uint64(65 - self._slots.bit_length())).astype(np.uint32)
        del mixed
        self.together = self.of_pairs(~self.opens)  # how often each entry's term follows the term before it

    def having(self, of_terms: Iterable[object]) -> Flags:
        """Turn an iterable of one truth value for each term into a flag for each entry."""
        return np.fromiter(map(bool, of_terms), bool, len(self.texts))[self.terms]

    def of_terms(self, flags: Flags) -> Shares:
        """Return for each entry how many of the flagged entries have its term."""
        return np.bincount(self.terms[flags & self.in_title], minlength=len(self.texts)).astype(np.float32)[self.terms]

    def of_pairs(self, flags: Flags, weights: Shares | None = None) -> Shares:
        """Return for each entry how many of the flagged entries have its term, and the same term before it.

        If `weights` are given, add up theirs instead.
        """
        counts = np.zeros(self._slots, np.float32)
        flags = flags & self.in_title
        np.add.at(counts, self._pairs[flags], np.float32(1) if weights is None else weights[flags])
        return counts[self._pairs]

    def largest(self, values: Shares, flags: Flags) -> Shares:
        """Return for each entry the largest of the `values` of the flagged entries that have its term."""
        largest = np.zeros(len(self.texts), np.float32)
        np.maximum.at(largest, self.terms[flags], values[flags])
        return largest[self.terms]


def before(values: NDArray[T], edge: int = 0) -> NDArray[T]:
    """Return for each place the value at the place before it."""
    return np.concatenate((np.full(min(1, len(values)), edge, values.dtype), values[:-1]))


def after(values: NDArray[T], edge: int = 0) -> NDArray[T]:
    return np.concatenate((values[1:], np.full(min(1, len(values)), edge, values.dtype)))
