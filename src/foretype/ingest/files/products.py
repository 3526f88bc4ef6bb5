"""Reading products from the rows of a catalogue file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

from foretype.common.links import MAX_URL_LENGTH, is_safe_link
from foretype.ingest.files.cells import is_blank, to_list, to_text
from foretype.ingest.files.platforms.translation import Hidden, hidden_by
from foretype.ingest.files.rows import Rows
from foretype.ingest.files.tables import Cell
from foretype.ingest.files.tally import ProductTally
from foretype.ingest.prices import currency_of, read_price
from foretype.ingest.products import is_hiding_status, is_in_stock, is_visible, product_row, skus_of
from foretype.learn.catalogue.listings import joined
from foretype.store.products import ProductRow

# A function that reads one cell, given the row's number and the product's fields so far, and adds to those fields.
_Reader = Callable[[Cell, int, dict[str, Any]], None]


def read_products(rows: Rows, tally: ProductTally) -> Iterator[ProductRow]:
    """Yield the product or variant in each usable row.

    A row needs no title if it is a variant: if it has a parent, or has the same id as the row before it. Nor does a
    row that hides a product.
    """
    columns, report, last_id = rows.columns, rows.report, None
    id_at, brand_at, category_at = columns.get("id"), columns.get("brand"), columns.get("category")
    readers = [(columns[role], read) for role, read in _Fields(rows).readers().items() if role in columns]
    for number, title, sold, cells in rows.weighed("sold", default=0, needs_text=False):
        try:
            id, fields = None if id_at is None else (to_text(cells[id_at]) or "").strip(), dict[str, Any]()
            for at, read in readers:
                if not is_blank(cells[at]):
                    read(cells[at], number, fields)
            if not title.strip():
                if not (id and (id == last_id or "parent" in fields or "visible" in fields)):
                    raise ValueError("the text is blank")
                title = ""
            hidden_because = fields.pop("visible", None)
            fields["visible"] = False if hidden_because else None
            brand = None if brand_at is None else to_text(cells[brand_at])
            row = product_row(
                id, title, brand, None if category_at is None else _category(cells[category_at]), sold, **fields
            )
        except ValueError as error:
            report.skip(number, str(error))
            continue
        last_id, report.used = id, report.used + 1
        tally.note(row, hidden_because)
        yield row


def one_for_each_id(ordered: Iterable[ProductRow]) -> Iterator[ProductRow]:
    """Join the rows that have the same id, which must be adjacent. They are variants of one product."""
    for _, same in groupby(ordered, itemgetter(0)):
        first, *others = same
        yield _joined([first, *others]) if others else first


def _joined(rows: Sequence[ProductRow]) -> ProductRow:
    # Exports often describe a product in its first row only, and add rows that hold just another picture. Such a row
    # says nothing about the stock, so it counts as in stock only if no row does say.
    is_stated, is_hidden = any(row.in_stock is not None for row in rows), any(row.visible is False for row in rows)
    variants = [row._replace(in_stock=row.in_stock or not is_stated, visible=None) for row in rows]
    whole = next((row for row in variants if row.title and row.in_stock), None)
    return joined(variants, whole)._replace(id=rows[0].id, parent=rows[0].parent, visible=not is_hidden)


class _Fields:
    """Reads the optional cells of a file's rows. A price or a link that can't be used is reported, and left empty."""

    def __init__(self, rows: Rows) -> None:
        self._report, self._numbers = rows.report, {role: rows.numbers(role) for role in ("in_stock", "price", "was")}

    def readers(self) -> dict[str, _Reader]:
        """Return the reader for each role. The currency comes before the prices, which depend on it."""
        return {
            "in_stock": self._stock,
            "visible": partial(self._hide, "visible", lambda text: not is_visible(text)),
            "status": partial(self._hide, "status", is_hiding_status),
            "parent": self._parent,
            "sku": lambda cell, _, fields: fields.update(skus=skus_of(to_list(cell))),
            "currency": self._currency,
            **{role: partial(self._price, role) for role in ("price", "was")},
            **{role: partial(self._link, role) for role in ("url", "image")},
        }

    def _stock(self, cell: Cell, number: int, fields: dict[str, Any]) -> None:
        count = stock.read(cell, number) if (stock := self._numbers["in_stock"]) else None
        fields["in_stock"] = is_in_stock(str(cell) if count is None else count)

    def _hide(self, role: str, hides: Callable[[str], bool], cell: Cell, _: int, fields: dict[str, Any]) -> None:
        """If a cell hides the product, set the field `visible` to the reason."""
        if isinstance(cell, Hidden):
            fields["visible"] = cell
        elif hides(str(cell)):
            fields["visible"] = hidden_by(self._report.columns[role], str(cell))

    def _parent(self, cell: Cell, number: int, fields: dict[str, Any]) -> None:
        if (parent := (to_text(cell) or "").strip()) not in ("", "0"):  # many shops write 0 for no parent
            fields["parent"] = parent

    def _currency(self, cell: Cell, number: int, fields: dict[str, Any]) -> None:
        try:
            fields["currency"] = currency_of(str(cell))
        except ValueError as error:
            self._report.leave_empty(number, str(error))

    def _price(self, role: str, cell: Cell, number: int, fields: dict[str, Any]) -> None:
        column = self._numbers[role]
        assert column
        if "price" in fields and fields["price"] is None:
            return  # the price was unreadable, and the old price must not be shown in its place
        try:
            fields[role], fields["currency"] = read_price(cell, fields.get("currency"), column.decimal_mark)
        except ValueError as error:
            advice = ". Give --decimal" if "decimals" in str(error) else ""
            self._report.leave_empty(number, f"the {'old ' * (role == 'was')}price {error}{advice}")
            fields[role] = None

    def _link(self, role: str, cell: Cell, number: int, fields: dict[str, Any]) -> None:
        link = (cell if isinstance(cell, str) and not cell.startswith("[") else "".join(to_list(cell)[:1])).strip()
        if is_safe_link(link):
            fields[role] = link
        elif link:
            reason = f"the {role} is not an http, https or relative link of up to {MAX_URL_LENGTH:,} characters"
            self._report.leave_empty(number, reason)


def _category(cell: Cell) -> str | None:
    """Return a product's category. A list, such as ["Men", "Shoes"], becomes the path "Men > Shoes"."""
    return cell if isinstance(cell, str) and not cell.startswith("[") else " > ".join(to_list(cell))
