"""Builds on Spark, and shards as real processes behind nginx."""

import json
import os
import random
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import polars
import pytest
from support import services
from support.clusters import typing, wait_until_serving
from support.logs import DATA, searches
from support.servers import eventually, free_port

from foretype import Index
from foretype.repository.follower import open_served
from foretype.settings import Settings
from foretype.shards.opening import suggester_for
from foretype.suggest.request import Request

pytestmark = pytest.mark.scale

WORDS = [
    "áo",
    "ao",
    "thun",
    "thún",
    "lamp",
    "Lamp",
    "desk",
    "kettle",
    "耳机",
    "t-shirt",
    "gun",
    "shoe",
    "sock",
    "salt",
    "sale",
    "set",
    "zebra",
    "máy",
    "may",
    "ảnh",
    "blue",
    "red",
    "12",
]


def made_up(rng):
    return " ".join(rng.choices(WORDS, k=rng.choice([1, 2, 2, 3, 3, 4])))


def write_logs(folder):
    """Three formats, a hot phrase beyond what a sketch keeps, searches that name nobody, and rows to skip."""
    rng, start = random.Random(3), datetime(2024, 3, 1, tzinfo=UTC)
    queries = [made_up(rng) for _ in range(2500)] + ["jo@example.com"]
    (folder / "day=1").mkdir(parents=True)
    for name in ("day=1/a.parquet", "day=1/b.parquet", "c.jsonl", "d.csv"):
        rows = polars.DataFrame(
            {
                "query": query,
                "user": rng.choice([None, f"u{rng.randrange(3000)}"]),
                "time": (start + timedelta(days=0 if query == "hot" else rng.randrange(20))).isoformat(),
                "results": int("zebra" not in query),
            }
            for query in ["hot"] * 700 + ["shotgun"] * 50 + ["shotg un", "corn hole"] * 5 + rng.choices(queries, k=9000)
        )
        {"parquet": rows.write_parquet, "jsonl": rows.write_ndjson, "csv": rows.write_csv}[name.partition(".")[2]](
            folder / name
        )
    (folder / "_SUCCESS").write_text("done")
    return sorted(str(path) for path in folder.rglob("*.*"))


def spark_submit(*words):
    services.need_extra("pyspark", "spark")
    services.program("java")
    import pyspark

    home = Path(pyspark.__file__).parent
    spark = {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    master = ["--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false"]
    command = [home / "bin/spark-submit", *master, services.ROOT / "deploy/spark_main.py", "build", "--spark", *words]
    environment = (
        os.environ | spark | {"PYSPARK_PYTHON": sys.executable, "SPARK_WORKER_DIR": str(Path("work").absolute())}
    )
    return subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True, timeout=600)


def contents():
    served = open_served(Settings().location().open(), "default")
    snapshot, base = served.snapshot, served.base
    phrases = [(each.text, each.score, each.source, each.categories, each.data) for each in base]
    return phrases, snapshot.last_in_head, [(shard.start, shard.phrases) for shard in snapshot.shards]


def prepare(foretype):
    foretype.load("text,weight,category,url\nMáy ảnh,50,photo,/m\nowner's own,7,,\n", "--language", "vi")
    foretype.load("id,name,brand\n1,Desk lamp Alpha,Lumo\n")
    for term in ("gun", "shotgun", "cornhole"):
        foretype("block", term)
    foretype("boost", "hot", 2)


def test_spark_builds_what_the_embedded_build_does_and_live_events_add_to_it(foretype, cluster, serve, s3, tmp_path):
    files = write_logs(tmp_path / "logs")
    prepare(foretype)
    foretype("backup", "owner.zip")
    foretype("import", *files)
    foretype("build", "--shards", 3)
    expected, typed = contents(), {text: foretype.suggestions(text) for text in ("", "ao t", "lmap", "thun", "耳")}
    assert len(expected[0]) > 1000
    assert {"shotg un", "corn hole"} & {each[0] for each in expected[0]} == {"corn hole"}

    cluster(data="on-spark", **s3.bucket("spark"))
    for path in (tmp_path / "logs").rglob("*"):
        if path.is_file():
            httpx.put(
                f"http://127.0.0.1:{s3.port}/spark/{path.relative_to(tmp_path)}",
                content=path.read_bytes(),
                trust_env=False,
            )
    foretype("restore", "owner.zip")
    done = spark_submit("s3://spark/logs", "--shards", 3)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    assert "the search holds personal data" in done.stdout
    assert contents() == expected
    assert {text: foretype.suggestions(text) for text in typed} == typed

    # The store lacks the logs. Nothing that builds from it may lose them, nor may one more search lower a score.
    before, key = foretype.scores("ho"), foretype.key()
    assert "no new one was built" in foretype.load("text\nlater\n")
    assert "no new one was built" in foretype("build")
    server = serve()
    server.send(searches("hot", 1) + searches("hob", 3), key)
    eventually(lambda: "hob" in server.texts("ho"))
    assert foretype.scores("ho")["hot"] == before["hot"]
    gone, count = expected[0][-1][0], foretype.status()["phrases"]
    foretype("remove", gone)
    assert (gone in [each[0] for each in contents()[0]], foretype.status()["phrases"]) == (False, count - 1)
    eventually(lambda: "hob" in server.texts("ho"))
    foretype("boost", "hot", 1)
    eventually(lambda: foretype.scores("ho")["hot"] == pytest.approx(before["hot"] / 2))
    httpx.put(f"http://127.0.0.1:{s3.port}/spark/late/a.csv", content="query\nlamp\n", trust_env=False)
    assert "withheld" in (done := spark_submit("s3://spark/late")).stdout + done.stderr
    assert "hot" in foretype.texts("ho")
    foretype("build", "--from-store")
    assert (foretype.texts("later"), foretype.texts("hot")) == (["later"], [])


