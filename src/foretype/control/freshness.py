"""The fresh index: the phrases whose score has changed since the base, and a mask over the base's own."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from foretype.control import rule_sets
from foretype.control.policy import Policy
from foretype.control.workspace import Workspace
from foretype.index import Index, Phrase
from foretype.index.builder import build as build_file
from foretype.learn.fresh import Rescorer
from foretype.learn.sources import find_sources
from foretype.publish.manifest import Fresh, Manifest
from foretype.publish.repository import FRESH
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import RuleSet
from foretype.store import revisions, rules


class FreshBuilder:
    """Follows one base. It remembers what it has scored, so each round costs only what has changed since the last."""

    def __init__(self, workspace: Workspace, base: Index, base_revision: int) -> None:
        self._workspace, self._base = workspace, base
        self._revision, self._started = base_revision, False
        self._policy = Policy(workspace)
        self._screens, self._blocklist, self._stamp = RuleSet(), Blocklist([], {}), ""
        self._phrases: dict[str, Phrase] = {}  # by identity, like the next two
        self._masks: dict[str, int] = {}
        self._busy: dict[str, str] = {}  # the keys of phrases that may change with no new event: trends, and retries

    def __len__(self) -> int:
        return len(self._phrases)

    def catch_up(self) -> bool:
        """Score what has changed, and say whether the fresh index would now be different."""
        workspace = self._workspace
        with workspace.store.reading() as connection:
            # Trends are never part of a base, so at first the last minutes count as changed too.
            since = None if self._started else time.time() - workspace.settings.trend_seconds
            changed = revisions.changed(connection, workspace.collection, self._revision, since)
            stamp = rules.stamp(connection, workspace.collection)
            new_rules, self._stamp = stamp != self._stamp, stamp
            if new_rules:
                self._screens = rule_sets.screening(connection, workspace.collection)
                self._blocklist = rule_sets.blocklist(self._screens)
            changed += [(key, name) for name, key in self._busy.items()]
            if not changed:
                return new_rules
            sources = find_sources(connection, workspace.collection)
            outcomes = Rescorer(sources, workspace.settings, self._base).rescore(changed)
        shown = {name: outcome.phrase for name, outcome in outcomes.items() if outcome.phrase}
        screened = self._policy.screen(shown, lambda name: outcomes[name].in_base is not None)
        self._revision, self._started = sources.revision, True

        different = new_rules
        for name, outcome in outcomes.items():
            if name in screened.held:
                outcome.phrase = None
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

    def write(self) -> Fresh | None:
        """Put the fresh index in the repository, not yet published. None if there is nothing for it to say."""
        if not self._phrases and not self._masks:
            return None
        in_order: Iterable[Phrase] = (
            self._phrases[name] for name in sorted(self._phrases) if not self._blocklist.blocking(name)
        )
        index = Index(build_file(in_order, self._base.language, masks=self._masks.values()))
        file = self._workspace.repository.add(self._workspace.collection, index, FRESH)
        return Fresh(file, index.checksum, len(index), self._revision, time.time(), self._screens.digest)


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
        builder = FreshBuilder(workspace, workspace.repository.open(workspace.collection, snapshot), snapshot.revision)
        builder.catch_up()
        publish(workspace, snapshot.file, builder.write())
