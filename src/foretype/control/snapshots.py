"""Building bases, and choosing the one that is served."""

import logging
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as with_fields

import msgspec
from msgspec.structs import replace

from foretype.control import catalogue, retention, rule_sets
from foretype.control.candidates import find_candidates
from foretype.control.freshness import FreshBuilder
from foretype.control.workspace import Workspace
from foretype.errors import DamagedIndexError, ForetypeError
from foretype.ingest.events import drain
from foretype.learn.scoring import Standing
from foretype.publish.bases import Writer, Written
from foretype.publish.follower import open_served
from foretype.publish.manifest import DamagedManifestError, Fresh, Manifest, Snapshot
from foretype.publish.spool import Spool
from foretype.store import imports, revisions
from foretype.store.database import StoreError

WAITS_FOR_SPARK = (
    "The snapshot was built on Spark, so imports, and phrases that it left out as blocked, wait for the next "
    "`foretype build --spark`. To serve the store alone instead, run `foretype build --from-store`."
)

log = logging.getLogger("foretype")


class NeedsSparkError(ForetypeError):
    pass


@dataclass(frozen=True)
class Built:
    manifest: Manifest
    held_back: Counter[Standing] = field(default_factory=Counter)
    warning: str | None = None


@dataclass(frozen=True)
class Order:
    """Who wants a build, and what it may override."""

    cause: str
    release: bool = False  # a rollback's hold
    scheduled: bool = False  # then, if it would lose over half of the phrases, it is kept but not served
    from_store: bool = False  # even in place of a snapshot that was built on Spark
    shards: int | None = None  # None for as many as were last asked for


def build_now(workspace: Workspace, *, from_store: bool = False, shards: int | None = None) -> Built:
    """Build, and serve that whatever was held."""
    with workspace.store.writing() as connection:
        workspace.audit(connection, "build", "" if shards is None else f"in {shards} shards")
    return build(workspace, Order("build", release=True, from_store=from_store, shards=shards))


def build(workspace: Workspace, order: Order) -> Built:
    """Build from the store as it is now, and serve that, unless a rollback holds the collection."""
    settings, repository, collection = workspace.settings, workspace.repository, workspace.collection
    drain(workspace.store, Spool(settings.data))
    catalogue.derive_all(workspace)
    before = last_manifest(workspace)
    with workspace.store.reading() as connection:
        on_spark = imports.live(connection, collection).get("spark")
    if (on_spark or before.is_from_spark) and not order.from_store:
        return _keep_sparks(workspace, before, order)
    candidates = find_candidates(workspace)
    learnt, sources = candidates.learnt, candidates.sources
    writer = Writer(repository, collection, sources.language, msgspec.msgpack.encode(learnt.scale), workspace.progress)
    shards = before.shards if order.shards is None else order.shards
    written = writer.write(candidates.ranked, shards, settings.head_phrases, settings.data)
    snapshot = snapshot_of(written, sources.revision, order, candidates.rules)

    # What has changed during the build goes out with it, so that nothing removed meanwhile comes back for a moment.
    builder = FreshBuilder(workspace, repository.open_base(collection, snapshot), snapshot.revision)
    builder.catch_up()
    manifest = publish(workspace, snapshot, builder.write(), order)
    if on_spark:
        imports.drop(workspace.store, collection, on_spark.id)
    if not manifest.withheld:
        with suppress(StoreError), workspace.progress.step("Tidying"):  # it only frees room; the next build retries
            retention.after_build(workspace, sources, learnt, manifest.snapshots[-1].revision)
    return Built(manifest, +learnt.held_back, candidates.warning)


def last_manifest(workspace: Workspace) -> Manifest:
    with suppress(DamagedManifestError):
        return workspace.repository.manifest(workspace.collection)
    return Manifest()


def snapshot_of(written: Written, revision: int, order: Order, rules: str) -> Snapshot:
    """Its version is given when it is published."""
    head, size = written.head, sum(each.size for each in (written.head, *written.shards))
    whole = Snapshot(0, head.file, size, head.checksum, written.phrases, revision, time.time(), order.cause, rules)
    return replace(whole, shards=written.shards, last_in_head=written.last_in_head)


