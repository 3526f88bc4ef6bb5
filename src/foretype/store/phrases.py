"""Imported phrases. A later import replaces a phrase's weight, and whichever other parts its file had columns for."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from msgspec import json
from sqlalchemy import Connection, delete, func, literal, select

from foretype.chunks import in_chunks
from foretype.index import Phrase
from foretype.store.bulk import insert_or_merge, look_up, streamed
from foretype.store.schema import imported_phrases as table

PARTS = ("readings", "categories", "data")

_COLUMNS = [column for column in table.c if column.name != "import_id"]


def to_row(identity: str, phrase: Phrase, given: Collection[str]) -> tuple[Any, ...]:
    """The row for a phrase from files that had columns for the `given` parts."""
    if not given:
        return identity, phrase.text, phrase.weight, None, None, None
    parts = (json.encode(getattr(phrase, part)).decode() if part in given else None for part in PARTS)
    return identity, phrase.text, phrase.weight, *parts


def read(
    connection: Connection, import_ids: Sequence[int], only: Sequence[str] | None = None
) -> Iterator[tuple[str, Phrase]]:
    """Each identity, in order, and its phrase as these imports, oldest first, leave it."""
    wanted = [select(*_COLUMNS).where(table.c.import_id == number).order_by(table.c.identity) for number in import_ids]
    streams = [
        streamed(connection, each) if only is None else look_up(connection, each, table.c.identity, only)
        for each in wanted
    ]
    held: Sequence[Any] | None = None
    for row in heapq.merge(*streams, key=itemgetter(0)):
        if held is None:
            held = row
        elif held[0] == row[0]:
            held = [older if newer is None else newer for older, newer in zip(held, row, strict=True)]
        else:
            yield _from_row(*held)
            held = row
    if held is not None:
        yield _from_row(*held)


def remove(connection: Connection, import_id: int, identities: Iterable[str]) -> None:
    for chunk in in_chunks(identities):
        connection.execute(delete(table).where(table.c.import_id == import_id, table.c.identity.in_(chunk)))


def move_some(connection: Connection, newer: int, older: int, count: int) -> bool:
    """Fold some of an import's rows into the import before it. False if none was left."""
    some = select(table.c.identity).where(table.c.import_id == newer).order_by(table.c.identity).limit(count)
    last = connection.scalar(select(func.max(some.subquery().c.identity)))
    if last is None:
        return False
    moved = (table.c.import_id == newer) & (table.c.identity <= last)
    copy = insert_or_merge(connection, table).from_select(list(table.c), select(literal(older), *_COLUMNS).where(moved))
    merged = {name: func.coalesce(copy.excluded[name], table.c[name]) for name in ("text", "weight", *PARTS)}
    connection.execute(copy.on_conflict_do_update(index_elements=list(table.primary_key), set_=merged))
    connection.execute(delete(table).where(moved))
    return True


def _from_row(
    identity: str, text: str, weight: float, readings: str | None, categories: str | None, data: str | None
) -> tuple[str, Phrase]:
    if text == identity:
        identity = text  # one string in memory, not two
    return identity, Phrase(
        text,
        weight,
        json.decode(readings) if readings else (),
        json.decode(categories) if categories else (),
        json.decode(data) if data else None,
    )
