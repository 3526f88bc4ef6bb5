"""Importing files, and undoing an import. An import is atomic: either all of it takes effect, or none of it does."""

import hashlib
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from operator import itemgetter
from pathlib import Path

from sqlalchemy import Connection

from foretype.building import base, catalogue, shortcut
from foretype.building.base import LossError
from foretype.building.snapshots import Built, Order
from foretype.common.addresses import is_address, without_secrets
from foretype.common.spill import Spill
from foretype.errors import ForetypeError
from foretype.events.doubts import personal_doubt
from foretype.events.numbers import KnownNumbers
from foretype.events.people import People
from foretype.ingest.fetching import fetched
from foretype.ingest.files.long_logs import stored_rows
from foretype.ingest.files.opening import check_used, open_files
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.files.phrases import ImportedPhrases, parts_given, read_phrases
from foretype.ingest.files.products import one_for_each_id, read_products
from foretype.ingest.files.report import REMOVED, FileReport
from foretype.ingest.files.rows import Rows
from foretype.ingest.files.searches import SearchLog
from foretype.ingest.files.tally import ProductCounts, ProductTally
from foretype.learn import weights
from foretype.learn.view import read_view
from foretype.operations import collections, erasure
from foretype.store import erasures, imports, phrases, products, remembered, revisions, schema, tidying, traffic
from foretype.store.database import StoreError
from foretype.store.erasures import Erased
from foretype.store.imports import Kind
from foretype.store.products import ProductRow
from foretype.store.workspace import Workspace
from foretype.text import display, identity
from foretype.text.languages import language_for

_SPILL_WEIGHT = 30  # this keeps 100,000 products in memory at a time, where they take about 100 MB
# The name under which the store saves a hash of the files that were last given to `serve`.
_STARTED_WITH = "started with"
# A quick first test for personal data. Only a row that matches it gets the slower, full test.
_MAY_BE_PERSONAL = re.compile(r"[\d@＠]|\bat\b", re.IGNORECASE)
_PERSONAL = "it looks like personal data. If you vouch for every row, give --kind phrases"


@dataclass(frozen=True)
class Imported:
    """The result of an import: a report on each file, and the build that followed."""

    reports: list[FileReport]
    built: Built
    products: ProductCounts | None = None  # None if no file had products
    # If the import created a collection, these are the names of the other collections. They are shown to the owner, who
    # may have meant one of them and mistyped its name.
    beside: Sequence[str] = ()


@dataclass(frozen=True)
class Feeding:
    """Says that an import is a feed's."""

    id: int
    # This is called in the transaction that switches the import on, and may raise `ForetypeError` to refuse it. It is
    # given the file's report, and its number of products or else of usable rows.
    accept: Callable[[Connection, FileReport, int], None]


@dataclass(frozen=True)
class _Staging:
    """An import whose rows are being stored."""

    workspace: Workspace
    batch: int
    options: ImportOptions
    erased: Erased
    known_numbers: Callable[[], KnownNumbers]
    feed: int | None
    tally: ProductTally = field(default_factory=ProductTally)


def import_from(workspace: Workspace, places: Sequence[str], options: ImportOptions) -> Imported:
    """Import files as `import_files` does. Each is given by its path, or by an http or https address."""
    with ExitStack() as stack:  # an address with a mistyped scheme must not be quoted as a path, with its password
        downloads = [
            stack.enter_context(fetched(each, workspace.settings)) if "://" in each else None for each in places
        ]
        paths = [each.path if each else Path(place) for each, place in zip(downloads, places, strict=True)]
        imported = import_files(workspace, paths, options)
    for report, place in zip(imported.reports, places, strict=True):
        report.path = without_secrets(place) if is_address(place) else report.path
    return imported


