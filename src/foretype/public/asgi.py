"""Serves the public routes through ASGI, for an application that mounts them. `foretype.asgi` is the way in."""

import asyncio
import os
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import ExitStack
from threading import Lock
from typing import Any

from foretype.public.app import PublicApp
from foretype.public.errors import RequestError
from foretype.public.headers import Reply
from foretype.public.parsing import BODY_SECONDS, HttpRequest

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class AsgiApp:
    """An ASGI application. `start` makes the `PublicApp`.

    It starts at its first request in each process, because a mounted application hears of no start-up, and because
    threads don't survive the fork of a server's workers.
    """

    def __init__(self, start: Callable[[], PublicApp]) -> None:
        self._start, self._lock, self._running = start, Lock(), ExitStack()
        self._apps: dict[int, PublicApp] = {}  # by process id

    def close(self) -> None:
        """Stop following what is published. A later request starts that again."""
        self._apps.clear()
        self._running.close()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            app = self._apps.get(os.getpid()) or await asyncio.to_thread(self._started)
            request = _head(scope)
            status, headers, body = await _answer(app, request, receive)
            headers += app.header_sets.for_origin.get(request.headers.get(b"origin", b""), b"")
            pairs = [tuple(line.split(b": ", 1)) for line in headers.splitlines()]
            length = [] if status == 204 else [(b"content-length", b"%d" % len(body))]
            await send({"type": "http.response.start", "status": status, "headers": pairs + length})
            await send({"type": "http.response.body", "body": b"" if request.method == "HEAD" else body})

    def _started(self) -> PublicApp:
        with self._lock:
            if os.getpid() not in self._apps:
                self._running.enter_context((app := self._start()).following())
                self._apps[os.getpid()] = app
            return self._apps[os.getpid()]

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        await asyncio.to_thread(self._started)
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self.close()
        await send({"type": "lifespan.shutdown.complete"})


def _head(scope: Message) -> HttpRequest:
    headers: dict[bytes, bytes] = {}
    for name, value in scope["headers"]:
        headers[name] = headers[name] + b"," + value if name in headers else value
    root, peer = scope.get("root_path", "").rstrip("/"), (scope.get("client") or [""])[0]
    path = (scope["path"].removeprefix(root) or "/").encode(errors="replace")
    return HttpRequest(scope["method"], path, scope["query_string"], headers, peer, root=root)


async def _answer(app: PublicApp, request: HttpRequest, receive: Receive) -> Reply:
    if request.method == "POST" or b"content-length" in request.headers or b"transfer-encoding" in request.headers:
        try:
            async with asyncio.timeout(BODY_SECONDS):
                request.body = await _body(receive, app.body_limit(request))
        except (TimeoutError, ConnectionError):
            return app.refusal(RequestError(408, "The body did not arrive."), request.path)
    reply = app.answer(request)
    return reply if isinstance(reply, tuple) else await reply


async def _body(receive: Receive, limit: int) -> bytes | None:
    """Return the body, or None if it is over the limit."""
    body = bytearray()
    while len(body) <= limit:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionError
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return bytes(body) if len(body) <= limit else None
