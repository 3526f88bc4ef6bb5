"""Lists the collections and tracks their revisions. A revision is a counter that goes up with each change."""

from typing import NamedTuple

from sqlalchemy import Connection, select, update

from foretype.store.bulk import upsert_rows
from foretype.store.schema import collections


class Revisions(NamedTuple):
    """A collection's current revision, and the revisions at which certain kinds of change last happened."""

    latest: int = 0
    base: int = 0  # the revision of the last change that needs a new base, because the fresh index can't show it
    products: int = 0  # the revision at which an import of products was last made or undone
    erased: int = 0  # the revision of the last erasure; older snapshots must be deleted or rewritten
    is_deleted: bool = False
    wording: int = 0  # the revision at which a sent product last went on sale, went off sale or changed its text


def every(connection: Connection) -> dict[str, Revisions]:
    """Return the revisions of every collection, including deleted ones, in order of name."""
    return {row[0]: Revisions(*row[1:]) for row in connection.execute(select(collections).order_by(collections.c.name))}


def collection_names(connection: Connection) -> list[str]:
    return [name for name, each in every(connection).items() if not each.is_deleted]


def current(connection: Connection, collection: str) -> Revisions:
    row = connection.execute(select(collections).where(collections.c.name == collection)).first()
    return Revisions(*row[1:]) if row else Revisions()


def advance(
    connection: Connection,
    collection: str,
    *,
    base: bool = False,
    products: bool = False,
    erased: bool = False,
    wording: bool = False,
    at_least: int = 0,
) -> int:
    """Add 1 to a collection's revision, or raise it to `at_least` if that is higher. Return the new revision.

    If `base`, `products`, `erased` or `wording` is true, the field of that name in `Revisions` is set to the new
    revision too. An erasure needs a new base, so `erased` implies `base`. A collection that doesn't exist yet is
    created.
    """
    before = current(connection, collection)
    now = max(before.latest + 1, at_least)
    marks = (
        now if is_due else old for old, is_due in zip(before[1:4], (base or erased, products, erased), strict=True)
    )
    upsert_rows(
        connection, collections, [(collection, now, *marks, before.is_deleted, now if wording else before.wording)]
    )
    return now


def waive_base(connection: Connection, collection: str, before: Revisions) -> None:
    """Record that the change which directly followed `before` needs no new base, unless a later change does."""
    ours = (collections.c.name == collection) & (collections.c.base_revision == before.latest + 1)
    connection.execute(update(collections).where(ours).values(base_revision=before.base))


def set_deleted(connection: Connection, collection: str, is_deleted: bool) -> None:
    connection.execute(update(collections).where(collections.c.name == collection).values(is_deleted=is_deleted))
