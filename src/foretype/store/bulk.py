"""Reads and writes many rows at once, in the fastest way that each database offers."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from msgspec import json
from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    CursorResult,
    Executable,
    Select,
    Table,
    cast,
    func,
    literal,
    select,
    true,
)
from sqlalchemy.dialects import postgresql, sqlite

from foretype.common.chunks import in_chunks

_SQLITE_ROWS = 500  # one statement inserts this many rows, which takes half as long as a statement for each
# On PostgreSQL, an upsert of at least this many rows goes through COPY and a temporary table, because that is faster.
_COPY_FROM_ROWS = 20
_COPY_TYPES = {str: "text", bytes: "bytea", int: "int8", float: "float8", bool: "bool"}


def streamed(connection: Connection, statement: Executable) -> CursorResult[*tuple[Any, ...]]:
    """Run a query and fetch its rows as the caller iterates, so that they need not all fit in memory."""
    return connection.execute(statement, execution_options={"yield_per": 4096})


def look_up(
    connection: Connection, wanted: Select[*tuple[Any, ...]], column: ColumnElement[Any], values: Collection[str]
) -> CursorResult[*tuple[Any, ...]]:
    """Return the rows of the query `wanted` whose `column` equals one of the `values`. The column must be indexed."""
    if _is_sqlite(connection):
        return connection.execute(wanted.where(column.in_(values)))
    # Force one index look-up for each value, in sorted order. With a plain IN, outdated statistics can make
    # PostgreSQL's planner think that a batch (the rows of one import or live stream) is still small, and scan all of it
    # on every call. The values are sent as JSON, which is several times faster than sending an array.
    listed = literal(json.encode(sorted(values)).decode())
    given = func.json_array_elements_text(cast(listed, JSON)).table_valued("value")
    found = wanted.where(column == given.c.value).offset(0).lateral()
    return connection.execute(select(found).select_from(given).join(found, true()))


def insert_or_merge(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """Return a SQLite or PostgreSQL INSERT, on which the caller can call `on_conflict_do_update` to make an upsert."""
    return sqlite.insert(table) if _is_sqlite(connection) else postgresql.insert(table)


def insert_rows(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows, given as tuples in the table's column order. Tuples insert several times faster than dicts."""
    if _is_sqlite(connection):
        marks = f"({', '.join('?' * len(table.c))})"
        for some in in_chunks(rows, _SQLITE_ROWS):
            values = ", ".join([marks] * len(some))
            connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES {values}", tuple(chain.from_iterable(some)))
    else:
        _copy(connection, table, table.name, rows)


def upsert_rows(connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
    """Insert rows as `insert_rows` does, but replace any existing row that has the same primary key."""
    if not rows:
        return
    primary_key = ", ".join(f'"{column.name}"' for column in table.primary_key)
    others = ", ".join(f'"{column.name}" = excluded."{column.name}"' for column in table.c if not column.primary_key)
    replacing = f"ON CONFLICT ({primary_key}) DO UPDATE SET {others}"
    if _is_sqlite(connection) or len(rows) < _COPY_FROM_ROWS:
        marks = ", ".join(["?" if _is_sqlite(connection) else "%s"] * len(table.c))
        connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({marks}) {replacing}", list(map(tuple, rows)))
        return
    id_of, staged = itemgetter(*(at for at, column in enumerate(table.c) if column.primary_key)), f"new_{table.name}"
    connection.exec_driver_sql(f"CREATE TEMPORARY TABLE IF NOT EXISTS {staged} (LIKE {table.name} INCLUDING STORAGE)")
    _copy(connection, table, staged, {id_of(row): row for row in rows}.values())
    connection.exec_driver_sql(f"INSERT INTO {table.name} SELECT * FROM {staged} {replacing}; TRUNCATE {staged}")


def _copy(connection: Connection, like: Table, name: str, rows: Iterable[Sequence[Any]]) -> None:
    """Load rows with PostgreSQL's binary COPY into the table `name`, which has the same columns as `like`."""
    driver: Any = connection.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(f"COPY {name} FROM STDIN (FORMAT binary)") as copy:
        copy.set_types([_COPY_TYPES[column.type.python_type] for column in like.c])
        for row in rows:
            copy.write_row(row)


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"
