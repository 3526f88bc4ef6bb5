"""The phrases that may be published: what was learnt, less what the rules and the classifier hold back."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from foretype.control import rule_sets
from foretype.control.policy import Policy
from foretype.control.workspace import Workspace
from foretype.errors import ForetypeError
from foretype.learn.base import Learnt, learn_collection
from foretype.learn.scoring import Standing
from foretype.learn.sources import Sources, find_sources
from foretype.store import revisions
from foretype.text import identity, key


@dataclass(frozen=True)
class Candidates:
    sources: Sources
    learnt: Learnt
    rules: str  # the digest of the blocks that were applied
    warning: str | None


def find_candidates(workspace: Workspace) -> Candidates:
    with workspace.store.reading() as connection:
        sources, screens = (
            find_sources(connection, workspace.collection),
            rule_sets.screening(connection, workspace.collection),
        )
        learnt = learn_collection(sources, workspace.settings, workspace.progress)
    blocked = list(filter(rule_sets.blocklist(screens).blocking, learnt.phrases)) if screens.screening else []
    for name in blocked:
        del learnt.phrases[name]

    served = cache(workspace.base)

    def is_served(name: str) -> bool:
        with suppress(ForetypeError):
            return any(identity(each.text) == name for each in served().same_key(name))
        return False

    screened = Policy(workspace).screen(learnt.phrases, is_served, whole=True)
    for name in screened.held:
        del learnt.phrases[name]
    learnt.held_back.update({Standing.BLOCKED: len(blocked), Standing.WAITING: len(screened.held)})
    if screened.unclassified:  # so that the fresh index tries them again
        with workspace.store.writing() as connection:
            revisions.mark_changed(
                connection, workspace.collection, [(key(name), name) for name in screened.unclassified]
            )
    warning = screened.failure and f"The policy classifier failed, so new phrases wait. {screened.failure}"
    return Candidates(sources, learnt, screens.digest, warning)