def publish(workspace: Workspace, snapshot: Snapshot, fresh: Fresh | None, order: Order) -> Manifest:
    """Builds may overlap. One that ends after a build of a later revision has nothing to add, and is thrown away."""
    repository, collection = workspace.repository, workspace.collection

    is_unattended = order.scheduled or snapshot.from_spark

    def is_overtaken(newest: Snapshot) -> bool:
        if newest.from_spark != snapshot.from_spark:
            return newest.from_spark and not order.from_store
        with workspace.store.reading() as connection:
            # A manifest that is ahead of the store is left over from before the store's file was replaced.
            return snapshot.revision < newest.revision <= revisions.current(connection, collection).latest

    def change(manifest: Manifest) -> Manifest:
        if snapshot.file in manifest.files:  # the last try got through, and only its answer was lost
            return manifest
        newest, served = manifest.snapshots[-1] if manifest.snapshots else None, manifest.served
        held = manifest.held and not order.release
        if order.shards is not None:
            manifest = replace(manifest, shards=order.shards)
        if newest and is_overtaken(newest):
            return manifest if held or order.scheduled else _serving_newest(manifest)
        version = newest.version + 1 if newest else 1
        if not held and not (is_unattended and served and 2 * snapshot.phrases < served.phrases):
            manifest = replace(manifest, base=version, fresh=fresh, held=False)
        oldest_kept = version - workspace.settings.keep_snapshots + 1
        kept = [each for each in manifest.snapshots if each.version >= oldest_kept or each.version == manifest.base]
        return replace(manifest, snapshots=(*kept, replace(snapshot, version=version)))

    rule_sets.publish(workspace, mend=True)
    manifest = repository.update(collection, change)
    if snapshot.file not in manifest.files:
        repository.discard(collection, *snapshot.files)
    fields = {"collection": collection, "version": manifest.snapshots[-1].version, "phrases": snapshot.phrases}
    if manifest.withheld:
        log.error("A scheduled build lost over half of the phrases, and is not served.", extra={"fields": fields})
    else:
        log.info("Built a snapshot.", extra={"fields": fields})
    return manifest


def catch_up(workspace: Workspace) -> None:
    """Build each collection whose served snapshot is missing or damaged, or behind because a command was killed."""
    names = workspace.collections() or [workspace.collection]
    with workspace.store.reading() as connection:
        known = {name: revisions.current(connection, name) for name in names}
    for name, current in known.items():
        with suppress(DamagedIndexError, DamagedManifestError):
            served = open_served(workspace.repository, name)
            manifest = rule_sets.publish(with_fields(workspace, collection=name))
            if served and served.snapshot.shards:
                workspace.repository.check_base(name, served.snapshot)
            is_settled = manifest.held or manifest.is_from_spark
            if served and (is_settled or current.base <= manifest.snapshots[-1].revision <= current.latest):
                continue
        rebuild(with_fields(workspace, collection=name), "start")


def rebuild(workspace: Workspace, cause: str) -> bool:
    """False, with a line in the log, if only Spark can."""
    try:
        build(workspace, Order(cause, release=True))
    except NeedsSparkError as error:
        log.error("%s", error)
        return False
    return True


def hold(workspace: Workspace, version: int) -> Manifest:
    """Serve an earlier snapshot, with no fresh index, until the next `build`."""

    def choose(manifest: Manifest) -> Manifest:
        snapshot = manifest.snapshot(version)
        if snapshot is None:
            kept = ", ".join(str(each.version) for each in manifest.snapshots) or "none"
            raise ForetypeError(f"There is no snapshot {version}. The versions kept are: {kept}.")
        workspace.repository.check_base(workspace.collection, snapshot)
        return replace(manifest, base=version, fresh=None, held=True)

    manifest = workspace.repository.update(workspace.collection, choose)
    with workspace.store.writing() as connection:
        workspace.audit(connection, "roll back", f"to snapshot {version}")
    return manifest


def _keep_sparks(workspace: Workspace, before: Manifest, order: Order) -> Built:
    """The store lacks the logs, so a build from it would lose most of the phrases. It must still forget on time."""
    repository, collection = workspace.repository, workspace.collection
    if order.shards is not None:
        raise ForetypeError("The snapshot was built on Spark. Give --shards to `build --spark`, or add --from-store.")
    try:
        if not before.is_from_spark:
            raise DamagedIndexError("The repository doesn't have it.")
        if order.release:
            repository.check_base(collection, before.snapshots[-1])
    except DamagedIndexError as error:
        advice = "Run `foretype build --spark` again, or `foretype build --from-store` to serve the store alone."
        raise NeedsSparkError(f"The snapshot of {collection} was built on Spark. {error} {advice}") from None
    rule_sets.publish(workspace)
    manifest = repository.update(collection, _serving_newest) if order.release else repository.manifest(collection)
    if order.scheduled:
        candidates = find_candidates(workspace)
        retention.after_build(workspace, candidates.sources, candidates.learnt, manifest.snapshots[-1].revision)
    return Built(manifest, warning=WAITS_FOR_SPARK)


def _serving_newest(manifest: Manifest) -> Manifest:
    newest = manifest.snapshots[-1].version
    return replace(manifest, base=newest, fresh=manifest.fresh if manifest.base == newest else None, held=False)
