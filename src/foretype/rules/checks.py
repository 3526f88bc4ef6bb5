"""The checks that a new rule must pass, whether it comes from a command, a file or the admin API."""

import time
from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec.structs import fields, replace

from foretype.common.links import MAX_URL_LENGTH, is_safe_link
from foretype.common.times import EARLIEST, shown
from foretype.errors import ForetypeError
from foretype.rules.rule import KINDS, Action, Apart, Block, Boost, Pin, Redirect, Rule, Synonym
from foretype.text import display, identity, key

MAX_TEXT_LENGTH = 256
MAX_RULES = 100_000  # the most rules that may apply to one collection
MAX_REGEXES = 1000
MAX_PINS = 1000
MAX_SYNONYMS = 20  # the most texts in one synonym rule

_DEFAULTS = {field.name: field.default for kind in KINDS.values() for field in fields(kind)}

AnyRule = TypeVar("AnyRule", bound=Rule)


def rule_from(action: Action, **given: Any) -> Rule:
    """Make a rule of the kind that `action` names, from the fields in `given`.

    Raise `ForetypeError` if a field doesn't belong to this kind of rule, unless the field has its default value.
    """
    kind = KINDS[action]
    for name, value in given.items():
        if name not in kind.__struct_fields__ and value not in (None, _DEFAULTS[name]):
            raise ForetypeError(f"A rule to {action} takes no {name}.")
    return kind(**{name: value for name, value in given.items() if name in kind.__struct_fields__})


def checked(rule: AnyRule) -> AnyRule:
    """Return the rule in the form in which it is stored. Raise `ForetypeError` if it can't be used."""
    _check_storable(rule.text)
    if isinstance(rule, Block) and rule.mode == "regex":
        from foretype.rules.patterns import check_pattern

        check_pattern(rule.text)
        return rule
    _check_typable(rule.text or " ")
    if isinstance(rule, Boost) and not 0 <= rule.factor <= 1e9:
        raise ForetypeError("A boost's factor is a number from 0 to a billion: 2 doubles the score, and 0.5 halves it.")
    if isinstance(rule, Pin):
        _check_pin(rule)
        return replace(rule, text=display(rule.text), typed=rule.typed and display(rule.typed))
    if isinstance(rule, Synonym | Apart):
        return replace(rule, text=display(rule.text), others=_checked_others(rule))
    if isinstance(rule, Redirect):
        _check_times(rule)
        if not is_safe_link(url := (rule.url or "").strip()) or url.startswith("www."):
            raise ForetypeError(
                f"A redirect needs an http, https or relative link, such as /help, of up to "
                f"{MAX_URL_LENGTH:,} characters."
            )
        return replace(rule, text=display(rule.text), url=url)
    return replace(rule, text=display(rule.text))


def check_room(every: Sequence[Rule]) -> None:
    """Raise `ForetypeError` if a collection's rules are over the limit for rules, regexes or pins."""
    for count, most, kind in (
        (len(every), MAX_RULES, "rules"),
        (sum(isinstance(rule, Block) and rule.mode == "regex" for rule in every), MAX_REGEXES, "regexes"),
        (sum(isinstance(rule, Pin) for rule in every), MAX_PINS, "pins"),
    ):
        if count > most:
            raise ForetypeError(f"That would make {count:,} {kind}, and a collection has at most {most:,}.")


def _check_pin(pin: Pin) -> None:
    _check_storable(pin.typed or "")
    _check_storable(pin.category or "")
    _check_storable(pin.url or "", MAX_URL_LENGTH)
    if pin.url and not is_safe_link(pin.url.strip()):
        raise ForetypeError("A pin's link must be http, https or relative, such as /sale.")
    if typed := display(pin.typed or ""):
        _check_typable(typed)
    if not 1 <= pin.position <= 1000:
        raise ForetypeError("A pin's position must be from 1, which is the top of the list, to 1,000.")
    _check_times(pin)


def _check_times(rule: Pin | Redirect) -> None:
    if not all(each is None or EARLIEST < each < 1e11 for each in (rule.start, rule.end)):
        raise ForetypeError(f"A {rule.action}'s times must be between the years 1980 and 5000.")
    if rule.end is not None and rule.end < time.time():
        raise ForetypeError(
            f"The {rule.action} would end at {shown(rule.end)} UTC, which is in the past. A time with no zone is taken "
            "as UTC."
        )
    if rule.start is not None and rule.end is not None and rule.end <= rule.start:
        raise ForetypeError(f"A {rule.action} must end after it starts.")


def _checked_others(rule: Synonym | Apart) -> tuple[str, ...]:
    """Return a rule's other texts, tidied and without repeats."""
    name, example = (
        ("A synonym", "fridge and refrigerator")
        if isinstance(rule, Synonym)
        else ("A rule to keep apart", "glass and glasses")
    )
    if len(rule.others) >= MAX_SYNONYMS:
        raise ForetypeError(f"{name} has at most {MAX_SYNONYMS} texts.")
    others: dict[str, str] = {}
    for text in rule.others:
        _check_storable(text)
        _check_typable(text or " ")
        others.setdefault(identity(text), display(text))
    others.pop(identity(rule.text), None)
    if not others:
        raise ForetypeError(f"{name} needs at least two different texts, such as {example}.")
    return tuple(others.values())


def _check_storable(text: str, longest: int = MAX_TEXT_LENGTH) -> None:
    if len(text) > longest:
        raise ForetypeError(
            f"A rule's text is at most {MAX_TEXT_LENGTH} characters, and its URL at most {MAX_URL_LENGTH:,}."
        )
    if text != text.encode(errors="replace").decode():
        raise ForetypeError("The rule's text is not valid Unicode.")


def _check_typable(text: str) -> None:
    if not key(text):
        raise ForetypeError(f"{text!r} has no letter or digit. To block punctuation, use a regex.")
