"""Backups of the whole store, taken while everything runs. Snapshots are left out: they can be built again."""

import sqlite3
import zipfile
import zlib
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from foretype.control import keys, rules, snapshots
from foretype.control.workspace import Workspace
from foretype.errors import ForetypeError
from foretype.files import replacing
from foretype.ingest.events import drain
from foretype.people import KEY_FILE, People
from foretype.publish.spool import Spool
from foretype.store import Store, revisions
from foretype.store.database import FILE_NAME, DamagedStoreError, StoreError


def backup(workspace: Workspace, path: Path) -> None:
    data = workspace.settings.data
    People(data)
    drain(workspace.store, Spool(data))
    with workspace.store.writing() as connection:
        workspace.audit(connection, "backup", "", everywhere=True)
    with TemporaryDirectory(dir=data) as folder, workspace.progress.step("Backing up"):
        copy = Path(folder, FILE_NAME)
        _copy(workspace.store.path, copy)
        with (
            replacing(path, private=True) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.write(copy, FILE_NAME)
            archive.write(data / KEY_FILE, KEY_FILE)


def restore(workspace: Workspace, path: Path, *, replace_existing: bool) -> list[str]:
    """Return the collections, which have been built and published."""
    data = workspace.settings.data
    in_use = workspace.repository.collections() or keys.listed(workspace) or rules.listed(workspace)
    if in_use and not replace_existing:
        raise ForetypeError(f"{data} is in use. Give --replace to lose what it holds, or restore to another --data.")
    with TemporaryDirectory(dir=data) as folder, workspace.progress.step("Restoring"):
        try:
            with zipfile.ZipFile(path) as archive:
                archive.extract(FILE_NAME, folder)
                secret = archive.read(KEY_FILE)
            with Store(Path(folder)) as checked:
                checked.check()
        except (zipfile.BadZipFile, KeyError, zlib.error, EOFError, StoreError):
            raise ForetypeError(f"{path.name} is not a whole Foretype backup. Nothing was changed.") from None
        _copy(Path(folder, FILE_NAME), workspace.store.path)
    with replacing(data / KEY_FILE, private=True) as file:
        file.write(secret)
    with workspace.store.writing() as connection:
        workspace.audit(connection, "restore", path.name, everywhere=True)
        names = sorted({*revisions.collection_names(connection), *workspace.repository.collections()})
        for name in names:  # so that what is built next counts as later than all that was published before
            newest = workspace.repository.newest_revision(name)
            revisions.advance(connection, name, base=True, at_least=newest + 1)
    keys.publish(workspace)
    for name in names:
        snapshots.build(replace(workspace, collection=name), "restore", release=True)
    return names


def set_aside_if_damaged(data: Path) -> Path | None:
    """Move a store that doesn't open out of a restore's way, and return where to."""
    try:
        with Store(data) as store:
            store.check()
        return None
    except DamagedStoreError:
        folder = Path(mkdtemp(prefix="damaged-", dir=data))
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                (data / f"{FILE_NAME}{suffix}").rename(folder / f"{FILE_NAME}{suffix}")
        return folder


def _copy(source: Path, target: Path) -> None:
    """As one transaction on each side."""
    try:
        with closing(sqlite3.connect(source, 60)) as reader, closing(sqlite3.connect(target, 60)) as writer:
            reader.backup(writer)
    except sqlite3.Error as error:
        raise StoreError(f"Copying the store failed: {error}. The disk may be full. Nothing is lost.") from error
