"""Parquet files of every usual column type and layout are read. Polars writes most of them, and is the reference."""

import gzip
import io
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from support import bombs

from foretype.ingest.files.tables import ReadOptions, UnreadableError, confined, open_table
from foretype.ingest.files.tables.parquet import Unconvertible

MOMENTS = [datetime(2023, 10, 29, 1, 30, 0, 123456, UTC), datetime(1969, 12, 31, 23, 59, 59, 999999, UTC)]
INTEGERS = [pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64]
COLUMNS = [
    pl.Series(["áo thun", ""]),
    pl.Series(["lamp", "lid"], dtype=pl.Categorical),
    pl.Series(["lamp", "lid"], dtype=pl.Enum(["lid", "lamp"])),
    *(pl.select(kind.min().append(kind.max())).to_series() for kind in INTEGERS),
    *(pl.Series([1.1, float("nan")], dtype=kind) for kind in (pl.Float16, pl.Float32, pl.Float64)),
    pl.Series([Decimal("-1.50"), Decimal("0.05")], dtype=pl.Decimal(9, 2)),
    pl.Series([Decimal("1234567890123456789012345678.0123456789"), Decimal(0)], dtype=pl.Decimal(38, 10)),
    pl.Series([True, False]),
    pl.Series([date(1, 1, 1), date(9999, 12, 31)]),
    pl.Series([time(0), time(23, 59, 59, 5)]),
    pl.Series([timedelta(days=3), timedelta(microseconds=-1)]),
    *(
        pl.Series(MOMENTS).cast(pl.Datetime(unit, zone))
        for unit in ("ms", "us", "ns")
        for zone in (None, "UTC", "Europe/Paris")
    ),
    pl.Series([["lamp", None], []]),
    pl.Series([["a", "b"], ["c", "d"]], dtype=pl.Array(pl.String, 2)),
    pl.Series([{"name": "lamp", "sizes": [1, 2]}, {"name": None, "sizes": None}]),
    pl.Series([None, None]),
    pl.Series([b"\xff\0", b""]),
]
MANY = pl.DataFrame({"text": [f"lamp {n}" for n in range(1234)], "weight": range(1234)})


def by_polars(columns, **options):
    out = io.BytesIO()
    pl.DataFrame(columns).write_parquet(out, **options)
    return out.getvalue()


def by_arro3(columns):
    out = io.BytesIO()
    write_parquet(Table.from_pydict(columns), out)
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.parquet"):
        (tmp_path / name).write_bytes(content)
        table = open_table(tmp_path / name, ReadOptions(len))
        return table.header, [cells for _, cells in table.rows()]

    return read


def test_each_column_type_gives_the_values_that_were_written(read):
    frame = pl.DataFrame({f"c{at}": column.extend_constant(None, 1) for at, column in enumerate(COLUMNS)})
    header, rows = read(by_polars(frame))
    assert header == frame.columns
    # Comparing each value's `repr` also checks its type, time zone and number of decimals.
    assert [list(map(repr, row)) for row in rows] == [list(map(repr, row)) for row in frame.rows()]


def test_types_that_only_other_writers_use(read):
    text, day = Array(["lamp"], DataType.string()), Array([86_400], DataType.int64())
    columns = [
        (text, "lamp"),
        (text.cast(DataType.large_string()), "lamp"),
        (text.cast(DataType.string_view()), "lamp"),
        (text.cast(DataType.dictionary(DataType.int8(), DataType.string())), "lamp"),
        (text.cast(DataType.binary_view()), b"lamp"),
        (day.cast(DataType.timestamp("s")), datetime(1970, 1, 2)),
        (day.cast(DataType.timestamp("s", tz="+05:30")), datetime(1970, 1, 2, tzinfo=UTC)),
        (Array([86_400_000], DataType.int64()).cast(DataType.date64()), datetime(1970, 1, 2)),
    ]
    _, rows = read(by_arro3({f"c{at}": column for at, (column, _) in enumerate(columns)}))
    assert rows == [tuple(cell for _, cell in columns)]


@pytest.mark.parametrize("compression", ["uncompressed", "snappy", "zstd", "gzip", "lz4", "brotli"])
def test_each_compression_with_several_row_groups(read, compression):
    assert read(by_polars(MANY, compression=compression, row_group_size=300)) == (MANY.columns, MANY.rows())


def test_a_gzipped_file(read):
    assert read(gzip.compress(by_polars(MANY)), "in.parquet.gz") == (MANY.columns, MANY.rows())


@pytest.mark.parametrize("frame", [MANY.clear(), pl.DataFrame()], ids=["no rows", "no columns"])
def test_an_empty_table(read, frame):
    assert read(by_polars(frame)) == (frame.columns, [])


def test_a_value_out_of_range_leaves_the_rest_of_its_column(read):
    _, rows = read(by_polars({"day": pl.Series([1, -719_200, None]).cast(pl.Date)}))
    assert rows == [(date(1970, 1, 2),), (Unconvertible(),), (None,)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: by_polars({"text": ["lamp"], "other": pl.Series([1], dtype=pl.Int128)}),
        lambda: by_polars({"text": ["lamp"], "other": pl.Series([-719_200]).cast(pl.Date)}),
        lambda: by_arro3(
            {
                "text": Array(["lamp"], DataType.string()),
                "other": Array([1], DataType.int64()).cast(DataType.timestamp("us", tz="Mars/Olympus")),
            }
        ),
    ],
    ids=["128-bit integer", "year 0", "unknown time zone"],
)
def test_an_unused_column_that_cannot_be_converted_does_not_stop_the_import(foretype, make):
    foretype.load(make(), "--kind", "phrases", name="in.parquet")
    assert foretype.texts() == ["lamp"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[:-20],
        lambda whole: whole[:100] + whole[-1000:],
        lambda whole: whole[:4] + b"\xff" * 100 + whole[104:],
    ],
    ids=["no bytes", "no end", "no middle", "overwritten page"],
)
def test_a_damaged_file_is_refused(read, damage):
    with pytest.raises(UnreadableError, match=r"in\.parquet: it is not a whole Parquet file \(.+\)\. Export it again"):
        read(damage(by_polars(MANY)))


@pytest.mark.parametrize("has_proc", {confined._HAS_PROC, False})
def test_memory_is_limited_while_a_batch_is_decoded(tmp_path, monkeypatch, has_proc):
    """Opening the file sends only its header to the parent, so the limit on output can't be what refuses it."""
    monkeypatch.setattr(confined, "_HAS_PROC", has_proc)
    monkeypatch.setattr(confined, "MEMORY_BYTES", confined.Allowance(20e6, 0))
    path = Path(tmp_path, "in.parquet")
    path.write_bytes(bombs.parquet("x" * 400_000, 1000))
    with pytest.raises(UnreadableError, match="far more cells or text"):
        open_table(path, ReadOptions(len))
