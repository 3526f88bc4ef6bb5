"""Building a base from the store, on this machine. The `spark` package builds a base from raw logs instead."""

from contextlib import suppress
from dataclasses import replace as with_fields

import msgspec

from foretype.building import catalogue, cleaning, merging, products, retention
from foretype.building.candidates import find_candidates
from foretype.building.freshness import FreshBuilder
from foretype.building.snapshots import (
    Built,
    ErasedMeanwhileError,
    Order,
    check_not_erased,
    last_manifest,
    loses_half,
    publish,
    snapshot_of,
)
from foretype.building.spark import keeping
from foretype.building.writer import Writer
from foretype.errors import DamagedIndexError, ForetypeError
from foretype.events.spool import Spool
from foretype.ingest.streams.events import drain
from foretype.store import proposals
from foretype.store.database import StoreError
from foretype.store.workspace import Workspace

# If a build would lose over half of the phrases, `import --replace` is refused, and the snapshot built after an erasure
# may be withheld. Both checks apply only to a collection with at least this many phrases. In a smaller collection, such
# a loss is usually intended.
GUARDED_FROM = 100


class LossError(ForetypeError):
    """A build would lose over half of the phrases, and its `Order` says to refuse such a loss."""


def build_now(workspace: Workspace, *, from_store: bool = False, shards: int | None = None) -> Built:
    """Build a base and serve it, even if a rollback holds an older snapshot or most of the phrases are lost."""
    with workspace.store.writing() as connection:
        workspace.audit(connection, "build", "" if shards is None else f"in {shards} shards")
    return build(workspace, Order("build", release=True, on_loss="serve", from_store=from_store, shards=shards))


def build(workspace: Workspace, order: Order) -> Built:
    """Build a base from the store, and publish it as the newest snapshot.

    The new snapshot is served unless a rollback holds an older snapshot, or the build loses so many phrases that it is
    withheld (see `Order`). If something is erased while the build runs, the build starts again.
    """
    while True:
        with suppress(ErasedMeanwhileError):
            built = _build(workspace.up_to_date(), order)
            return with_fields(built, manifest=cleaning.clean(workspace) or built.manifest)


def _build(workspace: Workspace, order: Order) -> Built:
    settings, repository, collection = workspace.settings, workspace.repository, workspace.collection
    drain(workspace.store, Spool(settings.data))
    catalogue.derive_all(workspace)
    product_base = products.write_base(workspace, last_manifest(workspace))
    before = last_manifest(workspace)
    if not order.from_store and (kept := keeping.keep(workspace, before, order)):
        products.publish_base(workspace, product_base)
        return kept
    candidates = find_candidates(workspace, order.batch)
    learnt, view, blocked = candidates.learnt, candidates.view, candidates.blocked
    last = before.snapshots[-1] if before.held else before.served
    if order.on_loss == "refuse" and last and last.phrases >= GUARDED_FROM:
        left = len(candidates.ranked)
        if loses_half(last, left, blocked):
            products.discard_base(workspace, product_base)
            raise LossError(f"That would leave {left:,} of the collection's {last.phrases:,} phrases")
    products.publish_base(workspace, product_base)
    writer = Writer(repository, collection, view.language, msgspec.msgpack.encode(learnt.scale), workspace.progress)
    with workspace.progress.step("Merging variants"):
        ranked = merging.merged(candidates.ranked, view.language, learnt.decisions, settings.data)
    written = writer.write(ranked, order.shards_after(before), settings.head_phrases, settings.data)
    snapshot = snapshot_of(workspace, written, view.revision, order, candidates.rules, blocked)
    with workspace.store.writing() as connection:
        proposals.add(connection, collection, learnt.proposals, view.revision, replacing=True)

    # Publish the base together with a fresh index of the phrases that changed during the build. Otherwise a phrase that
    # was removed during the build would be suggested again until the next fresh index masked it.
    try:
        builder = FreshBuilder(workspace, snapshot, None, at_once=True)
    except DamagedIndexError:
        # An erasure deletes all unpublished files, perhaps including the new base. If there was an erasure, this check
        # raises `ErasedMeanwhileError`, and the build starts again.
        check_not_erased(workspace, snapshot)
        raise
    builder.catch_up()
    manifest = publish(workspace, snapshot, builder.write(), order)
    if order.from_store:
        keeping.let_go(workspace)
    if not manifest.withheld:
        # If deleting the expired searches and old change log entries fails, carry on. The next build tries again.
        with suppress(StoreError), workspace.progress.step("Tidying"):
            retention.after_build(workspace, view, learnt, manifest.snapshots[-1].revision)
    return Built(manifest, +learnt.held_back, candidates.warning)
