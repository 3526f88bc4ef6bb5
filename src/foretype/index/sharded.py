"""Lets a head and its shards be searched as if they were one index."""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Protocol, TypeVar

from foretype.index._fallback import ENOUGH, FIRST_FALLBACK_TIER, MOST_EDITS
from foretype.index._finishing import finished
from foretype.index._hits import Suggestion
from foretype.index._tables import FIRST_HAN
from foretype.index.index import Index
from foretype.index.phrases import MAX_TYPED_LENGTH
from foretype.index.sharding import Rank, covering, route_key
from foretype.text import identity

# For each language, this finds the letter of a route key after which a match may be written differently: a digit that
# punctuation may follow, an umlaut that is spelt out, or a Korean initial.
_DOUBTS = {
    language: re.compile(pattern).search
    for language, pattern in {
        "": r"\d",
        "de": r"\d|[aou](?=e)",
        "nl": r"\d|[aou](?=e)",
        "ko": r"\d|[ㄱ-ㅎ](?=[ㄱ-ㅎ])",
    }.items()
}


class Found(Protocol):
    """The attributes that a suggestion needs in order to be ranked, wherever it was found."""

    @property
    def text(self) -> str: ...
    @property
    def match(self) -> str: ...
    @property
    def family(self) -> int: ...
    @property
    def tier(self) -> int: ...
    @property
    def score(self) -> float: ...


AnyFound = TypeVar("AnyFound", bound=Found)


class ShardedIndex:
    """A sharded base, with much the same methods as `Index`. Each shard is opened when it is first needed."""

    def __init__(
        self, head: Index, last_in_head: Rank, starts: Sequence[str], open_shard: Callable[[int], Index], phrases: int
    ) -> None:
        """Wrap a head and the function that opens its shards.

        `last_in_head` is the (-score, identity) of the head's worst phrase. `starts` says where in the alphabet each
        shard begins. `phrases` is the number of phrases in the entire base.
        """
        self.head, self.language, self.notes = head, head.language, head.notes
        self._last_in_head, self._starts, self._phrases = last_in_head, starts, phrases
        self._open_shard, self._shards = open_shard, dict[int, Index]()
        self._variants = head.variants

    def __len__(self) -> int:
        return self._phrases

    def __iter__(self) -> Iterator[Suggestion]:
        """Yield every phrase once, best first."""
        yield from self.head
        merged = heapq.merge(*map(self.shard, range(len(self._starts))), key=_rank)
        yield from (next(same) for _, same in groupby(merged, lambda each: each.text))

    def shard(self, number: int) -> Index:
        if number not in self._shards:
            self._shards[number] = self._open_shard(number)
        return self._shards[number]

    def shards_for(self, typed: str) -> range:
        """Return the numbers of the shards that may hold a `prefix` match for the input.

        In Japanese and Chinese, every shard is returned unless the input is all Han characters. Any other input could
        be a reading, and the phrase that has that reading could be in any shard.
        """
        letters = route_key(typed, self._variants) if len(typed) <= MAX_TYPED_LENGTH else ""
        if not letters and (typed.strip() or len(typed) > MAX_TYPED_LENGTH):
            return range(0)
        if (doubt := _DOUBTS.get(self.language or "", _DOUBTS[""])(letters)) is not None:
            letters = letters[: doubt.end()]
        is_spelt = self.language in ("ja", "zh") and not all(FIRST_HAN <= ord(letter) < 0xA000 for letter in letters)
        return covering("" if is_spelt else letters, self._starts)

    def outranks_the_shards(self, found: Found) -> bool:
        """Return whether a phrase ranks above every phrase in the shards, so that only the head could hold it."""
        score, last = -found.score, self._last_in_head
        return score < last[0] or (score == last[0] and identity(found.text) <= last[1])

    def same_key(self, text: str) -> list[Suggestion]:
        return self.head.same_key(text) + self._shard_of(text).same_key(text)

    def get(self, text: str) -> Suggestion | None:
        return self.head.get(text) or self._shard_of(text).get(text)

    def _shard_of(self, text: str) -> Index:
        return self.shard(covering(route_key(text, self._variants), self._starts).start)

    def suggest(
        self,
        typed: str,
        limit: int = 10,
        category: str | None = None,
        *,
        accept: Callable[[Suggestion], bool] | None = None,
    ) -> list[Suggestion]:
        indexes = [self.head, *map(self.shard, self.shards_for(typed))]
        lists = [index.finder.suggest(typed, limit + 1, category, accept, None, MOST_EDITS) for index in indexes]
        return list(finished(typed, combined(lists, limit + 1), limit))[:limit]


def combined(lists: Iterable[Sequence[AnyFound]], limit: int) -> list[AnyFound]:
    """Merge ranked lists into one list of at most `limit` suggestions, without duplicates.

    If the result has at least `ENOUGH` suggestions from the exact tiers, its `infix` and `corrected` suggestions are
    dropped, because an unsharded index would not have looked for them.
    """
    filled = [each for each in lists if each]
    if len(filled) < 2:
        return list(filled[0][:limit]) if filled else []
    best: dict[str | int, AnyFound] = {}
    # Identities are slow to compute, and each list is in order already, so they matter only if two lists have a tie.
    ranks = [list(map(_rough_rank, each)) for each in filled]
    has_tie = len(set(chain(*ranks))) < sum(len(set(each)) for each in ranks)
    ranked = sorted(zip(chain(*ranks), chain(*filled), strict=True), key=itemgetter(0))
    for each in heapq.merge(*filled, key=_rank) if has_tie else map(itemgetter(1), ranked):
        if len(best) == limit:
            break
        best.setdefault(each.family or each.text, each)
    exact = [each for each in best.values() if each.tier < FIRST_FALLBACK_TIER]
    return exact if len(exact) >= ENOUGH else list(best.values())


def _rank(found: Found) -> tuple[int, float, str]:
    return found.tier, -found.score, identity(found.text)


def _rough_rank(found: Found) -> tuple[int, float]:
    return found.tier, -found.score
