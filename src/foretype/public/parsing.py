"""Turns the bytes that arrive on one connection into whole requests, within limits. llhttp does the parsing."""

import re
import time
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from math import inf

import msgspec
from httptools import HttpParserError, HttpParserInvalidURLError, HttpParserUpgrade, HttpRequestParser, parse_url

from foretype.public.errors import RequestError
from foretype.repository.access import bearer

MAX_TARGET_BYTES = 1 << 16
MAX_HEADER_BYTES = 1 << 16  # for all of a request's headers together
HEAD_SECONDS = 30  # the time that a request's line and headers may take to arrive
BODY_SECONDS = 10
_CHUNKING = 8  # a chunked body may take this many times its limit, with the sizes of its chunks

_NOT_ASCII = re.compile(rb"[\x80-\xff]")


class HttpRequest(msgspec.Struct, gc=False):
    """A request to the public port."""

    method: str
    path: bytes
    query: bytes
    headers: dict[bytes, bytes]  # by name in lower case. The values of a repeated header are joined with commas.
    peer: str  # the address that the connection comes from
    body: bytes | None = b""  # None if the body is over its limit
    is_last: bool = False  # whether the connection is to be closed after the reply
    root: str = ""  # the path under which another application has mounted the routes

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")

    def api_key(self) -> str:
        """Return the bearer token or, since some clients can send nothing else, the password of Basic credentials."""
        scheme, _, credentials = self.header(b"authorization").strip().partition(" ")
        if scheme.lower() == "basic":
            with suppress(ValueError):
                return b64decode(credentials).decode().partition(":")[2]
        return bearer(self.header(b"authorization"))


class RequestParser:
    """Passes each request to `deliver`, or else a `RequestError`, after which it ignores any further bytes.

    `body_limit` gives the most bytes that a request's body may have. A longer body is not waited for. `invite` is
    called when a client waits to be told to send its body.
    """

    def __init__(
        self,
        peer: str,
        deliver: Callable[[HttpRequest | RequestError], object],
        body_limit: Callable[[HttpRequest], int],
        invite: Callable[[], object],
    ) -> None:
        self._peer, self._deliver, self._body_limit, self._invite = peer, deliver, body_limit, invite
        self._parser = HttpRequestParser(self)
        self.is_between = True  # whether no request is partly read
        self._has_ended, self._deadline, self._bytes_left = False, inf, 0
        self._target, self._headers, self._header_bytes = b"", dict[bytes, bytes](), 0
        self._request: HttpRequest | None = None  # the request whose body is being read
        self._body, self._limit = bytearray(), 0

    def feed(self, data: bytes) -> None:
        if self._has_ended:
            return
        self._bytes_left -= len(data)
        if self.is_between and not data.isascii():
            # llhttp refuses a target with text that is not percent-encoded, which is how curl sends it.
            line, ending, rest = data.partition(b"\r\n")
            data = _NOT_ASCII.sub(lambda byte: b"%%%02X" % ord(byte[0]), line) + ending + rest
        while data and not self._has_ended:
            try:
                self._parser.feed_data(data)
                break
            except HttpParserUpgrade as upgrade:
                data = self._without_upgrade() + data[upgrade.args[0] :]
            except HttpParserError as error:
                self._refuse(400, f"The request is not valid HTTP ({error}).")
        if not self.is_between and self._bytes_left < 0:
            self._refuse(413 if self._request else 431, "The request is too large.")

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            self._refuse(408, f"The {'body' if self._request else 'request'} did not arrive.")

    def on_message_begin(self) -> None:
        self._target, self._headers, self._header_bytes, self.is_between = b"", {}, 0, False
        self._deadline, self._bytes_left = time.monotonic() + HEAD_SECONDS, MAX_TARGET_BYTES + 2 * MAX_HEADER_BYTES

    def on_url(self, piece: bytes) -> None:
        self._target += piece
        if len(self._target) >= MAX_TARGET_BYTES:
            self._refuse(414, f"The URL is over {MAX_TARGET_BYTES >> 10} kB.")

    def on_header(self, name: bytes, value: bytes) -> None:
        self._header_bytes += len(name) + len(value) + len(b": \r\n")
        if self._header_bytes > MAX_HEADER_BYTES:
            self._refuse(431, f"The headers are over {MAX_HEADER_BYTES >> 10} kB.")
        elif self._request is None:  # a header that comes after a chunked body is ignored
            name, value = name.lower(), value.rstrip(b" \t")
            self._headers[name] = self._headers[name] + b"," + value if name in self._headers else value

    def on_headers_complete(self) -> None:
        method, headers = self._parser.get_method().decode(), self._headers
        if self._has_ended or (self._parser.should_upgrade() and method != "CONNECT"):
            return
        try:
            target = parse_url(self._target)
        except HttpParserInvalidURLError:
            self._refuse(400, "The request's target is not a URL.")
            return
        is_last = method == "CONNECT" or not self._parser.should_keep_alive()
        request = HttpRequest(method, target.path or b"/", target.query or b"", headers, self._peer, b"", is_last)
        self._request = request
        if b"content-length" in headers or b"transfer-encoding" in headers:
            self._limit, self._deadline = self._body_limit(request), time.monotonic() + BODY_SECONDS
            self._bytes_left = _CHUNKING * self._limit + MAX_HEADER_BYTES
            if int(headers.get(b"content-length", b"0")) > self._limit:
                self._give_up_on_body()
            elif headers.get(b"expect", b"").lower() == b"100-continue":
                self._invite()

    def on_body(self, piece: bytes) -> None:
        if len(self._body) + len(piece) > self._limit:
            self._give_up_on_body()
        elif not self._has_ended:
            self._body += piece

    def on_message_complete(self) -> None:
        if self._has_ended or (request := self._request) is None:
            return
        request.body, self._request, self._body = bytes(self._body), None, bytearray()
        self._has_ended, self.is_between, self._deadline = request.is_last, not request.is_last, inf
        self._deliver(request)

    def _without_upgrade(self) -> bytes:
        """Start parsing again, and return the head of a request that offered another protocol, without that offer.

        Java's client offers HTTP/2 in this way. httptools would take the request's body for the start of that protocol.
        """
        line = b"%s %s HTTP/%s" % (self._parser.get_method(), self._target, self._parser.get_http_version().encode())
        self._parser = HttpRequestParser(self)
        return b"\r\n".join(
            [line, *(b"%s: %s" % each for each in self._headers.items() if each[0] != b"upgrade"), b"\r\n"]
        )

    def _give_up_on_body(self) -> None:
        assert self._request
        self._request.body, self._request.is_last = None, True
        self._end_with(self._request)

    def _refuse(self, status: int, cause: str) -> None:
        self._end_with(RequestError(status, cause))

    def _end_with(self, last: HttpRequest | RequestError) -> None:
        if not self._has_ended:
            self._has_ended, self.is_between, self._deadline, self._body = True, False, inf, bytearray()
            self._deliver(last)
