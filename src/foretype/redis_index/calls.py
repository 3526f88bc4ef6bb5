"""A worker's reads from Redis. Identical concurrent reads share one call, and calls to one node are pipelined.

Redis doesn't report lost or stale data: a missing Redis key reads as empty, and a replica that is cut off from its
master keeps answering from old data. So each pipeline also reads a *mark* from the same node. A mark is a sentinel
Redis key, to which the keeper writes a new serial number after each change to the namespace. The keeper then puts that
number in the collection's `State`, which the worker polls. A replica applies writes in order, so if its mark has
reached the number in `State`, it has the change too. If the replica's mark is lower or missing, its master is asked
instead. If the master's mark is missing, the master has lost data, and its empty replies are treated as failures.
"""

import asyncio
import math
import random
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from hiredis import pack_command
from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ResponseError

from foretype.redis_index import layout
from foretype.redis_index.layout import State
from foretype.redis_index.server import FAULTS

# The timeout for connecting, for sending, and for reading replies. A keystroke has a shorter timeout of its own. When
# that passes, the call to Redis continues, so that a later keystroke with the same prefix can use the reply.
CALL_SECONDS = 1
# The most pipelines in flight to one master and its replicas. Further calls fail at once, instead of piling up behind a
# frozen node.
MAX_BATCHES = 16
AVOIDED_SECONDS = 10  # how long a replica is avoided after it fails
TOPOLOGY_SECONDS = 10  # the time between checks for replicas that have joined or left the cluster

Call = tuple[Any, ...]  # a Redis command and its arguments; the second item is the Redis key
_UNANSWERED = TimeoutError()


@dataclass(eq=False)
class _Batch:
    """The calls that go to one master, or to one of its replicas, in one pipeline."""

    state: State
    master: str
    task: asyncio.Task[None] = field(init=False)  # sends the calls, and fills in `replies`
    replies: dict[Call, Any] = field(default_factory=dict)


