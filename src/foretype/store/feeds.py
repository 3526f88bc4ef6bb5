"""Stores feeds, which are addresses that are imported on a schedule. `imports` stores their contents."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from foretype.store.schema import feeds as table


class Feed(NamedTuple):
    """A feed, with the outcome of its last run."""

    id: int
    collection: str
    url: str  # it may have credentials, so show it only through `addresses.without_secrets`
    options: str  # the options for its imports, as JSON
    every: float  # the seconds between runs
    due: float  # when it is next to be run
    checked: float | None  # when a run last succeeded
    changed: float | None  # when a run last imported something
    error: str | None  # why the last run failed, if it did
    # The next three fields identify the file that was last imported: by its HTTP headers, and by a hash of its bytes.
    etag: str | None
    modified: str | None
    digest: str | None
    size: int  # how many products that file had or, if it had none, how many usable rows


def read(connection: Connection, collection: str | None = None) -> list[Feed]:
    """Return a collection's feeds, or those of every collection, oldest first."""
    wanted = select(*(table.c[name] for name in Feed._fields)).order_by(table.c.id)
    rows = connection.execute(wanted if collection is None else wanted.where(table.c.collection == collection))
    return [Feed(*row) for row in rows]


def add(connection: Connection, **values: Any) -> int:
    return int(connection.execute(insert(table).values(size=0, **values).returning(table.c.id)).scalar_one())


def change(connection: Connection, id: int, **values: Any) -> bool:
    """Update a feed. Return False if it has been removed."""
    return bool(connection.execute(update(table).where(table.c.id == id).values(values)).rowcount)


def claim(connection: Connection, feed: Feed, due: float) -> bool:
    """Put off a feed's next run, and return True, unless somebody else has done so since `feed` was read."""
    unclaimed = (table.c.id == feed.id) & (table.c.due == feed.due)
    return bool(connection.execute(update(table).where(unclaimed).values(due=due)).rowcount)


def remove(connection: Connection, id: int) -> None:
    connection.execute(delete(table).where(table.c.id == id))
