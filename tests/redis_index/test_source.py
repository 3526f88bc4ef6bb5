"""The Redis prefix index, and the readers that answer from it."""

import asyncio
import random
import signal

import pytest
from support import services
from support.clusters import typing, wait_until_serving
from support.logs import DATA, spool
from support.servers import eventually

from foretype.suggest.request import Request

pytestmark = pytest.mark.cluster

LONG = "stainless steel water bottle"


@pytest.fixture
def shop(foretype, cluster, redis):
    started = cluster(index=redis.url)
    rows = [f"lamp {number:03},{1000 - number},," for number in range(120)]
    rows += [f"{LONG} {number:03},{500 - number},," for number in range(80)]
    rows += ["Áo thun,9,men,/ao", "ao làng,10,,", "T-Shirt,8,men,", "khoá cửa,7,,", "1/2 inch,1,,", "蓝牙 耳机,3,,"]
    foretype.load("text,weight,category,url\n" + "\n".join(rows))
    started.control = started.node("control", data=DATA)
    started.reader = wait_until_serving(started.node("read", reply_cache_mb=0))
    return started


def version(redis):
    return redis.client.hget("ac:current:default", "version")


def best(redis, prefix):
    return redis.client.zrevrange(f"ac:{version(redis)}:p:{prefix}", 0, -1)


def test_it_answers_as_the_mapped_index_does_in_the_tiers_that_it_has(foretype, shop, redis):
    assert best(redis, "lamp") == [f"lamp {number:03}" for number in range(50)]
    foretype("pin", "Lamp sale", "--for", "lamp 1")
    eventually(lambda: shop.reader.texts("lamp 1")[0] == "Lamp sale")
    inputs = [
        "",
        "LAMP 1",
        "ao",
        "áo",
        "ào",
        "ao thun ",
        "tsh",
        "t-sh",
        "t sh",
        "khóa",
        "1/",
        "12",
        "蓝牙耳",
        "?",
        "x" * 300,
    ]
    for typed in [*inputs, LONG[:20], LONG, f"{LONG} 07", f"{LONG} 079 "]:
        expected = [each for each in foretype.suggestions(typed) if each["match"] in ("prefix", "accent")][:10]
        found = shop.reader.http.get("/api/v1/suggest", params={"q": typed}).json()["suggestions"]
        assert found == [{name: each[name] for name in each if name != "score"} for each in expected], typed
    assert shop.reader.texts("", category="MEN") == ["Áo thun", "T-Shirt"]
    assert shop.reader.http.get("/opensearch?q=tsh").json() == ["tsh", ["T-Shirt"]]


def test_a_block_cleans_and_refills_the_sets_and_holds_without_a_control_node(foretype, shop, redis):
    first = version(redis)
    foretype("block", "--regex", "lamp 0[0-5]")
    eventually(lambda: best(redis, "lamp") == [f"lamp {number:03}" for number in range(60, 110)])
    spool("lamp of the day", 3)
    eventually(lambda: "lamp of the day" in best(redis, "lamp o"))
    assert version(redis) == first

    shop.control.close()
    foretype("block", "lamp 060")
    eventually(lambda: shop.reader.texts("lamp")[0] == "lamp 061")


def test_a_reader_never_sees_a_half_built_namespace(foretype, shop, redis):
    generations = [[f"gen {number:04} {name}" for number in range(4000)] for name in ("old", "new")]
    foretype.load("text\n" + "\n".join(generations[0]))
    eventually(lambda: shop.reader.texts("gen 3999"))
    first = version(redis)

    def check(typed, reply):
        found = reply.json()["suggestions"]
        expected = [[text for text in texts if text.startswith(typed)][:10] for texts in generations]
        return (
            "partial"
            if "foretype-partial" in reply.headers
            else expected.index(found) + 1
            if found in expected
            else 0.5
        )

    with typing([shop.reader.url] * 2, [f"gen {number:03}" for number in range(400)], check) as seen:
        foretype.load("text\n" + "\n".join(generations[1]), "--replace")
        eventually(lambda: version(redis) != first and not redis.client.keys(f"ac:{first}:*"), 60)
    assert set(seen) - {"partial"} == {1, 2}


def test_it_is_written_again_when_redis_loses_its_data(foretype, shop, redis):
    foretype("block", "lamp 000")
    # Redis's sets may lose the phrase before the reader has the block. A later pin shows only once it has both rules.
    foretype("pin", "Lid sale", "--for", "lid")
    eventually(lambda: shop.reader.texts("lid") == ["Lid sale"])
    eventually(lambda: shop.reader.texts("lamp")[0] == "lamp 001")
    redis.kill()
    stale, popular = (shop.reader.http.get("/autocomplete", params={"q": typed}) for typed in ("lamp", "never asked"))
    assert stale.json()[0] == popular.json()[0] == "lamp 001"
    assert (popular.headers["cache-control"], popular.headers["foretype-partial"]) == ("no-store", "true")
    redis.start()
    eventually(lambda: shop.reader.texts("tsh") == ["T-Shirt"], 60)
    assert "lamp 000" not in best(redis, "lamp")

    first = version(redis)
    redis.client.delete(*random.Random(1).sample(sorted(redis.client.keys(f"ac:{first}:*")), 200))
    eventually(lambda: version(redis) != first, 60)


