"""Reading searches from the rows of a table, and turning them into sketches.

A row is either one search from a raw log, or a phrase with a count of its searches.

A sketch is a set of 64-bit *entries*. Each entry packs a day, a *tag* (the kind of event), and usually a hash of the
searcher. An anonymous search has an *occasion*, such as its minute, in place of a searcher. `store.sketches` has the
details.
"""

import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from foretype.common import times
from foretype.common.counting import DiskCounter
from foretype.events.numbers import NO_NUMBERS, KnownNumbers
from foretype.events.people import HASH_BITS, NOBODY, People
from foretype.events.storable import PERSONAL, fault_of
from foretype.index.products.segment import id_hash
from foretype.ingest.files.cells import is_blank, to_text
from foretype.ingest.files.dates import TimeColumn
from foretype.ingest.files.report import REMOVED
from foretype.ingest.files.rows import Rows
from foretype.ingest.files.tables import Cell
from foretype.store import clicks, sketches, spellings
from foretype.store.erasures import Erased
from foretype.store.searches import SearchRow
from foretype.store.sketches import PAYLOAD, UNDATED, Entries, Tag, entry
from foretype.store.traffic import Day
from foretype.text import display, identity, key

_EXTRA_TAGS = {"select": Tag.SELECTED, "click": Tag.SELECTED, "purchase": Tag.PURCHASED}
_GUESTS = {"0", "-1"}  # user ids that shops give to everyone who has not signed in
# The sketches of this many phrases are sorted and encoded at a time. A larger number uses more memory.
_PHRASES_A_CHUNK = 200_000
# A log is full once it has this many entries or different texts, which take about 300 MB.
MOST_ENTRIES, MOST_TEXTS = 3_000_000, 500_000
_MOST_COUNTED_CLICKS = 2000  # a row with a count adds at most this many clicks to its product

_id_hash = lru_cache(maxsize=1 << 16)(id_hash)


# A searched phrase: its key, its identity, the spelling to show, and the evidence for choosing that spelling (`votes`
# and `ballots` in `spellings.Spelt`). Last come its clicks on products (see `store.clicks`).
Searched = tuple[str, str, str, float, bytes | None, bytes | None]


class Search(NamedTuple):
    """One row of a file of searches that has passed the checks."""

    number: int  # the row's number in the file
    spelling: int  # the index of the row's text in `SearchLog.spellings`
    seconds: float | None  # the time in Unix seconds, or None if the file has no time column
    searches: float  # how many searches the row stands for
    cells: Sequence[Cell]


