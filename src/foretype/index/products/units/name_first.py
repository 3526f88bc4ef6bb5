"""Cuts titles that start with the product's name, as Vietnamese ones do. A term is then often only a syllable.

A stretch is cut between two terms only where they are less closely tied to each other than to their other neighbours.
So "áo thun | cổ tròn" (T-shirt, round neck) is cut before "cổ", and never after it.
"""

import numpy as np

from foretype.index.products.units.clauses import FIRM_TIE, LOOSE_TIE, Clauses, Cuts
from foretype.index.products.units.counting import after, before

LEAST_ENDS = 0.09  # a suggestion may end with two terms only if they end a clause this often. "Đựng" (holding) doesn't.
PRIOR_ENDS = 0.3  # how often a term is taken to end a clause, until there is evidence
NEARLY = 0.1  # a term may still close if its tie to the next is only this much stronger than its tie to the one before
LONGEST_NAME = 4  # in terms


def cuts(clauses: Clauses) -> Cuts:
    counts, ties, stops = clauses.counts, clauses.ties(), clauses.stops
    tie_after = after(ties)
    # A name seldom ends a clause either, because it starts one. So only what is well into a clause is evidence.
    is_late = ~counts.opens
    for _ in range(LONGEST_NAME - 1):
        is_late = is_late & before(is_late)
    of_term = (counts.of_terms(stops & is_late) + PRIOR_ENDS) / (counts.of_terms(is_late & clauses.words) + 1)
    is_late &= clauses.is_pair
    of_pair = (counts.of_pairs(stops & is_late) + 2 * of_term) / (counts.of_pairs(is_late) + 2)
    ends = np.where(clauses.firsts, of_term, of_pair)

    closes = (ends >= LEAST_ENDS) & ((tie_after < LOOSE_TIE) | (tie_after < np.minimum(ties, FIRM_TIE)))
    closes &= ~clauses.lasts | (counts.of_pairs(stops) > 0)
    begins, closes = clauses.begin_and_close((ties < LOOSE_TIE) | (ties < np.minimum(tie_after, FIRM_TIE)), closes)
    # The name is the first unit, with at least two terms.
    names = clauses.naming_firsts | before(clauses.naming_firsts) & clauses.is_pair
    for _ in range(LONGEST_NAME - 2):
        names |= before(names & ~closes) & clauses.is_pair
    may_close = (np.maximum(of_term, ends) >= LEAST_ENDS / 2) & (tie_after < np.maximum(ties, LOOSE_TIE) + NEARLY)
    none = np.zeros(len(names), bool)
    return Cuts(begins, closes, may_close, clauses.is_pair & ~before(closes), names, none, none, none)
