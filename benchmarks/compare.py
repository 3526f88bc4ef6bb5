"""Foretype, with everything on, and each of its peers in turn: the same corpus, traces and core.

Foretype is asked as the widget asks, with a browser's headers. Its reply cache is off, because a trace that loops would
be answered almost wholly from it. Answers are checked before they are timed.

With --write, the tables and the chart go into docs/performance.md.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import contestants
import harness
import httpx
import psutil
import report
import serving
import traces
from peers import opensearch

from foretype import Index
from foretype.repository.follower import open_served
from foretype.repository.repository import Location
from foretype.suggest.counters import CounterFiles
from foretype.text import key

ROUNDS = 5
CHECKED = 400  # inputs of each trace
WARM_RATIO = 1.03  # a JVM is warm once two rounds in a row beat its best rate by less than this
CEILING, OURS = "A constant reply", "Foretype"
REDIS, SHARDED = "Foretype, from Redis", "Foretype, with four remote shards"


@dataclass
class Run:
    """One contestant on one trace, and the result of each of its rounds."""

    kind: str
    name: str
    port: int
    targets: Path
    results: list[dict[str, float]] = field(default_factory=list)

    def figure(self, name: str) -> float:
        return median(each[name] for each in self.results)

    def against(self, other: "Run") -> float:
        return median(ours["rate"] / its["rate"] for ours, its in zip(self.results, other.results, strict=True))


def check(name: str, ask: Callable[[str], list[str]], trace: list[str], index: Index) -> list[str]:
    """Wherever a phrase starts with the input, letter for letter, a contestant's list must lead with such a one."""
    wanted = [
        typed
        for typed in trace[:CHECKED]
        if any(s.text.lower().startswith(typed.lower()) for s in index.suggest(typed))
    ]
    right = sum(any(key(text).startswith(key(typed)) for text in ask(typed)[:2]) for typed in wanted) / len(wanted)
    assert right > 0.95, f"{name} gets only {right:.0%} right"
    return [name, f"{right:.1%}"]


def warm(run: Run, seconds: int) -> None:
    rates: list[float] = []
    while len(rates) < 4 or max(rates[-2:]) > WARM_RATIO * max(rates[:-2]):
        rates.append(serving.undisturbed_load(run.port, run.targets, 2 * seconds)["rate"])


def pin(process: psutil.Process) -> None:
    for thread in process.threads():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, {harness.CONTESTANT_CORE})


