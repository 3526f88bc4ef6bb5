"""Importing files, and undoing an import. Either all of an import is in force, or none of it."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from foretype.chunks import in_chunks
from foretype.control import snapshots
from foretype.control.snapshots import Built, Order
from foretype.control.workspace import Workspace
from foretype.errors import ForetypeError
from foretype.ingest.opening import ImportOptions, check_used, open_files
from foretype.ingest.phrase_files import ImportedPhrases, parts_given, read_phrases
from foretype.ingest.products import read_products
from foretype.ingest.report import FileReport
from foretype.ingest.rows import Rows
from foretype.ingest.search_files import SearchLog, search_rows
from foretype.people import People
from foretype.store import imports, phrases, revisions, schema, tidying
from foretype.store.bulk import upsert_rows
from foretype.store.database import StoreError
from foretype.text import display
from foretype.text.languages import reader_for

_PRODUCTS_SORTED_AT_ONCE = 500_000


@dataclass(frozen=True)
class Imported:
    reports: list[FileReport]
    built: Built


def import_files(workspace: Workspace, paths: Sequence[Path], options: ImportOptions) -> Imported:
    store, collection = workspace.store, workspace.collection
    reader_for(options.language)  # a missing extra should be reported before the long work
    files = open_files(paths, options, workspace.progress)
    names = ", ".join(display(path.name.encode(errors="replace").decode()) for path in paths)
    described = {"replaces": options.replace, "language": options.language, "digest": _digest(paths, options)}
    with store.writing() as connection:
        batch = imports.add(connection, collection, kinds="", files=names, **described)
    try:
        stagers = {"phrases": _stage_phrases, "searches": _stage_searches, "products": _stage_products}
        kinds = sorted({rows.report.kind for rows in files})
        for kind in kinds:
            stagers[kind](workspace, batch, [rows for rows in files if rows.report.kind == kind], options)
        with store.writing() as connection:
            imports.switch_on(connection, collection, batch, kinds)
            used = sum(rows.report.used for rows in files)
            workspace.audit(connection, "import, replacing" if options.replace else "import", f"{names}: {used:,} rows")
        return Imported([rows.report for rows in files], snapshots.build(workspace, Order(f"import {names}")))
    except BaseException:
        with suppress(StoreError):  # the first error is the one to report
            imports.drop(store, collection, batch)
            tidying.tidy(store, collection)
        raise


def already_imported(workspace: Workspace, paths: Sequence[Path], options: ImportOptions) -> bool:
    """Whether these very files were the last import, as they are when a server restarts."""
    with workspace.store.reading() as connection:
        history = imports.history(connection, workspace.collection)
    return bool(history) and all(path.is_file() for path in paths) and history[-1].digest == _digest(paths, options)


def undo_import(workspace: Workspace) -> tuple[imports.Import, Built]:
    with workspace.store.writing() as connection:
        if undone := imports.undo_last(connection, workspace.collection):
            workspace.audit(connection, "undo import", undone.files)
    if undone is None:
        raise ForetypeError(
            f"There is no import to undo; only the last {imports.UNDOABLE} can be. "
            "`foretype snapshots` lists the versions that `foretype rollback VERSION` can serve."
        )
    return undone, snapshots.build(workspace, Order(f"undo {undone.files}"))


def _stage_phrases(workspace: Workspace, batch: int, files: Sequence[Rows], options: ImportOptions) -> None:
    merged, given = ImportedPhrases(workspace.settings.data), {part for rows in files for part in parts_given(rows)}
    for rows in files:
        read_phrases(rows, merged)
        check_used(rows.report)
    stored = (phrases.to_row(identity, phrase, given) for identity, phrase in merged.in_order())
    imports.stage(
        workspace.store, batch, schema.imported_phrases, workspace.progress.track(stored, "Storing", len(merged))
    )


def _stage_searches(workspace: Workspace, batch: int, files: Sequence[Rows], options: ImportOptions) -> None:
    log = SearchLog(People(workspace.store.secret()), options.source, options.date_format)
    for rows in files:
        log.read(rows)
        check_used(rows.report)
    with workspace.progress.step("Sorting searches"):
        searched, entries = log.sketches()
    stored = workspace.progress.track(search_rows(searched, entries), "Storing", len(searched))
    imports.stage(workspace.store, batch, schema.searches, stored)
    imports.stage(workspace.store, batch, schema.traffic, [(*pair, None) for pair in log.traffic.items()])


def _stage_products(workspace: Workspace, batch: int, files: Sequence[Rows], options: ImportOptions) -> None:
    """Of rows with one id, the last in stock counts: variants of a product often share it."""
    with workspace.store.reading() as connection:
        revision = revisions.current(connection, workspace.collection).latest
    for rows in files:
        # In order of id, each transaction writes to few pages.
        for run in in_chunks(read_products(rows), _PRODUCTS_SORTED_AT_ONCE):
            run.sort(key=lambda product: product.title is not None)
            run.sort(key=itemgetter(0))
            for chunk in in_chunks(run, imports.ROWS_A_TRANSACTION):
                with workspace.store.writing() as connection:
                    imports.change_staged(connection, batch)
                    upsert_rows(connection, schema.products, [(batch, row[0], revision, *row[1:]) for row in chunk])
        check_used(rows.report)


def _digest(paths: Sequence[Path], options: ImportOptions) -> str:
    digest = hashlib.sha256(repr(options).encode())
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
