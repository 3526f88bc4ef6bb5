"""Listing and creating collections, and making them private or public."""

import re
from dataclasses import dataclass, replace
from itertools import zip_longest

from foretype.building import base, rule_sets
from foretype.building.snapshots import Order, last_manifest
from foretype.errors import ForetypeError
from foretype.learn.view import read_view
from foretype.operations import keys
from foretype.store import privacy, revisions
from foretype.store.workspace import Workspace

_WORDS = re.compile("[a-z]+|[0-9]+")
# One word counts as a typo for another only if the longer has at least this many letters. Shorter words are usually
# codes, such as "de" and "dk", which differ on purpose.
_SHORTEST_MISTYPED = 4


@dataclass(frozen=True)
class Listed:
    """A summary of one collection."""

    name: str
    language: str | None
    phrases: int  # how many phrases the served base has
    private: bool


def listed(workspace: Workspace) -> list[Listed]:
    found = []
    for name in workspace.collections():
        served = last_manifest(replace(workspace, collection=name)).served
        with workspace.store.reading() as connection:
            language, is_private = read_view(connection, name).language, privacy.is_private(connection, name)
        found.append(Listed(name, language, served.phrases if served else 0, is_private))
    return found


def create(workspace: Workspace, *, private: bool) -> None:
    """Create and publish an empty collection."""
    if workspace.collection in workspace.collections():
        raise ForetypeError(f"There is a collection named {workspace.collection!r} already.")
    with workspace.store.writing() as connection:
        revisions.advance(connection, workspace.collection, base=True)
        revisions.set_deleted(connection, workspace.collection, False)
        privacy.record(connection, workspace.collection, private)
        workspace.audit(connection, "create collection", "private" if private else "public")
    keys.publish(workspace)
    base.build(workspace, Order("new collection"))


def set_private(workspace: Workspace, private: bool) -> None:
    """Make a collection answer only requests that have a key for it, or answer everyone again."""
    with workspace.store.writing() as connection:
        privacy.record(connection, workspace.collection, private)
        workspace.audit(connection, "make private" if private else "make public", "")
    rule_sets.send(workspace)
    keys.publish(workspace)


def check_new(workspace: Workspace, *, is_meant: bool) -> list[str]:
    """Refuse to create a collection whose name looks like a typo for an existing one, unless `is_meant` is true.

    Return the names of the existing collections if this one is new, and an empty list if it exists already.
    """
    name, others = workspace.collection, workspace.collections()
    if name in others:
        return []
    if not is_meant and (meant := next((other for other in others if _is_slip(name, other)), None)):
        raise ForetypeError(
            f"There is no collection named {name!r}. Did you mean {meant!r}? To start a new one, give --new."
        )
    return others


def _is_slip(typed: str, name: str) -> bool:
    """Return whether `typed` looks like a typo for `name`, as "shop_en" and "shpo-en" do for "shop-en"."""
    ours, theirs = _WORDS.findall(typed), _WORDS.findall(name)
    different = [(one, other) for one, other in zip_longest(ours, theirs, fillvalue="") if one != other]
    if "".join(ours) == "".join(theirs):
        return not typed.replace("-", "").replace("_", "").isdecimal()
    return len(different) == 1 and _is_one_edit(*sorted(different[0], key=len))


def _is_one_edit(shorter: str, longer: str) -> bool:
    """Return whether two words differ by one typo: a missing or wrong letter, or two adjacent letters swapped."""
    if len(longer) < _SHORTEST_MISTYPED or not longer.isalpha():
        return False
    at = next(at for at, pair in enumerate(zip_longest(shorter, longer)) if pair[0] != pair[1])
    swapped = longer[:at] + longer[at : at + 2][::-1] + longer[at + 2 :]
    return longer[at + 1 :] in (shorter[at:], shorter[at + 1 :]) or swapped == shorter
