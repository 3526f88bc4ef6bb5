"""One collection's stored evidence, as of one transaction."""

import time
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from foretype.learn.clock import Clock, set_clock
from foretype.learn.scoring import Decisions
from foretype.learn.trends import Trends
from foretype.settings import Settings
from foretype.store import imports, products, revisions, rules, traffic, verdicts
from foretype.store.sketches import UNDATED
from foretype.text import identity
from foretype.times import day_of


@dataclass(frozen=True)
class Sources:
    """The batches that are in force, oldest first."""

    connection: Connection
    collection: str
    revision: int
    language: str | None
    phrases: list[int]
    catalogue: list[int]
    logs: list[int]
    events: list[int]
    browsers: list[int]
    products: list[int]
    undated: int

    @property
    def searches(self) -> list[int]:
        return self.logs + self.events + self.browsers

    def decisions(self) -> Decisions:
        given = rules.read(self.connection, self.collection, "boost", "spell")
        return (
            verdicts.read(self.connection, self.collection),
            {identity(rule.text): rule.factor for rule in given if rule.action == "boost"},
            {identity(rule.text): rule.text for rule in given if rule.action == "spell"},
        )

    def trusted_traffic(self) -> dict[int, float]:
        logged, sent = traffic.by_day(self.connection, self.logs), traffic.by_day(self.connection, self.events)
        return {day: logged.get(day, 0) + sent.get(day, 0) for day in {*logged, *sent}}

    def clock(self, settings: Settings) -> Clock:
        browsers = traffic.by_day(self.connection, self.browsers)
        return set_clock(self.trusted_traffic(), browsers, self.undated, settings.half_life_days, settings.window_days)

    def trends(self, settings: Settings, clock: Clock) -> Trends:
        now = time.time()
        days = np.array([*self.trusted_traffic().items(), *traffic.by_day(self.connection, self.browsers).items()])
        return Trends(
            now,
            settings.trend_seconds,
            settings.trend_people,
            traffic.since(self.connection, self.collection, now - settings.trend_seconds),
            float(clock.decay(days[:, 0]) @ days[:, 1]) if len(days) else 0,
            float(clock.decay(np.array(clock.real_days)).sum()),
        )


def find_sources(connection: Connection, collection: str) -> Sources:
    history, live = imports.history(connection, collection), imports.live(connection, collection)
    logs = imports.in_force(history, "searches")
    undated = [
        batch.touched for batch in history if batch.id in logs and UNDATED in traffic.by_day(connection, [batch.id])
    ]

    def live_ids(kind: str) -> list[int]:
        return [live[kind].id] if kind in live else []

    return Sources(
        connection,
        collection,
        revisions.current(connection, collection).latest,
        history[-1].language if history else None,
        imports.in_force(history, "phrases"),
        live_ids("catalogue"),
        logs,
        live_ids("events"),
        live_ids("browsers"),
        products.sources(connection, collection),
        day_of(max(undated, default=0)),
    )
