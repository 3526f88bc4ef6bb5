"""No public route shows what is blocked or private. The routes come from the OpenAPI description, so none is missed."""

from pathlib import Path

import pytest
from opensearchpy import OpenSearch
from support.applications import application
from support.browser import NEEDS_BROWSER, tab
from support.commands import write
from support.servers import eventually
from support.shops import Site

TRADE = ("--collection", "trade")
WITHOUT_SUGGESTIONS = {"/healthz", "/readyz", "/opensearch.xml", "/api/v1/events"}


def replies(http, collection, headers=None):
    """Ask every route for "lamp" in a collection, and return the replies by method and path."""
    bodies = {
        "/api/v1/events": {"query": "lamp"},
        "/1/indexes/*/queries": {"requests": [{"indexName": collection, "query": "lamp"}]},
        "/{collection}/_search": {"suggest": {"s": {"prefix": "lamp", "completion": {}}}},
    }
    found = {}
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        for method in methods.keys() - {"parameters"}:
            body = bodies[path] if "requestBody" in methods[method] else None
            query = {"collection": collection} | ({} if body else {"q": "lamp", "products": 4, "scoped": 2})
            target, query = path.replace("{collection}", collection), {} if "{" in path else query
            found[method, path] = http.request(method, target, params=query, json=body, headers=headers)
    assert {path for _, path in found} > WITHOUT_SUGGESTIONS
    # Over a bucket, events need Kafka. Refusing one for that reason tells nothing of a collection's contents.
    return {route: reply for route, reply in found.items() if "the setting kafka" not in reply.text}


def read_key(foretype, name):
    return {
        "authorization": "Bearer " + foretype("keys", "create", name, "--scope", "read", "--collection", name).strip()
    }


@pytest.fixture(params=["port", "mount", pytest.param("bucket", marks=pytest.mark.cluster)])
def http(request, foretype, serve, stack, monkeypatch):
    """Yield a client of the public routes: on Foretype's own port, mounted, or mounted in two workers over a bucket."""
    for name, value in request.getfixturevalue("s3").bucket().items() if request.param == "bucket" else ():
        monkeypatch.setenv(f"FORETYPE_{name.upper()}", str(value))
    for options in ((), TRADE, ("--collection", "other")):
        foretype.load("text,weight\nlamp oil,1\nlamp gun,2\n", *options)
        foretype.load("id,title,category\n1,Oslo lamp,Lighting\n2,Gun lamp,Lighting\n", *options)
    if request.param == "port":
        return serve().http
    write("mount.py", "from foretype.asgi import create_app\napp = create_app()\n")
    if request.param == "mount":
        return stack.enter_context(application("mount:app"))
    return stack.enter_context(application("mount:app", "--workers", "2", FORETYPE_DATA="cache"))


def test_a_blocked_phrase_is_on_no_route(foretype, http):
    def showing(text):
        return {path for (_, path), reply in replies(http, "default").items() if text in reply.text.lower()}

    every = {path for _, path in replies(http, "default")} - WITHOUT_SUGGESTIONS
    eventually(lambda: showing("gun") == every)
    foretype("pin", "lamp gun")
    foretype("block", "gun")
    eventually(lambda: not showing("gun"))
    assert showing("lamp oil") == every


