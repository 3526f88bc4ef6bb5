"""Tracks batches of rows, so that an import can take effect atomically and be undone atomically.

An import's rows are first *staged*: written in short transactions, but not yet used. Then one transaction switches the
import on, which makes it *active*. These are the states:

    staged ──► active ──► settled        too old to be undone: see `UNDOABLE`
       └──────────┴─────► dropped        failed or undone; `tidying` deletes its rows later

There are three kinds of row: phrases, searches and products. An import either adds to the earlier imports' rows, or
replaces all their rows of the kinds that it contains. The imports whose rows are still used are said to be *in force*.
For example, if imports A, B and C all have phrases, and only B replaces, then B and C are in force for phrases.

A feed's import is *fed* instead of active. It replaces the feed's own last import and no other, and no other import
replaces it. That last import is kept as *superseded*, so that it comes back if the new one is undone.

A collection also has *live* batches, which are never undone. There is one for each `LiveKind`: trusted events,
browsers' events, products that were sent one by one, the owner's edits, the phrases derived from the catalogue, and the
catalogue's long numbers (see `numbers`). The live batch of the kind "spark" has no rows. It only records that Spark
builds the collection.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, Table, func, insert, select, update

from foretype.common.chunks import in_chunks
from foretype.errors import ForetypeError
from foretype.store import revisions
from foretype.store.bulk import insert_rows
from foretype.store.database import Store
from foretype.store.schema import imports

UNDOABLE = 5  # how many of the latest imports can be undone; a higher number uses more disk space
# An import writes this many rows in each transaction, which makes other writers wait for tens of milliseconds. A larger
# number would make imports faster, but would make other writers wait longer.
ROWS_A_TRANSACTION = 20_000

Kind = Literal["phrases", "searches", "products"]
LiveKind = Literal["events", "browsers", "products", "edits", "catalogue", "numbers", "spark"]


@dataclass(frozen=True)
class Import:
    """One batch of rows, which is either an import or a live batch. `schema.imports` explains the fields."""

    id: int
    state: str
    revision: int
    kinds: str
    replaces: bool
    language: str | None
    files: str
    digest: str
    touched: float
    reference_weight: float | None
    feed: int | None


def history(connection: Connection, collection: str) -> list[Import]:
    """Return the imports that have taken effect in a collection and have not been undone, oldest first."""
    return _select(connection, collection, "active", "settled", "fed")


def in_force(switched_on: Sequence[Import], kind: Kind) -> list[int]:
    """Return the ids of the imports whose rows of this kind are still used. `switched_on` is what `history` returns."""
    having = [batch for batch in switched_on if kind in batch.kinds.split()]
    first = max((at for at, batch in enumerate(having) if batch.replaces), default=0)
    return [batch.id for at, batch in enumerate(having) if at >= first or batch.feed]


def live(connection: Connection, collection: str) -> dict[str, Import]:
    """Return a collection's live batches (those that are not imports), as a dict keyed by `LiveKind`."""
    return {batch.kinds: batch for batch in _select(connection, collection, "live")}


def live_id(connection: Connection, collection: str, kind: LiveKind) -> int:
    """Return the id of the live batch of this kind, creating the batch if necessary. Call it in a write transaction."""
    found = live(connection, collection).get(kind)
    return found.id if found else add(connection, collection, state="live", revision=0, kinds=kind)


def add(connection: Connection, collection: str, **values: Any) -> int:
    """Create a batch and return its id. Its state is "staged" (not yet in use) unless `values` gives another."""
    blank = {"state": "staged", "replaces": False, "files": "", "digest": "", "touched": time.time()}
    statement = insert(imports).values(blank | values | {"collection": collection})
    return int(connection.execute(statement.returning(imports.c.id)).scalar_one())


def change(connection: Connection, import_id: int, **values: Any) -> None:
    connection.execute(update(imports).where(imports.c.id == import_id).values(values))


def notes(connection: Connection, import_id: int) -> bytes:
    return connection.scalar(select(imports.c.notes).where(imports.c.id == import_id)) or b""


def stage(store: Store, import_id: int, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Write rows into a staged batch, in many short transactions. The rows are given without their import id."""
    for chunk in in_chunks(((import_id, *row) for row in rows), ROWS_A_TRANSACTION):
        with store.writing() as connection:
            change_staged(connection, import_id)
            insert_rows(connection, table, chunk)


def change_staged(connection: Connection, import_id: int, **values: Any) -> None:
    """Update a staged batch, and refresh its `touched` time so that `tidying` doesn't take it to be abandoned.

    Raise `ForetypeError` if the batch has already been dropped.
    """
    staged = update(imports).where(imports.c.id == import_id, imports.c.state == "staged")
    if not connection.execute(staged.values(touched=time.time(), **values)).rowcount:
        raise ForetypeError("This import made no progress for so long that its rows were discarded. Run it again.")


def switch_on(
    connection: Connection, collection: str, import_id: int, kinds: Sequence[Kind], feed: int | None = None
) -> None:
    """Make a staged import take effect. If it has no language or reference weight, copy the previous import's."""
    last = next(reversed(history(connection, collection)), None)
    kept = {
        name: func.coalesce(imports.c[name], getattr(last, name, None)) for name in ("language", "reference_weight")
    }
    revisions.set_deleted(connection, collection, False)
    has_products = "products" in kinds
    for batch in _select(connection, collection, "fed", "superseded"):
        if batch.feed == feed:
            change(connection, batch.id, state="superseded" if batch.state == "fed" else "dropped")
            has_products |= "products" in batch.kinds
    revision = revisions.advance(connection, collection, base=True, products=has_products)
    state = "fed" if feed else "active"
    change_staged(connection, import_id, state=state, revision=revision, kinds=" ".join(kinds), feed=feed, **kept)


def drop(store: Store, collection: str, import_id: int) -> None:
    with store.writing() as connection:
        for batch in history(connection, collection):
            if batch.id == import_id:
                _switch_off(connection, collection, batch)
        change(connection, import_id, state="dropped")


def drop_feed(connection: Connection, collection: str, feed: int) -> None:
    """Drop all that a feed has imported."""
    for state in ("superseded", "fed"):
        for batch in _select(connection, collection, state):
            if batch.feed == feed:
                _switch_off(connection, collection, batch)


def undo_last(connection: Connection, collection: str) -> Import | None:
    """Drop the latest import and return it. Return None if there is no import that can still be undone."""
    switched_on = history(connection, collection)
    if not switched_on or switched_on[-1].state == "settled":
        return None
    _switch_off(connection, collection, switched_on[-1])
    return switched_on[-1]


def _switch_off(connection: Connection, collection: str, batch: Import) -> None:
    """Drop a batch that is in use. If it is a feed's, bring back the one that it superseded."""
    change(connection, batch.id, state="dropped")
    earlier = [each for each in _select(connection, collection, "superseded") if each.feed == batch.feed]
    for each in earlier:
        change(connection, each.id, state="fed")
    revisions.advance(
        connection, collection, base=True, products=any("products" in each.kinds for each in (batch, *earlier))
    )


def _select(connection: Connection, collection: str, *states: str) -> list[Import]:
    rows = connection.execute(
        select(*(imports.c[name] for name in Import.__annotations__))
        .where(imports.c.collection == collection, imports.c.state.in_(states))
        .order_by(imports.c.revision)
    )
    return [Import(*row) for row in rows]