def test_a_replica_whose_link_is_broken_is_passed_over(foretype, cluster, stack):
    nodes = services.redis_cluster(stack)
    shop, phrases = cluster(index=nodes[0].url), [f"{letter}lamp" for letter in "abcdefghijklmnopqrstuvwxyz"]
    foretype.load("text\n" + "\n".join(phrases))
    shop.node("control", data=DATA)
    reader = wait_until_serving(shop.node("read", reply_cache_mb=0))
    replicas = [node for node in nodes if node.client.info()["role"] == "slave"]

    def whole_list(typed):
        def ask():
            reply = reader.http.get("/autocomplete", params={"q": typed})
            return "foretype-partial" not in reply.headers and reply

        return eventually(ask).json()

    assert [whole_list(each[:2]) for each in phrases] == [[each] for each in phrases]
    assert all(node.calls("zrevrange") for node in replicas)
    for node in replicas:
        node.client.config_set("masterauth", "wrong")
        node.client.client_kill_filter(_type="master")

    spool("zebra", 3)
    eventually(lambda: whole_list("zeb") == ["zebra"])
    foretype.load("text,weight\nnew lid,9\n")
    eventually(lambda: "new lid" in whole_list(""))
    assert [whole_list(each[:3]) for each in phrases] == [[each] for each in phrases]
    assert {node.client.info()["master_link_status"] for node in replicas} == {"down"}


def test_keys_that_redis_has_lost_give_no_whole_list_even_without_a_control_node(shop, redis):
    shop.control.close()
    redis.client.delete(*redis.client.keys(f"ac:{version(redis)}:*"))
    for typed in ("t", "ts", "tsh"):
        assert shop.reader.http.get("/autocomplete", params={"q": typed}).headers.get("foretype-partial") == "true"


def test_a_reader_waits_for_each_collection_that_can_be_in_redis(foretype, shop, redis):
    foretype.load("text\nbière\n", "--collection", "fr")
    eventually(lambda: redis.client.hget("ac:current:fr", "version"))
    shop.control.close()
    redis.client.hdel("ac:current:fr", "version")  # as it is while the first namespace is being written
    reader = shop.node("read").wait_until_ready()
    eventually(lambda: reader.http.get("/autocomplete").is_success)
    assert [reader.http.get(path).status_code for path in ("/readyz", "/autocomplete?collection=fr")] == [503, 503]

    foretype.load("text\n" + "\n".join(f"lid {number}" for number in range(50)), "--collection", "sharded")
    foretype("build", "--shards", 2, "--collection", "sharded")
    shop.node("control", data=DATA)
    assert wait_until_serving(reader).texts("b", collection="fr") == ["bière"]


def test_a_frozen_redis_gives_the_stale_list_and_a_thousand_misses_make_one_call(shop, redis):
    from foretype.redis_index.following import RedisFollowing

    shop.control.close()
    shop.reader.close()
    suggester = RedisFollowing(redis.url, 1).poll()["default"]
    source = suggester.source

    async def ask(reader, typed, times):
        return await asyncio.gather(*(reader.find(Request(typed, detailed=False)) for _ in range(times)))

    async def scene():
        before = redis.calls("zrevrange")
        await ask(source, "lamp 1", 1000)
        while not (await ask(source, "ao", 1))[0].whole:  # a busy machine may miss the time limit
            await asyncio.sleep(0.05)
        assert redis.calls("zrevrange") - before == 2

        later = source.renewed(source.state, suggester.rules)
        redis.signal(signal.SIGSTOP)
        [stale] = await ask(later, "ao", 1)
        assert ([each.text for each in stale.suggestions], stale.whole) == (["ao làng", "Áo thun"], False)

    asyncio.run(scene())


def test_details_are_read_once_until_they_change(foretype, shop, redis):
    def data(typed):
        reply = shop.reader.http.get("/api/v1/suggest", params={"q": typed})
        return "foretype-partial" not in reply.headers and reply.json()["suggestions"][0]["data"]

    eventually(lambda: data("áo t") == {"url": "/ao"})

    def needs_no_more_calls():  # the worker's copies may expire between the two keystrokes
        data("áo t")
        before = redis.calls("hget")
        return data("áo th") == {"url": "/ao"} and redis.calls("hget") == before

    eventually(needs_no_more_calls)
    foretype.load("text,weight,url\nÁo thun,9,/moved\n", "--replace", "--force")
    eventually(lambda: data("áo t") == {"url": "/moved"}, 60)
