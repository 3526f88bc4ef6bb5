"""Routes that erase phrases and people.

Phrases and user ids are sent in the request's body, because proxies keep URLs in their logs.
"""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from foretype.admin.context import AnyCollection, Collection, Text
from foretype.operations import erasure

router = APIRouter(prefix="/api/v1", tags=["erasure"])


class Phrases(BaseModel):
    """The phrases to erase."""

    model_config = ConfigDict(extra="forbid")

    phrases: list[Text] = Field(min_length=1, max_length=10_000)


class Person(BaseModel):
    """The person whose searches and clicks are to be erased."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    user: Text = Field(max_length=1000, description="A user id or session id, or a browser's IP address.")


@router.post("/remove")
def remove_phrases(workspace: Collection, body: Phrases) -> erasure.Removed:
    """Erase phrases, with their searches and the snapshots that contain them. This can't be undone."""
    return erasure.remove(workspace, body.phrases)


@router.post("/forget")
def forget_person(workspace: AnyCollection, body: Person) -> erasure.Forgotten:
    """Erase one person's searches and clicks, in every collection. This can't be undone."""
    return erasure.forget(workspace, body.user)
