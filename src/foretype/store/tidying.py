"""Frees disk space, by merging the imports that are too old to undo into one, and by deleting unwanted batches.

Only the last `imports.UNDOABLE` imports can be undone. A batch is unwanted if it is marked as dropped (for example,
because its import was undone or its collection was deleted), or if its import was abandoned.

No step changes the data that a build would read, so tidying can safely be interrupted at any point.
"""

import time

from sqlalchemy import Connection, Table, delete, select, tuple_, update

from foretype.store import imports, phrases, products, schema, searches
from foretype.store.database import Store

ABANDONED_AFTER_SECONDS = 3600  # an unfinished import that writes nothing for this long is discarded

_TABLES = {
    "phrases": [schema.imported_phrases],
    "searches": [schema.searches, schema.traffic],
    "products": [schema.products],
}


def tidy(store: Store, collection: str) -> None:
    """Tidy until nothing is left to do, using short transactions so that other writers get their turn."""
    while True:
        with store.writing() as connection:
            if not (_settle_some(connection, collection) or _delete_dropped(connection)):
                return


def _settle_some(connection: Connection, collection: str) -> bool:
    """Do one step towards merging the imports that are too old to undo. Return False if nothing was left to do."""
    switched_on = [batch for batch in imports.history(connection, collection) if not batch.feed]
    settled = [batch for batch in switched_on if batch.state == "settled"]
    if len(settled) < 2:
        too_old = switched_on[len(settled) : -imports.UNDOABLE]
        for batch in too_old:
            imports.change(connection, batch.id, state="settled")
        return bool(too_old)

    older, newer = settled[:2]
    if newer.replaces:
        if not any(
            _delete_some(connection, table, older.id) for kind in newer.kinds.split() for table in _TABLES[kind]
        ):
            imports.change(connection, newer.id, replaces=False)
        return True
    imports.change(connection, older.id, kinds=" ".join(sorted({*older.kinds.split(), *newer.kinds.split()})))
    if not any(
        rows.move_some(connection, newer.id, older.id, imports.ROWS_A_TRANSACTION)
        for rows in (phrases, searches, products)
    ):
        inherited = {name: getattr(newer, name) for name in ("language", "reference_weight", "files", "digest")}
        imports.change(connection, older.id, **inherited)
        imports.change(connection, newer.id, state="dropped")
    return True


def _delete_dropped(connection: Connection) -> bool:
    """Delete some rows of a dropped or abandoned batch, in any collection. Return False if there is no such batch."""
    table = schema.imports
    abandoned = (table.c.state == "staged") & (table.c.touched < time.time() - ABANDONED_AFTER_SECONDS)
    connection.execute(update(table).where(abandoned).values(state="dropped"))
    dropped = connection.scalar(select(table.c.id).where(table.c.state == "dropped").limit(1))
    if dropped is None:
        return False
    if not any(_delete_some(connection, each, dropped) for tables in _TABLES.values() for each in tables):
        connection.execute(delete(table).where(table.c.id == dropped))
    return True


def _delete_some(connection: Connection, table: Table, import_id: int) -> bool:
    some = select(*table.primary_key).where(table.c.import_id == import_id).limit(imports.ROWS_A_TRANSACTION)
    return bool(connection.execute(delete(table).where(tuple_(*table.primary_key).in_(some))).rowcount)
