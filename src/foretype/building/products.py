"""Building and publishing the product index.

Its base is built from every product. Its fresh part has the products that were sent since then, and is written again
whenever one of them changes, which takes milliseconds. The index is published apart from the snapshots, so a rollback
to an old snapshot never brings back a product that has gone.
"""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace
from sqlalchemy import Connection

from foretype.errors import DamagedIndexError
from foretype.index import Index
from foretype.index.products.segment import Listing, Segment, id_hash
from foretype.index.products.writer import SegmentWriter
from foretype.learn.catalogue.listings import listings
from foretype.learn.view import read_view
from foretype.repository.manifest import Manifest, Products, SegmentFile
from foretype.repository.repository import BASE, FRESH
from foretype.store import products, revisions
from foretype.store.workspace import Workspace

# A segment is closed once it has this many products, or this many bytes of them. Larger segments are quicker to
# search, but take more memory to build.
PRODUCTS_A_SEGMENT = 250_000
BYTES_A_SEGMENT = 150 << 20
# A new base is built at once if more than this many products have been sent since the last. Each later change would
# otherwise take longer to publish.
MAX_FRESH_PRODUCTS = 20_000


def needs_base(connection: Connection, collection: str, published: Products | None) -> bool:
    """Return whether the store has changes to products that the fresh part can't show."""
    current, view = revisions.current(connection, collection), read_view(connection, collection)
    if published is None:
        return current.products > 0 and bool(view.products)
    return not current.products <= published.revision <= current.latest or published.language != view.language


def build(workspace: Workspace, before: Manifest) -> None:
    """Build and publish a new base of the product index, unless the published one is whole and up to date."""
    publish_base(workspace, write_base(workspace, before))


def write_base(workspace: Workspace, before: Manifest) -> Products | None:
    """Write a new base without publishing it. Return None if none is needed."""
    collection, published = workspace.collection, before.products
    with workspace.store.reading() as connection:
        view = read_view(connection, collection)
        is_current = not (
            published and (published.fresh or products.last_sent(connection)[collection] > published.revision)
        )
        if not (published or view.products) or (
            published
            and is_current
            and not needs_base(connection, collection, published)
            and is_whole(workspace, published)
        ):
            return None
        found = workspace.progress.track(listings(connection, view.products), "Indexing products")
        return Products(_write(workspace, found, view.language, BASE), view.revision, view.language)


def discard_base(workspace: Workspace, built: Products | None) -> None:
    workspace.repository.discard(workspace.collection, *(each.file for each in (built.base if built else ())))


def publish_base(workspace: Workspace, built: Products | None) -> None:
    if built is None:
        return
    collection = workspace.collection
    if not {each.file for each in built.base} <= workspace.repository.files.written(collection).keys():
        discard_base(workspace, built)  # an erasure deletes unpublished files, so write the base again
        build(workspace, workspace.repository.manifest(collection))
        return
    manifest = _publish(workspace, built)
    workspace.repository.discard(collection, *{each.file for each in built.base} - manifest.files)
    if manifest.products and manifest.products.base == built.base:
        with workspace.store.writing() as connection:
            products.forget_changes(connection, collection, built.revision)


def refresh(workspace: Workspace) -> None:
    """Publish the products that were sent since the base, if they are not published yet."""
    published = workspace.repository.manifest(workspace.collection).products
    with workspace.store.reading() as connection:
        if products.last_sent(connection)[workspace.collection] <= (published.fresh_revision if published else 0):
            return
    _publish(workspace, None)


def _publish(workspace: Workspace, built: Products | None) -> Manifest:
    """Publish the base `built`, or keep the published base if `built` is None, together with a new fresh part.

    The fresh part is written inside the manifest's compare-and-swap, so a slow writer can't publish old prices over
    newer ones.
    """
    collection = workspace.collection

    def change(manifest: Manifest) -> Manifest:
        with workspace.store.reading() as connection:
            current, view = revisions.current(connection, collection), read_view(connection, collection)
            if current.is_deleted:
                return manifest
            base = manifest.products or Products((), 0, view.language)
            # Another build may have published a later base meanwhile. Keep it, unless it predates a restore.
            if built and not built.revision < base.revision <= current.latest:
                base = built
            ids = products.changed(connection, collection, base.revision)
            fresh = (
                _write(workspace, listings(connection, view.products, ids), base.language, FRESH, ids) if ids else ()
            )
        entry = replace(base, fresh=fresh, fresh_revision=current.latest, wording=current.wording)
        return replace(manifest, products=entry if view.products else None)

    return workspace.repository.update(collection, change, mend=built is not None)


def _write(
    workspace: Workspace,
    found: Iterable[tuple[Listing, bool]],
    language: str | None,
    suffix: str,
    masked: Iterable[str] = (),
) -> tuple[SegmentFile, ...]:
    """Write products to new segments, keeping those on sale apart from the others. `masked` has the ids to hide."""
    writers, files, masks = (
        {True: SegmentWriter(language), False: SegmentWriter(language)},
        [],
        list(map(id_hash, masked)),
    )

    def close(on_sale: bool) -> None:
        count, index = len(writers[on_sale]), Index(writers[on_sale].write(masks if on_sale else ()))
        writers[on_sale] = SegmentWriter(language)
        name = workspace.repository.add(workspace.collection, index, suffix)
        files.append(SegmentFile(name, index.size, index.checksum, count, on_sale))

    for number, (listing, on_sale) in enumerate(found, 1):
        writers[on_sale].add(listing)
        if not number % 1000 and (
            len(writers[on_sale]) >= PRODUCTS_A_SEGMENT or writers[on_sale].size > BYTES_A_SEGMENT
        ):
            close(on_sale)
    for on_sale, writer in list(writers.items()):
        if len(writer) or (on_sale and masks):
            close(on_sale)
    return tuple(files)


def is_whole(workspace: Workspace, published: Products) -> bool:
    with suppress(DamagedIndexError):
        for each in published.segments:
            Segment(workspace.repository.open(workspace.collection, each))
        return True
    return False
