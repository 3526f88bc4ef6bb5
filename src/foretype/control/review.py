"""Phrases that wait for the owner: those that only browsers vouch for, and those that the classifier flagged."""

from collections.abc import Sequence
from dataclasses import dataclass

from foretype.control import freshness, rule_sets
from foretype.control.workspace import Workspace
from foretype.errors import ForetypeError
from foretype.ingest.events import drain
from foretype.learn.fresh import Rescorer
from foretype.learn.scoring import Standing
from foretype.learn.sources import find_sources
from foretype.publish.spool import Spool
from foretype.store import flags, searches, verdicts
from foretype.text import display, identity, key


@dataclass(frozen=True)
class Waiting:
    text: str
    reason: str
    score: float = 0


def waiting(workspace: Workspace) -> list[Waiting]:
    """The most searched first."""
    drain(workspace.store, Spool(workspace.settings.data))
    with workspace.store.reading() as connection:
        sources, least = find_sources(connection, workspace.collection), workspace.settings.min_people
        keys = [each for batch in sources.browsers for each in searches.keys_with_entries(connection, batch, least)]
        outcomes = Rescorer(sources, workspace.settings, workspace.base()).rescore([(each, each) for each in keys])
        flagged, decided = flags.held(connection, workspace.collection), verdicts.read(connection, workspace.collection)
        blocklist = rule_sets.blocklist(rule_sets.screening(connection, workspace.collection))
    found = [
        Waiting(each.searched.text, f"{each.demand.visitors} browsers searched for it", each.searched.score)
        for each in outcomes.values()
        if each.standing is Standing.WAITING and each.searched and each.demand
    ]
    found += [Waiting(text, f"flagged: {reason}") for name, (text, reason) in flagged.items() if name not in decided]
    found = [each for each in found if not blocklist.blocking(identity(each.text))]
    return sorted(found, key=lambda each: (-each.score, each.text))


def decide(workspace: Workspace, texts: Sequence[str], *, approved: bool) -> None:
    """A verdict lasts, and can be given before a phrase has reached the floor."""
    for text in texts:
        if not key(text):
            raise ForetypeError(f"{text!r} has no letter or digit, so it is never suggested.")
    with workspace.store.writing() as connection:
        verdicts.record(connection, workspace.collection, map(identity, texts), approved)
        workspace.audit(connection, "approve" if approved else "reject", "; ".join(map(display, texts)))
    freshness.refresh(workspace)
