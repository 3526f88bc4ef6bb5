"""Describes the exports of shop platforms and of analytics tools. Each is a TOML file in this folder.

To add one, copy the nearest file. `Platform` explains the keys. A column is named as `plain_name` gives it, and a name
also matches a column that has a note in brackets after it, so "categories" matches "Categories (x,y,z...)".
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import msgspec

from foretype.store.imports import Kind

_DECORATION = re.compile(r"^g |\s*\(.*\)$|\s*[*#]$")  # as in "g:price", "Active (0/1)" and "Name *"


class Source(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """One place to take a role's value from. A plain string in its place is short for a `column`."""

    column: str = ""
    pattern: str = ""  # if given, the value is what this regular expression's group finds in the column
    # If given, the cell refers to another row by what that row has in this column, such as its SKU. The value is then
    # that row's id.
    look_up: str = ""
    template: str = ""  # used instead of a column, as in "{site}/products/{handle}". Every field must have a value.


class Sale(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """The columns that reduce a price, perhaps for a time. The role `price` is then the regular price."""

    price: list[str] = []
    amount: list[str] = []  # how much is taken off
    percent: list[str] = []
    starts: list[str | Source] = []
    ends: list[str | Source] = []
    # The order, such as "mdy", in which the platform writes a date like 1/2/24. It is used if the file leaves a doubt.
    dates: str | None = None


class Categories(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """How a cell lists a product's categories. A backslash before a separator makes it part of a name."""

    between_paths: str = ""  # each of these characters separates two paths
    between_levels: str = ">"
    has_root: bool = False  # whether each path starts with a level that shoppers never see


class Variants(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """How a product's row lists its variants, in an export whose variants don't name their parent."""

    column: str
    pattern: str  # each match's group is the id of a variant
    hidden_by: str  # the column of `visible` that hides a variant as a product of its own. Such a row stays a variant.


class Platform(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """How to read one platform's export. In a list of values, "1" and "0" stand for any spelling of yes and no."""

    name: str
    kind: Kind
    recognised_by: list[list[str]]  # a file is this platform's if it has all the columns of any one of these lists
    # Each role takes the first of its sources that has a value. A role that is not here is found by its usual names.
    roles: dict[str, list[str | Source]]
    unless: list[str] = []  # a file that has one of these columns is not this platform's
    # A product is hidden if one of these columns has a value that is not listed for it. An empty cell hides nothing.
    visible: dict[str, list[str]] = {}
    # A product is in stock whatever its count, if each column of one of these tables has one of the listed values.
    always_in_stock: list[dict[str, list[str]]] = []
    sale: Sale | None = None
    categories: Categories | None = None
    variants: Variants | None = None
    people: list[str] = []  # the columns that say how many people made a search, if `count` counts repeats too
    not_searches: list[str] = []  # texts that stand for the rest of a report


class Header:
    """A table's columns, as a platform names them."""

    def __init__(self, plain: Sequence[str]) -> None:
        named = [(name, at) for at, name in enumerate(plain)]
        self.columns = dict(reversed([*named, *((_DECORATION.sub("", name), at) for name, at in named)]))

    def platform(self) -> Platform | None:
        """Return the platform whose export has these columns, or None. Of several, the one that names the most wins."""
        matches = (
            (len(names), each)
            for each in platforms()
            for names in each.recognised_by
            if all(name in self.columns for name in names) and self.columns.keys().isdisjoint(each.unless)
        )
        return max(matches, key=lambda match: match[0], default=(0, None))[1]

    def present(self, sources: Sequence[str | Source]) -> list[Source]:
        """Return the sources that are templates, or whose columns the table has."""
        every = [Source(each) if isinstance(each, str) else each for each in sources]
        return [each for each in every if each.template or each.column in self.columns]

    def first(self, sources: Sequence[str | Source]) -> int | None:
        return next((self.columns[each.column] for each in self.present(sources) if each.column), None)


@cache
def platforms() -> list[Platform]:
    found = sorted(
        (each for each in files(__name__).iterdir() if each.name.endswith(".toml")), key=lambda each: each.name
    )
    return [msgspec.convert(tomllib.loads(each.read_text("utf-8")), Platform) for each in found]