def import_files(
    workspace: Workspace, paths: Sequence[Path], options: ImportOptions, feeding: Feeding | None = None
) -> Imported:
    """Import files as one batch, and publish the result. If either step fails, the batch is dropped."""
    store, collection = workspace.store, workspace.collection
    language_for(options.language)  # raises an error early if the language's optional package is missing
    others = collections.check_new(workspace, is_meant=options.new)
    files = open_files(paths, replace(options, min_people=workspace.settings.min_people), workspace.progress)
    names = _names(paths)
    described = {"replaces": options.replace, "language": options.language, "digest": _digest(paths, options)}
    kinds = [kind for kind in _STAGERS if any(rows.report.kind == kind for rows in files)]
    with store.writing() as connection:
        batch = imports.add(connection, collection, kinds="", files=names, **described)
        erased, erased_before = erasures.erased(connection, collection), set(erasures.every(connection))

    @cache
    def known_numbers() -> KnownNumbers:
        with store.reading() as connection:
            return catalogue.find_numbers(connection, [*products.batches(connection, collection), batch]).every

    staging = _Staging(workspace, batch, options, erased, known_numbers, feeding.id if feeding else None)
    try:
        for kind in kinds:
            _STAGERS[kind](staging, [rows for rows in files if rows.report.kind == kind])
        counts, used = staging.tally.counts if "products" in kinds else None, sum(rows.report.used for rows in files)
        with store.reading() as connection:
            reference = _reference_weight(connection, collection, batch, kinds, options)
        with store.writing() as connection:
            imports.change(connection, batch, reference_weight=reference)
            if feeding:
                feeding.accept(connection, files[0].report, counts.total if counts else used)
            before = revisions.current(connection, collection)
            imports.switch_on(connection, collection, batch, sorted(kinds), staging.feed)
            action = f"import feed {feeding.id}" if feeding else "import, replacing" if options.replace else "import"
            workspace.audit(connection, action, f"{names}: {used:,} rows")
            # Repeat any erasure that was made while the files were being read, in case the new rows contain the erased
            # data.
            again = [
                each for each in erasures.every(connection) if each not in erased_before and each.state != "lifted"
            ]
            erasures.record(connection, [each._replace(state="pending") for each in again])
        if again:
            erasure.finish(workspace)
        order = Order(
            f"import {names}",
            on_loss="serve" if options.force else "refuse" if options.replace else "follow",
            batch=batch,
        )
        is_small = kinds == ["phrases"] and used <= shortcut.MOST_PHRASES and not (options.replace or feeding)
        built = (is_small and shortcut.after_import(workspace, batch, before)) or base.build(workspace, order)
        return Imported([rows.report for rows in files], built, counts, others)
    except BaseException as error:
        with suppress(StoreError):  # a failure to clean up must not hide the original error
            imports.drop(store, collection, batch)
            tidying.tidy(store, collection)
        if not isinstance(error, LossError):
            raise
        with store.writing() as connection:
            workspace.audit(connection, "undo import", f"{names}: it would have lost over half of the phrases")
        base.build(workspace, Order(f"refuse {names}"))
        advice = f"Check that {names} is complete. If the loss is expected, give --force."
        raise ForetypeError(f"{error}, so nothing was imported. {advice}") from None


def import_at_start(workspace: Workspace, paths: Sequence[Path], options: ImportOptions) -> Imported | None:
    """Import the files that were given to `serve`, or return None if they don't need importing.

    The files are skipped if their contents and the import options are the same as when `serve` was last given files, or
    the same as in the collection's latest import. Importing them at every restart would undo whatever the owner had
    imported or undone in between.
    """
    digest = _digest(paths, options) if all(path.is_file() for path in paths) else ""
    with workspace.store.reading() as connection:
        history = imports.history(connection, workspace.collection)
        started_with = remembered.read(connection, workspace.collection).get(_STARTED_WITH)
    if started_with is None:
        # `serve` has not been given files before, but the owner may have imported them by hand. So compare the files
        # with the last import of the same file names, unless a later import has replaced that import.
        same = [each for each in history if each.files == _names(paths)][-1:]
        history += [
            each
            for each in same
            if all(each.id in imports.in_force(history, kind) for kind in _STAGERS if kind in each.kinds)
        ]
    imported = (
        None
        if digest and digest in (*(each.digest for each in history[-1:]), started_with)
        else import_files(workspace, paths, options)
    )
    if digest != started_with:
        with workspace.store.writing() as connection:
            remembered.write(connection, workspace.collection, {_STARTED_WITH: digest})
    return imported


def undo_import(workspace: Workspace, expected: int | None = None) -> tuple[imports.Import, Built]:
    """Undo the last import. If `expected` is given, refuse unless the last import has that id."""
    with workspace.store.writing() as connection:
        if undone := imports.undo_last(connection, workspace.collection):
            if expected not in (None, undone.id):
                raise ForetypeError(f"Nothing was undone, because the last import is now that of {undone.files}.")
            workspace.audit(connection, "undo import", undone.files)
    if undone is None:
        raise ForetypeError(
            f"There is no import to undo; only the last {imports.UNDOABLE} imports can be undone. "
            "`foretype snapshots` lists the versions that `foretype rollback VERSION` can serve."
        )
    return undone, base.build(workspace, Order(f"undo {undone.files}"))


