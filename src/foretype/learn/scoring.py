"""Decides whether a phrase is shown, and works out its score.

A score adds a phrase's demand to its *prior*, which is what it gets from an imported weight and from the catalogue. The
owner's boost rule, if any, multiplies the sum.

Demand is converted into the units of the imported weights (see `learn.weights`), and the weights stay as they are. So
when a collection's first searches arrive, the base's scores remain valid, and only the searched phrases need new
scores.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import msgspec

from foretype.events.doubts import doubt
from foretype.events.numbers import NO_NUMBERS, KnownNumbers
from foretype.index import Phrase
from foretype.index.phrases import Clicks, LearntPhrase
from foretype.learn.searches.clicks import weigh_clicks
from foretype.learn.searches.clock import Clock
from foretype.learn.searches.demand import Demand, Floor
from foretype.learn.weights import PRIOR_AT_LEAST, PRIOR_SHARE
from foretype.text import key

CATALOGUE_SHARE = 0.15  # the most that the catalogue can add to a phrase's score, as a share of the reference weight
# Searches for "ao thun" count towards the searched phrase "áo thun" only if the accented phrase has at least this share
# of the unaccented phrase's searchers. A higher share makes fewer mistakes, but restores fewer accents.
ACCENTED_SHARE = 0.1
CATALOGUE_HALF_AT = 200  # if a phrase's products have this total weight, the catalogue adds half of `CATALOGUE_SHARE`
MINOR_BELOW = 10  # a catalogue phrase of less weight is *minor*, and may give its place to a composed suggestion


@dataclass(frozen=True)
class Decisions:
    """The owner's verdicts, boost factors and spellings, each indexed by the phrase's identity.

    `numbers` has the catalogue's long numbers, so that a search for a barcode is not mistaken for personal data.
    """

    verdicts: Mapping[str, bool] = field(default_factory=dict)
    boosts: dict[str, float] = field(default_factory=dict)
    spellings: Mapping[str, str] = field(default_factory=dict)
    numbers: KnownNumbers = NO_NUMBERS
    apart: Sequence[frozenset[str]] = ()  # the sets of phrases that are never merged as variants


class Standing(StrEnum):
    """Whether a phrase is shown, or else the reason that it is held back."""

    SHOWN = "shown"
    UNDER_FLOOR = "under the floor"
    NO_RESULTS = "no results"
    WAITING = "waiting for review"
    DOUBTFUL = "looks private or unsafe"  # the phrase waits for review, and no trusted text can vouch for it
    REJECTED = "rejected"
    BLOCKED = "blocked"
    MERGED = "merged"  # the phrase has no accents, and its searches count towards the accented phrase


class Scale(msgspec.Struct, frozen=True):
    """The values that turn demand into scores. A base stores them, so that the fresh index scores in the same way."""

    clock: Clock
    unit: float  # what one person's search today adds to a score
    top_prior: float  # the amount of demand that is worth as much as the reference weight
    # True if Spark built the base from logs that the store doesn't have. The base's scores are then the only record of
    # those searches.
    from_logs: bool = False
    # Maps a phrase's identity to the boost factor that is already in its score. Only a base from Spark fills this in.
    boosts: dict[str, float] = {}
    # The identities of phrases that the base omits because they are blocked or flagged: see `screening.Omissions`.
    left_out: list[str] = []
    lists_blocked: bool = False  # whether `left_out` has every blocked phrase, so that an unblock can bring them back
    blocked_scores: dict[str, float] = {}  # the total score of the phrases that each term blocks: see `rules.disguises`

    def fits(self, reference_weight: float) -> bool:
        """Return whether this scale was computed from the given reference weight."""
        return math.isclose(self.unit, reference_weight / self.top_prior or 1)


def set_scale(clock: Clock, reference_weight: float, top_demand: float) -> Scale:
    """Decide how demand converts into scores. `top_demand` is the demand for the most searched phrase."""
    top_prior = max(PRIOR_AT_LEAST, PRIOR_SHARE * top_demand)
    return Scale(clock, reference_weight / top_prior or 1, top_prior)


@dataclass(frozen=True)
class Judge:
    """Decides whether phrases are shown, and scores them.

    `imported` and `catalogue` are indexed by identity, and need to cover only the phrases that are being judged.
    """

    floor: Floor
    imported: Mapping[str, Phrase]
    catalogue: Mapping[str, Phrase]
    decisions: Decisions

    def vouches_for(self, ident: str) -> bool:
        """Return whether the phrase is one of the owner's: imported, or derived from the catalogue."""
        return ident in self.imported or ident in self.catalogue

    def is_trusted(self, demand: Demand) -> bool:
        """Return whether the phrase passes the floor on trusted searches alone."""
        return demand.people >= self.floor.people or demand.unnamed >= self.floor.searches

    def passes_floor(self, demand: Demand) -> bool:
        return self.is_trusted(demand) or demand.visitors >= self.floor.people

    def standing(self, demand: Demand) -> Standing:
        """Return whether a searched phrase is shown, or else why not. Blocks and the classifier are applied later.

        A phrase that is `WAITING` may still be shown, if a trusted text vouches for it: see `searches.vouching`.
        """
        if self.vouches_for(demand.identity):
            return Standing.SHOWN
        if demand.merged_into:
            return Standing.MERGED
        if not self.passes_floor(demand):
            return Standing.UNDER_FLOOR
        approved = self.decisions.verdicts.get(demand.identity)
        if approved is False:
            return Standing.REJECTED
        if demand.fruitless:
            return Standing.NO_RESULTS
        if approved:
            return Standing.SHOWN
        if doubt(demand.identity, self.decisions.numbers):
            return Standing.DOUBTFUL
        if self.is_trusted(demand):
            return Standing.SHOWN
        return Standing.NO_RESULTS if demand.fruitless_to_visitors else Standing.WAITING

    def searched(self, demand: Demand, clock: Clock, boost: float = 0) -> "Searched | None":
        """Reduce a `Demand` to the values that scoring needs. Return None if the searches are under the floor.

        Searches under the floor add nothing to a score, even if the phrase is imported or from the catalogue. `boost`
        is the extra demand that comes from a trend.
        """
        if not self.passes_floor(demand):
            return None
        text = "" if self.vouches_for(demand.identity) else demand.spelling(self.floor)
        clicks = weigh_clicks(demand.rows, clock, self.floor)
        return Searched(text, demand.score, self.is_trusted(demand), boost, clicks, demand.is_firm(self.floor))

    def parts(self, ident: str, scale: Scale, searched: "Searched | None") -> dict[str, float]:
        """Return the components of a phrase's score, by name. The score is their sum."""
        components = {}
        if imported := self.imported.get(ident):
            components["imported weight"] = imported.weight
        if listed := self.catalogue.get(ident):
            share = listed.weight / (listed.weight + CATALOGUE_HALF_AT)
            components["catalogue"] = share * CATALOGUE_SHARE * scale.top_prior * scale.unit
        if searched:
            components["searches"] = searched.score * scale.unit
        if searched and searched.boost:
            components["trend"] = searched.boost * scale.unit
        if (factor := self.decisions.boosts.get(ident)) is not None:
            components["boost"] = sum(components.values()) * (factor - 1)
        return components

    def phrase(self, ident: str, scale: Scale, searched: "Searched | None") -> Phrase:
        """Return the phrase as it will be indexed, with its spelling, score and source."""
        imported, listed = self.imported.get(ident), self.catalogue.get(ident)
        given = imported or listed or Phrase(searched.text if searched else ident)
        trusted = "searches" if searched and searched.trusted else "browsers"
        source = "phrases" if imported else "catalogue" if listed else trusted
        return LearntPhrase(
            self.decisions.spellings.get(ident, given.text),
            sum(self.parts(ident, scale, searched).values()),
            given.readings,
            given.categories or (listed.categories if listed else ()),
            given.data,
            source,
            bool(searched and searched.boost),
            source == "browsers" and self.decisions.verdicts.get(ident, False),
            searched.clicks if searched else (),
            not (imported or searched or ident in self.decisions.boosts) and given.weight < MINOR_BELOW,
            unnamed=source == "searches" and searched is not None and not searched.is_firm,
        )


