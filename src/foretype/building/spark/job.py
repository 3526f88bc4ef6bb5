"""The Spark driver, which runs the steps of a build in order and publishes the result.

The driver sends the owner's phrases from the store to the executors. It collects only counts, a sample of keys, the
demand for each word, and the phrases that need review.
"""

import os
import pickle
import secrets
import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import msgspec
from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext, StorageLevel
from pyspark.errors import PySparkException

from foretype.building import catalogue, cleaning, products, rule_sets, snapshots
from foretype.building.screening import Omissions
from foretype.building.snapshots import Built, Order
from foretype.building.spark import keeping, logs, steps
from foretype.building.writer import Written
from foretype.common.chunks import in_chunks
from foretype.common.times import day_of
from foretype.errors import ForetypeError
from foretype.index import sharding
from foretype.index.sharding import Rank
from foretype.ingest.files.opening import check_used
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.files.report import FileReport
from foretype.learn import variants
from foretype.learn.base import owner_facts
from foretype.learn.parts import Learner, Part
from foretype.learn.scoring import set_scale
from foretype.learn.searches.clock import set_clock
from foretype.learn.searches.demand import Floor
from foretype.learn.view import StoreView, read_view
from foretype.repository.repository import STAGED, Location
from foretype.store import erasures, flags, imports, numbers, proposals, revisions
from foretype.store.traffic import Day
from foretype.store.workspace import Workspace
from foretype.text import identity
from foretype.text.languages import language_for
from foretype.text.misspelling import misspellings

# The number of log rows in each Spark partition. A lower number makes each task smaller, but needs more tasks.
ROWS_A_PARTITION = 2_000_000
STAGED_AT_ONCE = 200_000  # how many of the owner's phrases go in each file that is passed to the executors


def build(
    workspace: Workspace, places: Sequence[str], options: ImportOptions, shards: int | None
) -> tuple[FileReport, Built]:
    """Build and publish a base on Spark. Return a report on the logs, and the result of the build.

    The searches come from the logs in `places` (folders or s3:// prefixes), and the store's own searches are not used.
    The imported phrases, the catalogue and the rules come from the store.
    """
    files = logs.find_files(places, workspace.settings.repository_options)
    language_for(options.language)  # raises an error early if the language's optional package is missing
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    conf = SparkConf().setIfMissing("spark.app.name", "foretype").setIfMissing("spark.log.level", "ERROR")
    try:
        with SparkContext(conf=conf) as spark, ExitStack() as afterwards:
            return _Job(workspace, spark, afterwards).run(
                files, options, Order("spark", release=True, on_loss="withhold", shards=shards)
            )
    except (Py4JError, PySparkException) as error:
        causes = [line for line in str(error).splitlines() if "Error: " in line and not line.startswith("\t")]
        raise ForetypeError(f"Spark failed, and nothing was published. {causes[-1] if causes else error}") from error


