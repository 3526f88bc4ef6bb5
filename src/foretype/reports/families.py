"""Listing the families of variants that are merged in what is served."""

from dataclasses import dataclass
from itertools import chain, islice

from foretype.repository.follower import open_served
from foretype.store.workspace import Workspace
from foretype.text import key

SEARCHED = 200_000  # only this many of the best phrases are looked at, which takes under a second


@dataclass(frozen=True)
class Family:
    """A phrase that is shown, and the variants that it stands for."""

    text: str
    others: tuple[str, ...]
    score: float


def families(workspace: Workspace, containing: str) -> list[Family]:
    """Return the families in which some phrase contains a text, best first."""
    if (served := open_served(workspace.repository, workspace.collection)) is None:
        return []
    masked, wanted = served.masked_texts(), key(containing)
    base = (each for each in islice(served.base, SEARCHED) if each.text not in masked)
    found = [
        Family(each.text, merged.others, each.score)
        for each in chain(served.fresh or (), base)
        if (merged := each.merged)
        and merged.others
        and any(wanted in key(text) for text in (each.text, *merged.others))
    ]
    return sorted(found, key=lambda each: -each.score)
