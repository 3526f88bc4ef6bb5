"""Kafka's topics into the store, a batch at a time.

A batch's positions are stored with its rows, and the group's offsets are committed afterwards. So a consumer that dies
loses nothing, and what is read twice, after a crash, a rebalance or a replay, is passed over.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from confluent_kafka import KafkaException, TopicPartition
from confluent_kafka.cimpl import NewTopic

from foretype.errors import ForetypeError
from foretype.ingest import messages
from foretype.ingest.events import store_events
from foretype.logs import Attempts
from foretype.people import People
from foretype.publish.events import Event
from foretype.publish.kafka import Message, Sender
from foretype.settings import Settings
from foretype.store import Store, positions, products
from foretype.store.database import RefusedRowError
from foretype.store.positions import NOWHERE, Position, Positions
from foretype.store.products import ProductRow

BATCH_MESSAGES = 10_000  # at most: storing them is the longest that a block waits
BATCH_SECONDS = 0.5  # for which messages are gathered. Longer makes fewer writes, and later suggestions.
NEW_TOPIC_PARTITIONS = 6
DEAD_LETTER_BYTES = 1 << 18  # of a key or a value, that are kept: the broker must not refuse the letter in its turn

_DEFAULTS = {
    "auto.offset.reset": "earliest",
    "session.timeout.ms": 10_000,  # how long a dead consumer's partitions wait
    "heartbeat.interval.ms": 2000,
    "topic.metadata.refresh.interval.ms": 10_000,
    "fetch.queue.backoff.ms": 50,
}

log = logging.getLogger("foretype")


class _Read(NamedTuple):
    message: Any
    partition: tuple[str, int]
    position: Position
    content: Event | tuple[str, ProductRow] | str | None  # a string is why it can't be used


class Consumer:
    def __init__(self, settings: Settings, store: Store, collections: Callable[[], Collection[str]]) -> None:
        self._settings, self._store, self._collections = settings, store, collections
        self._kafka = settings.kafka_cluster()
        self._sender, self._attempts = Sender(self._kafka), Attempts()
        self._known = {settings.collection}

    def run(self) -> None:
        """For ever."""
        settings = self._settings
        while not self._attempts.make("Reaching Kafka", self._create_topics):
            time.sleep(1)
        consumer = self._kafka.client(
            "Consumer", _DEFAULTS, {"group.id": settings.kafka_group, "enable.auto.commit": False}
        )
        try:
            consumer.subscribe([settings.kafka_search_topic, settings.kafka_product_topic])
            while True:
                batch = [each for each in consumer.consume(BATCH_MESSAGES, BATCH_SECONDS) if self._is_message(each)]
                while batch and not self._attempts.make("Storing Kafka's messages", partial(self.store, batch)):
                    time.sleep(1)
                offsets = {(each.topic(), each.partition()): each.offset() + 1 for each in batch}
                with suppress(KafkaException):  # the store has the positions
                    if offsets:
                        consumer.commit(offsets=[TopicPartition(*where, offset) for where, offset in offsets.items()])
        finally:
            consumer.close()

    def store(self, batch: Sequence[Any]) -> None:
        people, now = People(self._store.secret()), time.time()
        with self._store.reading() as connection:
            stored = positions.read(connection)
        self._store_read(
            self._with_known_collections(_unseen([self._read(each, people, now) for each in batch], stored))
        )

    def _store_read(self, batch: Sequence[_Read]) -> None:
        if bad := [each for each in batch if isinstance(each.content, str)]:
            self._sender.send(self._settings.kafka_dead_letter_topic, map(_dead_letter, bad))
            log.warning("%d messages can't be used, and are in %s.", len(bad), self._settings.kafka_dead_letter_topic)
        try:
            if batch:
                self._write(batch)
        except RefusedRowError as error:
            if len(batch) == 1:
                self._store_read([batch[0]._replace(content=str(error))])
                return
            batch = [each._replace(content=None) if isinstance(each.content, str) else each for each in batch]
            self._store_read(batch[: len(batch) // 2])
            self._store_read(batch[len(batch) // 2 :])

    def _write(self, batch: Sequence[_Read]) -> None:
        with self._store.writing() as connection:
            stored = positions.read(connection)
            contents = [each.content for each in _unseen(batch, stored)]
            store_events(connection, [each for each in contents if isinstance(each, Event)])
            rows: defaultdict[str, list[ProductRow]] = defaultdict(list)
            for each in contents:
                if isinstance(each, tuple):
                    rows[each[0]].append(each[1])
            for collection, some in rows.items():
                products.upsert(connection, collection, some)
            positions.write(connection, {each: stored[each] for each in {read.partition for read in batch}})

    def _read(self, message: Any, people: People, now: float) -> _Read:
        topic, number, offset, stamp = message.topic(), message.partition(), message.offset(), message.timestamp()[1]
        content: Any
        try:
            collection = (dict(message.headers() or ()).get("collection") or b"").decode().lower()
            collection = collection or self._settings.collection
            if topic == self._settings.kafka_product_topic:
                content = messages.product(message.key(), message.value(), collection)
            else:
                sent, place = min(stamp / 1000, now) if stamp > 0 else now, f"{topic}/{number}/{offset}/{stamp}"
                content = messages.search(message.value(), collection, people, now, sent, place)
        except (ValueError, RecursionError) as error:
            content = f"The message can't be used: {error}."
        return _Read(message, (topic, number), Position(offset, stamp), content)

    def _with_known_collections(self, batch: list[_Read]) -> list[_Read]:
        """A mistyped name should not start a collection."""
        names = [
            each.collection if isinstance(each, Event) else each[0] if isinstance(each, tuple) else None
            for *_, each in batch
        ]
        if set(filter(None, names)) <= self._known:
            return batch
        self._known.update(self._collections())
        return [
            each._replace(content=f"There is no collection named {name[:64]!r}.")
            if name and name not in self._known
            else each
            for each, name in zip(batch, names, strict=True)
        ]

    def _is_message(self, polled: Any) -> bool:
        if fault := polled.error():
            if fault.fatal():
                raise ForetypeError(f"Kafka failed: {fault.str()}.")
            self._attempts.complain("Reading Kafka", fault.str())
        return not fault

    def _create_topics(self) -> None:
        """Those that are missing, if we may. If not, reading them will say so."""
        settings, admin = self._settings, self._kafka.client("AdminClient", {}, {})
        try:
            existing = admin.list_topics(timeout=5).topics
        except KafkaException as error:
            admin.poll(0)  # logs the cause
            raise ForetypeError(f"{settings.kafka}: {error.args[0].str()}. Check kafka and kafka_options.") from None
        wanted = [
            NewTopic(settings.kafka_search_topic, NEW_TOPIC_PARTITIONS),
            NewTopic(settings.kafka_product_topic, NEW_TOPIC_PARTITIONS, config={"cleanup.policy": "compact"}),
            NewTopic(settings.kafka_dead_letter_topic, 1),
        ]
        if missing := [topic for topic in wanted if topic.topic not in existing]:
            for creation in admin.create_topics(missing, request_timeout=10).values():
                with suppress(KafkaException):
                    creation.result()


def _unseen(batch: Sequence[_Read], stored: Positions) -> list[_Read]:
    """Moves `stored` past them."""
    unseen = []
    for each in batch:
        last = stored.get(each.partition, NOWHERE)
        if not last.covers(each.position):
            stored[each.partition] = Position(each.position.offset, max(last.timestamp, each.position.timestamp))
            unseen.append(each)
    return unseen


def _dead_letter(read: _Read) -> Message:
    about = {"error": str(read.content)[:1000], "source": "{}/{}/{}".format(*read.partition, read.position.offset)}
    key, value = (part and part[:DEAD_LETTER_BYTES] for part in (read.message.key(), read.message.value()))
    ours = [(f"foretype-{name}", text.encode(errors="replace")) for name, text in about.items()]
    return key, value, [*(each for each in read.message.headers() or () if each[0] == "collection"), *ours]
