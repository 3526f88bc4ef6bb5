"""Rows of a table as phrases."""

from collections.abc import Iterator, Sequence

from foretype.index import Phrase, PhraseSet
from foretype.index.phrases import UnusablePhraseError
from foretype.ingest.cells import to_list, to_text
from foretype.ingest.columns import Layout, plain_name
from foretype.ingest.numbers import NumberColumn
from foretype.ingest.report import FileReport
from foretype.ingest.tables import Cell, Table
from foretype.progress import Progress

_PART_OF_ROLE = {"readings": "readings", "category": "categories", "url": "data", "image": "data"}


def parts_given(layout: Layout) -> set[str]:
    return {part for role, part in _PART_OF_ROLE.items() if role in layout.columns}


def read_phrases(table: Table, layout: Layout, decimal: str | None, into: PhraseSet, progress: Progress) -> FileReport:
    columns = layout.columns
    report = FileReport(table.path, table.unit, {r: table.header[at] for r, at in columns.items()}, layout.ignored)
    text_at, weight_at, has_parts = columns["text"], columns.get("weight"), bool(parts_given(layout))
    whole = weight_at is not None and plain_name(table.header[weight_at]) == "count"
    weights = NumberColumn(table, weight_at or 0, decimal, whole=whole)

    for number, cells in _whole_rows(table, report, progress):
        text = to_text(cells[text_at])
        weight = 1 if weight_at is None else weights.read(cells[weight_at], number)
        if weight is None and weight_at is not None and _is_blank(cells[weight_at]):
            weight = 0
        if text is None:
            report.skip(number, "the text is a list or an object")
        elif weight is None:
            report.skip(number, "the weight is not a number")
        else:
            try:
                into.add(_with_parts(text, weight, cells, columns) if has_parts else Phrase(text, weight))
                report.used += 1
            except UnusablePhraseError as error:
                report.skip(number, error.reason)
    return report


def _whole_rows(table: Table, report: FileReport, progress: Progress) -> Iterator[tuple[int, Sequence[Cell]]]:
    """Rows with a cell for each column. Empty rows are passed over, as a reader's eye would."""
    header, width = list(table.header), len(table.header)
    for number, cells in progress.track(table.rows(), f"Reading {table.path.name}"):
        if len(cells) != width:
            if not all(map(_is_blank, cells[width:])):
                report.skip(number, "the row has more cells than the header: quote text that holds a separator")
                continue
            cells = [*cells[:width], *[None] * (width - len(cells))]
        if _is_blank(cells[0]) and all(map(_is_blank, cells)):
            continue
        if width > 1 and cells == header:
            report.skip(number, "the row repeats the header")
        else:
            yield number, cells


def _is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _with_parts(text: str, weight: float, cells: Sequence[Cell], columns: dict[str, int]) -> Phrase:
    given = {role: cells[at] for role, at in columns.items()}
    data = {role: value for role in ("url", "image") if (value := (to_text(given.get(role)) or "").strip())}
    return Phrase(text, weight, to_list(given.get("readings")), to_list(given.get("category")), data or None)
