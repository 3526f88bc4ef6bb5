"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foretype.ingest.tables.table import ReadOptions, Row, Table, UnreadableError, open_bytes

_BATCH_ROWS = 250_000


def open_parquet(path: Path, options: ReadOptions) -> Table:
    import polars  # a large library, which only this format needs

    @contextmanager
    def reading() -> Iterator[None]:
        try:
            yield
        except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
            cause = str(error).partition("\n")[0]
            raise UnreadableError(path, f"it is not a whole Parquet file ({cause}). Export it again.") from None

    with reading(), open_bytes(path) as file:
        frame = polars.scan_parquet(file.read() if path.suffix.lower() == ".gz" else path.absolute(), glob=False)
        header = frame.collect_schema().names()

    def rows() -> Iterator[Row]:
        start = 0
        with reading():
            while len(batch := frame.slice(start, _BATCH_ROWS).collect()):
                yield from enumerate(batch.iter_rows(), start + 1)
                start += len(batch)

    return Table(path, header, rows, "row")
