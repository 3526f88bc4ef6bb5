import pytest

SEEMS = {
    "a sitemap": '<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url/></urlset>',
    "a web page": "\n<!doctype html>\n<title>Shop</title>\nlamp\n",
    "an image": b"\x89PNG\r\n\x1a\n\0\0",
    "a zip archive": b"PK\x03\x04\x14\0",
    "a feed of articles": "<rss><channel><item><title>Our news</title><link>/1</link></item></channel></rss>",
    "XML of another kind": '<?xml version="1.0"?><orders><order>lamp</order></orders>',
    "an access log with no searches": '192.0.2.1 - - [01/Mar/2024:10:01:00 +0000] "GET /a HTTP/1.1" 200 5\n',
}


@pytest.mark.parametrize("name", ["file", "file.txt", "file.csv", "file.json"])
@pytest.mark.parametrize("what", SEEMS)
def test_a_file_that_is_no_table_is_refused_with_what_it_seems_to_be(foretype, what, name):
    assert f"seems to be {what}" in foretype.refuse(SEEMS[what], name=name)
