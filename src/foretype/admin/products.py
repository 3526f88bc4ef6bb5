"""Products, one by one, as a shop's catalogue changes."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from foretype.admin.context import Collection
from foretype.control.workspace import Workspace
from foretype.ingest.products import MAX_NAME_LENGTH, product_row
from foretype.store import products
from foretype.store.products import ProductRow
from foretype.text import display

MAX_PRODUCTS = 10_000

router = APIRouter(prefix="/api/v1/products", tags=["products"])


class Product(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str | int
    name: str | None = Field(None, validation_alias=AliasChoices("name", "title"))
    brand: str | None = None
    category: str | list[str] | None = Field(None, description="A name, or a path such as Men > Shoes.")
    sold: float = Field(0, ge=0, allow_inf_nan=False)
    in_stock: bool = Field(True, validation_alias=AliasChoices("in_stock", "inStock"))
    deleted: bool = False


class Stored(BaseModel):
    stored: int
    ignored_fields: list[str]


@router.post("")
def upsert_products(
    workspace: Collection, body: Product | Annotated[list[Product], Field(max_length=MAX_PRODUCTS)]
) -> Stored:
    """Add, replace or delete products. All are stored, or none."""
    return _store(workspace, body if isinstance(body, list) else [body])


@router.delete("/{id:path}")
def delete_product(workspace: Collection, id: str) -> Stored:
    return _store(workspace, [Product.model_validate({"id": id, "deleted": True})])


def _store(workspace: Workspace, given: Sequence[Product]) -> Stored:
    rows = []
    for index, product in enumerate(given):
        try:
            rows.append(_row(product))
        except ValueError as error:
            raise HTTPException(400, f"The product at index {index} can't be used: {error}.") from None
    with workspace.store.writing() as connection:
        products.upsert(connection, workspace.collection, rows)
        workspace.audit(connection, "send products", f"{len(rows):,}: {', '.join(row.id for row in rows[:5])}")
    ignored = {name for product in given for name in product.model_extra or ()}
    return Stored(
        stored=len(rows), ignored_fields=[display(name.encode(errors="replace").decode()) for name in sorted(ignored)]
    )


def _row(product: Product) -> ProductRow:
    id = str(product.id).strip()
    if not 0 < len(id) <= MAX_NAME_LENGTH or not id.isprintable():
        raise ValueError(f"the id must be 1 to {MAX_NAME_LENGTH} printable characters")
    if product.deleted or not product.in_stock:
        return ProductRow(id)
    if product.name is None:
        raise ValueError('it has no name. To delete it, send "deleted": true')
    category = " > ".join(product.category) if isinstance(product.category, list) else product.category
    return product_row(id, product.name, product.brand, category, product.sold, True)
