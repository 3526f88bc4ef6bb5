"""Measures the demand for each phrase from its sketches, using array arithmetic on thousands of phrases at once.

A person who has an id counts only once towards the floor and the choice of spelling, however often they search.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from foretype.events.people import HASH_BITS
from foretype.learn.searches.clock import Clock
from foretype.settings import Settings
from foretype.store import sketches, spellings
from foretype.store.searches import SearchRow
from foretype.store.sketches import Counts, Entries, Numbers, Tag

CHUNK_BYTES = 8 << 20  # how many bytes of sketches are measured at once; this bounds the memory that is used
_ROW_BYTES = 128  # the bytes that each row is assumed to take, in addition to its sketch
# What each kind of event adds to a phrase's demand, where a trusted search adds 1. A trusted selection and a trusted
# purchase are each added on top of the search. `BROWSER` is a search from a browser. `BROWSER_SELECTION` is added to
# that once, whether the browser reports a selection, a purchase or both.
SELECTION, PURCHASE, BROWSER, BROWSER_SELECTION = 0.5, 2, 0.5, 0.25
# If a phrase had at least this many searchers in one day, and they are enough to pass the floor, an exact total hardly
# matters. That day's count then stands for the phrase's number of different people, which avoids the costly step of
# recognising the same person on different days.
_CROWD = 64

KEYBOARD_CAPITALS = 8  # "Red shoes" is shown as "red shoes" unless it is over this many times as common
_FINAL_SIGMA = re.compile(r"(?<=\w)σ\b")


class Floor(NamedTuple):
    """How much evidence a searched phrase needs before it may be shown. Reaching either number is enough."""

    people: int  # the number of different people
    searches: int  # the number of anonymous searches

    @classmethod
    def of(cls, settings: Settings) -> "Floor":
        return cls(settings.min_people, settings.min_searches)

    @property
    def several(self) -> int:
        """How many people must agree before their spelling is used, or their report of no results is believed.

        This is 2, or 1 if the floor is one person.
        """
        return min(2, self.people)


class Demand(msgspec.Struct, gc=False):
    """What the searches for one identity add up to. Only the last `window_days` real days are counted."""

    key: str
    identity: str
    rows: list[SearchRow]
    score: float = 0  # the demand, in which one trusted search today counts as 1
    history: float = 0  # the number of searches, each reduced for its age by `Clock.decay`
    misses: float = 0  # the number of searches that had no results, each reduced for its age by `Clock.decay`
    people: int = 0  # the number of different user ids and session ids in trusted searches
    unnamed: float = 0  # the number of anonymous searches
    counted: float = 0  # how many anonymous searches came from files that give a count for each phrase
    visitors: int = 0  # the number of different addresses from which browsers searched
    fruitless: bool = False  # whether trusted senders report that the search usually has no results
    # True if over half of `visitors` got no results, they number at least `Floor.several`, and trusted senders don't
    # report that the search has results.
    fruitless_to_visitors: bool = False
    merged_into: str | None = None  # the accented identity that these searches count towards instead, if any

    def is_firm(self, floor: Floor) -> bool:
        """Return whether the phrase passes the floor without the anonymous searches that arrived one by one.

        Those searches are weaker evidence than user ids or imported counts, because one crawler could have sent them.
        """
        return self.people >= floor.people or self.counted >= floor.searches

    def spelling(self, floor: Floor) -> str:
        """Return trusted searchers' commonest spelling, or the phrase in lower case if too few of them agree."""
        rows = [row for row in self.rows if row.identity == self.identity and not _is_from_browsers(row)]
        if len({row.text for row in rows}) == 1 and not any(row.ballots for row in rows):
            is_own = all(row.identity == self.identity for row in self.rows)
            if is_own and self.people + self.unnamed >= floor.several:
                return rows[0].text
        ballots = spellings.merged(spellings.ballots_of(row.text, row.ballots, row.sketch) for row in rows)
        named = [text for voter, text in ballots.items() if voter < spellings.NAMELESS]
        tally: Counter[str] = Counter(named if self.is_firm(floor) else ballots.values())
        scale = self.people / len(named) if len(named) == spellings.SAMPLE else 1
        votes = {text: count * scale for text, count in tally.items()}
        for row in rows:
            votes[row.text] = votes.get(row.text, 0) + min(row.votes, self.counted)
        most, text = max(((count, text) for text, count in votes.items()), default=(0, ""))
        if text == text.capitalize() and votes.get(text.lower(), 0) >= max(floor.several, most / KEYBOARD_CAPITALS):
            text = text.lower()  # a phone's keyboard capitalises the first letter by itself
        return text if most >= floor.several else _FINAL_SIGMA.sub("ς", self.identity)


