"""Importing files, and undoing an import. Either all of an import is in force, or none of it."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from foretype.control import snapshots
from foretype.control.workspace import Workspace
from foretype.errors import ForetypeError
from foretype.index import PhraseSet
from foretype.ingest.columns import ColumnNames
from foretype.ingest.phrase_files import parts_given, read_phrases
from foretype.ingest.report import FileReport
from foretype.ingest.tables import ReadOptions, UnreadableError, open_table
from foretype.publish.manifest import Manifest
from foretype.store import imports, phrases
from foretype.store.database import StoreError
from foretype.store.schema import imported_phrases
from foretype.text import display


@dataclass(frozen=True)
class ImportOptions:
    language: str | None = None
    replace: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None
    encoding: str = "utf-8"
    decimal: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Imported:
    reports: list[FileReport]
    manifest: Manifest


def import_files(workspace: Workspace, paths: Sequence[Path], options: ImportOptions) -> Imported:
    store, collection = workspace.store, workspace.collection
    merged, given, reports = _read(workspace, paths, options)
    files = ", ".join(display(path.name.encode(errors="replace").decode()) for path in paths)
    batch = imports.begin(
        store,
        collection,
        replaces=options.replace,
        language=options.language,
        files=files,
        digest=_digest(paths, options),
    )
    try:
        rows = (phrases.to_row(identity, phrase, given) for identity, phrase in merged.in_order())
        imports.stage(store, batch, imported_phrases, workspace.progress.track(rows, "Storing", len(merged)))
        merged = PhraseSet()  # the build needs the memory
        imports.switch_on(store, collection, batch)
        manifest = snapshots.build(workspace, f"import {files}")
    except BaseException:
        with suppress(StoreError):  # the first error is the one to report
            imports.drop(store, collection, batch)
        raise
    finally:
        _tidy(workspace)
    return Imported(reports, manifest)


def already_imported(workspace: Workspace, paths: Sequence[Path], options: ImportOptions) -> bool:
    """Whether these very files were the last import, as they are when a server restarts."""
    with workspace.store.reading() as connection:
        history = imports.history(connection, workspace.collection)
    return bool(history) and all(path.is_file() for path in paths) and history[-1].digest == _digest(paths, options)


def undo_import(workspace: Workspace) -> tuple[imports.Import, Manifest]:
    undone = imports.undo_last(workspace.store, workspace.collection)
    if undone is None:
        raise ForetypeError(
            f"There is no import to undo; only the last {imports.UNDOABLE} can be. "
            "`foretype snapshots` lists the versions that `foretype rollback VERSION` can serve."
        )
    manifest = snapshots.build(workspace, f"undo {undone.files}")
    _tidy(workspace)
    return undone, manifest


def _read(
    workspace: Workspace, paths: Sequence[Path], options: ImportOptions
) -> tuple[PhraseSet, set[str], list[FileReport]]:
    names = ColumnNames(options.columns)
    read_options = ReadOptions(names.known, options.format, options.encoding, options.sheet)
    tables = [open_table(path, read_options) for path in paths]
    layouts = [names.layout(table) for table in tables]
    merged, reports = PhraseSet(), []
    for table, layout in zip(tables, layouts, strict=True):
        report = read_phrases(table, layout, options.decimal, merged, workspace.progress)
        if not report.used:
            skipped = f" Skipped: {'; '.join(report.reasons())}." if report.skipped else ""
            raise UnreadableError(table.path, f"it has no usable row, so nothing was imported.{skipped}")
        reports.append(report)
    return merged, {part for layout in layouts for part in parts_given(layout)}, reports


def _tidy(workspace: Workspace) -> None:
    with suppress(StoreError), workspace.progress.step("Tidying"):  # it only frees room, and the next import retries
        imports.tidy(workspace.store, workspace.collection)


def _digest(paths: Sequence[Path], options: ImportOptions) -> str:
    digest = hashlib.sha256(repr(options).encode())
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
