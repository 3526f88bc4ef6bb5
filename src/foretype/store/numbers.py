"""Stores the long numbers in a catalogue's ids, titles and SKUs, such as barcodes.

A search for one of these numbers is not treated as personal data. The numbers are collected again whenever phrases are
derived from the whole catalogue.
"""

from typing import NamedTuple

from msgspec import msgpack
from sqlalchemy import Connection

from foretype.events.numbers import KnownNumbers
from foretype.store import imports


class CatalogueNumbers(NamedTuple):
    """All the long numbers in one collection's catalogue, and the subset that looks like personal data."""

    every: KnownNumbers
    # The numbers that look like phone or card numbers. Only these are sent to readers, which would otherwise discard a
    # search for one as personal data.
    personal_looking: KnownNumbers


def read(connection: Connection, collection: str) -> CatalogueNumbers:
    batch = imports.live(connection, collection).get("numbers")
    packed = msgpack.decode(imports.notes(connection, batch.id), type=list[bytes]) if batch else [b"", b""]
    return CatalogueNumbers(*map(KnownNumbers, packed))


def write(connection: Connection, collection: str, numbers: CatalogueNumbers, revision: int) -> None:
    """Store the numbers that the catalogue had at a revision. That becomes the revision of their batch."""
    notes = msgpack.encode([each.packed for each in numbers])
    imports.change(connection, imports.live_id(connection, collection, "numbers"), notes=notes, revision=revision)
