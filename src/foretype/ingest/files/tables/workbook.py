"""Parsing xlsx, xls and ods spreadsheets, with calamine in a child process. All the rows are kept in memory."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError

from foretype.ingest.files.tables.confined import confined, too_costly
from foretype.ingest.files.tables.packed import check_zip, open_bytes
from foretype.ingest.files.tables.table import (
    HEADER_SEARCH_ROWS,
    Cell,
    ReadOptions,
    Row,
    Table,
    UnreadableError,
    find_header,
    likely_header,
    numbered,
)

_ADVICE = "A stray cell far below or beside the table can cause this. Copy the table to a new workbook, or to CSV."


def open_workbook(path: Path, options: ReadOptions) -> Table:
    sheets: defaultdict[str, list[Row]] = defaultdict(list)
    for name, row in confined(partial(_filled_rows, sheet=options.sheet), path, "python_calamine", _ADVICE):
        if sheets[name] and sheets[name][-1][0] < row[0] - 1:
            sheets[name].append((row[0] - 1, []))  # keep one blank row, which may separate two tables
        sheets[name].append(row)

    tables, tops = {}, []
    for name, rows in sheets.items():
        top = [[str(cell).strip() for cell in cells] for _, cells in rows[:HEADER_SEARCH_ROWS]]
        tops += top
        if options.is_numbered:
            tables[name] = Table(path, numbered(max(map(len, top))), partial(iter, rows), "row")
        elif (at := find_header(top, options)) is not None:
            tables[name] = Table(path, top[at], partial(islice, rows, at + 1, None), "row")
    if len(tables) > 1:
        raise UnreadableError(path, f"several sheets hold a table. Choose one with --sheet: {', '.join(tables)}.")
    return next(iter(tables.values()), None) or Table(path, likely_header(tops), lambda: iter(()), "row")


def _filled_rows(path: Path, sheet: str | None) -> Iterator[tuple[str, Row]]:
    """Yield a (sheet name, row) pair for each row that is not empty.

    A cell whose formula failed becomes the text of its error, such as "#N/A", as it does in a CSV export.
    """
    with open_bytes(path) as file:
        content = file.read()
    try:
        if content.startswith(b"PK"):  # xlsx and ods files are zip archives, but xls files are not
            check_zip(path, content)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        if sheet and sheet not in book.sheet_names:
            names = ", ".join(book.sheet_names)
            raise UnreadableError(path, f"it has no sheet named {sheet!r}. Give --sheet one of: {names}.")
        for name in [sheet] if sheet else book.sheet_names:
            loaded = book.get_sheet_by_name(name, load_merged_cells=False)
            rows: Iterator[list[Cell]] = loaded.iter_rows(preserve_errors=True)
            for number, cells in enumerate(rows, 1):
                if cells.count("") < len(cells):
                    yield name, (number, [cell.value if isinstance(cell, CellError) else cell for cell in cells])
            del loaded, rows  # free this sheet's memory before the next sheet is loaded
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        if "limit exceeded" in str(error):  # calamine has no separate exception class for this error
            raise too_costly(path, _ADVICE) from None
        raise UnreadableError(
            path,
            f"it is not a spreadsheet that opens ({error}). It may be damaged, or claim too many cells. Save it again, "
            "as xlsx.",
        ) from None
