"""Previewing a block, by finding which of the served phrases it would remove."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from foretype.building.rule_sets import rule_set
from foretype.index import Suggestion
from foretype.learn.catalogue.listings import listings
from foretype.operations import rules
from foretype.repository.follower import open_served
from foretype.rules.blocklist import Blocklist
from foretype.rules.checks import checked
from foretype.rules.disguises import Disguises, disguised, scores_by_term
from foretype.rules.rule import Allow, Block, Pin, Rule
from foretype.store.products import batches
from foretype.store.workspace import Workspace
from foretype.text import identity

# `removed_by` checks only collections of up to this many phrases. Checking more would slow the `block` command.
QUICK_UP_TO = 100_000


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
        removed = _removed(its, blocks, rules.listed(its), with_disguises=True)
        found += [(text, score, Cause(term, name)) for text, score, term in removed]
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


def _removed(
    workspace: Workspace, blocks: Sequence[Block], existing: Sequence[Rule], *, with_disguises: bool = False
) -> list[tuple[str, float, str]]:
    """Return the text and score of each phrase that `blocks` remove, with the term that matches it, best first.

    `with_disguises` adds the rarer spellings of the terms, which the next base would leave out.
    """
    served = open_served(workspace.repository, workspace.collection)
    if served is None:
        return []
    (before, after), masked = _before_and_after(blocks, existing), served.masked_texts()
    disguises, removed, suspects = Disguises(after, served.base.language), [], []
    for each in chain(served.fresh or (), (each for each in served.base if each.text not in masked)):
        rule = after.blocking(ident := identity(each.text))
        likenesses = disguises.suspected(ident, each) if with_disguises and not rule else ()
        if rule and not before.blocking(ident):
            removed.append((each, rule.text))
        elif likenesses and not before.blocking(ident):
            suspects.append((each, likenesses))
    scores = scores_by_term((term, _own_score(each)) for each, term in removed)
    removed += [(each, like[0].rule.text) for each, like in suspects if disguised(like, _own_score(each), scores)]
    found = {each.text: (each.score, term) for each, term in sorted(removed, key=lambda pair: -pair[0].score)}
    for pin in (each for each in existing if isinstance(each, Pin) and before.allows(each.text)):
        if rule := after.blocking(identity(pin.text)):
            found.setdefault(pin.text, (0, rule.text))
    return [(text, *about) for text, about in found.items()]


def _own_score(phrase: Suggestion) -> float:
    return merged.weight if (merged := phrase.merged) else phrase.score


def _products_removed(workspace: Workspace, blocks: Sequence[Block]) -> int:
    before, after = _before_and_after(blocks, rules.listed(workspace))
    with workspace.store.reading() as connection:
        texts = (
            [identity(text) for text in (each.product.title, each.product.brand) if text]
            for each, is_on_sale in listings(connection, batches(connection, workspace.collection))
            if is_on_sale
        )
        return sum(any(map(after.blocking, each)) and not any(map(before.blocking, each)) for each in texts)


def _before_and_after(blocks: Sequence[Block], existing: Sequence[Rule]) -> tuple[Blocklist, Blocklist]:
    """Return the blocklist of the existing rules, and that of the new blocks."""
    allows = [rule for rule in existing if isinstance(rule, Allow)]
    before = Blocklist(rule_set([rule for rule in existing if isinstance(rule, Block | Allow)]))
    return before, Blocklist(rule_set([*allows, *map(checked, blocks)]))
