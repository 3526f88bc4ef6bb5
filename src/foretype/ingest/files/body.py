"""Finding a table's data among the rows below its header."""

from collections.abc import Iterable, Iterator, Sequence

from foretype.ingest.files.cells import is_blank
from foretype.ingest.files.columns import ROLES, ColumnNames, Layout, plain_name
from foretype.ingest.files.report import FileReport
from foretype.ingest.files.tables import MAX_PADDING, Cell, SparseRow
from foretype.ingest.files.tables.table import Row

_MOST_TITLES = 12  # a second table may have this many lines of titles or comments above its header
_FIGURES = ("count", "weight", "time", "price", "sold")  # the roles whose cells have a digit
_HEADER_WORDS = {
    word for roles in ROLES.values() for names in roles.values() for name in names for word in name.split()
}
_HEADER_WORDS |= {"total", "users", "sessions", "visits", "views", "impressions"}


def body(rows: Iterable[Row], header: Sequence[str], layout: Layout, report: FileReport) -> Iterator[Row]:
    """Yield each row of the first table, with exactly one cell for each column.

    Blank rows are skipped silently. Rows that have too many cells, that repeat the header, or that belong to a second
    table below a blank row, are skipped and reported.
    """
    names, width, rest = list(header), len(header), iter(rows)
    titles: list[Row] | None = None  # the rows with one cell since a blank row, or None if there was no blank row
    is_first = layout.is_numbered
    for number, cells in rest:
        if not cells or (is_blank(cells[0]) and not _filled(cells)):
            titles = titles or []
            continue
        if is_first and ColumnNames({}, None).known([str(cell or "") for cell in cells]) and _is_header(cells, layout):
            names = list(cells)  # the file has a header after all
        is_first = False
        if width > 1 and cells == names:
            report.skip(number, "the row repeats the header")
            titles = None
            continue
        if titles is not None and width > 1:
            if _filled(cells) == 1 and len(titles) < _MOST_TITLES:
                titles.append((number, cells))
                continue
            if _is_header(cells, layout):
                report.skip(number, "the row is in a second table")
                report.skipped["the row is in a second table"] += sum(bool(each and _filled(each)) for _, each in rest)
                return
            yield from _held(titles, width, report)
        titles, report.ends_short = None, len(cells) < width
        if len(cells) == width:
            yield number, cells
        elif padded := _padded(number, cells, width, report):
            yield number, padded
    yield from _held(titles or [], width, report)


def _held(rows: Iterable[Row], width: int, report: FileReport) -> Iterator[Row]:
    """Yield the rows that were held back as possible titles of a second table, except those that are comments."""
    for number, cells in rows:
        if str(cells[0]).startswith("# "):
            report.skip(number, "the line is a comment")
        elif padded := _padded(number, cells, width, report):
            yield number, padded


def _padded(number: int, cells: Sequence[Cell], width: int, report: FileReport) -> Sequence[Cell] | None:
    if str(cells[-1]).lower() == "grand total" and len(cells) == width + 1:  # as Google Analytics 4 marks that row
        report.skip(number, "the row is the total of the others")
        return None
    if not all(map(is_blank, cells[width:])):
        report.skip(number, "the row has more cells than the header: quote text that holds a separator")
        return None
    if width - len(cells) > MAX_PADDING:
        return SparseRow(dict(enumerate(cells)), width)
    return [*cells[:width], *[None] * (width - len(cells))]


def _is_header(cells: Sequence[Cell], layout: Layout) -> bool:
    """Return whether a row has no figure, and has the name of a column where the table has its figures or its text."""
    texts = [cell for cell in cells if not is_blank(cell)]
    if not all(isinstance(cell, str) and not cell.strip()[0].isdecimal() for cell in texts):
        return False
    figures = [at for role, at in layout.columns.items() if role in _FIGURES and at < len(cells) and cells[at]]
    if figures and layout.platform and layout.platform.kind == "searches":
        return True  # a report has only numbers there, and its next table may be of any metric, in any language
    if any(_HEADER_WORDS.intersection(plain_name(cells[at]).split()) for at in figures):
        return True
    return len(texts) > 1 and all(_HEADER_WORDS.issuperset(plain_name(cell).split()) for cell in texts[:2])


def _filled(cells: Sequence[Cell]) -> int:
    return sum(not is_blank(cell) for cell in (cells.filled.values() if type(cells) is SparseRow else cells))
