"""Who changed what."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from foretype.store.schema import audit

MAX_DETAIL_LENGTH = 2000


@dataclass(frozen=True)
class Entry:
    id: int
    time: float
    who: str
    collection: str
    action: str
    detail: str


def record(connection: Connection, who: str, collection: str, action: str, detail: str) -> None:
    entry = {"who": who, "collection": collection, "action": action, "detail": detail[:MAX_DETAIL_LENGTH]}
    connection.execute(insert(audit).values(time=time.time(), **entry))


def latest(connection: Connection, count: int, before: int | None = None) -> list[Entry]:
    """Newest first."""
    wanted = select(audit).order_by(audit.c.id.desc()).limit(count)
    return [Entry(*row) for row in connection.execute(wanted.where(audit.c.id < before) if before else wanted)]
