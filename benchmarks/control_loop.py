"""Measures a server's CPU use with a long history of searches, and with many idle collections.

This benchmark generates its own data, and needs no corpus.
"""

import argparse
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from subprocess import DEVNULL

import harness
import httpx
import psutil
from live import until_suggested

from foretype.building import base
from foretype.events.event import Event
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.streams.events import store_events
from foretype.operations import importing, keys
from foretype.settings import Settings
from foretype.store.workspace import open_workspace

PEOPLE_A_DAY = 520  # daily searchers of each busy phrase: just enough to fill the day's sketch
EVENTS_A_SECOND = 1000
WATCHED_SECONDS = 60


@contextmanager
def serving(data: Path, key: str = "") -> Iterator[tuple[httpx.Client, psutil.Process]]:
    port = harness.free_port()
    command = [*harness.FORETYPE, "serve", "--data", data, "--port", port, "--admin-port", harness.free_port()]
    with ExitStack() as stack:
        server = stack.enter_context(harness.running(command, stdout=DEVNULL, stderr=DEVNULL))
        headers = {"authorization": f"Bearer {key}"} if key else {}
        http = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False))
        harness.wait_for(lambda: http.get("/readyz").is_success)
        yield http, psutil.Process(server.pid)


def share_of_a_core(server: psutil.Process, seconds: float) -> str:
    """Watch the server's processes for `seconds`, and return their total CPU use as a percentage of one core."""

    def used() -> float:
        return sum(sum(each.cpu_times()[:4]) for each in (server, *server.children(recursive=True)))

    before = used()
    time.sleep(seconds)
    return f"{(used() - before) / seconds:.1%}"


def with_history(data: Path, phrases: int, days: int) -> list[list[str]]:
    rng, now, texts = random.Random(1), time.time(), [f"busy phrase {number}" for number in range(phrases)]
    with open_workspace(Settings(data=data), create=True) as workspace:
        for day in range(days):
            when, whos = now - 3600 - day * 86_400, [rng.getrandbits(44) for _ in range(PEOPLE_A_DAY)]
            events = [Event("default", True, text, "search", when, who, True, True) for text in texts for who in whos]
            with workspace.store.writing() as connection:
                store_events(connection, events)
        base.build_now(workspace)
        key = keys.create(workspace, "load", "events")
    stopping, deadline = threading.Event(), time.monotonic() + 600

    def keep_busy(http: httpx.Client) -> None:
        while not stopping.wait(0.25) and time.monotonic() < deadline:
            some = rng.choices(texts, k=EVENTS_A_SECOND // 4)
            http.post(
                "/api/v1/events", json=[{"query": each, "user": rng.getrandbits(40), "results": 5} for each in some]
            )

    with serving(data, key) as (http, server):
        sender = threading.Thread(target=keep_busy, args=(http,))
        sender.start()
        try:
            busy = share_of_a_core(server, 20)
            waits = [time.sleep(rng.random()) or until_suggested(http, f"zq new phrase {n:02}") for n in range(20)]
        finally:
            stopping.set()
            sender.join()
        draining, quiet = share_of_a_core(server, WATCHED_SECONDS), share_of_a_core(server, WATCHED_SECONDS)
    about = f"{phrases} busy phrases with {days} days of history"
    return [
        [f"{about}: a new phrase is suggested, median and longest of 20, s", f"{median(waits):.1f}, {max(waits):.1f}"],
        [f"Share of a core while they get about {EVENTS_A_SECOND:,} events a second", busy],
        ["In the minute after their events stop, and in the next", f"{draining}, {quiet}"],
    ]


def with_idle_collections(data: Path, count: int) -> list[list[str]]:
    file = data.with_suffix(".txt")
    file.write_text("".join(f"phrase {number}\n" for number in range(100)))
    shares = []
    for total in (1, count):
        with open_workspace(Settings(data=data), create=True) as workspace:
            for number in range(len(workspace.collections()), total):
                importing.import_files(replace(workspace, collection=f"c{number}"), [file], ImportOptions())
        with serving(data) as (_, server):
            time.sleep(15)
            shares.append(share_of_a_core(server, WATCHED_SECONDS))
    return [[f"Share of a core with one idle collection, and with {count}", ", ".join(shares)]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phrases", type=int, default=500)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--collections", type=int, default=200)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = with_history(Path(folder, "busy"), given.phrases, given.days)
        rows += with_idle_collections(Path(folder, "idle"), given.collections)
    harness.print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
