"""Keeps a reader's mapped files in step with the repository. Nothing is served until it has passed its checks."""

import logging
import time
from dataclasses import dataclass

from foretype.errors import ForetypeError
from foretype.index import Index
from foretype.publish.manifest import Manifest, Snapshot
from foretype.publish.repository import Repository

RETRY_SECONDS = 10  # between tries at a file that failed: each reads all of it

log = logging.getLogger("foretype")


@dataclass(frozen=True)
class Served:
    snapshot: Snapshot
    base: Index


class Follower:
    def __init__(self, repository: Repository) -> None:
        self.served: dict[str, Served] = {}
        self._repository = repository
        self._failed_at: dict[str, float] = {}  # by file
        self._complaints: dict[str, str] = {}  # the last logged, by collection

    def poll(self) -> bool:
        """Catch up, and say whether anything changed. A collection that can't be read stays as it was."""
        changed = False
        for collection in self._repository.collections():
            try:
                changed |= self._follow(collection, self._repository.manifest(collection))
            except (ForetypeError, OSError) as error:
                self._complain(collection, error)
        return changed

    def _follow(self, collection: str, manifest: Manifest) -> bool:
        wanted, current = manifest.served, self.served.get(collection)
        if wanted is None or (current and current.snapshot == wanted):
            return False
        # A reader that has just started has no old snapshot to keep, so it looks for the one it would have had.
        earlier = [] if current else [each for each in reversed(manifest.snapshots) if each.version < wanted.version]
        for snapshot in (wanted, *earlier):
            if time.monotonic() - self._failed_at.get(snapshot.file, -RETRY_SECONDS) < RETRY_SECONDS:
                continue
            try:
                self.served[collection] = Served(snapshot, self._repository.open(collection, snapshot))
                return True
            except (ForetypeError, OSError) as error:
                self._failed_at[snapshot.file] = time.monotonic()
                self._complain(collection, f"{error} Run `foretype build` to replace it.")
        return False

    def _complain(self, collection: str, cause: object) -> None:
        if self._complaints.get(collection) != str(cause):
            self._complaints[collection] = str(cause)
            log.error("Collection %s stays on its last good snapshot. %s", collection, cause)
