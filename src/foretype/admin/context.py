"""FastAPI dependencies that give a route the workspace of the collection that the request names."""

from dataclasses import replace
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request
from pydantic import AfterValidator

from foretype.common.names import collection_name
from foretype.store.workspace import Workspace


def _any_collection(
    request: Request,
    collection: Annotated[
        str | None, Query(description="The collection to use. The default is the server's `collection` setting.")
    ] = None,
) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    try:
        return replace(
            workspace.up_to_date(),
            collection=collection_name(collection or workspace.collection),
            who=f"{request.state.key.name} (key)",
        )
    except ValueError as error:
        raise HTTPException(400, f"The collection can't be used: {error}.") from None


def _known_collection(workspace: Annotated[Workspace, Depends(_any_collection)]) -> Workspace:
    if workspace.collection not in workspace.repository.collections():
        raise HTTPException(404, f"There is no collection named {workspace.collection!r}.")
    return workspace


def _encodable(text: str) -> str:
    """Reject a text that has a lone surrogate, which JSON allows but UTF-8 can't encode."""
    text.encode()
    return text


Text = Annotated[str, AfterValidator(_encodable)]
Filter = Annotated[str, Query(max_length=256, pattern=r"^[^\x00]*$", description="List only what contains this text.")]
# The requested collection's workspace, whether or not that collection exists.
AnyCollection = Annotated[Workspace, Depends(_any_collection)]
# The requested collection's workspace. The reply is 404 if that collection is not published.
Collection = Annotated[Workspace, Depends(_known_collection)]
