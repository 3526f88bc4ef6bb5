"""Compiling the stored rules into a `RuleSet`, and publishing it as the rules file that readers load."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from foretype.common.long_texts import digest
from foretype.errors import DamagedIndexError
from foretype.index import Index
from foretype.learn.view import read_view
from foretype.redis_index import publishing
from foretype.repository.manifest import Manifest, Rules
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import EVERY_COLLECTION, Allow, Block, Pin, Redirect, Rule, RuleSet, Synonym
from foretype.store import erasures, flags, numbers, phrases, privacy, rules, verdicts
from foretype.store.workspace import Workspace
from foretype.text import identity


def screening(connection: Connection, collection: str) -> RuleSet:
    """Return a rule set that has only the collection's blocks and allows."""
    return rule_set([*rules.of_kind(connection, collection, Block), *rules.of_kind(connection, collection, Allow)])


def rule_set(given: Sequence[Rule]) -> RuleSet:
    """Compile these rules for readers. Boosts and spellings go into the indexes instead."""
    screens = [rule for rule in given if isinstance(rule, Block | Allow)]
    pins = [rule for rule in given if isinstance(rule, Pin)]
    terms = sorted((rule.action, rule.mode, rule.text) for rule in screens)
    return RuleSet(
        screens,
        _han_forms({ord(char) for rule in screens for char in identity(rule.text)}),
        hashlib.sha256(msgspec.msgpack.encode(terms)).hexdigest()[:16] if screens else "",
        pins,
        bytes(Index.build(pin.trigger for pin in pins if pin.trigger).file) if pins else b"",
        synonyms=[rule for rule in given if isinstance(rule, Synonym)],
        redirects=[rule for rule in given if isinstance(rule, Redirect)],
    )


def blocklist(connection: Connection, collection: str) -> Blocklist:
    return Blocklist(screening(connection, collection))


def _current(connection: Connection, collection: str) -> tuple[str, RuleSet]:
    """Return a version string for the stored rules, and the complete rule set to publish."""
    erased = erasures.erased(connection, collection, time.time())

    def is_of_removed(rule: Rule) -> bool:
        """Return whether the rule is an all-collections pin of a phrase that was erased from this collection.

        Such a pin stays in the store for the other collections, but must not be published for this one.
        """
        return isinstance(rule, Pin) and rule.collection == EVERY_COLLECTION and erased.has_phrase(identity(rule.text))

    current = rule_set([rule for rule in rules.read(connection, collection) if not is_of_removed(rule)])
    imported = read_view(connection, collection).phrases
    pinned = phrases.read(connection, imported, [identity(pin.text) for pin in current.pins])
    pin_data = {ident: dict(phrase.data) for ident, phrase in pinned if phrase.data}
    known = numbers.read(connection, collection).personal_looking
    decided = dict.fromkeys(flags.reasons(connection, collection), False) | verdicts.read(connection, collection)
    withheld = sorted(erased.phrases | {digest(ident) for ident, is_approved in decided.items() if not is_approved})
    is_private = privacy.is_private(connection, collection)
    current = replace(current, pin_data=pin_data, numbers=known.packed, withheld=withheld, private=is_private)
    return rules.stamp(connection, collection), current


def _with_current_rules(workspace: Workspace, within: Connection | None, manifest: Manifest) -> Manifest:
    """Return the manifest with its rules brought up to date, writing a new rules file if one is needed.

    This runs inside the manifest's compare-and-swap, so a slow command can't publish old rules over newer ones.
    """
    repository, collection = workspace.repository, workspace.collection
    with nullcontext(within) if within else workspace.store.reading() as connection:
        stamp, current = _current(connection, collection)
    try:
        if (
            manifest.rules
            and manifest.rules.stamp == stamp
            and repository.open_rules(collection, manifest.rules) == current
        ):
            return manifest
    except DamagedIndexError:
        pass
    created = max(time.time(), manifest.rules.created + 0.001 if manifest.rules else 0)
    return replace(manifest, rules=Rules(*repository.add_rules(collection, current), stamp, current.digest, created))


def publish(workspace: Workspace, *, mend: bool = False, within: Connection | None = None) -> Manifest:
    """Publish the stored rules, and return the new manifest.

    If `within` is an open transaction, the published rules include that transaction's uncommitted changes. With `mend`,
    a damaged manifest is replaced instead of causing an error.
    """
    return workspace.repository.update(workspace.collection, partial(_with_current_rules, workspace, within), mend=mend)


def send(workspace: Workspace, *, mend: bool = False) -> None:
    """Publish the stored rules to the repository. If a Redis prefix index is in use, send them there too."""
    manifest = publish(workspace, mend=mend)
    publishing.send_rules(workspace.settings.index, workspace.repository, workspace.collection, manifest)


def _han_forms(characters: set[int]) -> dict[int, int]:
    """Return a mapping of code points that lets a rule match every variant of its Han characters.

    `characters` holds the code points in the rules. Each variant of one of them, such as its traditional or simplified
    form, is mapped to the one form that stands for them all.
    """
    if not any(0x3400 <= code < 0xA000 for code in characters):
        return {}
    from foretype.text.han import common_forms

    forms = common_forms()
    wanted = {forms.get(code, code) for code in characters}
    return {old: new for old, new in forms.items() if new in wanted}
