"""What the policy classifier has said."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, delete, select

from foretype.chunks import in_chunks
from foretype.store.bulk import upsert_rows
from foretype.store.schema import classified, flagged


def cached(connection: Connection, classifier: str, identities: Iterable[str]) -> dict[str, str | None]:
    """For those that it has seen, its reason to hold each back, or None."""
    wanted = select(classified).where(classified.c.classifier == classifier)
    return {
        row.identity: row.reason
        for some in in_chunks(identities)
        for row in connection.execute(wanted.where(classified.c.identity.in_(some)))
    }


def remember(connection: Connection, classifier: str, reasons: Mapping[str, str | None]) -> None:
    upsert_rows(connection, classified, [(classifier, *pair) for pair in reasons.items()])


def held(connection: Connection, collection: str) -> dict[str, tuple[str, str]]:
    """The text of each phrase that is held back, and the reason, by identity."""
    rows = connection.execute(select(flagged).where(flagged.c.collection == collection))
    return {row.identity: (row.text, row.reason) for row in rows}


def hold(
    connection: Connection, collection: str, phrases: Mapping[str, tuple[str, str]], released: Iterable[str]
) -> None:
    for some in in_chunks(released):
        connection.execute(delete(flagged).where(flagged.c.collection == collection, flagged.c.identity.in_(some)))
    upsert_rows(connection, flagged, [(collection, identity, *pair) for identity, pair in phrases.items()])
