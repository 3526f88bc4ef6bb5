"""Deletes erased phrases, people and collections from the store. Every step is safe to interrupt and to repeat.

The rows to delete are found using only the hashes in the erasure records. So the same steps can clean a restored
backup, even though the erased texts are not known.
"""

import ast
import random
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
from sqlalchemy import Connection, delete, select, update

from foretype.common.chunks import in_chunks
from foretype.common.long_texts import digest
from foretype.common.times import day_of
from foretype.rules.rule import EVERY_COLLECTION, Apart, Block, Boost, Pin, Redirect, Rule, Spell
from foretype.store import changes, clicks, erasures, privacy, revisions, rules, schema, sketches, spellings
from foretype.store.bulk import streamed
from foretype.store.database import Store
from foretype.store.erasures import Erased, Erasure
from foretype.store.schema import audit, classified, imported_phrases, imports, searches
from foretype.store.sketches import ENTRY, PAYLOAD, Entries, Tag
from foretype.text import identity

ERASED = "[erased]"  # replaces an erased phrase in the audit log

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_OF_PEOPLE = [Tag.PERSON, Tag.FOUND, Tag.MISSED, Tag.SELECTED, Tag.PURCHASED, *sketches.BROWSERS]
# The audit log lists phrases with semicolons between them. An erased phrase is recognised in such a list only if the
# phrase itself contains at most this many semicolons.
_MOST_SEMICOLONS = 5
_RECENT_HASH = np.uint64(0xFFFFFFFF)  # the bits of a person's hash that the `recent` column keeps


def scrub(store: Store, pending: Sequence[Erasure]) -> dict[str, set[str]]:
    """Erase phrases and people. Return a map from each collection to the identities whose rows changed."""
    with store.reading() as connection:
        names = revisions.collection_names(connection)
    touched: dict[str, set[str]] = {}
    for collection in names:
        erased = erasures.gathered(pending, collection)
        found = _scrub_phrases(store, collection, erased) if erased.phrases else set()
        found |= _scrub_people(store, collection, erased.people) if erased.people else set()
        touched |= {collection: found} if found else {}
    return touched


def drop_collection(connection: Connection, collection: str) -> None:
    """Mark a collection as deleted, and delete its rules, verdicts, audit entries and other small records.

    Its phrases, searches and products are left for the next call of `tidying.tidy` to delete: this function only marks
    their batches as dropped. Its erasure records are kept.
    """
    for table in (imported_phrases, searches):
        its = select(table.c.identity).where(table.c.import_id.in_(_batches(connection, collection)))
        connection.execute(delete(classified).where(classified.c.identity.in_(its)))
    dropped = {"state": "dropped", "files": "", "notes": None}
    connection.execute(update(imports).where(imports.c.collection == collection).values(dropped))
    was_private = privacy.is_private(connection, collection)
    for table in schema.metadata.tables.values():
        if "collection" in table.c and table not in (imports, schema.erasures):
            connection.execute(delete(table).where(table.c.collection == collection))
    if was_private:  # a nightly import could bring the collection back, and must not publish it
        privacy.record(connection, collection, True)
    revisions.advance(connection, collection, erased=True)
    revisions.set_deleted(connection, collection, True)


def _batches(connection: Connection, collection: str) -> list[int]:
    """Return the ids of all of a collection's batches, including unfinished and undone imports."""
    return list(connection.scalars(select(imports.c.id).where(imports.c.collection == collection)))


def _scrub_phrases(store: Store, collection: str, erased: Erased) -> set[str]:
    """Delete erased phrases from a collection's imported phrases and searches, and return the identities deleted.

    Also delete the rules that are only about those phrases, and remove their other traces with `_scrub_mentions`.
    """
    with store.reading() as connection:
        ids = _batches(connection, collection)
        columns = [select(each.c.identity).where(each.c.import_id.in_(ids)) for each in (imported_phrases, searches)]
        idents = {
            ident for each in columns for ident in streamed(connection, each).scalars() if erased.has_phrase(ident)
        }
    with store.writing() as connection:
        ids = _batches(connection, collection)
        for table in (imported_phrases, searches):
            for some in in_chunks(idents):
                connection.execute(delete(table).where(table.c.import_id.in_(ids), table.c.identity.in_(some)))
        ours = [rule for rule in rules.read(connection, collection) if rule.collection == collection]
        rules.remove(connection, [rule.id for rule in ours if _goes_with_its_phrase(rule, erased)])
        revisions.advance(connection, collection, erased=True)
    _scrub_mentions(store, collection, erased.has_phrase)
    return idents


