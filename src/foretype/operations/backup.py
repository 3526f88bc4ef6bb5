"""Backing up, restoring and moving the store.

A backup can be taken while the servers run. It leaves out the snapshots, which are built again from the store.
"""

import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from foretype.building import snapshots
from foretype.common.data_folder import check_not_ours
from foretype.common.files import replacing
from foretype.errors import ForetypeError
from foretype.events.people import KEY_FILE
from foretype.events.spool import Spool
from foretype.ingest.streams.events import drain
from foretype.operations import carrying, erasure, keys, ledger, repair, rules
from foretype.operations.spooled import store_spooled
from foretype.store import revisions
from foretype.store.database import DamagedStoreError, StoreError
from foretype.store.sqlite import FILE_NAME, SqliteStore
from foretype.store.workspace import Workspace


@dataclass(frozen=True)
class Restored:
    """The result of restoring a backup."""

    collections: list[str]  # the collections that have been built and published
    # Messages that tell the owner which decisions, such as blocks and erasures, were made after the backup and still
    # apply.
    kept: list[str]


def backup(workspace: Workspace, path: Path) -> None:
    """Store the spool's events and finish any pending erasures, then write a zip file of the store and its secret."""
    data = workspace.settings.data
    check_not_ours(data, path)
    store_spooled(workspace)
    erasure.finish(workspace)
    with workspace.store.writing() as connection:
        workspace.audit(connection, "backup", "", everywhere=True)
    with TemporaryDirectory(dir=data) as folder, workspace.progress.step("Backing up"):
        workspace.store.save_to(Path(folder))
        with (
            replacing(path, private=True) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name in (FILE_NAME, KEY_FILE):
                archive.write(Path(folder, name), name)


def restore(workspace: Workspace, path: Path, *, replace_existing: bool) -> Restored:
    """Replace the store with a backup, and publish every collection.

    Some decisions made since the backup, such as blocks and erasures, stay in force: see the `carrying` module.
    """
    with workspace.store.reading() as connection:
        stored = revisions.collection_names(connection)
    if not replace_existing and (stored or _has_decisions(workspace) or workspace.repository.collections()):
        place = workspace.store.name if workspace.settings.store else workspace.settings.data
        raise ForetypeError(f"{place} is in use. Give --replace to overwrite its data, or restore somewhere else.")
    with TemporaryDirectory(dir=workspace.settings.data) as folder, workspace.progress.step("Restoring"):
        try:
            with zipfile.ZipFile(path) as archive:
                archive.extractall(folder, (FILE_NAME, KEY_FILE))
            with SqliteStore(Path(folder)) as checked:
                checked.check()
        except (zipfile.BadZipFile, KeyError, zlib.error, EOFError, StoreError):
            raise ForetypeError(f"{path.name} is not a whole Foretype backup. Nothing was changed.") from None
        with SqliteStore(Path(folder)) as copy:
            kept = carrying.apply(carrying.gather(workspace, copy.secret()), copy)
        workspace.store.load_from(Path(folder))
    return Restored(_publish_all(workspace, "restore", " ".join([f"{path.name}.", *kept]) if kept else path.name), kept)


def move(workspace: Workspace, *, replace_existing: bool) -> list[str]:
    """Copy the data folder's SQLite store into the store that the settings name, and publish every collection.

    The SQLite store is left in place. Return the names of the collections that were built.
    """
    data = workspace.settings.data
    with workspace.store.reading() as connection:
        stored = revisions.collection_names(connection)
    if not replace_existing and (stored or _has_decisions(workspace)):
        raise ForetypeError(f"{workspace.store.name} is in use. Give --replace to overwrite its data.")
    with SqliteStore(data) as embedded, workspace.progress.step("Copying the store"):
        embedded.check()
        if workspace.settings.repository:
            workspace.repository.claim(embedded.secret(), by_force=replace_existing)
        drain(embedded, Spool(data))
        workspace.store.load_from(data)
    return _publish_all(workspace, "move", "from a SQLite store")


def set_aside_if_damaged(data: Path) -> Path | None:
    """Move a damaged SQLite store into a new folder, so that a backup can be restored in its place.

    Return that folder, or None if the store is not damaged.
    """
    try:
        with SqliteStore(data) as store:
            store.check()
        return None
    except DamagedStoreError:
        folder = Path(mkdtemp(prefix="damaged-", dir=data))
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                (data / f"{FILE_NAME}{suffix}").rename(folder / f"{FILE_NAME}{suffix}")
        return folder


def _has_decisions(workspace: Workspace) -> bool:
    return bool(keys.listed(workspace) or rules.listed(workspace))


def _publish_all(workspace: Workspace, action: str, detail: str) -> list[str]:
    """Publish every collection after the store has been replaced. Return the names of the collections built."""
    if workspace.settings.repository:
        workspace.repository.claim(workspace.store.secret(), by_force=True)
    names = workspace.collections()
    published = {name: workspace.repository.newest_revision(name) for name in names}
    with workspace.store.writing() as connection:
        workspace.audit(connection, action, detail, everywhere=True)
        # Raise each collection's revision above that of its published files. Otherwise the next build would look older
        # than those files, and be thrown away.
        for name, newest in published.items():
            revisions.advance(connection, name, base=True, products=True, at_least=newest + 1)
    keys.publish(workspace)
    order = snapshots.Order(action, release=True, on_loss="serve")
    built = [name for name in names if repair.rebuild(replace(workspace, collection=name), order)]
    ledger.publish(workspace)
    erasure.finish(workspace)
    return built
