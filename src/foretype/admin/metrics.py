"""The `/metrics` route for Prometheus. It reports on the workers, the collections, the feeds and Kafka's backlog."""

import time
from collections.abc import Iterator
from itertools import chain

from fastapi import APIRouter, Response
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from foretype.admin.context import AnyCollection
from foretype.events.spool import Spool
from foretype.public.metrics import MEDIA_TYPE, exposition, of_workers
from foretype.reports.backlog import kafka_backlog
from foretype.store import feeds
from foretype.store.workspace import Workspace
from foretype.suggest.counters import CounterFiles

router = APIRouter(tags=["monitoring"])


@router.get("/metrics")
def metrics(workspace: AnyCollection) -> Response:
    counted = of_workers(CounterFiles(workspace.settings.data).total())
    return Response(
        exposition(chain(counted, _of_collections(workspace), _of_feeds(workspace), _of_kafka(workspace))),
        media_type=MEDIA_TYPE,
    )


def _of_collections(workspace: Workspace) -> Iterator[Metric]:
    lag = Spool(workspace.settings.data).lag()
    yield GaugeMetricFamily("foretype_ingest_lag_seconds", "How long the oldest event in the spool has waited.", lag)
    gauges = [
        GaugeMetricFamily(f"foretype_{name}", meaning, labels=["collection"])
        for name, meaning in (
            ("snapshot_age_seconds", "Seconds since the served base was built."),
            ("phrases", "The number of phrases in the served base."),
            ("fresh_phrases", "The number of phrases in the fresh index."),
            ("build_withheld", "1 if a scheduled build lost over half of the phrases, and is not served."),
        )
    ]
    for name in workspace.repository.collections():
        manifest = workspace.repository.manifest(name)
        if served := manifest.served:
            fresh = manifest.fresh.phrases if manifest.fresh else 0
            values = (time.time() - served.created, served.phrases, fresh, manifest.withheld is not None)
            for gauge, value in zip(gauges, values, strict=True):
                gauge.add_metric([name], value)
    yield from gauges


def _of_feeds(workspace: Workspace) -> Iterator[Metric]:
    labels = ["collection", "feed"]
    failing = GaugeMetricFamily("foretype_feed_failing", "1 if the feed's last run failed.", labels=labels)
    age = GaugeMetricFamily(
        "foretype_feed_age_seconds", "Seconds since a run of the feed last succeeded.", labels=labels
    )
    with workspace.store.reading() as connection:
        every = feeds.read(connection)
    for each in every:
        failing.add_metric([each.collection, str(each.id)], each.error is not None)
        if each.checked:
            age.add_metric([each.collection, str(each.id)], time.time() - each.checked)
    if every:
        yield from (failing, age)


def _of_kafka(workspace: Workspace) -> Iterator[Metric]:
    lag = GaugeMetricFamily("foretype_kafka_lag_messages", "Messages that wait to be stored.", labels=["topic"])
    age = GaugeMetricFamily(
        "foretype_kafka_lag_age_seconds", "Seconds since the lag was last measured.", labels=["topic"]
    )
    lost = CounterMetricFamily(
        "foretype_kafka_lost_messages", "Messages that Kafka deleted before they were read.", labels=["topic"]
    )
    topics = kafka_backlog(workspace)
    for each in topics:
        lag.add_metric([each.topic], each.waiting)
        age.add_metric([each.topic], time.time() - each.checked)
        lost.add_metric([each.topic], each.lost)
    if topics:
        yield from (lag, age, lost)
