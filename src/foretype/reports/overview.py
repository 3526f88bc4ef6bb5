"""A summary of what people search for, for the console. It omits blocked, flagged and under-the-floor phrases."""

from collections.abc import Callable
from dataclasses import dataclass

from foretype.building import rule_sets
from foretype.building.rescoring import look_at
from foretype.common.times import date_of, last_possible_day
from foretype.events.doubts import doubt
from foretype.learn.fresh import Outcome
from foretype.learn.scoring import Standing
from foretype.learn.searches.demand import Demand
from foretype.learn.view import read_view
from foretype.repository.follower import open_served
from foretype.store import flags, searches, traffic
from foretype.store.sketches import UNDATED
from foretype.store.workspace import Workspace
from foretype.suggest.counters import FIRST_BUCKET_BITS, CounterFiles
from foretype.text import identity, key

DAYS = 30  # how many days of traffic are shown
LISTED = 8  # how many phrases are in each of the lists `top`, `trending` and `fruitless`
POSITIONS = 10  # clicks are reported for this many places at the top of the suggestion list
# To keep the overview quick, the lists `top`, `trending` and `fruitless` are chosen from a limited set of phrases:
# those with one of this many most searched keys, plus up to this many trending phrases.
CONSIDERED = 1000
# The upper bounds of the latency histogram's buckets. A value n here means 2**n nanoseconds. The bounds run from 16 µs
# to 17 ms, and each is four times the one before.
_LATENCY_BITS = range(FIRST_BUCKET_BITS + 2, FIRST_BUCKET_BITS + 14, 2)


@dataclass(frozen=True)
class Counted:
    """A phrase, and how many searches or searchers it has had."""

    text: str
    count: float


@dataclass(frozen=True)
class Overview:
    """The figures on the console's first page."""

    days: list[tuple[str, int]]  # (date, searches) for up to `DAYS` days, ending with the last day that had a search
    undated: int  # how many searches came from logs that have no dates
    sent: int  # how many of the searches in `days` arrived as events, not in imported logs
    chosen: int  # how many times a visitor chose a suggestion, since the first date in `days`
    positions: list[int]  # how many times visitors chose the first suggestion, the second, and so on
    top: list[Counted]  # the most searched phrases; what a search adds to `count` halves every `half_life_days`
    trending: list[Counted]  # trending phrases, with how many people searched for each within `trend_seconds`
    fruitless: list[Counted]  # the commonest phrases that usually have no results; old searches fade as in `top`
    # A histogram of the time that this machine took to answer a keystroke, in any collection, as (upper bound in
    # seconds, count). The last bucket also counts everything slower.
    latency: list[tuple[float, int]]


def overview(workspace: Workspace) -> Overview:
    collection = workspace.collection
    served = open_served(workspace.repository, collection)
    fresh = [each for each in (served and served.fresh) or () if each.trending][:CONSIDERED]
    with workspace.store.reading() as connection:
        view = read_view(connection, collection)
        trusted, browsers = view.trusted_traffic(), traffic.by_day(connection, view.browsers)
        every = {day for day in (*trusted, *browsers) if UNDATED < day <= last_possible_day()}
        days = range(max(min(every), max(every) - DAYS + 1), max(every) + 1) if every else range(0)
        events = traffic.by_day(connection, view.events)
        chosen = traffic.choices(connection, collection, days.start)
        keys = {
            *searches.busiest_keys(connection, view.searches, CONSIDERED),
            *(key(identity(each.text)) for each in fresh),
        }
        outcomes = look_at(workspace, view, [(each, each) for each in keys])
        blocking, flagged = (
            rule_sets.blocklist(connection, collection).blocking,
            flags.reasons(connection, collection),
        )
    listable = [
        (each.phrase.text if each.phrase else each.searched.text, each, each.demand)
        for ident, each in outcomes.items()
        if each.demand
        and each.searched
        and not blocking(ident)
        and ident not in flagged
        and (each.phrase or not doubt(ident))
    ]

    def listed(measure: Callable[[Outcome, Demand], float]) -> list[Counted]:
        counted = [Counted(text, count) for text, each, demand in listable if (count := measure(each, demand))]
        return sorted(counted, key=lambda each: (-each.count, each.text))[:LISTED]

    by_bits = CounterFiles(workspace.settings.data).total().by_bit_length
    ends = [0, *(bits + 1 for bits in _LATENCY_BITS[:-1]), len(by_bits)]
    return Overview(
        days=[(str(date_of(day)), round(trusted.get(day, 0) + browsers.get(day, 0))) for day in days],
        undated=round(trusted.get(UNDATED, 0)),
        sent=round(sum(events.get(day, 0) + browsers.get(day, 0) for day in days)),
        chosen=sum(chosen.values()),
        positions=[chosen.get(position, 0) for position in range(1, POSITIONS + 1)],
        top=listed(lambda each, demand: demand.history * (each.standing is Standing.SHOWN)),
        trending=listed(lambda each, _: each.people_now * ("trend" in each.parts)),
        fruitless=listed(lambda each, demand: demand.misses * _is_fruitless(each, demand)),
        latency=[(2**bits / 1e9, sum(by_bits[ends[at] : ends[at + 1]])) for at, bits in enumerate(_LATENCY_BITS)],
    )


def _is_fruitless(outcome: Outcome, demand: Demand) -> bool:
    """Return whether searches for a phrase usually have no results.

    Both trusted senders and browsers report how many results a search had, and either can make the answer True. But a
    browser's report can be forged, so browsers are ignored if the phrase passes the floor on trusted searches alone.
    """
    return demand.fruitless or (demand.fruitless_to_visitors and not (outcome.searched and outcome.searched.trusted))
