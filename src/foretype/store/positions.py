"""How far each Kafka partition has been stored. It moves in the same transaction as the rows, so each counts once."""

from sqlalchemy import Connection, select

from foretype.store.bulk import upsert_rows
from foretype.store.schema import kafka_positions as table

Partition = tuple[str, int]  # the topic's id, which one that is made anew doesn't share, and a number
Positions = dict[Partition, int]  # the offset of the last message


def read(connection: Connection) -> Positions:
    return {(topic, number): offset for topic, number, offset in connection.execute(select(table))}


def write(connection: Connection, positions: Positions) -> None:
    upsert_rows(connection, table, [(*partition, offset) for partition, offset in positions.items()])