class Calls:
    """An asynchronous client that coalesces and pipelines reads, and sends them to up-to-date replicas when it can."""

    def __init__(self, url: str, is_cluster: bool) -> None:
        self._url, self._is_cluster = url, is_cluster
        self._options: dict[str, Any] = {"socket_timeout": CALL_SECONDS, "socket_connect_timeout": CALL_SECONDS}
        self._options["retry"] = Retry(NoBackoff(), 0)
        self._masters: Any = (
            RedisCluster.from_url(url, require_full_coverage=False, **self._options)
            if is_cluster
            else Redis.from_url(url, **self._options)
        )
        self._replicas: dict[str, Any] = {}  # a client for each replica, by node name
        # `_avoided_until` maps the name of a replica that failed to the monotonic time at which it may be used again.
        self._avoided_until: dict[str, float] = {}
        # `_marks` maps (version, master's name) to a mark (a sentinel Redis key) that is stored on that master.
        self._marks: dict[tuple[str, str], str] = {}
        self._under_way: dict[tuple[State, Call], _Batch] = {}
        self._unsent: dict[tuple[State, str], _Batch] = {}  # the batch that is taking calls, by state and master
        self._in_flight = Counter[str]()  # the number of pipelines, by master
        self._learning: asyncio.Task[None] | None = None
        self._learnt_at = time.monotonic()

    async def make(self, state: State, calls: Sequence[Call], deadline: float) -> list[Any]:
        """Return the replies to one or more calls. Only a master or an up-to-date replica will answer them.

        The reply is an exception if the call fails, or has no answer by `deadline` (a time on the event loop's clock).
        """
        batches = [self._under_way.get((state, call)) or self._queue(state, call) for call in calls]
        seconds = max(0, deadline - asyncio.get_running_loop().time())
        await asyncio.wait({each.task for each in batches}, timeout=seconds)
        return [batch.replies[call] for batch, call in zip(batches, calls, strict=True)]

    def _queue(self, state: State, call: Call) -> _Batch:
        """Add a call to the batch that will be sent in the event loop's next turn."""
        master = self._master(call[1])
        if (batch := self._unsent.get((state, master))) is None:
            batch = self._unsent[state, master] = _Batch(state, master)
            batch.task = asyncio.create_task(self._send(batch))
        batch.replies[call], self._under_way[state, call] = _UNANSWERED, batch
        return batch

    async def _send(self, batch: _Batch) -> None:
        state, master, calls = batch.state, batch.master, list(batch.replies)
        del self._unsent[state, master]
        if self._is_cluster and time.monotonic() - self._learnt_at > TOPOLOGY_SECONDS:
            self._learnt_at, self._learning = time.monotonic(), asyncio.create_task(self._learn_topology())
        self._in_flight[master] += 1
        try:
            if self._in_flight[master] <= MAX_BATCHES:  # otherwise the calls stay unanswered
                batch.replies.update(zip(calls, await self._replies(state, master, calls), strict=True))
        finally:
            self._in_flight[master] -= 1
            for call in calls:
                del self._under_way[state, call]

    async def _replies(self, state: State, master: str, calls: list[Call]) -> list[Any]:
        try:
            async with asyncio.timeout(3 * CALL_SECONDS):
                if master or not self._is_cluster:
                    return await self._read(state, master, calls)
                await self._masters.initialize()
                return [(await self._read(state, self._master(call[1]), [call]))[0] for call in calls]
        except Exception as error:  # whatever went wrong, the keystrokes fall back on what the worker has cached
            return [error] * len(calls)

    async def _read(self, state: State, master: str, calls: list[Call]) -> list[Any]:
        """Return the replies to calls whose Redis keys all belong to `master`, from one of its replicas if possible.

        If the namespace's mark (a sentinel Redis key) is missing from the master, the master has lost data. An empty
        reply then can't be trusted, and is replaced by a `LookupError`.
        """
        mark = self._mark(state.version, master)
        # A master with very few hash slots may store no mark (sentinel Redis key). Its replicas then can't be checked
        # for staleness, so ask the master itself.
        if mark is None:
            return await _pipelined(self._masters, calls)
        if self._is_cluster and (replies := await self._from_replica(state, mark, calls)) is not None:
            return replies
        serial, *replies = await _pipelined(self._masters, [("GET", mark), *calls])
        if isinstance(serial, bytes):
            return replies
        return [each or LookupError("Redis has lost this namespace.") for each in replies]

    async def _from_replica(self, state: State, mark: str, calls: list[Call]) -> list[Any] | None:
        """Return a random replica's replies. Return None if no replica is usable, or the chosen one fails or lags."""
        nodes, now = self._masters.nodes_manager.slots_cache[self._masters.keyslot(mark)][1:], time.monotonic()
        if not (usable := [each for each in nodes if self._avoided_until.get(each.name, 0) <= now]):
            return None
        node = random.choice(usable)
        with suppress(*FAULTS):
            _, serial, *replies = await _pipelined(self._replica(node), [("READONLY",), ("GET", mark), *calls])
            if not any(isinstance(each, Exception) for each in (serial, *replies)):
                return replies if int(serial or 0) >= state.serial else None
        self._avoided_until[node.name] = time.monotonic() + AVOIDED_SECONDS
        return None

    def _replica(self, node: Any) -> Any:
        if node.name not in self._replicas:
            address, host = urlsplit(self._url), f"[{node.host}]" if ":" in node.host else node.host
            login = "".join(address.netloc.rpartition("@")[:2])
            url = address._replace(netloc=f"{login}{host}:{node.port}").geturl()
            self._replicas[node.name] = Redis.from_url(url, **self._options)
        return self._replicas[node.name]

    def _mark(self, version: str, master: str) -> str | None:
        """Return a mark (a sentinel Redis key) of the namespace `version` that is stored on `master`, or None."""
        mark = self._marks.get((version, master))
        if mark is None or self._master(mark) != master:
            if len(self._marks) > 1000:  # stop this cache from filling with entries for deleted namespaces
                self._marks.clear()
            mark = next((key for key in layout.mark_keys(version) if self._master(key) == master), None)
            self._marks |= {(version, master): mark} if mark else {}
        return mark

    def _master(self, key: object) -> str:
        """Return the name of the master that owns a Redis key, or "" if that is unknown or Redis is not a cluster."""
        try:
            return str(self._masters.get_node_from_key(key).name) if self._is_cluster else ""
        except FAULTS:  # the client has not yet loaded the cluster's topology
            return ""

    async def _learn_topology(self) -> None:
        """Reload the cluster's topology, and close the clients of replicas that have left.

        The Redis client reloads the topology only when a call to a master fails. While the replicas answer, no master
        is called, so the client would never notice a change by itself.
        """
        with suppress(*FAULTS):
            await self._masters.nodes_manager.initialize()
            for name in self._replicas.keys() - self._masters.nodes_manager.nodes_cache.keys():
                await self._replicas.pop(name).aclose()


async def _pipelined(client: Any, calls: Sequence[Call]) -> list[Any]:
    """Return the replies to some calls. An error that Redis replies with is returned, and not raised."""
    replies: list[Any] = []
    if isinstance(client, RedisCluster):  # only the cluster's `Pipeline` can follow a key to another master
        pipeline: Any = client.pipeline(transaction=False)
        for call in calls:
            pipeline.execute_command(*call)
        replies += await pipeline.execute(raise_on_error=False)
        return replies
    # Use a connection directly. redis-py's `Pipeline` packs each command in Python and sets a timer for each reply,
    # which costs far more than Redis's own work.
    connection = await client.connection_pool.get_connection()
    try:
        await connection.send_packed_command(b"".join(map(pack_command, calls)))
        # The timer starts after the send, because on Python 3.11 a send that has just finished swallows the timer's
        # cancellation. If a read is cancelled, redis-py closes the connection, so no later call gets these replies.
        async with asyncio.timeout(CALL_SECONDS):
            for _ in calls:
                try:
                    replies.append(await connection.read_response(timeout=math.inf))  # no timer of its own
                except ResponseError as error:
                    replies.append(error)
    finally:
        await client.connection_pool.release(connection)
    return replies
