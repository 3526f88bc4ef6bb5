"""Routes that inspect a collection, and that build it or roll it back."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from foretype.admin.context import AnyCollection, Collection, Filter
from foretype.building import base, pending
from foretype.errors import ForetypeError
from foretype.operations import importing
from foretype.operations.rollback import hold
from foretype.operations.spooled import store_spooled
from foretype.reports import status, verify
from foretype.reports.families import Family, families
from foretype.repository.manifest import Manifest
from foretype.store import audit, imports
from foretype.suggest.request import Request as Keystroke

router = APIRouter(prefix="/api/v1", tags=["operations"])


@dataclass
class SnapshotEntry:
    """One snapshot. `created` is in seconds since 1970, `size` is in bytes, and `cause` says why it was built."""

    version: int
    created: float
    phrases: int
    size: int
    cause: str


@dataclass
class Snapshots:
    """A collection's snapshots, newest first.

    `served` is the version number of the snapshot that is in service. `held` is true if a rollback keeps that snapshot
    in service until the owner next asks for a build.
    """

    served: int | None
    held: bool
    snapshots: list[SnapshotEntry]
    cautions: list[str]  # the reasons why visitors don't see the latest changes

    @classmethod
    def of(cls, manifest: Manifest) -> "Snapshots":
        entries = [SnapshotEntry(s.version, s.created, s.phrases, s.size, s.cause) for s in manifest.snapshots[::-1]]
        return cls(manifest.base, manifest.held, entries, pending.cautions(manifest))


@dataclass
class ImportEntry:
    """An import that is in use. `time` is in seconds since 1970, and `feed` is the id of its feed, if it has one."""

    id: int
    files: str
    kinds: list[str]
    time: float
    replaces: bool
    feed: int | None
    can_be_undone: bool


@router.get("/status")
def get_status(workspace: Collection) -> status.Status:
    return status.status(workspace, store_spooled(workspace))


@router.get("/suggest")
def suggest(
    request: Request,
    workspace: Collection,
    q: str = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 10,
    category: str | None = None,
    products: Annotated[int, Query(ge=0, le=1000)] = 0,
    scoped: Annotated[int, Query(ge=0, le=1000)] = 0,
) -> Response:
    """Return the same reply as `/api/v1/suggest` on the public port, with each suggestion's score added."""
    body = request.app.state.suggesters.answer(
        workspace, Keystroke(q, limit, category, products=products, scoped=scoped)
    )
    return Response(body, media_type="application/json")


@router.get("/snapshots")
def list_snapshots(workspace: Collection) -> Snapshots:
    return Snapshots.of(workspace.repository.manifest(workspace.collection))


@router.get("/imports")
def list_imports(workspace: Collection) -> list[ImportEntry]:
    """List the imports that are in use, newest first. A rollback undoes the first."""
    with workspace.store.reading() as connection:
        history = imports.history(connection, workspace.collection)
    return [
        ImportEntry(
            each.id, each.files, each.kinds.split(), each.touched, each.replaces, each.feed, each.state != "settled"
        )
        for each in reversed(history)
    ]


@router.get("/variants")
def list_variants(workspace: Collection, q: Filter = "") -> list[Family]:
    """List the merged variants among the 200,000 best phrases, best first."""
    return families(workspace, q)


@router.post("/build")
def build(
    workspace: Collection, from_store: bool = False, shards: Annotated[int | None, Query(ge=0, le=1000)] = None
) -> Snapshots:
    """Build a new snapshot from the store and serve it, even if a rollback holds an earlier snapshot."""
    built = base.build_now(workspace, from_store=from_store, shards=shards)
    if not built.is_new:
        raise ForetypeError(f"The latest snapshot is served, and none was built. {built.warning}")
    return Snapshots.of(built.manifest)


@router.post("/rollback")
def rollback(workspace: Collection, version: int | None = None, import_id: int | None = None) -> Snapshots:
    """Undo the last import, or serve an earlier snapshot.

    Without `version`, the last import is undone. With `version`, that snapshot is served until the owner next asks for
    a build, and no import is undone. With `import_id`, nothing is undone unless the last import has that id.
    """
    if version is not None:
        return Snapshots.of(hold(workspace, version))
    return Snapshots.of(importing.undo_import(workspace, import_id)[1].manifest)


@router.get("/verify")
def check(workspace: Collection) -> list[verify.Finding]:
    """Check the store and the collection's snapshots for damage."""
    return list(verify.verify(workspace))


@router.get("/audit")
def read_audit_log(
    workspace: AnyCollection,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    before: Annotated[
        int | None, Query(ge=1, le=2**62, description="Return only entries that are older than the entry with this id.")
    ] = None,
    q: Filter = "",
) -> list[audit.Entry]:
    """Return who changed what, in every collection, newest first."""
    with workspace.store.reading() as connection:
        return audit.latest(connection, limit, before, q)
