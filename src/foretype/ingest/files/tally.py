"""Counts the products of an import. A product and all of its variants count as one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from foretype.store.products import ProductRow


@dataclass
class ProductCounts:
    """How many of an import's products are listed, and why the others are not."""

    listed: int = 0
    out_of_stock: int = 0
    hidden: dict[str, int] = field(default_factory=Counter)  # by the reason, such as "Status is 'draft'"

    @property
    def total(self) -> int:
        return self.listed + self.out_of_stock + sum(self.hidden.values())


class ProductTally:
    """Call `note` for each row as it is read. Then pass the rows, one for each id, through `counted`."""

    def __init__(self) -> None:
        self.counts = ProductCounts()
        self._reasons: dict[str, str] = {}  # why each hidden product is hidden
        self._families: dict[str, bool] = {}  # for each parent, whether one of its variants is on sale

    def note(self, row: ProductRow, hidden_because: str | None) -> None:
        if row.parent:
            self._families[row.parent] = self._families.get(row.parent) or row.is_on_sale
        elif hidden_because:
            self._reasons.setdefault(row.id, hidden_because)

    def counted(self, rows: Iterable[ProductRow]) -> Iterator[ProductRow]:
        for row in rows:
            if not row.parent:
                is_in_stock = self._families.pop(row.id, row.in_stock is not False)
                if row.visible is False:
                    self.counts.hidden[self._reasons.get(row.id, "another row with its id is hidden")] += 1
                else:
                    self._count(is_in_stock)
            yield row
        for is_in_stock in self._families.values():  # these products have no row of their own
            self._count(is_in_stock)

    def _count(self, is_in_stock: bool) -> None:
        self.counts.listed += is_in_stock
        self.counts.out_of_stock += not is_in_stock
