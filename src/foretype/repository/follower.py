"""Keeps a reader's mapped files up to date with the repository. A file is served only if its checksum is right."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import msgspec

from foretype.errors import ForetypeError, NewerIndexError, ReplacedFileError
from foretype.index import Index
from foretype.index.products.segment import Segment
from foretype.index.sharded import ShardedIndex
from foretype.repository.access import Access
from foretype.repository.manifest import Fresh, Manifest, Products, Rules, SegmentFile, Snapshot
from foretype.repository.repository import MANIFEST, Repository
from foretype.rules.rule import RuleSet

# The time between attempts to open a missing or damaged file. Retrying is costly, since it reads the entire file.
RETRY_SECONDS = 10
# A reader waits at most this long for every shard to load a new snapshot, and serves its old snapshot meanwhile.
ROLLOUT_SECONDS = 900

_Entry = TypeVar("_Entry", Snapshot, Fresh, SegmentFile)
_Opened = TypeVar("_Opened")

log = logging.getLogger("foretype")


@dataclass(frozen=True)
class Served:
    """The open files that a collection is served from (indexes and rules), and their entries in the manifest."""

    snapshot: Snapshot
    base: Index | ShardedIndex
    fresh_entry: Fresh | None = None
    fresh: Index | None = None
    rules_entry: Rules | None = None
    rules: RuleSet = field(default_factory=RuleSet, compare=False)
    products: Products | None = None
    segments: Mapping[str, Segment] = field(default_factory=dict, compare=False)  # those of `products`, by file name

    def masked_in_shards(self) -> set[str]:
        """Return the texts of the shards' phrases that the fresh index replaces or removes."""
        notes = b"" if self.fresh is None else self.fresh.notes
        return msgspec.msgpack.decode(notes, type=set[str]) if notes else set()

    def masked_texts(self) -> set[str]:
        """Return the texts of all phrases in the base, shards included, that the fresh index replaces or removes."""
        head = self.base if isinstance(self.base, Index) else self.base.head
        return self.masked_in_shards().union(
            each.text for each in ([] if self.fresh is None else self.fresh.masked(head))
        )


def open_served(repository: Repository, collection: str) -> Served | None:
    """Open the files that the manifest names, or return None if no snapshot is served.

    Raise `DamagedIndexError` if one of the files is missing or damaged.
    """
    return repository.with_manifest(collection, partial(_open_served, repository, collection))


def _open_served(repository: Repository, collection: str, manifest: Manifest) -> Served | None:
    if manifest.served is None:
        return None
    fresh = repository.open(collection, manifest.fresh) if manifest.fresh else None
    rules, base = repository.open_rules(collection, manifest.rules), repository.open_base(collection, manifest.served)
    segments = {
        each.file: Segment(repository.open(collection, each))
        for each in (manifest.products.segments if manifest.products else ())
    }
    return Served(manifest.served, base, manifest.fresh, fresh, manifest.rules, rules, manifest.products, segments)


