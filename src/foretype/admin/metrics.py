"""Prometheus metrics: the workers' counters added up, and the state of each collection."""

import time
from collections.abc import Iterator
from itertools import accumulate

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from foretype.admin.context import AnyCollection
from foretype.control.workspace import Workspace
from foretype.publish.counters import FIRST_BUCKET_BITS, LATENCY_BUCKETS, CounterFiles
from foretype.publish.spool import Spool

router = APIRouter(tags=["monitoring"])


@router.get("/metrics")
def metrics(workspace: AnyCollection) -> Response:
    registry = CollectorRegistry(auto_describe=False)
    registry.register(_Metrics(workspace))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Metrics(Collector):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def collect(self) -> Iterator[Metric]:
        data, repository = self._workspace.settings.data, self._workspace.repository
        total = CounterFiles(data).total()
        under = list(accumulate(total.by_bit_length))
        bits = range(FIRST_BUCKET_BITS, FIRST_BUCKET_BITS + LATENCY_BUCKETS)
        buckets = [*((f"{2**each / 1e9:.9f}", under[each]) for each in bits), ("+Inf", under[-1])]
        yield HistogramMetricFamily(
            "foretype_keystroke_seconds", "Time to make a reply.", buckets, total.nanoseconds / 1e9
        )
        lists = CounterMetricFamily("foretype_lists", "Lists, by the tier of their first suggestion.", labels=["match"])
        for match, count in total.by_match.items():
            if match != "none":
                lists.add_metric([match], count)
        yield lists
        yield CounterMetricFamily("foretype_empty_lists", "Lists with no suggestion.", total.by_match["none"])
        yield CounterMetricFamily("foretype_cache_hits", "Replies that came from the reply cache.", total.cache_hits)
        yield CounterMetricFamily(
            "foretype_refused_requests", "Requests to the public port that got an error.", total.errors
        )
        yield GaugeMetricFamily(
            "foretype_ingest_lag_seconds", "How long the oldest event has waited.", Spool(data).lag()
        )

        gauges = [
            GaugeMetricFamily(f"foretype_{name}", meaning, labels=["collection"])
            for name, meaning in (
                ("snapshot_age_seconds", "Since the served base was built."),
                ("phrases", "In the served base."),
                ("fresh_phrases", "In the fresh index."),
                ("build_withheld", "1 if a scheduled build lost over half of the phrases, and is not served."),
            )
        ]
        for name in repository.collections():
            manifest = repository.manifest(name)
            if served := manifest.served:
                fresh = manifest.fresh.phrases if manifest.fresh else 0
                values = (time.time() - served.created, served.phrases, fresh, manifest.withheld is not None)
                for gauge, value in zip(gauges, values, strict=True):
                    gauge.add_metric([name], value)
        yield from gauges
