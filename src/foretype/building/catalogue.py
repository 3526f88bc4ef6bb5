"""Keeping a catalogue's phrases up to date as its products change.

The phrases that are derived from products are stored, so that a build need not read every product. They depend on the
whole catalogue's statistics, so they are always derived together.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

from sqlalchemy import Connection

from foretype.events.numbers import KnownNumbers, numbers_in
from foretype.events.personal import is_personal
from foretype.index import Phrase
from foretype.learn.catalogue import derivation
from foretype.learn.catalogue.listings import listings
from foretype.learn.view import read_view
from foretype.store import changes, erasures, imports, numbers, phrases, products, revisions
from foretype.store.bulk import upsert_rows
from foretype.store.numbers import CatalogueNumbers
from foretype.store.schema import imported_phrases
from foretype.store.workspace import Workspace
from foretype.text import key

# When products are sent, the phrases are derived again at once if the catalogue has at most this many products. A
# larger catalogue's phrases wait for the next base.
DERIVED_AT_ONCE_UP_TO = 20_000
# `derive_changed` ignores a change in a phrase's weight of up to this share, to keep the fresh index small.
_NOTICED_SHARE = 0.1
# Readers discard a search that looks like a phone or card number, unless it is on a published list of the catalogue's
# own numbers, such as barcodes. That list has at most this many numbers, each of which takes 8 bytes.
MAX_PUBLISHED_NUMBERS = 500_000

_OPTIONAL_FIELDS = ("categories",)


def derive_all(workspace: Workspace) -> None:
    """Derive and store the catalogue's phrases and long numbers, unless they are already up to date."""
    store, collection, progress = workspace.store, workspace.collection, workspace.progress
    with store.reading() as connection:
        current, earlier = (
            revisions.current(connection, collection),
            imports.live(connection, collection).get("numbers"),
        )
        if max(current.products, current.wording) <= (earlier.revision if earlier else 0):
            return
        erased = erasures.erased(connection, collection)
        derived = {ident: phrase for ident, phrase in _derive(workspace, connection) if not erased.has_phrase(ident)}
        known = find_numbers(connection, products.batches(connection, collection))
    with store.writing() as connection:
        batch = imports.add(connection, collection, kinds="catalogue")
    rows = (phrases.to_row(ident, derived[ident], _OPTIONAL_FIELDS) for ident in sorted(derived))
    imports.stage(store, batch, imported_phrases, progress.track(rows, "Storing phrases", len(derived)))
    with store.writing() as connection:
        live = imports.live(connection, collection)
        if "numbers" in live and live["numbers"].revision > current.latest:  # another process has stored later phrases
            imports.change(connection, batch, state="dropped")
            return
        imports.change_staged(connection, batch, state="live", revision=current.latest)
        if "catalogue" in live:
            imports.change(connection, live["catalogue"].id, state="dropped")
        phrases.remove_erased(connection, batch, erasures.erased(connection, collection).phrases - erased.phrases)
        numbers.write(connection, collection, known, current.latest)
        revisions.advance(connection, collection, base=True)


def derive_changed(workspace: Workspace) -> None:
    """If products were sent to a small catalogue, derive its phrases again, and log those that differ as changed."""
    store, collection = workspace.store, workspace.collection
    with store.reading() as connection:
        current, batch = (
            revisions.current(connection, collection),
            imports.live(connection, collection).get("catalogue"),
        )
        if not current.products <= (batch.revision if batch else 0) < current.wording:
            return
        if (
            products.count(connection, products.batches(connection, collection), DERIVED_AT_ONCE_UP_TO + 1)
            > DERIVED_AT_ONCE_UP_TO
        ):
            return
        derived, stored = (
            dict(_derive(workspace, connection)),
            dict(phrases.read(connection, [batch.id] if batch else [])),
        )
    different = [ident for ident in derived.keys() | stored.keys() if _differ(stored.get(ident), derived.get(ident))]
    with store.writing() as connection:
        if imports.live(connection, collection).get("catalogue") != batch:
            return  # another process has stored phrases meanwhile, and the next call handles anything that it missed
        import_id, erased = (
            imports.live_id(connection, collection, "catalogue"),
            erasures.erased(connection, collection),
        )
        different = [ident for ident in different if not erased.has_phrase(ident)]
        phrases.remove(connection, import_id, [ident for ident in different if ident not in derived])
        rows = [phrases.to_row(ident, derived[ident], _OPTIONAL_FIELDS) for ident in different if ident in derived]
        upsert_rows(connection, imported_phrases, [(import_id, *row) for row in rows])
        imports.change(connection, import_id, revision=current.latest)
        changes.mark(connection, collection, [(key(ident), ident) for ident in different])


def find_numbers(connection: Connection, import_ids: Sequence[int]) -> CatalogueNumbers:
    """Return the long numbers, such as barcodes, in the ids, titles and SKUs of the products in some batches.

    The result has two sets: all of the numbers, and those that look like phone or card numbers.
    """
    written = {
        number for row in products.texts(connection, import_ids) for number in numbers_in("\n".join(filter(None, row)))
    }
    personal = (each for each in written if _looks_personal(each))
    return CatalogueNumbers(KnownNumbers.of(written), KnownNumbers.of(islice(sorted(personal), MAX_PUBLISHED_NUMBERS)))


def _looks_personal(number: str) -> bool:
    return is_personal(number) or (not number.isdecimal() and is_personal("".join(filter(str.isdecimal, number))))


def _derive(workspace: Workspace, connection: Connection) -> Iterator[tuple[str, Phrase]]:
    view = read_view(connection, workspace.collection)
    count = products.count(connection, view.products)
    on_sale = (listing for listing, is_on_sale in listings(connection, view.products) if is_on_sale)
    return derivation.derive(workspace.progress.track(on_sale, "Finding phrases", count), view.language)


def _differ(stored: Phrase | None, derived: Phrase | None) -> bool:
    if stored is None or derived is None:
        return True
    is_alike = (stored.text, tuple(stored.categories)) == (derived.text, tuple(derived.categories))
    return not (is_alike and math.isclose(stored.weight, derived.weight, rel_tol=_NOTICED_SHARE))
