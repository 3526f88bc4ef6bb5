"""The control loop: events into the store, the fresh index within seconds, and the base on a schedule.

It keeps nothing that the store doesn't have, so it may be killed at any moment. Bases are built in a process of their
own, so that the fresh index stays fresh meanwhile, and the memory goes back to the system afterwards.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.process import BaseProcess

from foretype import processes
from foretype.control import catalogue, freshness, keys, prefixes, retention, rule_sets, snapshots
from foretype.control.freshness import FreshBuilder
from foretype.control.schedule import Schedule
from foretype.control.workspace import Workspace, open_repository, open_workspace
from foretype.ingest.events import drain
from foretype.logs import Attempts
from foretype.publish.manifest import Fresh, Manifest
from foretype.publish.repository import DeposedError
from foretype.publish.spool import Spool
from foretype.settings import Settings
from foretype.store import revisions, rules

ROUND_SECONDS = 0.5
HOUSEKEEPING_SECONDS = 10

log = logging.getLogger("foretype")


@dataclass
class _Followed:
    workspace: Workspace
    schedule: Schedule
    base_file: str = ""
    builder: FreshBuilder | None = None
    published: Fresh | None = None
    unpublished: bool = False


class ControlLoop:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._spool = workspace, Spool(workspace.settings.data)
        self._followed: dict[str, _Followed] = {}
        self._building: tuple[_Followed, BaseProcess] | None = None
        self._attempts = Attempts()
        self._next_housekeeping = 0.0
        self.is_deposed = False

    def round(self) -> None:
        housekeeping = time.monotonic() >= self._next_housekeeping
        self.store_events()
        self._attempts.make("Finding collections", partial(self._find_collections, housekeeping))
        for name, followed in self._followed.items():
            self._attempts.make(f"Publishing {name}", partial(self._publish, followed, housekeeping))
        if housekeeping:
            self._next_housekeeping = time.monotonic() + HOUSEKEEPING_SECONDS
            self._attempts.make("Housekeeping", self._keep_house)

    def store_events(self) -> None:
        self._attempts.make("Storing events", partial(drain, self._workspace.store, self._spool))

    def follow_products(self) -> None:
        """Apart from `round`, because in a large catalogue it takes seconds."""
        for name, followed in list(self._followed.items()):
            self._attempts.make(f"Products of {name}", partial(catalogue.derive_changed, followed.workspace))

    def stop_building(self) -> None:
        if self._building:
            self._building[1].kill()

    def _find_collections(self, in_repository: bool) -> None:
        with self._workspace.store.reading() as connection:
            names = revisions.collection_names(connection)
        for name in {*names, *(self._workspace.repository.collections() if in_repository else ())} - {*self._followed}:
            workspace = replace(self._workspace, collection=name)
            self._followed[name] = _Followed(workspace, Schedule(workspace))

    def _keep_house(self) -> None:
        self._spool.clear_orphans()
        for name, followed in self._followed.items():
            if shed := retention.shed_unproven(followed.workspace):
                log.warning("Let go of %d one-off searches in %s: see max_unproven.", shed, name)
        keys.publish(self._workspace)  # in case a command was killed before it had

    def _publish(self, followed: _Followed, housekeeping: bool) -> None:
        workspace = followed.workspace
        manifest = workspace.repository.manifest(workspace.collection)
        if not manifest.files and followed.builder is None:  # its first import is still under way
            return
        try:
            with workspace.store.reading() as connection:
                stamp = rules.stamp(connection, workspace.collection)
            # Either a command was killed before it had published them, or the manifest has yet to bear our term.
            if not manifest.rules or manifest.rules.stamp != stamp or 0 < workspace.repository.term != manifest.term:
                manifest = rule_sets.publish(workspace)
            self._schedule(followed, manifest, housekeeping)
            self._refresh(followed, manifest)
        except DeposedError:
            self.is_deposed = True

    def _refresh(self, followed: _Followed, manifest: Manifest) -> None:
        workspace = followed.workspace
        if manifest.served is None or manifest.held:
            followed.builder, followed.base_file = None, ""
            return
        if followed.builder is None or followed.base_file != manifest.served.file:
            base = workspace.repository.open_base(workspace.collection, manifest.served)
            followed.builder = FreshBuilder(workspace, base, manifest.served.revision)
            followed.base_file = manifest.served.file
        followed.unpublished |= followed.builder.catch_up() or manifest.fresh != followed.published
        if followed.unpublished:
            followed.published = freshness.publish(workspace, followed.base_file, followed.builder.write()).fresh
            followed.unpublished = False

    def _schedule(self, followed: _Followed, manifest: Manifest, housekeeping: bool) -> None:
        workspace = followed.workspace
        if self._building and not self._building[1].is_alive():
            if self._building[1].exitcode:
                self._building[0].schedule.note_failure()
            self._building = None  # and the manifest in hand may be older than what it published
        elif not self._building and followed.schedule.is_due(manifest, thorough=housekeeping):
            build = processes.start(_build, workspace.settings, workspace.collection, workspace.repository.term)
            self._building = followed, build


def run(settings: Settings) -> None:
    """Until deposed. Of several control nodes one runs the loop, and the others wait their turn."""
    with open_workspace(settings, create=True) as workspace, ExitStack() as leading:
        elected = threading.Event()
        _in_thread(ControlLoop(workspace).store_events, elected.is_set)  # no other node can read this one's spool
        leadership = leading.enter_context(workspace.store.leading())
        elected.set()
        if settings.store:
            log.info("This node is now the publisher.")
        loop = ControlLoop(replace(workspace, repository=open_repository(settings, workspace.store, leadership.term)))
        leading.callback(loop.stop_building)
        if settings.index:
            leading.enter_context(processes.kept_alive("Redis", prefixes.keep, settings, leadership.term))
        _in_thread(loop.follow_products, lambda: False)
        _repeat(loop.round, lambda: loop.is_deposed or not leadership.is_held)
        raise DeposedError


def _in_thread(step: Callable[[], None], until: Callable[[], bool]) -> None:
    threading.Thread(target=_repeat, args=(step, until), daemon=True).start()


def _repeat(step: Callable[[], None], until: Callable[[], bool]) -> None:
    while not until():
        started = time.monotonic()
        step()
        time.sleep(max(0.05, ROUND_SECONDS - (time.monotonic() - started)))


def _build(settings: Settings, collection: str, term: int) -> None:
    processes.yield_to_keystrokes()
    processes.collect_garbage_seldom()
    with open_workspace(settings, create=True, term=term) as workspace:
        snapshots.build(replace(workspace, collection=collection), snapshots.Order("schedule", scheduled=True))
