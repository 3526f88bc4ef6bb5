"""Scores a few changed phrases for the fresh index, as a new base would, but with a bonus for trending phrases."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

import msgspec

from foretype.common.chunks import in_chunks
from foretype.index import Index, Phrase, Suggestion
from foretype.index.phrases import Clicks, LearntPhrase
from foretype.index.sharded import ShardedIndex
from foretype.learn.catalogue import listings
from foretype.learn.scoring import AccentRestorer, Judge, Scale, Searched, Standing
from foretype.learn.searches.demand import Demand, Floor, measure
from foretype.learn.searches.trends import Trends
from foretype.learn.searches.vouching import may_be_unit, vouched
from foretype.learn.variants import may_be_variants
from foretype.learn.view import StoreView
from foretype.settings import Settings
from foretype.store import changes, phrases, products, searches
from foretype.text import identity as identity_of
from foretype.text import key as key_of
from foretype.text.inflection import stem

# If a catalogue has at most this many products, its titles are kept in memory and can vouch for a phrase from browsers
# at once. With more products, the titles vouch only when the next base is built.
MAX_TITLES_READ = 100_000
# Each phrase that waits for review is looked up in the base, and up to this many suggestions are checked to see whether
# they vouch for it. Checking more would let more phrases skip review, but would slow each round of the control loop.
_VOUCHERS_TRIED = 200
_VARIANTS_TRIED = 20  # the base is asked for this many matches of a new phrase, among which to find its variants
_BETWEEN_DIGITS = re.compile(r"(?<=\d)(\W) (?=\d)")


@dataclass
class Outcome:
    """The result of scoring one phrase again: whether it is shown, with what score, and why."""

    key: str
    phrase: Phrase | None = None  # the scored phrase, or None if it is not shown
    in_base: Suggestion | None = None  # the base's entry for the phrase, if it has one
    standing: Standing | None = None  # whether the phrase is shown and if not why; None if nothing is stored
    demand: Demand | None = None
    searched: Searched | None = None
    people_now: float = 0  # how many people searched for the phrase in the last `trend_seconds`
    parts: dict[str, float] = field(default_factory=dict)  # the components of the score, by name
    is_proposal: bool = False  # true if the phrase needed review, even if it was then vouched for
    has_variants: bool = False  # true if the phrase may be merged with another that was scored again

    def show(self, ident: str, judge: Judge, scale: Scale) -> None:
        self.standing = Standing.SHOWN
        self.phrase, self.parts = (
            judge.phrase(ident, scale, self.searched),
            judge.parts(ident, scale, self.searched),
        )


def is_trusted(phrase: Phrase | Suggestion | None) -> bool:
    """Return whether there is a phrase and its source is not "browsers". Only such a phrase can vouch for others."""
    return phrase is not None and getattr(phrase, "source", "") != "browsers"


def as_phrases(found: Iterable[Suggestion], view: StoreView) -> Iterator[tuple[str, LearntPhrase]]:
    """Convert entries of an index back into phrases that can be indexed again, and yield each with its identity.

    The entries don't include their readings, so those are read from the store.
    """
    for some in in_chunks(found):
        idents = [identity_of(each.text) for each in some]
        stored = dict(phrases.read(view.connection, view.phrases, idents))
        for ident, each in zip(idents, some, strict=True):
            readings = stored[ident].readings if ident in stored else ()
            approved = each.source == "browsers" and each.fits_empty_box
            about = each.category_names, each.data, each.source, each.trending, approved, each.clicks, each.minor
            yield ident, LearntPhrase(each.text, each.score, readings, *about, each.merged, each.unnamed)


class Rescorer:
    """Scores changed phrases on the same `scoring.Scale` as `base`, so that they can be ranked among its phrases.

    The caller must keep `overlay` up to date with the contents of the fresh index. A phrase in `overlay` replaces the
    same phrase in the base.
    """

    def __init__(self, base: Index | ShardedIndex, revision: int, view: StoreView, settings: Settings) -> None:
        self.base, self._settings, self._numbers = base, settings, view.numbers()
        self.floor, self.decisions = Floor.of(settings), view.decisions(self._numbers)
        self.scale = msgspec.msgpack.decode(base.notes, type=Scale)
        self.overlay: dict[str, Phrase | None] = {}  # maps an identity to its phrase, or to None if it isn't shown
        self._titles: tuple[object, list[str] | None] = None, None
        # `_owned` maps a key to the identities of imported and catalogue phrases that the base lacks, such as newly
        # added ones. Rescoring must find every phrase that has a given key, and the store finds phrases only by
        # identity.
        self._owned: defaultdict[str, set[str]] = defaultdict(set)
        for ident in self.scale.left_out:
            self._owned[key_of(ident)].add(ident)
        for key, ident, _ in changes.by_owner(view.connection, view.collection, revision):
            self._owned[key].add(ident)

    def rescore(
        self,
        view: StoreView,
        changed: Collection[tuple[str, str]],
        is_blocked: Callable[[str], object],
        lately: Mapping[str, Phrase | None] | None = None,
    ) -> dict[str, Outcome]:
        """Score the `changed` phrases, and all other phrases that have the same keys. Return the outcomes by identity.

        `changed` holds (key, identity) pairs. `lately` maps identities to phrases that were just scored and are not in
        `overlay` yet, so that those phrases too can vouch for the changed ones.
        """
        by_key: dict[str, list[str]] = {}
        for key, ident in changed:
            by_key.setdefault(key, []).append(ident)
        self.decisions, trends = view.decisions(self._numbers), view.trends(self._settings, self.scale.clock)
        outcomes: dict[str, Outcome] = {}
        waiting: dict[str, Judge] = {}
        for keys in in_chunks(sorted(by_key)):
            some = {ident: Outcome(key) for key in keys for ident in chain(by_key[key], self._owned.get(key, ()))}
            judge = self._rescore(view, trends, keys, some)
            outcomes |= some
            waiting |= {ident: judge for ident, each in some.items() if each.standing is Standing.WAITING}
        for ident in vouched(waiting, self._vouchers(view, waiting, outcomes, lately or {}), is_blocked):
            outcomes[ident].show(ident, waiting[ident], self.scale)
        return outcomes

    def adds_nothing(self, outcome: Outcome) -> bool:
        """Return whether the base was built by Spark and already has this phrase with the same text and score.

        The result is False for a trending phrase, because only the fresh index can mark a trend.
        """
        now, built = outcome.phrase, outcome.in_base
        if not (self.scale.from_logs and now and built):
            return False
        return (
            not outcome.has_variants
            and now.text == built.text
            and math.isclose(now.weight, built.score)
            and "trend" not in outcome.parts
        )

    def variants_in_base(self, outcome: Outcome) -> Iterator[str]:
        """Yield the texts of the base's phrases that are, or may now become, variants of a rescored phrase."""
        found = [outcome.in_base] if outcome.in_base else []
        if outcome.phrase and not outcome.in_base:
            words = key_of(text := outcome.phrase.text).split()
            forms = {text, "".join(words), " ".join(map(stem, words))}
            near = (each for form in forms for each in self.base.suggest(form + " ", _VARIANTS_TRIED))
            found = [each for each in near if may_be_variants(each.text, text)]
        for each in found:
            yield each.text
            if merged := each.merged:
                best = self.base.get(merged.family)
                yield from (merged.family, *(best.merged.others if best and best.merged else ()))

    def in_base(self, key: str) -> Iterator[tuple[str, Suggestion]]:
        """Yield the identity and the entry of each phrase in the base that has this key."""
        for found in self.base.same_key(_as_typed(key)):
            if key_of(ident := identity_of(found.text)) == key:
                yield ident, found

    def _rescore(self, view: StoreView, trends: Trends, keys: list[str], outcomes: dict[str, Outcome]) -> Judge:
        """Fill in `outcomes` for every phrase that has one of these keys, and return the `Judge` that scored them."""
        for key in keys:
            for ident, found in self.in_base(key):
                outcomes.setdefault(ident, Outcome(key)).in_base = found
        imported, catalogue = dict[str, Phrase](), dict[str, Phrase]()
        for ids, owned in ((view.phrases, imported), (view.catalogue, catalogue)):
            for some in in_chunks(outcomes):
                owned.update(phrases.read(view.connection, ids, some))
        for ident in chain(imported, catalogue):
            if outcomes[ident].in_base is None:
                self._owned[outcomes[ident].key].add(ident)
        judge = Judge(self.floor, imported, catalogue, self.decisions)
        restorer = AccentRestorer(judge) if self.base.language == "vi" else None
        rows = searches.read(view.connection, view.searches, keys)
        for demand in measure(rows, self.scale.clock, self.floor, restorer):
            outcome = outcomes.setdefault(demand.identity, Outcome(demand.key))
            outcome.demand, outcome.standing = demand, judge.standing(demand)
            outcome.is_proposal = outcome.standing in (Standing.WAITING, Standing.DOUBTFUL)
            if outcome.standing in (Standing.SHOWN, Standing.NO_RESULTS) or outcome.is_proposal:
                outcome.people_now = trends.people(demand)
                outcome.searched = judge.searched(demand, self.scale.clock, trends.boost(demand, outcome.people_now))
            demand.rows = []  # free the rows, which can take a megabyte for a popular phrase
        for ident, outcome in outcomes.items():
            if self.scale.from_logs and outcome.in_base is not None:
                self._keep_logged(ident, outcome, outcome.in_base, judge)
            if outcome.standing is Standing.SHOWN or judge.vouches_for(ident):
                outcome.show(ident, judge, self.scale)
        return judge

    def _keep_logged(self, ident: str, outcome: Outcome, built: Suggestion, judge: Judge) -> None:
        """Update `outcome` with the phrase's demand in the search logs from which Spark built the base.

        The store doesn't have those logs, so that demand is worked out from the phrase's score in the base. It may
        overlap with the demand in the store, so the greater of the two is used, not their sum. A phrase that the base
        took from searches also stays shown, even if the store's searches alone would leave it under the floor or
        waiting for review, unless the owner has rejected it.
        """
        unproven = outcome.standing in (None, Standing.UNDER_FLOOR, Standing.WAITING)
        score, source, clicks = (
            (own.weight, own.source, own.clicks) if (own := built.merged) else (built.score, built.source, built.clicks)
        )
        if source == "searches" and unproven and judge.decisions.verdicts.get(ident) is not False:
            outcome.standing, outcome.is_proposal = Standing.SHOWN, False
        prior = sum(value for component, value in judge.parts(ident, self.scale, None).items() if component != "boost")
        logged = (score / (self.scale.boosts.get(ident) or 1) - prior) / self.scale.unit
        searched = outcome.searched or Searched("", 0, True)
        outcome.searched = Searched(
            built.text,
            max(logged, searched.score),
            True,
            searched.boost,
            max(clicks, searched.clicks, key=_total),
        )

    def _vouchers(
        self,
        view: StoreView,
        waiting: Collection[str],
        outcomes: dict[str, Outcome],
        lately: Mapping[str, Phrase | None],
    ) -> Iterator[str]:
        """Yield the identities of the trusted phrases and product titles that might vouch for a phrase in `waiting`."""
        shown = {**self.overlay, **lately, **{ident: each.phrase for ident, each in outcomes.items()}}
        yield from (ident for ident, phrase in shown.items() if is_trusted(phrase))
        for run in filter(may_be_unit, waiting):
            for found in self.base.suggest(run + " ", _VOUCHERS_TRIED):
                if is_trusted(found) and (ident := identity_of(found.text)) not in shown:
                    yield ident
        if (titles := self._catalogue_titles(view)) is not None:
            yield from titles
        else:
            # There are too many titles to check. A waiting phrase that is in the base was vouched for when the base was
            # built, perhaps by a title. Yield the phrase's own identity, so that it vouches for itself and stays shown.
            yield from (ident for ident in waiting if outcomes[ident].in_base is not None)

    def _catalogue_titles(self, view: StoreView) -> list[str] | None:
        """Return the identities of all product titles, or None if there are more than `MAX_TITLES_READ`."""
        connection, ids = view.connection, view.products
        if self._titles[0] != view.products_stamp:
            is_small = products.count(connection, ids, MAX_TITLES_READ + 1) <= MAX_TITLES_READ
            titles = list(map(identity_of, listings.titles(connection, ids))) if is_small else None
            self._titles = view.products_stamp, titles
        return self._titles[1]


def _total(clicks: Clicks) -> float:
    return sum(weight for _, weight, _ in clicks)


def _as_typed(key: str) -> str:
    """Return a text that gives this key when it is typed, so that the key can be looked up in the base.

    Usually that is the key itself. But the key of "1/2" is "1/ 2", with a space where the second word starts, and
    typing "1/ 2" would lose the slash. So that space is removed.
    """
    return _BETWEEN_DIGITS.sub(lambda found: found[0] if key_of(found[1]) else found[1], key)
