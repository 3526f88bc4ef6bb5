"""Feeds: addresses that are imported on a schedule, whenever what they serve has changed.

A feed's contents replace its own earlier contents. If a run fails, those stay in service, and the feed remembers why.
"""

import hashlib
import re
import time
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from sqlalchemy import Connection

from foretype.building import base
from foretype.building.snapshots import Built, Order
from foretype.common.addresses import is_address, without_secrets
from foretype.errors import ForetypeError
from foretype.ingest.fetching import Download, Version, fetched
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.files.report import FileReport
from foretype.ingest.files.tables.packed import open_bytes
from foretype.operations import importing
from foretype.operations.importing import Feeding, Imported
from foretype.store import feeds, imports
from foretype.store.feeds import Feed
from foretype.store.workspace import Workspace

RETRY_SECONDS = 900  # a run that fails, or is killed, is tried again after this long, unless one is due sooner anyway
_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_MAX_URL_LENGTH = 4000
_CLOSED = "+"  # this follows the digest of a file whose last line was complete


@dataclass(frozen=True)
class Listed:
    """A feed as its owner sees it. Times are in seconds since 1970."""

    id: int
    url: str  # without its credentials
    every: str
    size: int  # how many products it has or, if it has none, how many rows
    checked: float | None  # when a run last succeeded
    changed: float | None  # when a run last imported something
    error: str | None  # why the last run failed, if it did


def listed(workspace: Workspace) -> list[Listed]:
    with workspace.store.reading() as connection:
        return [shown(each) for each in feeds.read(connection, workspace.collection)]


def shown(feed: Feed) -> Listed:
    every = next(f"{feed.every / seconds:.0f}{unit}" for unit, seconds in _UNITS.items() if not feed.every % seconds)
    return Listed(feed.id, without_secrets(feed.url), every, feed.size, feed.checked, feed.changed, feed.error)


def find(workspace: Workspace, name: str | None) -> list[Feed]:
    """Return the feed that has this id or address, or else every feed of the collection if `name` is None."""
    with workspace.store.reading() as connection:
        every = feeds.read(connection, workspace.collection)
    found = [each for each in every if name in (None, str(each.id), each.url)]
    found = found or [each for each in every if name == without_secrets(each.url)]
    if name is not None and len(found) != 1:
        raise ForetypeError("That id or address doesn't match exactly one feed. `foretype feeds` lists their ids.")
    return found


def add(workspace: Workspace, url: str, every: str, options: ImportOptions) -> tuple[Listed, Imported]:
    """Add a feed, or change the one that has this address, and import it. If that fails, nothing is changed."""
    if not is_address(url) or len(url) > _MAX_URL_LENGTH or not url.isprintable():
        raise ForetypeError("A feed needs an address that starts with http:// or https://.")
    if not (period := re.fullmatch(r"([1-9]\d{0,4})([dhms])", every)):
        raise ForetypeError(
            f"--every takes a whole number of days, hours or minutes, such as 1d, 6h or 30m, not {every!r}."
        )
    seconds, stored = (
        int(period[1]) * _UNITS[period[2]],
        msgspec.json.encode(replace(options, force=False, replace=False)).decode(),
    )
    with workspace.store.writing() as connection:
        known = next((each for each in feeds.read(connection, workspace.collection) if each.url == url), None)
        values = {"collection": workspace.collection, "url": url, "options": stored, "every": seconds}
        id = known.id if known else feeds.add(connection, due=time.time() + max(seconds, RETRY_SECONDS), **values)
    [feed] = find(workspace, str(id))
    try:
        imported = _run(workspace, feed._replace(options=stored, every=seconds), force=options.force, anew=True)
    except BaseException:
        if not known:
            with workspace.store.writing() as connection:
                feeds.remove(connection, id)
        raise
    assert imported
    with workspace.store.writing() as connection:
        workspace.audit(connection, "add feed", f"{id}: {without_secrets(url)}, every {every}")
    return shown(find(workspace, str(id))[0]), imported


