"""Sends bytes to the public port just as they are, and parses what comes back with the standard library."""

import socket
from http.client import parse_headers
from typing import NamedTuple


class Reply(NamedTuple):
    status: int
    headers: object
    body: bytes


def get(target, *headers, method=b"GET"):
    return b"\r\n".join([b"%s %s HTTP/1.1" % (method, target), b"Host: shop", *headers, b"\r\n"])


def post(body, *headers):
    return get(b"/api/v1/events", b"Content-Length: %d" % len(body), *headers, method=b"POST") + body


def connect(port):
    connection = socket.create_connection(("127.0.0.1", port), timeout=30)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def read(file, *, has_body=True):
    """Return the next reply, or None if the connection has ended."""
    if not (line := file.readline()):
        return None
    headers = parse_headers(file)
    return Reply(int(line.split()[1]), headers, file.read(int(headers.get("content-length", 0)) * has_body))


def exchange(port, *pieces):
    """Send the pieces, end the sending half of the connection, and return every reply."""
    with connect(port) as connection, connection.makefile("rb") as file:
        for piece in pieces:
            connection.sendall(piece)
        connection.shutdown(socket.SHUT_WR)
        return list(iter(lambda: read(file), None))
