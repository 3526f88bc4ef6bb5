"""Routes that upload or download a file. An upload is sent as the request's raw body, not as a multipart form."""

import shutil
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from foretype.admin.console import watched
from foretype.admin.context import AnyCollection, Collection
from foretype.building import pending
from foretype.errors import ForetypeError
from foretype.ingest.files import opening
from foretype.ingest.files.options import ImportOptions, import_options
from foretype.ingest.files.tally import ProductCounts
from foretype.ingest.files.terms import read_terms
from foretype.operations import backup, export, importing
from foretype.reports import evaluation
from foretype.store.imports import Kind
from foretype.store.workspace import Workspace

# These routes receive files, so the `Gate` middleware allows them a much larger body than other routes.
UPLOAD_PATHS = ("/api/v1/imports", "/api/v1/imports/preview", "/api/v1/eval", "/api/v1/restore")

router = APIRouter(prefix="/api/v1", tags=["files"])

FILE_BODY: dict[str, Any] = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


async def _upload(
    request: Request,
    workspace: AnyCollection,
    filename: Annotated[
        str, Query(max_length=80, description="The file's name. Its extension decides how the file is read.")
    ] = "upload",
) -> AsyncIterator[Path]:
    """Save the request's body to a temporary file, and yield its path. The file is deleted after the request."""
    name = "".join(char if char.isalnum() or char in " .-" else "_" for char in filename[-60:]).lstrip(".") or "upload"
    with TemporaryDirectory(dir=workspace.settings.data, prefix="upload-") as folder:
        with Path(folder, name).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        try:
            yield Path(folder, name)
        except ForetypeError as error:  # show only the file's name in the error, without the temporary folder
            error.args = (str(error).replace(f"{folder}/", ""),)
            raise


def _options(
    kind: Kind | None = None,
    language: str | None = None,
    replace: bool = False,
    column: Annotated[
        list[str] | None, Query(description="The column to use for a role, written ROLE=NAME, as in text=Keyword.")
    ] = None,
    format: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    date_format: str | None = None,
    sheet: str | None = None,
    source: str = "",
    site: Annotated[str | None, Query(description="The shop's home page, from which products' links are made.")] = None,
    parameter: Annotated[str | None, Query(description="In an access log, the parameter that has the search.")] = None,
    force: Annotated[
        bool, Query(description="Let `replace` go ahead even if the collection would lose over half of its phrases.")
    ] = False,
    new: Annotated[
        bool, Query(description="Create the collection even if its name looks like a misspelling of an existing one.")
    ] = False,
) -> ImportOptions:
    rest = {"kind": kind, "replace": replace, "format": format, "encoding": encoding, "sheet": sheet, "source": source}
    return import_options(
        language, column, decimal, date_format, force=force, new=new, site=site, parameter=parameter, **rest
    )


Upload = Annotated[Path, Depends(_upload)]
Options = Annotated[ImportOptions, Depends(_options)]


@dataclass
class ImportSummary:
    """What an import read from its file, what it left out, and which snapshot is served after it."""

    kind: str
    format: str | None  # such as "a Shopify export", if the file has a well-known format
    rows: int
    products: ProductCounts | None
    needs_site: bool  # whether the products have no links, but would have if `site` were given
    columns: dict[str, str]  # maps each role, such as "text", to the name of the column that was used for it
    ignored_columns: list[str]
    skipped: dict[str, int]  # maps each reason for skipping rows to the number of rows skipped
    # This maps a column's role to how many of its cells had an error, such as #N/A, and were read as empty.
    emptied: dict[str, int]
    held_back: dict[str, int]  # maps each reason for not showing phrases to how many of the file's it applies to
    snapshot: int | None
    warning: str | None
    cautions: list[str]  # the reasons why visitors don't see the import yet


@router.post("/imports", openapi_extra=FILE_BODY)
def import_file(workspace: AnyCollection, options: Options, file: Upload) -> ImportSummary:
    """Import a file, creating the collection if necessary. The reply is sent once the import is published."""
    with watched(workspace.collection) as progress:
        imported = importing.import_files(replace(workspace, progress=progress), [file], options)
    return summary_of(imported)


def summary_of(imported: importing.Imported) -> ImportSummary:
    [report], built = imported.reports, imported.built
    held_back = {str(standing): count for standing, count in built.held_back.items()}
    return ImportSummary(
        report.kind,
        report.format,
        report.used,
        imported.products,
        report.needs_site,
        report.columns,
        report.ignored,
        dict(report.skipped),
        dict(report.emptied),
        held_back,
        built.manifest.base,
        built.warning,
        pending.cautions(built.manifest),
    )


@router.post("/imports/preview", openapi_extra=FILE_BODY)
def preview_file(options: Options, file: Upload) -> opening.FilePreview:
    """Return a file's columns and first rows, and the kind and column roles that an import would use.

    Nothing is stored.
    """
    return opening.preview_file(file, options)


@router.post("/rules/terms", openapi_extra=FILE_BODY)
def read_word_list(file: Upload, encoding: str = "utf-8") -> list[str]:
    """Return the terms in a list of words, as `foretype block --file` reads it. Nothing is stored."""
    return [term for _, term in read_terms(file, encoding)]


@router.post("/eval", openapi_extra=FILE_BODY)
def evaluate(
    workspace: AnyCollection, options: Options, file: Upload, test_from: date | None = None
) -> evaluation.Evaluation:
    """Measure the quality of suggestions on a search log, as `foretype eval` does. Nothing is stored."""
    return evaluation.evaluate([file], options, test_from, workspace.settings, workspace.progress)


@router.get("/export")
def export_phrases(workspace: Collection, format: Literal["csv", "tsv", "jsonl"] = "csv") -> FileResponse:
    return _download(
        f"{workspace.collection}.{format}", workspace, lambda path: export.export_file(workspace, path, format)
    )


@router.post("/backup")
def take_backup(workspace: AnyCollection) -> FileResponse:
    return _download("foretype-backup.zip", workspace, lambda path: backup.backup(workspace, path))


@router.post("/restore", openapi_extra=FILE_BODY)
def restore_backup(workspace: AnyCollection, file: Upload, replace: bool = False) -> list[str]:
    """Restore a backup, and return the names of the collections that were published.

    Blocks, erasures and revocations of API keys stay in force, even if they were made after the backup.
    """
    return backup.restore(workspace, file, replace_existing=replace).collections


def _download(name: str, workspace: Workspace, write: Callable[[Path], object]) -> FileResponse:
    """Call `write` with a temporary path, and return a reply that sends that file and then deletes it."""
    folder = mkdtemp(dir=workspace.settings.data, prefix="download-")
    try:
        write(Path(folder, name))
    except BaseException:
        shutil.rmtree(folder)
        raise
    return FileResponse(Path(folder, name), filename=name, background=BackgroundTask(shutil.rmtree, folder))
