"""Applies a platform's description to the rows of its export, and so gives each role one plain cell."""

import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from string import Formatter
from urllib.parse import quote

from foretype.common.times import DAY_SECONDS
from foretype.ingest.files.cells import is_blank, to_text
from foretype.ingest.files.dates import TimeColumn
from foretype.ingest.files.numbers import NumberColumn
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.files.platforms import Categories, Header, Platform, Sale, Source
from foretype.ingest.files.tables import Cell, Table, UnreadableError
from foretype.ingest.products import MAX_NAME_LENGTH, plain_word

Cells = Sequence[Cell]
Getter = Callable[[Cells, int], Cell]  # takes a row's cells and its number


class Hidden(str):
    """The cell for the role `visible` of a product that is hidden. Its text says why."""


class Translation:
    """Builds `getters`, which maps each role to a function that takes the role's cell from a row of an export.

    The roles in `chosen` get no getter, because the owner has named other columns for them.
    """

    def __init__(
        self, platform: Platform, header: Header, table: Table, chosen: Collection[str], options: ImportOptions
    ) -> None:
        self._platform, self._header, self._table, self._site = platform, header, table, options.site
        self._decimal, self._date_format = options.decimal, options.date_format
        self.used = set[int]()  # the columns that are read
        self.needs_site = False  # whether links could have been made if the site were known
        found = {role: getter for role, each in platform.roles.items() if (getter := self._first_of(each))}
        if platform.variants and platform.variants.column in header.columns:
            found["parent"] = self._listed_parent()
        if platform.visible:
            found["visible"] = self._visible(found.get("parent"))
        if "in_stock" in found and platform.always_in_stock:
            found["in_stock"] = self._stock(found["in_stock"], found.get("price"))
        if "category" in found and platform.categories:
            found["category"] = partial(_category, found["category"], platform.categories)
        if (
            "price" in found
            and platform.sale
            and header.first([*platform.sale.price, *platform.sale.amount]) is not None
        ):
            found["price"], found["was"] = self._prices(found["price"], platform.sale)
        if "count" in found and (people := header.first(platform.people)) is not None:
            found["count"] = partial(_limited, options.min_people, found["count"], people, self._numbers(people))
        self.getters = {role: getter for role, getter in found.items() if role not in chosen}

    def _first_of(self, sources: Sequence[str | Source]) -> Getter | None:
        getters = [getter for each in self._header.present(sources) if (getter := self._getter(each))]
        if len(getters) < 2:
            return getters[0] if getters else None

        def first(cells: Cells, number: int) -> Cell:
            return next((cell for getter in getters if not is_blank(cell := getter(cells, number))), None)

        return first

    def _getter(self, source: Source) -> Getter | None:
        if source.template:
            return self._filled(source.template)
        self.used.add(at := self._header.columns[source.column])
        if source.pattern:
            search = re.compile(source.pattern).search
            return lambda cells, _: (found := search((to_text(cells[at]) or "").strip())) and found[1]
        if source.look_up:
            if (column := self._header.columns.get(source.look_up)) is None:
                return None
            wanted = {_text(cells, at) for _, cells in self._table.rows()} - {""}
            id_at = self._header.first(self._platform.roles["id"]) or 0
            ids = {
                name: _text(cells, id_at) for _, cells in self._table.rows() if (name := _text(cells, column)) in wanted
            }
            return lambda cells, _: ids.get(_text(cells, at))
        return lambda cells, _: cells[at]

    def _filled(self, template: str) -> Getter | None:
        names = [name for _, name, _, _ in Formatter().parse(template) if name and name != "site"]
        if not all(name in self._header.columns for name in names):
            return None
        if not self._site:
            self.needs_site = True
            return None
        columns = {name: self._header.columns[name] for name in names}

        def filled(cells: Cells, _: int) -> Cell:
            values = {name: quote(_text(cells, at).lstrip("/"), errors="replace") for name, at in columns.items()}
            return template.format_map(values | {"site": self._site}) if all(values.values()) else None

        return filled

    def _listed_parent(self) -> Getter:
        variants = self._platform.variants
        assert variants
        self.used.add(at := self._header.columns[variants.column])
        id_at, find = self._header.first(self._platform.roles["id"]) or 0, re.compile(variants.pattern).findall
        parents = {id.strip(): _text(cells, id_at) for _, cells in self._table.rows() for id in find(_text(cells, at))}
        hides = self._hiding({variants.hidden_by: self._platform.visible[variants.hidden_by]})
        return lambda cells, _: parents.get(_text(cells, id_at)) if hides(cells) else None

    def _visible(self, parent_of: Getter | None) -> Getter:
        variants, allowed = self._platform.variants, self._platform.visible
        hides = self._hiding(allowed)
        if not (variants and parent_of):
            return lambda cells, _: hides(cells)
        hides_variant = self._hiding({name: each for name, each in allowed.items() if name != variants.hidden_by})
        return lambda cells, number: hides_variant(cells) if parent_of(cells, number) else hides(cells)

    def _hiding(self, allowed: Mapping[str, list[str]]) -> Callable[[Cells], Hidden | None]:
        columns = [
            (self._header.columns[name], {"", *each}) for name, each in allowed.items() if name in self._header.columns
        ]
        self.used.update(at for at, _ in columns)

        def hides(cells: Cells) -> Hidden | None:
            for at, values in columns:
                if plain_word(text := _text(cells, at)) not in values:
                    return hidden_by(self._table.header[at], text)
            return None

        return hides

    def _stock(self, count_of: Getter, price_of: Getter | None) -> Getter:
        columns = self._header.columns
        tests = [
            [(columns[name], values) for name, values in each.items()]
            for each in self._platform.always_in_stock
            if each.keys() <= columns.keys()
        ]
        self.used.update(at for each in tests for at, _ in each)

        def stock(cells: Cells, number: int) -> Cell:
            count = count_of(cells, number)
            if is_blank(count) and (price_of is None or is_blank(price_of(cells, number))):
                return None  # the row only adds a picture
            return any(all(plain_word(_text(cells, at)) in values for at, values in each) for each in tests) or count

        return stock

    def _prices(self, regular_of: Getter, sale: Sale) -> tuple[Getter, Getter]:
        """Return the getters of the price now, and of the price before a reduction."""
        price_of, is_on = self._first_of(sale.price), self._period(sale)
        regular_at = self._header.first(self._platform.roles["price"]) or 0
        amount_at, percent_at = self._header.first(sale.amount), self._header.first(sale.percent)
        numbers = {at: self._numbers(at) for at in (regular_at, amount_at, percent_at) if at is not None}

        def reduced(cells: Cells, number: int) -> Cell:
            found = price_of and price_of(cells, number)
            if is_blank(found) and len(numbers) > 1:
                figures = {at: each.read(cells[at], number) for at, each in numbers.items()}
                regular, amount, percent = (
                    figures.get(-1 if at is None else at) or 0 for at in (regular_at, amount_at, percent_at)
                )
                off = amount or regular * percent / 100
                found = Decimal(f"{regular - off:.2f}") if 0 < off < regular < 1e15 else None
            return None if is_blank(found) or not _HAS_FIGURE(str(found)) or not is_on(cells, number) else found

        return (
            lambda cells, number: reduced(cells, number) or regular_of(cells, number),
            lambda cells, number: reduced(cells, number) and regular_of(cells, number),
        )

    def _period(self, sale: Sale) -> Callable[[Cells, int], bool]:
        """Return a test of whether a row's sale is on now. It isn't if a date can't be read."""
        now, ends = time.time(), []
        for sources in (sale.starts, sale.ends):
            at = self._header.first(sources) or 0
            ends.append(
                (
                    self._first_of(sources),
                    [TimeColumn(self._table, at, each) for each in (self._date_format, sale.dates)],
                )
            )

        def is_on(cells: Cells, number: int) -> bool:
            for is_end, (getter, (clock, usual)) in enumerate(ends):
                if getter and not is_blank(cell := getter(cells, number)):
                    try:
                        moment = clock.read(cell, number)
                    except UnreadableError:
                        moment = usual.read(cell, number)
                        ends[is_end] = getter, [usual, usual]
                    if moment is None or (
                        now >= moment + DAY_SECONDS * (not moment % DAY_SECONDS) if is_end else now < moment
                    ):
                        return False
            return True

        return is_on

    def _numbers(self, at: int) -> NumberColumn:
        self.used.add(at)
        return NumberColumn(self._table, at, self._decimal, whole=self._platform.kind == "searches")


