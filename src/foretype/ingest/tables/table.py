"""What every reader gives, and what they share."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from foretype.errors import ForetypeError

HEADER_SEARCH_ROWS = 30  # titles and notes that may stand above the header

Cell = Any  # text, or whatever the format has: a number, a date, a list, None
Row = tuple[int, Sequence[Cell]]


class UnreadableError(ForetypeError):
    def __init__(self, place: object, problem: str) -> None:
        super().__init__(f"{place}: {problem}")


@dataclass(frozen=True)
class ReadOptions:
    known_columns: Callable[[Sequence[str]], int]  # how many of these names mean something; 0 without a text column
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


@dataclass(frozen=True)
class Table:
    path: Path
    header: Sequence[str]
    rows: Callable[[], Iterator[Row]]  # each call starts from the top
    unit: str  # what the rows' numbers count

    def place(self, number: int) -> str:
        return f"{self.path}, {self.unit} {number:,}"


def find_header(top: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Which of a file's first rows is its header: the first that names a text column, unless that is a lone title."""
    scores = [options.known_columns(row) for row in top]
    first = next((at for at, score in enumerate(scores) if score), None)
    if first is not None and sum(map(bool, top[first])) == 1:
        return next((at for at, score in enumerate(scores) if score > 1), first)
    return first


def widest(top: Iterable[Sequence[str]]) -> Sequence[str]:
    """The likeliest header of a file that has none that we know, to name its columns in a message."""
    return max(top, key=lambda row: sum(map(bool, row)), default=[])


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(path, f"it is not a whole gzip file ({error}). Copy or download it again.") from None
