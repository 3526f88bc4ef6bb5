"""Routes that list, create and delete collections, and make them private or public."""

from dataclasses import replace

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict

from foretype.admin.context import AnyCollection, Text
from foretype.common.names import collection_name
from foretype.operations import collections, erasure
from foretype.store.workspace import Workspace

router = APIRouter(prefix="/api/v1/collections", tags=["collections"])


class Privacy(BaseModel):
    """Whether a collection answers only requests that have a key for it."""

    model_config = ConfigDict(extra="forbid")

    private: bool


class NewCollection(Privacy):
    """An empty collection to create."""

    name: Text
    private: bool = False


@router.get("")
def list_collections(workspace: AnyCollection) -> list[collections.Listed]:
    return collections.listed(workspace)


@router.post("", status_code=204)
def create_collection(workspace: AnyCollection, body: NewCollection) -> None:
    try:
        name = collection_name(body.name)
    except ValueError as error:
        raise HTTPException(400, f"The name can't be used: {error}.") from None
    collections.create(replace(workspace, collection=name), private=body.private)


@router.patch("/{name}", status_code=204)
def change_collection(workspace: AnyCollection, name: str, body: Privacy) -> None:
    """Make a collection private or public."""
    collections.set_private(_named(workspace, name), body.private)


@router.delete("/{name}", status_code=204)
def delete_collection(workspace: AnyCollection, name: str) -> None:
    """Erase a collection, with its phrases, searches, products and rules. This can't be undone."""
    erasure.delete_collection(_named(workspace, name))


def _named(workspace: Workspace, name: str) -> Workspace:
    if name.lower() not in workspace.collections():
        raise HTTPException(404, f"There is no collection named {name[:64]!r}.")
    return replace(workspace, collection=name.lower())