def run(workspace: Workspace, feed: Feed, *, force: bool = False) -> Imported | None:
    """Fetch a feed, and import it if it has changed. Return None if it hasn't.

    With `force`, import it even if it hasn't changed, or has lost over half of its products. If the run fails, the feed
    remembers the error, which is also raised.
    """
    try:
        return _run(workspace, feed, force=force, anew=force)
    except Exception as error:
        cause = str(error) if isinstance(error, ForetypeError | OSError) else "Its import failed unexpectedly."
        with workspace.store.writing() as connection:
            feeds.change(
                connection, feed.id, error=cause.encode(errors="replace").decode().replace("\0", ""), due=next_try(feed)
            )
        raise


def next_try(feed: Feed) -> float:
    return time.time() + min(feed.every, RETRY_SECONDS)


def remove(workspace: Workspace, feed: Feed) -> Built:
    """Remove a feed, and all that it has imported."""
    with workspace.store.writing() as connection:
        feeds.remove(connection, feed.id)
        imports.drop_feed(connection, workspace.collection, feed.id)
        workspace.audit(connection, "remove feed", f"{feed.id}: {without_secrets(feed.url)}")
    return base.build(workspace, Order(f"remove feed {feed.id}", on_loss="serve"))


def _run(workspace: Workspace, feed: Feed, *, force: bool, anew: bool) -> Imported | None:
    """Run a feed. If `anew` is true, import it even if it has not changed."""
    imported, outcome = None, dict[str, object](options=feed.options, every=feed.every, error=None)
    with fetched(feed.url, workspace.settings, None if anew else Version(feed.etag, feed.modified)) as download:
        if download:
            digest = _digest(download.path)
            outcome |= download.version._asdict()
            if anew or digest != (feed.digest or "").removesuffix(_CLOSED):
                outcome["digest"] = digest
                imported = _import(workspace, feed, download, outcome, force)
    with workspace.store.writing() as connection:
        feeds.change(connection, feed.id, checked=time.time(), due=time.time() + feed.every, **outcome)
    return imported


def _import(workspace: Workspace, feed: Feed, download: Download, outcome: dict[str, object], force: bool) -> Imported:
    """Import a feed's file, unless it seems to be incomplete, and add to `outcome` what the feed is to remember."""
    address = without_secrets(feed.url)

    def accept(connection: Connection, report: FileReport, size: int) -> None:
        if not feeds.change(connection, feed.id, url=feed.url):
            raise ForetypeError("The feed was removed while it was being imported.")
        advice = f"If that is expected, run `foretype feeds run {feed.id} --force`."
        kinds = [each.kinds for each in imports.history(connection, workspace.collection) if each.feed == feed.id]
        if kinds and report.kind not in kinds and not (force or options.kind):
            raise ForetypeError(f"{address}: it has {report.kind}, where it had {kinds[0]}. {advice}")
        if 2 * size < feed.size and not force:
            what = "products" if report.kind == "products" else "rows"
            raise ForetypeError(f"{address}: it has only {size:,} {what}, where it had {feed.size:,}. {advice}")
        if feed.digest and not force and _is_cut(download.path, report, was_closed=feed.digest.endswith(_CLOSED)):
            raise ForetypeError(
                f"{address}: it seems to be cut short, because it stops in the middle of a row. {advice}"
            )
        outcome.update(size=size, changed=time.time())
        outcome["digest"] = f"{outcome['digest']}{_CLOSED * _is_closed(download.path)}"

    options = msgspec.json.decode(feed.options, type=ImportOptions)
    imported = importing.import_files(workspace, [download.path], options, Feeding(feed.id, accept))
    imported.reports[0].path = address
    return imported


def _digest(path: Path) -> str:
    """Return a hash of a file's contents. A gzip header is left out, because it has the time of compression."""
    with path.open("rb") as file:
        file.seek(10 * (path.suffix == ".gz"))
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_cut(path: Path, report: FileReport, *, was_closed: bool) -> bool:
    """Return whether a file stops in mid-line, and either lacks cells there or used to end with a complete line."""
    if report.ends_short:
        return _last_byte(path) not in (b"\n", b"\r")
    return was_closed and report.unit == "line" and not _is_closed(path)


def _is_closed(path: Path) -> bool:
    return _last_byte(path) in (b"\n", b"\r", b">", b"]", b"}")  # XML and JSON need no line break


def _last_byte(path: Path) -> bytes:
    with open_bytes(path) as file:
        last = b""
        while block := file.read(1 << 20):
            last = block
    return last.rstrip(b"\0 \t")[-1:]
