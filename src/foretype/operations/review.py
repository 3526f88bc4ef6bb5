"""The review queue, and the owner's verdicts on it.

A phrase waits for review in three cases: it passes the floor only on searches from browsers, and nothing vouches for
it; it looks private or unsafe; or the policy classifier has flagged it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from foretype.building import freshness, pending, rule_sets
from foretype.building.rescoring import look_at
from foretype.errors import ForetypeError
from foretype.events.doubts import doubt
from foretype.learn.fresh import Outcome
from foretype.learn.scoring import Standing
from foretype.learn.view import read_view
from foretype.operations import ledger
from foretype.operations.spooled import store_spooled
from foretype.rules.wording import describe
from foretype.store import changes, erasures, flags, proposals, verdicts
from foretype.store.workspace import Workspace
from foretype.text import identity, key


@dataclass(frozen=True)
class Waiting:
    """A phrase in the review queue, with the reason why it waits."""

    text: str
    reason: str
    score: float = 0


@dataclass(frozen=True)
class Verdict:
    """The owner's verdict on a phrase, which is given by its identity."""

    text: str
    approved: bool


def waiting(workspace: Workspace) -> list[Waiting]:
    """Store any events that are in the spool, and return the review queue."""
    store_spooled(workspace)
    return queue(workspace)


def queue(workspace: Workspace) -> list[Waiting]:
    """Return the review queue: up to `proposals.KEPT` proposals, most searched first, and then the flagged phrases."""
    collection = workspace.collection
    manifest = workspace.repository.manifest(collection)
    with workspace.store.reading() as connection:
        # The control loop records new proposals, but it might be stopped. So also check every phrase that has changed
        # since the last published index.
        met = max((each.revision for each in (manifest.fresh, *manifest.snapshots) if each), default=0)
        phrases = {change[:2] for change in changes.since(connection, collection, met)}
        phrases |= {(key(ident), ident) for ident in proposals.read(connection, collection)}
        outcomes = look_at(workspace, read_view(connection, collection), phrases) if phrases else {}
        flagged, decided = flags.reasons(connection, collection), verdicts.read(connection, collection)
        blocking = rule_sets.blocklist(connection, collection).blocking
    found = [
        Waiting(each.searched.text, reason(ident, each), each.searched.score)
        for ident, each in outcomes.items()
        if each.standing in (Standing.WAITING, Standing.DOUBTFUL) and each.searched and not blocking(ident)
    ]
    found = sorted(found, key=lambda each: (-each.score, each.text))[: proposals.KEPT]
    undecided = sorted(entry for ident, entry in flagged.items() if ident not in decided and not blocking(ident))
    return found + [Waiting(text, f"flagged: {why}") for text, why in undecided]


def reason(ident: str, outcome: Outcome) -> str:
    """Return a message that says why a searched phrase is waiting for review."""
    if outcome.standing is Standing.DOUBTFUL:
        return f"it looks like {doubt(ident)}"
    return f"{outcome.demand.visitors if outcome.demand else 0} browsers searched for it"


def decided(workspace: Workspace) -> list[Verdict]:
    with workspace.store.reading() as connection:
        return [Verdict(*each) for each in sorted(verdicts.read(connection, workspace.collection).items())]


def decide(workspace: Workspace, texts: Sequence[str], *, approved: bool) -> list[str]:
    """Approve or reject phrases, and return the reasons why visitors won't see that.

    A verdict doesn't expire, replaces an earlier one, and can be given before the phrase has reached the floor.
    """
    for text in texts:
        if not key(text):
            raise ForetypeError(f"{text[:100]!r} has no letter or digit, so it is never suggested.")
    with workspace.store.writing() as connection:
        erased = erasures.erased(connection, workspace.collection)
        idents = [ident for ident in map(identity, texts) if not erased.has_phrase(ident)]
        verdicts.record(connection, workspace.collection, idents, approved)
        # A rejected phrase may well be private, so the audit log records only how many were rejected.
        workspace.audit(
            connection, "approve" if approved else "reject", "; ".join(idents) if approved else f"{len(texts):,}"
        )
    rule_sets.send(workspace)  # a rejected phrase must not be composed either
    freshness.refresh(workspace)
    ledger.publish(workspace)
    return list(_cautions(workspace, idents, approved))


def _cautions(workspace: Workspace, idents: Sequence[str], approved: bool) -> Iterator[str]:
    manifest = workspace.repository.manifest(workspace.collection)
    if manifest.served is None:
        return
    if approved and manifest.held:
        yield pending.HELD
    with workspace.store.reading() as connection:
        view = read_view(connection, workspace.collection)
        outcomes = look_at(workspace, view, [(key(ident), ident) for ident in idents])
        blocking, flagged = (
            rule_sets.blocklist(connection, view.collection).blocking,
            flags.reasons(connection, view.collection),
        )
    for ident in idents:
        outcome = outcomes[ident]
        if not approved:
            if outcome.phrase and ident not in flagged:
                yield f"{ident!r} is still shown, because it is imported or comes from the catalogue. Block it instead."
        elif block := blocking(ident):
            yield f"{ident!r} is not shown while rule {block.id} exists: {describe(block)}."
        elif outcome.standing is Standing.NO_RESULTS:
            yield f"{ident!r} is not shown, because searches for it usually have no results."
        elif not outcome.phrase:
            yield f"{ident!r} is not shown until enough people have searched for it."
