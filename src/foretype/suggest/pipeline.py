"""The steps from a request to its result, which are the same wherever the phrases are kept.

1. Check the input. Input that is too short or too long gets an empty list.
2. Rewrite the input with the owner's synonyms.
3. Get the candidates from a source: the mapped index, shards, or Redis. The source skips blocked phrases as it
   searches, so they take up no places in the list.
4. If the list has room, and the collection has products, compose suggestions from them. The fallback tiers are
   tried only after that.
5. Place the pins.
6. Add what else was asked for: products, scoped rows and the redirect.
"""

import time
from collections.abc import Awaitable, Iterator, Sequence
from itertools import chain, islice
from typing import Protocol
from unicodedata import east_asian_width

from msgspec.structs import replace

from foretype.common.coroutines import run_now
from foretype.index import Index, Suggestion
from foretype.index._fallback import ENOUGH
from foretype.index._finishing import finished, has_spare
from foretype.index.phrases import MAX_TYPED_LENGTH
from foretype.index.sharded import combined
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import Pin, Redirect, RuleSet
from foretype.suggest.catalogue import Catalogue
from foretype.suggest.composed import firm, with_composed
from foretype.suggest.listed import Clicked, Listed, ListedProduct, Scoped
from foretype.suggest.pins import Pins
from foretype.suggest.request import Request, Result
from foretype.suggest.synonyms import Rewrites, Synonyms
from foretype.text import identity

SCOPED_SUGGESTIONS = 3  # scoped rows are made from at most this many of the first suggestions


class Source(Protocol):
    """A source of candidates for one collection: the mapped index, shards, or Redis."""

    @property
    def blocklist(self) -> Blocklist:
        """Return the blocks that `find` applies."""

    @property
    def catalogue(self) -> Catalogue | None:
        """Return the collection's products, if it has any and they are on this machine."""

    @property
    def waits(self) -> bool:
        """Return whether `find` may have to ask another machine."""

    def find(self, request: Request, guess: bool = True) -> Result | Awaitable[Result]:
        """Return the best phrases that are not blocked. If another machine must be asked, return an awaitable.

        The fallback tiers are tried only if `guess` is true.
        """

    def look_up(self, text: str) -> Listed | None:
        """Return the phrase that has this text's identity, or None if the phrase is not on this machine.

        A pin gets its score and data from the phrase that is returned.
        """

    def clicks(self, texts: Sequence[str]) -> Clicked:
        """Return how much each product was clicked after the searches that these inputs suggest."""


