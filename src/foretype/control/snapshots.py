"""Building snapshots, and choosing the one that is served."""

import time
from dataclasses import replace as with_fields

from msgspec.structs import replace

from foretype.control.workspace import Workspace
from foretype.errors import DamagedIndexError, ForetypeError
from foretype.index import Index
from foretype.index.builder import build as build_file
from foretype.publish.manifest import DamagedManifestError, Manifest, Snapshot
from foretype.store import imports, phrases


def build(workspace: Workspace, cause: str, *, release: bool = False) -> Manifest:
    """Build from the store as it is now, and serve that, unless a rollback holds the collection and we don't `release`.

    Builds may overlap. One that ends after a build of a later revision has nothing to add, and is thrown away.
    """
    store, repository, collection = workspace.store, workspace.repository, workspace.collection
    with store.reading() as connection:
        revision = imports.revision(connection, collection)
        in_force = imports.in_force(imports.history(connection, collection))
        stored = workspace.progress.track(phrases.read(connection, [batch.id for batch in in_force]), "Loading")
        language = in_force[-1].language if in_force else None
        index = Index(build_file((phrase for _, phrase in stored), language, workspace.progress))
    file = repository.add(collection, index)

    def publish(manifest: Manifest) -> Manifest:
        newest = manifest.snapshots[-1] if manifest.snapshots else None
        held = manifest.held and not release
        with store.reading() as connection:
            outdated = revision != imports.revision(connection, collection)
        if newest and outdated and newest.revision >= revision:
            repository.discard(collection, file)
            return manifest if held else replace(manifest, base=newest.version, held=False)
        version = newest.version + 1 if newest else 1
        built = Snapshot(version, file, index.size, index.checksum, len(index), revision, time.time(), cause)
        base = manifest.base if held else version
        oldest_kept = version - workspace.settings.keep_snapshots + 1
        kept = [each for each in manifest.snapshots if each.version >= oldest_kept or each.version == base]
        return replace(manifest, base=base, held=held, snapshots=(*kept, built))

    return repository.update(collection, publish)


def catch_up(workspace: Workspace) -> None:
    """Build each collection whose served snapshot is missing or damaged, or behind because a command was killed."""
    with workspace.store.reading() as connection:
        names = imports.collection_names(connection) or [workspace.collection]
        revisions = {name: imports.revision(connection, name) for name in names}
    for name, revision in revisions.items():
        try:
            manifest = workspace.repository.manifest(name)
            if manifest.served and (manifest.held or manifest.served.revision == revision):
                workspace.repository.open(name, manifest.served)
                continue
        except (DamagedIndexError, DamagedManifestError):
            pass
        build(with_fields(workspace, collection=name), "start", release=True)


def hold(workspace: Workspace, version: int) -> Manifest:
    """Serve an earlier snapshot, until the next `build`."""

    def choose(manifest: Manifest) -> Manifest:
        snapshot = manifest.snapshot(version)
        if snapshot is None:
            kept = ", ".join(str(each.version) for each in manifest.snapshots) or "none"
            raise ForetypeError(f"There is no snapshot {version}. The versions kept are: {kept}.")
        workspace.repository.open(workspace.collection, snapshot)
        return replace(manifest, base=version, held=True)

    return workspace.repository.update(workspace.collection, choose)
