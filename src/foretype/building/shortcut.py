"""Publishing a small import, an unblock or an allow through the fresh index, where a new base would take long.

Such a change is first stored as one that needs a base, so a crash at any point leaves it to the next build.
"""

from collections.abc import Collection

import msgspec

from foretype.building import freshness, pending, rule_sets
from foretype.building.snapshots import Built, is_outdated, last_manifest
from foretype.errors import DamagedIndexError
from foretype.learn.scoring import Scale
from foretype.learn.view import read_view
from foretype.repository.manifest import Snapshot
from foretype.rules.blocklist import Blocklist
from foretype.rules.disguises import Disguises
from foretype.store import changes, phrases, revisions
from foretype.store.revisions import Revisions
from foretype.store.workspace import Workspace
from foretype.text import key

LARGE_FROM = 100_000  # a base with fewer phrases than this is built in about a second
MOST_PHRASES = 5000  # scoring this many phrases for the fresh index takes about a second
MOST_CHANGES = 200_000  # the change log is searched for unblocked phrases only if it has at most this many changes


def after_import(workspace: Workspace, batch: int, before: Revisions) -> Built | None:
    """Publish an import that only adds or changes a few phrases. Return None if it needs a new base after all.

    `before` is the collection's revisions just before the import was switched on.
    """
    if not (found := _large_base(workspace, before)):
        return None
    _, scale, language = found
    with workspace.store.reading() as connection:
        view = read_view(connection, workspace.collection)
        if view.language != language or not scale.fits(view.reference_weight):
            return None
        idents = [ident for ident, _ in phrases.read(connection, [batch])]
    rule_sets.send(workspace)  # a pin of an imported phrase includes its links
    return _publish(workspace, idents, before)


def after_loosening(workspace: Workspace, earlier: Blocklist, before: Revisions) -> Built | None:
    """Publish the phrases that `earlier` blocked, and that are now allowed. Return None if that needs a new base."""
    if not (found := _large_base(workspace, before)):
        return None
    snapshot, scale, language = found
    with workspace.store.reading() as connection:
        if not scale.lists_blocked or changes.count(connection, workspace.collection, snapshot.revision) > MOST_CHANGES:
            return None
        changed = {ident for _, ident, _ in changes.since(connection, workspace.collection, snapshot.revision)}
        blocklist = rule_sets.blocklist(connection, workspace.collection)
    then, now = Disguises(earlier, language), Disguises(blocklist, language)
    freed = [
        ident
        for ident in changed.union(scale.left_out)
        if not blocklist.blocking(ident)
        and (earlier.blocking(ident) or then.likenesses(ident) != now.likenesses(ident))
    ]
    return _publish(workspace, freed, before) if len(freed) <= MOST_PHRASES else None


def _large_base(workspace: Workspace, before: Revisions) -> tuple[Snapshot, Scale, str | None] | None:
    """Return the served snapshot, its scale and its language, if it is large and was up to date `before` the change."""
    manifest = last_manifest(workspace)
    if not (served := manifest.served) or served.phrases < LARGE_FROM or before.base > served.revision:
        return None
    if pending.obstacle(manifest) or manifest.withheld or is_outdated(workspace, served):
        return None
    try:
        base = workspace.repository.open_base(workspace.collection, served)
    except DamagedIndexError:
        return None
    return served, msgspec.msgpack.decode(base.notes, type=Scale), base.language


def _publish(workspace: Workspace, idents: Collection[str], before: Revisions) -> Built | None:
    with workspace.store.writing() as connection:
        if revisions.current(connection, workspace.collection).base != before.latest + 1:
            return None  # another change that needs a base has been made meanwhile
        changes.mark(connection, workspace.collection, [(key(ident), ident) for ident in idents])
    freshness.refresh(workspace)
    with workspace.store.writing() as connection:
        revisions.waive_base(connection, workspace.collection, before)
    return Built(last_manifest(workspace), is_new=False, changed=len(idents))
