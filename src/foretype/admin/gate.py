"""Checks each request's API key before any route runs or the body is read, and limits the body's size."""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foretype.admin.console import PATH as CONSOLE
from foretype.admin.transfers import UPLOAD_PATHS
from foretype.operations import keys
from foretype.repository.access import bearer
from foretype.store.database import StoreError
from foretype.store.workspace import Workspace

MAX_BODY_BYTES = 8 << 20  # the limit for an ordinary request's body, which is held in memory
MAX_UPLOAD_BYTES = 2 << 30  # the limit for an uploaded file, which is streamed to disk


class Gate:
    """ASGI middleware that refuses a request if it has no admin API key, or if its body is too large."""

    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self._app, self._workspace = app, workspace

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        # The console's static files need no API key. They contain no data, and the page asks the owner to sign in.
        if scope["path"] == CONSOLE or scope["path"].startswith(f"{CONSOLE}/"):
            await self._app(scope, receive, send)
            return
        headers, received = Headers(scope=scope), 0
        limit = MAX_UPLOAD_BYTES if scope["path"] in UPLOAD_PATHS else MAX_BODY_BYTES
        too_large = HTTPException(413, f"The body is over {limit:,} bytes.")

        async def bounded() -> Message:
            """Receive the next chunk of the body, and enforce the size limit even if Content-Length is absent."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        try:
            scope.setdefault("state", {})["key"] = await run_in_threadpool(self._admit, headers)
            if int(headers.get("content-length", "0")) > limit:
                raise too_large
        except HTTPException as error:
            await JSONResponse({"error": error.detail}, error.status_code, error.headers)(scope, receive, send)
        else:
            await self._app(scope, bounded, send)

    def _admit(self, headers: Headers) -> keys.Key:
        """Return the stored record of the request's API key. Raise `HTTPException` if it is not an admin API key."""
        try:
            key = keys.find(self._workspace, bearer(headers.get("authorization", "")))
        except StoreError as error:
            raise HTTPException(503, "The store can't be read, so the API key can't be checked.") from error
        advice = "Make one with `foretype keys create NAME --scope admin`, and send it as: Authorization: Bearer KEY."
        if key is None:
            sent = "authorization" in headers
            cause = "That key is revoked, or was made with another --data." if sent else "This port needs a key."
            raise HTTPException(401, f"{cause} {advice} The console is at /console/.", {"www-authenticate": "Bearer"})
        if key.scope != "admin":
            raise HTTPException(
                403, f"That key is only for {'events' if key.scope == 'events' else 'reading'}. {advice}"
            )
        return key
