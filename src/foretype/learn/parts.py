"""Scores a collection one part at a time, so that no step needs all of the collection in memory.

A part is all that the store has about a range of keys. The steps are the same on one machine and on Spark. First
`Learner.weigh` measures the demand in each part. Then `scoring.set_scale` uses the highest demand in any part to decide
how demand converts into scores. Finally `Learner.score` scores the phrases in each part.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from foretype.common.times import DAY_SECONDS
from foretype.index import Phrase
from foretype.learn.scoring import AccentRestorer, Decisions, Judge, Scale, Searched, Standing
from foretype.learn.searches.clock import Clock
from foretype.learn.searches.demand import Floor, measure
from foretype.store.searches import SearchRow

# A search is deleted this long after it was stored, if its phrase is under the floor, is in review, was rejected, or
# has a demand of 0.
UNPROVEN_SECONDS = 30 * DAY_SECONDS
# A part holds about this many phrases and rows of searches, in total. Larger parts mean fewer steps, but need more
# memory.
PART_SIZE = 50_000
# A row of searches counts as 1 towards `PART_SIZE`, plus 1 for every this many bytes in its sketch.
_SKETCH_BYTES_A_PHRASE = 512
_UNPROVEN = (Standing.UNDER_FLOOR, Standing.WAITING, Standing.DOUBTFUL, Standing.REJECTED)

# A *fact* is one input to scoring: an imported phrase, a phrase from the catalogue (`LISTED`), or a row of searches.
IMPORTED, LISTED, SEARCHED = range(3)
Fact = tuple[str, int, str, Any]  # (key, one of the three constants above, identity, `Phrase` or `SearchRow`)


@dataclass
class Part:
    """The phrases in one range of keys, with their measured demand. Each dictionary is indexed by identity."""

    imported: dict[str, Phrase] = field(default_factory=dict)
    catalogue: dict[str, Phrase] = field(default_factory=dict)
    shown: dict[str, Searched] = field(default_factory=dict)  # the searched phrases that will be shown
    waiting: dict[str, Searched] = field(default_factory=dict)  # phrases that need a trusted text to vouch for them
    # This maps each phrase that looks private or unsafe to its demand. Such a phrase needs the owner's approval.
    doubtful: dict[str, float] = field(default_factory=dict)
    held_back: Counter[Standing] = field(default_factory=Counter)  # counts the phrases held back, by reason
    # This lists the key and identity of each phrase whose old searches are due for deletion (see `UNPROVEN_SECONDS`).
    expired: list[tuple[str, str]] = field(default_factory=list)

    def top_demand(self) -> float:
        return max((each.score for each in self.shown.values()), default=0)

    def trusted(self) -> Iterator[str]:
        """Yield the identities of the part's trusted phrases, which can vouch for phrases from browsers."""
        return chain(self.imported, self.catalogue, (ident for ident, each in self.shown.items() if each.trusted))


@dataclass(frozen=True)
class Learner:
    """Measures demand and computes scores for one collection. It doesn't use the store, so it can run on Spark."""

    floor: Floor
    decisions: Decisions
    clock: Clock
    language: str | None
    is_counted: Callable[[str], bool] = bool  # whether `Part.held_back` counts an identity. By default it counts all.

    def weigh(self, facts: Iterable[Fact]) -> Iterator[Part]:
        """Group phrases and rows of searches into parts, measure the demand for each phrase, and yield the parts.

        `facts` must be sorted by key, with each key's rows of searches oldest first.
        """
        part, rows, size, last = Part(), list[SearchRow](), 0, ""
        for key, kind, ident, value in facts:
            if size >= PART_SIZE and key != last:
                yield self._weighed(part, rows)
                part, rows, size = Part(), [], 0
            if kind == SEARCHED:
                rows.append(value)
                size += len(value.sketch) // _SKETCH_BYTES_A_PHRASE
            else:
                (part.imported if kind == IMPORTED else part.catalogue)[ident] = value
            size, last = size + 1, key
        yield self._weighed(part, rows)

    def score(self, part: Part, scale: Scale) -> dict[str, Phrase]:
        """Return a dict from identity to scored phrase, for each of the part's phrases that is shown."""
        judge = self._judge(part)
        adjusted = part.imported.keys() & {*self.decisions.boosts, *self.decisions.spellings}
        changed = chain(part.catalogue, part.shown, adjusted)
        return part.imported | {ident: judge.phrase(ident, scale, part.shown.get(ident)) for ident in changed}

    def _weighed(self, part: Part, rows: list[SearchRow]) -> Part:
        judge, stale = self._judge(part), time.time() - UNPROVEN_SECONDS
        restorer = AccentRestorer(judge) if self.language == "vi" and rows else None
        for demand in measure(rows, self.clock, self.floor, restorer):
            standing = judge.standing(demand)
            if standing not in (Standing.SHOWN, Standing.WAITING):
                part.held_back[standing] += self.is_counted(demand.identity)
            elif searched := judge.searched(demand, self.clock):
                (part.shown if standing is Standing.SHOWN else part.waiting)[demand.identity] = searched
            if standing is Standing.DOUBTFUL:
                part.doubtful[demand.identity] = demand.score
            if standing in _UNPROVEN or not demand.score:
                part.expired += {(row.key, row.identity) for row in demand.rows if row.arrived < stale}
        return part

    def _judge(self, part: Part) -> Judge:
        return Judge(self.floor, part.imported, part.catalogue, self.decisions)
