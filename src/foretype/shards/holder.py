"""Keeps one shard of each collection open, so that other readers can search it.

Each request names the shard's file, so the answer always comes from the snapshot that the asking reader serves. The
name also acts as a password: it is random, so only those who can read the manifest can search the shard.
"""

import time
from dataclasses import dataclass
from functools import partial

from foretype.common.logs import Attempts
from foretype.index import Index
from foretype.repository.follower import RETRY_SECONDS, ROLLOUT_SECONDS
from foretype.repository.manifest import Manifest, Rules, Snapshot
from foretype.repository.repository import Repository
from foretype.rules.blocklist import Blocklist
from foretype.suggest.mapped import SCREENING_SECONDS, MappedSource, Screened

# This reader keeps its shard open for at most this many snapshots of a collection. Other readers still ask for an older
# snapshot until every shard has loaded the new snapshot.
KEPT = 3


@dataclass
class _OpenShard:
    """This reader's shard of one snapshot."""

    snapshot: Snapshot
    source: MappedSource
    # The monotonic time of the last poll at which the manifest named this snapshot as the served one. If no poll has
    # seen it served, this is the time at which the shard was opened.
    served_at: float


class ShardHolder:
    """Follows the repository, and keeps shard `number` of each collection's recent snapshots open."""

    def __init__(self, repository: Repository, number: int) -> None:
        self.sources: dict[str, MappedSource] = {}  # the open shards, by file name
        self.is_ready = False
        # The collections whose shard this reader has tried to open, successfully or not. A starting reader is not ready
        # until every collection that it serves is in this set.
        self.collections: frozenset[str] = frozenset()
        self._with_snapshot: set[str] = set()
        self._repository, self._number, self._attempts = repository, number, Attempts()
        self._open_shards: dict[str, dict[str, _OpenShard]] = {}  # keyed by collection, and then by file name
        self._rules: dict[str, tuple[Rules | None, Blocklist]] = {}
        # `_failed_at` maps the name of a shard file that could not be opened to the monotonic time of the last attempt.
        self._failed_at: dict[str, float] = {}

    def poll(self) -> None:
        names = self._repository.collections()
        followed = [self._attempts.make(f"Opening a shard of {name}", partial(self._follow, name)) for name in names]
        if gone := self._open_shards.keys() - set(names):
            for name in gone.intersection(self._repository.access().deleted):
                del self._open_shards[name]
        self.sources = {file: each.source for opened in self._open_shards.values() for file, each in opened.items()}
        self.collections = frozenset(self._with_snapshot)
        self.is_ready |= bool(self.sources) or (bool(followed) and all(followed) and not self._failed_at)

    def _follow(self, collection: str) -> None:
        self._repository.with_manifest(collection, partial(self._load, collection))

    def _load(self, collection: str, manifest: Manifest) -> None:
        """Open this reader's shard of the served snapshot, apply any new blocks, and close its older shards.

        An older shard is closed if it might contain erased phrases, if `KEPT` newer shards are open, or if its snapshot
        has not been the served one for twice `ROLLOUT_SECONDS`.
        """
        now = time.monotonic()
        if manifest.served:
            self._with_snapshot.add(collection)
        if collection not in self._rules or self._rules[collection][0] != manifest.rules:
            self._rules[collection] = manifest.rules, Blocklist(self._repository.open_rules(collection, manifest.rules))
        is_new, opened = collection not in self._open_shards, self._open_shards.setdefault(collection, {})
        for each in opened.values():
            if each.source.blocklist.digest != self._rules[collection][1].digest:
                each.source = self._source(collection, each.snapshot, each.source.base.index)
        # When this reader first sees a collection, other readers may still be serving the previous snapshot. So open
        # this reader's shard of that snapshot too.
        if is_new and (previous := _previous(manifest)):
            self._attempts.make(
                f"Opening a shard of the previous snapshot of {collection}",
                partial(self._keep_open, collection, previous),
            )
        if served := manifest.served:
            self._keep_open(collection, served)
            if self._number >= len(served.shards):
                self._attempts.complain(
                    f"Finding shard {self._number} of {collection}",
                    f"The collection has {len(served.shards)} shards, numbered from 0. Check --shard.",
                )
        clean = [
            file
            for file, each in opened.items()
            if each.snapshot.clean_at >= manifest.erased or each.snapshot == served
        ]
        newest = sorted(clean, key=lambda file: opened[file].served_at)[-KEPT:]
        self._open_shards[collection] = {
            file: opened[file] for file in newest if now - opened[file].served_at < 2 * ROLLOUT_SECONDS
        }

    def _keep_open(self, collection: str, snapshot: Snapshot) -> None:
        if self._number >= len(snapshot.shards):
            return
        shard, opened, now = snapshot.shards[self._number], self._open_shards[collection], time.monotonic()
        if shard.file in opened:
            opened[shard.file].served_at = now
        elif now >= self._failed_at.get(shard.file, -RETRY_SECONDS) + RETRY_SECONDS:
            self._failed_at[shard.file] = now
            opened[shard.file] = _OpenShard(
                snapshot, self._source(collection, snapshot, self._repository.open(collection, shard)), now
            )
            del self._failed_at[shard.file]

    def _source(self, collection: str, snapshot: Snapshot, index: Index) -> MappedSource:
        return MappedSource(Screened(index, snapshot.rules, self._rules[collection][1], SCREENING_SECONDS))


def _previous(manifest: Manifest) -> Snapshot | None:
    return next((each for each in reversed(manifest.snapshots) if each.version < (manifest.base or 0)), None)
