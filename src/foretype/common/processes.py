"""Starting child processes that end when their parent does, and restarting a child that must keep running."""

import gc
import logging.config
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any

from foretype.common import logs
from foretype.errors import ForetypeError

RESTART_SECONDS = 1  # the usual pause before a process that has ended is restarted
# If a process keeps failing soon after it starts, as happens when the store is down, the pause before each restart
# doubles, up to this limit. A higher limit means fewer useless restarts, but a slower recovery.
MAX_RESTART_SECONDS = 8
STOP_SECONDS = 5  # how long a process has to finish its work after SIGTERM, before it is killed

log = logging.getLogger("foretype")


def start(target: Callable[..., None], *arguments: Any) -> BaseProcess:
    # Spawn instead of forking. A forked child would inherit everything that this process has loaded. It would also
    # inherit locks that other threads had taken, and nothing in the child would ever release them.
    process = multiprocessing.get_context("spawn").Process(target=_run, args=(target, arguments))
    process.start()
    return process


@contextmanager
def kept_alive(name: str, target: Callable[..., None], *arguments: Any, copies: int = 1) -> Iterator[None]:
    """Run `target` in `copies` child processes until the `with` block ends. Restart a child whenever it exits."""
    stopping = threading.Event()

    def supervise() -> None:
        pause = RESTART_SECONDS / 2
        while not stopping.is_set():
            process, started = start(target, *arguments), time.monotonic()
            while process.is_alive() and not stopping.wait(0.1):
                pass
            process.terminate()
            process.join(STOP_SECONDS)
            process.kill()
            lasted = time.monotonic() - started > MAX_RESTART_SECONDS
            pause = RESTART_SECONDS if lasted else min(2 * pause, MAX_RESTART_SECONDS)
            if not stopping.wait(pause):
                log.error("The %s process ended with status %s, and is started again.", name, process.exitcode)

    supervisors = [threading.Thread(target=supervise, name=name) for _ in range(copies)]
    for each in supervisors:
        each.start()
    try:
        yield
    finally:
        stopping.set()
        for each in supervisors:
            each.join()


def stop_with_parent() -> None:
    """Arrange for this process to get SIGTERM when its parent dies, even if the parent is killed."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(parent,), name="parent", daemon=True).start()


def collect_garbage_seldom() -> None:
    """Make the garbage collector run less often.

    Imports and builds keep millions of objects that form no reference cycles, so scanning them repeatedly wastes time.
    """
    gc.set_threshold(200_000, 50, 100)


def yield_to_keystrokes() -> None:
    """Lower this process's CPU priority, so that the workers that answer keystrokes run first."""
    os.nice(5)


def _run(target: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    # Ctrl+C is sent to the whole process group. The child ignores it, and waits for its parent to stop it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    stop_with_parent()
    logging.config.dictConfig(logs.CONFIGURATION)
    try:
        target(*arguments)
    except (ForetypeError, OSError) as error:
        log.error("%s", error)
        sys.exit(1)
