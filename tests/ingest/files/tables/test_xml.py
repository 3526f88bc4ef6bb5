import pytest
from support.feeds import merchant_feed

ATOM = """<?xml version="1.0" encoding="ISO-8859-1"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0"><title>Shop</title>
<entry><id>tag:shop,1</id><g:id>1</g:id><title>Café lamp</title><link rel="self" href="/feed"/><link href="/p/1"/>
<g:shipping><g:price>4.95 EUR</g:price></g:shipping><g:price>39.90 EUR</g:price></entry></feed>"""


def test_atom_is_read_in_its_own_encoding_and_shipping_is_not_the_price(foretype):
    foretype.load(ATOM.encode("latin-1"), name="feed")
    [product] = foretype.products("lamp")
    assert [product[name] for name in ("id", "title", "url", "price")] == ["1", "Café lamp", "/p/1", "39.90"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_template_s_slips_are_mended_wherever_a_block_ends(foretype, encoding):
    titles = [f"Lamp {n} & co&nbsp;ltd\x0b" if n % 2 else f"<![CDATA[Lamp {n} & co ltd]]>" for n in range(3000)]
    feed = merchant_feed(*map(str, range(3000)))
    for number, title in enumerate(titles):
        feed = feed.replace(f"<title>{number}<", f"<title>{title}<", 1)
    assert "Kept 3,000 of 3,000" in foretype.load(f"\n {feed}".encode(encoding), name="feed.xml")
    assert all(each["title"] == f"Lamp {each['id']} & co ltd" for each in foretype.products("lamp"))
    assert foretype.ids("amp cdata nbsp") == []


def test_a_feed_in_utf_16_is_read(foretype):
    foretype.load(merchant_feed("Lamp &amp; shade").encode("utf-16"), name="feed.xml")
    assert foretype.products("lamp")[0]["title"] == "Lamp & shade"


def test_entities_are_never_expanded_and_nothing_is_fetched(foretype, shop):
    feed = merchant_feed("&x;").replace("<rss", "{}<rss")
    for entity in (f'SYSTEM "{shop.url("/secret", "lamp")}"', '"lamp"'):
        assert "entities" in foretype.refuse(feed.format(f"<!DOCTYPE rss [<!ENTITY x {entity}>]>"), name="feed.xml")
    foretype.load(feed.format(f'<!DOCTYPE rss SYSTEM "{shop.url("/dtd", "")}">'), name="feed.xml")
    assert not shop.requests


def test_a_huge_item_is_refused(foretype):
    assert "8 MB" in foretype.refuse(
        merchant_feed("x").replace("<title>", "<title>" + "<b/>" * 3_000_000), name="a.xml"
    )
