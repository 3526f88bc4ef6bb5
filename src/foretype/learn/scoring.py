"""Whether a phrase is shown, and its score: searches, plus a prior from the owner's weight or the catalogue.

Scores are in the units of the imported weights, if there are any. So a collection that has no searches shows its
weights as they were given, and the first searches need no new base to be compared with them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import msgspec

from foretype.index import Phrase
from foretype.index.phrases import LearntPhrase
from foretype.learn.clock import Clock
from foretype.learn.demand import Demand
from foretype.settings import Settings
from foretype.text import key

# The heaviest imported phrase is worth this share of the most searched one, and at least this many new searchers: real
# demand can overtake it, and a handful of searches doesn't overturn the owner's order.
PRIOR_SHARE = 0.25
PRIOR_AT_LEAST = 8.0
CATALOGUE_SHARE = 0.15  # of that, for a catalogue phrase with very many products
CATALOGUE_HALF_AT = 200  # the weight of one that gets half as much


Decisions = tuple[dict[str, bool], dict[str, float], dict[str, str]]  # verdicts, boosts and spellings, by identity


class Standing(StrEnum):
    SHOWN = "shown"
    UNDER_FLOOR = "under the floor"
    NO_RESULTS = "no results"
    WAITING = "waiting for review"
    REJECTED = "rejected"
    BLOCKED = "blocked"
    MERGED = "merged"


class Scale(msgspec.Struct, frozen=True):
    """Fixed when a base is built and kept in it, so that the fresh index scores in the same way."""

    clock: Clock
    unit: float  # the score of one new searcher
    top_prior: float  # in searchers
    from_logs: bool = False  # that the store lacks, so that the base's own scores are all that is known of them
    boosts: dict[str, float] = {}  # that are in those scores


def set_scale(clock: Clock, top_weight: float, top_demand: float) -> Scale:
    top_prior = max(PRIOR_AT_LEAST, PRIOR_SHARE * top_demand)
    return Scale(clock, top_weight / top_prior or 1, top_prior)


@dataclass(frozen=True)
class Judge:
    """What the owner has said, by identity."""

    settings: Settings
    imported: Mapping[str, Phrase]
    catalogue: Mapping[str, Phrase]
    verdicts: Mapping[str, bool]
    boosts: Mapping[str, float] = field(default_factory=dict)
    spellings: Mapping[str, str] = field(default_factory=dict)

    def vouches_for(self, identity: str) -> bool:
        return identity in self.imported or identity in self.catalogue

    def is_trusted(self, demand: Demand) -> bool:
        return demand.people >= self.settings.min_people or demand.unnamed >= self.settings.min_searches

    def standing(self, demand: Demand) -> Standing:
        """One that is `WAITING` is still shown if it is a run of words from something trusted."""
        if self.vouches_for(demand.identity):
            return Standing.SHOWN
        if demand.merged_into:
            return Standing.MERGED
        trusted, approved = self.is_trusted(demand), self.verdicts.get(demand.identity)
        if not trusted and demand.visitors < self.settings.min_people:
            return Standing.UNDER_FLOOR
        if approved is False:
            return Standing.REJECTED
        if demand.fruitless:
            return Standing.NO_RESULTS
        return Standing.SHOWN if trusted or approved else Standing.WAITING

    def parts(self, identity: str, scale: Scale, searched: "Searched | None") -> dict[str, float]:
        """That add up to the score."""
        parts = {}
        if imported := self.imported.get(identity):
            parts["imported weight"] = imported.weight
        if listed := self.catalogue.get(identity):
            share = listed.weight / (listed.weight + CATALOGUE_HALF_AT)
            parts["catalogue"] = share * CATALOGUE_SHARE * scale.top_prior * scale.unit
        if searched:
            parts["searches"] = searched.score * scale.unit
        if searched and searched.boost:
            parts["trend"] = searched.boost * scale.unit
        if identity in self.boosts:
            parts["boost"] = sum(parts.values()) * (self.boosts[identity] - 1)
        return parts

    def phrase(self, identity: str, scale: Scale, searched: "Searched | None") -> Phrase:
        imported, listed = self.imported.get(identity), self.catalogue.get(identity)
        given = imported or listed or Phrase(searched.text if searched else identity)
        trusted = "searches" if searched and searched.trusted else "browsers"
        return LearntPhrase(
            self.spellings.get(identity, given.text),
            sum(self.parts(identity, scale, searched).values()),
            given.readings,
            given.categories or (listed.categories if listed else ()),
            given.data,
            "phrases" if imported else "catalogue" if listed else trusted,
            bool(searched and searched.boost),
        )


class Searched(msgspec.Struct, gc=False):
    """The little that is kept of a `Demand` until the scale is known."""

    text: str
    score: float
    trusted: bool
    boost: float = 0


class AccentRestorer:
    """In Vietnamese, "ao thun" counts towards áo thun. One word never does: son is not sơn."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._vouched: dict[str, tuple[float, str]] = {}  # by key: the heaviest accented phrase
        for rank, phrases in enumerate((judge.catalogue, judge.imported)):
            for identity, phrase in phrases.items():
                if " " in identity and not identity.isascii():
                    entry, folded = (rank + 1 - 1 / (1 + phrase.weight), identity), key(identity)
                    self._vouched[folded] = max(entry, self._vouched.get(folded, entry))

    def __call__(self, same_key: Sequence[Demand]) -> dict[str, str]:
        judge, folded = self._judge, same_key[0].key
        plain = [
            each.identity
            for each in same_key
            if each.identity.isascii() and " " in each.identity and not judge.vouches_for(each.identity)
        ]
        # Browsers alone can't choose the accents: they would change what a phrase means.
        accented = [
            each
            for each in same_key
            if not each.identity.isascii() and (each.people or each.unnamed or judge.vouches_for(each.identity))
        ]
        vouched = self._vouched.get(folded)
        if not plain or not (accented or vouched):
            return {}
        best = max(accented, key=lambda each: (judge.standing(each) is Standing.SHOWN, each.score), default=None)
        target = vouched[1] if vouched and (not best or judge.standing(best) is not Standing.SHOWN) else best.identity  # type: ignore[union-attr]
        return dict.fromkeys(plain, target)