class Follower:
    """Polls the repository, and keeps each collection's latest usable files open in `served`.

    By default a follower maps every shard of a sharded base. If other machines serve the shards, pass the function
    `lacking`. It takes a snapshot, and returns the numbers of the shards that have not loaded that snapshot.
    """

    def __init__(self, repository: Repository, lacking: Callable[[Snapshot], set[int]] | None = None) -> None:
        self._lacking, self._waiting_since = lacking, dict[str, float]()
        self.served: dict[str, Served] = {}
        self.access = Access()
        self.listed: list[str] = []  # the collections that the repository had at the last poll
        # `_reached` maps each collection to the change token (see `Files.stamps`) of the last manifest whose files were
        # all loaded. A poll skips a collection whose token is still the same.
        self._reached: dict[str, object] = {}
        self._repository = repository
        # `_failed_at` maps the name of a file that could not be opened to the monotonic time of the last attempt.
        self._failed_at: dict[str, float] = {}
        # `_complaints` maps each collection to its last logged error, so that no error is logged twice in a row.
        self._complaints: dict[str, str] = {}

    def poll(self) -> None:
        """Load whatever has changed. If a collection's new files can't be read, its old files stay in service."""
        stamps = self._repository.files.stamps(MANIFEST)
        self.listed = sorted(stamps)
        for collection in self.listed:
            if stamps[collection] == self._reached.get(collection):
                continue
            try:
                if self._repository.with_manifest(collection, partial(self._load, collection)):
                    self._reached[collection] = stamps[collection]
            except (ForetypeError, OSError) as error:
                self._complain(collection, error)
        try:
            self.access = self._repository.access()
        except (ForetypeError, OSError) as error:
            self.access = Access()
            self._complain("", error)
        for collection in set(self.access.deleted) - stamps.keys():
            self.served.pop(collection, None)
            self._reached.pop(collection, None)

    def _load(self, collection: str, manifest: Manifest) -> bool:
        """Serve as many of the manifest's files as can be used, and return whether that is all of them."""
        current = self.served.get(collection)
        # New rules apply even if this reader stays on its old snapshot. The rules are opened first, so that a new index
        # is never served without its rules.
        same_rules = current and current.rules_entry == manifest.rules
        rules = current.rules if current and same_rules else self._repository.open_rules(collection, manifest.rules)
        served = self._follow(collection, manifest)
        products, segments = self._follow_products(collection, manifest.products)
        if served is None:
            return False
        served = replace(served, rules_entry=manifest.rules, rules=rules, products=products, segments=segments)
        if served != current:
            self.served[collection] = served
        return (served.snapshot, served.fresh_entry, products) == (manifest.served, manifest.fresh, manifest.products)

    def _follow(self, collection: str, manifest: Manifest) -> Served | None:
        """Return the indexes to serve, which are normally those that the manifest names.

        If those can't be used yet, keep the indexes that are in use. If none are in use, try the earlier snapshots.
        """
        wanted, current = manifest.served, self.served.get(collection)
        if wanted is None:
            return current
        same_base = current if current and current.snapshot == wanted else None
        if same_base and same_base.fresh_entry == manifest.fresh:
            return current
        # A reader that has just started has no snapshot in use, so it falls back on earlier snapshots, newest first.
        earlier = [] if current else [each for each in reversed(manifest.snapshots) if each.version < wanted.version]
        old = current.snapshot if current else next(iter(earlier), None)
        if old and not same_base and old.clean_at >= manifest.erased and self._must_wait(collection, old, wanted):
            if current:
                return current
            if (base := self._open_base(collection, old)) is not None:
                return Served(old, base)
        self._waiting_since.pop(collection, None)
        fresh = self._opened(collection, manifest.fresh, self._repository.open) if manifest.fresh else None
        if same_base and manifest.fresh and fresh is None:
            return current
        base = same_base.base if same_base else self._open_base(collection, wanted)
        if base is not None:
            return Served(wanted, base, None if fresh is None else manifest.fresh, fresh)
        for snapshot in earlier:
            if (base := self._open_base(collection, snapshot)) is not None:
                return Served(snapshot, base)
        return current

    def _follow_products(
        self, collection: str, wanted: Products | None
    ) -> tuple[Products | None, Mapping[str, Segment]]:
        """Return the product index to serve, and its open segments. Keep those in use if a new one can't be opened."""
        current, segments = self.served.get(collection), {}
        for each in wanted.segments if wanted else ():
            segment = (current and current.segments.get(each.file)) or self._opened(
                collection, each, lambda collection, entry: Segment(self._repository.open(collection, entry))
            )
            if segment is None:
                return (current.products, current.segments) if current else (None, {})
            segments[each.file] = segment
        return wanted, segments

    def _must_wait(self, collection: str, old: Snapshot, wanted: Snapshot) -> bool:
        """Return whether to stay on the `old` snapshot because some shard has not loaded the `wanted` one.

        A shard that has loaded neither snapshot is assumed to be down, so the reader doesn't wait for it. After
        `ROLLOUT_SECONDS` of waiting, return False even if a shard is still late.
        """
        late = self._lacking(wanted) if self._lacking else set()
        if not (late and self._lacking and (late := late - self._lacking(old))):
            return False
        waited = time.monotonic() - self._waiting_since.setdefault(collection, time.monotonic())
        if waited > RETRY_SECONDS:
            self._complain(collection, f"This reader is waiting for shard {min(late)} of snapshot {wanted.version}.")
        return waited < ROLLOUT_SECONDS

    def _open_base(self, collection: str, snapshot: Snapshot) -> Index | ShardedIndex | None:
        def open_with_shards(collection: str, snapshot: Snapshot) -> Index | ShardedIndex:
            base = self._repository.open_base(collection, snapshot)
            if isinstance(base, ShardedIndex) and not self._lacking:
                for number in range(len(snapshot.shards)):
                    base.shard(number)
            return base

        return self._opened(collection, snapshot, open_with_shards)

    def _opened(self, collection: str, entry: _Entry, open_it: Callable[[str, _Entry], _Opened]) -> _Opened | None:
        """Return the opened file, or None if opening it fails now or failed within the last `RETRY_SECONDS`."""
        now = time.monotonic()
        self._failed_at = {file: at for file, at in self._failed_at.items() if now - at < RETRY_SECONDS}
        if entry.file in self._failed_at:
            return None
        try:
            return open_it(collection, entry)
        except ReplacedFileError:
            raise
        except (ForetypeError, OSError) as error:
            self._failed_at[entry.file] = now
            advice = "" if isinstance(error, NewerIndexError) else " Run `foretype build` to replace it."
            self._complain(collection, f"{error}{advice}")
            return None

    def _complain(self, collection: str, cause: object) -> None:
        if self._complaints.get(collection) != str(cause):
            self._complaints[collection] = str(cause)
            log.error("%s", f"{collection} stays on its last good snapshot. {cause}" if collection else cause)
