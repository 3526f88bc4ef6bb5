"""The fresh index: the phrases whose score has changed since the base, and a mask over the base's own."""

import heapq
import math
import time
from collections.abc import Iterable
from operator import countOf

import msgspec
from msgspec.structs import replace

from foretype.control import rule_sets
from foretype.control.policy import Policy
from foretype.control.workspace import Workspace
from foretype.index import Index, Phrase, Suggestion
from foretype.index.builder import build as build_file
from foretype.index.sharded import ShardedIndex
from foretype.learn.fresh import Outcome, Rescorer
from foretype.learn.sources import find_sources
from foretype.publish.manifest import Fresh, Manifest
from foretype.publish.repository import FRESH
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import RuleSet
from foretype.store import changes, rules

# Scored in one round, the most searched first. In a flood the rest wait, for a later round or for the next base, so
# that a trend still shows in seconds.
ROUND_PHRASES = 5000
FIRST_ROUND_PHRASES = 50_000


class FreshBuilder:
    """Follows one base. It remembers what it has scored, so each round costs only what has changed since the last."""

    def __init__(self, workspace: Workspace, base: Index | ShardedIndex, base_revision: int) -> None:
        self._workspace, self._base = workspace, base
        self._revision, self._started = base_revision, False
        self._policy = Policy(workspace)
        self._screens, self._blocklist, self._stamp = RuleSet(), Blocklist([], {}), ""
        self._phrases: dict[str, Phrase] = {}  # by identity, like the next two
        self._masks: dict[str, Suggestion] = {}
        self._busy: dict[str, str] = {}  # the keys of phrases that may change with no new event: trends, and retries
        self._waiting: dict[tuple[str, str], float] = {}  # the urgency of each that has changed, by key and identity

    def catch_up(self) -> bool:
        """Score what has changed, and say whether the fresh index would now be different."""
        workspace = self._workspace
        with workspace.store.reading() as connection:
            # Trends are never part of a base, so at first the last minutes count as changed too.
            since = None if self._started else time.time() - workspace.settings.trend_seconds
            for key, name, urgency in changes.since(connection, workspace.collection, self._revision, since):
                self._waiting[key, name] = self._waiting.get((key, name), 0) + (urgency or math.inf)
            changed = self._most_urgent(ROUND_PHRASES if self._started else FIRST_ROUND_PHRASES)
            stamp = rules.stamp(connection, workspace.collection)
            new_rules, self._stamp = stamp != self._stamp, stamp
            if new_rules:
                self._screens = rule_sets.screening(connection, workspace.collection)
                self._blocklist = rule_sets.blocklist(self._screens)
            changed += [(key, name) for name, key in self._busy.items()]
            if not changed:
                return new_rules
            sources = find_sources(connection, workspace.collection)
            rescorer = Rescorer(sources, workspace.settings, self._base)
            outcomes = rescorer.rescore(changed)
        shown = {name: outcome.phrase for name, outcome in outcomes.items() if outcome.phrase}
        screened = self._policy.screen(shown, lambda name: outcomes[name].in_base is not None)
        self._revision, self._started = sources.revision, True

        for each in changed:
            self._waiting.pop(each, None)
        different = new_rules
        for name, outcome in outcomes.items():
            if name in screened.held:
                outcome.phrase = None
            elif rescorer.scale.from_logs and name not in self._masks and _is_as_built(outcome):
                continue  # or, with a base that is built only now and then, the fresh index would grow and grow
            different |= self._phrases.pop(name, None) != outcome.phrase
            self._busy.pop(name, None)
            if outcome.in_base is not None and name not in self._masks:
                self._masks[name], different = outcome.in_base, True
            if outcome.phrase is not None:
                self._phrases[name] = outcome.phrase
                if outcome.people_now >= workspace.settings.trend_people:
                    self._busy[name] = outcome.key
        self._busy |= {name: outcomes[name].key for name in screened.unclassified}
        return different

    def _most_urgent(self, count: int) -> list[tuple[str, str]]:
        """All that the owner has changed, even beyond the count."""
        count = max(count, countOf(self._waiting.values(), math.inf))
        return heapq.nlargest(count, self._waiting, key=self._waiting.__getitem__)

    def write(self) -> Fresh | None:
        """Put the fresh index in the repository, not yet published. None if there is nothing for it to say."""
        if not self._phrases and not self._masks:
            return None
        in_order: Iterable[Phrase] = (
            self._phrases[name] for name in sorted(self._phrases) if not self._blocklist.blocking(name)
        )
        # A phrase of the head is masked by its position. Shards know nothing of the fresh index, so theirs are by text.
        positions, texts = [], []
        for each in self._masks.values():
            if isinstance(self._base, Index) or self._base.outranks_the_shards(each):
                positions.append(each.phrase)
            else:
                texts.append(each.text)
        notes = msgspec.msgpack.encode(texts) if texts else b""
        index = Index(build_file(in_order, self._base.language, masks=positions, notes=notes))
        file = self._workspace.repository.add(self._workspace.collection, index, FRESH)
        return Fresh(file, index.checksum, len(index), self._revision, time.time(), self._screens.digest)


def _is_as_built(outcome: Outcome) -> bool:
    now, built = outcome.phrase, outcome.in_base
    return bool(
        now
        and built
        and now.text == built.text
        and math.isclose(now.weight, built.score)
        and "trend" not in outcome.parts
    )


def publish(workspace: Workspace, base_file: str, fresh: Fresh | None) -> Manifest:
    """Change only the manifest's fresh entry, and only if its base is still served and no later one is there."""

    def change(manifest: Manifest) -> Manifest:
        if manifest.held or manifest.served is None or manifest.served.file != base_file:
            return manifest
        if fresh and manifest.fresh and manifest.fresh.revision > fresh.revision:
            return manifest
        return replace(manifest, fresh=fresh)

    return workspace.repository.update(workspace.collection, change)


def refresh(workspace: Workspace) -> None:
    """Publish a fresh index now, for a command that has changed a few phrases."""
    snapshot = workspace.repository.manifest(workspace.collection).served
    if snapshot:
        builder = FreshBuilder(
            workspace, workspace.repository.open_base(workspace.collection, snapshot), snapshot.revision
        )
        builder.catch_up()
        publish(workspace, snapshot.file, builder.write())
