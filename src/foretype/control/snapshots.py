"""Building bases, and choosing the one that is served."""

import logging
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as with_fields

import msgspec
from msgspec.structs import replace

from foretype.control import catalogue, retention, rule_sets
from foretype.control.candidates import find_candidates
from foretype.control.freshness import FreshBuilder
from foretype.control.workspace import Workspace
from foretype.errors import DamagedIndexError, ForetypeError
from foretype.index import Index
from foretype.index.builder import build as build_file
from foretype.ingest.events import drain
from foretype.learn.scoring import Standing
from foretype.publish.follower import open_served
from foretype.publish.manifest import DamagedManifestError, Manifest, Snapshot
from foretype.publish.spool import Spool
from foretype.store import revisions
from foretype.store.database import StoreError

log = logging.getLogger("foretype")


@dataclass(frozen=True)
class Built:
    manifest: Manifest
    held_back: Counter[Standing]
    warning: str | None


def build_now(workspace: Workspace) -> Built:
    """Build, and serve that whatever was held."""
    with workspace.store.writing() as connection:
        workspace.audit(connection, "build", "")
    return build(workspace, "build", release=True)


def build(workspace: Workspace, cause: str, *, release: bool = False, scheduled: bool = False) -> Built:
    """Build from the store as it is now, and serve that, unless a rollback holds the collection and we don't `release`.

    Builds may overlap. One that ends after a build of a later revision has nothing to add, and is thrown away. One
    that is `scheduled`, and would lose over half of the phrases, is kept but not served.
    """
    store, repository, collection = workspace.store, workspace.repository, workspace.collection
    drain(store, Spool(workspace.settings.data))
    catalogue.derive_all(workspace)
    candidates = find_candidates(workspace)
    learnt, revision = candidates.learnt, candidates.sources.revision
    notes = msgspec.msgpack.encode(learnt.scale)
    index = Index(build_file(learnt.take_phrases(), candidates.sources.language, workspace.progress, notes=notes))
    file = repository.add(collection, index)

    # What has changed during the build goes out with it, so that nothing removed meanwhile comes back for a moment.
    builder = FreshBuilder(workspace, index, revision)
    builder.catch_up()
    fresh = builder.write()

    def publish(manifest: Manifest) -> Manifest:
        if file in manifest.files:  # the last try got through, and only its answer was lost
            return manifest
        newest, served = manifest.snapshots[-1] if manifest.snapshots else None, manifest.served
        held = manifest.held and not release
        with store.reading() as connection:
            # A manifest that is ahead of the store is left over from before the store's file was replaced.
            overtaken = newest and revision < newest.revision <= revisions.current(connection, collection).latest
        if newest and overtaken:
            return (
                manifest
                if held or manifest.base == newest.version or scheduled
                else replace(manifest, base=newest.version, fresh=None, held=False)
            )
        version = newest.version + 1 if newest else 1
        built = Snapshot(
            version, file, index.size, index.checksum, len(index), revision, time.time(), cause, candidates.rules
        )
        if not held and not (scheduled and served and 2 * built.phrases < served.phrases):
            manifest = replace(manifest, base=version, fresh=fresh, held=False)
        oldest_kept = version - workspace.settings.keep_snapshots + 1
        kept = [each for each in manifest.snapshots if each.version >= oldest_kept or each.version == manifest.base]
        return replace(manifest, snapshots=(*kept, built))

    rule_sets.publish(workspace, mend=True)
    manifest = repository.update(collection, publish)
    if file not in manifest.files:
        repository.discard(collection, file)
    fields = {"collection": collection, "version": manifest.snapshots[-1].version, "phrases": len(index)}
    if manifest.withheld:
        log.error("A scheduled build lost over half of the phrases, and is not served.", extra={"fields": fields})
    else:
        log.info("Built a snapshot.", extra={"fields": fields})
        with suppress(StoreError), workspace.progress.step("Tidying"):  # it only frees room; the next build retries
            retention.after_build(workspace, candidates.sources, learnt)
    return Built(manifest, +learnt.held_back, candidates.warning)


def catch_up(workspace: Workspace) -> None:
    """Build each collection whose served snapshot is missing or damaged, or behind because a command was killed."""
    names = workspace.collections() or [workspace.collection]
    with workspace.store.reading() as connection:
        known = {name: revisions.current(connection, name) for name in names}
    for name, current in known.items():
        with suppress(DamagedIndexError, DamagedManifestError):
            served = open_served(workspace.repository, name)
            manifest = rule_sets.publish(with_fields(workspace, collection=name))
            if served and (manifest.held or current.base <= manifest.snapshots[-1].revision <= current.latest):
                continue
        build(with_fields(workspace, collection=name), "start", release=True)


def hold(workspace: Workspace, version: int) -> Manifest:
    """Serve an earlier snapshot, with no fresh index, until the next `build`."""

    def choose(manifest: Manifest) -> Manifest:
        snapshot = manifest.snapshot(version)
        if snapshot is None:
            kept = ", ".join(str(each.version) for each in manifest.snapshots) or "none"
            raise ForetypeError(f"There is no snapshot {version}. The versions kept are: {kept}.")
        workspace.repository.open(workspace.collection, snapshot)
        return replace(manifest, base=version, fresh=None, held=True)

    manifest = workspace.repository.update(workspace.collection, choose)
    with workspace.store.writing() as connection:
        workspace.audit(connection, "roll back", f"to snapshot {version}")
    return manifest
