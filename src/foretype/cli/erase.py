"""The `foretype remove` and `foretype forget` commands."""

from typing import Annotated

import typer

from foretype.cli import options
from foretype.cli.output import OLD_BACKUPS, count


def remove(
    phrases: Annotated[
        list[str],
        typer.Argument(metavar="PHRASE...", help="The phrases to erase. Put a phrase in quotes if it has spaces."),
    ],
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Erase phrases from a collection.

    This deletes each phrase's imported rows and searches, and the snapshots that contain it. It can't be undone. To
    hide a phrase without deleting anything, use `foretype block --exact`.
    """
    from foretype.operations import erasure

    with options.workspace(data, collection) as workspace:
        removed = erasure.remove(workspace, phrases)
    for text in phrases:
        print(f"Removed {text!r}." if text in removed.found else f"Nothing was stored of {text!r}.")
    stays, it = ("It stays", "it") if len(phrases) == 1 else ("They stay", "them")
    print(f"{stays} out of later imports and searches, until `foretype edit` adds {it} again.")
    for rule in removed.rules_kept:
        print(f"Kept {rule}. It applies to other phrases or collections too; `foretype rules --remove` deletes it.")
    if removed.similar:
        print(f"These have the same letters, and are still stored: {', '.join(map(repr, removed.similar))}.")
    print(OLD_BACKUPS)


def forget(
    user: Annotated[
        str, typer.Argument(help="A user id or session id, exactly as it is in your logs, or a browser's IP address.")
    ],
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Erase one person's searches and clicks, in every collection.

    This can't be undone.
    """
    from foretype.operations import erasure

    with options.workspace(data, collection, any_collection=True) as workspace:
        found = erasure.forget(workspace, user)
    if found.phrases:
        print(f"Erased their searches for {count(found.phrases, 'phrase')}, in: {', '.join(found.collections)}.")
    else:
        print("No search of theirs was stored. An id must be written exactly as it was sent, in the same letter case.")
    print(f"Their past searches stay out of later imports. {OLD_BACKUPS}")
