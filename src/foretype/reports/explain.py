"""Explaining why a phrase is, or is not, suggested for some input."""

from dataclasses import dataclass, field, replace
from typing import Literal

from foretype.building.policy import UNCLASSIFIED
from foretype.building.rescoring import look_at
from foretype.errors import ForetypeError
from foretype.events.personal import is_personal
from foretype.index.phrases import MAX_TYPED_LENGTH
from foretype.learn.fresh import Outcome
from foretype.learn.scoring import Standing
from foretype.learn.view import read_view
from foretype.operations import review
from foretype.repository.follower import Served, open_served
from foretype.rules.disguises import Disguises
from foretype.rules.wording import describe
from foretype.shards.opening import suggester_for
from foretype.store import erasures, flags, verdicts
from foretype.store.workspace import Workspace
from foretype.suggest.pipeline import Suggester
from foretype.suggest.request import Request
from foretype.text import display, identity, key

DEEPEST_RANK = 10_000  # how far down the list to look for the phrase; looking further is slower

Reason = Literal[
    "suggested", "outranked", "blocked", "no match", "too short", "other category", "under the floor", "no results",
    "personal data", "merged", "waiting for review", "rejected", "not published", "pin not in force",
    "removed", "unknown", "products gone", "out of stock", "hidden", "deleted",
]  # fmt: skip


@dataclass
class Explanation:
    """Why a phrase is or is not suggested: a fixed `reason` for programs, and a `message` for people."""

    reason: Reason
    message: str
    rank: int | None = None
    match: str | None = None
    score: float | None = None
    # This maps the name of each component of the score to its amount. The amounts are computed from the store, so they
    # may include changes that are not served yet.
    parts: dict[str, float] = field(default_factory=dict)
    outranked_by: list[str] = field(default_factory=list)
    rule: int | None = None  # the id of the block or pin that is responsible
    identity: str = ""


def explain(workspace: Workspace, typed: str, phrase: str, category: str | None = None) -> Explanation:
    return replace(_explain(workspace, typed, phrase, category), identity=identity(phrase))


def _explain(workspace: Workspace, typed: str, phrase: str, category: str | None) -> Explanation:
    served, ident = open_served(workspace.repository, workspace.collection), identity(phrase)
    if served is None or not key(ident) or len(phrase) > 1000 or len(typed) > MAX_TYPED_LENGTH:
        raise ForetypeError(
            f"Give an input of up to {MAX_TYPED_LENGTH} characters, and a phrase of up to 1,000 that has a letter or "
            "digit. The collection must have been published."
        )
    suggester = suggester_for(served, workspace.settings.min_chars)
    if rule := suggester.source.blocklist.blocking(ident):
        return Explanation("blocked", f"It is blocked by rule {rule.id}: {describe(rule)}.", rule=rule.id)

    with workspace.store.reading() as connection:
        view = read_view(connection, workspace.collection)
        outcome = look_at(workspace, view, [(key(ident), ident)])[ident]
        is_removed = erasures.erased(connection, workspace.collection).has_phrase(ident)
        flagged = flags.reasons(connection, workspace.collection).get(ident)
        approved = verdicts.read(connection, workspace.collection).get(ident)

    indexed = (served.fresh.get(ident) if served.fresh else None) or (outcome.phrase and outcome.in_base)
    merged, listed_score = (indexed.merged, indexed.score) if indexed else (None, 0)
    if placed := _placing(suggester, Request(typed, workspace.settings.max_limit, category), ident):
        placed.parts = outcome.parts
        if merged and merged.others:
            placed.message += f" It also stands for {', '.join(map(repr, merged.others))}."
            placed.parts = outcome.parts | {"variants": listed_score - merged.weight}
        return placed
    if merged and identity(merged.family) != ident:
        message = (
            f"It is a variant of {merged.family!r}, which is shown in its place with the demand of both. "
            "`foretype apart` can separate them."
        )
        return Explanation("merged", message, parts=outcome.parts)
    pins = [pin for pin in served.rules.pins if identity(pin.text) == ident]
    if pins and outcome.phrase is None:
        message = f"It is only a pin, and doesn't apply to this input now: {'; '.join(map(describe, pins))}."
        return Explanation("pin not in force", message, rule=pins[0].id)
    if is_removed:
        return Explanation("removed", "It was removed, and stays out until `foretype edit` adds it again.")
    if flagged and approved is False:
        return Explanation("rejected", f"The policy classifier flagged it ({flagged[1]}), and it was rejected.")
    if flagged:
        cause = flagged[1] if flagged[1] == UNCLASSIFIED else f"the policy classifier flagged it ({flagged[1]})"
        return Explanation("waiting for review", f"It waits for review, because {cause}. See `foretype approve`.")
    if outcome.phrase is None:
        return _not_a_phrase(workspace, ident, outcome)
    catalogue, listed = suggester.source.catalogue, suggester.source.look_up(phrase)
    likenesses = Disguises(suggester.source.blocklist, served.base.language).suspected(ident, outcome.phrase)
    if likenesses and not listed:
        rule = likenesses[0].rule
        message = (
            f"It is a rarer spelling of what rule {rule.id} blocks: {describe(rule)}. An allow rule can exempt it."
        )
        return Explanation("blocked", message, rule=rule.id)
    if catalogue and listed and not catalogue.is_sold(listed):
        message = (
            "The products that it leads to are all sold out, hidden, deleted or blocked. It is suggested again when "
            "one of them is back on sale."
        )
        return Explanation("products gone", message, parts=outcome.parts)
    if not key(typed) and getattr(outcome.phrase, "source", "") == "browsers" and not approved:
        message = (
            "Only browsers have searched for it, so it is not in the empty box. `foretype approve` can allow that."
        )
        return Explanation("waiting for review", message, parts=outcome.parts)
    return _not_matched(workspace, served, typed, ident, category, outcome)


