"""The audit log, which records who changed what, and when."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, insert, or_, select

from foretype.store.schema import audit

MAX_DETAIL_LENGTH = 2000  # an entry's `detail` is cut to this many characters


@dataclass(frozen=True)
class Entry:
    """One entry in the audit log."""

    id: int
    time: float
    who: str
    collection: str
    action: str
    detail: str


def record(connection: Connection, who: str, collection: str, action: str, detail: str) -> None:
    entry = {"who": who, "collection": collection, "action": action, "detail": detail[:MAX_DETAIL_LENGTH]}
    connection.execute(insert(audit).values(time=time.time(), **entry))


def latest(connection: Connection, count: int, before: int | None = None, containing: str = "") -> list[Entry]:
    """Return up to `count` entries, newest first. With `before`, return only the entries that have a lower id."""
    wanted = select(audit).order_by(audit.c.id.desc()).limit(count)
    if containing:
        columns = audit.c.who, audit.c.collection, audit.c.action, audit.c.detail
        wanted = wanted.where(or_(*(each.icontains(containing, autoescape=True) for each in columns)))
    return [Entry(*row) for row in connection.execute(wanted.where(audit.c.id < before) if before else wanted)]
