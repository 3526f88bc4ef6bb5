"""Phrases that enough browsers have searched for, and that nothing trusted vouches for."""

from collections.abc import Sequence
from typing import NamedTuple

from foretype.control import freshness
from foretype.control.workspace import Workspace
from foretype.errors import ForetypeError
from foretype.ingest.events import drain
from foretype.learn.fresh import Rescorer
from foretype.learn.scoring import Standing
from foretype.learn.sources import find_sources
from foretype.publish.spool import Spool
from foretype.store import searches, verdicts
from foretype.text import identity, key


class Waiting(NamedTuple):
    text: str
    people: int
    score: float


def waiting(workspace: Workspace) -> list[Waiting]:
    """The most searched first."""
    drain(workspace.store, Spool(workspace.settings.data))
    with workspace.store.reading() as connection:
        sources, least = find_sources(connection, workspace.collection), workspace.settings.min_people
        keys = [each for batch in sources.browsers for each in searches.keys_with_entries(connection, batch, least)]
        outcomes = Rescorer(sources, workspace.settings, workspace.base()).rescore([(each, each) for each in keys])
    found = [
        Waiting(each.searched.text, each.demand.visitors, each.searched.score)
        for each in outcomes.values()
        if each.standing is Standing.WAITING and each.searched and each.demand
    ]
    return sorted(found, key=lambda each: (-each.score, each.text))


def decide(workspace: Workspace, texts: Sequence[str], *, approved: bool) -> None:
    """A verdict lasts, and can be given before a phrase has reached the floor."""
    for text in texts:
        if not key(text):
            raise ForetypeError(f"{text!r} has no letter or digit, so it is never suggested.")
    with workspace.store.writing() as connection:
        verdicts.record(connection, workspace.collection, map(identity, texts), approved)
    freshness.refresh(workspace)
