"""Iterating over the usable rows of a table, and counting the skipped rows in the file's report."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from foretype.common.progress import Progress
from foretype.ingest.files.body import body
from foretype.ingest.files.cells import is_blank, is_error, to_text
from foretype.ingest.files.columns import ROLES, Layout, plain_name
from foretype.ingest.files.numbers import NumberColumn
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.files.platforms import Header
from foretype.ingest.files.platforms.translation import Getter, Translation
from foretype.ingest.files.report import FileReport
from foretype.ingest.files.tables import Cell, SparseRow, Table

# Analytics reports use these placeholders for an unknown search, or for all the searches that they don't list.
_NOT_SEARCHES = frozenset(["(other)", "(not set)", "(not provided)", "(none)"])
# A row is a spreadsheet's total if its text is one of these, and its figure is at least the sum of the other rows'.
_TOTALS = {
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "tổng",
    "tổng cộng",
    "合計",
    "合计",
    "总计",
    "합계",
    "итого",
}
# In a column with one of these roles, an error such as #N/A is read as an empty cell, so the row is still used.
_DISPENSABLE = {
    "category",
    "readings",
    "url",
    "image",
    "brand",
    "sold",
    "results",
    "price",
    "was",
    "currency",
    "sku",
    "product",
}


class Rows:
    """A table whose columns have been given roles, together with the report on its rows."""

    def __init__(self, table: Table, layout: Layout, options: ImportOptions, progress: Progress) -> None:
        self.table, self._layout, self._decimal, self._progress = table, layout, options.decimal, progress
        platform = layout.platform
        names = {role: table.header[at] for role, at in layout.columns.items()}
        format = table.format or (platform.name if platform else None)
        self.report = FileReport(table.path, layout.kind, table.unit, names, layout.ignored, format)
        self._not_texts = (
            _NOT_SEARCHES.union(platform.not_searches if platform else ()) if layout.kind != "products" else frozenset()
        )
        self.columns, self._getters = layout.columns, None
        self._below: float | None = None  # the sum of the data rows, once a total at the top has needed it
        self._ids_like_totals: set[str] = set()  # the ids, such as "sum", of named products so far
        if platform:
            # A platform's rows are cut down to a cell for each role.
            header = Header([plain_name(name) for name in table.header])
            found = Translation(platform, header, table, layout.chosen, options)
            getters = {role: _getter(at) for role, at in layout.columns.items()}
            getters |= {role: each for role, each in found.getters.items() if role in ROLES[layout.kind]}
            self.columns, self._getters = {role: at for at, role in enumerate(getters)}, list(getters.values())
            self.report.ignored = [name for name in layout.ignored if table.header.index(name) not in found.used]
            self.report.needs_site = found.needs_site and "url" not in getters

    def numbers(self, role: str) -> NumberColumn | None:
        """Return a parser for the numbers in the column that has this role, or None if there is no such column."""
        if role not in self.columns:
            return None
        at = self.source(role if role in self._layout.columns else "price")
        whole = role not in ("weight", "price", "was") or plain_name(self.table.header[at]) == "count"
        return NumberColumn(self.table, at, self._decimal, whole=whole or self._is_report)

    def source(self, role: str) -> int:
        """Return the column of `table` that a role's cells come from, or 0 if they come from no one column."""
        return self._layout.columns.get(role, 0)

    @property
    def _is_report(self) -> bool:
        return self._layout.platform is not None and self._layout.platform.kind == "searches"

    def weighed(
        self, role: str, *, default: float = 1, needs_text: bool = True
    ) -> Iterator[tuple[int, str, float, Sequence[Cell]]]:
        """Yield the row number, text, weight and cells of each usable row.

        The weight is read from the column that has `role`, where a blank cell means 0. If there is no such column,
        every weight is `default`. A row whose weight is not a number is skipped, except in a file of products (where
        `default` is 0): that row gets the weight 0.
        """
        report, text_at, weight_at = self.report, self.columns["text"], self.columns.get(role, 0)
        numbers, total = self.numbers(role), 0.0
        for number, cells in self._without_errors():
            text = cells[text_at] if type(cells[text_at]) is str else to_text(cells[text_at])
            weight = numbers.read(cells[weight_at], number) if numbers else default
            if weight is None and is_blank(cells[weight_at]):
                weight = 0
            elif weight is None and not default:  # keep a product whose sales are not a number, with 0 sales
                report.without_figure, weight = report.without_figure + 1, 0
            if text is None:
                report.skip(number, "the text is a list or an object")
            elif needs_text and not text.strip():
                report.skip(number, "the text is blank")
            elif weight is None:
                report.skip(number, f"the {role} is not a number")
            elif not 0 <= weight < math.inf:
                report.skip(number, f"the {role} is negative or not finite")
            elif text.strip() in self._not_texts:
                report.skip(number, "the row stands for searches that the report doesn't list")
            elif self._is_total(role, text, weight, total, cells):
                report.skip(number, "the row is the total of the others")
            else:
                total += weight
                yield number, text, weight, cells

    def _is_total(self, role: str, text: str, weight: float, above: float, cells: Sequence[Cell]) -> bool:
        """Return whether a row is the total of the others. `above` is the sum of the rows above it."""
        if self.report.kind == "products" and "id" in self.columns:
            # A total has its label as either its name or its id, and leaves the other blank. A variant's row may have
            # no name either, but it shares its id with a named row above it.
            product_id = to_text(cells[self.columns["id"]]) or ""
            if not product_id.strip():
                return _is_total_word(text)
            if _is_total_word(product_id):
                if not text.strip():
                    return product_id not in self._ids_like_totals
                self._ids_like_totals.add(product_id)
        if not (_is_total_word(text) and weight and (numbers := self.numbers(role))):
            return False
        if self.report.used:
            return self.report.used > 1 and weight > above - 0.01
        if self._below is None:
            at, text_at = self.source(role), self.source("text")
            rows = body(self.table.rows(), self.table.header, self._layout, replace(self.report, skipped=Counter()))
            figures = [
                numbers.read(cells[at], number) or 0
                for number, cells in rows
                if not (_is_total_word(its := to_text(cells[text_at]) or "") or its.strip() in self._not_texts)
            ]
            self._below = sum(figures) if len(figures) > 1 else math.inf
        return weight > self._below - 0.01

    def _without_errors(self) -> Iterator[tuple[int, Sequence[Cell]]]:
        """Yield the rows, and deal with spreadsheet errors such as #N/A.

        An error is read as an empty cell if its column's role is in `_DISPENSABLE`. An error in a column with any other
        role causes the row to be skipped.
        """
        used = list(self.columns.values())
        rows = self._progress.track(self.table.rows(), f"Reading {self.table.path.name}")
        for number, cells in body(rows, self.table.header, self._layout, self.report):
            if self._getters:
                cells = [each(cells, number) for each in self._getters]
            for at in used:
                if is_error(cells[at]):
                    break
            else:
                yield number, cells
                continue
            failed = [role for role, at in self.columns.items() if is_error(cells[at])]
            if needed := [role for role in failed if role not in _DISPENSABLE]:
                self.report.skip(number, f"the {needed[0]} is a spreadsheet error, such as #N/A")
            else:
                self.report.emptied.update(failed)
                yield number, SparseRow({at: cells[at] for at in used if not is_error(cells[at])}, len(cells))
        self.report.skipped.update(self.table.passed_over)


def _getter(at: int) -> Getter:
    return lambda cells, _: cells[at]


def _is_total_word(text: str) -> bool:
    return len(text) < 20 and text.strip(" :").lower() in _TOTALS
