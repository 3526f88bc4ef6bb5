"""Runs the feeds that are due. Only the publisher does this, so each feed is fetched once in a cluster."""

import logging
import time
from dataclasses import replace
from multiprocessing.process import BaseProcess

from foretype.common import processes
from foretype.common.logs import Attempts
from foretype.errors import ForetypeError
from foretype.operations import feeds
from foretype.settings import Settings
from foretype.store import feeds as stored
from foretype.store.feeds import Feed
from foretype.store.workspace import Workspace, open_workspace

log = logging.getLogger("foretype")


class Feeder:
    """Runs one feed at a time, in a process of its own, which returns an import's memory to the system afterwards."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._attempts = workspace, Attempts()
        self._running: tuple[Feed, BaseProcess] | None = None

    def round(self) -> None:
        self._attempts.make("Running feeds", self._round)

    def stop(self) -> None:
        if self._running:
            self._running[1].terminate()

    def _round(self) -> None:
        store = self._workspace.store
        if self._running:
            feed, process = self._running
            if process.is_alive():
                return
            self._running = None
            if process.exitcode and process.exitcode < 0:
                with store.writing() as connection:
                    stored.change(connection, feed.id, error="Its import was killed, perhaps for lack of memory.")
        with store.reading() as connection:
            # A feed that is due more than one period from now is run at once, because the clock has been set back.
            now, every = time.time(), stored.read(connection)
            due = [each for each in every if not now < each.due <= now + max(each.every, feeds.RETRY_SECONDS) + 1]
        if feed_due := min(due, key=lambda each: each.due, default=None):
            with store.writing() as connection:
                if not stored.claim(connection, feed_due, feeds.next_try(feed_due)):
                    return
            settings, term = self._workspace.settings, self._workspace.repository.term
            self._running = feed_due, processes.start(_run, settings, feed_due, term)


def _run(settings: Settings, feed: Feed, term: int) -> None:
    processes.yield_to_keystrokes()
    processes.collect_garbage_seldom()
    with open_workspace(settings, create=True, term=term) as opened:
        try:
            if feeds.run(replace(opened, collection=feed.collection, who="the schedule").up_to_date(), feed):
                log.info("Imported feed %d into %s.", feed.id, feed.collection)
        except ForetypeError as error:
            if str(error) != feed.error:
                log.error("Feed %d failed, and its last good contents are served. %s", feed.id, error)
