"""One member of the consumer group.

The store says how far each partition has been read, since that is written with the rows. Whenever a partition is not
known to follow on from there (after a rebalance, a failure or a restore) it is read again from there. The group's
offsets are committed afterwards, for whoever watches the lag, and matter only for a partition that the store lacks.
"""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, KafkaException, TopicCollection, TopicPartition
from confluent_kafka.cimpl import NewTopic

from foretype.errors import ForetypeError
from foretype.ingest.batches import Batches
from foretype.logs import Attempts
from foretype.settings import Settings
from foretype.store import Store, positions
from foretype.store.positions import Positions

BATCH_MESSAGES = 20_000  # at most: storing them is the longest that a block waits
BATCH_SECONDS = 0.5  # for which messages are gathered. Longer makes fewer writes, and later suggestions.
NEW_TOPIC_PARTITIONS = 6

_DEFAULTS = {
    "auto.offset.reset": "earliest",
    "session.timeout.ms": 10_000,  # how long a dead consumer's partitions wait
    "heartbeat.interval.ms": 2000,
    "topic.metadata.refresh.interval.ms": 10_000,
    "fetch.queue.backoff.ms": 50,
}


class Consumer:
    def __init__(self, settings: Settings, store: Store, collections: Callable[[], Collection[str]]) -> None:
        self._settings, self._store, self._attempts = settings, store, Attempts()
        self._batches, kafka = Batches(settings, store, collections), settings.kafka_cluster()
        self._admin = kafka.client("AdminClient", {}, {})
        self._consumer = kafka.client(
            "Consumer", _DEFAULTS, {"group.id": settings.kafka_group, "enable.auto.commit": False}
        )
        self._topics = [settings.kafka_search_topic, settings.kafka_product_topic]
        self._ids: dict[str, str] = {}  # by topic
        self._follows: Positions = {}  # where the next message of each partition follows on from
        self._batch: list[Any] = []

    def run(self) -> None:
        """For ever."""
        try:
            while not self._attempts.make("Reaching Kafka", self._find_topics):
                time.sleep(1)
            self._consumer.subscribe(
                self._topics, on_assign=lambda *_: self._forget(), on_revoke=lambda *_: self._forget()
            )
            while True:
                self._batch = [
                    each for each in self._consumer.consume(BATCH_MESSAGES, BATCH_SECONDS) if self._is_message(each)
                ]
                while not self._attempts.make("Storing Kafka's messages", self._store_batch):
                    time.sleep(1)
                    self._ids = {}
        finally:
            self._consumer.close()

    def _store_batch(self) -> None:
        firsts = {(each.topic(), each.partition()): each.offset() for each in reversed(self._batch)}
        went_back = (
            first <= self._follows.get((self._ids.get(topic, ""), at), -1) for (topic, at), first in firsts.items()
        )
        if not self._ids or any(went_back):  # as a topic that has been made anew does
            self._find_topics()
        with self._store.reading() as connection:
            stored = positions.read(connection)
        last = {}  # for each partition that is in step, the offset that is stored or in the batch
        for each in self._consumer.assignment():
            partition = self._ids[each.topic], each.partition
            if self._follows.get(partition) == stored.get(partition):
                last[each.topic, each.partition] = stored.get(partition, -1)
                continue
            self._batch = [its for its in self._batch if (its.topic(), its.partition()) != (each.topic, each.partition)]
            self._consumer.seek(
                TopicPartition(each.topic, each.partition, stored.get(partition, OFFSET_BEGINNING - 1) + 1)
            )
            self._follows.pop(partition, None)
            self._follows |= {partition: stored[partition]} if partition in stored else {}
        unseen = []
        for message in self._batch:
            if last.get(place := (message.topic(), message.partition()), message.offset()) < message.offset():
                last[place] = message.offset()
                unseen.append(message)
        if unseen:
            self._batches.store(unseen, self._ids, self._follows)
            with suppress(KafkaException):
                self._consumer.commit(
                    offsets=[TopicPartition(*place, offset + 1) for place, offset in last.items() if offset >= 0]
                )

    def _forget(self) -> None:
        self._ids, self._follows = {}, {}

    def _is_message(self, polled: Any) -> bool:
        if fault := polled.error():
            if fault.fatal():
                raise ForetypeError(f"Kafka failed: {fault.str()}.")
            self._attempts.complain("Reading Kafka", fault.str())
        return not fault

    def _find_topics(self) -> None:
        """Make those that are missing, if we may."""
        settings, admin = self._settings, self._admin
        wanted = [
            NewTopic(settings.kafka_search_topic, NEW_TOPIC_PARTITIONS),
            NewTopic(settings.kafka_product_topic, NEW_TOPIC_PARTITIONS, config={"cleanup.policy": "compact"}),
            NewTopic(settings.kafka_dead_letter_topic, 1),
        ]
        try:
            existing = admin.list_topics(timeout=5).topics
            if missing := [topic for topic in wanted if topic.topic not in existing]:
                for creation in admin.create_topics(missing, request_timeout=10).values():
                    with suppress(KafkaException):
                        creation.result()
                time.sleep(1)  # until every broker knows of them
            described = admin.describe_topics(TopicCollection([each.topic for each in wanted]), request_timeout=10)
            self._ids = {name: str(each.result().topic_id) + name for name, each in described.items()}
        except KafkaException as error:
            admin.poll(0)  # logs the cause
            names = ", ".join(each.topic for each in wanted)
            cause = f"{settings.kafka}: {error.args[0].str()}. Check the settings, and these topics: {names}."
            raise ForetypeError(cause) from None
