"""Adding and removing rules. Each change is published at once, and a reader applies it when it next polls."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec.structs import replace as with_fields
from sqlalchemy import Connection

from foretype.building import base, freshness, rule_sets, shortcut, snapshots
from foretype.errors import UnreachableError
from foretype.operations import cautions
from foretype.repository.manifest import DamagedManifestError
from foretype.rules.blocklist import Blocklist
from foretype.rules.checks import check_room, checked
from foretype.rules.rule import EVERY_COLLECTION, Allow, Apart, Block, Boost, Pin, Rule, Spell, Synonym
from foretype.rules.wording import describe
from foretype.store import changes, revisions, rules
from foretype.store.workspace import Workspace
from foretype.text import identity, key

# This maps each collection whose blocklist has been loosened to its blocklist and its revisions before the change.
_Loosened = dict[str, tuple[Blocklist, revisions.Revisions]]


@dataclass(frozen=True)
class Changed:
    """A rule that has been added or removed. `cautions` warn the owner if the change is delayed or has no effect."""

    rule: Rule
    cautions: list[str]


@dataclass(frozen=True)
class Difference:
    """The rules that a change adds and removes. A rule that replaces another is only among the `added`."""

    added: list[Changed]
    removed: list[Changed]


def add(workspace: Workspace, given: Sequence[Rule], *, everywhere: bool = False) -> list[Changed]:
    """Store and publish rules, and return those that differ from the rules already stored.

    A new rule replaces a stored rule that has the same `subject`. For example, a second boost of a phrase replaces the
    first.
    """
    scope = EVERY_COLLECTION if everywhere else workspace.collection
    wanted = [with_fields(checked(each), collection=scope) for each in given]
    return change(workspace, wanted, lambda _: False, inherit=True).added


def remove(workspace: Workspace, chosen: Callable[[Rule], bool]) -> list[Changed]:
    """Remove the collection's rules for which `chosen` is true, and return them."""
    return change(workspace, [], chosen).removed


def change(
    workspace: Workspace, given: Sequence[Rule], is_unwanted: Callable[[Rule], bool], *, inherit: bool = False
) -> Difference:
    """Add the `given` rules, and remove any others that are unwanted, in one transaction. Then publish the result.

    Each given rule must have been checked, and have its collection set. `_inheriting` explains `inherit`.
    """
    with workspace.store.writing() as connection:
        stored = rules.read(connection, workspace.collection)
        earlier = {rule.subject: rule for rule in stored}
        if inherit:
            given = [_inheriting(rule, earlier.get(rule.subject)) for rule in given]
        new, gone = compare(stored, given, is_unwanted)
        loosened = _loosen(connection, workspace, new, gone)
        replaced = [earlier[rule.subject] for rule in new if rule.subject in earlier]
        rules.remove(connection, [rule.id for rule in (*gone, *replaced)])
        new = rules.add(connection, new)
        _note(workspace, connection, "add", new)
        _note(workspace, connection, "remove", gone)
        only_blocks = new and not gone and all(isinstance(rule, Block) for rule in new)
        if only_blocks and not workspace.settings.location().is_bucket:
            # Unless the repository is a bucket, publish new blocks before committing them. If a full disk makes
            # publishing fail, the transaction is then rolled back, so no block is left stored but not in force.
            for name in _affected(workspace, new):
                # If the manifest is damaged, still store the block. The build that repairs the manifest publishes it.
                with suppress(DamagedManifestError):
                    rule_sets.publish(replace(workspace, collection=name), within=connection)
    _publish(workspace, [*new, *gone] or given, loosened=loosened)
    if not (new or gone):
        return Difference([], [])
    with workspace.store.reading() as connection:
        blocklist = rule_sets.blocklist(connection, workspace.collection)
    manifest, max_limit = workspace.repository.manifest(workspace.collection), workspace.settings.max_limit
    return Difference(
        [Changed(rule, cautions.of_added(rule, blocklist, manifest, max_limit)) for rule in new],
        [Changed(rule, cautions.of_removed(rule, blocklist, manifest)) for rule in gone],
    )


