"""The control loop, which stores events, updates the fresh index within seconds, and builds bases on a schedule.

The loop can recover all of its state from the store and the repository, so it may be killed at any moment. Each base is
built in a separate process. That lets the loop go on updating the fresh index during the build, and returns the build's
memory to the system afterwards.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.process import BaseProcess

from foretype.building import base, catalogue, freshness, products, retention, rule_sets, snapshots
from foretype.building.freshness import FreshBuilder
from foretype.common import processes
from foretype.common.logs import Attempts
from foretype.control.feeding import Feeder
from foretype.control.schedule import COMMAND_GRACE_SECONDS, Schedule
from foretype.events.spool import Spool
from foretype.ingest.streams.events import drain
from foretype.operations import erasure, keys
from foretype.redis_index import publishing
from foretype.repository.manifest import Fresh, Manifest, Snapshot
from foretype.repository.repository import DeposedError
from foretype.settings import Settings
from foretype.store import erasures, revisions, rules, safeguards
from foretype.store.products import last_sent
from foretype.store.revisions import Revisions
from foretype.store.workspace import Workspace, open_repository, open_workspace

ROUND_SECONDS = 0.5  # time between rounds; a shorter time shows changes sooner, but polls the store more often
HOUSEKEEPING_SECONDS = 10
# The time between listings of the repository's collections, and between clean-ups of local copies of a bucket's files.
LISTING_SECONDS = 60
# After deriving phrases, the loop waits this many times as long as that took. So a stream of changes to products can't
# take most of its time.
DERIVING_PAUSE = 3

log = logging.getLogger("foretype")


@dataclass
class _Followed:
    """The loop's state for one collection."""

    workspace: Workspace
    schedule: Schedule
    # The collection's revisions and the rules' version when `_publish` last succeeded. If either has changed since, or
    # this is None, the next round calls `_publish` again.
    seen: object = None
    shed_at: int = -1  # the collection's revision when the limit `max_unproven` was last enforced
    sent_at: int = 0  # the revision of the last sent product that has been published
    derived_at: int = 0  # the value of `Revisions.wording` when phrases were last derived from its products
    base: Snapshot | None = None  # the snapshot for which `builder` updates the fresh index
    builder: FreshBuilder | None = None
    published: Fresh | None = None  # the manifest's fresh index just after this loop last published one
    unpublished: bool = False  # whether `builder` has changes that are not yet published


