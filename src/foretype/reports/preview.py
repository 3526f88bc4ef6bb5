"""Previewing a block, by finding which of the served phrases it would remove."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from foretype.building.rule_sets import rule_set
from foretype.index import Suggestion
from foretype.learn.catalogue.listings import listings
from foretype.operations import rules
from foretype.repository.follower import open_served
from foretype.rules.blocklist import Blocklist
from foretype.rules.checks import checked
from foretype.rules.rule import Allow, Block, Pin, Rule
from foretype.store.products import batches
from foretype.store.workspace import Workspace
from foretype.text import identity

# `removed_by` checks only collections of up to this many phrases. Checking more would slow the `block` command.
QUICK_UP_TO = 100_000

_Blocking = Callable[[str], Block | None]


@dataclass(frozen=True)
class Cause:
    """The term that would remove a phrase, and the collection that has the phrase."""

    term: str
    collection: str


@dataclass(frozen=True)
class Preview:
    """How many phrases some blocks would remove, and the (text, score) of the best of those phrases."""

    total: int
    removed: list[tuple[str, float]]
    causes: list[Cause]  # one for each item of `removed`
    products: int  # how many products that are on sale the blocks would remove too


def preview(workspace: Workspace, blocks: Sequence[Block], count: int, *, everywhere: bool = False) -> Preview:
    """Return how many phrases these blocks would remove, and the best `count` of those phrases.

    Phrases that an existing rule already blocks are not counted. The blocks are not saved.
    """
    found, products = [], 0
    for name in workspace.repository.collections() if everywhere else [workspace.collection]:
        its = replace(workspace, collection=name)
        found += [(text, score, Cause(term, name)) for text, score, term in _removed(its, blocks, rules.listed(its))]
        products += _products_removed(its, blocks)
    best = sorted(found, key=lambda each: -each[1])[:count]
    return Preview(len(found), [each[:2] for each in best], [each[2] for each in best], products)


def removed_by(workspace: Workspace, new: Block) -> list[str] | None:
    """Return the texts that a new block has just removed, best first.

    Return None if the collection is too large to check quickly, or if nothing is served.
    """
    served = workspace.repository.manifest(workspace.collection).served
    if served is None or served.phrases > QUICK_UP_TO:
        return None
    return [text for text, *_ in _removed(workspace, [new], [rule for rule in rules.listed(workspace) if rule != new])]


def _removed(workspace: Workspace, blocks: Sequence[Block], existing: Sequence[Rule]) -> list[tuple[str, float, str]]:
    """Return the text and score of each phrase that `blocks` remove, with the term that matches it."""
    before, after = _before_and_after(blocks, existing)

    def is_removed(phrase: Suggestion | Pin) -> bool:
        return after(ident := identity(phrase.text)) is not None and before(ident) is None

    served = open_served(workspace.repository, workspace.collection)
    if served is None:
        return []
    masked = served.masked_texts()
    removed = [
        *(each for each in served.fresh or () if is_removed(each)),
        *(each for each in served.base if is_removed(each) and each.text not in masked),
    ]
    scores = {each.text: each.score for each in sorted(removed, key=lambda each: -each.score)}
    for rule in existing:
        if isinstance(rule, Pin) and is_removed(rule):
            scores.setdefault(rule.text, 0)
    return [(text, score, block.text) for text, score in scores.items() if (block := after(identity(text)))]


def _products_removed(workspace: Workspace, blocks: Sequence[Block]) -> int:
    before, after = _before_and_after(blocks, rules.listed(workspace))
    with workspace.store.reading() as connection:
        texts = (
            [identity(text) for text in (each.product.title, each.product.brand) if text]
            for each, is_on_sale in listings(connection, batches(connection, workspace.collection))
            if is_on_sale
        )
        return sum(any(map(after, each)) and not any(map(before, each)) for each in texts)


def _before_and_after(blocks: Sequence[Block], existing: Sequence[Rule]) -> tuple[_Blocking, _Blocking]:
    """Return the tests of whether an identity is blocked already, and of whether the new blocks match it."""
    allows = [rule for rule in existing if isinstance(rule, Allow)]
    before = Blocklist(rule_set([rule for rule in existing if isinstance(rule, Block | Allow)]))
    return before.blocking, Blocklist(rule_set([*allows, *map(checked, blocks)])).blocking
