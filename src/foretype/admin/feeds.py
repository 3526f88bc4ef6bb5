"""Routes for feeds, and for importing from an address. An address goes in the body, so that no proxy logs it."""

from dataclasses import dataclass, replace

from fastapi import APIRouter
from pydantic import BaseModel

from foretype.admin.console import watched
from foretype.admin.context import AnyCollection, Collection, Text
from foretype.admin.transfers import ImportSummary, Options, summary_of
from foretype.common.addresses import is_address
from foretype.errors import ForetypeError
from foretype.operations import feeds, importing

router = APIRouter(prefix="/api/v1", tags=["feeds"])


class Address(BaseModel):
    """The http or https address of a file."""

    url: Text


class NewFeed(Address):
    """A feed's address, and how often to fetch it, such as 30m, 6h or 1d."""

    every: Text = "6h"


@dataclass
class FeedRun:
    """A feed after a run, and what the run imported. `imported` is null if the feed had not changed."""

    feed: feeds.Listed
    imported: ImportSummary | None


@router.post("/imports/url")
def import_address(workspace: AnyCollection, options: Options, body: Address) -> ImportSummary:
    """Import a file from an address, once."""
    if not is_address(body.url):
        raise ForetypeError("The address must start with http:// or https://.")
    with watched(workspace.collection) as progress:
        return summary_of(importing.import_from(replace(workspace, progress=progress), [body.url], options))


@router.get("/feeds")
def list_feeds(workspace: AnyCollection) -> list[feeds.Listed]:
    return feeds.listed(workspace)


@router.post("/feeds")
def add_feed(workspace: AnyCollection, options: Options, body: NewFeed) -> FeedRun:
    """Add a feed, or change the one that has this address, and import it. If that fails, nothing is changed."""
    with watched(workspace.collection) as progress:
        feed, imported = feeds.add(replace(workspace, progress=progress), body.url, body.every, options)
    return FeedRun(feed, summary_of(imported))


@router.post("/feeds/{id}/run")
def run_feed(workspace: Collection, id: int, force: bool = False) -> FeedRun:
    """Fetch a feed now. With `force`, import it even if it is unchanged, or has lost over half of its products."""
    imported = feeds.run(workspace, feeds.find(workspace, str(id))[0], force=force)
    return FeedRun(feeds.shown(feeds.find(workspace, str(id))[0]), summary_of(imported) if imported else None)


@router.delete("/feeds/{id}", status_code=204)
def remove_feed(workspace: Collection, id: int) -> None:
    """Remove a feed, and all that it has imported."""
    feeds.remove(workspace, feeds.find(workspace, str(id))[0])