class ControlLoop:
    """Keeps the published files of every collection in step with the store."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._spool = workspace, Spool(workspace.settings.data)
        self._followed: dict[str, _Followed] = {}
        self._turns: deque[str] = deque()
        self._known: dict[str, Revisions] = {}
        self._rules: object = None
        self._only_published: set[str] = set()  # collections that are in the repository but not in the store
        self._building: tuple[_Followed | None, BaseProcess] | None = None
        self._attempts = Attempts()
        self._next_housekeeping = self._next_listing = self._next_erasing = 0.0
        self.is_deposed = False

    def round(self) -> None:
        """Store the spool's events, update the collections' published files, and call `_keep_house` if it is due.

        Updating a collection publishes its rules and its fresh index, and starts a build if one is due. A collection is
        updated if it has changed in the store, or if its fresh index has phrases left to score. Each round also updates
        one more collection, in rotation, so that idle collections get their scheduled builds.
        """
        self.store_events()
        self._attempts.make("Finding collections", self._find_collections)
        self._reap_build()
        self._turns = self._turns or deque(self._followed)
        turn = self._turns.popleft() if self._turns else None
        for name, followed in self._followed.items():
            state = self._known.get(name), self._rules
            if name == turn or state != followed.seen or (followed.builder and not followed.builder.is_idle):
                has_worked = self._attempts.make(f"Publishing {name}", partial(self._publish, followed))
                followed.seen = state if has_worked else None
        if time.monotonic() >= self._next_housekeeping:
            self._next_housekeeping = time.monotonic() + HOUSEKEEPING_SECONDS
            self._attempts.make("Housekeeping", self._keep_house)

    def store_events(self) -> None:
        self._attempts.make("Storing events", partial(drain, self._workspace.store, self._spool))

    def follow_products(self) -> None:
        """Publish the products that have been sent. This is separate from `round`, so that neither delays the other."""

        def follow() -> None:
            with self._workspace.store.reading() as connection:
                sent = last_sent(connection)
            for name, followed in self._followed.items():
                step = partial(products.refresh, followed.workspace)
                if sent[name] != followed.sent_at and self._attempts.make(f"Publishing the products of {name}", step):
                    followed.sent_at = sent[name]

        self._attempts.make("Following products", follow)

    def derive_phrases(self) -> None:
        """Derive phrases from changed products. This is separate from `round`, because it can take seconds."""
        for name, followed in self._followed.items():
            revision, started = self._known.get(name, Revisions()).wording, time.monotonic()
            if revision != followed.derived_at and self._attempts.make(
                f"Deriving the phrases of {name}", partial(catalogue.derive_changed, followed.workspace)
            ):
                followed.derived_at = revision
                time.sleep(DERIVING_PAUSE * (time.monotonic() - started))

    def stop_building(self) -> None:
        if self._building:
            self._building[1].kill()

    def _find_collections(self) -> None:
        with self._workspace.store.reading() as connection:
            self._known, self._rules = revisions.every(connection), rules.stamp_of_all(connection)
            settings = safeguards.recalled(connection, self._workspace.settings)
        if settings is not self._workspace.settings:
            self._workspace, self._followed = replace(self._workspace, settings=settings), {}
        deleted = {name for name, each in self._known.items() if each.is_deleted}
        names = {*self._known, *self._only_published} - deleted
        self._followed = {name: self._followed.get(name) or self._follow(name) for name in sorted(names)}
        if time.monotonic() >= self._next_listing:
            self._next_listing = time.monotonic() + LISTING_SECONDS
            self._only_published = set(self._workspace.repository.collections()) - (self._known.keys() - deleted)
            self._followed = self._followed | {
                name: self._follow(name) for name in self._only_published - deleted - names
            }
            # Publishing can race with the deletion of a collection, and leave files behind. Delete any such files.
            for name in self._only_published & deleted:
                erasure.unpublish(replace(self._workspace, collection=name))

    def _follow(self, name: str) -> _Followed:
        workspace = replace(self._workspace, collection=name)
        return _Followed(workspace, Schedule(workspace))

    def _keep_house(self) -> None:
        """Do the jobs that are due every `HOUSEKEEPING_SECONDS`.

        These delete abandoned half-written files from the spool, enforce the setting `max_unproven`, publish the hashes
        of the API keys, and finish any erasure that was interrupted.
        """
        self._spool.clear_orphans()
        for name, followed in self._followed.items():
            if (revision := self._known.get(name, Revisions()).latest) != followed.shed_at:
                if shed := retention.shed_unproven(followed.workspace):
                    log.warning("Deleted %d rare searches in %s to stay within the setting max_unproven.", shed, name)
                followed.shed_at = revision
        keys.publish(self._workspace)  # in case a command changed the API keys and was killed before publishing them
        with self._workspace.store.reading() as connection:
            is_abandoned = any(
                abs(time.time() - each.time) > COMMAND_GRACE_SECONDS for each in erasures.pending(connection)
            )
        if is_abandoned and not self._building and time.monotonic() >= self._next_erasing:
            self._next_erasing = time.monotonic() + COMMAND_GRACE_SECONDS
            self._building = None, processes.start(_erase, self._workspace.settings, self._workspace.repository.term)

    def _publish(self, followed: _Followed) -> None:
        workspace = followed.workspace
        manifest = workspace.repository.manifest(workspace.collection)
        if not manifest.files and followed.builder is None:  # the collection's first import is still running
            return
        try:
            with workspace.store.reading() as connection:
                stamp = rules.stamp(connection, workspace.collection)
                current = revisions.current(connection, workspace.collection)
            if current.is_deleted:
                return
            # Publish the rules if the published ones are missing or out of date. Also publish them if the manifest
            # lacks this publisher's term, because publishing writes the term, and that locks out earlier publishers.
            if not manifest.rules or manifest.rules.stamp != stamp or 0 < workspace.repository.term != manifest.term:
                manifest = rule_sets.publish(workspace)
            builder = followed.builder if followed.base == manifest.served else None
            needs_new_units = builder is not None and builder.needs_new_units
            if not self._building and followed.schedule.is_due(manifest, needs_new_units=needs_new_units):
                build = processes.start(_build, workspace.settings, workspace.collection, workspace.repository.term)
                self._building = followed, build
            self._refresh(followed, manifest, current)
        except DeposedError:
            self.is_deposed = True

    def _refresh(self, followed: _Followed, manifest: Manifest, current: Revisions) -> None:
        workspace, served = followed.workspace, manifest.served
        # Don't update the fresh index if nothing is served, if a rollback holds the snapshot, or if the served base may
        # still contain erased phrases. In the last case, the erasing command has published a fresh index that masks
        # them. One written here might not mask them, because the erasure deleted them from the change log.
        if served is None or manifest.held or served.clean_at < current.erased:
            followed.builder, followed.base = None, None
            return
        if followed.builder is None or followed.base != served:
            followed.builder = FreshBuilder(workspace, served, manifest.fresh, at_once=False)
            followed.base = served
        followed.unpublished |= followed.builder.catch_up() or manifest.fresh != followed.published
        if followed.unpublished:
            followed.published = freshness.publish(workspace, served, followed.builder.write()).fresh
            followed.unpublished = False

    def _reap_build(self) -> None:
        if self._building and not self._building[1].is_alive():
            (followed, process), self._building = self._building, None
            if followed:
                followed.seen = None
                if process.exitcode:
                    followed.schedule.note_failure()


def run(settings: Settings) -> None:
    """Run a control node.

    The node waits until it becomes the publisher, and only then runs the loop. So if there are several control nodes,
    only one runs the loop at a time. Raise `DeposedError` when this node stops being the publisher.
    """
    with open_workspace(settings, create=True) as workspace, ExitStack() as leading:
        elected = threading.Event()
        # Store this node's events while it waits to be the publisher, because no other node can read its spool.
        _in_thread(ControlLoop(workspace).store_events, elected.is_set)
        tidy = partial(Attempts().make, "Tidying copies", workspace.repository.files.drop_stale_copies)
        threading.Thread(target=_repeat, args=(tidy, lambda: False, LISTING_SECONDS), daemon=True).start()
        leadership = leading.enter_context(workspace.store.leading())
        elected.set()
        if settings.store:
            log.info("This node is now the publisher.")
        publisher = replace(workspace, repository=open_repository(settings, workspace.store, leadership.term))
        loop, feeder = ControlLoop(publisher), Feeder(publisher)
        leading.callback(loop.stop_building)
        leading.callback(feeder.stop)
        _in_thread(feeder.round, lambda: loop.is_deposed or not leadership.is_held)
        if settings.index:
            leading.enter_context(processes.kept_alive("Redis", publishing.keep, settings, leadership.term))
        for step in (loop.follow_products, loop.derive_phrases):
            _in_thread(step, lambda: False)
        _repeat(loop.round, lambda: loop.is_deposed or not leadership.is_held)
        raise DeposedError


def _in_thread(step: Callable[[], None], until: Callable[[], bool]) -> None:
    threading.Thread(target=_repeat, args=(step, until), daemon=True).start()


def _repeat(step: Callable[[], object], until: Callable[[], bool], seconds: float = ROUND_SECONDS) -> None:
    while not until():
        started = time.monotonic()
        step()
        time.sleep(max(0.05, seconds - (time.monotonic() - started)))


def _build(settings: Settings, collection: str, term: int) -> None:
    processes.yield_to_keystrokes()
    processes.collect_garbage_seldom()
    with open_workspace(settings, create=True, term=term) as workspace:
        base.build(
            replace(workspace, collection=collection), snapshots.Order("schedule", scheduled=True, on_loss="withhold")
        )


def _erase(settings: Settings, term: int) -> None:
    processes.yield_to_keystrokes()
    with open_workspace(settings, create=True, term=term) as workspace:
        erasure.finish(workspace)