def _placing(suggester: Suggester, request: Request, ident: str) -> Explanation | None:
    """Explain where the phrase ranks for this request. Return None if it is not among the first `DEEPEST_RANK`."""
    limit, shown = request.limit, suggester.suggest(request).suggestions
    for listed in (shown, suggester.suggest(Request(request.typed, DEEPEST_RANK, request.category)).suggestions):
        for rank, each in enumerate(listed, 1):
            if identity(each.text) != ident:
                continue
            if each.match == "composed" and listed is shown:
                return Explanation("suggested", f"It is suggested at {rank}, composed from products.", rank, each.match)
            how = "pinned" if each.source == "pin" else f"a {each.match} match"
            if listed is shown:
                return Explanation("suggested", f"It is suggested at {rank}, as {how}.", rank, each.match, each.score)
            last = f"{shown[-1].text!r}, a {shown[-1].match} match scoring {shown[-1].score:.6g}"
            message = f"It comes at {rank:,}, as {how} scoring {each.score:.6g}. The list ends at {limit}, with {last}."
            return Explanation("outranked", message, rank, each.match, each.score, {}, [one.text for one in shown])
    return None


def _not_a_phrase(workspace: Workspace, ident: str, outcome: Outcome) -> Explanation:
    """Explain why this phrase is not shown for any input: for example, it is under the floor, or unknown."""
    demand, settings = outcome.demand, workspace.settings
    if demand is None and is_personal(ident):
        return Explanation(
            "personal data", "It looks like personal data, so its searches are dropped and never stored."
        )
    if demand is None:
        return Explanation("unknown", "It was not imported or made from a product, and no search for it is stored.")
    if outcome.standing is Standing.MERGED:
        return Explanation("merged", f"Its searches count towards {demand.merged_into!r}.")
    if outcome.standing is Standing.NO_RESULTS:
        return Explanation("no results", "Searches for it usually have no results.")
    if outcome.standing is Standing.WAITING:
        message = "Only browsers have sent it, and no trusted phrase or title vouches for it. See `foretype approve`."
        return Explanation("waiting for review", message)
    if outcome.standing is Standing.DOUBTFUL:
        message = f"It waits for review, because {review.reason(ident, outcome)}. See `foretype approve`."
        return Explanation("waiting for review", message)
    if outcome.standing is Standing.REJECTED:
        return Explanation("rejected", "It was rejected in review. `foretype approve` can reverse that.")
    return Explanation(
        "under the floor",
        f"It is under the floor. Within the window it has {demand.people} of {settings.min_people} people, "
        f"{demand.unnamed:.0f} of {settings.min_searches} searches with no user id, and {demand.visitors} of "
        f"{settings.min_people} browsers.",
    )


def _not_matched(
    workspace: Workspace, served: Served, typed: str, ident: str, category: str | None, outcome: Outcome
) -> Explanation:
    """Explain why a phrase that may be shown is missing from the list for this input.

    The phrase may be unpublished, in another category, not a match, or outranked. Or the input may be too short.
    """

    def in_index(input: str, within: str | None) -> bool:
        indexes = [index for index in (served.base, served.fresh) if index]
        return any(
            index.suggest(input, 1, within, accept=lambda each: identity(each.text) == ident) for index in indexes
        )

    if outcome.in_base is None and not (served.fresh and served.fresh.get(ident)):
        return Explanation("not published", "It is in the store, but not in what is served. Run `foretype build`.")
    if category and not in_index(ident[:MAX_TYPED_LENGTH], category):
        return Explanation("other category", f"It is not in the category {display(category)!r}.")
    if not in_index(typed, category):
        limit = ", in the shards that cover that input" if served.snapshot.shards else ""
        return Explanation("no match", f"It doesn't match that input, in any tier{limit}.", parts=outcome.parts)
    request = Request(typed, workspace.settings.max_limit, category)
    found = suggester_for(served, workspace.settings.min_chars).suggest(request).suggestions
    if not found:
        return Explanation("too short", f"The input is shorter than min_chars, {workspace.settings.min_chars}.")
    deep = len(suggester_for(served, 1).suggest(Request(typed, DEEPEST_RANK, category)).suggestions) == DEEPEST_RANK
    message = (
        f"Over {DEEPEST_RANK:,} phrases come before it."
        if deep
        else "It matches only inside a word or with a correction, and the input has closer matches."
    )
    return Explanation("outranked", message, parts=outcome.parts, outranked_by=[each.text for each in found])
