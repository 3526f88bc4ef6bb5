"""Decides which update to a product is the latest, whatever order the updates arrive in.

Kafka keeps messages in order only within a partition, and a product's messages can move to another partition when
partitions are added. So a new update is compared with the stored one by the first of these rules that fits:

  - A new update through the admin API always wins.
  - If both came from one partition, the new update wins if it has a higher offset or was sent later.
  - The update that was sent later wins. In a tie a removal wins, and then the higher partition number.

The `Stamp` of a product's latest update is kept even after the product is deleted, so that an older message can't bring
the product back.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from foretype.common.chunks import in_chunks
from foretype.store.bulk import look_up, upsert_rows
from foretype.store.schema import product_times as table


class Stamp(NamedTuple):
    """When and where an update was sent."""

    sent: float
    removes: bool  # whether the update deletes the product, hides it or marks it as out of stock
    topic: str = ""  # Kafka's id for the topic, or empty for an update through the admin API
    partition: int = 0
    offset: int = 0


def record(connection: Connection, collection: str, updates: Sequence[tuple[str, Stamp]]) -> dict[int, float]:
    """Find which of `updates` are later than all before them for their products, and store each product's last `Stamp`.

    Each update is a product id and a `Stamp`. Return {index in `updates`: time sent} for the updates to apply, in
    order. If an update replaces one that was sent later, it is stored and returned with that later time, so a product's
    time never goes back.
    """
    wanted = select(table.c.id, *(table.c[name] for name in Stamp._fields)).where(table.c.collection == collection)
    stamps = {
        row.id: Stamp(*row[1:])
        for ids in in_chunks({id for id, _ in updates})
        for row in look_up(connection, wanted, table.c.id, ids)
    }
    winners = {}
    for index, (id, stamp) in enumerate(updates):
        earlier = stamps.get(id)
        if earlier is None or _follows(stamp, earlier):
            stamps[id] = stamp._replace(sent=earlier.sent) if earlier and earlier.sent > stamp.sent else stamp
            winners[index] = stamps[id].sent
    upsert_rows(connection, table, [(collection, id, *stamps[id]) for id in {updates[index][0] for index in winners}])
    return winners


def _follows(new: Stamp, old: Stamp) -> bool:
    """Return whether the update `new` should replace the update `old`."""
    if not new.topic:
        return True
    if (new.topic, new.partition) == (old.topic, old.partition):
        # A message that was sent later wins even with a lower offset, because a broker that has lost data reuses
        # offsets.
        return new.offset > old.offset or new.sent > old.sent
    return (new.sent, new.removes, new.partition) > (old.sent, old.removes, old.partition)
