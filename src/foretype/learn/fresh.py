"""A few phrases scored again, as their base would have scored them now, and with their trends."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain

import msgspec

from foretype.chunks import in_chunks
from foretype.index import Index, Phrase, Suggestion
from foretype.index.sharded import ShardedIndex
from foretype.learn.demand import Demand, measure
from foretype.learn.scoring import AccentRestorer, Judge, Scale, Searched, Standing
from foretype.learn.sources import Sources
from foretype.learn.vouching import vouched
from foretype.settings import Settings
from foretype.store import phrases, products, searches
from foretype.text import identity as identity_of
from foretype.text import key as key_of

MAX_TITLES_READ = 100_000  # to vouch for a phrase at once; in a larger catalogue it waits for the next base
_VOUCHERS_TRIED = 30
_BETWEEN_DIGITS = re.compile(r"(?<=\d)(\W) (?=\d)")


@dataclass
class Outcome:
    """For one identity."""

    key: str
    phrase: Phrase | None = None  # None if it is not shown
    in_base: Suggestion | None = None
    standing: Standing | None = None  # None if nothing is known of it
    demand: Demand | None = None
    searched: Searched | None = None
    people_now: float = 0
    parts: dict[str, float] = field(default_factory=dict)

    def show(self, identity: str, judge: Judge, scale: Scale) -> None:
        self.standing = Standing.SHOWN
        self.phrase, self.parts = (
            judge.phrase(identity, scale, self.searched),
            judge.parts(identity, scale, self.searched),
        )


@dataclass
class Rescorer:
    sources: Sources
    settings: Settings
    base: Index | ShardedIndex
    scale: Scale = field(init=False)

    def __post_init__(self) -> None:
        self.scale = msgspec.msgpack.decode(self.base.notes, type=Scale)
        self._trends = self.sources.trends(self.settings, self.scale.clock)
        self._decisions = self.sources.decisions()

    def rescore(self, changed: Collection[tuple[str, str]]) -> dict[str, Outcome]:
        """By identity: these phrases (key and identity), and all others that have one of their keys."""
        by_key: dict[str, list[str]] = {}
        for key, identity in changed:
            by_key.setdefault(key, []).append(identity)
        outcomes: dict[str, Outcome] = {}
        waiting: dict[str, Judge] = {}
        for keys in in_chunks(sorted(by_key)):
            some = {identity: Outcome(key) for key in keys for identity in by_key[key]}
            judge = self._rescore(keys, some)
            outcomes |= some
            waiting |= {
                name: judge
                for name, each in some.items()
                if each.standing is Standing.WAITING and each.demand and not each.demand.fruitless_to_visitors
            }
        for name in self._vouched(waiting, outcomes):
            outcomes[name].show(name, waiting[name], self.scale)
        return outcomes

    def _rescore(self, keys: list[str], outcomes: dict[str, Outcome]) -> Judge:
        connection, sources = self.sources.connection, self.sources
        rows = list(searches.read(connection, sources.searches, keys))
        for row in rows:
            outcomes.setdefault(row.identity, Outcome(row.key))
        for key in keys:
            for found in self.base.same_key(_as_typed(key)):
                if key_of(name := identity_of(found.text)) == key:
                    outcomes.setdefault(name, Outcome(key)).in_base = found
        imported, catalogue = (
            {name: phrase for some in in_chunks(outcomes) for name, phrase in phrases.read(connection, ids, some)}
            for ids in (sources.phrases, sources.catalogue)
        )
        judge = Judge(self.settings, imported, catalogue, *self._decisions)

        for demand in measure(rows, self.scale.clock, AccentRestorer(judge) if self.base.language == "vi" else None):
            outcome = outcomes[demand.identity]
            outcome.demand, outcome.standing = demand, judge.standing(demand)
            if outcome.standing in (Standing.SHOWN, Standing.WAITING):
                outcome.people_now = self._trends.people(demand)
                boost = self._trends.boost(demand, outcome.people_now)
                outcome.searched = Searched(demand.spelling(), demand.score, judge.is_trusted(demand), boost)
        for name, outcome in outcomes.items():
            if self.scale.from_logs and outcome.in_base is not None:
                self._keep_logged(name, outcome, outcome.in_base, judge)
            if outcome.standing is Standing.SHOWN or judge.vouches_for(name):
                outcome.show(name, judge, self.scale)
        return judge

    def _keep_logged(self, name: str, outcome: Outcome, built: Suggestion, judge: Judge) -> None:
        """Events and logs may overlap, so the greater of their two scores counts, and never the sum."""
        unproven = outcome.standing in (None, Standing.UNDER_FLOOR, Standing.WAITING)
        if built.source == "searches" and unproven and judge.verdicts.get(name) is not False:
            outcome.standing = Standing.SHOWN
        prior = sum(value for part, value in judge.parts(name, self.scale, None).items() if part != "boost")
        logged = (built.score / (self.scale.boosts.get(name) or 1) - prior) / self.scale.unit
        searched = outcome.searched or Searched("", 0, True)
        outcome.searched = Searched(built.text, max(logged, searched.score), True, searched.boost)

    def _vouched(self, waiting: Collection[str], outcomes: dict[str, Outcome]) -> set[str]:
        gone = {name for name, each in outcomes.items() if each.phrase is None}

        def from_base() -> Iterator[str]:
            for name in waiting:
                for found in self.base.suggest(name + " ", _VOUCHERS_TRIED):
                    # One that the base shows on the word of browsers was vouched for when the base was built.
                    other = identity_of(found.text)
                    if other == name if found.source == "browsers" else other not in gone:
                        yield other

        def from_titles() -> Iterator[str]:
            connection, ids = self.sources.connection, self.sources.products
            if products.count(connection, ids, MAX_TITLES_READ + 1) <= MAX_TITLES_READ:
                yield from products.titles(connection, ids)

        fresh = (
            name for name, each in outcomes.items() if each.phrase and (not each.searched or each.searched.trusted)
        )
        return vouched(waiting, chain(from_base(), fresh, from_titles()))


def _as_typed(key: str) -> str:
    """The key of 1/2 has a space after the slash, where a word starts. Typed so, it would lose the slash."""
    return _BETWEEN_DIGITS.sub(lambda found: found[0] if key_of(found[1]) else found[1], key)
