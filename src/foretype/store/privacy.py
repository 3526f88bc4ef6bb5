"""Stores which collections are private. A private collection answers only requests that have a key for it."""

from sqlalchemy import Connection

from foretype.store import remembered, revisions

_NAME = "private"


def is_private(connection: Connection, collection: str) -> bool:
    return bool(remembered.read(connection, collection).get(_NAME))


def every_private(connection: Connection) -> list[str]:
    return [name for name in revisions.collection_names(connection) if is_private(connection, name)]


def record(connection: Connection, collection: str, private: bool) -> None:
    remembered.write(connection, collection, {_NAME: private})
