"""Parsing Parquet files, with arro3 in a child process.

arro3 decodes every column, whether or not the import uses it. So a value that has no Python form, such as a date in the
year 0, becomes an `Unconvertible` cell instead of an error. It matters only if its column is used.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from foretype.ingest.files.tables.confined import ROWS, confined, too_costly
from foretype.ingest.files.tables.packed import open_bytes
from foretype.ingest.files.tables.table import Cell, ReadOptions, Table, UnreadableError

if TYPE_CHECKING:  # arro3 is imported inside functions, because only the child process needs it
    from arro3.core import Array, RecordBatchReader

_BATCH_ROWS = 500  # the number of rows decoded at a time; larger batches are a little faster but take more memory
_LIBRARY = "arro3.io"
_ADVICE = "If you trust it, export it as CSV and import that."


@dataclass(frozen=True)
class Unconvertible:
    """A cell whose value has no Python form. It is not blank, and it is not valid as text, a number or a date."""

    def __repr__(self) -> str:
        return "<unsupported Parquet value>"


def open_parquet(path: Path, options: ReadOptions) -> Table:
    [header] = confined(_header, path, _LIBRARY, _ADVICE)
    return Table(path, header, lambda: enumerate(confined(_rows, path, _LIBRARY, _ADVICE), 1), "row")


def _header(path: Path) -> Iterator[Sequence[str]]:
    """Yield the names of the columns, after checking that the file is whole and doesn't have too many rows.

    arro3 doesn't expose the row count in the file's footer, so the rows are decoded to count them. That takes far less
    time than importing them would.
    """
    with _open(path) as batches:
        header, rows_left = batches.schema.names, ROWS.of(path)
        for batch in batches:
            if (rows_left := rows_left - batch.num_rows) < 0:
                raise too_costly(path, _ADVICE)
    yield header


def _rows(path: Path) -> Iterator[Sequence[Cell]]:
    with _open(path) as batches:
        for batch in batches:
            yield from zip(*map(_cells, batch.columns), strict=True)


@contextmanager
def _open(path: Path) -> Iterator["RecordBatchReader"]:
    """Open a file as batches of rows. An error from arro3, now or while they are read, becomes `UnreadableError`."""
    from arro3.io import read_parquet

    with open_bytes(path) as file:
        source = file.read() if path.suffix.lower() == ".gz" else file
        try:
            try:
                batches = read_parquet(source, batch_size=_BATCH_ROWS)  # type: ignore[arg-type]
            except BaseException as error:
                if not _is_failure(error):
                    raise
                file.seek(0)
                batches = read_parquet(_without_arrow_schema(file.read()), batch_size=_BATCH_ROWS)
            yield batches
        except BaseException as error:
            if isinstance(error, UnreadableError) or not _is_failure(error):
                raise
            cause = str(error).partition("\n")[0]
            raise UnreadableError(path, f"it is not a whole Parquet file ({cause}). Export it again.") from None


def _without_arrow_schema(content: bytes) -> bytes:
    """Return a file with its optional Arrow schema hidden, by renaming the schema's key in the footer.

    arro3 refuses a whole file if that schema has a type that it doesn't know, such as a 128-bit integer. Without the
    schema it uses Parquet's own types: such a column holds bytes, and timestamps that had a time zone are in UTC.
    """
    return b"ARROW:hidden".join(content.rsplit(b"ARROW:schema", 1))


def _is_failure(error: BaseException) -> bool:
    """Return whether arro3 could have raised an error. It raises plain `Exception`, and its panics aren't even that."""
    return isinstance(error, Exception) or type(error).__name__ == "PanicException"


def _cells(column: "Array") -> list[Cell]:
    from arro3.core import DataType

    try:
        if DataType.is_date64(column.type):  # this type counts milliseconds, so it is read as a timestamp
            column = column.cast(DataType.timestamp("ms"))
        cells: list[Cell] = column.to_pylist()  # type: ignore[assignment]  # the stub wrongly says it is an array
        if DataType.is_map(column.type):  # arro3 gives a map as a list of pairs
            return [None if pairs is None else dict(pairs) for pairs in cells]
        return cells
    except (ValueError, OverflowError):  # some values are out of range, so convert each one separately
        if len(column) > 1:
            return [cell for at in range(len(column)) for cell in _cells(column.slice(at, 1))]
    except BaseException as error:
        if not _is_failure(error):
            raise
    return [Unconvertible()] * len(column)
