"""Leaving out the scored phrases that are blocked or flagged. Local builds and builds on Spark both use this."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from foretype.index import Phrase
from foretype.index.sharding import Ranked
from foretype.learn.scoring import Standing, owned_accents
from foretype.rules.blocklist import Blocklist
from foretype.rules.disguises import Disguises, Likeness, disguised, scores_by_term

# A base lists its blocked phrases if there are at most this many, so that an unblock needs no new base (see
# `shortcut`). A higher limit makes the base's files larger.
MOST_LISTED = 20_000

# A function that runs the policy classifier. It takes a mapping from identity to phrase, and returns a mapping from the
# identity of each flagged phrase to the reason.
Flag = Callable[[Mapping[str, Phrase]], Mapping[str, str]]


@dataclass
class Omissions:
    """A record of the phrases that a build left out. Each part gets its own record, and `add` combines them."""

    held_back: Counter[Standing] = field(default_factory=Counter)  # maps each reason to a number of phrases
    # This maps the identity of each flagged phrase to its text and the classifier's reason.
    flagged: dict[str, tuple[str, str]] = field(default_factory=dict)
    # The identities of the blocked or flagged phrases that have Vietnamese accents and came from an import or the
    # catalogue. A search typed without accents, such as "ao thun", counts towards the accented phrase "áo thun". If "áo
    # thun" is blocked, it is not in the base, so the fresh index needs this list to know of it. Otherwise "ao thun"
    # would become a phrase of its own.
    left_out: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)  # the identities of the first `MOST_LISTED` blocked phrases
    blocked_count: int = 0
    blocked_scores: dict[str, float] = field(default_factory=dict)  # from `disguises.scores_by_term`
    # The searches that may be a blocked term in disguise, each with whether `held_back` would count it. That can't be
    # decided until every part has added to `blocked_scores`.
    suspects: list[tuple[Ranked, tuple[Likeness, ...], bool]] = field(default_factory=list)

    def add(self, other: "Omissions") -> None:
        self.held_back += other.held_back
        self.blocked_count += other.blocked_count
        self.flagged |= other.flagged
        self.left_out += other.left_out
        self.blocked += other.blocked[: MOST_LISTED - len(self.blocked)]
        self.blocked_scores = scores_by_term([*self.blocked_scores.items(), *other.blocked_scores.items()])
        self.suspects += other.suspects

    def release(self) -> list[Ranked]:
        """Count the suspects that are disguises as blocked, and return the others, which are to be published."""
        released, blocked = [], Omissions()
        for ranked, likenesses, is_counted in self.suspects:
            if disguised(likenesses, ranked[2].weight, self.blocked_scores):
                blocked.blocked.append(ranked[1])
                blocked.blocked_count += 1
                blocked.held_back[Standing.BLOCKED] += is_counted
            else:
                released.append(ranked)
        self.add(blocked)
        return released


def screen(
    phrases: dict[str, Phrase],
    blocklist: Blocklist,
    flag: Flag,
    language: str | None,
    is_counted: Callable[[str], bool] = bool,
) -> tuple[list[Ranked], Omissions]:
    """Return the phrases to publish, and a record of the rest. Blocked phrases are deleted from `phrases`.

    `Omissions.held_back` counts only the identities for which `is_counted` is true.
    """
    rules = {} if blocklist.is_empty else {each: rule for each in phrases if (rule := blocklist.blocking(each))}
    blocked = {each: phrases.pop(each) for each in rules}
    reasons, suspected = flag(phrases), Disguises(blocklist, language).suspected
    ranked, suspects = [], []
    for each, phrase in phrases.items():
        if each in reasons:
            continue
        if not blocklist.is_empty and (likenesses := suspected(each, phrase)):
            suspects.append(((-phrase.weight, each, phrase), likenesses, is_counted(each)))
        else:
            ranked.append((-phrase.weight, each, phrase))
    return ranked, Omissions(
        Counter({Standing.BLOCKED: sum(map(is_counted, blocked)), Standing.WAITING: sum(map(is_counted, reasons))}),
        {each: (phrases[each].text, reason) for each, reason in reasons.items()},
        owned_accents(blocked | {each: phrases[each] for each in reasons}, language),
        list(blocked)[:MOST_LISTED],
        len(blocked),
        scores_by_term((rule.text, blocked[each].weight) for each, rule in rules.items()),
        suspects,
    )
