"""Opening the store, bringing its tables up to date, and its two kinds of transaction."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import URL, Connection, Table, create_engine, inspect, text
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from foretype.errors import ForetypeError
from foretype.files import locked
from foretype.store.schema import REVISION

FILE_NAME = "foretype.db"
LOCK_WAIT_SECONDS = 60  # writers keep their transactions far shorter than this

Item = TypeVar("Item")


class StoreError(ForetypeError):
    """The database failed. The transaction under way was undone."""


class DamagedStoreError(StoreError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"The store {path} is damaged ({cause}). Stop any server, and run `foretype restore BACKUP --replace`."
        )


class Store:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / FILE_NAME
        self._turnstile = folder / f"{FILE_NAME}.queue"
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)), creator=self._connect, hide_parameters=True, max_overflow=-1
        )
        with locked(folder / f"{FILE_NAME}.lock"):
            self._migrate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One unchanging view of the store, for however long. It keeps no writer waiting."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """The only writer until it ends, so keep it short. What it wrote is on disk when it returns."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def check(self) -> None:
        """Read the whole database, and raise `StoreError` if it is damaged."""
        with self.reading() as connection:
            verdict = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()
        if verdict != "ok":
            raise DamagedStoreError(self.path, verdict)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA journal_size_limit = 67108864")
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                # Writers queue here, so one that writes batch after batch lets a block in between two of them.
                with locked(self._turnstile) if "IMMEDIATE" in begin else nullcontext():
                    connection.exec_driver_sql(begin)
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise DamagedStoreError(self.path, cause) from error
            raise StoreError(f"The store {self.path} failed: {cause}. {_way_out(cause)}") from error

    def _migrate(self) -> None:
        with self.reading() as connection:
            versioned = inspect(connection).has_table("alembic_version")
            found = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else ""
        if found == REVISION:
            return
        if found > REVISION:
            raise ForetypeError(f"{self.path} was written by a newer Foretype, and is untouched. Upgrade Foretype.")

        from alembic import command, config  # slow to import, and seldom needed

        setup = config.Config()
        setup.set_main_option("script_location", "foretype.store:migrations")
        with self.writing() as connection:
            setup.attributes["connection"] = connection
            command.upgrade(setup, "head")


def insert_rows(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Insert whole rows, as tuples in the table's order: several times faster than as dictionaries."""
    connection.exec_driver_sql(str(table.insert().compile(connection)), [tuple(row) for row in rows])


def upsert_rows(connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
    """`insert_rows`, replacing any row that has the same primary key."""
    statement = insert(table)
    others = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    upsert = statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=others)
    if rows:
        connection.exec_driver_sql(str(upsert.compile(connection)), [tuple(row) for row in rows])


def in_chunks(values: Iterable[Item], size: int = 500) -> Iterator[list[Item]]:
    """Lists short enough for an IN clause."""
    remaining = iter(values)
    return iter(lambda: list(islice(remaining, size)), [])


def _way_out(cause: BaseException | None) -> str:
    name = getattr(cause, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return "The disk may be full: free some space and try again. Nothing stored earlier is lost."
    if name.startswith("SQLITE_BUSY"):
        return "Another program is holding it: close that, and try again."
    return "Check that this user may write to its folder."
