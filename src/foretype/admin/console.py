"""Serves the console's static files, which contain no data, and the few routes that only the console uses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from foretype.admin.context import AnyCollection, Collection
from foretype.common.progress import Item, Progress
from foretype.errors import ForetypeError
from foretype.reports.differences import Differences, differences
from foretype.reports.overview import Overview, overview
from foretype.store import privacy

PATH = "/console"

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' http: https:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}

router = APIRouter(prefix="/api/v1", tags=["console"])


class Files(StaticFiles):
    """Serves the console's static files, with security headers added."""

    def __init__(self) -> None:
        super().__init__(directory=Path(__file__).with_name("static"), html=True)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


@dataclass
class Step:
    """The step that a running import has reached.

    `done` counts the items, such as rows, that the step has finished. `total` is the number that it must finish, or
    null if that is unknown.
    """

    label: str
    done: int = 0
    total: int | None = None


class Watched(Progress):
    """Records an import's current step, so that a request to `/progress` can read it."""

    def __init__(self) -> None:
        self.now = Step("Starting")

    def track(self, items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
        step = self.now = Step(label, 0, total)
        for step.done, item in enumerate(items, 1):
            yield item

    @contextmanager
    def step(self, label: str) -> Iterator[None]:
        self.now = Step(label)
        yield


_imports: dict[str, Watched] = {}  # the progress of each running import, by the collection's name
# Why each collection's last import failed, until the owner has been told. The owner may have closed the page meanwhile.
_failures: dict[str, Exception] = {}


@contextmanager
def watched(collection: str) -> Iterator[Progress]:
    """Yield a `Progress` for an import into this collection. The `/progress` route shows it until the `with` ends."""
    _imports[collection] = Watched()
    _failures.pop(collection, None)
    try:
        yield _imports[collection]
    except (ForetypeError, OSError) as error:
        _failures[collection] = error
        raise
    finally:
        _imports.pop(collection, None)


@dataclass
class Site:
    """The published collections, and the settings that the console uses.

    `collection` is the default collection. `public_url` and `port` say where the public port is. `failed_imports`
    has the error of each collection whose last import failed.
    """

    collections: list[str]
    collection: str
    public_url: str
    port: int
    failed_imports: dict[str, str]
    private: list[str]  # the private collections


@router.get("/site")
def describe_site(workspace: AnyCollection) -> Site:
    """Return the names of the published collections, and the public port's address."""
    settings = workspace.settings
    failed = {name: str(error).encode(errors="replace").decode() for name, error in list(_failures.items())}
    names = workspace.repository.collections()
    with workspace.store.reading() as connection:
        private = privacy.every_private(connection)
    return Site(names, settings.collection, settings.public_url.rstrip("/"), settings.port, failed, private)


@router.delete("/progress", status_code=204)
def dismiss_failure(workspace: AnyCollection) -> None:
    """Take this collection out of the `failed_imports` of `/site`."""
    _failures.pop(workspace.collection, None)


@router.get("/progress")
def import_progress(workspace: AnyCollection) -> Step | None:
    """Return the current step of the import that was uploaded to this collection, or null if none is running."""
    running = _imports.get(workspace.collection)
    return running.now if running else None


@router.get("/overview")
def get_overview(workspace: Collection) -> Overview:
    """Return the figures for the console's Overview page."""
    return overview(workspace)


@router.get("/snapshots/{version}/changes")
def snapshot_changes(workspace: Collection, version: int) -> Differences:
    """Count the phrases that a snapshot added and removed since the one before it, and give some examples."""
    return differences(workspace, version)
