import gzip
import time
from pathlib import Path

import pytest
from support.feeds import merchant_feed

from foretype.store.imports import UNDOABLE

LAMPS = ("lamp a", "lamp b", "lamp c", "lamp d")


def lamps(foretype):
    return sorted(foretype.ids("lamp"))


def test_a_file_is_imported_from_its_address_whatever_its_name(foretype, shop):
    url = shop.url("/export.php?token=hunter2", gzip.compress(merchant_feed("lamp a").encode()), "ann:hunter2@")
    said = foretype("import", url)
    assert "Google Merchant" in said and "hunter2" not in said + foretype("audit") + foretype("snapshots")
    assert shop.requests[0]["Authorization"].startswith("Basic ")
    foretype("import", shop.url("/list", '[{"text": "sofa"}]'))
    assert lamps(foretype) == ["lamp a"] and foretype.texts("so") == ["sofa"]
    assert not list(Path("foretype-data").glob("download-*"))


def test_a_feed_replaces_its_own_contents_and_no_others(foretype, shop, each_store):
    foretype.load("id,title\nown,lamp own\n")
    foretype("feeds", "add", shop.url("/one.xml", merchant_feed("lamp a", "lamp b")))
    foretype("feeds", "add", shop.url("/two.xml", merchant_feed("lamp c")), "--every", "1d")
    shop.url("/one.xml", merchant_feed("lamp b", "lamp d"))
    assert "Feed 2 has not changed" in foretype("feeds", "run")
    assert lamps(foretype) == ["lamp b", "lamp c", "lamp d", "own"]

    # Neither the owner's replacing import, nor the merging of old imports, touches a feed.
    for number in range(UNDOABLE + 2):
        foretype.load(f"id,title\nnew,lamp new {number}\n", "--replace")
    assert lamps(foretype) == ["lamp b", "lamp c", "lamp d", "new"]
    shop.url("/one.xml", merchant_feed("lamp e"))
    foretype("feeds", "run", 1)
    assert lamps(foretype) == ["lamp c", "lamp e", "new"]

    foretype("rollback")
    assert "has not changed" in foretype("feeds", "run", 1)
    assert lamps(foretype) == ["lamp b", "lamp c", "lamp d", "new"]
    foretype("feeds", "remove", shop.url("/one.xml"))
    assert lamps(foretype) == ["lamp c", "new"]
    assert [feed["every"] for feed in foretype.status()["feeds"]] == ["1d"]


def test_a_feed_of_phrases_keeps_its_options(foretype, shop):
    url = shop.url("/words.csv", "Wort;Zahl\nsofa;2\nsocke;1\n")
    foretype("feeds", "add", url, "--column", "text=Wort", "--column", "weight=Zahl", "--kind", "phrases")
    shop.url("/words.csv", "Wort;Zahl\nsofa;2\nsonne;5\n")
    foretype("feeds", "run")
    assert foretype.texts("so") == ["sonne", "sofa"]


@pytest.mark.parametrize("has_etags", [True, False])
def test_an_unchanged_feed_is_not_imported(foretype, shop, has_etags):
    shop.has_etags = has_etags
    foretype("feeds", "add", shop.url("/feed", merchant_feed(*LAMPS)))
    assert "has not changed" in foretype("feeds", "run")
    assert foretype.status()["snapshot"] == 1
    assert ("If-None-Match" in shop.requests[-1]) == has_etags


def cut_short(out):
    out.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\nid,title\n1,lamp x\n2,lamp y\n3,lamp z\n")


