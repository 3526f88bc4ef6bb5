"""The steps that Spark's executors run after the logs have been counted. Most of them process one partition."""

import heapq
import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from foretype.building import policy
from foretype.building.screening import Omissions, screen
from foretype.building.spark.logs import merged
from foretype.building.writer import Writer
from foretype.common.chunks import in_chunks
from foretype.errors import ForetypeError
from foretype.index import Phrase, sharding
from foretype.index.sharding import Rank, Ranked
from foretype.learn.parts import Fact, Learner, Part
from foretype.learn.scoring import Scale
from foretype.repository.manifest import Shard
from foretype.repository.repository import Location
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import RuleSet
from foretype.settings import Settings
from foretype.text import key
from foretype.text.languages import language_for


@dataclass(frozen=True)
class Scored:
    """The scored phrases of one part, with a summary of them. The driver collects only the summary."""

    pickled: bytes  # the phrases, as a pickled list of `Ranked`
    count: int
    keystrokes: float  # an estimate of these phrases' traffic, which is used to balance the shards
    omissions: Omissions
    # This maps an identity to its demand, for each phrase that needs review because it looks private or unsafe.
    doubtful: dict[str, float]

    @classmethod
    def of(cls, ranked: list[Ranked], omissions: Omissions, doubtful: dict[str, float]) -> "Scored":
        keystrokes = sum(sharding.keystrokes(each[2]) for each in ranked)
        return cls(pickle.dumps(ranked), len(ranked), keystrokes, omissions, doubtful)


def read_staged(location: Location, name: str) -> Iterator[Fact]:
    """Return the owner's phrases from one temporary file that the driver wrote, each as a `learn.parts.Fact`."""
    content = location.open().files.read(name)
    if content is None:
        raise ForetypeError(f"An executor can't see the repository {location.url}. Use one that all machines share.")
    return ((key(ident), kind, ident, phrase) for _, kind, ident, phrase in pickle.loads(content))


def weigh(learner: Learner, facts: Iterable[Fact]) -> Iterator[Part]:
    return learner.weigh(merged(facts))


def score(
    learner: Learner, settings: Settings, scale: Scale, screens: RuleSet, parts: Iterable[Part]
) -> Iterator[Scored]:
    blocklist, approved = Blocklist(screens), learner.decisions.verdicts

    def flag(phrases: Mapping[str, Phrase]) -> dict[str, str]:
        """Map each flagged phrase's identity to the reason. Nothing is cached, because an executor has no store."""
        undecided = (ident for ident in phrases if not approved.get(ident)) if policy.classifier_name(settings) else ()
        return {
            ident: reason
            for some in in_chunks(undecided, policy.BATCH)
            for ident, reason in policy.classify(settings, {ident: phrases[ident].text for ident in some}).items()
            if reason
        }

    for part in parts:
        ranked, omissions = screen(learner.score(part, scale), blocklist, flag, learner.language)
        omissions.held_back += part.held_back
        yield Scored.of(ranked, omissions, part.doubtful)


def nth_best(count: int, ranks: Iterable[Rank]) -> Iterator[Rank]:
    """Yield the `count`-th best rank or, if there are fewer ranks than that, a rank worse than any phrase's."""
    best = heapq.nsmallest(count, ranks)
    yield best[-1] if len(best) == count else (float("inf"), "")


def sample(
    language: str | None, count: int, keystrokes: float, ranked: Iterable[Ranked]
) -> Iterator[tuple[str, float]]:
    return sharding.sample(ranked, count, keystrokes, language_for(language).variants)


def route(
    language: str | None, starts: list[str], last_in_head: Rank | None, ranked: Iterable[Ranked]
) -> Iterator[tuple[tuple[int, float, str], object]]:
    """Yield ((file number, -score, identity), phrase) once for each index file that a phrase belongs in.

    File 0 is the head, or the only file of an unsharded base. Shard n is file n + 1.
    """
    variants = language_for(language).variants if starts else {}
    for score, ident, phrase in ranked:
        in_head = last_in_head is None or (score, ident) <= last_in_head
        for shard in (-1,) if in_head else sharding.shards_of(phrase, starts, variants):
            yield (shard + 1, score, ident), phrase


def write(
    location: Location,
    collection: str,
    language: str | None,
    notes: bytes,
    starts: list[str],
    number: int,
    ranked: Iterable[Ranked],
) -> Iterator[Shard]:
    """Write the index file that has this `number` (see `route`) to the repository, and yield its manifest entry."""
    with TemporaryDirectory() as folder:
        writer = Writer(replace(location, data=Path(folder)).open(), collection, language, notes)
        yield writer.write_file(ranked, start=starts[number - 1] if number else "")
