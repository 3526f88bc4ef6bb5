"""What a real server does with requests that are pipelined, split, chunked, malformed or never read."""

import json
import random
import signal
import threading
import time
from contextlib import suppress

import pytest
from support.servers import Server, eventually
from support.wire import connect, exchange, get, post, read

pytestmark = pytest.mark.slow

EVENT = b'{"query": "lamp"}'
CHUNKED = get(b"/api/v1/events", b"Transfer-Encoding: chunked", method=b"POST")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "shop.txt").write_text("áo\n" + "".join(f"lamp {'x' * 900} {n}\n" for n in range(10)), encoding="utf-8")
    server = Server(
        folder, "serve", ["shop.txt"], {"browser_events_a_minute": 100_000, "cors_origins": "https://a.example"}
    )
    try:
        yield server.wait_until_ready()
        assert "error" not in server.log
    finally:
        server.close()


def statuses(server, *pieces):
    return [each.status for each in exchange(server.port, *pieces)]


@pytest.mark.parametrize("piece", [1, 7, 300, 10**6])
def test_pipelined_requests_are_answered_in_order_however_they_are_cut(server, piece):
    rng = random.Random(piece)
    kinds = [rng.choice([200, 200, 202, 404]) for _ in range(100)]
    sent = b"".join(
        {200: get(b"/opensearch?q=%d" % at), 202: post(EVENT), 404: get(b"/none")}[kind]
        for at, kind in enumerate(kinds)
    )
    replies = exchange(server.port, *(sent[at : at + piece] for at in range(0, len(sent), piece)))
    assert [each.status for each in replies] == kinds
    assert all(json.loads(each.body)[0] == str(at) for at, each in enumerate(replies) if each.status == 200)


def test_a_chunked_body_is_read_and_its_trailers_are_not_headers(server):
    body = b"5\r\n%s\r\n%x;a=b\r\n%s\r\n0\r\nAuthorization: Bearer x\r\n\r\n" % (EVENT[:5], len(EVENT) - 5, EVENT[5:])
    assert statuses(server, CHUNKED + body + get(b"/healthz")) == [202, 200]


def test_a_body_that_looks_like_a_request_is_not_answered(server):
    inner = get(b"/none")
    with connect(server.port) as connection, connection.makefile("rb") as file:
        connection.sendall(get(b"/autocomplete?q=", b"Content-Length: %d" % len(inner)))
        time.sleep(0.1)
        connection.sendall(inner)
        assert read(file).status == 200
        connection.sendall(get(b"/healthz"))
        assert read(file).status == 200


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"\x16\x03\x01\x02\x00\x01", 400),
        (b"GET /autocomplete?q=a b HTTP/1.1\r\n\r\n", 400),
        (get(b"/autocomplete?q=a", b"Bad Name: a"), 400),
        (post(EVENT, b"Content-Length: 3"), 400),
        (post(EVENT, b"Transfer-Encoding: chunked"), 400),
        (CHUNKED + b"zz\r\n", 400),
        (CHUNKED + b"20000\r\n" + b" " * 0x20000, 413),
        (CHUNKED + b"1;" + b"a" * 2_000_000, 413),
        (get(b"/api/v1/events", b"Content-Length: 99999999999", method=b"POST"), 413),
        (get(b"/autocomplete?q=" + b"a" * 70_000), 414),
        (get(b"/healthz", b"Cookie: " + b"a" * 70_000), 431),
        (get(b"/healthz", b"Cookie: " + b"a" * 2_000_000), 431),
        (get(b"/healthz", b"Connection: close"), 200),
        (b"GET /healthz HTTP/1.0\r\n\r\n", 200),
        (get(b"/healthz", method=b"CONNECT"), 405),
    ],
    ids=range(15),
)
def test_after_a_bad_or_last_request_nothing_more_is_answered(server, sent, status):
    first, last = exchange(server.port, get(b"/autocomplete?q=x"), sent + get(b"/healthz"))
    assert (first.status, last.status, last.headers["connection"]) == (200, status, "close")
    assert status == 200 or json.loads(last.body)["error"]


def test_text_that_is_not_percent_encoded_is_understood_as_curl_sends_it(server):
    [reply] = exchange(server.port, get("/autocomplete?q=áo".encode()))
    assert json.loads(reply.body) == ["áo"]


def test_an_offer_of_another_protocol_is_ignored(server):
    offer = b"Connection: Upgrade, HTTP2-Settings", b"Upgrade: h2c", b"HTTP2-Settings: AA"
    assert statuses(server, post(EVENT, *offer) + get(b"/autocomplete?q=a", *offer)) == [202, 200]


def test_head_has_no_body_and_a_client_that_waits_is_told_to_go_on(server):
    with connect(server.port) as connection, connection.makefile("rb") as file:
        connection.sendall(get(b"/autocomplete?q=l", method=b"HEAD"))
        assert int(read(file, has_body=False).headers["content-length"]) > 9000
        for earlier in (0, 1):
            connection.sendall(post(EVENT) * earlier + post(EVENT, b"Expect: 100-continue").removesuffix(EVENT))
            assert [read(file).status for _ in range(earlier + 1)] == [202] * earlier + [100]
            connection.sendall(EVENT)
            assert read(file).status == 202


def test_one_request_s_origin_is_not_taken_for_the_next_s(server):
    with connect(server.port) as connection, connection.makefile("rb") as file:
        for headers, allowed in (([b"ORIGIN: https://a.example"], "https://a.example"), ([], None)):
            connection.sendall(get(b"/autocomplete?q=a", *headers))
            assert read(file).headers["access-control-allow-origin"] == allowed


def test_a_client_that_never_reads_is_not_buffered_for_and_loses_no_reply(server):
    [worker], count = server.workers(), 20_000
    before = worker.memory_info().rss
    with connect(server.port) as connection, connection.makefile("rb") as file:
        sender = threading.Thread(target=connection.sendall, args=(get(b"/autocomplete?q=l") * count,))
        sender.start()
        time.sleep(1)
        assert server.texts("ao") == ["áo"]
        assert worker.memory_info().rss - before < 30e6  # the replies come to 180 MB
        assert {read(file).status for _ in range(count)} == {200}
        sender.join()


def test_a_body_that_never_comes_gets_408(server):
    with connect(server.port) as connection, connection.makefile("rb") as file:
        connection.sendall(post(EVENT)[:-3])
        assert (read(file).status, read(file)) == (408, None)


def test_a_request_under_way_is_answered_before_the_server_stops(foretype, serve):
    foretype.load("text\nlamp\n")
    server = serve("--only", "read")
    with connect(server.port) as busy, connect(server.port) as idle, busy.makefile("rb") as file:
        busy.sendall(post(EVENT)[:-3])
        assert server.texts() == ["lamp"]
        server.process.send_signal(signal.SIGTERM)
        with suppress(ConnectionError):
            assert idle.recv(1) == b""
        with pytest.raises(ConnectionRefusedError):
            connect(server.port)
        busy.sendall(EVENT[-3:])
        reply = read(file)
        assert (reply.status, reply.headers["connection"]) == (202, "close")
    eventually(lambda: server.process.poll() == 0)
