"""The `foretype feeds` command."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from foretype.cli import options
from foretype.cli.import_ import print_summary
from foretype.cli.output import print_published, print_table
from foretype.errors import ForetypeError

if TYPE_CHECKING:
    from foretype.store.workspace import Workspace


def feeds(
    action: Annotated[Literal["list", "add", "run", "remove"], typer.Argument(help="The action to take.")] = "list",
    feed: Annotated[
        str | None,
        typer.Argument(help="The feed's address or, once it is added, its id. Without one, `run` runs every feed."),
    ] = None,
    every: Annotated[str, typer.Option(metavar="TIME", help="How often a new feed is fetched: 30m, 6h or 1d.")] = "6h",
    force: Annotated[
        bool,
        typer.Option("--force", help="Import the feed even if it is unchanged, or has lost over half of its products."),
    ] = False,
    kind: options.Kind = None,
    language: options.Language = None,
    column: options.Columns = None,
    new: options.New = False,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    decimal: options.DecimalMark = None,
    date_format: options.DateFormat = None,
    sheet: options.Sheet = None,
    site: options.Site = None,
    parameter: options.Parameter = None,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """List, add, run or remove feeds.

    A feed is an address that `foretype serve` imports again whenever it has changed. Its contents replace its own
    earlier contents, and nothing else. `add` takes the options of `import`, and imports the feed at once. `remove`
    removes its contents too.
    """
    from foretype.ingest.files.options import import_options
    from foretype.operations import feeds

    if action in ("add", "remove") and not feed:
        raise ForetypeError(f"Name the feed, as in `foretype feeds {action} https://shop.example/feed.xml`.")
    reading = {"format": format, "encoding": encoding, "sheet": sheet, "site": site, "parameter": parameter}
    chosen = import_options(language, column, decimal, date_format, kind=kind, force=force, new=new, **reading)
    with options.workspace(data, collection, create=action == "add") as workspace:
        if feed and action == "add":
            added, imported = feeds.add(workspace, feed, every, chosen)
            print_summary(imported, workspace.settings)
            print(f"Feed {added.id} is fetched every {added.every}, while `foretype serve` runs.")
        elif action == "remove":
            [found] = feeds.find(workspace, feed)
            built = feeds.remove(workspace, found)
            print(f"Removed feed {found.id}, and what it had imported.")
            print_published(built)
        elif action == "run":
            _run(workspace, feed, force)
        else:
            _print_feeds(workspace)


def _run(workspace: "Workspace", name: str | None, force: bool) -> None:
    """Run the named feed, or all of them. One that fails doesn't stop the others, but makes the command fail."""
    from foretype.operations import feeds

    if not (chosen := feeds.find(workspace, name)):
        raise ForetypeError("The collection has no feed. Add one with `foretype feeds add URL`.")
    has_failed = False
    for each in chosen:
        try:
            if imported := feeds.run(workspace, each, force=force):
                print_summary(imported, workspace.settings)
            else:
                print(f"Feed {each.id} has not changed.")
        except ForetypeError as error:
            print(f"Feed {each.id} failed, and its last good contents are served. {error}", file=sys.stderr)
            has_failed = True
    if has_failed:
        raise typer.Exit(1)


def _print_feeds(workspace: "Workspace") -> None:
    from foretype.common.times import shown
    from foretype.operations import feeds

    found = feeds.listed(workspace)
    times = [[shown(each) if each else "never" for each in (feed.checked, feed.changed)] for feed in found]
    rows = [(each.id, each.url, each.every, f"{each.size:,}", *its) for each, its in zip(found, times, strict=True)]
    print_table(["id", "address", "every", "size", "checked (UTC)", "changed (UTC)"], rows)
    for each in found:
        if each.error:
            print(f"\nFeed {each.id} is failing. {each.error}")
