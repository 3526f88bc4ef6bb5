"""The ceiling: the same granian worker as Foretype's, returning a constant body. Takes a port."""

import sys

from granian.rsgi import HTTPProtocol, Scope

from foretype.public import server

HEADERS = [("content-type", "application/json")]


class Constant:
    async def __rsgi__(self, scope: Scope, protocol: HTTPProtocol) -> None:
        protocol.response_bytes(200, HEADERS, b'{"query":"","suggestions":[]}')


if __name__ == "__main__":
    server.run(Constant, "127.0.0.1", int(sys.argv[1]), 1)
