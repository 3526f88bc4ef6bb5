"""The blocking client and the asyncio client."""

import asyncio
import logging
import os
import secrets
import time
from datetime import datetime
from typing import Any, Literal, Self, get_args
from uuid import UUID

import httpx
import msgspec

from foretype.client.outbox import Outbox
from foretype.client.replies import Reply, refusal
from foretype.common.names import collection_name

TIMEOUT_SECONDS = 0.5  # a suggestion that comes later than this is of no use to someone who is typing
_LONGEST = 1000  # the server neither matches nor stores longer text, so the rest is not sent

Id = str | int | UUID | None
EventType = Literal["search", "select", "click", "purchase"]

log = logging.getLogger("foretype.client")
_decode = msgspec.json.Decoder(Reply).decode


class _Base:
    def __init__(
        self, url: str, key: str | None = None, collection: str | None = None, *, timeout: float = TIMEOUT_SECONDS
    ) -> None:
        """`url` is the public port's address. `key` is an API key, and `timeout` is in seconds."""
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise ValueError(f"The url can't be used: {error}") from None
        if address.scheme not in ("http", "https") or not address.host or address.query:
            raise ValueError("The url must be the public port's address, such as http://127.0.0.1:8080.")
        if key is not None and not (_text("key", key) and key.isascii() and key.isprintable() and key == key.strip()):
            raise ValueError("The key must be an API key, exactly as `foretype keys create` printed it.")
        if not timeout > 0:
            raise ValueError("The timeout must be a number of seconds above 0.")
        self._named = {} if collection is None else {"collection": collection_name(_text("collection", collection))}
        self._timeout, headers = timeout, {"authorization": f"Bearer {key}"} if key else {}
        self._options: dict[str, Any] = {"base_url": address, "headers": headers, "timeout": timeout}
        self._outbox = Outbox(lambda: httpx.Client(**self._options, params=self._named), has_key=bool(key))
        self._is_failing = False

    def _asked(self, typed: str, limit: int, products: int, scoped: int, category: str | None) -> dict[str, str | int]:
        asked: dict[str, str | int] = {
            **self._named,
            "q": _text("The typed text", typed),
            "limit": _whole("limit", limit, 1),
        }
        asked |= {name: each for name, each in (("products", products), ("scoped", scoped)) if _whole(name, each)}
        return asked if category is None else asked | {"category": _text("category", category)}

    def _reply(self, typed: str, response: httpx.Response | Exception) -> Reply:
        cause = type(response).__name__
        if isinstance(response, httpx.Response):
            if error := refusal(response):
                raise error
            try:
                reply = _decode(response.raise_for_status().content)
            except (httpx.HTTPStatusError, ValueError):
                cause = f"a reply with status {response.status_code} and no suggestions"
            else:
                self._is_failing = False
                return msgspec.structs.replace(reply, partial="foretype-partial" in response.headers)
        if not self._is_failing:
            log.warning("Suggestions are empty until Foretype answers again. The cause is %s.", cause)
        self._is_failing = True
        return Reply(typed, [], failed=True)

    def _report(
        self,
        query: str,
        user: Id,
        results: int | None,
        type: str,
        product: Id,
        position: int | None,
        when: datetime | None,
    ) -> None:
        if type not in get_args(EventType):
            raise ValueError(f"type must be search, select, click or purchase, not {type!r}.")
        if when is not None and not (isinstance(when, datetime) and 1e9 < when.timestamp() < time.time() + 60):
            raise ValueError("time must be a datetime in the past.")
        if position is not None and _whole("position", position) > 1000:
            raise ValueError("position must be at most 1,000.")
        # The id and the time are fixed now, so that the server counts an event once however often it is sent.
        event = {
            "query": _text("query", query),
            "type": type,
            "id": secrets.token_hex(12),
            "time": when.timestamp() if when else time.time(),
            "user": _id("user", user),
            "product": _id("product", product),
            "results": None if results is None else min(_whole("results", results), 2**31),
            "position": position or 0,
        }
        self._outbox.put(msgspec.json.encode(event))


class Client(_Base):
    """A blocking client. One client may be shared by any number of threads, and survives a fork."""

    _connected: tuple[int, httpx.Client] | None = None  # the process id, and that process's connections

    def suggest(
        self, typed: str, limit: int = 10, *, products: int = 0, scoped: int = 0, category: str | None = None
    ) -> Reply:
        """Return the suggestions for some typed text. Raise `RefusedError` if the server blames the request."""
        asked = self._asked(typed, limit, products, scoped, category)
        if not self._connected or self._connected[0] != os.getpid():
            self._connected = os.getpid(), httpx.Client(**self._options)
        try:
            return self._reply(typed, self._connected[1].get("api/v1/suggest", params=asked))
        except httpx.HTTPError as error:
            return self._reply(typed, error)

    def report(
        self,
        query: str,
        *,
        user: Id = None,
        results: int | None = None,
        type: EventType = "search",
        product: Id = None,
        position: int | None = None,
        time: datetime | None = None,
    ) -> None:
        """Queue a search, a click or a purchase. If the server refuses it, the next `flush` or `close` raises."""
        self._report(query, user, results, type, product, position, time)

    def flush(self) -> bool:
        """Send the queued events now. Return False if some are still queued, because the server did not take them."""
        return self._outbox.flush()

    def close(self) -> None:
        """Send the queued events, and close the connections."""
        connected, self._connected = self._connected, None
        if connected:
            connected[1].close()
        self._outbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Base):
    """A client for asyncio. Its methods are those of `Client`, as coroutines."""

    _connected: tuple[asyncio.AbstractEventLoop, httpx.AsyncClient] | None = None  # connections belong to one loop

    async def suggest(
        self, typed: str, limit: int = 10, *, products: int = 0, scoped: int = 0, category: str | None = None
    ) -> Reply:
        asked = self._asked(typed, limit, products, scoped, category)
        if not self._connected or self._connected[0] is not asyncio.get_running_loop():
            self._connected = asyncio.get_running_loop(), httpx.AsyncClient(**self._options)
        try:
            async with asyncio.timeout(self._timeout):
                return self._reply(typed, await self._connected[1].get("api/v1/suggest", params=asked))
        except (httpx.HTTPError, TimeoutError) as error:
            return self._reply(typed, error)

    async def report(
        self,
        query: str,
        *,
        user: Id = None,
        results: int | None = None,
        type: EventType = "search",
        product: Id = None,
        position: int | None = None,
        time: datetime | None = None,
    ) -> None:
        self._report(query, user, results, type, product, position, time)

    async def flush(self) -> bool:
        return await asyncio.to_thread(self._outbox.flush)

    async def close(self) -> None:
        connected, self._connected = self._connected, None
        if connected and connected[0] is asyncio.get_running_loop():
            await connected[1].aclose()
        await asyncio.to_thread(self._outbox.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _text(name: str, given: str) -> str:
    if not isinstance(given, str):
        raise TypeError(f"{name} must be a str, not {type(given).__name__}.")
    return given[:_LONGEST].encode(errors="ignore").decode()


def _whole(name: str, given: int, least: int = 0) -> int:
    if not isinstance(given, int) or isinstance(given, bool):
        raise TypeError(f"{name} must be an int, not {type(given).__name__}.")
    if given < least:
        raise ValueError(f"{name} must be at least {least}.")
    return given


def _id(name: str, given: Id) -> str | None:
    return None if given is None else _text(name, str(given) if isinstance(given, int | UUID) else given)
