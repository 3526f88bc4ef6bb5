"""Routes through which a shop sends changes to individual products, without importing its catalogue again."""

import math
import time
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from foretype.admin.context import Collection, Filter
from foretype.ingest.streams.sent_products import Product
from foretype.store import product_updates, products
from foretype.store.product_updates import Update
from foretype.store.workspace import Workspace
from foretype.text import display

MAX_PRODUCTS = 10_000

router = APIRouter(prefix="/api/v1/products", tags=["products"])


class Stored(BaseModel):
    """The reply to a change to products.

    `stored` counts the products in the request, including those to be deleted. `ignored_fields` names any fields that
    Foretype doesn't know, and any link that was dropped because it is not http, https or relative.
    """

    stored: int
    ignored_fields: list[str]


class StoredProduct(BaseModel):
    """A product or variant as it is stored. `in_stock` and `visible` are null if the shop has not said."""

    id: str
    title: str | None
    brand: str | None
    category: str | None
    in_stock: bool | None
    visible: bool | None
    parent: str | None
    url: str | None
    image: str | None
    price: str | None
    was: str | None
    currency: str | None
    sku: list[str]
    sold: float


@router.get("")
def list_products(
    workspace: Collection,
    q: Filter = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    after: Annotated[str, Query(pattern=r"^[^\x00]*$", description="List only products with a later id.")] = "",
) -> list[StoredProduct]:
    """List the stored products and variants in order of id, including those that are hidden or out of stock."""
    with workspace.store.reading() as connection:
        rows = products.page(connection, products.batches(connection, workspace.collection), q, after, limit)
    return [
        StoredProduct(**row._asdict(), sku=(row.skus or "").splitlines(), sold=round(math.expm1(row.weight - 1), 3))
        for row in rows
    ]


@router.post("")
def upsert_products(
    workspace: Collection, body: Product | Annotated[list[Product], Field(max_length=MAX_PRODUCTS)]
) -> Stored:
    """Add, replace or delete products. If any product is invalid, none is stored."""
    return _store(workspace, body if isinstance(body, list) else [body])


@router.delete("/{id:path}")
def delete_product(workspace: Collection, id: str) -> Stored:
    return _store(workspace, [Product.model_validate({"id": id, "deleted": True})])


def _store(workspace: Workspace, given: Sequence[Product]) -> Stored:
    changes = []
    for index, product in enumerate(given):
        try:
            changes.append(product.change())
        except ValueError as error:
            raise HTTPException(400, f"The product at index {index} can't be used: {error}.") from None
    with workspace.store.writing() as connection:
        rows = [row for row, _ in changes]
        product_updates.upsert(connection, workspace.collection, [Update(*each, time.time()) for each in changes])
        workspace.audit(connection, "send products", f"{len(rows):,}: {display(', '.join(row.id for row in rows[:5]))}")
    ignored = {name for product in given for name in (*(product.model_extra or ()), *product.dropped_links())}
    return Stored(
        stored=len(rows), ignored_fields=[display(name.encode(errors="replace").decode()) for name in sorted(ignored)]
    )