_HAS_FIGURE = re.compile("[1-9]").search  # a sale price of 0 stands for none


@lru_cache(maxsize=256)
def hidden_by(column: str, value: str) -> Hidden:
    return Hidden(f"{column} is {value[:30]!r}")


def category_path(cell: str, form: Categories) -> str:
    """Return a cell's categories as Foretype stores them, with the deepest path last.

    >>> category_path("Root/Men/Tops,Root/Sale,Root", Categories(",", "/", has_root=True))
    'Sale | Men > Tops'
    """
    paths = [[each.strip() for each in _split(path, form.between_levels)] for path in _split(cell, form.between_paths)]
    paths = [[re.sub(r"\\([,;/>])", r"\1", name) for name in path[form.has_root :] if name] for path in paths]
    found = ""
    for path in sorted(filter(None, paths), key=len, reverse=True):
        longer = " > ".join(path) + (found and f" | {found}")
        if not found or (len(longer) <= MAX_NAME_LENGTH and " > ".join(path) not in found):
            found = longer
    return found


def _split(text: str, separators: str) -> list[str]:
    return re.split(rf"(?<!\\)[{re.escape(separators)}]", text) if separators else [text]


_cached_path = lru_cache(maxsize=1 << 12)(category_path)


def _category(getter: Getter, form: Categories, cells: Cells, number: int) -> Cell:
    return _cached_path((to_text(getter(cells, number)) or "")[: 20 * MAX_NAME_LENGTH], form)


def _limited(few: int, count_of: Getter, at: int, numbers: NumberColumn, cells: Cells, number: int) -> Cell:
    """Count each of a `few` people once, so that their repeats can't pass the privacy floor."""
    people = numbers.read(cells[at], number)
    return people if people is not None and people < few else count_of(cells, number)


def _text(cells: Cells, at: int) -> str:
    return (to_text(cells[at]) or "").strip() if at < len(cells) else ""
