"""The source of candidates for a sharded base.

The head and the fresh index are searched first. If they fill the list with `prefix` matches that outrank every phrase
in the shards, no shard is asked. Otherwise the shards that cover the typed prefix are asked too, and the lists are
merged.
"""

import time
from collections.abc import Awaitable, Coroutine, Sequence
from typing import Any, Protocol

from foretype.index import Suggestion
from foretype.index._fallback import ENOUGH, FIRST_FALLBACK_TIER
from foretype.index.sharded import ShardedIndex, combined
from foretype.repository.follower import Served
from foretype.suggest.mapped import MappedSource
from foretype.suggest.request import Request, Result

# How many extra phrases to request from a shard, in case the fresh index masks some of those that it returns. A higher
# number makes the shard's replies larger, but a second request is needed less often.
SPARE = 4
AGAIN_SECONDS = 0.01  # a remote shard is asked for more phrases only within this time of the first request

Asking = Coroutine[Any, Any, Result]


class Shards(Protocol):
    """The shards of one snapshot, whether they are mapped here or served by other machines."""

    most_asked: float  # the most phrases that one shard may be asked for
    may_lag: bool  # true if a shard may lack the latest block rules, so that this reader must check its answers
    waits: bool  # true if `gather` returns an awaitable

    def find(self, number: int, request: Request, guess: bool) -> Asking:
        """Return a coroutine that searches shard `number`. The fallback tiers are tried only if `guess` is true."""

    def gather(self, calls: Sequence[Asking]) -> list[Result] | Awaitable[list[Result]]:
        """Run the calls, and return their results in order."""


class ShardedSource:
    """Finds candidates in the head, the fresh index and the shards."""

    def __init__(self, served: Served, head: MappedSource, shards: Shards) -> None:
        assert isinstance(served.base, ShardedIndex)
        self.head, self.shards, self.blocklist = head, shards, head.blocklist
        self._base, self._masked = served.base, served.masked_in_shards()
        self.waits, self.catalogue, self.clicks = shards.waits, head.catalogue, head.clicks
        self._checks_blocks = shards.may_lag and served.rules.digest != served.snapshot.rules

    def find(self, request: Request, guess: bool = True) -> Result | Awaitable[Result]:
        from_head, numbers = self.begin(request)
        is_short = guess and len(from_head.suggestions) < ENOUGH
        answers = self.shards.gather([self._ask(each, request, is_short) for each in numbers]) if numbers else []
        if isinstance(answers, list):
            return self._merged(request, guess, from_head, answers)
        return self._merged_later(request, guess, from_head, answers)

    def look_up(self, text: str) -> Suggestion | None:
        return self.head.look_up(text)

    def begin(self, request: Request) -> tuple[Result, range]:
        """Search the head and fresh index, without the fallback tiers. Return the result, and which shards to ask.

        The range of shard numbers is empty if no phrase in a shard could get into the list.
        """
        from_head = self.head.find(request, guess=False)
        found = from_head.suggestions
        is_proved = len(found) == request.limit and not found[-1].tier and self._base.outranks_the_shards(found[-1])
        return from_head, range(0) if is_proved else self._base.shards_for(request.typed)

    async def _ask(self, number: int, request: Request, guess: bool) -> Result:
        """Return one shard's matches, without those that are masked or blocked, or whose products have gone.

        The shard doesn't have the fresh index, so it may return phrases that must be dropped. If too few phrases
        remain, the shard is asked again for four times as many.
        """
        asked, deadline = request.limit + SPARE * bool(self._masked), time.monotonic() + AGAIN_SECONDS
        while True:
            wider = Request(request.typed, asked, request.category, request.detailed, most_edits=request.most_edits)
            answer = await self.shards.find(number, wider, guess)
            kept = answer.suggestions
            if self._masked:
                kept = [each for each in kept if each.text not in self._masked]
            if self._checks_blocks:
                kept = [each for each in kept if self.blocklist.allows(each.text)]
            if self.catalogue and self.catalogue.stock:
                kept = list(filter(self.catalogue.is_sold, kept))
            if len(kept) >= request.limit or len(answer.suggestions) < asked:
                return Result(kept, answer.whole)
            if asked >= self.shards.most_asked or (self.waits and time.monotonic() > deadline):
                return Result(kept, False)
            asked = int(min(4 * asked, self.shards.most_asked))

    async def _merged_later(
        self, request: Request, guess: bool, from_head: Result, answers: Awaitable[list[Result]]
    ) -> Result:
        return self._merged(request, guess, from_head, await answers)

    def _merged(self, request: Request, guess: bool, from_head: Result, answers: list[Result]) -> Result:
        """Merge the head's list with the shards' lists.

        If `guess` is true, and the exact tiers give fewer than `ENOUGH` matches and don't fill the list, search the
        head again with the fallback tiers, and merge in those matches too.
        """
        limit, whole = request.limit, from_head.whole and all(each.whole for each in answers)
        found = (
            combined([each.suggestions for each in (from_head, *answers)], limit) if answers else from_head.suggestions
        )
        if guess and (exact := sum(each.tier < FIRST_FALLBACK_TIER for each in found[:ENOUGH])) < min(ENOUGH, limit):
            guessed = self.head.find(request, briefly=exact > 0)
            return Result(combined([found, guessed.suggestions], limit), whole and guessed.whole)
        return Result(found, whole)
