"""Routes that list, create and revoke API keys."""

from dataclasses import dataclass

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel

from foretype.admin.context import AnyCollection, Text
from foretype.operations import keys
from foretype.repository.access import Scope

router = APIRouter(prefix="/api/v1/keys", tags=["keys"])


class NewKey(BaseModel):
    """The name and scope of an API key to create. A read key is for the collection that the request names."""

    name: Text
    scope: Scope


@dataclass
class Secret:
    """A newly created API key."""

    key: str


@router.get("")
def list_keys(workspace: AnyCollection) -> list[keys.Key]:
    return keys.listed(workspace)


@router.post("")
def create_key(workspace: AnyCollection, body: NewKey) -> Secret:
    """Create an API key and return it. Only its hash is stored, so it can't be shown again."""
    return Secret(keys.create(workspace, body.name, body.scope))


@router.delete("/{name}", status_code=204)
def revoke_key(workspace: AnyCollection, name: str, request: Request) -> None:
    """Revoke an API key. A request can't revoke the API key that it is sent with."""
    if name == request.state.key.name:
        raise HTTPException(
            409,
            "An API key can't revoke itself, because that could lock you out. Use another API key, or the "
            "command line.",
        )
    keys.revoke(workspace, name)
