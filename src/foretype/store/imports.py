"""Imports as batches: staged in short transactions, switched on at once, and undone at once.

    staged ──► active ──► settled        the oldest, once there are more than UNDOABLE; it can't be undone
       └──────────┴─────► dropped        its rows wait for `tidy`

Only active and settled imports count, and of those only the last that replaces, and the ones after it.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Table, delete, func, insert, select, tuple_, update

from foretype.errors import ForetypeError
from foretype.store import phrases
from foretype.store.database import Store, insert_rows
from foretype.store.schema import collections, imported_phrases, imports

UNDOABLE = 5
ROWS_A_TRANSACTION = 20_000  # tens of milliseconds: the longest that another writer waits for an import
ABANDONED_AFTER_SECONDS = 3600  # a staged import that has not grown for this long was killed


@dataclass(frozen=True)
class Import:
    id: int
    state: str
    replaces: bool
    language: str | None
    files: str
    digest: str


def revision(connection: Connection, collection: str) -> int:
    return connection.scalar(select(collections.c.revision).where(collections.c.name == collection)) or 0


def collection_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(collections.c.name).order_by(collections.c.name)))


def history(connection: Connection, collection: str) -> list[Import]:
    """The imports that are switched on, oldest first."""
    rows = connection.execute(
        select(*(imports.c[name] for name in Import.__annotations__))
        .where(imports.c.collection == collection, imports.c.state.in_(["active", "settled"]))
        .order_by(imports.c.revision)
    )
    return [Import(*row) for row in rows]


def in_force(switched_on: Sequence[Import]) -> Sequence[Import]:
    return switched_on[max((at for at, batch in enumerate(switched_on) if batch.replaces), default=0) :]


def begin(store: Store, collection: str, *, replaces: bool, language: str | None, files: str, digest: str) -> int:
    with store.writing() as connection:
        values = {"replaces": replaces, "language": language, "files": files, "digest": digest}
        statement = insert(imports).values(collection=collection, state="staged", touched=time.time(), **values)
        return int(connection.execute(statement.returning(imports.c.id)).scalar_one())


def stage(store: Store, import_id: int, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    remaining = iter(rows)
    while chunk := [(import_id, *row) for row in islice(remaining, ROWS_A_TRANSACTION)]:
        with store.writing() as connection:
            _change_staged(connection, import_id)
            insert_rows(connection, table, chunk)


def switch_on(store: Store, collection: str, import_id: int) -> None:
    """An import that names no language keeps the collection's."""
    with store.writing() as connection:
        earlier = history(connection, collection)
        language = func.coalesce(imports.c.language, earlier[-1].language if earlier else None)
        _change_staged(
            connection, import_id, state="active", revision=_next_revision(connection, collection), language=language
        )


def drop(store: Store, collection: str, import_id: int) -> None:
    with store.writing() as connection:
        if any(batch.id == import_id for batch in history(connection, collection)):
            _next_revision(connection, collection)
        _set_state(connection, [import_id], "dropped")


def undo_last(store: Store, collection: str) -> Import | None:
    with store.writing() as connection:
        switched_on = history(connection, collection)
        if not switched_on or switched_on[-1].state != "active":
            return None
        _set_state(connection, [switched_on[-1].id], "dropped")
        _next_revision(connection, collection)
        return switched_on[-1]


def tidy(store: Store, collection: str) -> None:
    """Give back the room that old imports take. No step changes what is in force, so it may stop anywhere."""
    while True:
        with store.writing() as connection:
            if not (_settle_some(connection, collection) or _delete_some(connection)):
                return


def _settle_some(connection: Connection, collection: str) -> bool:
    switched_on = history(connection, collection)
    active = [batch for batch in switched_on if batch.state == "active"]
    settled = [batch for batch in switched_on if batch.state == "settled"]
    if len(settled) > 1:
        older, newer = settled[:2]
        if newer.replaces:
            _set_state(connection, [older.id], "dropped")
        elif not phrases.move_some(connection, newer.id, older.id, ROWS_A_TRANSACTION):
            carried = {"language": newer.language, "files": newer.files, "digest": newer.digest}
            connection.execute(update(imports).where(imports.c.id == older.id).values(carried))
            _set_state(connection, [newer.id], "dropped")
        return True
    _set_state(connection, [batch.id for batch in active[:-UNDOABLE]], "settled")
    return len(active) > UNDOABLE


def _delete_some(connection: Connection) -> bool:
    abandoned = (imports.c.state == "staged") & (imports.c.touched < time.time() - ABANDONED_AFTER_SECONDS)
    connection.execute(update(imports).where(abandoned).values(state="dropped"))
    dropped = connection.scalar(select(imports.c.id).where(imports.c.state == "dropped").limit(1))
    if dropped is None:
        return False
    table = imported_phrases
    some = select(*table.primary_key).where(table.c.import_id == dropped).limit(ROWS_A_TRANSACTION)
    if not connection.execute(delete(table).where(tuple_(*table.primary_key).in_(some))).rowcount:
        connection.execute(delete(imports).where(imports.c.id == dropped))
    return True


def _change_staged(connection: Connection, import_id: int, **values: Any) -> None:
    staged = update(imports).where(imports.c.id == import_id, imports.c.state == "staged")
    if not connection.execute(staged.values(touched=time.time(), **values)).rowcount:
        raise ForetypeError("This import was paused for so long that it was cleared away. Run it again.")


def _set_state(connection: Connection, ids: Sequence[int], state: str) -> None:
    connection.execute(update(imports).where(imports.c.id.in_(ids)).values(state=state))


def _next_revision(connection: Connection, collection: str) -> int:
    number = revision(connection, collection) + 1
    if number == 1:
        connection.execute(insert(collections).values(name=collection, revision=number))
    else:
        connection.execute(update(collections).where(collections.c.name == collection).values(revision=number))
    return number