def endless(out):
    out.write(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(100):
        out.write(b"lamp\n" * 20_000)


def dripping(out):
    out.write(b"HTTP/1.1 200 OK\r\n")
    for _ in range(100):
        out.write(b"X: y\r\n")
        time.sleep(0.1)


FAULTS = {
    "503": 503,
    "USER:PASSWORD": 401,
    "reply was cut short": cut_short,
    "cut short, or is not well-formed": merchant_feed(*LAMPS, "lamp e")[:-40],
    "middle of a row": "id,title,price\n1,lamp x,1\n2,lamp y,2\n3,lamp z,3\n4,lam",
    "phrases, where it had products": "Back soon\nWe are updating the shop\nThank you\n",
    "web page": "<!DOCTYPE html><html><body>Sign in</body></html>",
    "only 1 products, where it had 4": merchant_feed("lamp z"),
    "no items": merchant_feed(),
    "fetch_megabytes": endless,
    "fetch_seconds": dripping,
    "not http or https": lambda out: out.write(b"HTTP/1.1 302 Found\r\nLocation: file:///feed.csv\r\n\r\n"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_run_leaves_the_last_good_contents_and_says_why(foretype, shop, monkeypatch, cause):
    url = shop.url("/feed?key=hunter2", merchant_feed(*LAMPS), "ann:hunter2@")
    foretype("feeds", "add", url)
    monkeypatch.setenv("FORETYPE_FETCH_MEGABYTES", "1")
    monkeypatch.setenv("FORETYPE_FETCH_SECONDS", "1" if cause == "fetch_seconds" else "60")
    shop.url("/feed", FAULTS[cause])
    said = [foretype.fails("feeds", "run"), foretype("feeds"), foretype("status"), foretype("status", "--json")]
    assert all(cause in each and "hunter2" not in each and "download-" not in each for each in said), said
    assert lamps(foretype) == list(LAMPS)
    shop.url("/feed", merchant_feed(*LAMPS))
    foretype("feeds", "run")
    assert not foretype.status()["advice"]


def test_a_feed_that_is_cut_in_its_last_cell_keeps_its_price(foretype, shop):
    shop.has_etags = False
    foretype("feeds", "add", shop.url("/feed", "id,title,price\n1,lamp a,120\n"))
    assert "has not changed" in foretype("feeds", "run")
    shop.url("/feed", "id,title,price\n1,lamp a,12")
    assert "middle of a row" in foretype.fails("feeds", "run")
    assert foretype.products("lamp")[0]["price"] == "120"
    foretype("feeds", "run", "--force")
    shop.url("/feed", "id,title,price\n1,lamp a,13")
    foretype("feeds", "run")
    assert foretype.products("lamp")[0]["price"] == "13"


def test_a_loss_can_be_accepted(foretype, shop):
    foretype("feeds", "add", shop.url("/feed", merchant_feed(*LAMPS)))
    shop.url("/feed", merchant_feed("lamp z"))
    assert "`foretype feeds run 1 --force`" in foretype.fails("feeds", "run")
    foretype("feeds", "run", 1, "--force")
    assert lamps(foretype) == ["lamp z"]


def test_a_feed_that_fails_at_once_is_not_added(foretype, shop):
    foretype.load("text\nsofa\n")
    for words in ([shop.url("/none")], ["file:///feed.csv"], [shop.url("/feed", "text\nlamp\n"), "--every", "6"]):
        foretype.fails("feeds", "add", *words)
    assert "hunter2" not in foretype.fails("feeds", "add", shop.url("/feed", user="ann:x/hunter2@"))
    assert foretype.status()["feeds"] == []


def test_feeds_survive_a_backup_and_go_with_their_collection(foretype, shop):
    foretype("feeds", "add", shop.url("/feed", merchant_feed(*LAMPS)))
    foretype("backup", "all.zip")
    foretype("restore", "all.zip", "--data", "copy")
    shop.url("/feed", merchant_feed(*LAMPS[1:]))
    foretype("feeds", "run", "--data", "copy")
    assert sorted(foretype.ids("lamp", "--data", "copy")) == list(LAMPS[1:])
    foretype("collections", "--delete", "default")
    foretype.load("text\nsofa\n")
    assert foretype.status()["feeds"] == []


def test_only_an_admin_manages_feeds_and_a_failure_is_a_metric(admin, foretype, shop):
    body = {"url": shop.url("/feed?key=hunter2", merchant_feed(*LAMPS)), "every": "1h"}
    for route in ("/feeds", "/imports/url"):
        assert admin.post(route, json=body, headers=foretype.key("events", route[1:5])).status_code in (401, 403)
        assert admin.post(route, json={"url": "in.csv"}).status_code == 400
    assert not shop.requests
    assert admin.post("/feeds", json=body).json()["imported"]["products"]["listed"] == 4
    shop.url("/feed", 500)
    assert admin.post("/feeds/1/run").status_code == 400
    shown = admin.get("/feeds").text + admin.get("http://testserver/metrics").text + admin.get("/audit").text
    assert 'foretype_feed_failing{collection="default",feed="1"} 1' in shown and "hunter2" not in shown
    assert admin.delete("/feeds/1").status_code == 204 and lamps(foretype) == []


def test_a_mistyped_address_does_not_show_its_password(foretype):
    said = foretype.fails("import", "htp://ann:hunter2@127.0.0.1/feed")
    assert "http://" in said and "hunter2" not in said
