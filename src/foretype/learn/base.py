"""Every phrase of a collection, scored: what a base is built from."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from operator import itemgetter

from foretype.index import Phrase
from foretype.learn.parts import IMPORTED, LISTED, PART_SIZE, SEARCHED, Fact, Learner, Part
from foretype.learn.scoring import Scale, Searched, Standing, set_scale
from foretype.learn.sources import Sources
from foretype.learn.vouching import vouched
from foretype.progress import SILENT, Progress
from foretype.settings import Settings
from foretype.spill import Spill
from foretype.store import phrases, products, searches
from foretype.store.searches import SearchRow
from foretype.text import key


@dataclass
class Learnt:
    scale: Scale
    phrases: Iterator[dict[str, Phrase]]  # by identity, a part at a time. They can be read once.
    held_back: Counter[Standing]
    expired: Spill[tuple[str, str]]  # key and identity


def learn_collection(sources: Sources, settings: Settings, progress: Progress = SILENT) -> Learnt:
    connection = sources.connection
    facts: Iterable[Fact] = owner_facts(sources)
    if sources.searches:
        by_key = Spill(settings.data, tuple[str, int, str, Phrase], lambda some: some.sort(key=itemgetter(0, 1, 2)))
        by_key.extend((key(fact[2]), *fact[1:]) for fact in progress.track(facts, "Loading phrases"))
        facts = heapq.merge(by_key.take(), search_facts(searches.read(connection, sources.searches)), key=itemgetter(0))
    titles = (title for _ in sources.products[:1] for title in products.titles(connection, sources.products))
    learner = Learner(settings, sources.decisions(), sources.clock(settings), sources.language)
    return learn(learner, progress.track(facts, "Scoring"), titles)


def owner_facts(sources: Sources) -> Iterator[Fact]:
    """The imported phrases and the catalogue's, with the identity for a key: it will do where there are no searches."""

    def read(kind: int, import_ids: list[int]) -> Iterator[Fact]:
        return ((name, kind, name, phrase) for name, phrase in phrases.read(sources.connection, import_ids))

    return iter(heapq.merge(read(IMPORTED, sources.phrases), read(LISTED, sources.catalogue), key=itemgetter(0)))


def search_facts(rows: Iterable[SearchRow]) -> Iterator[Fact]:
    return ((row.key, SEARCHED, row.identity, row) for row in rows)


def learn(learner: Learner, facts: Iterable[Fact], titles: Iterable[str]) -> Learnt:
    folder = learner.settings.data
    parts = Spill(folder, tuple[dict[str, Phrase], dict[str, Phrase], dict[str, Searched]], weight=PART_SIZE)
    expired = Spill(folder, tuple[str, str])
    waiting: dict[str, Searched] = {}
    held_back: Counter[Standing] = Counter()
    tops = [(0.0, 0.0)]
    for part in learner.weigh(facts):
        tops.append(part.tops())
        waiting |= part.waiting
        held_back += part.held_back
        expired.extend(part.expired)
        parts.extend([(part.imported, part.catalogue, part.shown)])

    def trusted() -> Iterator[str]:
        yield from chain(chain.from_iterable(Part(*kept).trusted() for kept in parts), titles)

    late = Part(shown={name: waiting[name] for name in vouched(waiting, trusted())})
    held_back[Standing.WAITING] += len(waiting) - len(late.shown)
    scale = set_scale(learner.clock, *map(max, zip(*tops, late.tops(), strict=True)))
    scored = (learner.score(part, scale) for part in chain(starmap(Part, parts.take()), [late]))
    return Learnt(scale, scored, +held_back, expired)
