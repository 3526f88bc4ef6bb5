"""How far each Kafka partition has been stored. It moves in the same transaction as the rows, so each counts once."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from foretype.store.bulk import upsert_rows
from foretype.store.schema import kafka_positions as table


class Position(NamedTuple):
    offset: int
    timestamp: int  # the latest so far. A later message at a lower offset is from a topic that was made anew.

    def covers(self, other: "Position") -> bool:
        return other.offset <= self.offset and other.timestamp <= self.timestamp


NOWHERE = Position(-1, -1)

Positions = dict[tuple[str, int], Position]  # by topic and partition


def read(connection: Connection) -> Positions:
    return {(row[0], row[1]): Position(*row[2:]) for row in connection.execute(select(table))}


def write(connection: Connection, positions: Positions) -> None:
    upsert_rows(connection, table, [(*partition, *position) for partition, position in positions.items()])
