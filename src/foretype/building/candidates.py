"""Choosing the phrases for a new base, by scoring the store's data and leaving out blocked and flagged phrases."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from msgspec.structs import replace

from foretype.building import rule_sets, shortcut
from foretype.building.brought import brought_by
from foretype.building.policy import Policy, Screened
from foretype.building.screening import Omissions, screen
from foretype.common.spill import Spill
from foretype.errors import ForetypeError
from foretype.index import Phrase
from foretype.index.sharding import Ranked, SpiltRanked, sort_ranked
from foretype.learn.base import Learnt, learn_collection
from foretype.learn.view import StoreView, read_view
from foretype.store import changes
from foretype.store.workspace import Workspace
from foretype.text import key


@dataclass(frozen=True)
class Candidates:
    """The phrases for a new base, with the other results of scoring and screening that the build needs."""

    view: StoreView
    learnt: Learnt
    ranked: Spill[Ranked]  # the phrases, best first
    rules: str  # a hash of the blocks and allows that the phrases were checked against
    blocked: int  # how many phrases the blocks removed
    warning: str | None  # a message for the owner if the policy classifier failed


def find_candidates(workspace: Workspace, batch: int | None = None) -> Candidates:
    """Score and screen all of a collection's phrases. This also updates the store's list of flagged phrases.

    If `batch` is an import's id, only that import's phrases are counted as held back.
    """
    with workspace.store.reading() as connection:
        view = read_view(connection, workspace.collection)
        blocklist = rule_sets.blocklist(connection, workspace.collection)
        is_counted = brought_by(view, batch)
        learnt = learn_collection(view, workspace.settings, blocklist.blocking, workspace.progress, is_counted)
    served = cache(workspace.base)

    def is_served(ident: str) -> bool:
        with suppress(ForetypeError):
            return served().get(ident) is not None
        return False

    policy, screened = Policy(workspace), Screened()

    def flag(phrases: Mapping[str, Phrase]) -> dict[str, str]:
        some = policy.screen(phrases, is_served)
        screened.reasons |= some.reasons
        screened.failure = screened.failure or some.failure
        return some.reasons

    ranked, omissions = Spill(workspace.settings.data, SpiltRanked, sort_ranked), Omissions()
    for phrases in learnt.phrases:
        kept, omitted = screen(phrases, blocklist, flag, view.language, is_counted)
        ranked.extend(kept)
        omissions.add(omitted)
    ranked.extend(omissions.release())
    policy.release_all_but(screened.reasons)
    lists_blocked = len(ranked) >= shortcut.LARGE_FROM and len(omissions.blocked) == omissions.blocked_count
    left_out = sorted({*omissions.left_out, *(omissions.blocked if lists_blocked else ())})
    learnt.scale = replace(
        learnt.scale, left_out=left_out, lists_blocked=lists_blocked, blocked_scores=omissions.blocked_scores
    )
    learnt.held_back += omissions.held_back
    # Add the phrases that the classifier failed on to the change log, so that the control loop retries them.
    if screened.unclassified:
        with workspace.store.writing() as connection:
            changes.mark(connection, workspace.collection, [(key(ident), ident) for ident in screened.unclassified])
    warning = screened.failure and f"The policy classifier failed, so new phrases wait. {screened.failure}"
    return Candidates(view, learnt, ranked, blocklist.digest, omissions.blocked_count, warning)
