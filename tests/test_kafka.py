"""What the consumer makes of messages."""

import json
import time

import pytest
from logs import DATA, searches
from servers import eventually

from foretype.store import open_store

pytestmark = pytest.mark.cluster


@pytest.fixture
def shop(foretype, cluster, postgres, kafka):
    started = cluster(store=postgres.database(), **kafka.topics(f"t{time.time_ns()}"), trend_seconds="1")
    foretype.load("text,weight\nlamp shade,8\n")
    started.control = started.node("control", data="foretype-data")
    producer = kafka.producer(started.settings["kafka_dead_letter_topic"])

    def send(topic, *values, **options):
        for value in values:
            encoded = json.dumps(value) if isinstance(value, dict) else value
            producer.produce(started.settings[f"kafka_{topic}_topic"], encoded, **options)
        assert not producer.flush(30)

    started.send = send
    return started


def dead_letters(kafka, shop, count):
    consumer = kafka.client("Consumer", **{"group.id": f"g{time.time_ns()}", "auto.offset.reset": "earliest"})
    consumer.subscribe([shop.settings["kafka_dead_letter_topic"]])
    found = consumer.consume(count, 30)
    consumer.close()
    return {each.value(): dict(each.headers())["foretype-error"].decode() for each in found}


def test_searches_products_bad_messages_and_a_replay(foretype, shop, kafka):
    foretype.load("text\nbière\n", "--collection", "fr")
    bad = {
        b'{"user": 1}': "query",
        b"caf\xe9": "utf-8",
        b'{"query": "a", "time": "2999-01-01"}': "future",
        b'{"query": "a", "collection": "nope"}': "nope",
        b'[{"query": "a"}]': "one JSON object",
        b"x" * 70_000: "bytes",
        b"null": "null",
    }
    shop.send(
        "search", *["bare lamp"] * 7, '"bare lamp"', *bad, *searches("lava lamp", 3), *searches("jo@example.com", 3)
    )
    shop.send("search", *searches("cidre", 3, type=None), headers={"collection": "fr"})
    shop.send("product", {"name": "Kettle Delta", "brand": "Brew"}, key="4")
    shop.send("product", {"name": "Toaster Echo", "sold": None}, key='{"id": 5}')
    shop.send("product", b'{"brand": "x"}', key="6")
    wanted = {"lamp shade", "bare lamp", "lava lamp", "kettle delta", "toaster echo", "Brew"}
    eventually(lambda: set(foretype.texts()) == wanted)
    eventually(lambda: foretype.texts("c", "--collection", "fr") == ["cidre"])
    letters = dead_letters(kafka, shop, len(bad) + 1)
    assert all(cause in letters[value] for value, cause in (bad | {b'{"brand": "x"}': "no name"}).items())

    shop.send("product", None, key="4")
    eventually(lambda: set(foretype.texts()) == wanted - {"kettle delta", "Brew"})
    before = foretype.scores()
    assert foretype.status()["searches"] == 11

    # A new group starts from the beginning. Even with no memory of its place, the store takes it as a union.
    for number, counted in ((1, 12), (2, 25)):
        shop.control.close()
        if number == 2:
            with open_store(DATA, shop.settings["store"]) as store, store.writing() as connection:
                connection.exec_driver_sql("DELETE FROM kafka_positions")
        shop.control = shop.node("control", data="foretype-data", kafka_group=f"{shop.settings['kafka_group']}{number}")
        shop.send("search", "one more")
        eventually(lambda counted=counted: foretype.status()["searches"] == counted)
        foretype("build")
        assert foretype.scores() == pytest.approx(before)


def test_a_row_that_the_store_refuses_stops_no_other(foretype, shop, kafka):
    with open_store(DATA, shop.settings["store"]) as store, store.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE searches ALTER text TYPE varchar(20)")
    long = "a search that is longer than that"
    shop.send("search", *searches("ladder", 2), long, *searches("ladder", 3), partition=0)
    eventually(lambda: foretype.texts("lad") == ["ladder"])
    assert "refused a row" in dead_letters(kafka, shop, 1)[long.encode()]
    assert foretype.status()["searches"] == 5


def test_a_topic_that_is_made_anew_is_not_taken_for_a_replay(foretype, shop, kafka):
    shop.send("search", *searches("ladder", 3), partition=0)
    eventually(lambda: foretype.texts("lad") == ["ladder"])
    shop.control.close()
    admin, topic = kafka.client("AdminClient"), shop.settings["kafka_search_topic"]
    admin.delete_topics([topic])[topic].result()
    eventually(lambda: topic not in admin.list_topics(timeout=10).topics)
    shop.node("control", data="foretype-data", kafka_group=f"{topic}-again")
    producer = kafka.producer(topic)
    for event in searches("latch", 3):
        producer.produce(topic, json.dumps(event), partition=0, timestamp=int(time.time() - 86_400) * 1000)
    assert not producer.flush(30)
    eventually(lambda: foretype.texts("lat") == ["latch"])


def test_what_a_restored_backup_lacks_is_read_again(foretype, shop):
    shop.send("search", "first", partition=0)
    eventually(lambda: foretype.status()["searches"] == 1)
    foretype("backup", "saved.zip")
    shop.send("search", *searches("ladder", 3), partition=0)
    shop.send("search", "another partition", partition=1)
    eventually(lambda: foretype.status()["searches"] == 5)
    foretype("restore", "saved.zip", "--replace")
    shop.send("search", "last", partition=0)
    eventually(lambda: foretype.status()["searches"] == 6 and foretype.texts("lad") == ["ladder"])


def test_tls_and_sasl_pass_through_and_a_wrong_password_is_named(foretype, cluster, serve, kafka, tmp_path):
    cluster(**kafka.topics("secure") | {"kafka": f"127.0.0.1:{kafka.secure_port}"})
    foretype.load("text\nlamp\n")
    options = f"""[kafka_options]
        security.protocol = "SASL_SSL"
        ssl.ca.location = "{kafka.folder}/broker.pem"
        sasl.mechanism = "PLAIN"
        sasl.username = "shop"
        enable.ssl.certificate.verification = true
    """
    key = foretype.key()
    (tmp_path / "foretype.toml").write_text(f'{options}sasl.password = "not-it"')
    server = serve()
    refused = server.http.post("/api/v1/events", json=searches("ladder", 3), headers=key)
    assert (refused.status_code, "Kafka" in refused.json()["error"]) == (503, True)
    eventually(lambda: "Invalid username or password" in server.log)
    assert "not-it" not in server.log
    server.close()

    (tmp_path / "foretype.toml").write_text(f'{options}sasl.password = "{kafka.PASSWORD}"')
    server = serve()
    kafka.producer("secure-searches")
    server.send(searches("ladder", 3), key)
    eventually(lambda: server.texts("lad") == ["ladder"])

    (tmp_path / "foretype.toml").write_text(f'{options}sasl.pasword = "a"')
    assert "sasl.pasword" in foretype.fails("serve", "--only", "read")
