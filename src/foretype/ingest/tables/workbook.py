"""Spreadsheets: xlsx, xls and ods."""

from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from foretype.ingest.tables.table import (
    HEADER_SEARCH_ROWS,
    ReadOptions,
    Table,
    UnreadableError,
    find_header,
    open_bytes,
    widest,
)


def open_workbook(path: Path, options: ReadOptions) -> Table:
    try:
        with open_bytes(path) as file:
            book = CalamineWorkbook.from_filelike(BytesIO(file.read()))
        if options.sheet and options.sheet not in book.sheet_names:
            names = ", ".join(book.sheet_names)
            raise UnreadableError(path, f"it has no sheet named {options.sheet!r}. Give --sheet one of: {names}.")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in ([options.sheet] if options.sheet else book.sheet_names)
        }
    except CalamineError as error:
        raise UnreadableError(path, f"it is not a spreadsheet that opens ({error}). Save it again, as xlsx.") from None

    tables, tops = {}, []
    for name, rows in sheets.items():
        top = [[str(cell).strip() for cell in row] for row in rows[:HEADER_SEARCH_ROWS]]
        tops += top
        if (at := find_header(top, options)) is not None:
            numbered = list(enumerate(rows, 1))
            tables[name] = Table(path, top[at], partial(islice, numbered, at + 1, None), "row")
    if len(tables) > 1:
        raise UnreadableError(path, f"several sheets hold a table. Choose one with --sheet: {', '.join(tables)}.")
    return next(iter(tables.values()), None) or Table(path, widest(tops), lambda: iter(()), "row")
