"""The HTTP client for searching shards on other machines. A load balancer sends each call to a replica of the shard.

A call costs far more than a search, so the questions that one turn of the event loop has for a shard share a call.
"""

import asyncio
import urllib.request
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from itertools import repeat

import aiohttp
from yarl import URL

from foretype.repository.manifest import Snapshot
from foretype.shards.wire import decode_answers, encode_questions, question
from foretype.suggest.request import Request, Result

# The longest that a question waits for its answer. The target for a keystroke is 30 ms, and the other 5 ms allow for
# the rest of its work and for a timer that fires late.
WAIT_SECONDS = 0.025
MOST_ASKED_BYTES = 2000  # a call takes no further question once it has this many bytes, so that proxies accept its URL
# The timeout of a call to a shard. A keystroke stops waiting much sooner, but the call stays open so that the load
# balancer has time to notice a frozen replica.
CALL_SECONDS = 1
MAX_CALLS = 256  # the most calls in flight to one shard; further calls fail at once
# The most attempts at one call. A replica fails at once if it is down or has not loaded the shard's file, and a second
# attempt may reach a working replica.
TRIES = 2
# To check that a shard has loaded its file, a reader sends it this many test requests, and all must succeed. Each
# request uses a new connection, so that the load balancer spreads them over several replicas.
PROBES = 4
PROBE_SECONDS = 0.25

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_NO_ANSWER = Result((), False)


@dataclass
class _Call:
    """Some questions for one shard's file, with the future answer to each."""

    number: int
    file: str
    questions: list[bytes] = field(default_factory=list)
    answers: list[asyncio.Future[Result]] = field(default_factory=list)
    size: int = 0

    def settle(self, results: Iterable[Result]) -> None:
        for answer, result in zip(self.answers, results, strict=False):
            if not answer.done():
                answer.set_result(result)


class ShardCalls:
    """Calls the `/shard` route of other readers. `{shard}` in the URL is replaced by the shard's number."""

    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/") + "/shard?"
        self._session: aiohttp.ClientSession | None = None
        self._unsent: dict[str, _Call] = {}  # by the name of the file
        self._under_way = defaultdict[int, set[asyncio.Task[None]]](set)  # by the number of the shard

    def lacking(self, snapshot: Snapshot) -> set[int]:
        """Ask every shard, and return the numbers of those that are down or have not loaded this snapshot."""

        def lacks(number: int) -> bool:
            address = self._address(_Call(number, snapshot.shards[number].file))
            with suppress(OSError, HTTPException):
                for _ in range(PROBES):
                    _DIRECT.open(address, timeout=PROBE_SECONDS).close()
                return False
            return True

        with ThreadPoolExecutor(16) as pool:
            return {number for number, lack in enumerate(pool.map(lacks, range(len(snapshot.shards)))) if lack}

    def find(self, number: int, file: str, request: Request, guess: bool) -> asyncio.Future[Result]:
        """Search one shard. If it doesn't answer within `WAIT_SECONDS`, the result is empty and not whole."""
        loop, call = asyncio.get_running_loop(), self._unsent.get(file)
        if call is None or call.size >= MOST_ASKED_BYTES:
            call = self._unsent[file] = _Call(number, file)
            under_way = self._under_way[number]
            under_way.add(task := loop.create_task(self._make(call, is_refused=len(under_way) >= MAX_CALLS)))
            task.add_done_callback(under_way.discard)
        call.questions.append(asked := question(request, guess))
        call.answers.append(answer := loop.create_future())
        call.size += len(asked)
        return answer

    async def _make(self, call: _Call, *, is_refused: bool) -> None:
        if self._unsent.get(call.file) is call:
            del self._unsent[call.file]
        timer = asyncio.get_running_loop().call_later(WAIT_SECONDS, call.settle, repeat(_NO_ANSWER))
        try:
            with suppress(TimeoutError):
                call.settle(() if is_refused else await self._answers(call))
        finally:
            timer.cancel()
            call.settle(repeat(_NO_ANSWER))

    async def _answers(self, call: _Call) -> list[Result]:
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=CALL_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        for _ in range(TRIES):
            with suppress(aiohttp.ClientError, ValueError):
                async with self._session.get(URL(self._address(call), encoded=True), allow_redirects=False) as reply:
                    if reply.status == 200:
                        return decode_answers(await reply.read())
                    reply.close()  # closing the connection lets a TCP load balancer choose another replica
        return []

    def _address(self, call: _Call) -> str:
        return (
            f"{self._url.replace('{shard}', str(call.number))}file={call.file}&ask={encode_questions(call.questions)}"
        )
