"""Compares four shards with one unsharded index.

It checks that both give the same `prefix` matches. It then measures the load on each shard, and the latency while one
shard is frozen. `compare.py --clusters` measures the throughput.
"""

import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import harness
import httpx
import serving
from contestants import SHARDS, remote_shards, sharded_copy

from foretype.repository.follower import open_served
from foretype.repository.repository import Location
from foretype.shards.opening import suggester_for
from foretype.shards.source import ShardedSource
from foretype.suggest.request import Request

INPUTS = 50_000


def in_process(corpus: Path, unsharded_data: Path, data: Path) -> list[list[str]]:
    unsharded, sharded = (
        suggester_for(served, 1)
        for each in (unsharded_data, data)
        if (served := open_served(Location(each).open(), "default"))
    )
    assert isinstance(sharded.source, ShardedSource)
    rows = []
    for kind in ("popular", "tail", "typos"):
        loads, alone, same, firsts, trace = Counter[int](), 0, 0, 0, harness.trace(corpus, kind)[:INPUTS]
        for typed in trace:
            asked = sharded.source.begin(request := Request(typed))[1]
            loads.update(asked)
            ours, theirs = (
                [(each.text, each.match) for each in one.suggest(request).suggestions] for one in (sharded, unsharded)
            )
            assert [each for each in ours if each[1] == "prefix"] == [each for each in theirs if each[1] == "prefix"], (
                typed
            )
            alone, same, firsts = alone + (not asked), same + (ours == theirs), firsts + (ours[:1] == theirs[:1])
        shares = (f"{each / len(trace):.0%}" for each in (alone, firsts, same))
        rows.append([kind, f"{max(loads.values()) / loads.total() * SHARDS:.2f}", *shares])
    return rows


def main() -> None:
    corpus = harness.arguments(__doc__).parse_args().corpus
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        unsharded, data = Path(folder, "whole"), Path(folder, "cut")
        subprocess.run(
            [*harness.FORETYPE, "import", corpus, "--data", unsharded], check=True, stdout=subprocess.DEVNULL
        )
        sharded_copy(unsharded, data)
        header = ["Trace", "Busiest shard, times the mean", "The head alone", "Same first suggestion", "Same list"]
        harness.print_table(header, in_process(corpus, unsharded, data))

        port, first = remote_shards(stack, data)
        frozen, waits = serving.listener(first), []
        frozen.suspend()
        stack.callback(frozen.resume)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http:
            for typed in harness.trace(corpus, "tail")[:600]:
                start, reply = time.perf_counter(), http.get(serving.target(typed)).raise_for_status()
                waits += [(time.perf_counter() - start) * 1e3] * ("foretype-partial" in reply.headers)
        print(f"With a shard frozen, a partial reply takes {median(waits):.1f} ms, and {max(waits):.1f} at worst.")


if __name__ == "__main__":
    main()
