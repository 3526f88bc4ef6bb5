"""Events from the spool into the store."""

import logging
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path

from sqlalchemy import Connection, delete, select

from foretype.files import locked, sync_folder
from foretype.publish.events import Event, EventType
from foretype.publish.spool import Spool
from foretype.store import Store, changes, imports, searches, traffic
from foretype.store.bulk import insert_rows
from foretype.store.schema import stored_spool_files
from foretype.store.searches import SearchRow
from foretype.store.sketches import ENTRY, Tag, entry
from foretype.text import identity, key
from foretype.times import day_of

EVENTS_A_TRANSACTION = 10_000
FILES_A_TRANSACTION = 500

_EXTRA_TAGS = {"select": Tag.SELECTED, "purchase": Tag.PURCHASED}

log = logging.getLogger("foretype")


def drain(store: Store, spool: Spool) -> int:
    """Store the events that are waiting, and return how many. Each counts once, wherever this is cut short."""
    stored = 0
    if not spool.folder.is_dir():
        return stored
    with locked(spool.folder / "lock"):
        waiting = spool.waiting()[::-1]
        while waiting:
            files: dict[Path, list[Event]] = {}
            while waiting and len(files) < FILES_A_TRANSACTION and sum(map(len, files.values())) < EVENTS_A_TRANSACTION:
                path = waiting.pop()
                try:
                    files[path] = spool.read(path)
                except ValueError as error:
                    log.error("%s is damaged (%s), and is set aside.", path, error)
                    path.rename(path.with_suffix(".damaged"))
            ours = stored_spool_files.c.name.in_([path.name for path in files])
            with store.writing() as connection:
                # Files are still here if we were killed after we had stored them.
                done = set(connection.scalars(select(stored_spool_files.c.name).where(ours)))
                events = [event for path, some in files.items() if path.name not in done for event in some]
                store_events(connection, events)
                if names := {path.name for path in files} - done:
                    insert_rows(connection, stored_spool_files, [(name,) for name in names])
            for path in files:
                path.unlink()
            sync_folder(spool.folder)
            with store.writing() as connection:
                connection.execute(delete(stored_spool_files).where(ours))
            stored += len(events)
    return stored


def store_events(connection: Connection, events: Sequence[Event]) -> None:
    batches: defaultdict[tuple[str, bool], list[Event]] = defaultdict(list)
    for event in events:
        batches[event.collection, event.trusted].append(event)
    now = time.time()
    for (collection, trusted), some in batches.items():
        import_id = imports.live_id(connection, collection, "events" if trusted else "browsers")
        rows = _rows(some, now)
        searches.absorb(connection, import_id, rows)
        changes.mark_searched(
            connection, collection, [(row[0], row[1], len(row.sketch) // ENTRY.itemsize) for row in rows]
        )
        senders: defaultdict[int, list[int]] = defaultdict(list)
        for event in some:
            senders[day_of(event.time)].append(event.who)
        for day, whos in senders.items():
            traffic.add(connection, import_id, day, len(whos), set(whos))
        if selected := Counter((day_of(event.time), event.position) for event in some if event.type == "select"):
            traffic.add_choices(connection, collection, selected)
        seconds = Counter(int(event.time) for event in some if event.time > now - traffic.RECENT_SECONDS)
        traffic.add_recent(connection, collection, seconds, now)


def _rows(events: Sequence[Event], now: float) -> list[SearchRow]:
    gathered: defaultdict[tuple[str, int], list[Event]] = defaultdict(list)
    for event in events:
        gathered[identity(event.text), day_of(event.time)].append(event)
    rows, recent_from = [], now - traffic.RECENT_SECONDS
    for (name, day), some in gathered.items():
        entries, recent = array("Q"), array("Q")
        for event in some:
            for tag in _tags(event.trusted, event.named, event.found, event.type):
                entries.append(entry(day, tag, event.who))
            if event.named and event.time > recent_from:
                recent.append(searches.recent_entry(event.time, event.who))
        spelling = Counter(event.text for event in some).most_common(1)[0] if len(some) > 1 else (some[0].text, 1)
        rows.append(SearchRow(key(name), name, day, *spelling, entries.tobytes(), recent.tobytes(), now))
    return sorted(rows, key=itemgetter(0))


@cache
def _tags(trusted: bool, named: bool, found: bool | None, type: EventType) -> list[int]:
    if not trusted:
        tags = [Tag.VISITOR, *[Tag.VISITOR_SELECTED] * (type != "search"), *[Tag.VISITOR_MISSED] * (found is False)]
    else:
        tags = [Tag.PERSON if named else Tag.STRANGER]
        tags += [] if found is None else [Tag.FOUND if found else Tag.MISSED]
        tags += [_EXTRA_TAGS[type]] if type in _EXTRA_TAGS else []
    return list(map(int, tags))
