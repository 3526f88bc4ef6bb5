import json

import pytest
from support.browser import MARKUP

PATH = "/1/indexes/*/queries"


@pytest.fixture
def server(foretype, serve):
    rows = f"lamp,9,home,/l\nlamp oil,8,garden,\nlamp & {MARKUP},7,,\n🎁 lamp __aa-highlight__,6,,\n"
    foretype.load(f"text,weight,category,url\n{rows}", "--kind", "phrases")
    return serve()


def ask(server, **search):
    body = json.dumps({"requests": [{"indexName": "default", "query": "lam", **search}]}).encode()
    return server.http.post(PATH, content=iter([body[:9], body[9:]]), headers={"content-type": "text/plain"})


def hits(server, **search):
    return ask(server, **search).raise_for_status().json()["results"][0]["hits"]


def test_options_are_read_wherever_a_client_puts_them(server):
    for options, expected in [
        ({"hitsPerPage": 1, "clickAnalytics": True, "filters": "", "facets": []}, ["lamp"]),
        ({"hitsPerPage": 0}, []),
        ({"params": "query=lamp%20o&hitsPerPage=1&page=0&tagFilters=&facetFilters=%5B%5D"}, ["lamp oil"]),
        ({"params": {"facetFilters": [["category:garden"]]}}, ["lamp oil"]),
        ({"params": "facetFilters=%5B%22category%3Ahome%22%5D"}, ["lamp"]),
        ({"hitsPerPage": 1, "facetFilters": ["objectID:-Lamp"]}, ["lamp oil"]),
    ]:
        assert [hit["query"] for hit in hits(server, **options)] == expected, options


def test_a_highlighted_value_is_html_unless_the_client_escapes_it_itself(server):
    def values(**tags):
        return [hit["_highlightResult"]["query"]["value"] for hit in hits(server, **tags)]

    assert hits(server)[0].keys() == {"objectID", "query", "_highlightResult", "url"}
    assert values()[2:] == [
        "<em>lam</em>p &amp; &lt;img src=x onerror=alert(1)&gt;",
        "🎁 <em>lam</em>p __aa-highlight__",
    ]
    own = values(highlightPreTag="__aa-highlight__", highlightPostTag="__/aa-highlight__")
    assert own[2] == f"__aa-highlight__lam__/aa-highlight__p & {MARKUP}"
    assert "__aa-highlight__" not in own[3]


def test_what_would_change_the_result_is_refused_by_name(server):
    for options, named in [
        ({"filters": "price > 3"}, "doesn't support the option `filters`"),
        ({"params": "typoTolerance=false"}, "typoTolerance"),
        ({"page": 1}, "page"),
        ({"type": "facet"}, "type"),
        ({"facetFilters": [["category:a", "category:b"]]}, "facetFilters"),
        ({"facetFilters": "[brand"}, "JSON"),
        ({"hitsPerPage": -1}, "hitsPerPage"),
        ({"params": 3}, "params"),
        ({"query": ["a"]}, "query"),
    ]:
        reply = ask(server, **options)
        assert (reply.status_code, named in reply.json()["message"]) == (400, True), reply.text
    assert ask(server, indexName="other").json()["status"] == 404
    assert server.http.post(PATH, json={"requests": [{"indexName": "default"}] * 21}).status_code == 400
    assert server.http.post(PATH, content=b" " * 70_000).status_code == 413
    assert server.http.get(PATH).headers["allow"] == "POST, OPTIONS"