class _Job:
    """One build on Spark. Its temporary files in the repository are deleted when `afterwards` is closed."""

    def __init__(self, workspace: Workspace, spark: Any, afterwards: ExitStack) -> None:
        self._workspace, self._spark, self._afterwards = workspace, spark, afterwards
        location = workspace.settings.location()
        url = location.url if location.is_bucket else str(Path(workspace.repository.files.place("")).absolute())
        self._location = Location(location.data, url, location.options)

    def run(self, files: list[str], options: ImportOptions, order: Order) -> tuple[FileReport, Built]:
        workspace, before = self._workspace, snapshots.last_manifest(self._workspace)
        store, settings, collection = workspace.store, workspace.settings, workspace.collection
        catalogue.derive_all(workspace)
        products.build(workspace, before)
        with store.reading() as connection:
            started_at = revisions.current(connection, collection).erased
        counted, report, traffic = self._count(files, options)
        with store.writing() as connection:
            workspace.audit(connection, "build on Spark", f"{len(files):,} files: {report.used:,} rows")
            revisions.advance(connection, collection)
            revisions.set_deleted(connection, collection, False)
            if options.language and options.language != read_view(connection, collection).language:
                batch = imports.add(connection, collection, kinds="", files="a language", language=options.language)
                imports.switch_on(connection, collection, batch, [])
        with store.reading() as connection:
            view, screens = read_view(connection, collection), rule_sets.screening(connection, collection)
            decisions, owned = view.decisions(view.numbers()), self._stage(view)
        language = view.language

        clock = set_clock(traffic, {}, day_of(time.time()), settings.half_life_days, settings.window_days)
        without_passwords = settings.model_copy(update={"store": "", "index": "", "kafka_options": {}})
        learner = Learner(Floor.of(settings), decisions, clock, language)
        partitions = max(self._spark.defaultParallelism, ceil(report.used / ROWS_A_PARTITION))
        parts = (
            counted.union(owned)
            .map(lambda fact: (fact[:3], fact[3]))
            .repartitionAndSortWithinPartitions(partitions, lambda about: zlib.crc32(about[0].encode()))
            .mapPartitions(lambda pairs: steps.weigh(learner, ((*about, value) for about, value in pairs)))
            .persist(StorageLevel.DISK_ONLY)
        )
        scale = set_scale(clock, view.reference_weight, parts.map(Part.top_demand).max())
        scale = msgspec.structs.replace(scale, from_logs=True, boosts=decisions.boosts)
        score = partial(steps.score, learner, without_passwords, scale, screens)
        scored = parts.mapPartitions(score).persist(StorageLevel.DISK_ONLY)
        summaries: list[steps.Scored] = scored.map(lambda each: replace(each, pickled=b"")).collect()

        omissions = Omissions()
        for each in summaries:
            omissions.add(each.omissions)
        summaries.append(released := steps.Scored.of(omissions.release(), Omissions(), {}))
        scored = scored.union(self._spark.parallelize([released], 1))
        scale = msgspec.structs.replace(
            scale, left_out=sorted(omissions.left_out), blocked_scores=omissions.blocked_scores
        )
        ranked = self._merged(scored.flatMap(lambda each: pickle.loads(each.pickled)), learner)
        written = self._write(ranked, summaries, order.shards_after(before), language, msgspec.msgpack.encode(scale))
        with store.writing() as connection:
            flags.record(connection, collection, omissions.flagged, ())
            doubtful = {ident: score for each in summaries for ident, score in each.doubtful.items()}
            proposals.add(connection, collection, doubtful, view.revision)
            # If there was an erasure during this build, the new base might contain the erased data. Mark the collection
            # as erased at a revision after the snapshot's, so that `cleaning.clean` rewrites the snapshot.
            if revisions.current(connection, collection).erased > started_at:
                revisions.advance(connection, collection, erased=True)
        blocked = omissions.blocked_count
        snapshot = snapshots.snapshot_of(workspace, written, view.revision, order, screens.digest, blocked)
        manifest = snapshots.publish(workspace, msgspec.structs.replace(snapshot, from_spark=True), None, order)
        manifest = cleaning.clean(workspace) or manifest
        keeping.mark(workspace)
        if withheld := manifest.withheld:
            raise ForetypeError(
                f"The build has {withheld.phrases:,} phrases, under half of those served, so it is withheld. "
                "Check that the logs are all there. If the loss is expected, run `foretype build` to accept it."
            )
        return report, Built(manifest, omissions.held_back)

    def _count(self, files: list[str], options: ImportOptions) -> tuple[Any, FileReport, dict[int, float]]:
        """Count the searches in the logs.

        Return an RDD of the counted searches (each a `learn.parts.Fact`), a report on the rows that were used or
        skipped, and the number of searchers on each day.
        """
        store, collection = self._workspace.store, self._workspace.collection
        with store.reading() as connection:
            erased, known = erasures.erased(connection, collection), numbers.read(connection, collection).every
        count = partial(logs.count, logs.Reading(options, store.secret(), self._location.options, erased, known))
        read = self._spark.parallelize(files, len(files)).flatMap(count).persist(StorageLevel.DISK_ONLY)
        outcomes = read.filter(lambda each: not isinstance(each, bytes)).collect()
        if faults := [each for each in outcomes if isinstance(each, str)]:
            raise ForetypeError(faults[0] + (f" {len(faults) - 1:,} more files can't be read." if faults[1:] else ""))
        first = outcomes[0].report
        report = FileReport(Path(f"{len(files):,} files"), "searches", first.unit, first.columns, first.ignored)
        traffic: defaultdict[int, Day] = defaultdict(Day)
        for each in outcomes:
            report.used += each.report.used
            report.skipped += each.report.skipped
            for day, its in each.traffic.items():
                traffic[day].add(its)
        check_used(report)
        facts = read.filter(lambda each: isinstance(each, bytes)).flatMap(pickle.loads)
        return facts, report, {day: its.searchers for day, its in traffic.items()}

    def _stage(self, view: StoreView) -> Any:
        """Return an RDD of the imported phrases and the catalogue's phrases, each as a `learn.parts.Fact`.

        The phrases travel as temporary files in the repository, because executors may be unable to reach the store.
        """
        repository, collection, names = self._workspace.repository, self._workspace.collection, []
        for some in in_chunks(owner_facts(view), STAGED_AT_ONCE):
            file = secrets.token_hex(8) + STAGED
            repository.files.add(f"{collection}/{file}", pickle.dumps(some))
            self._afterwards.callback(repository.discard, collection, file)
            names.append(f"{collection}/{file}")
        return self._spark.parallelize(names, len(names) or 1).flatMap(partial(steps.read_staged, self._location))

    def _merged(self, ranked: Any, learner: Learner) -> Any:
        """Return an RDD of the same phrases, with their variants merged."""
        demand = ranked.flatMap(lambda each: variants.word_demand(each[2])).reduceByKey(variants.add_demand)
        corrections, decisions = misspellings(demand.collectAsMap(), learner.language), learner.decisions
        merger = self._spark.broadcast(variants.Merger(corrections, set(decisions.spellings), decisions.apart))
        return (
            ranked.map(lambda each: (merger.value.bucket(each[2].text), each[2]))
            .groupByKey()
            .flatMap(lambda bucket: merger.value.merged(bucket[1]))
            .map(lambda phrase: (-phrase.weight, identity(phrase.text), phrase))
            .persist(StorageLevel.DISK_ONLY)
        )

    def _write(
        self, ranked: Any, parts: list[steps.Scored], shards: int, language: str | None, notes: bytes
    ) -> Written:
        """Shuffle each phrase to its index file, and have one task write each file to the repository."""
        workspace, count = self._workspace, sum(each.count for each in parts)
        starts, last_in_head = [], None
        if (shards := sharding.shard_count(shards, count)) > 1:
            sample = partial(steps.sample, language, count, sum(each.keystrokes for each in parts))
            starts = sharding.cut(ranked.mapPartitions(sample).collect(), shards)
            last_in_head = _nth_best(ranked, sharding.head_size(workspace.settings.head_phrases, count))
        write = partial(steps.write, self._location, workspace.collection, language, notes, starts)
        head, *rest = (
            ranked.mapPartitions(partial(steps.route, language, starts, last_in_head))
            .repartitionAndSortWithinPartitions(len(starts) + 1, lambda about: about[0])
            .mapPartitionsWithIndex(lambda number, pairs: write(number, ((*about[1:], each) for about, each in pairs)))
            .collect()
        )
        written = Written(head, count, tuple(rest), last_in_head)
        if not set(written.files) <= workspace.repository.files.written(workspace.collection).keys():
            raise ForetypeError(
                f"The executors wrote files to {self._location.url}, but the driver can't see them there. "
                "Use a repository that all machines share."
            )
        return written


def _nth_best(ranked: Any, count: int) -> Rank:
    """Return the rank, as (-score, identity), of the `count`-th best phrase, without sorting all of the phrases.

    Each of the P partitions reports the rank of its own k-th best phrase, where k is count / P, rounded up. The worst
    of those P ranks is the cut-off. Every partition has at least k phrases that rank at or above the cut-off, so there
    are at least `count` in all, and the wanted phrase is among them. A single task then searches only those.
    """
    ranks = ranked.map(lambda each: each[:2])
    bound = max(ranks.mapPartitions(partial(steps.nth_best, ceil(count / ranks.getNumPartitions()))).collect())
    [last] = (
        ranks.filter(lambda rank: rank <= bound).repartition(1).mapPartitions(partial(steps.nth_best, count)).collect()
    )
    return tuple(last)
