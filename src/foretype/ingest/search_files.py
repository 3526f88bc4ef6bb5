"""Rows of a table as searches: raw, or already counted."""

import hashlib
import time
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from foretype import times
from foretype.ingest.cells import is_blank, to_text
from foretype.ingest.dates import TimeColumn
from foretype.ingest.rows import Rows
from foretype.ingest.tables import Cell
from foretype.people import HASH_BITS, NOBODY, People
from foretype.rules.searches import fault_of
from foretype.store import sketches
from foretype.store.searches import SearchRow
from foretype.store.sketches import UNDATED, Entries, Tag, entry
from foretype.text import display, identity, key

FUTURE_SECONDS = 14 * 3600  # a log in local time, read as UTC, can be this far ahead

_EXTRA_TAGS = {"select": Tag.SELECTED, "click": Tag.SELECTED, "purchase": Tag.PURCHASED}
_SPREAD = 0x9E3779B97F5  # odd, so that the rows of a file get different hashes, evenly spread
_PHRASES_A_CHUNK = 200_000


class Search(NamedTuple):
    """One row, checked."""

    number: int
    spelling: int
    seconds: float | None
    searches: float
    cells: Sequence[Cell]


class SearchLog:
    """The searches of some files, held as two numbers each until they are turned into sketches."""

    def __init__(self, people: People, source: str, date_format: str | None) -> None:
        self.spellings: list[str] = []
        self.traffic: Counter[int] = Counter()  # by day
        self.votes = array("d")  # beside `spellings`
        self._numbers: dict[str, int | str] = {}  # for each text as given: its spelling, or why it is dropped
        self._owners, self._entries = array("I"), array("Q")
        self._people, self._date_format = people, date_format
        self._source = people.hash(source) >> HASH_BITS - sketches.SOURCE_BITS

    def read(self, rows: Rows) -> None:
        for _ in self.reading(rows):
            pass

    def reading(self, rows: Rows) -> Iterator[Search]:
        """Add each search, and yield it."""
        columns, results = rows.columns, rows.numbers("results")
        user_at, id_at, type_at = columns.get("user"), columns.get("id"), columns.get("type")
        counted, today = "count" in columns, times.day_of(time.time())
        with rows.table.path.open("rb") as file:
            file_hash = self._people.hash(hashlib.file_digest(file, "sha256").hexdigest())

        for search in self._checked(rows):
            number, spelling, seconds, count, cells = search
            count = min(count, sketches.MAX_COUNT)
            day = UNDATED if seconds is None else min(times.day_of(seconds), today)
            hits = results.read(cells[columns["results"]], number) if results else None
            name = "" if user_at is None else (to_text(cells[user_at]) or "").strip()
            if name.lower() not in NOBODY and count:
                tag, payload, count = Tag.PERSON, self._people.hash(name), 1
            elif counted:
                tag = Tag.COUNTED if hits is None else Tag.COUNTED_FOUND if hits else Tag.COUNTED_MISSED
                payload = self._source << 32 | round(count)
            elif id_at is not None and not is_blank(cells[id_at]):
                tag, payload = Tag.STRANGER, self._people.hash(str(to_text(cells[id_at])))
            else:
                tag, payload = Tag.STRANGER, (file_hash + number * _SPREAD) % (1 << HASH_BITS)
            self._add(spelling, entry(day, tag, payload))
            if tag < Tag.COUNTED:
                if hits is not None:
                    self._add(spelling, entry(day, Tag.FOUND if hits else Tag.MISSED, payload))
                if type_at is not None and (extra := _EXTRA_TAGS.get(str(cells[type_at]).strip().lower())):
                    self._add(spelling, entry(day, extra, payload))
            self.traffic[day] += round(count)
            self.votes[spelling] += count
            rows.report.used += 1
            yield search

    def sketches(self) -> tuple[list[tuple[str, str, str, float]], Entries]:
        """Each phrase's key, identity, heaviest spelling and its votes, in order; and their unsettled entries."""
        self._numbers.clear()
        identities = [text if (name := identity(text)) == text else name for text in self.spellings]
        keys = [name if (folded := key(name)) == name else folded for name in identities]
        order = sorted(range(len(keys)), key=identities.__getitem__)
        order.sort(key=keys.__getitem__)
        phrases: list[tuple[str, str, str, float]] = []
        owner_of = array("I", bytes(4 * len(order)))
        for at in order:
            row = (keys[at], identities[at], self.spellings[at], self.votes[at])
            if not phrases or phrases[-1][1] != row[1]:
                phrases.append(row)
            elif row[3] > phrases[-1][3]:
                phrases[-1] = row
            owner_of[at] = len(phrases) - 1
        owners = np.asarray(owner_of)[np.asarray(self._owners)]
        by_owner = np.argsort(owners, kind="stable")
        return phrases, Entries(owners[by_owner], np.asarray(self._entries)[by_owner])

    def _add(self, spelling: int, value: int) -> None:
        self._owners.append(spelling)
        self._entries.append(value)

    def _checked(self, rows: Rows) -> Iterator[Search]:
        time_at, report = rows.columns.get("time"), rows.report
        clock = TimeColumn(rows.table, time_at or 0, self._date_format)
        latest, seconds = time.time() + FUTURE_SECONDS, None
        for number, text, count, cells in rows.weighed("count"):
            if time_at is not None:
                seconds = clock.read(cells[time_at], number)
                if seconds is None or seconds > latest:
                    unknown = "the time is missing, or in an unknown form: see --date-format"
                    report.skip(number, "the time is in the future" if seconds else unknown)
                    continue
            spelling = self._numbers.get(text)
            if spelling is None:
                spelling = self._numbers[text] = self._meet(text)
            if isinstance(spelling, str):
                report.skip(number, spelling)
            else:
                yield Search(number, spelling, seconds, count, cells)

    def _meet(self, text: str) -> int | str:
        shown = display(text)
        if fault := fault_of(shown):
            return fault
        if shown != text and shown in self._numbers:
            return self._numbers[shown]
        self.spellings.append(text if shown == text else shown)
        self.votes.append(0)
        self._numbers[self.spellings[-1]] = len(self.spellings) - 1
        return len(self.spellings) - 1


def search_rows(phrases: Sequence[tuple[str, str, str, float]], entries: Entries) -> Iterator[SearchRow]:
    """From `SearchLog.sketches`, a row for each phrase that has entries."""
    now = time.time()
    bounds = [*range(0, len(phrases), _PHRASES_A_CHUNK), len(phrases)]
    for first, end in pairwise(bounds):
        start, stop = np.searchsorted(entries.owners, [first, end])
        some = sketches.settle(Entries(entries.owners[start:stop] - first, entries.entries[start:stop]))
        for (folded, name, text, votes), sketch in zip(phrases[first:end], some.blobs(end - first), strict=True):
            if sketch:
                yield SearchRow(folded, name, 0, text, votes, sketch, None, now)