def test_a_private_collection_is_like_one_that_does_not_exist_until_its_key_is_sent(foretype, http):
    eventually(lambda: all(each.is_success for each in replies(http, "trade").values()))  # this fills the reply cache
    key, others = read_key(foretype, "trade"), read_key(foretype, "other")
    events = foretype.key("events")
    foretype("collections", "--private", "trade")

    def as_seen(name, headers):
        found = replies(http, name, headers)
        if headers is events:
            found.pop(("post", "/api/v1/events"), None)  # an events key is valid for every collection
        return {
            route: (each.status_code, each.text.replace(name, ""), each.headers["cache-control"])
            for route, each in found.items()
        }

    for headers in (None, {"authorization": "Bearer wrong"}, others, events):
        eventually(lambda headers=headers: as_seen("trade", headers) == as_seen("absent", headers))
    eventually(lambda: all(each.is_success for each in replies(http, "trade", key).values()))
    for (_, path), reply in replies(http, "trade", key).items():
        assert reply.headers["cache-control"].startswith("private"), path
        assert path in WITHOUT_SUGGESTIONS or "lamp oil" in reply.text
    assert as_seen("trade", None) == as_seen("absent", None)  # the replies with the key have not been cached
    assert http.get("/readyz").is_success and "public" in http.get("/autocomplete").headers["cache-control"]

    foretype("keys", "revoke", "trade")
    eventually(lambda: as_seen("trade", key) == as_seen("absent", key))
    foretype("collections", "--public", "trade")
    eventually(lambda: all(each.is_success for each in replies(http, "trade").values()))


def test_each_client_can_send_a_read_key_which_is_good_for_nothing_else(foretype, serve):
    foretype("collections", "--private", "trade", "--new")
    foretype.load("text\nlamp oil\n", *TRADE)
    key, server = read_key(foretype, "trade"), serve()
    secret, search = key["authorization"].split()[1], {"suggest": {"s": {"prefix": "la", "completion": {}}}}
    assert "lamp oil" in str(OpenSearch(server.url, http_auth=("any", secret)).search(index="trade", body=search))
    body = {"requests": [{"indexName": "trade"}]}
    assert "lamp oil" in server.http.post("/1/indexes/*/queries", params={"x-algolia-api-key": secret}, json=body).text
    assert server.admin.get("/api/v1/status", headers=key).status_code == 403
    server.send([{"query": "forged phrase", "user": each} for each in range(5)], key, collection="trade")
    server.send(
        {"query": "lamp oil", "user": 1}, eventually_accepted(server, foretype.key("events")), collection="trade"
    )
    assert [foretype.reply("forged", *TRADE)["suggestions"], server.http.get("/readyz").status_code] == [[], 200]
    assert "--collection one of" in foretype.fails("collections", "--private", "trad")
    foretype("collections", "--delete", "trade")
    assert "trade" not in foretype("keys")
    foretype.load("text\nlamp oil\n", *TRADE)
    assert foretype("collections").splitlines()[-1].split() == ["trade", "1", "private"]


def eventually_accepted(server, key):
    eventually(lambda: server.http.post("/api/v1/events?collection=trade", json=[], headers=key).is_success)
    return key


@pytest.mark.parametrize("is_store_lost", [False, True])
def test_a_collection_stays_private_through_a_rollback_and_an_older_backup(foretype, serve, is_store_lost):
    foretype.load("text\nlamp oil\n")
    foretype("backup", "old.zip")
    foretype("collections", "--private", "default")
    foretype("rollback", 1)
    for path in Path("foretype-data").glob("foretype.db*") if is_store_lost else ():
        path.unlink()
    assert "stay private: default" in foretype("restore", "old.zip", "--replace")
    write("foretype-data/published/access.json", "damaged")
    assert serve("--only", "read").http.get("/autocomplete").status_code == 404


@NEEDS_BROWSER[0]
@NEEDS_BROWSER[1]
def test_the_search_box_sends_its_key(foretype, serve, browser, stack):
    foretype.load("text\nlamp oil\n", *TRADE)
    foretype("collections", "--private", "trade")
    secret = read_key(foretype, "trade")["authorization"].split()[1]
    site, page = stack.enter_context(Site(serve().url)), stack.enter_context(tab(browser))
    page.goto(site.show(attributes=f"data-collection=trade data-key={secret}"))
    page.get_by_role("combobox").fill("lam")
    page.get_by_role("option", name="lamp oil").click()
    eventually(lambda: '"browser_searches":1' in foretype("status", "--json", *TRADE).replace(" ", ""))
