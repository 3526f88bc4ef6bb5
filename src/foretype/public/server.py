"""Runs the public port's workers. They all accept connections from one socket, which outlives each of them."""

import asyncio
import gc
import os
import resource
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvloop

from foretype.common import processes
from foretype.errors import ForetypeError
from foretype.public._connections import MAX_CONNECTIONS, Connections
from foretype.public.app import PublicApp
from foretype.public.options import Options

BACKLOG = 4096
FINISH_SECONDS = 3  # how long a worker that is told to stop goes on with the requests that are under way
# A thread that is loading new files must hand back the GIL this soon. Python's default would delay keystrokes by 5 ms.
SWITCH_SECONDS = 0.0003


def listen(host: str, port: int, option: str = "--port") -> socket.socket:
    """Return a listening socket. Raise `ForetypeError` if the port is in use or can't be listened on."""
    is_six = ":" in host
    try:
        return socket.create_server(
            (host, port),
            family=socket.AF_INET6 if is_six else socket.AF_INET,
            backlog=BACKLOG,
            dualstack_ipv6=is_six and socket.has_dualstack_ipv6(),
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise ForetypeError(f"Can't listen on {host}:{port}: {cause}. Choose another {option} or --host.") from None


@contextmanager
def running(options: Options, host: str, port: int, workers: int) -> Iterator[None]:
    """Serve until the `with` block ends."""
    _allow_open_files(2 * MAX_CONNECTIONS)
    with listen(host, port) as listener, processes.kept_alive("worker", _work, options, listener, copies=workers):
        yield
        listener.close()  # so that new connections are refused while the workers finish


def _work(options: Options, listener: socket.socket) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    app = PublicApp(options)
    gc.collect()
    # Freezing makes the garbage collector skip every object that exists now, so its pauses stay too short to delay a
    # keystroke.
    gc.freeze()
    with app.following():
        uvloop.run(_serve(app, listener))


async def _serve(app: PublicApp, listener: socket.socket) -> None:
    loop, connections, stopping = asyncio.get_running_loop(), Connections(app), asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, stopping.set)
    server = await loop.create_server(connections, sock=listener, backlog=BACKLOG)
    while not stopping.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), 1)
        connections.tick()
    server.close()
    deadline = loop.time() + FINISH_SECONDS
    while len(connections) and loop.time() < deadline:
        connections.close_idle()
        await asyncio.sleep(0.01)


def _allow_open_files(wanted: int) -> None:
    """Increase the limit on open files to `wanted`, if the system allows.

    Each connection counts as an open file, and the usual limit is only 1,024.
    """
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
