"""What is known of who searched for a phrase: a set of 64-bit entries, merged by union.

    entry = day (16 bits) | tag (4 bits) | payload (44 bits)

The payload is a keyed hash, so a retry or a second import adds nothing. Of each day and tag only the `KEPT` smallest
are kept: up to that many the count is exact, and beyond it the largest one kept gives an estimate (a k-minimum-values
sketch, good to about 4%). For rows that were already counted the payload is a source and its count, and a later count
replaces an earlier one.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.people import HASH_BITS

KEPT = 512
UNDATED = 0  # the day of searches that came without a time
MAX_COUNT = (1 << 32) - 1
SOURCE_BITS = HASH_BITS - 32
DAY_SHIFT = HASH_BITS + 4
ENTRY = np.dtype("<u8")

Numbers = NDArray[Any]


class Tag(IntEnum):
    PERSON = 0
    STRANGER = 1  # a search that names nobody
    FOUND = 2  # a person or stranger whose search had results
    MISSED = 3  # or had none
    SELECTED = 4
    PURCHASED = 5
    VISITOR = 6  # the address of a browser
    VISITOR_SELECTED = 7
    VISITOR_MISSED = 8
    COUNTED = 13  # these three: searches already counted, with results unknown, some, or none
    COUNTED_FOUND = 14
    COUNTED_MISSED = 15


def entry(day: int, tag: int, payload: int) -> int:
    return day << DAY_SHIFT | tag << HASH_BITS | payload


class Entries(NamedTuple):
    """The sketches of many phrases at once, sorted by owner and then by entry."""

    owners: Numbers
    entries: Numbers

    @property
    def tags(self) -> Numbers:
        return (self.entries >> np.uint64(HASH_BITS)).astype(np.uint8) & 15

    @property
    def days(self) -> Numbers:
        return (self.entries >> np.uint64(DAY_SHIFT)).astype(np.uint16)

    def only(self, keep: Numbers) -> "Entries":
        return Entries(self.owners[keep], self.entries[keep])

    def blobs(self, count: int) -> list[bytes]:
        """The sketch of each owner from 0 up to `count`."""
        ends = (np.searchsorted(self.owners, np.arange(count + 1)) * ENTRY.itemsize).tolist()
        data = self.entries.astype(ENTRY, copy=False).tobytes()
        return [data[ends[owner] : ends[owner + 1]] for owner in range(count)]


class Counts(NamedTuple):
    """A row for each owner, day and tag."""

    owners: Numbers
    days: Numbers
    tags: Numbers
    counts: Numbers


def unite(owners: Sequence[int] | Numbers, blobs: Sequence[bytes], spellings: Numbers | None = None) -> Entries:
    """The union of each owner's sketches, which come oldest first.

    A count replaces an earlier one of the same `spelling`, which by default is the owner, and adds to any other.
    """
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs)) // ENTRY.itemsize
    every = Entries(np.repeat(np.asarray(owners, np.int64), sizes), np.frombuffer(b"".join(blobs), ENTRY))
    counted = np.flatnonzero(every.tags >= Tag.COUNTED)
    if len(counted):
        ages = np.repeat(np.arange(len(blobs)), sizes)[counted]
        names = every.owners[counted] if spellings is None else np.repeat(spellings, sizes)[counted]
        sources = (every.entries[counted] >> np.uint64(32)).astype(np.int64) & (1 << SOURCE_BITS) - 1
        _, groups = np.unique((names << 16 | every.days[counted]) << SOURCE_BITS | sources, return_inverse=True)
        newest = np.zeros(len(counted), np.int64)
        np.maximum.at(newest, groups, ages)
        keep = np.ones(len(every.entries), bool)
        keep[counted] = ages == newest[groups]
        every = every.only(keep)
    return settle(every)


def settle(loose: Entries) -> Entries:
    """Sort entries, and drop hashes that are repeated or beyond `KEPT`."""
    order = np.argsort(loose.entries)  # for a batch of events, these two sorts take half the time of `lexsort`
    owners = loose.owners[order].astype(np.min_scalar_type(loose.owners.max(initial=0)))
    ordered = loose.only(order[np.argsort(owners, kind="stable")])
    ordered = ordered.only(_starts(ordered.owners, ordered.entries) | (ordered.tags >= Tag.COUNTED))
    starts = np.flatnonzero(_starts(ordered.owners, ordered.entries >> np.uint64(HASH_BITS)))
    places = np.arange(len(ordered.entries)) - np.repeat(starts, np.diff(starts, append=len(ordered.entries)))
    return ordered.only((places < KEPT) | (ordered.tags >= Tag.COUNTED))


def count(sketches: Entries) -> Counts:
    starts = np.flatnonzero(_starts(sketches.owners, sketches.entries >> np.uint64(HASH_BITS)))
    sizes = np.diff(starts, append=len(sketches.entries))
    last = sketches.only(starts + sizes - 1)
    largest = (last.entries & np.uint64((1 << HASH_BITS) - 1)) + 1.0
    counts = np.where(sizes < KEPT, sizes, np.maximum(KEPT, (KEPT - 1) * float(1 << HASH_BITS) / largest))
    if len(starts):
        sums = np.add.reduceat(sketches.entries & np.uint64(MAX_COUNT), starts)
        counts = np.where(last.tags >= Tag.COUNTED, sums, counts)
    return Counts(last.owners, last.days, last.tags, counts)


def distinct(sketches: Entries, owner_count: int) -> Numbers:
    """How many different hashes each owner has, whatever their days and tags: exact until a day has over `KEPT`."""
    pairs = np.unique(
        sketches.owners.astype(np.uint64) << np.uint64(HASH_BITS) | sketches.entries & np.uint64((1 << HASH_BITS) - 1)
    )
    return np.bincount((pairs >> np.uint64(HASH_BITS)).astype(np.int64), minlength=owner_count)


def _starts(owners: Numbers, values: Numbers) -> Numbers:
    starts = np.ones(len(values), bool)
    starts[1:] = (owners[1:] != owners[:-1]) | (values[1:] != values[:-1])
    return starts
