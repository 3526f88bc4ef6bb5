"""Runs OpenSearch's completion suggester, and its `search_as_you_type` field, for comparison with Foretype.

It uses one node with a 2 GB Java heap, and indexes that have one shard and no replica. Phrases have no stored
`_source`.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import harness
import httpx

BULK_SIZE = 10_000
SEARCH = "/phrases/_search?filter_path=suggest.s.options.text"
INDEX = {
    "settings": {
        "number_of_shards": 1,
        "number_of_replicas": 0,
        "refresh_interval": -1,
        "analysis": {"analyzer": {"folding": {"tokenizer": "keyword", "filter": ["lowercase", "asciifolding"]}}},
    },
    "mappings": {
        "_source": {"enabled": False},
        "properties": {"phrase": {"type": "completion", "analyzer": "folding", "max_input_length": 200}},
    },
}
PRODUCT_SEARCH = "/products/_search?filter_path=hits.hits._source&request_cache=false"
PRODUCT_INDEX = {
    "settings": {"number_of_shards": 1, "number_of_replicas": 0},
    "mappings": {"properties": {"title": {"type": "search_as_you_type"}}},
}


@contextmanager
def node(installation: Path) -> Iterator[httpx.Client]:
    """Start a node in a temporary home folder that has no plug-ins, and yield an HTTP client for it."""
    port = harness.free_port()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        for name in ("bin", "config"):
            shutil.copytree(installation / name, home / name)
        for name in ("lib", "modules"):
            (home / name).symlink_to((installation / name).resolve())
        for name in ("plugins", "logs"):
            (home / name).mkdir()
        (home / "config" / "opensearch.yml").write_text(
            f"discovery.type: single-node\nnetwork.host: 127.0.0.1\nhttp.port: {port}\n"
            f"transport.port: {harness.free_port()}\ncluster.routing.allocation.disk.threshold_enabled: false\n"
        )
        user = "nobody" if os.geteuid() == 0 else None  # OpenSearch refuses to run as root
        if user:
            for path in (home, *home.rglob("*")):
                if not path.is_symlink():
                    shutil.chown(path, user)
        java_home = Path(shutil.which("java") or "").resolve().parent.parent
        environment = os.environ | {"OPENSEARCH_JAVA_HOME": str(java_home), "OPENSEARCH_JAVA_OPTS": "-Xms2g -Xmx2g"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with (
            harness.running([home / "bin" / "opensearch"], env=environment, user=user, cwd=home, **quiet),
            httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=600) as http,
        ):
            harness.wait_for(lambda: http.get("/_cluster/health?wait_for_status=green").is_success, 120)
            yield http


def bulk_bodies(phrases: Iterable[tuple[str, int]]) -> list[bytes]:
    lines = (
        '{"index":{}}\n' + json.dumps({"phrase": {"input": text, "weight": min(weight, 2**31 - 1)}}) + "\n"
        for text, weight in phrases
    )
    return list(iter(lambda: "".join(islice(lines, BULK_SIZE)).encode(), b""))


def index(http: httpx.Client, bodies: Iterable[bytes]) -> None:
    http.put("/phrases", json=INDEX).raise_for_status()
    for body in bodies:
        reply = http.post(
            "/phrases/_bulk?filter_path=errors", content=body, headers={"content-type": "application/json"}
        )
        assert reply.json() == {"errors": False}, reply.text
    http.post("/phrases/_refresh").raise_for_status()


def suggest(http: httpx.Client, typed: str, *, fuzzy: bool = False) -> list[str]:
    found = http.post(SEARCH, json=_request(typed, fuzzy)).raise_for_status().json()
    return [each["text"] for each in found["suggest"]["s"][0]["options"]] if found else []


def write_targets(trace: Iterable[str], path: Path, *, fuzzy: bool) -> Path:
    path.write_text("".join(f"{SEARCH}\t{json.dumps(_request(typed, fuzzy))}\n" for typed in trace))
    return path


def index_products(http: httpx.Client, titles: Iterable[str]) -> None:
    http.put("/products", json=PRODUCT_INDEX).raise_for_status()
    body = "".join('{"index":{}}\n' + json.dumps({"title": title}) + "\n" for title in titles)
    reply = http.post(
        "/products/_bulk?filter_path=errors&refresh", content=body, headers={"content-type": "application/json"}
    )
    assert reply.json() == {"errors": False}, reply.text
    http.post("/products/_forcemerge?max_num_segments=1").raise_for_status()
    http.post("/products/_refresh").raise_for_status()


def product_request(typed: str, size: int) -> dict[str, object]:
    """Return the query that OpenSearch's manual gives for this type of field."""
    match = {"query": typed, "type": "bool_prefix", "fields": ["title", "title._2gram", "title._3gram"]}
    return {"size": size, "track_total_hits": False, "query": {"multi_match": match}}


def _request(typed: str, fuzzy: bool) -> dict[str, object]:
    completion = {"field": "phrase", "size": 10} | ({"fuzzy": {"fuzziness": 1}} if fuzzy else {})
    return {"stored_fields": "_none_", "suggest": {"s": {"prefix": typed, "completion": completion}}}
