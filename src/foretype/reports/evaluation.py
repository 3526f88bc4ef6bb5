"""Measuring the quality of suggestions by replaying a search log in order of time.

The last days of the log are the *test days*. Each is replayed against an index that was learnt only from earlier days.
Every proper prefix of each search is typed ("s", "so" and "sof" for "sofa"), and we record where the complete search
comes in the top 10.
"""

import random
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path

from foretype.common.progress import Progress
from foretype.common.times import date_of, day_of
from foretype.errors import ForetypeError
from foretype.events.people import People, new_secret
from foretype.index import Index, Phrase
from foretype.index.write.builder import build as build_file
from foretype.ingest.files.opening import check_used, open_files
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.files.searches import SearchLog, search_rows
from foretype.learn.base import learn, search_facts
from foretype.learn.parts import Learner
from foretype.learn.scoring import Decisions
from foretype.learn.searches.clock import set_clock
from foretype.learn.searches.demand import Floor
from foretype.learn.variants import Merger
from foretype.settings import Settings
from foretype.text import identity

TOP = 10  # the number of suggestions in each list
# If no first test day is given, this share of the log's days is tested, taken from the end of the log.
TEST_SHARE = 0.2
# If the test days have more log rows than this, a random sample of about this many rows is tested. A larger sample is
# slower, but more precise.
MAX_TESTS = 20_000
LONGEST_LISTED = 15  # the report by prefix length has one row for all prefixes of this length or more
SHORT = 3  # the report has a separate figure for prefixes of up to this many characters
CONTESTANTS = ("foretype", "counting")  # "counting" is the baseline: prefix matches only, ranked by all-time count


@dataclass
class Figures:
    """The quality of the lists for a group of prefixes.

    While the log is being replayed, each field is a running total. In a `Result`, the totals `mrr`, `success` and
    `empty` have been divided by `prefixes`, to give means.
    """

    prefixes: float = 0  # how many prefixes were typed
    mrr: float = 0  # mean reciprocal rank of the searched phrase in the list, with 0 for a list that lacks it
    success: float = 0  # the share of prefixes whose list included the searched phrase
    empty: float = 0  # the share of prefixes whose list was empty


@dataclass(frozen=True)
class Result:
    """The measures for one way of suggesting: Foretype, or the baseline."""

    overall: Figures
    short: Figures  # the figures for prefixes of up to `SHORT` characters
    by_length: dict[int, Figures]
    by_day: dict[str, Figures]
    keystrokes_saved: float  # the share of keystrokes saved if visitors pick their phrase as soon as it is listed


@dataclass(frozen=True)
class Evaluation:
    """The outcome of replaying a log."""

    first_test_day: str
    last_test_day: str
    searches: int  # how many searches the whole log has, including the days before the test days
    tested: int  # how many of those searches were tested
    results: dict[str, Result]  # maps each name in `CONTESTANTS` to its result


@dataclass
class _Tally:
    # This maps (day, length of prefix) to the running totals for those prefixes.
    sums: defaultdict[tuple[int, int], Figures] = field(default_factory=lambda: defaultdict(Figures))
    saved: float = 0
    keystrokes: float = 0

    def test(self, index: Index, day: int, searches: Counter[str], *, prefix_only: bool) -> None:
        @cache
        def listed(typed: str) -> list[str]:
            return [
                identity(each.text) for each in index.suggest(typed, TOP) if not prefix_only or each.match == "prefix"
            ]

        for search, times in searches.items():
            needed, known = len(search), index.get(search)
            shown_as = identity(known.merged.family) if known and known.merged else search

            @cache
            def is_right(text: str, search: str = search, shown_as: str = shown_as) -> bool:
                return text == shown_as or Merger().says_the_same(text, search)

            for length in range(1, len(search)):
                found, sums = listed(search[:length]), self.sums[day, min(length, LONGEST_LISTED)]
                sums.prefixes += times
                sums.empty += times * (not found)
                if rank := next((rank for rank, text in enumerate(found, 1) if is_right(text)), 0):
                    sums.mrr += times / rank
                    sums.success += times
                    needed = min(needed, length + 1)  # choosing the suggestion costs one more keystroke
            self.saved += times * (len(search) - needed)
            self.keystrokes += times * len(search)

    def result(self) -> Result:
        def mean(cells: Iterable[tuple[int, int]]) -> Figures:
            figures = [self.sums[cell] for cell in cells]
            total = sum(each.prefixes for each in figures)
            return Figures(
                total,
                *(sum(getattr(one, name) for one in figures) / (total or 1) for name in ("mrr", "success", "empty")),
            )

        days, lengths = (sorted({cell[at] for cell in self.sums}) for at in (0, 1))
        return Result(
            mean(self.sums),
            mean(cell for cell in self.sums if cell[1] <= SHORT),
            {length: mean(cell for cell in self.sums if cell[1] == length) for length in lengths},
            {str(date_of(day)): mean(cell for cell in self.sums if cell[0] == day) for day in days},
            self.saved / (self.keystrokes or 1),
        )


