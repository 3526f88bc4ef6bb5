import json
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from support.logs import log, searches
from support.servers import FORETYPE, eventually


@pytest.fixture
def server(foretype, serve, request):
    foretype.load("text,weight\ngun case,9\ngundam,5\nshotgun gun oil,4\nlamp,1\n")
    key = foretype.key("admin", "ops")
    started = serve(*getattr(request, "param", ()))
    started.admin.headers.update(key)
    started.key = key
    return started


def call(server, method, path, **request):
    reply = server.admin.request(method, f"/api/v1/{path}", **request)
    assert reply.is_success, reply.text
    return reply.json() if reply.headers.get("content-type") == "application/json" and reply.content else reply.content


def test_no_route_works_without_an_admin_key_or_on_the_public_port(foretype, server):
    events = foretype.key()
    paths = server.admin.get("/openapi.json").json()["paths"]
    routes = [(method, re.sub(r"\{.*\}", "1", path)) for path, methods in paths.items() for method in methods]
    assert len(routes) > 20
    with httpx.Client(base_url=server.admin.base_url, trust_env=False) as stranger:
        for method, path in [*routes, ("get", "/openapi.json")]:
            assert stranger.request(method, path).status_code == 401
            assert stranger.request(method, path, headers=events).status_code == 403
            if path not in ("/api/v1/suggest", "/openapi.json"):
                assert server.http.request(method, path, headers=server.key).status_code == 404
    foretype("keys", "revoke", "ops")
    assert server.admin.get("/metrics").status_code == 401


def test_the_api_does_what_the_command_line_does_and_the_audit_log_says_who(foretype, server):
    def texts(typed=""):
        return [each["text"] for each in call(server, "GET", "suggest", params={"q": typed})["suggestions"]]

    summary = call(
        server,
        "POST",
        "imports",
        params={"filename": "../a.csv", "column": "text=w", "kind": "phrases"},
        content="w,weight\nlid,2\nx,y\n",
    )
    assert (summary["rows"], summary["skipped"], texts("l")) == (1, {"the weight is not a number": 1}, ["lid", "lamp"])
    refused = server.admin.post("/api/v1/imports?filename=b.csv", content="a,b\n1,2\n")
    assert refused.json()["error"].startswith("b.csv: none of its columns")
    call(server, "POST", "rollback")
    assert call(server, "POST", "rollback", params={"version": 2})["held"]
    assert call(server, "POST", "build")["served"] == call(server, "GET", "snapshots")["snapshots"][0]["version"] == 4

    block = {"action": "block", "text": "gun"}
    assert call(server, "POST", "rules/preview", json=block) == {
        "causes": [{"term": "gun", "collection": "default"}] * 2,
        "products": 0,
        "total": 2,
        "removed": [["gun case", 9], ["shotgun gun oil", 4]],
    }
    [rule, _] = call(
        server,
        "POST",
        "rules",
        json=[block, {"action": "pin", "text": "Sale", "typed": "", "end": "2999-01-01T00:00:00Z"}],
    )
    assert texts() == ["Sale", "gundam", "lamp"]
    assert call(server, "GET", "explain", params={"q": "g", "phrase": "gun case"})["rule"] == rule["id"]
    assert call(server, "GET", "export").decode("utf-8-sig").splitlines()[1].startswith('"gundam"')
    saved = call(server, "POST", "backup")
    call(server, "DELETE", f"rules/{rule['id']}")
    assert texts("g")[0] == "gun case"
    assert call(server, "POST", "restore", params={"replace": True}, content=saved) == ["default"]
    eventually(lambda: server.texts("gun") == ["gundam"])

    new = call(server, "POST", "keys", json={"name": "shop", "scope": "events"})["key"]
    call(server, "DELETE", "keys/shop")
    call(server, "POST", "review", json={"phrases": ["spam"], "verdict": "reject"})
    assert (
        call(server, "POST", "eval", content=log(("ab", 0, 3), ("ab", 1, 1)))["results"]["foretype"]["overall"]["mrr"]
        == 1
    )
    assert all(finding["sound"] for finding in call(server, "GET", "verify"))
    assert (call(server, "GET", "status")["phrases"], call(server, "GET", "review")) == (2, [])
    entries = call(server, "GET", "audit")
    assert [each["action"] for each in entries if each["who"] == "ops (key)"][::-1] == [
        *("import", "undo import", "roll back", "build", "add rules", "backup", "restore"),
        *("create key", "revoke key", "reject"),
    ]
    assert "(command line)" in foretype("audit")
    assert new not in json.dumps(entries)


