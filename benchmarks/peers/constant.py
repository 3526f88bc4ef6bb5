"""A server that answers every read with a constant reply, unparsed, to show what the sockets and the event loop cost.

Its one argument is the port.
"""

import asyncio
import sys

import uvloop

BODY = b"x" * 1200  # about the size of ten suggestions
REPLY = b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(BODY), BODY)


class Constant(asyncio.Protocol):
    """One connection."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._write = transport.write

    def data_received(self, data: bytes) -> None:
        self._write(REPLY)


async def serve(port: int) -> None:
    await (await asyncio.get_running_loop().create_server(Constant, "127.0.0.1", port)).serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
