"""The state of a collection, and what its owner should do about it."""

import time
from dataclasses import dataclass

from foretype.building import pending
from foretype.building.policy import UNCLASSIFIED
from foretype.common.times import date_of, day_of, is_future, last_possible_day
from foretype.learn.view import read_view
from foretype.operations import feeds, review
from foretype.operations.feeds import Listed
from foretype.reports.backlog import kafka_advice, kafka_backlog
from foretype.store import erasures, imports, products, traffic
from foretype.store.backlog import Backlog
from foretype.store.sketches import UNDATED
from foretype.store.workspace import Workspace

STALLED_SECONDS = 60  # if an event has waited this long in the spool, the control loop is probably not running


@dataclass(frozen=True)
class Status:
    """The state of one collection, with advice on anything that needs the owner's attention."""

    collection: str
    language: str | None
    snapshot: int | None  # the version of the served snapshot
    held: bool
    built: float | None  # when that snapshot was built, in seconds since the epoch
    phrases: int
    fresh_phrases: int
    imports_to_undo: int
    products: int
    searches: int  # how many searches came from files and trusted senders
    browser_searches: int
    first_day: str | None
    last_day: str | None
    waiting_for_review: int
    ingest_lag_seconds: float
    feeds: list[Listed]
    kafka: list[Backlog]  # the backlog of each topic; all collections share the topics
    store_bytes: int
    advice: list[str]


def status(workspace: Workspace, lag: float) -> Status:
    """Return the state of a collection.

    The caller must first move any waiting events from the spool into the store, so that they are counted. `lag` is how
    many seconds the oldest of those events had waited.
    """
    collection = workspace.collection
    manifest = workspace.repository.manifest(collection)
    served = manifest.served
    waiting = review.queue(workspace) if served else []
    with workspace.store.reading() as connection:
        view = read_view(connection, collection)
        trusted, browsers = view.trusted_traffic(), traffic.by_day(connection, view.browsers)
        lately = day_of(time.time()) - 1, day_of(time.time())
        sent, seen = (traffic.by_day(connection, view.browsers, what) for what in ("events", "searchers"))
        events, addresses = sum(sent.get(day, 0) for day in lately), max(seen.get(day, 0) for day in lately)
        is_erasing = bool(erasures.pending(connection))
        undoable = sum(batch.state != "settled" for batch in imports.history(connection, collection))
        product_count = products.count(connection, view.products)
        behind = pending.is_store_ahead(connection, collection, manifest.snapshots[-1] if served else None)

    kafka = kafka_backlog(workspace)
    its_feeds = feeds.listed(workspace)
    advice = list(kafka_advice(kafka))
    advice += [
        f"Feed {each.id} is failing, and its last good contents are served. {each.error}"
        for each in its_feeds
        if each.error
    ]
    # If many browser events came from few addresses today and yesterday, a proxy is probably hiding the visitors'
    # addresses. The warning starts at 5 events from one address, 8 from two, or 104 from ten.
    if events >= addresses**2 + 4:
        senders = "one address" if addresses == 1 else f"only {addresses:,.0f} addresses"
        advice.append(
            f"The {events:,.0f} recent events from browsers came from {senders}, and an address counts as one person. "
            "If Foretype is behind a proxy, list its address in the setting trusted_proxies."
        )
    if lag > STALLED_SECONDS:
        advice.append(f"Events had waited {lag:,.0f} s to be stored. Is `foretype serve` running, without --only read?")
    if any(UNCLASSIFIED in each.reason for each in waiting):
        advice.append("The policy classifier is failing, so new phrases wait. `foretype build` shows why.")
    elif waiting:
        advice.append("Phrases are waiting for review: see `foretype approve`.")
    if manifest.withheld:
        advice.append(pending.withheld_advice(manifest.withheld))
    if manifest.held or behind:
        advice.append(pending.obstacle(manifest) or pending.NOT_PUBLISHED)
    if is_erasing:
        advice.append("An erasure is under way, or was cut short. Running it again, or starting `serve`, finishes it.")
    days = sorted({*trusted, *browsers} - {UNDATED})
    if days and days[-1] > last_possible_day():
        advice.append(
            f"Some searches are dated in the future, up to {date_of(days[-1])}, so a clock is or was wrong. They are "
            "weighted like the oldest searches. If this machine's clock is behind, fix it and run `foretype build`."
        )
    elif served and is_future(served.created):
        advice.append("The snapshot is dated in the future, so a clock is or was wrong. Run `foretype build`.")
    return Status(
        collection=collection,
        language=view.language,
        snapshot=manifest.base,
        held=manifest.held,
        built=served.created if served else None,
        phrases=served.phrases if served else 0,
        fresh_phrases=manifest.fresh.phrases if manifest.fresh else 0,
        imports_to_undo=undoable,
        products=product_count,
        searches=round(sum(trusted.values())),
        browser_searches=round(sum(browsers.values())),
        first_day=str(date_of(days[0])) if days else None,
        last_day=str(date_of(days[-1])) if days else None,
        waiting_for_review=len(waiting),
        ingest_lag_seconds=round(lag, 1),
        feeds=its_feeds,
        kafka=kafka,
        store_bytes=workspace.store.size(),
        advice=advice,
    )
