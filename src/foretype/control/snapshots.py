"""Building bases, and choosing the one that is served."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as with_fields

import msgspec
from msgspec.structs import replace

from foretype.control import catalogue, retention
from foretype.control.freshness import FreshBuilder
from foretype.control.workspace import Workspace
from foretype.errors import DamagedIndexError, ForetypeError
from foretype.index import Index
from foretype.index.builder import build as build_file
from foretype.ingest.events import drain
from foretype.learn.base import learn_collection
from foretype.learn.scoring import Standing
from foretype.learn.sources import find_sources
from foretype.publish.follower import open_served
from foretype.publish.manifest import DamagedManifestError, Manifest, Snapshot
from foretype.publish.spool import Spool
from foretype.store import revisions
from foretype.store.database import StoreError


@dataclass(frozen=True)
class Built:
    manifest: Manifest
    held_back: Counter[Standing]


def build(workspace: Workspace, cause: str, *, release: bool = False) -> Built:
    """Build from the store as it is now, and serve that, unless a rollback holds the collection and we don't `release`.

    Builds may overlap. One that ends after a build of a later revision has nothing to add, and is thrown away.
    """
    store, repository, collection = workspace.store, workspace.repository, workspace.collection
    drain(store, Spool(workspace.settings.data))
    catalogue.derive_all(workspace)
    with store.reading() as connection:
        sources = find_sources(connection, collection)
        learnt = learn_collection(sources, workspace.settings, workspace.progress)
    revision, notes = sources.revision, msgspec.msgpack.encode(learnt.scale)
    index = Index(build_file(learnt.take_phrases(), sources.language, workspace.progress, notes=notes))
    file = repository.add(collection, index)

    # What has changed during the build goes out with it, so that nothing removed meanwhile comes back for a moment.
    builder = FreshBuilder(workspace, index, revision)
    builder.catch_up()
    fresh = builder.write()

    def publish(manifest: Manifest) -> Manifest:
        newest = manifest.snapshots[-1] if manifest.snapshots else None
        held = manifest.held and not release
        with store.reading() as connection:
            # A manifest that is ahead of the store is left over from before the store was restored.
            overtaken = newest and revision < newest.revision <= revisions.current(connection, collection).latest
        if newest and overtaken:
            repository.discard(collection, file)
            return manifest if held or not manifest.held else replace(manifest, base=newest.version, held=False)
        version = newest.version + 1 if newest else 1
        built = Snapshot(version, file, index.size, index.checksum, len(index), revision, time.time(), cause)
        base = manifest.base if held else version
        oldest_kept = version - workspace.settings.keep_snapshots + 1
        kept = [each for each in manifest.snapshots if each.version >= oldest_kept or each.version == base]
        return replace(manifest, base=base, fresh=None if held else fresh, held=held, snapshots=(*kept, built))

    manifest = repository.update(collection, publish)
    with suppress(StoreError), workspace.progress.step("Tidying"):  # it only frees room, and the next build retries
        retention.after_build(workspace, sources, learnt)
    return Built(manifest, learnt.held_back)


def catch_up(workspace: Workspace) -> None:
    """Build each collection whose served snapshot is missing or damaged, or behind because a command was killed."""
    with workspace.store.reading() as connection:
        names = revisions.collection_names(connection) or [workspace.collection]
        known = {name: revisions.current(connection, name) for name in names}
    for name, current in known.items():
        with suppress(DamagedIndexError, DamagedManifestError):
            served = open_served(workspace.repository, name)
            held = workspace.repository.manifest(name).held
            if served and (held or current.base <= served.snapshot.revision <= current.latest):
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

    return workspace.repository.update(workspace.collection, choose)