# A `Redirect` moves searches from one phrase to another, as `scoring.AccentRestorer` does. It is given all the demands
# that share a key. It returns a map from each identity that gives up its searches to the identity that gets them.
Redirect = Callable[[Sequence[Demand]], dict[str, str]]


def measure(
    rows: Iterable[SearchRow], clock: Clock, floor: Floor, redirect: Redirect | None = None
) -> Iterator[Demand]:
    """Yield the demand for each identity. The rows must be sorted by key, with each key's rows oldest first."""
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
            yield from _measure_chunk(chunk, clock, floor, redirect)
            chunk, size = [], 0
    yield from _measure_chunk(chunk, clock, floor, redirect)


def _measure_chunk(chunk: list[list[Demand]], clock: Clock, floor: Floor, redirect: Redirect | None) -> list[Demand]:
    every = [demand for same_key in chunk for demand in same_key]
    _fill(every, clock, floor)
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
    _fill(list(grown.values()), clock, floor)
    return every


class _Voices(NamedTuple):
    """The people behind one kind of event, such as a search with no results. Each array has a value per phrase."""

    people: Numbers  # how many different people there are
    # The number of people, with each reduced for the age of their latest event by `Clock.decay`. Unless the floor is 1,
    # the most recent person is left out, so that one person alone counts as 0. For a phrase that reaches `_CROWD`, this
    # is instead the sum of the daily counts, each reduced for its age.
    weight: Numbers


class _Evidence:
    """The merged sketches of some phrases, and their daily counts. The counts for days before the window are 0."""

    def __init__(self, demands: Sequence[Demand], clock: Clock, floor: Floor) -> None:
        rows = [row for demand in demands for row in demand.rows]
        numbers: dict[str, int] = {}
        identities = np.array([numbers.setdefault(row.identity, len(numbers)) for row in rows])
        owners = np.repeat(np.arange(len(demands)), [len(demand.rows) for demand in demands])
        self._entries: Entries = sketches.unite(owners, [row.sketch for row in rows], identities)
        self._tags, self._clock, self._floor, self._phrases = self._entries.tags, clock, floor, len(demands)
        self.days: Counts = sketches.count(self._entries)
        for tag in Tag:
            self.days.by_tag[:, tag] *= self._is_in_window(self.days.days, tag)
        self.decay = clock.decay(self.days.days)

    def total(self, by_day: Numbers) -> Numbers:
        """Given a value for each phrase and day, return each phrase's total."""
        return np.bincount(self.days.owners, by_day, self._phrases)

    def voices(self, tag: Tag) -> _Voices:
        """Count, for each phrase, the different people behind the kind of event that `tag` names.

        If a phrase had very many such people on one day (see `_CROWD`), the count for its busiest day is used instead.
        """
        daily, most = self.days.by_tag[:, tag], np.zeros(self._phrases)
        np.maximum.at(most, self.days.owners, daily)
        is_crowd = most >= max(_CROWD, self._floor.people)
        people, weight = np.where(is_crowd, most, 0).astype(int), np.where(is_crowd, self.total(daily * self.decay), 0)
        if not np.any(most[~is_crowd]):
            return _Voices(people, weight)
        some = self._entries.only((self._tags == tag) & ~is_crowd[self._entries.owners])
        # Reverse the entries, so that `np.unique` picks each person's latest entry.
        some = some.only(np.flatnonzero(self._is_in_window(some.days, tag))[::-1])
        latest = some.only(np.unique(some.owners.astype(np.uint64) << np.uint64(HASH_BITS) | some.payloads, True)[1])
        weights, heaviest = self._clock.decay(latest.days), np.zeros(self._phrases)
        if self._floor.several > 1:
            np.maximum.at(heaviest, latest.owners, weights)
        return _Voices(
            people + np.bincount(latest.owners, minlength=self._phrases),
            weight + np.bincount(latest.owners, weights, self._phrases) - heaviest,
        )

    def _is_in_window(self, days: Numbers, tag: Tag) -> Numbers:
        return self._clock.ages(days, trusted=tag not in sketches.BROWSERS) < self._clock.window


