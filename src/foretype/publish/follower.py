"""Keeps a reader's mapped files in step with the repository. Nothing is served until it has passed its checks."""

import logging
import time
from dataclasses import dataclass, field, replace

from foretype.errors import ForetypeError
from foretype.index import Index
from foretype.publish.access import Access
from foretype.publish.manifest import Fresh, Manifest, Rules, Snapshot
from foretype.publish.repository import Repository
from foretype.rules.rule import RuleSet

RETRY_SECONDS = 10  # between tries at a file that failed: each reads all of it

log = logging.getLogger("foretype")


@dataclass(frozen=True)
class Served:
    snapshot: Snapshot
    base: Index
    fresh_entry: Fresh | None = None
    fresh: Index | None = None
    rules_entry: Rules | None = None
    rules: RuleSet = field(default_factory=RuleSet, compare=False)


def open_served(repository: Repository, collection: str) -> Served | None:
    """What the manifest names now, or None if nothing is published. Raises `DamagedIndexError`."""
    manifest = repository.manifest(collection)
    if manifest.served is None:
        return None
    fresh = repository.open(collection, manifest.fresh) if manifest.fresh else None
    base, rules = repository.open(collection, manifest.served), repository.open_rules(collection, manifest.rules)
    return Served(manifest.served, base, manifest.fresh, fresh, manifest.rules, rules)


class Follower:
    def __init__(self, repository: Repository) -> None:
        self.served: dict[str, Served] = {}
        self.access = Access()
        self._repository = repository
        self._failed_at: dict[str, float] = {}  # by file
        self._complaints: dict[str, str] = {}  # the last logged, by collection

    def poll(self) -> None:
        """Catch up. A collection that can't be read stays as it was."""
        for collection in self._repository.collections():
            try:
                manifest, current = self._repository.manifest(collection), self.served.get(collection)
                # New rules hold even over an old snapshot; but nothing new is served without its rules.
                same_rules = current and current.rules_entry == manifest.rules
                rules = (
                    current.rules if current and same_rules else self._repository.open_rules(collection, manifest.rules)
                )
                served = self._follow(collection, manifest)
                served = served and replace(served, rules_entry=manifest.rules, rules=rules)
            except (ForetypeError, OSError) as error:
                self._complain(collection, error)
                continue
            if served and served != self.served.get(collection):
                self.served[collection] = served
        try:
            self.access = self._repository.access()
        except (ForetypeError, OSError) as error:
            self.access = Access()
            self._complain("", error)

    def _follow(self, collection: str, manifest: Manifest) -> Served | None:
        wanted, current = manifest.served, self.served.get(collection)
        if wanted is None:
            return current
        same_base = current if current and current.snapshot == wanted else None
        if same_base and same_base.fresh_entry == manifest.fresh:
            return current
        fresh = self._open(collection, manifest.fresh) if manifest.fresh else None
        if same_base and manifest.fresh and fresh is None:
            return current
        base = same_base.base if same_base else self._open(collection, wanted)
        if base is not None:
            return Served(wanted, base, None if fresh is None else manifest.fresh, fresh)
        # A reader that has just started has no old snapshot to keep, so it looks for the one it would have had.
        for earlier in () if current else reversed(manifest.snapshots):
            if earlier.version < wanted.version and (base := self._open(collection, earlier)) is not None:
                return Served(earlier, base)
        return current

    def _open(self, collection: str, entry: Snapshot | Fresh) -> Index | None:
        now = time.monotonic()
        self._failed_at = {file: at for file, at in self._failed_at.items() if now - at < RETRY_SECONDS}
        if entry.file in self._failed_at:
            return None
        try:
            return self._repository.open(collection, entry)
        except (ForetypeError, OSError) as error:
            self._failed_at[entry.file] = now
            self._complain(collection, f"{error} Run `foretype build` to replace it.")
            return None

    def _complain(self, collection: str, cause: object) -> None:
        if self._complaints.get(collection) != str(cause):
            self._complaints[collection] = str(cause)
            log.error("%s", f"{collection} stays on its last good snapshot. {cause}" if collection else cause)
