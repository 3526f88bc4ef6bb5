"""A *segment* of the product index: one file, with up to 250,000 products.

A segment is an index file (see `index/format.py`) whose phrases are the products' *terms* (see `text/terms.py`). So a
typed word finds its terms just as it would find phrases, with the same folding, readings and corrections. These further
columns lead from the terms to the products. Terms are numbered in the order of the file's phrases. Products are
numbered best seller first, and then shortest title first.

    term_starts      the position at which each term starts in `tokens`
    suffix_terms     for each of `suffixes`, the number of its term
    suffix_totals    for each of `suffixes`, how many products the terms of all the earlier suffixes have (+1)
    holder_starts    where each *list* starts in `holders` (+1). Each term has a list, and then each category has one.
    holders          the numbers of each list's products, ascending. A long list is left out, and has a bitmap instead.
    list_bitmaps     for each list, 0 or else 1 + the number of its bitmap
    bitmaps          64-bit words. Each bitmap has a bit for every product, and starts on a new word.
    entry_starts     where each product starts in `entries` (+1)
    entries          term << 10 | flags, for each term of a product in order, the title's first. See `_terms.pxd`.
    weights          each product's weight, which grows with its sales, in thousandths
    product_paths    each product's category, as an index into `Notes.paths`
    product_records  the number of each product's record
    record_starts    where each record starts in `records` (+1)
    records          a `Product` for each product, in MessagePack
    id_hashes        `id_hash` of the id of each product and each of its variants, ascending
    id_products      the number of the product that has each of `id_hashes`
    masks            `id_hash` of each product of the base that a fresh segment replaces or removes
    notes            `Notes`, in MessagePack
"""

import re
from functools import lru_cache
from hashlib import blake2b

import msgspec

from foretype.errors import DamagedIndexError
from foretype.index.index import Index

# Shops use these placeholders for a missing brand or category.
NO_NAME = frozenset(
    ["root", "uncategorized", "oem", "generic", "no brand", "nobrand", "none", "n/a", "unbranded", "unknown", "other"]
) | {"-", "không có"}
_LEVELS = re.compile(r" *(?:>+|»|›|\|| / ) *")


class Product(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What a visitor may see of a product. Prices are decimal numbers, such as "39.90"."""

    id: str
    title: str
    brand: str | None = None
    url: str | None = None
    image: str | None = None
    price: str | None = None
    was: str | None = None
    currency: str | None = None


class Listing(msgspec.Struct, gc=False):
    """A product, with everything else that the index needs in order to find it and rank it."""

    product: Product
    category: str | None = None
    weight: float = 1
    # Other text that finds the product: its SKUs, and the words that only its variants' titles have.
    keywords: str | None = None
    variant_ids: tuple[str, ...] = ()


class Notes(msgspec.Struct):
    """What a segment says of its products as a whole."""

    paths: list[str]  # each category as the shop wrote it, such as "Men > Shoes"; "" stands for none
    lists: dict[str, int]  # maps the identity of each path, and of each name in a path, to the number of its list
    name_comes_last: bool  # whether titles end with the name of the thing, as in English (see `units/`)


class Segment:
    """An open segment. Raises `DamagedIndexError` if the file is not one."""

    def __init__(self, terms: Index) -> None:
        self.terms = terms
        try:
            self.notes = msgspec.msgpack.decode(terms.notes, type=Notes)
        except ValueError:
            raise DamagedIndexError("it is not a product index") from None


def id_hash(id: str) -> int:
    """Return the 56-bit number that stands for a product's id in indexes and in stored clicks."""
    return int.from_bytes(blake2b(id.encode(errors="replace"), digest_size=7).digest())


@lru_cache(maxsize=1 << 14)
def levels(category: str | None) -> tuple[str, ...]:
    """Return up to eight names from a category's path: "Men > Shoes" gives "Men" and "Shoes".

    If the category contains ">", a comma is taken to separate two paths, as in "Men > Shoes, Sale > Shoes".
    """
    paths = category.replace(", ", ">") if category and ">" in category else category or ""
    return tuple(level for level in _LEVELS.split(paths) if level and level.lower() not in NO_NAME)[:8]
