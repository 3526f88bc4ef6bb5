"""What people search for, for the console's first page. It names no search that is under the floor or blocked."""

from dataclasses import dataclass

from foretype.control import rule_sets
from foretype.control.workspace import Workspace
from foretype.learn.fresh import Outcome, Rescorer
from foretype.learn.scoring import Standing
from foretype.learn.sources import find_sources
from foretype.publish.counters import FIRST_BUCKET_BITS, CounterFiles
from foretype.publish.follower import open_served
from foretype.store import flags, searches, traffic
from foretype.store.sketches import UNDATED
from foretype.text import identity, key
from foretype.times import date_of

DAYS = 30
LISTED = 8
POSITIONS = 10
CONSIDERED = 1000  # of the most searched keys, for the lists
_LATENCY_BITS = range(FIRST_BUCKET_BITS + 2, FIRST_BUCKET_BITS + 14, 2)  # 16 µs, and four times as long, up to 17 ms


@dataclass(frozen=True)
class Counted:
    text: str
    count: float


@dataclass(frozen=True)
class Overview:
    days: list[tuple[str, int]]  # up to the last that had a search
    sent: int  # events in those days
    chosen: int  # of which a suggestion
    positions: list[int]
    top: list[Counted]  # searches, decayed by the half-life
    trending: list[Counted]  # people in the window
    fruitless: list[Counted]
    latency: list[tuple[float, int]]  # keystrokes that took up to these seconds; the last also counts slower ones


def overview(workspace: Workspace) -> Overview:
    collection, least = workspace.collection, workspace.settings.min_people
    served = open_served(workspace.repository, collection)
    fresh = served.fresh.suggest("", CONSIDERED, accept=lambda each: each.trending) if served and served.fresh else []
    with workspace.store.reading() as connection:
        sources = find_sources(connection, collection)
        trusted, browsers = sources.trusted_traffic(), traffic.by_day(connection, sources.browsers)
        every = {*trusted, *browsers} - {UNDATED}
        days = range(max(min(every), max(every) - DAYS + 1), max(every) + 1) if every else range(0)
        events = traffic.by_day(connection, sources.events)
        chosen = traffic.choices(connection, collection, days.start)
        keys = {
            *searches.busiest_keys(connection, sources.searches, CONSIDERED),
            *(key(identity(each.text)) for each in fresh),
        }
        outcomes = Rescorer(sources, workspace.settings, workspace.base()).rescore([(each, each) for each in keys])
        blocking, held = (
            rule_sets.blocklist(rule_sets.screening(connection, collection)).blocking,
            flags.held(connection, collection),
        )
    fit = [each for name, each in outcomes.items() if each.demand and not blocking(name) and name not in held]

    def is_fruitless(outcome: Outcome) -> bool:
        demand = outcome.demand
        assert demand
        enough = max(demand.people, demand.visitors) >= least or demand.unnamed >= workspace.settings.min_searches
        return enough and (demand.fruitless or demand.fruitless_to_visitors)

    def listed(some: list[Outcome], *, now: bool = False) -> list[Counted]:
        counted = [
            Counted(
                each.phrase.text if each.phrase else each.demand.spelling(),
                each.people_now if now else each.demand.history,
            )
            for each in some
            if each.demand and each.demand.history
        ]
        return sorted(counted, key=lambda each: (-each.count, each.text))[:LISTED]

    by_bits = CounterFiles(workspace.settings.data).total().by_bit_length
    ends = [0, *(bits + 1 for bits in _LATENCY_BITS[:-1]), len(by_bits)]
    return Overview(
        days=[(str(date_of(day)), round(trusted.get(day, 0) + browsers.get(day, 0))) for day in days],
        sent=round(sum(events.get(day, 0) + browsers.get(day, 0) for day in days)),
        chosen=sum(chosen.values()),
        positions=[chosen.get(position, 0) for position in range(1, POSITIONS + 1)],
        top=listed([each for each in fit if each.standing is Standing.SHOWN]),
        trending=listed([each for each in fit if each.phrase and "trend" in each.parts], now=True),
        fruitless=listed(list(filter(is_fruitless, fit))),
        latency=[(2**bits / 1e9, sum(by_bits[ends[at] : ends[at + 1]])) for at, bits in enumerate(_LATENCY_BITS)],
    )