def _goes_with_its_phrase(rule: Rule, erased: Erased) -> bool:
    """Return whether a rule is only about an erased phrase, and so must be deleted with it.

    An allow rule affects other phrases too, and so does a block whose mode is not "exact". Such rules are kept.
    """
    if isinstance(rule, Apart):
        return any(map(erased.has_phrase, rule.identities))
    is_of_phrase = isinstance(rule, Pin | Boost | Spell | Redirect) or (
        isinstance(rule, Block) and rule.mode == "exact"
    )
    return is_of_phrase and erased.has_phrase(identity(rule.text))


def _scrub_mentions(store: Store, collection: str, is_gone: Callable[[str], bool]) -> None:
    """Remove the remaining traces of each phrase for whose identity `is_gone` returns True.

    The phrase is removed from the change log, the audit log, the tables `flagged`, `proposals` and `verdicts`, and the
    policy classifier's cache. All collections share that cache, so the phrase is removed from it for every collection.
    """
    tables = {each: each.c.collection == collection for each in (schema.flagged, schema.proposals, schema.verdicts)}
    with store.reading() as connection:
        logged = changes.holding(connection, collection, is_gone)
        judged = list(filter(is_gone, streamed(connection, select(classified.c.identity)).scalars()))
    with store.writing() as connection:
        _redact_audit(connection, collection, is_gone)
        for table, ours in tables.items():
            for some in in_chunks(filter(is_gone, connection.scalars(select(table.c.identity).where(ours)).all())):
                connection.execute(delete(table).where(ours, table.c.identity.in_(some)))
        for some in in_chunks(judged):
            connection.execute(delete(classified).where(classified.c.identity.in_(some)))
    for numbers in in_chunks(logged, 50):
        with store.writing() as connection:
            for revision in numbers:
                changes.strike_out(connection, collection, revision, is_gone)


def _redact_audit(connection: Connection, collection: str, is_gone: Callable[[str], bool]) -> None:
    """Replace erased phrases with `ERASED` in the details of the audit log's entries.

    A detail may give a rule's text in quotes, or list phrases separated by semicolons. A phrase may itself contain
    semicolons, so neighbouring items of a list are also joined together and checked as one phrase.
    """

    def unquoted(found: re.Match[str]) -> str:
        with suppress(ValueError, SyntaxError):
            return ERASED if is_gone(identity(ast.literal_eval(found[0]))) else found[0]
        return found[0]

    ours = select(audit.c.id, audit.c.detail).where(audit.c.collection.in_([collection, EVERY_COLLECTION]))
    for id, detail in connection.execute(ours).all():
        items = detail.split("; ")
        for first, count in product(range(len(items)), range(1, _MOST_SEMICOLONS + 2)):
            if first < len(items) and is_gone(identity("; ".join(items[first : first + count]))):
                items[first : first + count] = [ERASED]
        if (redacted := _QUOTED.sub(unquoted, "; ".join(items))) != detail:
            connection.execute(update(audit).where(audit.c.id == id).values(detail=redacted))


