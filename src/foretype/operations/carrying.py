"""Keeping the owner's newer decisions in force when an older backup is restored.

The decisions are erasures, revocations of API keys, blocks, removals of allow rules, rejections and the safeguards.
Each one hides something or denies access, so a restore must not undo it. `gather` reads the decisions from the store
that is being replaced or, if that store is lost, from the repository. `apply` then writes them to the backup's copy of
the store, before anything can be built from that copy.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import Connection, delete, func, select

from foretype.common.long_texts import digest
from foretype.errors import DamagedIndexError, ForetypeError
from foretype.operations import ledger
from foretype.repository.manifest import DamagedManifestError, Manifest
from foretype.repository.repository import Repository
from foretype.rules.rule import EVERY_COLLECTION, Allow, Block, RuleSet
from foretype.store import Store, erasures, privacy, remembered, revisions, rules, schema, scrubbing, tidying, verdicts
from foretype.store.bulk import streamed, upsert_rows
from foretype.store.erasures import Erasure
from foretype.store.workspace import Workspace
from foretype.text import identity


@dataclass
class Carried:
    """The decisions that must stay in force after a restore."""

    erasures: list[Erasure] = field(default_factory=list)
    screening: list[Block | Allow] = field(default_factory=list)
    rejections: list[Any] = field(default_factory=list)  # the rows of the `verdicts` table that record a rejection
    # The ledger's verdicts, by collection and then by the hash of the phrase's identity. True means approved.
    verdicts: dict[str, dict[int, bool]] = field(default_factory=dict)
    safeguards: dict[str, Any] = field(default_factory=dict)
    private: list[str] = field(default_factory=list)  # the collections that are private now
    # The next three fields let `apply` find the backup's API keys and allows that the owner has since removed. They
    # keep their defaults if the backup is from another installation, so none of that backup's API keys or allows is
    # deleted.
    key_hashes: set[str] | None = None  # the hashes of the API keys that are still valid, or None if they are not known
    keys: list[Any] = field(default_factory=list)  # the rows of those API keys; empty if the store is lost
    # The collections whose present-day allow rules could be read into `screening`. If the backup has an allow for one
    # of these collections and `screening` lacks it, the owner must have removed it since, so `apply` deletes it.
    allows_known: set[str] = field(default_factory=set)


def gather(workspace: Workspace, secret: bytes) -> Carried:
    """Collect the decisions that must stay in force after a restore.

    `secret` is the backup's secret. If it equals this installation's secret, the backup came from this installation.
    """
    is_ours, published = workspace.store.secret() == secret, ledger.read(workspace.repository, secret)
    carried = Carried(published.erasures, verdicts=published.verdicts)
    with workspace.store.reading() as connection:
        stored = revisions.every(connection)
        carried.erasures += [each for each in erasures.every(connection) if is_ours or each.kind == "phrase"]
        carried.screening = [rule for rule in rules.every(connection) if isinstance(rule, Block | Allow)]
        carried.rejections = list(connection.execute(select(schema.verdicts).where(~schema.verdicts.c.approved)))
        carried.safeguards = published.safeguards | remembered.read(connection, EVERY_COLLECTION)
        carried.private = privacy.every_private(connection)
        key_rows = list(connection.execute(select(schema.keys)))
    if is_ours and (stored or key_rows):
        carried.key_hashes, carried.keys = {row.hash for row in key_rows}, key_rows
        carried.allows_known = {*stored, EVERY_COLLECTION}
    elif not stored:
        _gather_published(workspace, carried, secret, is_ours)
    return carried


def apply(carried: Carried, copy: Store) -> list[str]:
    """Apply the decisions to the backup's copy of the store. Return messages that tell the owner what was kept."""
    with copy.writing() as connection:
        had = {each[:4] for each in erasures.every(connection)}
        later = [
            each for each in ledger.latest([*carried.erasures, *erasures.every(connection)]) if each[:4] not in had
        ]
        later = [each if each.state == "lifted" else each._replace(state="pending") for each in later]
        erasures.record(connection, later)
        deleted = [each.collection for each in later if each.kind == "collection"]
        for name in deleted:
            scrubbing.drop_collection(connection, name)
        blocks, allows = _apply_rules(connection, carried)
        revoked = _apply_keys(connection, carried)
        rejected = _apply_rejections(connection, carried)
        remembered.write(connection, EVERY_COLLECTION, carried.safeguards)
        closed = [name for name in carried.private if not privacy.is_private(connection, name)]
        for name in closed:
            privacy.record(connection, name, True)
        pending = erasures.pending(connection)
    scrubbing.scrub(copy, pending)
    if deleted:
        tidying.tidy(copy, deleted[0])
    erased = sum(each.kind in ("phrase", "person") and each.state == "pending" for each in later)
    lines = {
        f"These API keys stay revoked: {', '.join(revoked)}.": revoked,
        f"These collections stay private: {', '.join(closed)}.": closed,
        f"Blocks made since the backup, which stay in force: {blocks:,}.": blocks,
        f"Phrases rejected since the backup, which stay rejected: {rejected:,}.": rejected,
        f"Allow rules removed since the backup, which stay removed: {allows:,}.": allows,
        f"Phrases and people erased since the backup, which stay erased: {erased:,}.": erased,
        f"These collections were deleted since the backup, and are not restored: {', '.join(deleted)}. To get one "
        "back, restore the backup to a new data folder.": deleted,
    }
    return [line for line, any_kept in lines.items() if any_kept]


