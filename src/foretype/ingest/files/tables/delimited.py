"""Parsing CSV with any of the usual separators, and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from foretype.ingest.files.tables.table import (
    HEADER_SEARCH_ROWS,
    ReadOptions,
    Row,
    Table,
    UnreadableError,
    find_header,
    likely_header,
    numbered,
)
from foretype.ingest.files.tables.text import MAX_LINE_LENGTH, lines

SEPARATORS = ",\t;|"
_SAMPLED_LINES = 30
MAX_COLUMNS = 16_384  # the same limit as Excel's
# A quoted TSV cell can continue for at most this many more lines. If it has not closed by then, its opening quote is
# taken as an ordinary character.
_MAX_LINES_IN_CELL = 100

# A spreadsheet runs a cell that starts with = + - or @ as a formula, so an export puts an apostrophe before the cell,
# and an import removes it. The pattern also matches after leading apostrophes, so the text '=1 is exported as ''=1 and
# imported as '=1 again.
FORMULA = re.compile("'*[-=+@＝＋－＠]")
_TSV_CELL = re.compile(r'"((?:[^"]|"")*)"(?=\t|\Z)|([^\t]*)')


class _Record(NamedTuple):
    """One of a file's first rows, split into cells at `separator`."""

    separator: str
    cells: list[str]
    end: int  # the number of the row's last line, counting from 1


def open_delimited(path: Path, options: ReadOptions) -> Table:
    """Open a CSV or TSV file.

    If no header is recognised, the returned table has no rows. Its header is then a guess, made by `likely_header`,
    which the caller quotes in its error message.
    """
    top = top_lines(path, options)
    if options.is_numbered:
        return _without_header(path, top, options)
    if table := with_header(path, top, options):
        return table
    candidates = (
        _record(path, top, at, each).cells for at in range(min(len(top), _SAMPLED_LINES)) for each in SEPARATORS
    )
    if options.known_columns(header := likely_header(candidates)):
        raise UnreadableError(
            path,
            "its first row seems to be data, so it has no header. Add one, or number the columns and say what the rows "
            "are, as in --column text=1 --column weight=2 --kind phrases.",
        )
    return Table(path, header, lambda: iter(()), "line")


def top_lines(path: Path, options: ReadOptions) -> list[str]:
    """Return the file's first lines: enough to find the header, even if its quoted cells span several lines."""
    return list(islice(lines(path, options.encoding), HEADER_SEARCH_ROWS + _MAX_LINES_IN_CELL))


def _without_header(path: Path, top: list[str], options: ReadOptions) -> Table:
    """Open a file whose columns are known by number. Its separator is the one that most lines have, tabs first."""
    sample = [line for line in top[:_SAMPLED_LINES] if line.strip()]
    separator = max("\t;|,", key=lambda each: sum(each in line for line in sample))
    width = max((len(_record(path, top, at, separator).cells) for at in range(len(top))), default=0)
    records = _tab_separated if separator == "\t" else _quoted
    return Table(path, numbered(width), lambda: _unguarded(records(path, options, 0, separator)), "line")


def with_header(path: Path, top: list[str], options: ReadOptions) -> Table | None:
    """Find the header and the separator in the file's first lines. Return the table, or None if there is no header."""
    found: list[_Record] = []
    while (start := found[-1].end if found else 0) < min(len(top), HEADER_SEARCH_ROWS):
        candidates = (_record(path, top, start, separator) for separator in SEPARATORS)
        found.append(max(candidates, key=lambda record: (options.known_columns(record.cells), len(record.cells) > 1)))
        # Stop early, unless the file starts with a comment. Only such reports have more rows above their header.
        if len(found) == _SAMPLED_LINES and not top[0].lstrip('"').startswith("#"):
            break
    at = find_header([record.cells for record in found], options)
    if at is None:
        return None
    separator, header, end = found[at]
    records = _tab_separated if separator == "\t" else _quoted
    # Don't split the lines of a one-column file at commas. In some countries Excel doesn't quote a cell that contains a
    # comma, so splitting would cut such a phrase in two.
    if len(header) == 1:
        return Table(path, header, lambda: _unguarded(_single_column(path, options, end)), "line")
    return Table(path, header, lambda: _unguarded(records(path, options, end, separator)), "line")


