"""The owner's answers about phrases that waited for review."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from foretype.store import changes
from foretype.store.bulk import upsert_rows
from foretype.store.schema import verdicts
from foretype.text import key


def read(connection: Connection, collection: str) -> dict[str, bool]:
    """Whether each was approved, by identity."""
    rows = connection.execute(select(verdicts).where(verdicts.c.collection == collection))
    return {row.identity: row.approved for row in rows}


def record(connection: Connection, collection: str, identities: Iterable[str], approved: bool) -> None:
    phrases = {(key(identity), identity) for identity in identities}
    upsert_rows(connection, verdicts, [(collection, identity, approved) for _, identity in phrases])
    changes.mark(connection, collection, phrases)