def test_a_body_past_the_limit_gets_413_before_it_is_sent(server):
    for port, path in ((server.admin_port, "rules"), (server.admin_port, "imports"), (server.port, "events")):
        with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
            head = f"POST /api/v1/{path} HTTP/1.1\r\nHost: a\r\nAuthorization: {server.key['authorization']}\r\n"
            connection.sendall(f"{head}Content-Length: 9000000000\r\n\r\n".encode())
            assert b" 413 " in connection.recv(1000)


@pytest.mark.parametrize("server", [("--workers", 2)], indirect=True)
def test_a_block_holds_on_every_worker_route_and_tier_whatever_else_happens(foretype, server, serve):
    eventually(lambda: len(server.workers()) == 2)
    foretype("pin", "gun sale", "--empty")
    server.send(searches("gun trend", 15), server.key)
    eventually(lambda: server.details("gun t").get("gun trend", {}).get("trending"))
    paths = ["/api/v1/autocomplete", "/api/v1/suggest", "/autocomplete", "/opensearch"]

    def leaks(target):
        """Each connection goes to one worker or the other."""
        found = 0
        for _ in range(12):
            with httpx.Client(base_url=target.url, trust_env=False) as http:
                for path in paths:
                    for typed in ("", "gu", "oil", "case gu", "gún", "otgu", "gnu case"):
                        body = http.get(path, params={"q": typed}).raise_for_status().text
                        found += bool(re.search("gun (case|oil|sale|trend)", body))
        return found

    assert leaks(server)
    Path("big.txt").write_text("".join(f"gun case {n}\n" for n in range(60_000)))
    with subprocess.Popen([*FORETYPE, "import", "big.txt"], stdout=subprocess.DEVNULL) as importing:
        foretype("block", "gun")
        eventually(lambda: not leaks(server))
        done = threading.Event()

        def watch():
            return sum(iter(lambda: None if done.is_set() else leaks(server), None))

        with ThreadPoolExecutor(1) as pool:
            leaked = pool.submit(watch)
            try:
                assert importing.wait() == 0
                for command in (["rollback", 1], ["build"], ["rollback"], ["rollback", 1]):
                    foretype(*command)
            finally:
                done.set()
        assert leaked.result() == 0
    server.close()
    assert not leaks(serve())


@pytest.mark.parametrize("server", [("--workers", 2)], indirect=True)
def test_metrics_are_summed_over_workers_and_logs_hold_no_typed_text(server):
    eventually(lambda: len(server.workers()) == 2)
    for typed in ["lamp"] * 20 + ["secretzzz"] * 10:
        httpx.get(f"{server.url}/autocomplete", params={"q": typed}, trust_env=False)
    server.http.post("/api/v1/events", content='{"query": "secretzzz", "type": 1}')

    def metrics():
        return dict(line.rsplit(" ", 1) for line in server.admin.get("/metrics").text.splitlines() if line[0] != "#")

    eventually(lambda: float(metrics()["foretype_keystroke_seconds_count"]) == 30)
    found = {name: float(value) for name, value in metrics().items()}
    assert (found['foretype_lists_total{match="prefix"}'], found["foretype_empty_lists_total"]) == (20, 10)
    assert 26 <= found["foretype_cache_hits_total"] <= 28
    assert found['foretype_snapshot_age_seconds{collection="default"}'] > 0 == found["foretype_ingest_lag_seconds"]
    assert "secretzzz" not in server.log


def test_a_scheduled_build_that_loses_over_half_is_withheld_and_reported(foretype, serve):
    foretype.load(log(("old a", 0, 3), ("old b", 0, 3), ("old c", 0, 3)))
    key, server = foretype.key(), serve(rebuild_seconds=1, window_days=1)
    server.send(searches("new", 3), key)
    eventually(lambda: "withheld" in foretype("snapshots"))
    assert sorted(server.texts()) == ["new", "old a", "old b", "old c"]
    assert "under half" in foretype("status")
    [entry] = eventually(lambda: [json.loads(line) for line in server.log.splitlines() if "over half" in line])[:1]
    assert (entry["level"], entry["collection"], entry["phrases"]) == ("error", "default", 1)
    foretype("build")
    assert len(foretype.texts()) == 4  # by this command's own window


@pytest.mark.parametrize("port", ["public", "admin"])
def test_schemathesis_finds_no_500(server, port):
    url = server.url if port == "public" else str(server.admin.base_url).rstrip("/")
    options = ["--checks", "not_a_server_error", "--seed", "1", "--max-examples", "15", "--phases", "coverage,fuzzing"]
    schemathesis = Path(sys.executable).with_name("schemathesis")
    header = f"Authorization: {server.key['authorization']}"
    done = subprocess.run(
        [schemathesis, "run", f"{url}/openapi.json", "-H", header, *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-6000:]
    assert server.admin.get("/api/v1/keys").is_success  # so it was not locked out on the way