def compare(
    stored: Sequence[Rule], given: Sequence[Rule], is_unwanted: Callable[[Rule], bool]
) -> tuple[list[Rule], list[Rule]]:
    """Return the rules that `change` would add, and those that it would remove."""
    earlier, wanted = {rule.subject: rule for rule in stored}, {rule.subject: rule for rule in given}
    new = [
        rule
        for subject, rule in wanted.items()
        if subject not in earlier
        or (not isinstance(rule, Block | Allow | Synonym) and with_fields(earlier[subject], id=0) != rule)
    ]
    # The later of two pins gets a position that both want, so pins that would end up in another order are all renewed.
    pins = [subject for subject, rule in wanted.items() if isinstance(rule, Pin)]
    ages = {rule.subject: at for at, rule in enumerate((*stored, *new))}
    if pins != sorted(pins, key=ages.__getitem__):
        new = [*(rule for rule in new if not isinstance(rule, Pin)), *(wanted[subject] for subject in pins)]
    gone = [rule for rule in stored if is_unwanted(rule) and rule.subject not in wanted]
    if new:
        leaving = {rule.id for rule in gone}
        check_room([rule for rule in (earlier | wanted).values() if rule.id not in leaving])
    return new, gone


def listed(workspace: Workspace) -> list[Rule]:
    with workspace.store.reading() as connection:
        return rules.read(connection, workspace.collection)


def _inheriting(rule: Rule, earlier: Rule | None) -> Rule:
    """Return `rule`, filling in a pin's missing link or end time from the `earlier` pin that it replaces.

    Nothing is copied from a pin that has ended. A link of "" removes the earlier link.
    """
    if not isinstance(rule, Pin):
        return rule
    if isinstance(earlier, Pin) and (earlier.end is None or earlier.end > time.time()):
        rule = with_fields(rule, url=earlier.url if rule.url is None else rule.url, end=rule.end or earlier.end)
    return with_fields(rule, url=rule.url or None)


def _note(workspace: Workspace, connection: Connection, verb: str, changed: Sequence[Rule]) -> None:
    """Record changed rules in the audit log, and add each phrase whose score they change to the change log."""
    if changed:
        workspace.audit(connection, f"{verb} rules", f"{len(changed):,}: " + "; ".join(map(describe, changed[:100])))
    scored = [rule for rule in changed if isinstance(rule, Boost | Spell | Apart)]
    for name in _affected(workspace, scored):
        changes.mark(connection, name, {(key(identity(rule.text)), identity(rule.text)) for rule in scored})


def _affected(workspace: Workspace, changed: Sequence[Rule]) -> list[str]:
    """Return the names of the collections to which these rules apply."""
    if any(rule.collection == EVERY_COLLECTION for rule in changed):
        return workspace.repository.collections()
    return [workspace.collection] if changed else []


def _loosen(connection: Connection, workspace: Workspace, new: Sequence[Rule], gone: Sequence[Rule]) -> _Loosened:
    """If a change will loosen the blocklist, record that new bases are needed. Call this before making the change.

    Adding an allow, or removing a block, may bring back phrases that the current base left out.
    """
    loosened: _Loosened = {}
    loosening: list[Rule] = [
        *(each for each in new if isinstance(each, Allow)),
        *(each for each in gone if isinstance(each, Block)),
    ]
    for name in _affected(workspace, loosening):
        loosened[name] = rule_sets.blocklist(connection, name), revisions.current(connection, name)
        revisions.advance(connection, name, base=True)
    return loosened


def _publish(workspace: Workspace, changed: Sequence[Rule], *, loosened: _Loosened) -> None:
    affected = [replace(workspace, collection=name) for name in _affected(workspace, changed)]
    for each in affected:
        try:
            rule_sets.send(each)
        except (UnreachableError, OSError) as error:
            cause = f"The change is stored, and the control loop will publish it when it can. {error}"
            raise UnreachableError(cause) from error
    for each in affected:
        if each.collection in loosened:
            if not shortcut.after_loosening(each, *loosened[each.collection]):
                base.build(each, snapshots.Order("rules", on_loss="withhold"))
        elif any(isinstance(rule, Boost | Spell | Apart) for rule in changed):
            freshness.refresh(each)