def test_spark_reads_a_folder_into_one_file_and_names_a_bad_log(foretype, tmp_path):
    services.need_extra("pyspark", "spark")
    services.program("java")
    files = write_logs(tmp_path / "logs")
    foretype("import", *files)
    expected = contents()

    def build():
        command = [sys.executable, "-m", "foretype", "build", "--spark", "logs"]
        return subprocess.run(command, env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}, capture_output=True, text=True)

    assert "Published snapshot 2" in (done := build()).stdout, done.stderr[-3000:]
    assert contents() == expected
    (DATA / "published/default/manifest.json").write_text("junk")
    assert "--from-store" in foretype.fails("build")
    (tmp_path / "logs/cut.parquet").write_bytes(b"PAR1")
    assert "cut.parquet: it is not a whole Parquet file" in build().stderr
    assert "no log file" in foretype.fails("build", "--spark", "nowhere")


def test_four_shards_of_two_replicas_through_deaths_rules_and_rollouts(foretype, cluster, stack):
    services.need_extra("aiohttp", "shards")
    rng = random.Random(4)
    phrases = {made_up(rng).lower(): rng.randint(1, 500) for _ in range(20_000)}
    foretype.load("text,weight\n" + "".join(f"{text},{weight}\n" for text, weight in phrases.items()))
    foretype("build", "--shards", 4)
    whole, key = Index.build(phrases.items()), foretype.key()
    tail = [text[:length] for text in rng.sample(sorted(phrases), 60) for length in range(1, len(text) + 1)]

    ports = {f"shard-{number}{replica}": free_port() for number in range(4) for replica in "ab"}
    balancer = stack.enter_context(services.Nginx(ports, "nginx-shards.conf"))
    shop = cluster(shard_url=f"{balancer.url}/{{shard}}", reply_cache_mb="0")
    replicas = {name: shop.node("read", "--shard", name[6], port=port, data=DATA) for name, port in ports.items()}
    front = shop.node("read", data=DATA)
    for node in (*replicas.values(), front):
        wait_until_serving(node)

    def check(typed, reply):
        """Falsy if it is right. A busy machine may miss the time limit, but then the reply must say so."""
        if "foretype-partial" in reply.headers:
            return "partial" if reply.headers["cache-control"] == "no-store" else "cacheable"
        expected = [each.text for each in whole.suggest(typed) if each.match == "prefix"]
        return reply.json()["suggestions"][: len(expected)] != expected and "wrong"

    def ask(node, typed):
        def whole_reply():
            reply = node.http.get("/api/v1/suggest", params={"q": typed})
            return "foretype-partial" not in reply.headers and reply

        return eventually(whole_reply).json()["suggestions"]

    for typed in tail:
        found = [(each["text"], each["highlights"]) for each in ask(front, typed) if each["match"] == "prefix"]
        expected = [
            (each.text, json.loads(json.dumps(each.highlights)))
            for each in whole.suggest(typed)
            if each.match == "prefix"
        ]
        assert found == expected, typed
    loads, cut = [0] * 4, suggester_for(served(), 1)
    for typed in (text[:length] for text in rng.sample(sorted(phrases), 2000) for length in range(1, len(text) + 1)):
        for number in cut.source.begin(Request(typed))[1]:
            loads[number] += 1
    assert max(loads) <= 1.5 * sum(loads) / 4

    def meanwhile(seen, requests=150):
        wanted = seen.total() + requests
        eventually(lambda: seen.total() >= wanted, 60)

    with typing([front.url, replicas["shard-0a"].url], tail, check) as seen:
        meanwhile(seen)
        replicas["shard-1a"].close()
        meanwhile(seen)
        for shards in (4, 2, 4):
            foretype("build", "--shards", shards)
            file = served().snapshot.file
            eventually(lambda file=file: any(file in each.path for each in front.workers()[0].memory_maps()))
            meanwhile(seen)
    assert set(seen) <= {200, "partial"}
    assert seen[200] > 4 * seen["partial"]

    # Rules and the fresh index, for a phrase that only a shard has.
    rare = [text for text, weight in phrases.items() if weight < 50 and text.count(" ") == 3 and text > "z"][:2]
    shop.node("control", data=DATA).wait_until_ready()
    foretype("block", "--exact", rare[0])
    front.send(searches(rare[1], 3) + searches("quince jam", 3), key)
    eventually(lambda: rare[0] not in [each["text"] for each in ask(front, rare[0])] and ask(front, "quince"))
    assert [each["text"] for each in ask(front, rare[1])].count(rare[1]) == 1

    for name in ("shard-3a", "shard-3b"):
        replicas[name].signal(signal.SIGSTOP)
    reply = front.http.get("/autocomplete", params={"q": rare[1][:-1]})
    assert (reply.status_code, reply.headers["cache-control"], rare[1] in reply.json()) == (200, "no-store", True)
    assert "foretype-partial" not in front.http.get("/autocomplete?q=").headers
    foretype.load("text,weight\nblue quince,1\n")  # a shard that is down holds no rollout up
    eventually(lambda: front.texts("blue quin")[:1] == ["blue quince"])
    assert replicas["shard-0a"].http.get("/shard?file=guess.idx&limit=5").status_code == 404


def served():
    return open_served(Settings().location().open(), "default")
