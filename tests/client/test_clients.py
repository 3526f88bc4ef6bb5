import asyncio
import subprocess
import sys
import uuid

import pytest
from support.servers import eventually, free_port
from support.shops import Proxy

from foretype import AsyncClient, Client
from foretype.client import RefusedError


class Awaiting:
    """Calls an `AsyncClient` as a `Client` is called."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def __getattr__(self, name):
        return lambda *given, **named: self._runner.run(getattr(self._client, name)(*given, **named))


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request, stack):
    runner = stack.enter_context(asyncio.Runner())

    def made(url, **options):
        options.setdefault("timeout", 20)
        return Client(url, **options) if request.param == "blocking" else Awaiting(AsyncClient(url, **options), runner)

    return made


@pytest.fixture
def server(foretype, serve):
    foretype.load("id,title,category,price\n1,Oslo desk lamp,Lighting,20\n2,Nord desk lamp,Lighting,\n")
    foretype("redirect", "desk la", "/lamps")
    key = foretype("keys", "create", "shop", "--scope", "events").strip()
    started = serve()
    started.key = key
    return started


def test_a_reply_is_typed_and_a_mistake_raises(connect, server):
    client = connect(server.url)
    reply = client.suggest("desk la", limit=1, products=4, scoped=1)
    assert ([each.text for each in reply.suggestions], reply.redirect, reply.failed) == (["desk lamp"], "/lamps", False)
    assert ({each.price for each in reply.products}, reply.scoped[0].category) == ({"20", None}, "Lighting")
    assert client.suggest("x" * 100_000).suggestions == client.suggest("desk", category="toys").suggestions == []
    assert client.suggest("desk l\ud83c").suggestions
    for call, error in [
        (lambda: client.suggest(None), TypeError),
        (lambda: client.suggest("a", limit=0), ValueError),
        (lambda: client.report("a", type="buy"), ValueError),
        (lambda: client.report("a", results="12"), TypeError),
        (lambda: connect("127.0.0.1:8080"), ValueError),
        (lambda: connect(server.url, key="a\nb"), ValueError),
        (lambda: connect(server.url, collection="other").suggest("a"), RefusedError),
    ]:
        with pytest.raises(error):
            call()


def test_suggest_fails_softly_and_recovers(connect, server, stack):
    assert connect(f"http://127.0.0.1:{free_port()}").suggest("desk").failed
    proxy = stack.enter_context(Proxy(server.url))
    client = connect(proxy.url, timeout=0.5)
    for proxy.trouble in ("hangs", "fails"):
        reply = client.suggest("desk", products=4)
        assert (reply.failed, reply.suggestions, reply.products) == (True, [], [])
    proxy.trouble = 0
    eventually(lambda: client.suggest("desk").suggestions)


def test_events_go_in_batches_and_a_retry_counts_once(connect, foretype, server, stack):
    def report(client, query):
        for person in range(60):
            client.report(query, user=person, results=3)
        client.report(query)

    direct = connect(server.url, key=server.key)
    report(direct, "wool hat")
    direct.close()
    proxy = stack.enter_context(Proxy(server.url))
    proxy.replies_to_lose = 1
    report(retrying := connect(proxy.url, key=server.key), "wool mat")
    eventually(lambda: sum(map(len, proxy.events)) > 61)  # with no flush
    retrying.close()
    assert len(proxy.events) < 10
    foretype("build")
    scores = foretype.scores("wool")
    assert scores["wool hat"] == scores["wool mat"]
    with pytest.raises(RuntimeError, match="closed"):
        retrying.report("late")


def test_a_refused_key_raises_but_not_in_a_visitor_s_request(connect, server, caplog):
    client = connect(server.url, key="wrong")
    client.report("desk lamp")
    eventually(lambda: "unknown or revoked" in caplog.text)
    client.report("desk lamp", user=uuid.uuid4())
    with pytest.raises(RefusedError, match="unknown or revoked"):
        client.close()


def test_forked_workers_that_never_close_their_client_lose_nothing(foretype, server):
    program = f"""import os
from foretype import Client
client = Client("{server.url}", "{server.key}", timeout=20)
client.report("wool hat", user=0), client.suggest("desk")
child = os.fork()
client.report("wool hat", user=1 + bool(child))
assert client.suggest("desk").suggestions and (not child or os.wait()[1] == 0)"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
    assert foretype.status()["searches"] == 3


def test_an_async_client_outlives_an_event_loop(server):
    client = AsyncClient(server.url, timeout=20)
    assert all(asyncio.run(client.suggest("desk")).suggestions for _ in range(3))
