"""Rules as a TOML document, which an owner keeps in git.

Each rule is a table in the array that is named after its action, and has the fields of its class in `rule.py`:

    [[block]]
    text = "gun"
    all_collections = true

    [[pin]]
    text = "Winter sale"
    typed = ""
    end = 2030-12-01T00:00:00Z
"""

import time
import tomllib
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import msgspec
import tomli_w

from foretype.common import times
from foretype.errors import ForetypeError
from foretype.rules.checks import checked
from foretype.rules.rule import EVERY_COLLECTION, KINDS, Action, Pin, Redirect, Rule

_HEADING = "# Foretype's rules. `foretype rules --apply FILE` makes a collection have exactly these.\n"
_EVERYWHERE = "all_collections"
_TIMES = ("start", "end")


def has_ended(rule: Rule) -> bool:
    return isinstance(rule, Pin | Redirect) and rule.end is not None and rule.end < time.time()


def written(rules: Sequence[Rule]) -> str:
    """Return the document. It has no ids, and its order is stable, so that its diffs are small."""
    # Pins keep their order, because the later of two pins gets a position that both want.
    ordered = sorted(
        rules, key=lambda rule: (list(KINDS).index(rule.action), "" if isinstance(rule, Pin) else rule.text)
    )
    return "\n".join(
        [_HEADING, *(f"[[{each.action}]]\n{tomli_w.dumps(_table(each))}" for each in ordered if not has_ended(each))]
    )


def read(content: bytes, collection: str, name: str) -> list[Rule]:
    """Return a document's rules, checked unless they have ended. `name` is the file's, for error messages."""
    try:
        document = tomllib.loads(text := content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ForetypeError(f"{name} is not valid TOML in UTF-8: {error}.") from None
    if not text.strip():
        raise ForetypeError(f"{name} is empty, and would remove every rule. If you mean that, put a comment in it.")
    kinds: dict[str, Action] = {action: action for action in KINDS}
    found = []
    for action, tables in document.items():
        if action not in kinds or not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
            headings = ", ".join(f"[[{each}]]" for each in KINDS)
            raise ForetypeError(f"{name} has {action[:40]!r}, but each rule must start with one of: {headings}.")
        for number, table in enumerate(tables, 1):
            try:
                rule = _rule(kinds[action], table, collection)
                found.append(rule if has_ended(rule) else checked(rule))
            except (ForetypeError, ValueError, OverflowError) as error:
                raise ForetypeError(f"{name}, [[{action}]] number {number:,}: {str(error).rstrip('.')}.") from None
    return found


def _table(rule: Rule) -> dict[str, Any]:
    fields = msgspec.to_builtins(msgspec.structs.replace(rule, id=0, collection=""))
    del fields["action"]
    fields |= {name: times.moment_of(fields[name]) for name in _TIMES if name in fields}
    return dict(fields, **{_EVERYWHERE: True} if rule.collection == EVERY_COLLECTION else {})


def _rule(action: Action, table: dict[str, Any], collection: str) -> Rule:
    known = [*(each for each in KINDS[action].__struct_fields__ if each not in ("id", "collection")), _EVERYWHERE]
    if unknown := table.keys() - set(known):
        raise ValueError(f"it has no field {min(unknown)[:40]!r}. Its fields are: {', '.join(known)}")
    if not isinstance(everywhere := table.get(_EVERYWHERE, False), bool):
        raise ValueError(f"{_EVERYWHERE} must be true or false")
    moments = {name: _seconds(table[name]) for name in _TIMES if name in table}
    rule: Rule = msgspec.convert(
        table | moments | {"collection": EVERY_COLLECTION if everywhere else collection}, KINDS[action]
    )
    if "\b" in rule.text:
        raise ValueError(r"in double quotes, \b is a backspace. Put a regex in single quotes, as in '\bgun\b'")
    return msgspec.structs.replace(rule, url=rule.url or None) if isinstance(rule, Pin) else rule


def _seconds(given: object) -> float:
    if not isinstance(given, str | date):
        raise ValueError("a time is written as in 2030-11-29 or 2030-11-29T08:00:00+07:00")
    return times.seconds_of(datetime.fromisoformat(str(given)))
