"""Searches shards that other machines serve. A keystroke waits for them only briefly."""

import asyncio
from collections.abc import Sequence

from foretype.repository.manifest import Snapshot
from foretype.shards.calls import ShardCalls
from foretype.shards.holder import ShardHolder
from foretype.shards.source import Asking
from foretype.suggest.request import Request, Result

# The most phrases to request from one shard. The reader drops any that are masked or blocked. If too few of this many
# phrases remain to fill the list of suggestions, that list is marked as partial.
MAX_ASKED = 2000


class RemoteShards:
    """Implements `Shards` by calling other machines. A shard that `holder` has open is searched in this process."""

    most_asked: float = MAX_ASKED
    may_lag = waits = True

    def __init__(self, calls: ShardCalls, holder: ShardHolder | None, snapshot: Snapshot) -> None:
        self._calls, self._holder, self._files = calls, holder, [shard.file for shard in snapshot.shards]

    async def find(self, number: int, request: Request, guess: bool) -> Result:
        file = self._files[number]
        if self._holder and (own := self._holder.sources.get(file)):
            return own.find(request, guess)
        return await self._calls.find(number, file, request, guess)

    async def gather(self, calls: Sequence[Asking]) -> list[Result]:
        return [await calls[0]] if len(calls) == 1 else await asyncio.gather(*calls)