def _fill(demands: Sequence[Demand], clock: Clock, floor: Floor) -> None:
    """Compute the score and the other measured fields of each `Demand` from its rows, and set them in place."""
    if not demands:
        return
    evidence = _Evidence(demands, clock, floor)
    total, decay, daily = evidence.total, evidence.decay, evidence.days.by_tag.T

    # Since migration 0004, anonymous searches are stored under `UNNAMED` instead of `UNTIMED`. A log that was imported
    # both before and after that migration is under both tags, so take the greater count and not the sum. The `UNNAMED`
    # count is first capped at the same day's `OCCASION` count (see `sketches.Tag`).
    uncounted = np.maximum(daily[Tag.UNTIMED], np.minimum(daily[Tag.UNNAMED], daily[Tag.OCCASION]))
    counted = daily[Tag.COUNTED :].sum(axis=0)
    searchers = daily[Tag.PERSON] + uncounted
    worth = searchers + counted + BROWSER * daily[Tag.VISITOR] + BROWSER_SELECTION * daily[Tag.VISITOR_SELECTED]
    for tag, more in ((Tag.SELECTED, SELECTION), (Tag.PURCHASED, PURCHASE)):
        worth += more * np.minimum(daily[tag], searchers)

    people, found, missed = map(evidence.voices, (Tag.PERSON, Tag.FOUND, Tag.MISSED))
    nameless = uncounted + counted
    nameless_found = np.minimum(daily[Tag.OCCASION_FOUND], uncounted) + daily[Tag.COUNTED_FOUND]
    nameless_missed = np.minimum(daily[Tag.OCCASION_MISSED], uncounted) + daily[Tag.COUNTED_MISSED]
    had_results = found.weight + total(nameless_found * decay)
    # `others` counts the trusted searches that had results, or whose results are not known. A phrase is `fruitless` if
    # its searches with no results outweigh `others`.
    others = np.maximum(found.weight, people.weight - missed.weight) + total((nameless - nameless_missed) * decay)
    # Anonymous reports of no results could all come from one crawler, so fewer than `floor.searches` are ignored. They
    # are also ignored if at least `floor.people` people with ids made searches that had results, or whose results are
    # not known.
    are_heard = (total(nameless_missed) >= floor.searches) & (
        np.maximum(found.people, people.people - missed.people) < floor.people
    )
    is_undated = evidence.days.days == sketches.UNDATED
    visitors, visitors_missed = evidence.voices(Tag.VISITOR).people, evidence.voices(Tag.VISITOR_MISSED).people

    columns = {
        "score": total(worth * clock.weights(evidence.days.days)),
        "history": total((searchers + counted + daily[Tag.VISITOR]) * decay),
        "misses": total((daily[Tag.MISSED] + nameless_missed + daily[Tag.VISITOR_MISSED]) * decay),
        "people": people.people,
        # Undated searches may be the same ones as the dated searches, so take the greater total and not the sum.
        "unnamed": np.maximum(total(nameless * is_undated), total(nameless * ~is_undated)),
        "counted": total(counted),
        "visitors": visitors,
        "fruitless": missed.weight + are_heard * total(nameless_missed * decay) > others,
        "fruitless_to_visitors": (visitors_missed >= floor.several)
        & (2 * visitors_missed > visitors)
        & (had_results == 0),
    }
    for name, column in columns.items():
        for demand, value in zip(demands, column.tolist(), strict=True):
            setattr(demand, name, value)


def _is_from_browsers(row: SearchRow) -> bool:
    """Return whether a row holds browsers' events.

    A row never mixes browsers' events with trusted events, so only the first entry of its sketch needs checking.
    """
    return int.from_bytes(row.sketch[:8], "little") >> HASH_BITS & 15 in sketches.BROWSERS
