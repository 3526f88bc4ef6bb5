"""Stores products, which are either imported from files or sent one by one (see `product_updates`).

Several batches may have a row for the same product id. The row with the highest revision is the *current* one, whether
it was imported or sent. A product and its variants form a *family*, which has the id of the variants' parent.
"""

import heapq
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, delete, exists, func, or_, select

from foretype.common.chunks import in_chunks
from foretype.common.times import DAY_SECONDS
from foretype.store import imports
from foretype.store.bulk import look_up, streamed, upsert_rows
from foretype.store.schema import imports as batch
from foretype.store.schema import product_changes
from foretype.store.schema import products as table

# A deleted product's text is remembered for this long, so that searches for it are not suggested meanwhile.
REMEMBERED_SECONDS = 180 * DAY_SECONDS


class ProductRow(NamedTuple):
    """A product, or a variant of one, as it is stored."""

    id: str
    title: str | None = None
    brand: str | None = None
    category: str | None = None
    weight: float = 1  # 1 + the natural logarithm of (1 + the number sold)
    in_stock: bool | None = None  # here and in `visible`, None means that the shop didn't say, and counts as True
    visible: bool | None = None
    deleted: float | None = None  # when the product was deleted, or was left out by `import --replace`
    parent: str | None = None
    skus: str | None = None  # separated by line breaks
    url: str | None = None
    image: str | None = None
    price: str | None = None
    was: str | None = None
    currency: str | None = None

    @property
    def is_on_sale(self) -> bool:
        return self.in_stock is not False and self.visible is not False and not self.deleted

    @property
    def family(self) -> str:
        return self.parent or self.id


def batches(connection: Connection, collection: str) -> list[int]:
    """Return the ids of the batches that hold a collection's current products.

    The imports come first, followed by the batch of products that were sent through the admin API or Kafka.
    """
    sent = imports.live(connection, collection).get("products")
    return imports.in_force(imports.history(connection, collection), "products") + ([sent.id] if sent else [])


def families(
    connection: Connection, import_ids: Sequence[int], ids: Collection[str] | None = None
) -> Iterator[list[ProductRow]]:
    """Yield the current rows of each family, or only of the families that have these `ids`, in order of their ids."""
    rows = _current(import_ids, *ProductRow._fields)
    plain, variants = rows.where(table.c.parent.is_(None)), rows.where(table.c.parent.is_not(None))
    found: list[Iterable[Any]]
    if ids is None:
        found = [
            streamed(connection, plain.order_by(table.c.id)),
            streamed(connection, variants.order_by(table.c.parent, table.c.id)),
        ]
    else:
        found = [
            sorted(chain(*(look_up(connection, wanted, column, some).all() for some in in_chunks(ids))), key=order)
            for wanted, column, order in (
                (plain, table.c.id, lambda row: (row.id,)),
                (variants, table.c.parent, lambda row: (row.parent, row.id)),
            )
        ]
    alone, of_parents = (map(ProductRow._make, each) for each in found)
    if (first := next(of_parents, None)) is None:
        return ([row] for row in alone)
    merged = heapq.merge(alone, chain([first], of_parents), key=lambda row: row.family)
    return (list(family) for _, family in groupby(merged, lambda row: row.family))


def read(connection: Connection, import_ids: Sequence[int], ids: Collection[str]) -> dict[str, ProductRow]:
    """Return the current row of each of these ids that has one."""
    wanted = _current(import_ids, *ProductRow._fields)
    return {
        row.id: ProductRow(*row) for some in in_chunks(ids) for row in look_up(connection, wanted, table.c.id, some)
    }


