"""Collections, and what has changed in them. A revision is a place in one collection's history."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, tuple_

from foretype.store.bulk import upsert_rows
from foretype.store.schema import changes, collections


class Revisions(NamedTuple):
    latest: int = 0
    base: int = 0  # the last change that only a new base can show
    products: int = 0  # the last import of products, or undoing of one


def collection_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(collections.c.name).order_by(collections.c.name)))


def current(connection: Connection, collection: str) -> Revisions:
    row = connection.execute(select(collections).where(collections.c.name == collection)).first()
    return Revisions(*row[1:]) if row else Revisions()


def advance(
    connection: Connection, collection: str, *, base: bool = False, products: bool = False, at_least: int = 0
) -> int:
    before = current(connection, collection)
    now = max(before.latest + 1, at_least)
    upsert_rows(
        connection, collections, [(collection, now, now if base else before.base, now if products else before.products)]
    )
    return now


def mark_changed(connection: Connection, collection: str, phrases: Iterable[tuple[str, str]]) -> int:
    """Note, for the fresh index, that these phrases (key and identity) may have changed."""
    revision, now = advance(connection, collection), time.time()
    upsert_rows(connection, changes, [(collection, key, identity, revision, now) for key, identity in sorted(phrases)])
    return revision


def changed(
    connection: Connection, collection: str, after: int, or_since: float | None = None
) -> list[tuple[str, str]]:
    wanted = changes.c.revision > after
    if or_since is not None:
        wanted |= changes.c.touched >= or_since
    rows = connection.execute(
        select(changes.c.key, changes.c.identity).where(changes.c.collection == collection, wanted)
    )
    return [(key, identity) for key, identity in rows]


def count_changed(connection: Connection, collection: str, after: int) -> int:
    wanted = (changes.c.collection == collection) & (changes.c.revision > after)
    return connection.scalar(select(func.count()).select_from(changes).where(wanted)) or 0


def forget_changes(connection: Connection, collection: str, up_to: int, before: float) -> bool:
    """Some of them. False if none was left."""
    old = (changes.c.revision <= up_to) & (changes.c.touched < before)
    some = select(*changes.primary_key).where(changes.c.collection == collection, old).limit(10_000)
    return bool(connection.execute(delete(changes).where(tuple_(*changes.primary_key).in_(some))).rowcount)