def over_http(given: argparse.Namespace, data: Path, index: Index) -> tuple[list[Run], list[list[str]]]:
    corpus, seconds = given.corpus, given.seconds
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        readers, redis = {"Foretype, through ASGI": contestants.mounted(stack, data)}, 0
        if given.clusters:
            readers[SHARDED], _ = contestants.remote_shards(stack, contestants.sharded_copy(data, folder / "cut"))
            readers[REDIS], redis = contestants.redis_reader(stack, data)
        search = stack.enter_context(opensearch.node(given.opensearch))
        opensearch.index(search, opensearch.bulk_bodies(harness.phrases(corpus)))
        search.post("/phrases/_forcemerge?max_num_segments=1").raise_for_status()
        theirs = search.base_url.port or 0
        ceiling = serving.start(stack, [sys.executable, serving.HERE / "peers" / "constant.py"])
        cached, uncached = serving.start_reader(stack, data), serving.start_reader(stack, data, reply_cache_mb=0)

        def ours(port: int) -> Callable[[str], list[str]]:
            http = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False))
            return lambda typed: [
                each["text"]
                for each in http.get(serving.target(typed), headers=serving.BROWSER_HEADERS).json()["suggestions"]
            ]

        askers = {
            OURS: ours(uncached),
            **{name: ours(port) for name, port in readers.items()},
            "OpenSearch": lambda typed: opensearch.suggest(search, typed),
        }
        tail, typos = harness.trace(corpus, "tail"), harness.trace(corpus, "typos")[:CHECKED]
        harness.print_table(["Checked", "Right"], [check(name, ask, tail, index) for name, ask in askers.items()])
        answered = [
            sum(bool(ask(typed)) for typed in typos) / len(typos)
            for ask in (askers[OURS], lambda typed: opensearch.suggest(search, typed, fuzzy=True))
        ]
        assert min(answered) > 0.5, answered

        runs = []
        for kind in traces.KINDS:
            trace, fuzzy = harness.trace(corpus, kind), kind == "typos"
            targets = serving.write_targets(trace, data / kind)
            posts = opensearch.write_targets(trace, data / f"{kind}.posts", fuzzy=fuzzy)
            runs += [Run(kind, CEILING, ceiling, targets)] * (kind == "popular")
            runs.append(Run(kind, OURS, uncached, targets))
            runs.append(Run(kind, "OpenSearch" + ", fuzzy" * fuzzy, theirs, posts))
            runs += [Run(kind, name, port, targets) for name, port in readers.items() if kind == "tail"]
            if kind == "tail":
                shapes = contestants.adapter_targets(trace, uncached, folder)
                runs += [Run(kind, name, uncached, its) for name, its in shapes.items()]
        if given.catalogue:
            port, targets, posts = contestants.catalogue(stack, search, *given.catalogue, folder)
            runs += [Run("products", OURS, port, targets), Run("products", "OpenSearch", theirs, posts)]
        looping = Run("popular", OURS, cached, runs[0].targets)
        for run in runs:
            if run.port == theirs:  # on both cores: with one, its compiler never catches up with the load
                warm(run, seconds)
        pin(serving.listener(theirs))
        for run in (*runs, looping):
            serving.load(run.port, run.targets, seconds)
        for _ in range(ROUNDS):
            for run in (*runs, looping):
                run.results.append(serving.undisturbed_load(run.port, run.targets, seconds))

        time.sleep(0.3)  # until the workers have saved their counters
        before = CounterFiles(data).total().cache_hits
        requests = serving.load(cached, looping.targets, seconds)["rate"] * seconds
        time.sleep(0.3)
        hits = min(1, (CounterFiles(data).total().cache_hits - before) / requests)
        stolen = max(each["stolen"] for run in runs for each in run.results)
        holders = {"a Foretype worker": uncached, "OpenSearch": theirs} | ({"Redis": redis} if redis else {})
        sizes = (serving.listener(port).memory_info().rss / 1e6 for port in holders.values())
        return runs, [
            [f"Memory in MB of: {'; '.join(holders)}", "; ".join(f"{each:,.0f}" for each in sizes)],
            ["Share of typos that get any suggestion from: Foretype; OpenSearch", "{:.1%}; {:.1%}".format(*answered)],
            [
                "Foretype with its reply cache on, on the looping popular trace: requests/s; cache hits; MB",
                f"{looping.figure('rate'):,.0f}; {hits:.0%}; {serving.listener(cached).memory_info().rss / 1e6:,.0f}",
            ],
            ["The largest share of a round's processor time that other machines on the host took", f"{stolen:.0%}"],
        ]


def main() -> None:
    parser = harness.arguments(__doc__, opensearch=True)
    parser.add_argument("--write", action="store_true", help="put the results into docs/performance.md")
    parser.add_argument("--seconds", type=int, default=serving.SECONDS, help="of each round")
    parser.add_argument("--clusters", action="store_true", help="also time a Redis reader, and four remote shards")
    parser.add_argument("--catalogue", nargs=2, type=Path, metavar=("TITLES", "QUERIES"), help="also time products")
    given = parser.parse_args()
    traces.ensure(given.corpus)
    with serving.shop(given.corpus) as data:
        served = open_served(Location(data).open(), "default")
        assert served and isinstance(served.base, Index)
        runs, others = over_http(given, data, served.base)

    peers = {run.kind: run for run in runs if run.name.startswith("OpenSearch")}
    rows = [
        [
            run.kind,
            run.name,
            f"{run.figure('rate'):,.0f}",
            f"{run.against(peers[run.kind]):.1f}",
            f"{run.figure('p99'):.1f}",
        ]
        for run in runs
    ]
    ours = next(run for run in runs if run.name == OURS)
    text = "\n".join([
        f"On the widget's route, with no reply cache, one worker answers {ours.figure('rate'):,.0f} keystrokes a "
        f"second of {ours.kind} traffic:\n{ours.against(peers[ours.kind]):.1f} times as many as OpenSearch.\n",
        harness.table(["Trace", "Contestant", "Requests/s", "Times OpenSearch", "p99, ms"], rows),
        harness.table(["In the same run", ""], others),
    ])  # fmt: skip
    print(text)
    if given.write:
        report.replace_table(given.corpus.stem, text)
    if given.write and given.corpus.stem == "shop":
        bars = {kind: [(run.name, run.figure("rate")) for run in runs if run.kind == kind] for kind in peers}
        bars = {kind: [bar for bar in its if bar[0] != CEILING] for kind, its in bars.items()}
        report.write_chart("peers", "Requests a second on one core, with no reply cache", bars)


if __name__ == "__main__":
    main()
