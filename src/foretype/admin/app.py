"""Assembles and runs the admin API. As on the public port, an error reply is `{"error": "the cause"}`."""

from importlib.metadata import version

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.security import HTTPBearer
from msgspec import json
from starlette.exceptions import HTTPException

from foretype.admin import (
    collections,
    console,
    edits,
    erasure,
    feeds,
    keys,
    metrics,
    operations,
    products,
    rule_files,
    rules,
    transfers,
)
from foretype.admin.gate import Gate
from foretype.admin.suggesters import Suggesters
from foretype.errors import ForetypeError, UnreachableError
from foretype.settings import Settings
from foretype.store.database import RefusedRowError
from foretype.store.workspace import Workspace, open_workspace


def create_app(workspace: Workspace) -> FastAPI:
    app = FastAPI(title="Foretype admin API", version=version("foretype"), docs_url=None, redoc_url=None)
    app.state.workspace, app.state.suggesters = workspace, Suggesters()
    app.add_middleware(Gate, workspace=workspace)
    # `Gate` checks the API key. The `HTTPBearer` dependency checks nothing: it only makes the OpenAPI page say that an
    # API key is needed.
    for module in (
        operations,
        rules,
        rule_files,
        edits,
        erasure,
        collections,
        transfers,
        feeds,
        products,
        keys,
        metrics,
        console,
    ):
        app.include_router(module.router, dependencies=[Depends(HTTPBearer(auto_error=False))])
    app.mount(console.PATH, console.Files())
    for kind in (HTTPException, RequestValidationError, ForetypeError, OSError):
        app.add_exception_handler(kind, _explain)
    return app


def run(settings: Settings) -> None:
    with open_workspace(settings, create=True) as workspace:
        uvicorn.run(
            create_app(workspace),
            host=settings.admin_host,
            port=settings.admin_port,
            lifespan="off",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=3,
        )


def _explain(request: Request, error: Exception) -> Response:
    """Turn an exception into a JSON error reply with a suitable status."""
    headers = None
    if isinstance(error, HTTPException):
        status, cause, headers = error.status_code, str(error.detail), error.headers
    elif isinstance(error, RequestValidationError):
        # A body can be one object, such as a rule or a product, or a list of them. Pydantic tries both shapes, and
        # reports errors for each. Show the most deeply nested error, because it comes from the shape that the sender
        # probably meant.
        fault = max(error.errors(), key=lambda each: len(each["loc"]))
        place = ".".join(
            str(step) for step in fault["loc"] if not str(step).startswith(("list[", "Product", "NewRule"))
        )
        status, cause = 400, f"{place}: {fault['msg']}."
    elif isinstance(error, RefusedRowError):
        status, cause = 400, str(error)
    else:
        status, cause = 503 if isinstance(error, UnreachableError | OSError) else 400, str(error)
    return Response(
        json.encode({"error": cause.encode(errors="replace").decode()}), status, headers, "application/json"
    )
