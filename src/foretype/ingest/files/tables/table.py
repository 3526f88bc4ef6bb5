"""The table that every file parser returns, and the options and helpers that the parsers share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, overload

from foretype.errors import ForetypeError
from foretype.store.imports import Kind

# The header must be within this many rows of the top. A title, notes or a report's table of days can come first.
HEADER_SEARCH_ROWS = 400
# A row that is shorter than the header is padded with up to this many empty cells. A row that would need more padding
# becomes a `SparseRow` instead, to save memory.
MAX_PADDING = 100

is_figure = re.compile(r"[-+]?\d[\d.,]*").fullmatch

Cell = Any  # a string, or any other value that the format has, such as a number, a date, a list or None
Row = tuple[int, Sequence[Cell]]  # the row's number in the file, and its cells


class SparseRow(Sequence[Cell]):
    """A row of a very wide table, which stores only its filled cells. Every other cell reads as None."""

    def __init__(self, filled: Mapping[int, Cell], width: int) -> None:
        self.filled, self._columns = filled, range(width)

    def __len__(self) -> int:
        return len(self._columns)

    @overload
    def __getitem__(self, at: int) -> Cell: ...
    @overload
    def __getitem__(self, at: slice) -> list[Cell]: ...
    def __getitem__(self, at: int | slice) -> Cell:
        if isinstance(at, slice):
            return [self.filled.get(column) for column in self._columns[at]]
        return self.filled.get(self._columns[at])


class UnreadableError(ForetypeError):
    """An error that stops a file from being imported. Its message starts with the file, and the line if known."""

    def __init__(self, place: object, problem: str) -> None:
        super().__init__(f"{place}: {problem}")


@dataclass(frozen=True)
class ReadOptions:
    """The options that a parser needs to open a file."""

    # Given a possible header, this returns how many of its columns have a role, or 0 if it has no text column.
    known_columns: Callable[[Sequence[str]], int]
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    kind: Kind | None = None  # what the owner says that the rows are
    is_mapped: bool = False  # whether the owner has said which column has the text
    is_numbered: bool = False  # whether it was given by number. The columns are then named "1", "2" and so on.
    parameter: str | None = None  # the query parameter that has the search, in an access log


@dataclass(frozen=True)
class Table:
    """An opened file: its header, and a function that iterates over its rows."""

    path: Path
    header: Sequence[str]
    rows: Callable[[], Iterator[Row]]  # each call starts again from the first row
    unit: str  # what messages call a row of this file: "line", "row" or "record"
    # A parser that recognises a well-known format sets the next two fields.
    format: str | None = None  # what to call the format, such as "an access log"
    kind: Kind | None = None
    # How many rows the parser left out for each reason, in the last whole pass over `rows`.
    passed_over: Counter[str] = field(default_factory=Counter)

    def place(self, number: int, column: int) -> str:
        """Return the location of a cell, for an error message."""
        return f"{self.path}, {self.unit} {number:,}, column {' '.join(self.header[column].split())}"


def find_header(top: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Return the index of the header among a file's first rows, or None if there is none.

    The header is normally the first row that names a text column, unless it is a data row that happens to have a word
    such as "search". If that row has only one filled cell, it may be a title, so a later row with several recognised
    names is preferred.
    """
    scores = [0 if _is_data(top, at, options) else options.known_columns(row) for at, row in enumerate(top)]
    first = next((at for at, score in enumerate(scores) if score), None)
    if first is not None and _filled(top[first]) == 1:
        return next((at for at, score in enumerate(scores) if score > 1), first)
    return first


def likely_header(top: Iterable[Sequence[str]]) -> Sequence[str]:
    """Return the first of the widest rows, which is the best guess at the header when none is recognised."""
    return max(
        top, key=lambda row: len(row) - next((at for at, cell in enumerate(row[::-1]) if cell), len(row)), default=[]
    )


def numbered(width: int) -> list[str]:
    return [str(number) for number in range(1, width + 1)]


def _is_data(top: Sequence[Sequence[str]], at: int, options: ReadOptions) -> bool:
    """Return whether a row is data: it has a figure, or it is as wide as the rows directly above it."""
    row, above = top[at], top[max(0, at - 2) : at]
    has_figure = any(map(is_figure, row))
    if options.known_columns(row) > 1:
        return has_figure and bool(above) and _filled(above[-1]) > 1
    is_in_table = bool(above) and all(_filled(each) >= _filled(row) for each in above)
    return (has_figure and not options.is_mapped) or (is_in_table and (_filled(row) > 1 or len(above) > 1))


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))