def _gather_published(workspace: Workspace, carried: Carried, secret: bytes, is_ours: bool) -> None:
    """Add the published API keys' hashes, blocks, allows and privacy to `carried`, when the store is lost."""
    repository = workspace.repository
    with suppress(ForetypeError):  # if `access.json` is damaged too, keep the backup's API keys
        access = repository.access()
        is_ours |= access.secret.encode() == secret
        carried.key_hashes = set(access.scopes) if is_ours and repository.has_access() else None
    for name in repository.collections():
        with suppress(DamagedIndexError, DamagedManifestError):
            if published := repository.with_manifest(name, partial(_published_rules, repository, name)):
                carried.screening += published.screening
                carried.private += [name] if published.private else []
                carried.allows_known |= {name, EVERY_COLLECTION} if is_ours else set()


def _published_rules(repository: Repository, collection: str, manifest: Manifest) -> RuleSet | None:
    return repository.open_rules(collection, manifest.rules) if manifest.rules else None


def _apply_rules(connection: Connection, carried: Carried) -> tuple[int, int]:
    """Add newer blocks and allows to the backup, and delete the allows that the owner has since removed.

    Return how many blocks were added and how many allows were deleted.
    """
    now = {rule.subject: rule for rule in carried.screening}
    then = {rule.subject: rule for rule in rules.every(connection)}
    lifted = [
        rule.id
        for about, rule in then.items()
        if isinstance(rule, Allow) and rule.collection in carried.allows_known and about not in now
    ]
    rules.remove(connection, lifted)
    new: list[Block | Allow] = [rule for about, rule in now.items() if about not in then and isinstance(rule, Block)]
    # If the backup is from this installation, add the newer allows too. A newer block could hide too much without them.
    new += [
        rule for about, rule in now.items() if about not in then and isinstance(rule, Allow) and carried.allows_known
    ]
    return sum(isinstance(rule, Block) for rule in rules.add(connection, new)), len(lifted)


def _apply_rejections(connection: Connection, carried: Carried) -> int:
    """Add the owner's rejections to the backup's store, and return how many of them were new to that store.

    The ledger holds only a hash of each rejected phrase. To recover the text, every searched phrase in the backup is
    hashed and looked for among the ledger's hashes.
    """
    table, searches, imports = schema.verdicts, schema.searches, schema.imports
    count = select(func.count()).where(~table.c.approved)
    before = connection.scalar(count) or 0
    upsert_rows(connection, table, carried.rejections)
    for collection, given in carried.verdicts.items():
        if rejected := {digest for digest, is_approved in given.items() if not is_approved}:
            batches = select(imports.c.id).where(imports.c.collection == collection)
            rows = streamed(
                connection, select(searches.c.identity, searches.c.text).where(searches.c.import_id.in_(batches))
            )
            if idents := {identity(text) for ident, text in rows if digest(ident) in rejected}:
                verdicts.record(connection, collection, idents, False)
    return (connection.scalar(count) or 0) - before


def _apply_keys(connection: Connection, carried: Carried) -> list[str]:
    """Delete the backup's API keys that have since been revoked, and return their names.

    API keys that were created after the backup are added to it, unless the store that had them is lost.
    """
    if carried.key_hashes is None:
        return []
    table = schema.keys
    revoked = [row.name for row in connection.execute(select(table)) if row.hash not in carried.key_hashes]
    connection.execute(delete(table).where(table.c.name.in_(revoked)))
    upsert_rows(connection, table, carried.keys)
    return sorted(revoked)