def _reference_weight(
    connection: Connection, collection: str, batch: int, kinds: Sequence[Kind], options: ImportOptions
) -> float | None:
    """Return the reference weight to store with this import, or None to keep the current one. See `learn.weights`."""
    if "phrases" not in kinds:
        return None
    view = read_view(connection, collection)
    earlier = imports.in_force(imports.history(connection, collection), "phrases")
    before, after = (
        phrases.heaviest(connection, ids, weights.COMPARED)
        for ids in (earlier, [batch] if options.replace else [*earlier, batch])
    )
    return weights.new_reference(before, after, has_rivals=bool(view.searches or view.products or kinds[1:]))


def _stage_phrases(staging: _Staging, files: Sequence[Rows]) -> None:
    workspace, erased, is_vouched = staging.workspace, staging.erased, staging.options.kind == "phrases"

    def refusal(text: str) -> str | None:
        if erased.phrases and erased.has_phrase(identity(text)):
            return REMOVED
        if is_vouched or not (_MAY_BE_PERSONAL.search(text) and personal_doubt(ident := identity(text))):
            return None
        return _PERSONAL if personal_doubt(ident, staging.known_numbers()) else None

    merged = ImportedPhrases(workspace.settings.data)
    for rows in files:
        read_phrases(rows, merged, refusal)
        check_used(rows.report)
    # An empty cell clears the value that an earlier import gave a field, such as the category. That applies only to the
    # fields that have a column in every file of this import.
    given = set.intersection(*map(parts_given, files))
    stored = (phrases.to_row(ident, phrase, given) for ident, phrase in merged.in_order())
    tracked = workspace.progress.track(stored, "Storing", len(merged))
    imports.stage(workspace.store, staging.batch, schema.imported_phrases, tracked)


def _stage_searches(staging: _Staging, files: Sequence[Rows]) -> None:
    workspace, options = staging.workspace, staging.options
    people = People(workspace.store.secret())
    log = SearchLog(people, options.source, options.date_format, staging.erased, staging.known_numbers)
    found = workspace.progress.track(
        stored_rows(log, files, workspace.settings.data, adds_up=bool(options.source)), "Storing"
    )
    imports.stage(workspace.store, staging.batch, schema.searches, (row.stored() for row in found))
    imports.stage(workspace.store, staging.batch, schema.traffic, [traffic.row_of(*day) for day in log.traffic.items()])


def _stage_products(staging: _Staging, files: Sequence[Rows]) -> None:
    """Store the files' products in the import's batch, which is not yet in use.

    If the import replaces earlier ones, their products that it lacks are stored too, marked as deleted.
    """
    workspace, store, batch = staging.workspace, staging.workspace.store, staging.batch
    with store.reading() as connection:
        revision = revisions.current(connection, workspace.collection).latest
    # Sorting by id brings a product's rows together, and lets each transaction write to few of the database's pages.
    ordered = Spill(workspace.settings.data, tuple[str, int, ProductRow], list.sort, weight=_SPILL_WEIGHT)
    for rows in files:
        ordered.extend((row[0], at, row) for at, row in enumerate(read_products(rows, staging.tally), len(ordered)))
        check_used(rows.report)
    found = one_for_each_id(workspace.progress.track(map(itemgetter(2), ordered.take()), "Storing", len(ordered)))
    imports.stage(store, batch, schema.products, ((row[0], revision, *row[1:]) for row in staging.tally.counted(found)))
    if staging.options.replace or staging.feed:
        gone = Spill(workspace.settings.data, ProductRow, weight=_SPILL_WEIGHT)
        with store.reading() as connection:
            history = imports.history(connection, workspace.collection)
            earlier = imports.in_force([each for each in history if each.feed == staging.feed], "products")
            gone.extend(products.left_out(connection, earlier, batch))
        # A revision of -1 ranks these rows below any that was sent through the admin API or Kafka.
        imports.stage(store, batch, schema.products, ((row[0], -1, *row[1:]) for row in gone.take()))


# Maps each kind of file to the function that stores it. Products are stored first, so that a product number in a file
# of phrases or searches is not mistaken for personal data.
_STAGERS: dict[Kind, Callable[[_Staging, Sequence[Rows]], None]] = {
    "products": _stage_products,
    "phrases": _stage_phrases,
    "searches": _stage_searches,
}


def _names(paths: Sequence[Path]) -> str:
    return ", ".join(display(path.name.encode(errors="replace").decode()) for path in paths)


def _digest(paths: Sequence[Path], options: ImportOptions) -> str:
    digest = hashlib.sha256(repr(options).encode())
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
