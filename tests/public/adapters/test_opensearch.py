import pytest
from opensearchpy import NotFoundError, OpenSearch, RequestError, Search, TransportError


@pytest.fixture
def server(foretype, serve):
    foretype.load("text,weight,category,url\nlamp,900,home,/l\nlamp oil,80,garden,\nÁo khoác,7,,\n")
    return serve()


def texts(server, suggester, **more):
    reply = OpenSearch(server.url).search(index="default", body={"suggest": {"s": suggester}, **more})
    return [each["text"] for each in reply["suggest"]["s"][0]["options"]]


def test_prefix_size_and_context(server):
    for suggester, expected in [
        ({"prefix": "lam", "completion": {"field": "suggest"}}, ["lamp", "lamp oil"]),
        ({"text": "lmap", "completion": {"field": "x", "size": 1, "fuzzy": {"fuzziness": "AUTO"}}}, ["lamp"]),
        ({"prefix": "ao k", "completion": {"field": "suggest", "skip_duplicates": True}}, ["Áo khoác"]),
        ({"prefix": "lam", "completion": {"contexts": {"category": ["garden"]}}}, ["lamp oil"]),
        ({"prefix": "lam", "completion": {"contexts": {"place": [{"context": "home", "boost": 2}]}}}, ["lamp"]),
    ]:
        assert texts(server, suggester, _source=False, size=0) == expected


def test_the_client_s_query_builder_reads_the_reply_which_has_no_scores_and_no_elastic_header(server):
    search = Search(using=OpenSearch(server.url), index="default").suggest("s", "lam", completion={"field": "suggest"})
    first, second = search.execute().suggest.s[0].options
    assert (first._source.url, first._score, second._score) == ("/l", 2, 1)
    reply = server.http.post(
        "/default/_search?typed_keys=true", json={"suggest": {"text": "la", "s": {"completion": {}}}}
    )
    assert list(reply.json()["suggest"]) == ["completion#s"]
    assert "x-elastic-product" not in reply.headers


def test_what_would_change_the_result_is_refused_by_name(server):
    plain = {"prefix": "la", "completion": {}}
    for suggester, more, named in [
        (plain, {"query": {"match_all": {}}}, "`query`"),
        ({"regex": "l.*", "completion": {}}, {}, "`regex`"),
        ({"text": "lamp", "term": {"field": "x"}}, {}, "`term`"),
        ({"completion": {}}, {}, "needs a prefix"),
        (plain | {"completion": {"contexts": {"category": ["a", "b"]}}}, {}, "one context"),
        (plain | {"completion": {"contexts": {"place": {"lat": 1, "lon": 2}}}}, {}, "`lat`"),
    ]:
        with pytest.raises(RequestError, match=named):
            texts(server, suggester, **more)
    body = {"suggest": {"s": plain}}
    with pytest.raises(RequestError, match="parameter q"):
        OpenSearch(server.url).search(index="default", body=body, q="lamp")
    with pytest.raises(NotFoundError, match="index_not_found_exception"):
        OpenSearch(server.url).search(index="other", body=body)
    with pytest.raises(TransportError, match="compression off"):
        OpenSearch(server.url, http_compress=True).search(index="default", body=body)
