"""Opening or previewing files with the owner's options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from foretype.common.progress import Progress
from foretype.ingest.files.columns import ROLES, ColumnNames, Layout
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.files.report import FileReport
from foretype.ingest.files.rows import Rows
from foretype.ingest.files.tables import ReadOptions, Table, UnreadableError, open_table
from foretype.store.imports import Kind

_PREVIEWED_ROWS = 5
_SAMPLED_ROWS = 2000  # this many lines at the top of a one-column file are checked for signs of a search log
_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d")


@dataclass(frozen=True)
class FilePreview:
    """A file's header and first rows, with Foretype's guess at its kind and at the role of each column."""

    kind: Kind
    kind_is_clear: bool
    roles: list[str]
    columns: dict[str, str]
    header: list[str]
    rows: list[list[str]]
    format: str | None  # such as "a Shopify export", if the file has a well-known format


def open_files(paths: Sequence[Path], options: ImportOptions, progress: Progress) -> list[Rows]:
    """Open each file, and work out its kind and columns. Raises `ForetypeError` if either is unclear."""
    names = ColumnNames(options.columns, options.kind)
    tables = [_open(path, names, options) for path in paths]
    layouts = [names.layout(table) for table in tables]
    for table, layout in zip(tables, layouts, strict=True):
        if not options.kind and (sign := _sign_of_a_log(table, layout)):
            raise UnreadableError(
                table.path,
                f"{sign}, as in a log. Give --kind searches for what people have typed, or --kind phrases if you vouch "
                "for every line: each is then shown.",
            )
    return [Rows(table, layout, options, progress) for table, layout in zip(tables, layouts, strict=True)]


def preview_file(path: Path, options: ImportOptions) -> FilePreview:
    """Return a preview of a file. Unlike an import, a preview guesses when the kind or the text column is unclear."""
    names = ColumnNames(options.columns, options.kind)
    table = _open(path, names, options)
    # If no column is recognised as the text, open the file again with its first named column as the text. A first row
    # that has a number is probably data, so leave it for `layout` to refuse with advice.
    if not names.known(table.header) and any(table.header) and not any(each.isdecimal() for each in table.header):
        names = ColumnNames({"text": next(filter(None, table.header))}, options.kind)
        table = _open(path, names, options)
    layout, width = names.layout(table, guessing=True), len(table.header)

    def shown(cell: object) -> str:
        return ("" if cell is None else str(cell))[:200].encode(errors="replace").decode()

    header = list(map(shown, table.header))
    rows = [[*map(shown, cells), *[""] * width][:width] for _, cells in islice(table.rows(), _PREVIEWED_ROWS)]
    columns = {role: header[at] for role, at in layout.columns.items()}
    is_clear = bool(options.kind) or (layout.is_clear and not _sign_of_a_log(table, layout))
    return FilePreview(
        layout.kind if is_clear else "searches",
        is_clear,
        list(ROLES[layout.kind if is_clear else "searches"]),
        columns,
        header,
        rows,
        table.format or (layout.platform.name if layout.platform else None),
    )


def check_used(report: FileReport) -> None:
    """Raise `UnreadableError` if none of a file's rows could be used."""
    if not report.used:
        skipped = f" Skipped: {'; '.join(report.reasons())}." if report.skipped else ""
        raise UnreadableError(report.path, f"it has no usable row, so nothing was imported.{skipped}")


def _open(path: Path, names: ColumnNames, options: ImportOptions) -> Table:
    given = options.format, options.encoding, options.sheet, options.kind
    return open_table(path, ReadOptions(names.known, *given, names.is_mapped, names.is_numbered, options.parameter))


def _sign_of_a_log(table: Table, layout: Layout) -> str | None:
    """Return the reason to think that a one-column file of phrases is really a search log, or None if there is none.

    The signs of a log are that at least a fifth of its first `_SAMPLED_ROWS` lines (and at least three) repeat an
    earlier line, or that over half of those first lines contain a date or a time.
    """
    if layout.kind != "phrases" or len(table.header) > 1:
        return None
    lines = [text for _, cells in islice(table.rows(), _SAMPLED_ROWS) if cells and (text := str(cells[0]).strip())]
    if len(lines) - len(set(lines)) >= max(3, len(lines) / 5):
        return "many of its lines are repeats"
    return "most of its lines have a time" if 2 * sum(bool(_TIME.search(line)) for line in lines) > len(lines) else None
