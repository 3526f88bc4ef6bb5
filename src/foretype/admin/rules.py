"""Routes for rules, for the review queue, and for explaining why a phrase is or is not suggested."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Body, HTTPException, Query
from msgspec.structs import asdict
from pydantic import BaseModel, ConfigDict, Field

from foretype.admin.context import Collection, Text
from foretype.common import times
from foretype.errors import ForetypeError
from foretype.operations import review, rules
from foretype.reports import explain
from foretype.reports.explain_product import explain_product
from foretype.reports.preview import Preview, preview
from foretype.rules.checks import rule_from
from foretype.rules.rule import EVERY_COLLECTION, Action, Block, Mode, Rule

router = APIRouter(prefix="/api/v1", tags=["rules"])


class NewRule(BaseModel):
    """A rule to add. `action` is the kind of rule, and `text` is the term or phrase that it applies to.

    Only pins use `category`. Pins and redirects use `url`, `start` and `end`.
    """

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    action: Action
    text: Text
    mode: Mode = Field("word", description="For a block: how `text` must match a phrase.")
    factor: float = Field(1, description="For a boost: the number to multiply the phrase's score by.")
    typed: Text | None = Field(
        None,
        description="For a pin: show it while this text is being typed. An empty string means the empty search box, "
        "and null means any input that matches `text`.",
    )
    position: int = Field(1, description="For a pin: its position in the list, counting from 1.")
    others: tuple[Text, ...] = Field(
        (),
        description="For a synonym: the texts that mean the same as `text`. For apart: the phrases that must not be "
        "merged with it.",
    )
    one_way: bool = Field(False, description="For a synonym: typing `text` finds the others, but not the reverse.")
    category: Text | None = None
    url: Text | None = None
    start: datetime | None = None
    end: datetime | None = None

    def rule(self) -> Rule:
        moments: dict[str, Any] = {
            name: each and times.seconds_of(each) for name, each in (("start", self.start), ("end", self.end))
        }
        return rule_from(**self.model_dump() | moments)


class StoredRule(NewRule):
    """A rule that has been saved. `every_collection` is true if it applies to all collections."""

    id: int
    every_collection: bool

    @classmethod
    def of(cls, rule: Rule, **more: Any) -> Self:
        fields = asdict(rule)
        fields |= {name: times.moment_of(fields[name]) for name in ("start", "end") if fields.get(name)}
        return cls(action=rule.action, every_collection=fields.pop("collection") == EVERY_COLLECTION, **fields, **more)


class ChangedRule(StoredRule):
    """A rule that has just been added or removed."""

    cautions: list[str] = Field(description="Reasons why visitors may not see the change, or not yet.")


class Decision(BaseModel):
    """The owner's verdict on some phrases in review."""

    phrases: list[Text] = Field(min_length=1, max_length=10_000)
    verdict: Literal["approve", "reject"]


@dataclass
class Decided:
    """The number of phrases that were given a verdict."""

    decided: int
    cautions: list[str]  # the reasons why visitors won't see the verdict's effect


class RuleIds(BaseModel):
    """The ids of some rules."""

    ids: set[int] = Field(min_length=1)


SomeRules = Annotated[NewRule | list[NewRule], Body()]


@router.get("/rules")
def list_rules(workspace: Collection) -> list[StoredRule]:
    return list(map(StoredRule.of, rules.listed(workspace)))


@router.post("/rules")
def add_rules(workspace: Collection, body: SomeRules, every_collection: bool = False) -> list[ChangedRule]:
    """Add one rule or a list of rules, and publish them. The reply leaves out any rule that was already in force."""
    new = rules.add(workspace, _rules(body), everywhere=every_collection)
    return [ChangedRule.of(each.rule, cautions=each.cautions) for each in new]


@router.post("/rules/preview")
def preview_rules(
    workspace: Collection,
    body: SomeRules,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    every_collection: bool = False,
) -> Preview:
    """Return the phrases that these blocks would remove, most popular first. Nothing is saved."""
    blocks = [rule for rule in _rules(body) if isinstance(rule, Block)]
    if blocks != _rules(body):
        raise ForetypeError("Only blocks can be previewed.")
    return preview(workspace, blocks, limit, everywhere=every_collection)


@router.post("/rules/remove")
def remove_rules(workspace: Collection, body: RuleIds) -> list[ChangedRule]:
    """Remove several rules at once, and return those that existed."""
    gone = rules.remove(workspace, lambda rule: rule.id in body.ids)
    return [ChangedRule.of(each.rule, cautions=each.cautions) for each in gone]


@router.delete("/rules/{id}")
def remove_rule(workspace: Collection, id: int) -> ChangedRule:
    for gone in rules.remove(workspace, lambda rule: rule.id == id):
        return ChangedRule.of(gone.rule, cautions=gone.cautions)
    raise HTTPException(404, f"There is no rule {id} for this collection.")


@router.get("/review")
def list_waiting(
    workspace: Collection,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
    offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
) -> list[review.Waiting]:
    """List one page of the phrases that wait for review.

    Proposals come first, starting with the most searched, and flagged phrases follow. `/status` gives the total.
    """
    return review.waiting(workspace)[offset : offset + limit]


@router.get("/review/decided")
def list_verdicts(workspace: Collection) -> list[review.Verdict]:
    """List the verdicts that have been given. To reverse one, give the other verdict."""
    return review.decided(workspace)


@router.post("/review")
def decide(workspace: Collection, body: Decision) -> Decided:
    """Approve or reject phrases.

    A phrase need not be waiting for review. Its verdict is saved anyway, and applies if it comes up for review later.
    """
    return Decided(len(body.phrases), review.decide(workspace, body.phrases, approved=body.verdict == "approve"))


@router.get("/explain")
def explain_listing(
    workspace: Collection,
    phrase: str | None = None,
    product: str | None = None,
    q: str = "",
    category: str | None = None,
) -> explain.Explanation:
    """Explain why `phrase`, or the product whose id is `product`, is or is not listed when `q` is typed."""
    if product is not None and phrase is None:
        return explain_product(workspace, q, product, category)
    if phrase is None or product is not None:
        raise ForetypeError("Give either phrase or product.")
    return explain.explain(workspace, q, phrase, category)


def _rules(body: NewRule | list[NewRule]) -> list[Rule]:
    return [each.rule() for each in (body if isinstance(body, list) else [body])]
