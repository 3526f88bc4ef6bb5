"""Starts the further set-ups that `compare.py` can time: Redis, shards, a catalogue, the adapters and ASGI."""

import csv
import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import harness
import httpx
import products
import psutil
import serving
from peers import opensearch
from support import services
from typos import rows

SHARDS = 4


def redis_reader(stack: ExitStack, data: Path) -> tuple[int, int]:
    """Fill a Redis from what is published, and start a reader that uses it. Return the reader's port and Redis's."""
    redis = stack.enter_context(services.Redis())
    keep = "from foretype.redis_index.publishing import keep; from foretype.settings import Settings as S; keep(S(), 0)"
    with harness.running([sys.executable, "-c", keep], env=harness.environment(data=data, index=redis.url)):
        harness.wait_for(lambda: redis.client.hget("ac:current:default", "version"), 1800)
    psutil.Process(redis.process.pid).cpu_affinity([harness.CONTESTANT_CORE])
    return serving.start_reader(stack, data, index=redis.url, reply_cache_mb=0), redis.port


def sharded_copy(data: Path, copy: Path) -> Path:
    shutil.copytree(data, copy)
    subprocess.run([*harness.FORETYPE, "build", "--shards", str(SHARDS), "--data", copy], check=True)
    return copy


def remote_shards(stack: ExitStack, data: Path) -> tuple[int, int]:
    """Start a server for each shard, and a reader that asks them. Return the reader's port and the first shard's."""
    first = harness.free_ports(SHARDS)
    settings = {"shard_url": f"http://127.0.0.1:{first // 10}{{shard}}", "reply_cache_mb": 0}
    for number in range(SHARDS):
        serving.start_reader(stack, data, first + number, shard=number, **settings)
    return serving.start_reader(stack, data, **settings), first


def catalogue(
    stack: ExitStack, search: httpx.Client, titles: Path, queries: Path, folder: Path
) -> tuple[int, Path, Path]:
    """Give a catalogue to a reader and to OpenSearch. Return the reader's port, its targets, and OpenSearch's."""
    listed = [row[:2] for row in rows(titles)]
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "name"), *listed])
    subprocess.run([*harness.FORETYPE, "import", folder / "in.csv", "--data", folder / "shop"], check=True)
    port = serving.start_reader(stack, folder / "shop", reply_cache_mb=0)
    opensearch.index_products(search, (title for _, title in listed))

    typed = products.keystrokes(sorted({row[0] for row in rows(queries)}))
    ours = [f"{serving.target(each)}&products={products.TOP}" for each in typed]
    theirs = [opensearch.product_request(each, products.TOP) for each in typed]
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http:
        assert sum(bool(http.get(each).json()["products"]) for each in ours[:200]) > 180
    assert sum(bool(search.post(opensearch.PRODUCT_SEARCH, json=each).json()) for each in theirs[:200]) > 180
    (folder / "gets").write_text("".join(f"{each}\n" for each in ours))
    (folder / "posts").write_text("".join(f"{opensearch.PRODUCT_SEARCH}\t{json.dumps(each)}\n" for each in theirs))
    return port, folder / "gets", folder / "posts"


def adapter_targets(trace: list[str], port: int, folder: Path) -> dict[str, Path]:
    """Write the trace as each adapter's client would send it, after checking that it is answered."""
    tags = {"hitsPerPage": 10, "highlightPreTag": "__aa-highlight__", "highlightPostTag": "__/aa-highlight__"}
    shapes = {
        "Algolia's": (
            "/1/indexes/*/queries",
            lambda q: {"requests": [{"indexName": "default", "query": q, "params": tags}]},
        ),
        "OpenSearch's": (
            "/default/_search",
            lambda q: {
                "_source": False,
                "suggest": {"s": {"prefix": q, "completion": {"field": "phrase", "size": 10}}},
            },
        ),
    }
    written = {}
    for number, (name, (path, body)) in enumerate(shapes.items()):
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http:
            texts = [http.post(path, json=body(typed)).raise_for_status().text for typed in trace[:200]]
        assert sum('"objectID"' in each or '"_id"' in each for each in texts) > 180
        written[f"Foretype, in {name} shape"] = targets = folder / f"adapter{number}"
        targets.write_text("".join(f"{path}\t{json.dumps(body(typed))}\n" for typed in trace))
    return written


def mounted(stack: ExitStack, data: Path) -> int:
    """Start the ASGI application in uvicorn, and return its port."""
    uvicorn = [sys.executable, "-m", "uvicorn", "--factory", "foretype.asgi:create_app", "--log-level", "warning"]
    return serving.start(stack, [*uvicorn, "--port"], data=data, reply_cache_mb=0)
