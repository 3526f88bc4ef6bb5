"""The checks that a product must pass, whether it comes from a file, the admin API or Kafka."""

import html
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from foretype.common.long_texts import short
from foretype.index.phrases import MAX_PHRASE_LENGTH
from foretype.store.products import ProductRow
from foretype.text import display, identity

# The most characters in a product's id, brand or category. A longer id is refused, but a longer brand or category is
# cut to this length.
MAX_NAME_LENGTH = 200
MAX_SKUS = 200  # a product keeps at most this many SKUs

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\*\*+")
_COUNT = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_SKU_SEPARATORS = re.compile("[,;\n]")
_YES = {"true", "t", "yes", "y", "on", "x", "ja", "oui", "wahr", "có", "vrai", "verdadero", "vero", "waar", "истина"}
_NO = {"false", "f", "no", "n", "off", "nein", "non", "falsch", "không", "faux", "falso", "onwaar", "ложь"}
# For stock and for visibility, these are the words that mean yes and the words that mean no, besides `_YES` and `_NO`.
_WORDS = {
    "stock": (
        {
            "in stock",
            "instock",
            "available",
            "preorder",
            "backorder",
            "pre-order",
            "available for order",
            "limited availability",
            "build to order",
            "còn hàng",
        },
        {"out of stock", "outofstock", "sold out", "unavailable", "discontinued", "hết hàng"},
    ),
    "visibility": (
        {"visible", "published", "publish", "active", "enabled", "live", "public", "search", "catalog, search"},
        {
            "hidden",
            "unpublished",
            "draft",
            "archived",
            "inactive",
            "disabled",
            "private",
            "unlisted",
            "pending",
            "trash",
            "deleted",
        },
    ),
}


def product_row(
    id: str | None, title: str | None, brand: str | None, category: str | None, sold: float, **more: Any
) -> ProductRow:
    """Return a product as it is stored. Raises `ValueError`, with the reason, if it can't be used.

    `more` has other fields of `ProductRow`. A product with no id gets the identity of its title as its id. A product
    that is not on sale is stored even if its title can't be used, because it must not stay on sale.
    """
    for each in (id, more.get("parent")):
        if each:
            _check_id(each)
    try:
        title = title and _title(title)
    except ValueError:
        if not id or ProductRow(id, **more).is_on_sale:
            raise
        title = None
    id = id or short(identity(title or ""))
    if not id:
        raise ValueError("the title is blank")
    return ProductRow(id, title or None, _name(brand), _name(category), 1 + math.log1p(sold), **more)


def is_in_stock(stock: str | float) -> bool:
    """Return whether a count, or a word such as "yes" or "sold out", means that a product is in stock.

    Raises `ValueError` if the text is neither a number nor a known word.

    >>> [is_in_stock(each) for each in (3, "0", "In Stock", False)]
    [True, False, True, False]
    """
    return _says_yes(stock, "stock") if isinstance(stock, str) else stock > 0


def is_visible(given: str | float) -> bool:
    """Return whether a value such as "yes", "published" or "draft" means that a product may be shown."""
    return _says_yes(given, "visibility") if isinstance(given, str) else given > 0


@lru_cache(maxsize=1 << 10)
def plain_word(cell: str) -> str:
    """Return a cell in lower case, but as "1" or "0" if it is any spelling of yes or no.

    >>> [plain_word(each) for each in ("TRUE", "1,0", "Nein", "Catalog, Search")]
    ['1', '1', '0', 'catalog, search']
    """
    word = re.sub(r"(?<=\d)[.,]0+$", "", identity(cell[:MAX_NAME_LENGTH]))
    return "1" if word in _YES else "0" if word in _NO else word


def is_hiding_status(status: str) -> bool:
    """Return whether a status is a word such as "draft". One that is not known, such as "new", hides nothing."""
    return plain_word(status) in _WORDS["visibility"][1]


def skus_of(given: Iterable[str]) -> str | None:
    """Return SKUs as they are stored. One text may have several, separated by commas or semicolons."""
    skus = [sku for each in given for part in _SKU_SEPARATORS.split(each) if (sku := display(part[:MAX_NAME_LENGTH]))]
    _check_encodable(stored := "\n".join(dict.fromkeys(skus[:MAX_SKUS])))
    return stored or None


def _title(given: str) -> str:
    if len(given) > MAX_PHRASE_LENGTH:
        raise ValueError(f"the title is over {MAX_PHRASE_LENGTH:,} characters")
    title = display(html.unescape(_MARKUP.sub(" ", given) if "<" in given or "*" in given else given))
    if not title:
        raise ValueError("the title is blank")
    _check_encodable(title)
    return title


def _check_id(id: str) -> None:
    if "\0" in id:
        raise ValueError("the id holds a NUL character")
    if len(id) > MAX_NAME_LENGTH:
        raise ValueError(f"the id is over {MAX_NAME_LENGTH} characters")
    _check_encodable(id)


@lru_cache(maxsize=1 << 16)
def _name(given: str | None) -> str | None:
    _check_encodable(given or "")
    return display(html.unescape((given or "")[:MAX_NAME_LENGTH])) or None


def _check_encodable(text: str) -> None:
    if not text.isprintable() and any("\ud800" <= char <= "\udfff" for char in text):
        raise ValueError("the text holds half of a surrogate pair")


@lru_cache(maxsize=256)
def _says_yes(cell: str, what: str) -> bool:
    word = identity(cell).replace("_", " ").rstrip(".")
    if _COUNT.fullmatch(word):
        return float(word) > 0
    yes, no = _WORDS[what]
    if word not in yes | _YES | no | _NO:
        raise ValueError(f"the {what} is {cell[:30]!r}, but must be a number, yes or no")
    return word in yes | _YES