class Searched(msgspec.Struct, gc=False):
    """The few values of a `Demand` that are needed to score a phrase. A build keeps them until the `Scale` is known."""

    text: str  # the searchers' spelling; empty for an imported or catalogue phrase, which has its own spelling
    score: float  # the demand, where one person's search today counts as 1
    trusted: bool  # whether the phrase passes the floor on trusted searches alone
    boost: float = 0  # the extra demand that comes from a trend (not from a boost rule)
    clicks: Clicks = ()
    is_firm: bool = True  # see `Demand.is_firm`


def is_accented(ident: str) -> bool:
    """Return whether `AccentRestorer` could move searches to this phrase: it has several words and isn't all ASCII."""
    return " " in ident and not ident.isascii()


def owned_accents(phrases: Mapping[str, Phrase], language: str | None) -> list[str]:
    """Return the identities of the imported and catalogue phrases that unaccented searches could count towards.

    That happens only in Vietnamese (see `AccentRestorer`), so the result is empty for any other language.
    """
    owned = (ident for ident, each in phrases.items() if getattr(each, "source", "phrases") in ("phrases", "catalogue"))
    return list(filter(is_accented, owned)) if language == "vi" else []


class AccentRestorer:
    """Makes Vietnamese searches without accents count towards the accented phrase: "ao thun" towards "áo thun".

    A search of one word is never redirected, because it may be a word in its own right: "son" is not "sơn".
    """

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        # `_vouched` maps each key to the best imported or catalogue phrase that has that key and has accents. An
        # imported phrase beats one from the catalogue, and then the greater weight wins. Each value is a pair: a number
        # that sorts in that order, and the phrase's identity.
        self._vouched: dict[str, tuple[float, str]] = {}
        for rank, phrases in enumerate((judge.catalogue, judge.imported)):
            for ident, phrase in phrases.items():
                if is_accented(ident):
                    entry, folded = (rank + 1 - 1 / (1 + phrase.weight), ident), key(ident)
                    self._vouched[folded] = max(entry, self._vouched.get(folded, entry))

    def __call__(self, same_key: Sequence[Demand]) -> dict[str, str]:
        """Given the demands that share a key, return where searches should move, such as {"ao thun": "áo thun"}."""
        judge, folded = self._judge, same_key[0].key
        demands = [
            each
            for each in same_key
            if each.identity.isascii() and " " in each.identity and not judge.vouches_for(each.identity)
        ]
        plain = [each.identity for each in demands]
        accented = [
            each
            for each in same_key
            if is_accented(each.identity) and (judge.vouches_for(each.identity) or self._may_stand_for(each, demands))
        ]
        best = max(accented, key=lambda each: (judge.standing(each) is Standing.SHOWN, each.score), default=None)
        vouched = self._vouched.get(folded)
        if best and (not vouched or judge.standing(best) is Standing.SHOWN):
            return dict.fromkeys(plain, best.identity)
        return dict.fromkeys(plain, vouched[1]) if vouched else {}

    def _may_stand_for(self, accented: Demand, plain: Sequence[Demand]) -> bool:
        """Return whether a searched phrase with accents has enough evidence to take over the unaccented searches.

        The accented phrase must pass the floor on its own trusted searches. It must also have at least `ACCENTED_SHARE`
        times the trusted searchers of each unaccented phrase in `plain`. If any of those unaccented phrases passes
        `Demand.is_firm`, the accented phrase must pass it too.
        """
        floor = self._judge.floor
        return self._judge.is_trusted(accented) and all(
            accented.is_firm(floor) >= each.is_firm(floor)
            and accented.people + accented.unnamed >= ACCENTED_SHARE * (each.people + each.unnamed)
            for each in plain
        )
