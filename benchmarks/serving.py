"""Requests a second from one worker on one core, beside granian returning a constant. wrk has another core."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from urllib.parse import quote

import harness
import httpx

ROUNDS = 5
SECONDS = 5
HERE = Path(__file__).parent


def write_targets(trace: Sequence[str], path: Path) -> Path:
    path.write_text("".join(f"/api/v1/autocomplete?q={quote(typed, safe='')}\n" for typed in trace))
    return path


def load(port: int, targets: Path, seconds: int = SECONDS) -> dict[str, float]:
    wrk = ["wrk", "-t1", "-c64", f"-d{seconds}s", "-s", HERE / "targets.lua", f"http://127.0.0.1:{port}", "--", targets]
    result = json.loads(subprocess.check_output(harness.on_core(harness.LOAD_CORE, wrk), text=True).splitlines()[-1])
    assert not result["failed"], f"{result['failed']} requests failed"
    return dict(result)


def start(stack: ExitStack, command: Sequence[object], **settings: object) -> int:
    """Run a server whose command ends with its port, and return the port once it answers."""
    port = harness.free_port()
    pinned = harness.on_core(harness.CONTESTANT_CORE, [*command, port])
    stack.enter_context(harness.running(pinned, env=harness.environment(**settings), stdout=subprocess.DEVNULL))
    harness.wait_for(lambda: httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success)
    return port


def main() -> None:
    corpus = harness.arguments(__doc__).parse_args().corpus
    with tempfile.TemporaryDirectory() as data, ExitStack() as stack:
        subprocess.run([*harness.FORETYPE, "import", corpus, "--data", data], check=True, stdout=subprocess.DEVNULL)
        serve = [*harness.FORETYPE, "serve", "--only", "read", "--data", data, "--port"]
        ceiling = start(stack, [sys.executable, HERE / "peers" / "constant.py"])
        uncached, cached = start(stack, serve, reply_cache_mb=0), start(stack, serve)
        targets = {
            kind: write_targets(harness.trace(corpus, kind), Path(data, kind)) for kind in ("tail", "typos", "popular")
        }
        contestants = {
            "granian, constant body": (ceiling, "tail"),
            "tail, reply cache off": (uncached, "tail"),
            "typos, reply cache off": (uncached, "typos"),
            "popular, default settings": (cached, "popular"),
        }
        rounds = [[load(port, targets[kind]) for port, kind in contestants.values()] for _ in range(ROUNDS)]

    harness.print_table(
        ["Contestant", "Requests/s", "Of the ceiling", "p99, ms"],
        [
            [
                name,
                f"{median(each[at]['rate'] for each in rounds):,.0f}",
                f"{median(each[at]['rate'] / each[0]['rate'] for each in rounds):.0%}",
                f"{median(each[at]['p99'] for each in rounds):.1f}",
            ]
            for at, name in enumerate(contestants)
        ],
    )


if __name__ == "__main__":
    main()