def page(connection: Connection, import_ids: Sequence[int], containing: str, after: str, size: int) -> list[ProductRow]:
    """Return up to `size` products and variants with ids after `after`, that have the words in id, title or SKUs."""
    wanted = _current(import_ids, *ProductRow._fields).where(table.c.deleted.is_(None), table.c.id > after)
    for word in containing.split()[:10]:
        columns = table.c.id, table.c.title, table.c.skus
        spellings = {word, word.lower(), word.capitalize()}  # SQLite ignores the case of only A to Z
        wanted = wanted.where(or_(*(each.icontains(text, autoescape=True) for each in columns for text in spellings)))
    return [ProductRow(*row) for row in connection.execute(wanted.order_by(table.c.id).limit(size))]


def texts(connection: Connection, import_ids: Sequence[int]) -> Iterable[tuple[str, str, str | None]]:
    """Return the id, title and SKUs of each product and variant that has not been deleted."""
    wanted = _current(import_ids, "id").add_columns(func.coalesce(table.c.title, ""), table.c.skus)
    return streamed(connection, wanted.where(table.c.deleted.is_(None)))


def count(connection: Connection, import_ids: Sequence[int], up_to: int | None = None) -> int:
    """Return how many products and variants are on sale, counting no further than `up_to`."""
    wanted = _current(import_ids, "id").where(
        table.c.in_stock.is_not(False), table.c.visible.is_not(False), table.c.deleted.is_(None)
    )
    return connection.scalar(select(func.count()).select_from(wanted.limit(up_to).subquery())) or 0


def left_out(connection: Connection, import_ids: Sequence[int], replacement: int) -> Iterator[ProductRow]:
    """Yield, marked as deleted, each product of the imports `import_ids` that the import `replacement` lacks."""
    new, now = table.alias(), time.time()
    wanted = _current(import_ids, *ProductRow._fields).where(
        ~exists().where(new.c.import_id == replacement, new.c.id == table.c.id),
        table.c.title.is_not(None),
        func.coalesce(table.c.deleted, now) > now - REMEMBERED_SECONDS,
    )
    return (ProductRow(*row)._replace(deleted=row.deleted or now) for row in streamed(connection, wanted))


def changed(connection: Connection, collection: str, after: int, limit: int | None = None) -> list[str]:
    """Return the ids of the families in which a product was sent after a revision, but no more than `limit` ids."""
    wanted = (product_changes.c.collection == collection) & (product_changes.c.revision > after)
    return list(connection.scalars(select(product_changes.c.id).where(wanted).limit(limit)))


def last_sent(connection: Connection) -> defaultdict[str, int]:
    """Map each collection to the revision at which a product was last sent to it, or to 0 if none has been."""
    live = select(batch.c.collection, batch.c.revision).where(batch.c.state == "live", batch.c.kinds == "products")
    return defaultdict(int, connection.execute(live).all())


def forget_changes(connection: Connection, collection: str, up_to: int) -> None:
    old = (product_changes.c.collection == collection) & (product_changes.c.revision <= up_to)
    connection.execute(delete(product_changes).where(old))


def move_some(connection: Connection, newer: int, older: int, count: int) -> bool:
    """Move up to `count` products from the import `newer` into the import `older`. Return False if `newer` had none."""
    rows = connection.execute(select(table).where(table.c.import_id == newer).order_by(table.c.id).limit(count)).all()
    if rows:
        upsert_rows(connection, table, [(older, *row[1:]) for row in rows])
        connection.execute(delete(table).where(table.c.import_id == newer, table.c.id <= rows[-1].id))
    return bool(rows)


def _current(import_ids: Sequence[int], *columns: str) -> Select[*tuple[Any, ...]]:
    """Return a query for some columns of each product's current row."""
    wanted = select(*(table.c[name] for name in columns)).where(table.c.import_id.in_(import_ids))
    if len(import_ids) < 2:
        return wanted
    other = table.alias()
    later = (other.c.revision > table.c.revision) | (other.c.revision == table.c.revision) & (
        other.c.import_id > table.c.import_id
    )
    return wanted.where(~exists().where(other.c.import_id.in_(import_ids), other.c.id == table.c.id, later))
