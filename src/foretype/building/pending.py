"""Detecting and explaining changes that are stored, but that visitors won't see until a new base is served."""

from sqlalchemy import Connection

from foretype.repository.manifest import Manifest, Snapshot
from foretype.store import revisions

NOT_PUBLISHED = "The store has changes that are not published. Run `foretype build`."
HELD = "A rollback holds the snapshot that is served, so changes won't show until you run `foretype build`."
WAITS_FOR_SPARK = (
    "The snapshot was built on Spark, so new imports and unblocked phrases won't show until the next "
    "`foretype build --spark`. To serve only what is in the store instead, run `foretype build --from-store`."
)


def is_store_ahead(connection: Connection, collection: str, snapshot: Snapshot | None) -> bool:
    """Return whether a change that only a new base can show, such as an import, was stored after this snapshot."""
    return snapshot is None or revisions.current(connection, collection).base > snapshot.revision


def obstacle(manifest: Manifest) -> str | None:
    """Return a message if a rollback or a snapshot from Spark keeps new bases from being served, and otherwise None."""
    return HELD if manifest.held else WAITS_FOR_SPARK if manifest.is_from_spark else None


def withheld_advice(withheld: Snapshot) -> str:
    return (
        f"The last build has only {withheld.phrases:,} phrases, under half of those served, so it is withheld. "
        "If that loss is expected, run `foretype build` to accept it."
    )


def cautions(manifest: Manifest) -> list[str]:
    """Return the reasons why visitors don't see the newest base."""
    found = [obstacle(manifest), manifest.withheld and withheld_advice(manifest.withheld)]
    return [each for each in found if each]
