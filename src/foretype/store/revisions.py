"""Collections. A revision is a place in one collection's history."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from foretype.store.bulk import upsert_rows
from foretype.store.schema import collections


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
