import random
import re

import pytest

from foretype.ingest.prices import read_price


@pytest.mark.parametrize(
    ("given", "own", "price", "currency"),
    [
        ("1.299,00 €", None, "1299.00", "EUR"),
        ("1\u202f299,5\u00a0€", None, "1299.50", "EUR"),
        ("1.299 €", None, "1299", "EUR"),
        ("€1,299", None, "1299", "EUR"),
        ("12,- €", None, "12", "EUR"),
        ("$1,299", None, "1299", "USD"),
        ("$1,299", "CAD", "1299", "CAD"),
        ("$.99", None, "0.99", "USD"),
        ("$5 CAD", None, "5", "CAD"),
        ("120.000₫", None, "120000", "VND"),
        ("1.250.000 đ", None, "1250000", "VND"),
        ("120,000", "VND", "120000", "VND"),
        ("15.00 USD", None, "15.00", "USD"),
        ("CHF 1'299.50", None, "1299.50", "CHF"),
        ("Fr. 12.–", None, "12", "CHF"),
        ("₹1,23,456", None, "123456", "INR"),
        ("Rs. 499", None, "499", None),
        ("Rs.499", None, "499", None),
        ("￥１，９８０", None, "1980", None),
        ("1980円", None, "1980", "JPY"),
        ("19.120000", None, "19.12", None),
        ("0.125", None, "0.125", None),
        ("39.9", None, "39.90", None),
        (39.9, None, "39.90", None),
        (0.1 + 0.2, None, "0.30", None),
        (89.0, "usd".upper(), "89", "USD"),
    ],
)
def test_ordinary_prices(given, own, price, currency):
    assert read_price(given, own) == (price, currency)


@pytest.mark.parametrize("given", ["1,299", "1.299", "$1.299", "1,299 €", "1.299 KWD"])
def test_a_price_with_two_readings_needs_its_source_to_decide(given):
    with pytest.raises(ValueError, match="three decimals"):
        read_price(given, None)
    mark = "," if "," in given else "."
    assert read_price(given, None, lambda: mark)[0] == "1.299"
    assert read_price(given, None, lambda: ",.".replace(mark, ""))[0] == "1299"


@pytest.mark.parametrize(
    "given",
    [
        "call us",
        "-5",
        "10 - 20",
        "from 10",
        "2 for 5",
        "1.2.3",
        "12k",
        "20%",
        "1e5",
        "5 per",
        "9" * 50,
        "€5 USD",
        -1,
        True,
        float("nan"),
        [1],
    ],
)
def test_what_is_not_a_price_is_refused(given):
    with pytest.raises(ValueError, match="is "):
        read_price(given, None)


def test_any_text_gives_a_plain_number_or_a_reason():
    rng, outcomes = random.Random(1), set()
    pieces = [*"0123456789.,.,  '-+$€₫¥e٣²½\0\u202f", "USD", "kr.", "000", "Rp", "ر.س", "\ud800"]
    for _ in range(20_000):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 9)))
        try:
            price, _ = read_price(text, rng.choice([None, "EUR", "VND"]), lambda: rng.choice([None, ".", ","]))
            outcomes.add("a number" if re.fullmatch(r"[0-9]+(\.[0-9]{2,})?", price) else repr(text))
        except ValueError as error:
            outcomes.add(str(error))
    assert outcomes == {
        "a number",
        "is not a price",
        "is in another currency than the product",
        "could have three decimals, or be in thousands",
    }