def _record(path: Path, top: list[str], start: int, separator: str) -> _Record:
    """Parse the row that starts at `top[start]`. If its quotes are malformed, parse that one line leniently."""
    for text_lines, strict in ((top[start : start + _MAX_LINES_IN_CELL], True), (top[start : start + 1], False)):
        parser = csv.reader(text_lines, delimiter=separator, strict=strict, skipinitialspace=True)
        try:
            cells = next(parser, [])
        except csv.Error:
            continue
        if len(cells) > MAX_COLUMNS:
            raise UnreadableError(
                f"{path}, line {start + 1}", f"it has over {MAX_COLUMNS:,} columns. Put each row on a line of its own."
            )
        return _Record(separator, [cell.strip() for cell in cells], start + parser.line_num)
    return _Record(separator, [], start + 1)


def _unguarded(rows: Iterator[Row]) -> Iterator[Row]:
    """Yield the rows with each escaped formula restored: the cell "'=1+1", as an export writes it, becomes "=1+1"."""
    for number, cells in rows:
        if "'" in "".join(cells):
            cells = [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in cells]
        yield number, cells


def _quoted(path: Path, options: ReadOptions, skip: int, separator: str) -> Iterator[Row]:
    """Yield the rows that follow the first `skip` lines, using the quoting rules of CSV."""
    csv.field_size_limit(MAX_LINE_LENGTH)
    body = islice(lines(path, options.encoding), skip, None)
    parser = csv.reader(body, delimiter=separator, strict=True, skipinitialspace=True)
    number = skip + 1
    try:
        for cells in parser:
            yield number, cells
            number = skip + parser.line_num + 1
    except csv.Error:
        raise UnreadableError(
            f"{path}, line {number:,}",
            'a cell opens with a quote (") and does not end with one. Put the whole cell in quotes, and double the '
            'quotes inside it: """Big"" mug".',
        ) from None


def _single_column(path: Path, options: ReadOptions, skip: int) -> Iterator[Row]:
    return ((number, [" ".join(cells)]) for number, cells in _tab_separated(path, options, skip, "\t"))


def _tab_separated(path: Path, options: ReadOptions, skip: int, separator: str) -> Iterator[Row]:
    """Yield the rows of a TSV file that follow the first `skip` lines.

    Spreadsheets quote cells in TSV, but most other programs don't. So a cell is taken as quoted only if it both starts
    and ends with a quote, and any quotes inside it are doubled.
    """
    body = islice(enumerate(lines(path, options.encoding), 1), skip, None)
    ahead: deque[tuple[int, str]] = deque()
    while entry := (ahead.popleft() if ahead else next(body, None)):
        number, line = entry
        if '"' not in line:
            yield number, line.rstrip("\r\n").split(separator)
            continue
        while (last := line.rpartition("\t")[2]).startswith('"') and '"' not in last[1:].replace('""', ""):
            ahead.extend(islice(body, _MAX_LINES_IN_CELL - len(ahead)))
            rest = re.match(r'(?:[^"\t]|"")*"(?=[\t\r\n]|\Z)', "".join(text for _, text in ahead))
            if rest is None:
                break
            closed = len(line) + rest.end()
            while len(line) < closed:
                line += ahead.popleft()[1]
        yield number, _tsv_cells(line.rstrip("\r\n"))


def _tsv_cells(record: str) -> list[str]:
    cells, at = [], 0
    while at <= len(record) and (cell := _TSV_CELL.match(record, at)):
        cells.append(cell[2] if cell[1] is None else cell[1].replace('""', '"'))
        at = cell.end() + 1
    return cells
