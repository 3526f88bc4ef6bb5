import os
import resource
import signal
import socket
import sys
from pathlib import Path

import psutil
import pytest
from support.servers import eventually

SHOP = "text,weight,category,url\nÁo thun nam,950,men,/nam\nÁo thun cotton,820,,\n耳机,5,,\n" + "".join(
    f"item {number},1,,\n" for number in range(30)
)


@pytest.mark.parametrize(("how", "code"), [(signal.SIGTERM, 0), (signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_stopping_leaves_no_process_behind(serve, how, code):
    server = serve("--workers", 2)
    assert server.texts() == []
    eventually(lambda: len(server.workers()) == 2)
    children = psutil.Process(server.process.pid).children(recursive=True)
    server.process.send_signal(how)
    assert server.process.wait(30) == code
    eventually(lambda: not any(alive(child) for child in children))
    assert "Traceback" not in server.log


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_worker_comes_back_however_often(foretype, serve):
    foretype.load("text\nlamp\n")
    server = serve()
    for _ in range(3):
        [worker] = server.workers()
        worker.kill()
        eventually(lambda worker=worker: set(server.workers()) - {worker})
        assert server.raw(b"/readyz") == 200


def test_a_port_in_use_is_refused_and_a_restart_does_not_import_again(foretype, serve):
    Path("shop.csv").write_text(SHOP, encoding="utf-8")
    server = serve("shop.csv")
    assert "already in use" in foretype.fails("serve", "--port", server.port)
    server.close()
    assert "have not changed" in serve("shop.csv").log


def test_5000_idle_and_slow_connections_do_not_starve_a_keystroke(foretype, serve, stack):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
    foretype.load("text\nlamp\n")
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))  # as most systems start a service
    server = serve()
    resource.setrlimit(resource.RLIMIT_NOFILE, (6000, limits[1]))
    event = b"POST /api/v1/events HTTP/1.1\r\nHost: a\r\nContent-Length: 900\r\n\r\n{"
    whole = b"GET /autocomplete?q=l HTTP/1.1\r\nHost: a\r\n\r\n"
    for number in range(5000):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=30))
        connection.sendall((b"", whole[:25], event, whole)[number % 4])
    assert connection.recv(15) == b"HTTP/1.1 200 OK"
    assert server.texts("l") == ["lamp"]
    assert server.send({"query": "lamp"})["accepted"] == 1
    assert server.workers()[0].num_fds() > 3750


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets another process signal one thread")
def test_a_signal_that_reaches_another_thread_stops_the_server_too(serve):
    server = serve()
    *_, youngest = sorted(each.id for each in psutil.Process(server.process.pid).threads())
    os.kill(youngest, signal.SIGTERM)
    assert server.process.wait(30) == 0
