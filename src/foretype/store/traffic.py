"""How much searching there was: by day, to tell real traffic, and by second, to tell a trend from a busy hour."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Connection, delete, func, select

from foretype.chunks import in_chunks
from foretype.store.bulk import upsert_rows
from foretype.store.schema import choices as choice_table
from foretype.store.schema import recent_traffic, traffic

RECENT_SECONDS = 3600


def by_day(connection: Connection, import_ids: Sequence[int]) -> dict[int, float]:
    """Files that cover the same day are taken to overlap, so that importing one twice changes nothing."""
    ours = traffic.c.import_id.in_(import_ids)
    rows = connection.execute(select(traffic.c.day, func.max(traffic.c.searches)).where(ours).group_by(traffic.c.day))
    return {day: searches for day, searches in rows}  # noqa: C416


def add(connection: Connection, import_id: int, day: int, searches: int, senders: Collection[int]) -> None:
    before = connection.execute(select(traffic).where(traffic.c.import_id == import_id, traffic.c.day == day)).first()
    every = {*senders, *([before.sender] if before else [])}
    total = searches + (before.searches if before else 0)
    upsert_rows(connection, traffic, [(import_id, day, total, every.pop() if len(every) == 1 else None)])


def from_one_sender(connection: Connection, import_id: int, since_day: int) -> int:
    """How many events there were from that day on, if all came from one address; otherwise 0."""
    rows = connection.execute(select(traffic).where(traffic.c.import_id == import_id, traffic.c.day >= since_day)).all()
    senders = {row.sender for row in rows}
    return int(sum(row.searches for row in rows)) if len(senders) == 1 and None not in senders else 0


def move(connection: Connection, newer: int, older: int) -> bool:
    upsert_rows(connection, traffic, [(older, *row, None) for row in by_day(connection, [newer, older]).items()])
    return bool(connection.execute(delete(traffic).where(traffic.c.import_id == newer)).rowcount)


def add_recent(connection: Connection, collection: str, by_second: Mapping[int, int], now: float) -> None:
    ours, totals = recent_traffic.c.collection == collection, Counter(by_second)
    for seconds in in_chunks(by_second):
        for row in connection.execute(select(recent_traffic).where(ours, recent_traffic.c.second.in_(seconds))):
            totals[row.second] += row.searches
    upsert_rows(connection, recent_traffic, [(collection, *pair) for pair in totals.items()])
    connection.execute(delete(recent_traffic).where(ours, recent_traffic.c.second < int(now) - RECENT_SECONDS))


def since(connection: Connection, collection: str, seconds: float) -> int:
    wanted = (recent_traffic.c.collection == collection) & (recent_traffic.c.second >= int(seconds))
    return int(connection.scalar(select(func.sum(recent_traffic.c.searches)).where(wanted)) or 0)


def add_choices(connection: Connection, collection: str, counts: Mapping[tuple[int, int], int]) -> None:
    """How many suggestions were selected, by day and position."""
    totals, ours = Counter(counts), choice_table.c.collection == collection
    for row in connection.execute(select(choice_table).where(ours, choice_table.c.day.in_({day for day, _ in counts}))):
        totals[row.day, row.position] += row[-1]
    upsert_rows(connection, choice_table, [(collection, *place, count) for place, count in totals.items()])


def choices(connection: Connection, collection: str, since_day: int) -> dict[int, int]:
    """By position."""
    wanted = (choice_table.c.collection == collection) & (choice_table.c.day >= since_day)
    summed = select(choice_table.c.position, func.sum(choice_table.c.count)).where(wanted)
    return {position: int(count) for position, count in connection.execute(summed.group_by(choice_table.c.position))}