def evaluate(
    paths: Sequence[Path], options: ImportOptions, test_from: date | None, settings: Settings, progress: Progress
) -> Evaluation:
    log = SearchLog(People(new_secret()), options.source, options.date_format)
    by_day: defaultdict[int, tuple[array[int], array[float]]] = defaultdict(lambda: (array("I"), array("f")))
    for rows in open_files(paths, replace(options, kind="searches"), progress):
        if "time" not in rows.columns:
            raise ForetypeError(
                f"{rows.table.path} has no time column, so it can't be replayed. Give --column time=NAME."
            )
        for search in log.reading(rows):
            spellings, counts = by_day[day_of(search.seconds or 0)]
            spellings.append(search.spelling)
            counts.append(search.searches)
        check_used(rows.report)

    days = sorted(by_day)
    first = (test_from - date_of(0)).days if test_from else days[-max(1, round(len(days) * TEST_SHARE))]
    if not days[0] < first <= days[-1]:
        span = f"The log runs from {date_of(days[0])} to {date_of(days[-1])}"
        raise ForetypeError(
            f"{span}, and there must be a day to learn from and a later one to test. --from sets the first test day."
        )
    sampled = MAX_TESTS / max(MAX_TESTS, sum(len(by_day[day][0]) for day in days if day >= first))
    searched, entries = log.sketches()
    identities, rng = [identity(text) for text in log.spellings], random.Random(0)
    tallies, counted, tested = {name: _Tally() for name in CONTESTANTS}, Counter[str](), 0

    for day in progress.track(days, "Replaying days", len(days)):
        today = [(identities[spelling], round(count)) for spelling, count in zip(*by_day[day], strict=True)]
        if day >= first:
            traffic = {earlier: its.searchers for earlier, its in log.traffic.items() if earlier < day}
            clock = set_clock(traffic, {}, 0, settings.half_life_days, settings.window_days)
            past = search_rows(searched, entries.only(entries.days < day))
            learner = Learner(Floor.of(settings), Decisions(), clock, options.language)
            parts = learn(learner, search_facts(past), settings.data).phrases
            learnt = [phrase for _, phrase in sorted(pair for part in parts for pair in part.items())]
            plain = [Phrase(each.text, counted[identity(each.text)]) for each in learnt]
            tests = Counter[str]()
            for ident, count in today:
                if count and rng.random() < sampled:
                    tests[ident] += count
            tested += tests.total()
            learnt = Merger.of(learnt, options.language, Decisions()).all_merged(learnt)
            tallies["foretype"].test(Index(build_file(learnt, options.language)), day, tests, prefix_only=False)
            tallies["counting"].test(Index(build_file(plain, None)), day, tests, prefix_only=True)
        for ident, count in today:
            counted[ident] += count
    results = {name: tally.result() for name, tally in tallies.items()}
    return Evaluation(str(date_of(first)), str(date_of(days[-1])), counted.total(), tested, results)