def _scrub_people(store: Store, collection: str, people: Mapping[int, float]) -> set[str]:
    """Remove these people from a collection's searches, and return the identities whose rows changed.

    `people` maps each person's hash to the time when they were erased. If a phrase is left with no searches, and was
    neither imported nor derived from the catalogue, `_scrub_mentions` also removes it from the change log, the audit
    log, the classifier's cache and the tables `flagged`, `proposals` and `verdicts`.
    """
    with store.reading() as connection:
        keys = set(_keys_searched_by(connection, _batches(connection, collection), people))
    touched, remaining = set[str](), set[str]()
    for some in in_chunks(keys, 50):
        with store.writing() as connection:
            ours = searches.c.import_id.in_(_batches(connection, collection)) & searches.c.key.in_(some)
            changed = set[str]()
            for row in connection.execute(select(searches).where(ours)).all():
                left = _without(row, people)
                same = [column == getattr(row, column.name) for column in searches.primary_key]
                if left["sketch"]:
                    remaining.add(row.identity)
                if any(value != getattr(row, name) for name, value in left.items()):
                    changed.add(row.identity)
                    statement = update(searches).values(left) if left["sketch"] else delete(searches)
                    connection.execute(statement.where(*same))
            if changed:
                now = max(people.values())
                erasures.record(connection, [Erasure("searched", collection, digest(ident), now) for ident in changed])
                revisions.advance(connection, collection, erased=True)
            touched |= changed
    with store.reading() as connection:
        # The loop above saved a "searched" erasure record for each phrase that it changed. Use those records and not
        # `touched`, so as to include the phrases that an earlier, interrupted run changed.
        doubted = {each.digest for each in erasures.pending(connection) if each[:2] == ("searched", collection)}
        owned = select(imported_phrases.c.identity).where(
            imported_phrases.c.import_id.in_(_batches(connection, collection))
        )
        for some in in_chunks(touched):
            remaining.update(connection.scalars(owned.where(imported_phrases.c.identity.in_(some))))
    if gone := doubted - set(map(digest, remaining)):
        _scrub_mentions(store, collection, lambda ident: digest(ident) in gone)
    return touched


def _keys_searched_by(connection: Connection, import_ids: Sequence[int], people: Collection[int]) -> Iterator[str]:
    """Yield the key of each phrase that one of these people searched for. `people` holds the people's hashes.

    A few other keys may be yielded too, because only the low 32 bits of each hash are compared. Those are the only bits
    stored in the `recent` column, which lists a phrase's latest searchers.
    """
    hashes = np.array(list(people), ENTRY)
    wanted = select(searches.c.key, searches.c.sketch, searches.c.recent, searches.c.clicks)
    for rows in in_chunks(streamed(connection, wanted.where(searches.c.import_id.in_(import_ids))), 2000):
        every, _ = sketches.unpack(range(len(rows)), [b"".join(filter(None, row[1:])) for row in rows])
        found = np.isin(every.entries & _RECENT_HASH, hashes & _RECENT_HASH)
        yield from (rows[at].key for at in np.unique(every.owners[found]))


def _without(row: Any, people: Mapping[int, float]) -> dict[str, Any]:
    """Return new column values for a row of `searches`, leaving out what these people did before they were erased."""
    entries = np.frombuffer(row.sketch, ENTRY)
    every = Entries(np.zeros(len(entries), np.int64), entries)
    theirs = np.flatnonzero(np.isin(every.tags, _OF_PEOPLE) & np.isin(every.payloads, np.array(list(people), ENTRY)))
    gone = [
        value for value in entries[theirs].tolist() if value >> sketches.DAY_SHIFT <= day_of(people[value & PAYLOAD])
    ]
    groups: defaultdict[int, list[int]] = defaultdict(list)
    for value in entries.tolist() if gone else ():
        groups[value & ~PAYLOAD].append(value)
    for value in gone:
        group = groups[value & ~PAYLOAD]
        # `group` holds the sketch's entries for one day and kind of event. A group of `KEPT` entries is only a sample
        # of a larger number of people, but with one entry fewer it would be read as an exact count. So replace the
        # person's entry with a random one.
        if len(group) == sketches.KEPT:
            group.append(random.randrange(value & ~PAYLOAD, max(group)))
        group.remove(value)
    sketch = np.sort(np.array([each for group in groups.values() for each in group], ENTRY)).tobytes()
    times = {who & 0xFFFFFFFF: seconds for who, seconds in people.items()}
    recent = np.frombuffer(row.recent or b"", ENTRY).tolist()
    recent = [each for each in recent if each >> 32 > times.get(each & 0xFFFFFFFF, -1)]
    left = {"sketch": sketch if gone else row.sketch, "recent": np.array(recent, ENTRY).tobytes() or None}
    left["clicks"] = clicks.pack(
        (value, product)
        for value, product in clicks.unpack([row.clicks])
        if value & PAYLOAD not in people or value >> sketches.DAY_SHIFT > day_of(people[value & PAYLOAD])
    )
    if not (gone and row.ballots):
        return left
    voters = {value & PAYLOAD for value in gone}
    ballots = {voter: text for voter, text in spellings.ballots_of("", row.ballots, b"").items() if voter not in voters}
    return left | spellings.spelt([(row.text, row.votes)] if row.votes or not ballots else [], ballots)._asdict()
