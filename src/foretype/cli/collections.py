"""The `foretype collections` command."""

from typing import Annotated

import typer

from foretype.cli import options
from foretype.cli.output import OLD_BACKUPS, print_table


def collections(
    delete: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Erase this collection, with its phrases, searches, products and rules. This can't be undone.",
        ),
    ] = None,
    private: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Make this collection answer only requests that have a read key for it."),
    ] = None,
    public: Annotated[str | None, typer.Option(metavar="NAME", help="Make this collection answer everyone.")] = None,
    new: Annotated[
        bool, typer.Option("--new", help="With --private or --public, create the collection, empty, first.")
    ] = False,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """List the collections, delete one, or make one private or public."""
    from foretype.errors import ForetypeError
    from foretype.operations import collections, erasure

    named = [each for each in (delete, private, public) if each is not None]
    if len(named) > 1 or "" in named or (new and not (private or public)):
        raise ForetypeError("Give one of --delete, --private and --public, followed by the name of a collection.")
    name, is_opened_or_closed = next(iter(named), collection), bool(private or public)
    with options.workspace(data, name, create=new, any_collection=not is_opened_or_closed) as workspace:
        name = workspace.collection
        if delete:
            erasure.delete_collection(workspace)
            print(f"Deleted {name}, with its phrases, searches, products and rules. {OLD_BACKUPS}")
        elif is_opened_or_closed:
            if new:
                collections.create(workspace, private=bool(private))
            else:
                collections.set_private(workspace, bool(private))
            how = f"To make a key for it, run `foretype keys create NAME --scope read --collection {name}`."
            print(f"{name} is private. {how}" if private else f"{name} is public.")
        else:
            rows = [
                (each.name, each.language or "", f"{each.phrases:,}", "private" * each.private)
                for each in collections.listed(workspace)
            ]
            print_table(["collection", "language", "phrases", ""], rows)
