"""Checking the store and a collection's published files for damage."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from foretype.building import pending
from foretype.errors import ForetypeError, NewerIndexError, ReplacedFileError
from foretype.repository.manifest import Manifest, Snapshot
from foretype.store.workspace import Workspace


@dataclass(frozen=True)
class Finding:
    """The result of one check, with a message for the owner."""

    sound: bool  # True if the check passed
    message: str


def verify(workspace: Workspace) -> Iterator[Finding]:
    """Check the store and the collection's published files, and yield the findings.

    The store and each snapshot get a finding even if they are whole. The other checks yield a finding only if they
    fail: that the rules, fresh index and product index open, that a configured repository can be written to, and that
    the store has no unpublished changes. If the store is damaged, raise `StoreError` and yield nothing.
    """
    workspace.store.check()
    yield Finding(True, "The store is whole.")
    for snapshot in workspace.repository.manifest(workspace.collection).snapshots:
        yield from _check_snapshot(workspace, snapshot)
    try:
        workspace.repository.with_manifest(workspace.collection, partial(_open_other_files, workspace))
    except ForetypeError as error:
        yield Finding(False, f"{error} Run `foretype build`.")
    if workspace.settings.repository:
        try:
            workspace.repository.check_writing(workspace.collection)
        except ForetypeError as error:
            yield Finding(False, str(error))
    manifest = workspace.repository.manifest(workspace.collection)
    with workspace.store.reading() as connection:
        is_behind = pending.is_store_ahead(connection, workspace.collection, manifest.served)
    if is_behind and not (manifest.served and pending.obstacle(manifest)):
        yield Finding(False, pending.NOT_PUBLISHED)


def _check_snapshot(workspace: Workspace, snapshot: Snapshot) -> Iterator[Finding]:
    """Yield a finding about a snapshot, unless a build or an erasure has deleted the snapshot meanwhile."""
    try:
        workspace.repository.open(workspace.collection, snapshot)
        for shard in snapshot.shards:
            workspace.repository.open(workspace.collection, shard)
        yield Finding(True, f"Snapshot {snapshot.version} is whole.")
    except ReplacedFileError:
        return
    except NewerIndexError as error:
        yield Finding(False, f"Snapshot {snapshot.version} can't be checked. {error}")
    except ForetypeError as error:
        is_served = snapshot == workspace.repository.manifest(workspace.collection).served
        advice = "Run `foretype build`." if is_served else "It is not being served, and you can't roll back to it."
        yield Finding(False, f"Snapshot {snapshot.version} is damaged. {error} {advice}")


def _open_other_files(workspace: Workspace, manifest: Manifest) -> None:
    """Open the rules, the fresh index and the products. The files that are replaced most often come first."""
    workspace.repository.open_rules(workspace.collection, manifest.rules)
    if manifest.fresh:
        workspace.repository.open(workspace.collection, manifest.fresh)
    for segment in reversed(manifest.products.segments if manifest.products else ()):
        workspace.repository.open(workspace.collection, segment)
