"""The reasons why visitors won't see a change to a rule, or not yet. The commands and the console both show them."""

import time
from collections.abc import Iterator

from foretype.building import pending
from foretype.common.times import shown
from foretype.repository.manifest import Manifest
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import Allow, Apart, Block, Boost, Pin, Redirect, Rule, Spell, Synonym
from foretype.rules.wording import describe
from foretype.suggest.request import Request
from foretype.text import identity


def of_added(rule: Rule, blocklist: Blocklist, manifest: Manifest, max_limit: int) -> list[str]:
    return [*_conflicts(rule, blocklist), *_conditions(rule, max_limit), *_delays(rule, manifest, Allow)]


def of_removed(rule: Rule, blocklist: Blocklist, manifest: Manifest) -> list[str]:
    is_term = isinstance(rule, Block) and rule.mode != "regex"
    other = blocklist.blocking(identity(rule.text)) if is_term else None
    still = [f"{rule.text!r} is still blocked by rule {other.id}: {describe(other)}."] if other else []
    return [*still, *_delays(rule, manifest, Block)]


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


def _conditions(rule: Rule, max_limit: int) -> Iterator[str]:
    """Yield the reasons why a pin or a redirect doesn't apply to the search box's usual request now."""
    if isinstance(rule, Pin | Redirect) and rule.start and rule.start > time.time():
        yield f"The {rule.action} has no effect until {shown(rule.start)} UTC."
    if isinstance(rule, Pin) and rule.position > (usual := min(Request("").limit, max_limit)):
        unless = "" if rule.position > max_limit else ", unless a page asks for a longer one"
        yield f"A list has {usual} suggestions, so a pin at {rule.position} is not shown{unless}."
    if isinstance(rule, Pin) and rule.category:
        yield f"The pin is shown only where a page asks for the category {rule.category!r}."


def _delays(rule: Rule, manifest: Manifest, loosening: type[Rule]) -> Iterator[str]:
    """Yield the reasons why a change to a rule won't show yet.

    `loosening` is `Allow` when rules are being added, and `Block` when rules are being removed. Either change can bring
    back phrases that the base left out, so it shows only once a new base is served.
    """
    if isinstance(rule, loosening):
        yield from pending.cautions(manifest)
    elif isinstance(rule, Boost | Spell | Apart) and manifest.held:
        yield pending.HELD
