"""Adding and removing rules. Each change is published at once, and a reader applies it when it next polls."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec.structs import replace as with_fields
from sqlalchemy import Connection

from foretype.building import base, freshness, pending, rule_sets, shortcut, snapshots
from foretype.errors import UnreachableError
from foretype.repository.manifest import DamagedManifestError, Manifest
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


def add(workspace: Workspace, given: Sequence[Rule], *, everywhere: bool = False) -> list[Changed]:
    """Store and publish rules, and return those that differ from the rules already stored.

    A new rule replaces a stored rule that has the same `subject`. For example, a second boost of a phrase replaces the
    first.
    """
    scope = EVERY_COLLECTION if everywhere else workspace.collection
    wanted = {rule.subject: rule for rule in (with_fields(checked(each), collection=scope) for each in given)}
    with workspace.store.writing() as connection:
        earlier = {rule.subject: rule for rule in rules.read(connection, workspace.collection)}
        wanted = {subject: _inheriting(rule, earlier.get(subject)) for subject, rule in wanted.items()}
        new = [
            rule
            for subject, rule in wanted.items()
            if subject not in earlier
            or (not isinstance(rule, Block | Allow | Synonym) and with_fields(earlier[subject], id=0) != rule)
        ]
        check_room(list((earlier | wanted).values()))
        loosened = _loosen(connection, workspace, new, Allow)
        rules.remove(connection, [earlier[rule.subject].id for rule in new if rule.subject in earlier])
        new = rules.add(connection, new)
        _note(workspace, connection, "add", new)
        if new and all(isinstance(rule, Block) for rule in new) and not workspace.settings.location().is_bucket:
            # Unless the repository is a bucket, publish new blocks before committing them. If a full disk makes
            # publishing fail, the transaction is then rolled back, so no block is left stored but not in force.
            for name in _affected(workspace, new):
                # If the manifest is damaged, still store the block. The build that repairs the manifest publishes it.
                with suppress(DamagedManifestError):
                    rule_sets.publish(replace(workspace, collection=name), within=connection)
    _publish(workspace, new or list(wanted.values()), loosened=loosened)
    with workspace.store.reading() as connection:
        blocklist = rule_sets.blocklist(connection, workspace.collection)
    manifest = _manifest(workspace, new)
    return [Changed(rule, [*_conflicts(rule, blocklist), *_delays(rule, manifest, Allow)]) for rule in new]


def remove(workspace: Workspace, chosen: Callable[[Rule], bool]) -> list[Changed]:
    """Remove the collection's rules for which `chosen` is true, and return them."""
    with workspace.store.writing() as connection:
        gone = list(filter(chosen, rules.read(connection, workspace.collection)))
        loosened = _loosen(connection, workspace, gone, Block)
        rules.remove(connection, [rule.id for rule in gone])
        _note(workspace, connection, "remove", gone)
    _publish(workspace, gone, loosened=loosened)
    manifest = _manifest(workspace, gone)
    return [Changed(rule, list(_delays(rule, manifest, Block))) for rule in gone]


def listed(workspace: Workspace) -> list[Rule]:
    with workspace.store.reading() as connection:
        return rules.read(connection, workspace.collection)


def _conflicts(new: Rule, blocklist: Blocklist) -> Iterator[str]:
    """Yield a warning if the rule `new` has no effect, because an existing block or allow overrides it."""
    block = blocklist.blocking(identity(new.text))
    if isinstance(new, Block) and new.mode != "regex" and not block:
        yield f"An allow rule shields {new.text!r}, so it is still shown. `foretype rules` lists them."
    if isinstance(new, Pin | Boost | Spell | Apart) and block:
        yield f"{new.text!r} is not shown while rule {block.id} exists: {describe(block)}."
    for text in (new.text, *new.others) if isinstance(new, Synonym) else ():
        if block := blocklist.blocking(identity(text)):
            yield f"{text!r} is not used as a synonym while rule {block.id} exists: {describe(block)}."


def _delays(rule: Rule, manifest: Manifest, loosening: type[Rule]) -> Iterator[str]:
    """Yield the reasons why a change to a rule won't show yet.

    `loosening` is `Allow` when rules are being added, and `Block` when rules are being removed. Either change can bring
    back phrases that the base left out, so it shows only once a new base is served.
    """
    if isinstance(rule, loosening):
        yield from filter(None, [pending.obstacle(manifest)])
        if manifest.withheld:
            yield pending.withheld_advice(manifest.withheld)
    elif isinstance(rule, Boost | Spell | Apart) and manifest.held:
        yield pending.HELD


def _manifest(workspace: Workspace, changed: Sequence[Rule]) -> Manifest:
    return workspace.repository.manifest(workspace.collection) if changed else Manifest()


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


def _loosen(connection: Connection, workspace: Workspace, changed: Sequence[Rule], kind: type[Rule]) -> _Loosened:
    """If a change will loosen the blocklist, record that new bases are needed. Call this before making the change.

    `kind` is `Allow` when rules are being added, and `Block` when they are being removed. Either change may bring back
    phrases that the current base left out.
    """
    loosened: _Loosened = {}
    for name in _affected(workspace, changed) if any(isinstance(rule, kind) for rule in changed) else ():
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