class Suggester:
    """Answers one collection's keystrokes. A suggester is replaced whenever the phrases, products or rules change."""

    def __init__(self, source: Source, rules: RuleSet, min_chars: int, earlier: "Suggester | None" = None) -> None:
        """If the `earlier` suggester has the same rules, its compiled synonyms are reused."""
        self.source, self.rules, self._min_chars = source, rules, min_chars
        self._active, self._withheld = self._active_now(), frozenset(rules.withheld)
        pins = [rule for rule in self._active if isinstance(rule, Pin) and source.blocklist.allows(rule.text)]
        self._pins = Pins(pins, Index(rules.pin_index), rules.pin_data, source.look_up) if pins else None
        # Of two redirects for one search, the later to start wins, so a redirect for a sale overrides the usual one.
        redirects = sorted(
            (rule for rule in self._active if isinstance(rule, Redirect)), key=lambda rule: rule.start or 0
        )
        self._redirects = {identity(rule.text): rule.url for rule in redirects}
        self._synonyms: Synonyms | None = (
            earlier._synonyms
            if earlier and earlier.rules is rules
            else Synonyms(rules.synonyms, source.blocklist)
            if rules.synonyms
            else None
        )

    def start(self, request: Request) -> Result | Awaitable[Result]:
        """Return the result of a request. If another machine must be asked, return an awaitable for it."""
        typed = request.typed
        if len(typed) > MAX_TYPED_LENGTH or (self._min_chars > 1 and self._is_too_short(typed)):
            return Result((), redirect=self._redirects.get(identity(typed[: MAX_TYPED_LENGTH + 1])))
        rewrites = self._synonyms.rewrite(typed) if self._synonyms else None
        source = self.source
        if rewrites or source.waits:
            steps = self._in_steps(request, rewrites)
            return steps if source.waits else run_now(steps)
        # Most keystrokes need only one search, so they are spared the cost of a coroutine.
        found = source.find(_widened(request) if has_spare(typed) else request, source.catalogue is None)
        assert isinstance(found, Result)
        if source.catalogue is not None and len(firm(typed, found.suggestions)) < request.limit:
            return run_now(self._in_steps(request, None, found))
        listed = finished(typed, found.suggestions, request.limit)
        if listed is not found.suggestions:
            found = Result(listed, found.whole)
        if self._redirects or request.products or request.scoped or (self._pins and self._pins.may_apply(typed)):
            return self._finish(request, None, found)
        return found

    def suggest(self, request: Request) -> Result:
        """Return the result without awaiting. Use this only if the source of candidates is on this machine."""
        result = self.start(request)
        assert isinstance(result, Result)
        return result

    def is_current(self) -> bool:
        """Return False if a pin or a redirect has started or ended since this suggester was made."""
        return self._active_now() == self._active

    async def _in_steps(self, request: Request, rewrites: Rewrites | None, found: Result | None = None) -> Result:
        """Return the result of a request. `found` has its matches in the exact tiers, if they are known."""
        catalogue, wide = self.source.catalogue, _widened(request) if has_spare(request.typed) else request
        if found is None:
            found = await self._find(wide, catalogue is None and rewrites is None)
        if rewrites:
            found = await self._with_synonyms(wide, rewrites, found)
        composed, is_sure, own = Result(()), False, len(found.suggestions)
        if catalogue and (room := request.limit - len(listed := firm(request.typed, found.suggestions))) > 0:
            composed, is_sure = self._compose(catalogue, replace(request, limit=room), rewrites, listed)
            is_sure &= bool(composed.suggestions or listed)
        if (catalogue or rewrites) and not is_sure and own < min(ENOUGH, request.limit):
            # Composing has corrected each word by itself, so the slow search for several typos is seldom needed.
            is_covered = composed.suggestions and " " in request.typed.strip()
            guessed = await self._find(replace(wide, most_edits=1) if is_covered else wide, True)
            found = Result(
                combined([found.suggestions, guessed.suggestions], wide.limit), found.whole and guessed.whole
            )
        found = Result(finished(request.typed, found.suggestions, request.limit), found.whole)
        # Suggestions that drop or correct a word are a last resort.
        if catalogue and (is_sure or (composed.suggestions and not found.suggestions)):
            mixed = with_composed(
                request.typed, found.suggestions, composed.suggestions, request.limit, catalogue.name_comes_last
            )
            found = Result(mixed, found.whole)
        return self._finish(request, rewrites, found if composed.whole else Result(found.suggestions, False))

    async def _find(self, request: Request, guess: bool) -> Result:
        found = self.source.find(request, guess)
        return found if isinstance(found, Result) else await found

    async def _with_synonyms(self, request: Request, rewrites: Rewrites, own: Result) -> Result:
        """Merge the input's `own` matches with those of its rewrites."""
        equal = [await self._find(replace(request, typed=typed), False) for typed in rewrites.equal]
        likely = [await self._find(replace(request, typed=typed), False) for typed in rewrites.likely]
        merged: dict[str | int, Listed] = {}
        for each in chain(
            combined([each.suggestions for each in (own, *equal)], request.limit),
            *(each.suggestions for each in likely),
        ):
            merged.setdefault(each.family or each.text, each)
        return Result(list(merged.values())[: request.limit], all(each.whole for each in (own, *equal, *likely)))

    def _compose(
        self, catalogue: Catalogue, request: Request, rewrites: Rewrites | None, listed: Sequence[Listed]
    ) -> tuple[Result, bool]:
        """Return composed suggestions for the input or else for one of its rewrites, and whether they are sure."""
        if self.source.blocklist.would_be_blocked(request.typed):
            return Result(()), False
        composed, is_sure = catalogue.compose(request, listed, self._withheld)
        for typed in rewrites.equal[:2] if rewrites and not is_sure else ():
            other, is_sure = catalogue.compose(replace(request, typed=typed), listed, self._withheld)
            if is_sure:
                return other, True
        return composed, is_sure

    def _finish(self, request: Request, rewrites: Rewrites | None, found: Result) -> Result:
        if self._pins and self._pins.may_apply(request.typed):
            found = self._pins.place(request, found)
        redirect = self._redirects.get(identity(request.typed)) if self._redirects and request.detailed else None
        if not (redirect or request.products or request.scoped):
            return found
        products, whole, catalogue = list[ListedProduct](), True, self.source.catalogue
        if request.products and catalogue and request.typed.strip():
            texts = [request.typed, *(rewrites.equal if rewrites else ())]
            products, whole = catalogue.products(
                request, texts, rewrites.likely if rewrites else (), self.source.clicks(texts)
            )
        scoped = list(islice(self._scoped(request, found.suggestions), request.scoped))
        return Result(found.suggestions, found.whole and whole, products, scoped, redirect)

    def _scoped(self, request: Request, suggestions: Sequence[Listed]) -> Iterator[Scoped]:
        """Yield a scoped row for each category of each of the first `SCOPED_SUGGESTIONS` suggestions.

        A suggestion's categories are those of its products or, if it has none, those that the owner gave the phrase.
        """
        catalogue, asked = self.source.catalogue, identity(request.category or "")
        for each in suggestions[:SCOPED_SUGGESTIONS] if request.typed.strip() else ():
            names = catalogue.categories(each.text, request.category) if catalogue else []
            if not names and isinstance(each, Suggestion) and each.source == "phrases":
                names = list(each.category_names)
            for name in names:
                if identity(name) not in (asked, identity(each.text)) and self.source.blocklist.allows(name):
                    yield Scoped(each.text, name)

    def _is_too_short(self, typed: str) -> bool:
        """Return whether the input, without its outer spaces, has at least one character but fewer than `min_chars`.

        A wide CJK character counts as two characters, and so does a half-width katakana.
        """
        length = sum(1 + (east_asian_width(char) in "WH") for char in typed.strip()[: self._min_chars])
        return 0 < length < self._min_chars

    def _active_now(self) -> list[Pin | Redirect]:
        now, timed = time.time(), chain[Pin | Redirect](self.rules.pins, self.rules.redirects)
        return [rule for rule in timed if rule.is_active(now)]


def _widened(request: Request) -> Request:
    return Request(request.typed, request.limit + has_spare(request.typed), request.category, request.detailed)
