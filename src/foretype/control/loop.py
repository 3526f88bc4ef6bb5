"""The control loop: events into the store, the fresh index within seconds, and the base on a schedule.

It keeps nothing that the store doesn't have, so it may be killed at any moment. Bases are built in a process of their
own, so that the fresh index stays fresh meanwhile, and the memory goes back to the system afterwards.
"""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.process import BaseProcess

from foretype import processes
from foretype.control import catalogue, freshness, retention, rule_sets, snapshots
from foretype.control.freshness import FreshBuilder
from foretype.control.workspace import Workspace, open_workspace
from foretype.errors import ForetypeError
from foretype.files import locked
from foretype.ingest.events import drain
from foretype.publish.manifest import Fresh, Snapshot
from foretype.publish.spool import Spool
from foretype.settings import Settings
from foretype.store import revisions, rules
from foretype.times import DAY_SECONDS

ROUND_SECONDS = 0.5
HOUSEKEEPING_SECONDS = 10
# A new base is built early once the fresh index, or the list of changes, has grown this large.
MAX_FRESH_PHRASES = 50_000
MAX_CHANGES = 500_000
# A command that changed the store is building a base itself. We build one only if it seems to have been killed.
COMMAND_GRACE_SECONDS = 600
RETRY_BUILD_SECONDS = 60
SCREENED_AT_READ = 20_000  # phrases: a base this small is not worth building again for a block
RULES_REBUILD_SECONDS = 30  # at least, between bases built for new blocks

log = logging.getLogger("foretype")


@dataclass
class _Followed:
    workspace: Workspace
    base_file: str = ""
    builder: FreshBuilder | None = None
    published: Fresh | None = None
    unpublished: bool = False
    behind_since: float | None = None  # when the store was first seen to need a base
    next_housekeeping: float = 0
    next_build: float = 0


class ControlLoop:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._spool = workspace, Spool(workspace.settings.data)
        self._followed: dict[str, _Followed] = {}
        self._building: tuple[_Followed, BaseProcess] | None = None
        self._complaints: dict[str, str] = {}

    def round(self) -> None:
        self._attempt("Storing events", lambda: drain(self._workspace.store, self._spool))
        for name in self._workspace.repository.collections():
            followed = self._followed.setdefault(name, _Followed(replace(self._workspace, collection=name)))
            self._attempt(f"Refreshing {name}", partial(self._refresh, followed))
            self._attempt(f"Scheduling {name}", partial(self._schedule, followed))

    def follow_products(self) -> None:
        """Apart from `round`, because in a large catalogue it takes seconds."""
        for name, followed in list(self._followed.items()):
            self._attempt(f"Products of {name}", partial(catalogue.derive_changed, followed.workspace))

    def _refresh(self, followed: _Followed) -> None:
        workspace = followed.workspace
        manifest = workspace.repository.manifest(workspace.collection)
        with workspace.store.reading() as connection:
            stamp = rules.stamp(connection, workspace.collection)
        if not manifest.rules or manifest.rules.stamp != stamp:  # a command was killed before it had published them
            manifest = rule_sets.publish(workspace)
        if manifest.served is None or manifest.held:
            followed.builder, followed.base_file = None, ""
            return
        if followed.builder is None or followed.base_file != manifest.served.file:
            base = workspace.repository.open(workspace.collection, manifest.served)
            followed.builder = FreshBuilder(workspace, base, manifest.served.revision)
            followed.base_file = manifest.served.file
        followed.unpublished |= followed.builder.catch_up() or manifest.fresh != followed.published
        if followed.unpublished:
            followed.published = freshness.publish(workspace, followed.base_file, followed.builder.write()).fresh
            followed.unpublished = False

    def _schedule(self, followed: _Followed) -> None:
        workspace, now = followed.workspace, time.monotonic()
        if self._building and not self._building[1].is_alive():
            if self._building[1].exitcode:
                self._building[0].next_build = now + RETRY_BUILD_SECONDS
            self._building = None
        manifest = workspace.repository.manifest(workspace.collection)
        housekeeping = now >= followed.next_housekeeping
        if housekeeping:
            followed.next_housekeeping = now + HOUSEKEEPING_SECONDS
            self._spool.clear_orphans()
            if shed := retention.shed_unproven(workspace):
                log.warning("Let go of %d one-off searches in %s: see max_unproven.", shed, workspace.collection)
        if manifest.snapshots and not self._building and now >= followed.next_build:
            newest = manifest.snapshots[-1]
            # Until the base is built under the blocks in force, readers check its phrases against them.
            unscreened = manifest.rules and manifest.rules.digest != newest.rules and newest.phrases > SCREENED_AT_READ
            due = self._is_due(followed, newest, housekeeping) or (unscreened and _age(newest) > RULES_REBUILD_SECONDS)
            rest = DAY_SECONDS if manifest.held else workspace.settings.rebuild_seconds if manifest.withheld else 0
            if due and _age(newest) >= rest:
                build = processes.start(_build, workspace.settings, workspace.collection)
                self._building = followed, build

    def _is_due(self, followed: _Followed, newest: Snapshot, housekeeping: bool) -> bool:
        workspace, collection = followed.workspace, followed.workspace.collection
        with workspace.store.reading() as connection:
            current = revisions.current(connection, collection)
            behind = current.base > newest.revision
            followed.behind_since = (followed.behind_since or time.monotonic()) if behind else None
            if followed.behind_since:
                return time.monotonic() - followed.behind_since > COMMAND_GRACE_SECONDS
            if current.latest == newest.revision:
                # Once a day even so, if there are searches, some of which may be due for deletion.
                return housekeeping and _age(newest) > DAY_SECONDS and retention.has_searches(connection, collection)
            return (
                _age(newest) >= workspace.settings.rebuild_seconds
                or catalogue.is_outdated(connection, collection)
                or len(followed.builder or ()) > MAX_FRESH_PHRASES
                or (housekeeping and revisions.count_changed(connection, collection, newest.revision) > MAX_CHANGES)
            )

    def _attempt(self, work: str, step: Callable[[], object]) -> None:
        """A step that fails is tried again next round, and logged only when its fault is new."""
        try:
            step()
            self._complaints.pop(work, None)
        except Exception as error:
            if self._complaints.get(work) != str(error):
                self._complaints[work] = str(error)
                expected = isinstance(error, ForetypeError | OSError)
                log.error("%s failed. %s", work, error if expected else "", exc_info=not expected)


def run(settings: Settings) -> None:
    """For ever. Of several servers on one folder, one runs the loop, and the others wait their turn."""
    with open_workspace(settings, create=True) as workspace, locked(settings.data / "control.lock"):
        loop = ControlLoop(workspace)
        threading.Thread(target=_repeat, args=(loop.follow_products,), daemon=True).start()
        _repeat(loop.round)


def _repeat(step: Callable[[], None]) -> None:
    while True:
        started = time.monotonic()
        step()
        time.sleep(max(0.05, ROUND_SECONDS - (time.monotonic() - started)))


def _age(snapshot: Snapshot) -> float:
    return time.time() - snapshot.created


def _build(settings: Settings, collection: str) -> None:
    processes.yield_to_keystrokes()
    processes.collect_garbage_seldom()
    with open_workspace(settings, create=True) as workspace:
        snapshots.build(replace(workspace, collection=collection), "schedule", scheduled=True)
