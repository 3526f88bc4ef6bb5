"""The `foretype move` command."""

from typing import Annotated

import typer

from foretype.cli import options
from foretype.errors import ForetypeError


def move(
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite a PostgreSQL store that is in use. Its contents are lost.")
    ] = False,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Move an installation from SQLite to PostgreSQL.

    This copies the SQLite store in the data folder to the PostgreSQL database that the `store` setting names. It then
    publishes every collection to the repository that the `repository` setting names. The SQLite file is not deleted.
    """
    from foretype.operations import backup
    from foretype.settings import load_settings
    from foretype.store.sqlite import FILE_NAME

    settings = load_settings(data=data, collection=collection)
    if not settings.store:
        raise ForetypeError("There is nowhere to move to. Set store, or FORETYPE_STORE, to a postgresql:// URL.")
    if not (settings.data / FILE_NAME).exists():
        raise ForetypeError(f"{settings.data} holds no SQLite store to move. Check --data.")
    with options.workspace(data, collection, create=True) as workspace:
        moved = backup.move(workspace, replace_existing=replace)
    print(f"Moved to {workspace.store.name}, and published: {', '.join(moved) or 'nothing'}.")
    print(f"{settings.data / FILE_NAME} is no longer used. Delete it once you have checked the new store.")
