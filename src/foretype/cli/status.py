"""The `foretype status` command."""

from typing import Annotated

import typer

from foretype.cli import options
from foretype.cli.output import count, print_table


def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print the status as JSON.")] = False,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Show a collection's state, and any problems with it.

    This shows the snapshot that is served, the numbers of phrases, searches and products, and advice about anything
    that needs your attention.
    """
    from msgspec import json

    from foretype.common.times import shown
    from foretype.operations.spooled import store_spooled
    from foretype.reports.status import status as find_status

    with options.workspace(data, collection) as workspace:
        found = find_status(workspace, store_spooled(workspace))
    if as_json:
        typer.echo(json.encode(found))
        return
    days = f", {found.first_day} to {found.last_day}" if found.first_day else ""
    print_table(
        ["Collection", found.collection + (f" ({found.language})" if found.language else "")],
        [
            ("Snapshot", f"{found.snapshot}, built {shown(found.built)} UTC" if found.built else "none"),
            ("Phrases", f"{found.phrases:,} in the base, {found.fresh_phrases:,} new or changed since"),
            ("Searches", f"{found.searches:,} trusted, {found.browser_searches:,} from browsers{days}"),
            ("Products", f"{found.products:,}"),
            ("Review", f"{count(found.waiting_for_review, 'phrase')} waiting"),
            *((f"Feed {each.id}", f"{each.url}: {'failing' if each.error else 'working'}") for each in found.feeds),
            *(("Kafka", f"{each.topic}: {each.waiting:,} waiting, {each.lost:,} lost") for each in found.kafka),
            ("Store", f"{found.store_bytes / 1e6:,.1f} MB; {count(found.imports_to_undo, 'import')} can be undone"),
        ],
    )
    for advice in found.advice:
        print(f"\n{advice}")
