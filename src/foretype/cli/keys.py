"""The `foretype keys` command."""

from typing import Annotated, Literal

import typer

from foretype.cli import options
from foretype.cli.output import print_table
from foretype.errors import ForetypeError


def keys(
    action: Annotated[
        Literal["list", "create", "revoke"], typer.Argument(help="The action to take on API keys.")
    ] = "list",
    name: Annotated[
        str | None,
        typer.Argument(
            help="The API key's name, which should say who or what uses it. Needed to create or revoke one."
        ),
    ] = None,
    scope: Annotated[
        Literal["read", "events", "admin"] | None,
        typer.Option(
            help="What a new API key may do. A read key gets suggestions from the private collection that "
            "--collection names. An events key may only send trusted events. An admin key may do anything."
        ),
    ] = None,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """List, create or revoke API keys.

    A read key is for one collection. Any other API key is valid for every collection.
    """
    from foretype.common.times import shown
    from foretype.operations import keys

    if action != "list" and not name:
        raise ForetypeError(f"Name the API key, as in `foretype keys {action} webshop`.")
    if action == "create" and not scope:
        raise ForetypeError(
            "Give --scope events for a key that only sends events, --scope read for one that opens a private "
            "collection, or --scope admin for any use."
        )
    with options.workspace(data, collection, create=action == "create", any_collection=True) as workspace:
        if name and scope and action == "create":
            print(keys.create(workspace, name, scope))
            typer.echo("Save this API key: it can't be shown again. Send it as: Authorization: Bearer KEY", err=True)
        elif name and action == "revoke":
            keys.revoke(workspace, name)
            print(f"Revoked {name}.")
        else:
            rows = [
                (key.name, f"{key.scope} {key.collection or ''}".strip(), shown(key.created))
                for key in keys.listed(workspace)
            ]
            print_table(["name", "scope", "created (UTC)"], rows)
