"""What searches say about each phrase. The arithmetic is done for thousands of phrases at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import msgspec
import numpy as np

from foretype.learn.clock import Clock
from foretype.store import sketches
from foretype.store.searches import SearchRow
from foretype.store.sketches import Numbers, Tag

CHUNK_BYTES = 8 << 20  # of sketches, measured at once
_ROW_BYTES = 128

# What each adds to a score. A selection or a purchase counts on top of its search.
_WORTH = np.zeros(16)
_WORTH[[Tag.PERSON, Tag.STRANGER, Tag.COUNTED, Tag.COUNTED_FOUND, Tag.COUNTED_MISSED]] = 1
_WORTH[[Tag.SELECTED, Tag.PURCHASED, Tag.VISITOR, Tag.VISITOR_SELECTED]] = 0.5, 2, 0.5, 0.25
_UNNAMED = [Tag.STRANGER, Tag.COUNTED, Tag.COUNTED_FOUND, Tag.COUNTED_MISSED]
_BROWSERS = [Tag.VISITOR, Tag.VISITOR_SELECTED, Tag.VISITOR_MISSED]


class Demand(msgspec.Struct, gc=False):
    key: str
    identity: str
    rows: list[SearchRow]
    score: float = 0
    history: float = 0  # searches, decayed by the half-life alone
    people: int = 0  # within the window, like the next two
    unnamed: float = 0  # searches that name nobody
    visitors: int = 0  # addresses of browsers
    fruitless: bool = False  # trusted senders say that it usually has no results
    fruitless_to_visitors: bool = False
    merged_into: str | None = None

    def spelling(self) -> str:
        """The one that most people used. A browser gets no say in how a phrase looks."""
        votes: dict[str, float] = {}
        for row in self.rows:
            if row.identity == self.identity and row.sketch and _first_tag(row) not in _BROWSERS:
                votes[row.text] = votes.get(row.text, 0) + row.votes
        if votes:
            return max(votes, key=votes.__getitem__)
        sent = self.rows[0].text.lower()
        return (
            sent
            if self.rows[0].identity == self.identity and sent.isprintable() and len(sent) == len(self.identity)
            else self.identity
        )


# Given the demands that have one key: for some identities, the identity that they count towards instead.
Redirect = Callable[[Sequence[Demand]], dict[str, str]]


def measure(rows: Iterable[SearchRow], clock: Clock, redirect: Redirect | None = None) -> Iterator[Demand]:
    """The rows come in order of key, and for each key oldest first."""
    chunk: list[list[Demand]] = []
    size = 0
    for key, same_key in groupby(rows, attrgetter("key")):
        demands: dict[str, Demand] = {}
        for row in same_key:
            size += len(row.sketch) + _ROW_BYTES
            if row.identity in demands:
                demands[row.identity].rows.append(row)
            else:
                demands[row.identity] = Demand(key, row.identity, [row])
        chunk.append(list(demands.values()))
        if size > CHUNK_BYTES:
            yield from _measure_chunk(chunk, clock, redirect)
            chunk, size = [], 0
    yield from _measure_chunk(chunk, clock, redirect)


def _measure_chunk(chunk: list[list[Demand]], clock: Clock, redirect: Redirect | None) -> list[Demand]:
    every = [demand for same_key in chunk for demand in same_key]
    _fill(every, clock)
    grown: dict[str, Demand] = {}
    for same_key in chunk if redirect else ():
        assert redirect
        by_identity = {demand.identity: demand for demand in same_key}
        for plain, accented in redirect(same_key).items():
            if accented not in by_identity:
                by_identity[accented] = Demand(same_key[0].key, accented, [])
                every.append(by_identity[accented])
            by_identity[plain].merged_into = accented
            by_identity[accented].rows += by_identity[plain].rows
            grown[accented] = by_identity[accented]
    _fill(list(grown.values()), clock)
    return every


def _fill(demands: Sequence[Demand], clock: Clock) -> None:
    if not demands:
        return
    rows = [row for demand in demands for row in demand.rows]
    numbers: dict[str, int] = {}
    spellings = np.array([numbers.setdefault(row.identity, len(numbers)) for row in rows])
    owners = np.repeat(np.arange(len(demands)), [len(demand.rows) for demand in demands])
    entries = sketches.unite(owners, [row.sketch for row in rows], spellings)
    days = entries.days
    ages = np.where(np.isin(entries.tags, _BROWSERS), clock.ages(days), clock.ages(days, trusted=True))
    entries = entries.only(ages < clock.window)
    counts, tags = sketches.count(entries), entries.tags
    decayed = counts.counts * clock.decay(counts.days)

    def total(values: Numbers, *only: int) -> Numbers:
        return np.bincount(counts.owners, values * np.isin(counts.tags, only) if only else values, len(demands))

    columns = (
        total(counts.counts * clock.weights(counts.days) * _WORTH[counts.tags]),
        total(decayed, Tag.PERSON, Tag.VISITOR, *_UNNAMED),
        sketches.distinct(entries.only(tags == Tag.PERSON), len(demands)),
        total(counts.counts, *_UNNAMED),
        sketches.distinct(entries.only(tags == Tag.VISITOR), len(demands)),
        total(decayed, Tag.MISSED, Tag.COUNTED_MISSED) > total(decayed, Tag.FOUND, Tag.COUNTED_FOUND),
        2 * total(decayed, Tag.VISITOR_MISSED) > total(decayed, Tag.VISITOR),
    )
    for demand, values in zip(demands, zip(*(column.tolist() for column in columns), strict=True), strict=True):
        (
            demand.score,
            demand.history,
            demand.people,
            demand.unnamed,
            demand.visitors,
            demand.fruitless,
            demand.fruitless_to_visitors,
        ) = values


def _first_tag(row: SearchRow) -> int:
    return int.from_bytes(row.sketch[:8], "little") >> sketches.DAY_SHIFT - 4 & 15
