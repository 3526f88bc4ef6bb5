"""Reads prices as shops write them, such as "1.299,00 €", "$1,299", "120.000₫" and "15.00 USD"."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from unicodedata import normalize

from foretype.ingest.numbers import TWO_WAYS, bare, possible_marks, with_point

_SIGNS = {
    "$": "USD", "us$": "USD", "€": "EUR", "euro": "EUR", "£": "GBP", "₫": "VND", "đ": "VND", "d": "VND", "vnđ": "VND",
    "円": "JPY", "元": "CNY", "rmb": "CNY", "₩": "KRW", "원": "KRW", "₹": "INR", "₽": "RUB", "руб": "RUB", "₺": "TRY",
    "tl": "TRY", "฿": "THB", "บาท": "THB", "zł": "PLN", "kč": "CZK", "ft": "HUF", "lei": "RON", "₴": "UAH",
    "₪": "ILS", "₱": "PHP", "rp": "IDR", "rm": "MYR", "r$": "BRL", "a$": "AUD", "au$": "AUD", "c$": "CAD",
    "ca$": "CAD", "nz$": "NZD", "hk$": "HKD", "s$": "SGD", "nt$": "TWD", "mx$": "MXN", "fr": "CHF", "ر.س": "SAR",
    "د.إ": "AED", "¥": None, "kr": None, "rs": None,
}  # fmt: skip
_SHARED_SIGNS = ("$", "¥", "kr", "rs")  # several currencies use these, so the product's own currency decides
_NO_DECIMALS = {"VND", "JPY", "KRW", "IDR", "CLP", "COP", "HUF", "ISK", "PYG", "TWD", "UGX", "XAF", "XOF", "¥"}
# The mark that usually separates thousands in each currency. A euro sign in front is the English style.
_THOUSANDS = dict.fromkeys(["USD", "GBP", "CAD", "AUD", "NZD", "INR", "CNY", "HKD", "SGD", "MXN", "THB", "PHP"], ",")
_THOUSANDS |= dict.fromkeys(["EUR", "BRL", "TRY", "DKK", "RON", "ARS"], ".")
_PARTS = re.compile(r"((?:[^\d.,+-]|(?<=[^\W\d_])(?<![A-Z]{3})\.)*+)([.,]?\d[\d.,'’ ]*?)(?:[.,][-–]{1,2})?([^\d]*)")
_CODE = re.compile("[A-Za-z]{3}")
_MAX_LENGTH = 40


def currency_of(text: str) -> str | None:
    """Return the ISO code for a code or a sign, or None if it is blank or unclear. Raises `ValueError` otherwise."""
    text = normalize("NFKC", text[:_MAX_LENGTH]).strip().rstrip(".")
    if text.lower() in _SIGNS or not text:
        return _SIGNS.get(text.lower())
    if not _CODE.fullmatch(text):
        raise ValueError("the currency is not a three-letter code, such as USD")
    return text.upper()


def read_price(
    given: object, currency: str | None, decimal_mark: Callable[[], str | None] = lambda: None
) -> tuple[str, str | None]:
    """Return a price as a plain decimal number, and its currency if that is known.

    `currency` is the product's own, if it has one. `decimal_mark` is asked only about a number such as 1,299, and
    returns the mark that the price's source uses, if it knows. Raises `ValueError` if the price can't be read, or can
    be read two ways.

    >>> read_price("1.299,00 €", None), read_price("$1,299", "CAD"), read_price(39.9, None)
    (('1299.00', 'EUR'), ('1299', 'CAD'), ('39.90', None))
    """
    if isinstance(given, int | float | Decimal) and not isinstance(given, bool) and 0 <= given < 1e15:
        return _plain(f"{Decimal(given):.6f}" if given % 1 else str(int(given))), currency
    if not isinstance(given, str) or len(given) > _MAX_LENGTH:
        raise ValueError("is not a price")
    number, currency, mark, is_certain = _parts(given, currency)
    if not is_certain:
        known = decimal_mark()
        if not (known or mark) or (known and mark and known != mark):
            raise ValueError("could have three decimals, or be in thousands")
        mark = known or mark
    return _plain(with_point(number, mark)), currency


@lru_cache(maxsize=1 << 16)
def _parts(given: str, currency: str | None) -> tuple[str, str | None, str, bool]:
    """Return a price's number, its currency, its likely decimal mark or else "", and whether that mark is certain."""
    if not (parts := _PARTS.fullmatch(normalize("NFKC", given).strip())):
        raise ValueError("is not a price")
    signs, number = [each.strip().rstrip(".") for each in (parts[1], parts[3]) if each.strip()], bare(parts[2])
    for sign in sorted(signs, key=lambda each: each.lower() in _SHARED_SIGNS):
        if sign.lower() not in _SIGNS and not (
            _CODE.fullmatch(sign) and (sign.isupper() or sign.upper() in _SIGNS.values())
        ):
            raise ValueError("is not a price")
        named = currency_of(sign)
        if currency and named != currency and sign.lower() not in _SHARED_SIGNS:
            raise ValueError("is in another currency than the product")
        currency = currency or named
    if not TWO_WAYS.fullmatch(number):
        if not (marks := possible_marks(number)):
            raise ValueError("is not a price")
        return number, currency, marks[0], True
    other = "," if number[-4] == "." else "."
    if (currency or "".join(signs)) in _NO_DECIMALS:
        return number, currency, other, True
    thousands = "," if parts[1].strip() == "€" and number[-4] == "," else _THOUSANDS.get(currency or "")
    # Beside a sign such as $ or £, a comma surely separates thousands. Otherwise the currency's usual mark is only a
    # guess, which `read_price` checks against the mark that the price's source uses.
    return number, currency, other if thousands == number[-4] else "", thousands == number[-4] == "," and bool(signs)


def _plain(number: str) -> str:
    """Drop a number's needless zeros, but keep two decimals if it was written with any."""
    whole, point, decimals = number.partition(".")
    decimals = str(int(f"1{decimals}"))[1:]  # as `int` does for the whole part, turn digits such as ٣ into ASCII
    return f"{int(whole or 0)}{point and '.' + decimals.rstrip('0').ljust(2, '0')}"