class SearchLog:
    """The searches of one or more files, collected in memory until they are turned into sketches.

    `spellings` lists the distinct texts that were searched for. To save memory, the searches are kept in two parallel
    arrays of integers: `_entries[i]` is a sketch entry for the text `spellings[_owners[i]]`.
    """

    def __init__(
        self,
        people: People,
        source: str,
        date_format: str | None,
        erased: Erased | None = None,
        known_numbers: Callable[[], KnownNumbers] = lambda: NO_NUMBERS,
    ) -> None:
        """Start an empty log. `source` is the import's named source, or "" if it has none.

        `known_numbers` loads the catalogue's model numbers and barcodes, which must not be mistaken for personal data.
        It is called only when a search seems to contain personal data.
        """
        self.spellings: list[str] = []
        self.traffic: defaultdict[int, Day] = defaultdict(Day)
        # For each text in `spellings`, this sums the `count` cells of the imported rows that have that text and no
        # user. It is 0 if the files have no `count` column. If a phrase has several spellings, the one with the highest
        # total is shown.
        self._votes = array("d")
        # This maps each text seen so far to its index in `spellings`, or to the reason for dropping the text.
        self._numbers: dict[str, int | str] = {}
        self._owners, self._entries = array("I"), array("Q")
        self._clicks: defaultdict[int, array[int]] = defaultdict(lambda: array("Q"))  # by the index in `spellings`
        self._people, self._date_format = people, date_format
        self._erased, self._known_numbers = erased or Erased(), known_numbers
        self._source, self._is_source_named = people.hash(source), bool(source)
        # This lists the index in `_entries` at which each file starts. It lets `sketches` keep only the greater count
        # when two files count the same phrase on the same day. With --source the list stays empty, and the two files'
        # counts are summed instead.
        self._file_starts: list[int] = []
        # For each identity and day, this counts the rows so far that have no user, event id or time of day. `_numbered`
        # uses the count to tell those rows apart, so `take` must keep it.
        self._untimed = DiskCounter()

    def read(self, rows: Rows) -> None:
        for _ in self.reading(rows):
            pass

    @property
    def is_full(self) -> bool:
        return len(self._entries) >= MOST_ENTRIES or len(self._numbers) >= MOST_TEXTS

    def take(self) -> Iterator[SearchRow]:
        """Return the rows for the searches so far, and forget them. A call to `reading` may be under way."""
        rows = search_rows(*self.sketches())
        self.spellings, self._votes, self._owners, self._entries = [], array("d"), array("I"), array("Q")
        self._file_starts = []
        return rows

    def reading(self, rows: Rows) -> Iterator[Search]:
        """Add each of a file's usable searches to the log, and then yield that search."""
        columns, results = rows.columns, rows.numbers("results")
        user_at, session_at, id_at, type_at = map(columns.get, ("user", "session", "id", "type"))
        product_at = columns.get("product")
        is_counted, today = "count" in columns, times.day_of(time.time())
        if not self._is_source_named:
            self._file_starts.append(len(self._entries))
            self._untimed = DiskCounter()
        for search in self._checked(rows):
            number, spelling, seconds, count, cells = search
            day = UNDATED if seconds is None else min(times.day_of(seconds), today)
            hits = results.read(cells[columns["results"]], number) if results else None
            found = None if hits is None else bool(hits)
            extra = None if type_at is None else _EXTRA_TAGS.get(str(cells[type_at]).strip().lower())
            user = "" if user_at is None else (to_text(cells[user_at]) or "").strip()
            if session_at is not None and (user in _GUESTS or user.lower() in NOBODY):
                user = (to_text(cells[session_at]) or "").strip()
            if user.lower() not in NOBODY and count:
                who = self._people.hash(user)
                if self._erased.people and self._erased.has_search(who, seconds):
                    rows.report.skip(number, "the person has been forgotten")
                    continue
                self._add_search(spelling, day, who, sketches.tags_of(True, found, extra))
                self.traffic[day].see(who)
                searchers: Sequence[int] = (who,)
            elif is_counted:
                self._add_count(spelling, day, round(min(count, sketches.MAX_COUNT)), found)
                searchers = ()
            else:
                id = None if id_at is None or is_blank(cells[id_at]) else self._people.hash(str(to_text(cells[id_at])))
                searchers = (self._add_unnamed(spelling, day, seconds, id, sketches.tags_of(False, found, extra)),)
            if product_at is not None and (product := (to_text(cells[product_at]) or "").strip()):
                hashed = _id_hash(product)
                if not searchers:  # each counted click gets a stand-in, which is the same if the file is read again
                    searchers = [
                        sketches.occasion(hashed + at) for at in range(round(min(count, _MOST_COUNTED_CLICKS)))
                    ]
                self._add_clicks(spelling, day, searchers, hashed, bought=extra is Tag.PURCHASED)
            rows.report.used += 1
            yield search

    def sketches(self) -> tuple[list[Searched], Entries]:
        """Return the phrases, sorted by key and then by identity, and their sketch entries.

        The entries are grouped by phrase, but are unsorted within a phrase and may have duplicates. Pass them to
        `sketches.settle` before storing them.
        """
        self._numbers.clear()
        identities = [text if (ident := identity(text)) == text else ident for text in self.spellings]
        keys = [ident if (folded := key(ident)) == ident else folded for ident in identities]
        order = sorted(range(len(keys)), key=identities.__getitem__)
        order.sort(key=keys.__getitem__)
        places = np.empty(len(order), np.uint32)
        places[order] = np.arange(len(order), dtype=np.uint32)
        placed = places[np.asarray(self._owners)]
        by_place = np.argsort(placed, kind="stable")
        placed, entries = placed[by_place], np.asarray(self._entries)[by_place]
        starts = np.searchsorted(placed, np.arange(len(order) + 1, dtype=np.uint32))
        phrases: list[Searched] = []
        owner_of = array("I")
        for ident, same in groupby(order, identities.__getitem__):
            first, *others = numbers = list(same)
            spelt: tuple[str, float, bytes | None] = self.spellings[first], self._votes[first], None
            if others:
                samples = (
                    dict.fromkeys(spellings.voters(entries[starts[place] : starts[place + 1]]), self.spellings[at])
                    for place, at in enumerate(numbers, len(owner_of))
                )
                counted = [(self.spellings[at], self._votes[at]) for at in numbers]
                spelt = spellings.spelt(counted, spellings.merged(samples))
            owner_of.extend([len(phrases)] * len(numbers))
            clicked = [self._clicks.pop(at).tobytes() for at in numbers if at in self._clicks]
            phrases.append((keys[first], ident, *spelt, clicks.pack(clicks.unpack(clicked)) if clicked else None))
        every = Entries(np.asarray(owner_of)[placed], entries)
        if len(self._file_starts) > 1 and any(self._votes):
            every = sketches.standing_counts(every, np.searchsorted(self._file_starts, by_place, "right"), every.owners)
        return phrases, every

    def _add_search(self, spelling: int, day: int, payload: int, tags: Sequence[int]) -> None:
        for tag in tags:
            self._add(spelling, entry(day, tag, payload))
        self.traffic[day].searches += 1

    def _add_clicks(self, spelling: int, day: int, searchers: Iterable[int], product: int, *, bought: bool) -> None:
        for searcher in searchers:
            for click in clicks.clicks_of(day, searcher, product, trusted=True, bought=bought):
                self._clicks[spelling].extend(click)

    def _add_unnamed(self, spelling: int, day: int, seconds: float | None, id: int | None, tags: Sequence[int]) -> int:
        """Add a search that has no user, and return its occasion.

        In place of a searcher, the sketch records an *occasion*, which is normally the minute of the search. A search
        with no time of day uses its event id. A search with neither uses a value from `_numbered`.
        """
        # A time of exactly midnight is taken as a date that has no time of day.
        if seconds is not None and seconds % times.DAY_SECONDS:
            self.traffic[day].see(occasion := sketches.occasion(int(seconds // 60)))
        else:
            self.traffic[day].untold += 1
            occasion = self._numbered(spelling, day) if id is None else id
        self._add(spelling, entry(day, Tag.UNNAMED, occasion if id is None else id))
        self._add_search(spelling, day, occasion, tags)
        return occasion

    def _numbered(self, spelling: int, day: int) -> int:
        """Return a stand-in for the searcher, for a search that has no user, event id or time of day.

        A phrase's rows of that sort are numbered 1, 2, 3... within each day, and the number is combined with the
        import's --source. If a log grows and is imported again, its old rows get the same stand-ins, so they don't
        count twice.
        """
        number = self._untimed.add((identity(self.spellings[spelling]), day))
        return self._source + sketches.occasion(number) & PAYLOAD

    def _add_count(self, spelling: int, day: int, count: int, found: bool | None) -> None:
        """Add a row that gives a count of searches instead of a single search."""
        tag = Tag.COUNTED if found is None else Tag.COUNTED_FOUND if found else Tag.COUNTED_MISSED
        source = self._source >> HASH_BITS - sketches.SOURCE_BITS << 32
        if count:
            self._add(spelling, entry(day, tag, source | count))
        # With `--source`, add a second entry whose count is 0. That entry tells the store to replace any count that an
        # earlier import of the same named source gave for this phrase and day.
        if self._is_source_named:
            self._add(spelling, entry(day, tag, source))
        self._votes[spelling] += count
        self.traffic[day].add(Day(searches=count, untold=count))

    def _add(self, spelling: int, value: int) -> None:
        self._owners.append(spelling)
        self._entries.append(value)

    def _checked(self, rows: Rows) -> Iterator[Search]:
        """Yield each row whose time and text are usable, and report the other rows as skipped."""
        time_at, report = rows.columns.get("time"), rows.report
        clock = TimeColumn(rows.table, rows.source("time"), self._date_format)
        latest, seconds = time.time() + times.MAX_OFFSET_SECONDS, None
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
        """Check a text that has not been seen before. Return its index in `spellings`, or the reason to drop it."""
        shown = display(text)
        if (fault := fault_of(shown, NO_NUMBERS)) == PERSONAL:
            fault = fault_of(shown, self._known_numbers())
        if fault or (self._erased.phrases and self._erased.has_phrase(identity(shown))):
            return fault or REMOVED
        if shown != text and shown in self._numbers:
            return self._numbers[shown]
        self.spellings.append(text if shown == text else shown)
        self._votes.append(0)
        self._numbers[self.spellings[-1]] = len(self.spellings) - 1
        return len(self.spellings) - 1


def search_rows(phrases: Sequence[Searched], entries: Entries) -> Iterator[SearchRow]:
    """Yield a row to store for each phrase whose sketch is not empty. The arguments come from `SearchLog.sketches`."""
    now = time.time()
    bounds = [*range(0, len(phrases), _PHRASES_A_CHUNK), len(phrases)]
    for first, end in pairwise(bounds):
        start, stop = np.searchsorted(entries.owners, [first, end])
        some = sketches.settle(Entries(entries.owners[start:stop] - first, entries.entries[start:stop]))
        for (folded, ident, text, votes, ballots, clicked), sketch in zip(
            phrases[first:end], some.blobs(end - first), strict=True
        ):
            if sketch:
                yield SearchRow(folded, ident, 0, text, votes, sketch, None, now, ballots, clicked)
