"""Publishing a base as a snapshot, and deciding whether to serve it. Local and Spark builds both end with this step."""

import logging
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from foretype.building import rule_sets
from foretype.building.writer import Written
from foretype.common.times import is_future
from foretype.errors import ForetypeError
from foretype.learn.scoring import Standing
from foretype.repository.manifest import DamagedManifestError, Fresh, Manifest, Snapshot
from foretype.store import revisions, safeguards
from foretype.store.workspace import Workspace

log = logging.getLogger("foretype")


class ErasedMeanwhileError(Exception):
    """Something was erased after a build had read the store, so the build must start again."""


@dataclass(frozen=True)
class Built:
    """The result of a build."""

    manifest: Manifest
    held_back: Counter[Standing] = field(default_factory=Counter)  # maps each reason to a number of held-back phrases
    warning: str | None = None
    is_new: bool = True  # False if no base was built, because the served snapshot was kept
    changed: int | None = None  # how many phrases were published through the fresh index instead, if that was done


@dataclass(frozen=True)
class Order:
    """A request for a build. It says why the build is wanted, and under what conditions the result is served."""

    cause: str  # why the build is wanted, such as "schedule" or "import shop.csv"; the snapshot records this
    release: bool = False  # whether to end a rollback, so that the new snapshot is served
    scheduled: bool = False  # whether the control loop asked for the build
    # What to do if the build loses over half of the served phrases:
    # - "serve": serve the new snapshot.
    # - "follow": serve the new snapshot, unless the previous build is still withheld.
    # - "withhold": go on serving the old snapshot. But a local build under changed safeguards acts as "follow" does.
    # - "refuse": raise `LossError` and publish nothing. But for a small collection, act as "follow" does.
    on_loss: Literal["serve", "follow", "withhold", "refuse"] = "follow"
    from_store: bool = False  # whether to build from the store even if that replaces a snapshot from Spark
    batch: int | None = None  # the import that is being published, if any. `Built.held_back` counts only its phrases.
    shards: int | None = None  # how many shards to cut, or None to repeat the owner's last choice

    def shards_after(self, before: Manifest) -> int:
        return before.shards if self.shards is None else self.shards


def last_manifest(workspace: Workspace) -> Manifest:
    """Return the collection's manifest, or an empty manifest if it is damaged."""
    with suppress(DamagedManifestError):
        return workspace.repository.manifest(workspace.collection)
    return Manifest()


def snapshot_of(
    workspace: Workspace, written: Written, revision: int, order: Order, rules: str, blocked: int
) -> Snapshot:
    """Return the manifest entry for a newly written base. The entry's version is 0 until `publish` numbers it."""
    head, size = written.head, sum(each.size for each in (written.head, *written.shards))
    whole = Snapshot(0, head.file, size, head.checksum, written.phrases, revision, time.time(), order.cause, rules)
    under = {"blocked": blocked, "safeguards": safeguards.digest(workspace.settings)}
    return replace(whole, shards=written.shards, last_in_head=written.last_in_head, **under)


