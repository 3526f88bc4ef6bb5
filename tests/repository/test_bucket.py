"""Buckets that refuse deletes, ignore conditions, limit requests or are slow."""

import itertools
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from msgspec.structs import replace
from support.bucket_proxy import BucketProxy, error, one_write_a_second
from support.clusters import texts, wait_until_serving
from support.servers import eventually

from foretype.errors import UnreachableError
from foretype.settings import Settings

pytestmark = pytest.mark.cluster

REFUSALS = {
    "denied": error(403, "AccessDenied"),
    "denied for the key": (200, b"<DeleteResult><Error>KEY<Code>Denied</Code><Message/></Error></DeleteResult>"),
    "ignored": (200, b"<DeleteResult><Deleted>KEY</Deleted></DeleteResult>"),
}


@pytest.fixture
def bucket(stack, s3):
    return stack.enter_context(BucketProxy(s3))


@pytest.fixture
def shop(cluster, bucket):
    return cluster(**bucket.settings)


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_refused_delete_is_raised_or_logged_once_and_verify_finds_it(foretype, shop, bucket, refusal, caplog):
    foretype.load("text\nlamp\n")
    status, answer = REFUSALS[refusal]

    deletes = []

    def refuse(request):
        deletes.extend([request.path] * request.is_delete)
        return request.is_delete and (status, answer.replace(b"KEY", re.search(b"<Key>.*</Key>", request.body)[0]))

    bucket.rule = refuse
    assert "could not be deleted" in foretype.fails("verify")

    repository = Settings().location().open()
    for name in ("a.idx", "b.idx"):
        repository.files.add(f"default/{name}", b"old")
    with pytest.raises(UnreachableError, match=r"a\.idx could not be deleted, nor could 1 more"):
        repository.delete("default", "a.idx", "b.idx")
    repository.discard("default", "a.idx")
    repository.discard("default", "b.idx")
    deletes.clear()
    repository.discard("default", "a.idx", *(f"{number}.fresh" for number in range(100)))
    assert (caplog.text.count("piling up"), len(deletes)) == (1, 20)
    foretype("build")

    bucket.rule = lambda _: None
    repository.delete("default", "a.idx", "b.idx", "never there.idx")
    assert not {"a.idx", "b.idx"} & repository.files.written("default").keys()
    foretype("verify")


@pytest.mark.parametrize("header", ["If-Match", "If-None-Match"])
def test_a_store_that_ignores_a_condition_is_refused(foretype, shop, bucket, header):
    foretype.load("text\nlamp\n")
    bucket.rule = lambda request: request.headers.__delitem__(header)
    assert f"ignores {header}" in foretype.refuse("text\nlid\n")
    assert f"ignores {header}" in foretype.fails("verify")
    assert foretype.texts() == ["lamp"]


def test_a_block_gets_past_a_busy_publisher_at_one_write_a_second(foretype, shop, bucket):
    foretype.load("text\nlamp\ngun\n")
    bucket.rule, stopping, counts = one_write_a_second(), threading.Event(), []

    def publish():
        repository = Settings().location().open()
        while len(counts) < 4 or not stopping.is_set():
            counts.append(repository.update("default", lambda old: replace(old, shards=old.shards + 1)).shards)

    with ThreadPoolExecutor() as pool:
        publishing = pool.submit(publish)
        try:
            eventually(lambda: counts or publishing.done())
            foretype("block", "gun")
        finally:
            stopping.set()
        publishing.result()
    assert foretype.texts() == ["lamp"]
    assert Settings().location().open().manifest("default").shards == len(counts)


@pytest.mark.parametrize("answer", [error(429, "TooManyRequests"), error(503, "SlowDown")], ids=["429", "503"])
def test_reads_uploads_and_deletes_outlast_throttling_too(foretype, shop, bucket, answer):
    foretype.load("text\nlamp\n")
    repository, numbers = Settings().location().open(), itertools.count(1)
    bucket.rule = lambda _: next(numbers) % 6 and answer  # more in a row than the client itself retries
    repository.files.add("default/a.idx", b"content")
    assert repository.files.read("default/a.idx") == b"content"
    repository.delete("default", "a.idx")
    assert repository.files.read("default/a.idx") is None


def test_a_reader_is_ready_only_once_it_has_every_collection(foretype, shop, bucket, stack):
    for name in ("default", "large", "damaged"):
        foretype.load(f"text\nlamp {name}\n", "--collection", name)
    repository = Settings().location().open()
    repository.files.delete(f"damaged/{repository.manifest('damaged').served.file}")
    loaded, arrives = wait_until_serving(shop.node("read")), threading.Event()
    eventually(lambda: loaded.http.get("/readyz?collection=large").is_success)
    stack.callback(arrives.set)

    def hold_back(request):
        if request.command == "GET" and request.path.endswith(".idx") and "/large" in request.path:
            arrives.wait()

    bucket.rule = hold_back
    reader = shop.node("read").wait_until_ready()
    eventually(lambda: reader.http.get("/autocomplete").is_success)
    paths = ["/readyz", *(f"/autocomplete?collection={name}" for name in ("large", "damaged", "absent"))]
    assert [reader.http.get(path).status_code for path in paths] == [503, 503, 503, 404]
    proxy = shop.proxy([loaded, reader], ready=False)
    assert [texts(proxy.url, "l", collection="large") for _ in range(10)] == [["lamp large"]] * 10
    assert {httpx.get(proxy.url + paths[2], trust_env=False).status_code for _ in range(10)} == {503}
    assert texts(proxy.url, "l") == ["lamp default"]
    arrives.set()
    assert wait_until_serving(reader).texts("l", collection="large") == ["lamp large"]

    # A collection that comes later must not take every reader out of service at once.
    arrives.clear()
    foretype.load("text\nlid\n", "--collection", "larger", "--new")
    eventually(lambda: reader.http.get("/autocomplete?collection=larger").status_code == 503)
    assert reader.http.get("/readyz").status_code == 200


def test_a_reader_takes_no_file_for_damaged_that_was_replaced_before_its_download(foretype, shop, bucket, stack):
    foretype.load("id,title\n1,oak lamp\n", "--kind", "products")
    old = Settings().location().open().manifest("default").products.base[0].file
    asked, replaced = threading.Event(), threading.Event()
    stack.callback(replaced.set)

    def hold_back(request):
        if request.command == "GET" and request.path.endswith(old) and not asked.is_set():
            asked.set()
            replaced.wait()

    bucket.rule = hold_back
    reader = shop.node("read")
    assert asked.wait(60)
    foretype.load("id,title\n2,oak table\n", "--kind", "products", "--replace")
    replaced.set()
    wait_until_serving(reader)
    eventually(lambda: "oak table" in str(reader.http.get("/api/v1/suggest?q=oak&products=1").json()["products"]))
    assert "damaged" not in reader.log
