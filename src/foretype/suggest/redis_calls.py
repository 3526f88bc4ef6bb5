"""A worker's reads from Redis. Those for one thing at one time are one call, and those for one node travel together."""

import asyncio
from collections.abc import Hashable
from typing import Any

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.cluster import LoadBalancingStrategy

from foretype.publish.prefixes.server import FAULTS

CALL_SECONDS = 1  # a call outlives the keystroke that made it, for the next one's sake, but not by more than this
MAX_BATCHES = 16  # under way to one node. More would only pile up behind one that is frozen.

Call = tuple[Hashable, ...]  # a command, whose second part is its key


class Calls:
    def __init__(self, url: str, is_cluster: bool) -> None:
        options: dict[str, Any] = {"socket_timeout": CALL_SECONDS, "socket_connect_timeout": CALL_SECONDS}
        options["retry"] = Retry(NoBackoff(), 0)
        if is_cluster:
            replicas = LoadBalancingStrategy.ROUND_ROBIN_REPLICAS
            options |= {"load_balancing_strategy": replicas, "require_full_coverage": False}
        self._client: Any = (RedisCluster if is_cluster else Redis).from_url(url, **options)
        self._is_cluster = is_cluster
        self._under_way: dict[Call, asyncio.Future[Any]] = {}
        self._unsent: list[Call] = []
        self._batches: dict[str, set[asyncio.Task[None]]] = {}  # by node

    def make(self, call: Call) -> "asyncio.Future[Any]":
        """Its result is the reply, or an exception, which is returned and not raised."""
        reply = self._under_way.get(call)
        if reply is None:
            loop = asyncio.get_running_loop()
            reply = self._under_way[call] = loop.create_future()
            if not self._unsent:
                loop.call_soon(self._send)
            self._unsent.append(call)
        return reply

    def _send(self) -> None:
        by_node: dict[str, list[Call]] = {}
        for call in self._unsent:
            by_node.setdefault(self._node(call), []).append(call)
        self._unsent = []
        for node, calls in by_node.items():
            batches = self._batches.setdefault(node, set())
            if len(batches) < MAX_BATCHES:
                batches.add(task := asyncio.create_task(self._run(calls)))
                task.add_done_callback(batches.discard)
            else:
                self._settle(calls, [TimeoutError()] * len(calls))

    def _node(self, call: Call) -> str:
        try:
            return str(self._client.get_node_from_key(call[1]).name) if self._is_cluster else ""
        except FAULTS:  # the client has yet to learn the cluster's shape
            return ""

    async def _run(self, calls: list[Call]) -> None:
        try:
            async with asyncio.timeout(3 * CALL_SECONDS):
                pipeline = self._client.pipeline(transaction=False)
                for call in calls:
                    pipeline.execute_command(*call)
                replies = await pipeline.execute(raise_on_error=False)
        except Exception as error:  # whatever it was, those who wait must hear
            replies = [error] * len(calls)
        self._settle(calls, replies)

    def _settle(self, calls: list[Call], replies: list[Any]) -> None:
        for call, reply in zip(calls, replies, strict=True):
            self._under_way.pop(call).set_result(reply)
