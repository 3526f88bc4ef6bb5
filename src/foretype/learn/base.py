"""Every phrase of a collection, scored: what a base is built from."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from foretype.index import Phrase
from foretype.learn.clock import Clock
from foretype.learn.demand import measure
from foretype.learn.scoring import AccentRestorer, Judge, Scale, Searched, Standing, set_scale
from foretype.learn.sources import Sources
from foretype.learn.vouching import vouched
from foretype.progress import SILENT, Progress
from foretype.settings import Settings
from foretype.store import phrases, products, searches
from foretype.store.searches import SearchRow
from foretype.times import DAY_SECONDS

UNPROVEN_SECONDS = 30 * DAY_SECONDS  # after which a search that is still under the floor is deleted


@dataclass
class Learnt:
    scale: Scale
    phrases: dict[str, Phrase]  # by identity, in order
    held_back: Counter[Standing] = field(default_factory=Counter)
    expired: list[tuple[str, str]] = field(default_factory=list)  # key and identity

    def take_phrases(self) -> Iterator[Phrase]:
        """Yield them, and let go of them, so that a build can free their memory when it is done with them."""
        phrases, self.phrases = self.phrases, {}
        yield from phrases.values()


def learn_collection(sources: Sources, settings: Settings, progress: Progress = SILENT) -> Learnt:
    connection = sources.connection
    judge = Judge(
        settings,
        dict(progress.track(phrases.read(connection, sources.phrases), "Loading phrases")),
        dict(progress.track(phrases.read(connection, sources.catalogue), "Loading the catalogue")),
        *sources.decisions(),
    )
    rows = progress.track(searches.read(connection, sources.searches), "Scoring searches") if sources.searches else ()
    titles = (title for _ in sources.products[:1] for title in products.titles(connection, sources.products))
    return learn(judge, rows, sources.clock(settings), sources.language, titles)


def learn(judge: Judge, rows: Iterable[SearchRow], clock: Clock, language: str | None, titles: Iterable[str]) -> Learnt:
    shown: dict[str, Searched] = {}
    waiting: dict[str, Searched] = {}
    held_back: Counter[Standing] = Counter()
    expired: list[tuple[str, str]] = []
    stale = time.time() - UNPROVEN_SECONDS
    for demand in measure(rows, clock, AccentRestorer(judge) if language == "vi" and rows else None):
        standing = judge.standing(demand)
        if standing is Standing.SHOWN or (standing is Standing.WAITING and not demand.fruitless_to_visitors):
            text = "" if judge.vouches_for(demand.identity) else demand.spelling()
            searched = Searched(text, demand.score, judge.is_trusted(demand))
            (shown if standing is Standing.SHOWN else waiting)[demand.identity] = searched
        else:
            held_back[standing] += 1
        if standing is Standing.UNDER_FLOOR or not demand.score:
            expired += {(row.key, row.identity) for row in demand.rows if row.arrived < stale}

    trusted = chain(judge.imported, judge.catalogue, (name for name, each in shown.items() if each.trusted), titles)
    shown |= {identity: waiting.pop(identity) for identity in vouched(waiting, trusted)}
    held_back[Standing.WAITING] += len(waiting)

    top_weight = max((phrase.weight for phrase in judge.imported.values()), default=0)
    scale = set_scale(clock, top_weight, max((each.score for each in shown.values()), default=0))
    adjusted = judge.imported.keys() & {*judge.boosts, *judge.spellings}
    changed = {name: judge.phrase(name, scale, shown.get(name)) for name in chain(judge.catalogue, shown, adjusted)}
    identities = sorted(chain(judge.imported, changed.keys() - judge.imported.keys()))
    return Learnt(scale, {name: changed.get(name) or judge.imported[name] for name in identities}, +held_back, expired)
