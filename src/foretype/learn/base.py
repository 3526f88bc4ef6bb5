"""Scores every phrase of a collection, to give the contents of a new base."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from operator import itemgetter
from pathlib import Path

from foretype.common.progress import Progress
from foretype.common.spill import Spill
from foretype.index import Phrase
from foretype.learn.catalogue import listings
from foretype.learn.parts import IMPORTED, LISTED, PART_SIZE, SEARCHED, Fact, Learner, Part
from foretype.learn.scoring import Decisions, Scale, Searched, Standing, set_scale
from foretype.learn.searches.demand import Floor
from foretype.learn.searches.vouching import vouched
from foretype.learn.view import StoreView
from foretype.settings import Settings
from foretype.store import phrases, searches
from foretype.store.searches import SearchRow
from foretype.text import identity, key


@dataclass
class Learnt:
    """The result of scoring a collection: the phrases to index, counts of those held back, and searches to delete."""

    scale: Scale
    # This iterator can be used only once. It yields a dictionary for each part, which maps identities to phrases.
    phrases: Iterator[dict[str, Phrase]]
    held_back: Counter[Standing]
    expired: Spill[tuple[str, str]]  # (key, identity) of phrases with searches to delete: see `Part.expired`
    # This maps the identity of each phrase that needed review, even if then vouched for, to its demand.
    proposals: dict[str, float]
    decisions: Decisions


def learn_collection(
    view: StoreView,
    settings: Settings,
    is_blocked: Callable[[str], object],
    progress: Progress,
    is_counted: Callable[[str], bool],
) -> Learnt:
    """Read all of a collection's phrases and searches from the store, and score them."""
    connection = view.connection
    facts: Iterable[Fact] = owner_facts(view)
    if view.searches:
        by_key = Spill(settings.data, tuple[str, int, str, Phrase], lambda some: some.sort(key=itemgetter(0, 1, 2)))
        by_key.extend((key(fact[2]), *fact[1:]) for fact in progress.track(facts, "Loading phrases"))
        facts = heapq.merge(by_key.take(), search_facts(searches.read(connection, view.searches)), key=itemgetter(0))
    titles = (identity(title) for _ in view.products[:1] for title in listings.titles(connection, view.products))
    floor = Floor.of(settings)
    learner = Learner(floor, view.decisions(view.numbers()), view.clock(settings), view.language, is_counted)
    scoring = progress.track(facts, "Scoring")
    return learn(learner, scoring, settings.data, view.reference_weight, titles, is_blocked)


def owner_facts(view: StoreView) -> Iterator[Fact]:
    """Yield a `parts.Fact` for each imported phrase and each phrase from the catalogue, in order of identity.

    The first field of each `Fact` holds the identity, not the key. Keys are needed only to merge these phrases with
    searches, so the caller computes them if the collection has searches.
    """

    def read(kind: int, import_ids: list[int]) -> Iterator[Fact]:
        return ((ident, kind, ident, phrase) for ident, phrase in phrases.read(view.connection, import_ids))

    return iter(heapq.merge(read(IMPORTED, view.phrases), read(LISTED, view.catalogue), key=itemgetter(0)))


def search_facts(rows: Iterable[SearchRow]) -> Iterator[Fact]:
    return ((row.key, SEARCHED, row.identity, row) for row in rows)


def learn(
    learner: Learner,
    facts: Iterable[Fact],
    folder: Path,
    reference_weight: float = 0,
    titles: Iterable[str] = (),
    is_blocked: Callable[[str], object] = lambda _: False,
) -> Learnt:
    """Score a collection. `facts` are its phrases and its rows of searches (see `parts.Fact`), sorted by key.

    Data that doesn't fit in memory is spilled to `folder`. `titles` are the identities of product titles, which can
    vouch for phrases from browsers.
    """
    parts = Spill(folder, tuple[dict[str, Phrase], dict[str, Phrase], dict[str, Searched]], weight=PART_SIZE)
    expired = Spill(folder, tuple[str, str])
    waiting: dict[str, Searched] = {}
    proposals: dict[str, float] = {}
    # These phrases wait for review, and have searches older than `UNPROVEN_SECONDS`. Those searches are deleted unless
    # the phrase is vouched for.
    expiring: list[tuple[str, str]] = []
    held_back: Counter[Standing] = Counter()
    top_demand = 0.0
    for part in learner.weigh(facts):
        top_demand = max(top_demand, part.top_demand())
        waiting |= part.waiting
        proposals |= part.doubtful
        held_back += part.held_back
        expired.extend(each for each in part.expired if each[1] not in part.waiting)
        expiring += [each for each in part.expired if each[1] in part.waiting]
        parts.extend([(part.imported, part.catalogue, part.shown)])

    def trusted() -> Iterator[str]:
        yield from chain(chain.from_iterable(Part(*kept).trusted() for kept in parts), titles)

    late = Part(shown={ident: waiting[ident] for ident in vouched(waiting, trusted(), is_blocked)})
    held_back[Standing.WAITING] += sum(map(learner.is_counted, waiting.keys() - late.shown.keys()))
    expired.extend(each for each in expiring if each[1] not in late.shown)
    proposals |= {ident: each.score for ident, each in waiting.items()}
    scale = set_scale(learner.clock, reference_weight, max(top_demand, late.top_demand()))
    scored = (learner.score(part, scale) for part in chain(starmap(Part, parts.take()), [late]))
    return Learnt(scale, scored, +held_back, expired, proposals, learner.decisions)