def publish(workspace: Workspace, snapshot: Snapshot, fresh: Fresh | None, order: Order) -> Manifest:
    """Add a snapshot to the manifest, serve it if `order` allows, and drop old snapshots beyond `keep_snapshots`.

    Two builds may run at once. If the other build read a later revision of the store and was published first,
    `snapshot` is thrown away.
    """
    repository, collection = workspace.repository, workspace.collection

    def is_overtaken(newest: Snapshot) -> bool:
        if newest.from_spark != snapshot.from_spark:
            return newest.from_spark and not order.from_store
        with workspace.store.reading() as connection:
            # Ignore `newest` if its revision is above the store's. That happens when a restore replaces the store.
            return snapshot.revision < newest.revision <= revisions.current(connection, collection).latest

    def change(manifest: Manifest) -> Manifest:
        if snapshot.file in manifest.files:  # an earlier compare-and-swap succeeded, but its reply was lost
            return manifest
        manifest = replace(manifest, erased=check_not_erased(workspace, snapshot))
        newest = manifest.snapshots[-1] if manifest.snapshots else None
        held = manifest.held and not order.release
        if order.shards is not None:
            manifest = replace(manifest, shards=order.shards)
        if newest and is_overtaken(newest):
            return serving_newest(manifest) if order.release else manifest
        version = newest.version + 1 if newest else 1
        if not held and not _is_withheld(manifest, snapshot, order):
            manifest = replace(manifest, base=version, fresh=fresh, held=False)
        oldest_kept = version - workspace.settings.keep_snapshots + 1
        kept = [each for each in manifest.snapshots if each.version >= oldest_kept or each.version == manifest.base]
        return replace(manifest, snapshots=(*kept, replace(snapshot, version=version)))

    unpublished = {*snapshot.files, *([fresh.file] if fresh else [])}
    try:
        check_not_erased(workspace, snapshot)
        rule_sets.publish(workspace, mend=True)
        manifest = repository.update(collection, change)
    except ErasedMeanwhileError:
        repository.discard(collection, *unpublished)
        raise
    repository.discard(collection, *unpublished - manifest.files)
    fields = {"collection": collection, "version": manifest.snapshots[-1].version, "phrases": snapshot.phrases}
    if manifest.withheld:
        log.error("A build lost over half of the phrases, and is not served.", extra={"fields": fields})
    else:
        log.info("Built a snapshot.", extra={"fields": fields})
    return manifest


def is_outdated(workspace: Workspace, snapshot: Snapshot) -> bool:
    """Return whether the safeguards have changed since a snapshot was built, or its creation time is in the future.

    Always return False for a snapshot from Spark, because it can't be rebuilt from the store.
    """
    is_alike = snapshot.safeguards == safeguards.digest(workspace.settings) and not is_future(snapshot.created)
    return not (is_alike or snapshot.from_spark)


def serving_newest(manifest: Manifest) -> Manifest:
    """Return a copy of the manifest that serves its newest snapshot, with any rollback ended."""
    newest = manifest.snapshots[-1].version
    return replace(
        manifest,
        base=newest,
        fresh=manifest.fresh if manifest.base == newest and not manifest.held else None,
        held=False,
    )


def loses_half(before: Snapshot, phrases: int, blocked: int) -> bool:
    """Return whether a new base has fewer than half as many phrases as the snapshot `before`.

    `phrases` is the number in the new base, and `blocked` is the number that its build left out as blocked. Any
    increase in `blocked` since `before` is added back to `phrases`, because readers were already hiding those phrases.
    """
    return 2 * (phrases + max(0, blocked - before.blocked)) < before.phrases


def _is_withheld(manifest: Manifest, snapshot: Snapshot, order: Order) -> bool:
    served = manifest.served
    if served is None or not loses_half(served, snapshot.phrases, snapshot.blocked):
        return False
    if manifest.withheld:
        return order.on_loss != "serve"
    # Don't withhold a local build if the safeguards have changed. An owner who raises the floor means to lose phrases,
    # and the old snapshot would go on showing them if the new one were withheld.
    return order.on_loss == "withhold" and (snapshot.from_spark or snapshot.safeguards == served.safeguards)


def check_not_erased(workspace: Workspace, snapshot: Snapshot) -> int:
    """Return the revision of the collection's last erasure, after checking that the snapshot may be published.

    Raise `ErasedMeanwhileError` if that erasure came after the snapshot's build read the store. A snapshot from Spark
    is exempt, because `cleaning.clean` rewrites its files instead. If the whole collection has been deleted, delete the
    snapshot's files and raise `ForetypeError`.
    """
    with workspace.store.reading() as connection:
        current = revisions.current(connection, workspace.collection)
    if current.is_deleted:
        workspace.repository.discard(workspace.collection, *snapshot.files)
        raise ForetypeError(f"The collection {workspace.collection} was deleted while it was being built.")
    if current.erased > snapshot.revision and not snapshot.from_spark:
        raise ErasedMeanwhileError
    return current.erased
