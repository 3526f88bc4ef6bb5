"""Search logs and events for tests."""

import time
from datetime import date, timedelta
from pathlib import Path

from foretype.people import People, read_secret
from foretype.publish.events import Event
from foretype.publish.spool import Spool

DATA = Path("foretype-data")


def log(*entries):
    """Each entry is a query, a day counted from 2024-03-01, and how many people searched for it that day."""
    rows = [
        f"{date(2024, 3, 1) + timedelta(day)}T10:00:00Z,user{person},{query}"
        for query, day, people in entries
        for person in range(people)
    ]
    return "\n".join(["time,user,query", *rows]) + "\n"


def searches(query, people, **fields):
    return [{"query": query, "user": f"user{person}", **fields} for person in range(people)]


def spool(query, people, *, trusted=True, ago=0, found=None, type="search", first=0):
    """Leave events as the public port would."""
    hashes, when = People(read_secret(DATA)), time.time() - ago
    whos = [hashes.hash(f"user{person}") for person in range(first, first + people)]
    Spool(DATA).write([Event("default", trusted, query, type, when, who, True, found) for who in whos])
