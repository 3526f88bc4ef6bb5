import os
import time
from pathlib import Path

import pytest
from support.clusters import publisher_of
from support.feeds import merchant_feed
from support.servers import eventually

from foretype.store import feeds, open_store


def test_serve_follows_a_feed_and_outlasts_its_failure(foretype, shop, serve):
    foretype("feeds", "add", shop.url("/feed?key=hunter2", merchant_feed("oak lamp")), "--every", "1s")
    server = serve()
    shop.url("/feed", merchant_feed("oak table"))
    eventually(lambda: server.texts("oak t") == ["oak table"])
    shop.url("/feed", 500)
    eventually(lambda: "Feed 1 failed" in server.log)
    assert server.texts("oak t") == ["oak table"] and "hunter2" not in server.log
    assert "500" in foretype.status()["feeds"][0]["error"]


@pytest.mark.cluster
def test_a_cluster_fetches_a_feed_once(foretype, shop, cluster, postgres, tmp_path):
    nodes = cluster(store=postgres.database(), repository=str(tmp_path / "published"))
    foretype("feeds", "add", shop.url("/feed", merchant_feed("oak lamp")), "--every", "1d")
    publisher_of([nodes.node("control"), nodes.node("control")])
    shop.url("/feed", merchant_feed("oak table"))
    with open_store(Path("foretype-data"), os.environ["FORETYPE_STORE"]) as store, store.writing() as connection:
        feeds.change(connection, 1, due=0)
    eventually(lambda: foretype.texts("oak t") == ["oak table"])
    time.sleep(2)
    assert len(shop.requests) == 2
