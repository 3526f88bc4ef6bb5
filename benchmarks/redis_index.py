"""The Redis prefix index beside the mapped one. Redis shares the worker's core, as the mapped index does."""

import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import harness
import httpx
import psutil
import services
import serving

from foretype import Phrase
from foretype.index.builder import build
from foretype.publish.repository import Location

ROUNDS = 3


def fill_redis(stack: ExitStack, data: str) -> tuple[services.Redis, float]:
    """A Redis that a control node has filled from what is published in `data`, and the seconds that took."""
    redis, start = stack.enter_context(services.Redis()), time.perf_counter()
    control = [*harness.FORETYPE, "serve", "--only", "control", "--admin-port", harness.free_port()]
    with harness.running(control, env=harness.environment(data=data, index=redis.url), stdout=subprocess.DEVNULL):
        harness.wait_for(
            lambda: redis.client.hget("ac:current:default", "version") and redis.client.get("ac:site"), 900
        )
        seconds = time.perf_counter() - start
    psutil.Process(redis.process.pid).cpu_affinity([harness.CONTESTANT_CORE])
    return redis, seconds


def main() -> None:
    corpus = harness.arguments(__doc__).parse_args().corpus
    with tempfile.TemporaryDirectory() as data, ExitStack() as stack:
        subprocess.run([*harness.FORETYPE, "import", corpus, "--data", data], check=True, stdout=subprocess.DEVNULL)
        repository = Location(Path(data)).open()
        base = repository.open("default", repository.manifest("default").snapshots[-1])
        phrases, start = [Phrase(each.text, each.score) for each in base], time.perf_counter()
        build(phrases, None)
        building = time.perf_counter() - start
        redis, filling = fill_redis(stack, data)

        serve = [*harness.FORETYPE, "serve", "--only", "read", "--data", data, "--port"]
        ports = {"mapped": serving.start(stack, serve), "Redis": serving.start(stack, serve, index=redis.url)}
        for typed in harness.trace(corpus, "tail")[:300]:
            ours, theirs = (
                httpx.get(f"http://127.0.0.1:{port}/api/v1/suggest", params={"q": typed}, trust_env=False).json()
                for port in ports.values()
            )
            exact = [
                [each["text"] for each in one["suggestions"] if each["match"] == "prefix"] for one in (ours, theirs)
            ]
            assert exact[0][: len(exact[1])] == exact[1], (typed, exact)
        rows = []
        for kind in ("popular", "tail"):
            targets = serving.write_targets(harness.trace(corpus, kind), Path(data, kind))
            rounds = [[serving.load(port, targets) for port in ports.values()] for _ in range(ROUNDS)]
            for name, unit in (("rate", "requests/s"), ("p99", "p99, ms")):
                rows.append([f"{kind}, {unit}", *(median(each[at][name] for each in rounds) for at in range(2))])
        rows.append(["The index, MB", base.size / 1e6, redis.client.info()["used_memory_rss"] / 1e6])
        rows.append(["Writing it from scored phrases, s", building, filling])
    harness.print_table(
        ["", *ports, "Redis / mapped"], [[name, f"{a:,.1f}", f"{b:,.1f}", f"{b / a:.2f}"] for name, a, b in rows]
    )


if __name__ == "__main__":
    main()
