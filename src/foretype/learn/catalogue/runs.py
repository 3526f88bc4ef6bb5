"""Counts the *runs* of terms that titles share, and weighs each by how well it names a thing that is sold."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.index.products.units.clauses import Clauses, Cuts
from foretype.index.products.units.counting import Flags, before
from foretype.index.write.packing import Numbers

Weights = NDArray[np.float64]

SHARED_BY = 3  # a run must occur this many times. A lower number would give more phrases, but more obscure ones.
# The most terms in a run, if names come last and if they come first. In Vietnamese each syllable is a term.
LONGEST_IF_LAST, LONGEST_IF_FIRST = 4, 6
WHOLE_SHARE = 0.5  # a run is whole if a unit may begin and end with it in this share of its occurrences
# A run that starts titles is also complete if this many different terms follow it, and none takes over this share.
# The second share applies if names come first, where other tests keep fragments out.
MANY_BRANCHES, LARGEST_BRANCH = 12, (0.3, 0.6)
# An occurrence counts 1 if it is the product's own name. If names come last, one at the start of a title is a brand or
# a range, and counts `OPENING_WEIGHT`. Any other counts `ELSEWHERE_WEIGHT` if a name may end there, and so does a head
# that is only part of a name, as "top" is of "vanity top".
OPENING_WEIGHT, ELSEWHERE_WEIGHT = 0.5, 0.3
# A run is a phrase only if this share of its occurrences are names, brands or ranges. The second figure is for one
# term.
LEAST_NAMING_SHARE, LEAST_NAMING_SHARE_OF_ONE = 0.05, 0.15
# If names come last, this share of the stretches that end with a run must be names. That leaves out "in Brushed
# Nickel".
LEAST_NAMING_SHARE_OF_ENDS = 0.35
# A *trait* is a unit that names nothing but reads well by itself, such as "stainless steel". It must occur this many
# times, and begin and close in these shares of them. Each occurrence counts `TRAIT_WEIGHT`.
COMMON_TRAIT, TRAIT_BEGINS, TRAIT_CLOSES, TRAIT_WEIGHT = 10, 0.2, 0.4, 0.25
SYLLABLE_WEIGHT = 0.1  # if names come first, a single term may be only a syllable, so its weight is multiplied by this


class Run(NamedTuple):
    """Some terms that several titles have, with their weight as a phrase."""

    terms: list[int]
    weight: float
    places: Numbers  # the entry at which each occurrence starts


class _Occurrences(NamedTuple):
    """Every occurrence of the runs of one length."""

    firsts: Numbers  # the entry at which each starts
    lasts: Numbers
    runs: Numbers  # the number of the run that each is of
    weights: Weights  # the weight of each one's product
    length: int

    def total(self, values: NDArray[Any]) -> Weights:
        """Add up, for each run, the values of its occurrences."""
        return np.bincount(self.runs, values).astype(np.float64)

    def share(self, flags: Flags) -> Weights:
        return self.total(flags) / np.bincount(self.runs)


def shared_runs(clauses: Clauses, cuts: Cuts, weights: Weights) -> Iterator[Run]:
    """Yield the runs that deserve to be phrases. `weights` has the weight of each entry's product."""
    terms, places = clauses.counts.terms, np.flatnonzero(clauses.words)
    longest, weigh = (LONGEST_IF_LAST, _if_last) if clauses.name_comes_last else (LONGEST_IF_FIRST, _if_first)
    numbers = np.zeros(len(places), np.int64)
    for length in range(1, 1 + longest):
        lasts = places + length - 1
        _, numbers, counts = np.unique(numbers << 32 | terms[lasts], return_inverse=True, return_counts=True)
        scores = weigh(clauses, cuts, _Occurrences(places, lasts, numbers, weights[places], length))
        order, ends = np.argsort(numbers, kind="stable"), np.cumsum(counts)
        for run in np.flatnonzero(scores * (counts >= SHARED_BY)):
            its = places[order[ends[run] - counts[run] : ends[run]]]
            yield Run(terms[its[0] : its[0] + length].tolist(), float(scores[run]), its)
        goes_on = (counts[numbers] >= SHARED_BY) & ~clauses.lasts[lasts]
        places, numbers = places[goes_on], numbers[goes_on]


def openings(clauses: Clauses, cuts: Cuts, weights: Weights) -> Weights:
    """Return for each term how likely a search is to start with it, on the same scale as the weights of runs."""
    in_name = np.where(before(cuts.names), ELSEWHERE_WEIGHT, 1)
    shares = np.where(cuts.names, in_name, np.where(clauses.openers, OPENING_WEIGHT, TRAIT_WEIGHT))
    shares *= (cuts.begins | cuts.nouns & cuts.heads) & clauses.name_comes_last
    return np.bincount(clauses.counts.terms, weights * shares).astype(np.float64)


def _if_first(clauses: Clauses, cuts: Cuts, found: _Occurrences) -> Weights:
    """Return each run's weight if names come first, or 0 if it is not to be a phrase."""
    opens, closes = clauses.openers[found.firsts], cuts.closes[found.lasts]
    is_complete = _branches_out(clauses, found, opens) & (found.share(cuts.may_close[found.lasts]) >= WHOLE_SHARE)
    is_complete |= found.share(closes) >= WHOLE_SHARE
    is_name = is_complete & (found.share(cuts.begins[found.firsts]) >= WHOLE_SHARE)
    is_name &= (found.total(opens) > 1) & (found.share(opens) >= LEAST_NAMING_SHARE)
    weights = found.total(np.where(opens, 1, ELSEWHERE_WEIGHT * closes) * found.weights)
    return np.where(is_name, weights * (SYLLABLE_WEIGHT if found.length == 1 else 1), 0)


def _if_last(clauses: Clauses, cuts: Cuts, found: _Occurrences) -> Weights:
    """Return each run's weight if names come last, or 0 if it is not to be a phrase."""
    opens, heads, closes = clauses.openers[found.firsts], cuts.heads[found.lasts], cuts.closes[found.lasts]
    begins, ends = cuts.begins[found.firsts], clauses.lasts[found.lasts]
    is_clear, mostly_begins = found.total(cuts.vague[found.lasts]) == 0, found.share(begins) >= WHOLE_SHARE

    is_name = found.total(heads) >= np.maximum(2, LEAST_NAMING_SHARE_OF_ENDS * found.total(ends))
    if found.length == 1:
        is_name &= is_clear & (found.share(heads) >= LEAST_NAMING_SHARE_OF_ONE)
        heads = heads * np.where(before(cuts.names)[found.firsts] & clauses.is_pair[found.firsts], ELSEWHERE_WEIGHT, 1)
    else:
        # A short name such as "kitchen sink" mostly follows words that are tied to it, but it may stand alone too.
        may_begin = mostly_begins | (found.length == 2) & (found.total(begins) >= SHARED_BY)
        is_name &= may_begin & (found.share(heads) >= LEAST_NAMING_SHARE)
    is_brand = mostly_begins & (found.share(opens) >= WHOLE_SHARE)
    is_brand &= _branches_out(clauses, found, opens) | (found.share(closes | ends) >= WHOLE_SHARE)
    naming = np.maximum(np.maximum(heads, ELSEWHERE_WEIGHT * closes), OPENING_WEIGHT * opens)

    tied = np.cumsum(cuts.tied, dtype=np.int32)
    is_one_unit = tied[found.lasts] - tied[found.firsts] == found.length - 1
    is_trait = is_clear & (np.bincount(found.runs) >= COMMON_TRAIT) & (found.share(opens) < TRAIT_BEGINS)
    is_trait &= (found.share(begins) >= TRAIT_BEGINS) & (found.share(closes & is_one_unit) >= TRAIT_CLOSES)
    as_trait = TRAIT_WEIGHT * found.total(found.weights) * is_trait
    weights: Weights = np.maximum(found.total(naming * found.weights) * (is_name | is_brand), as_trait)
    return weights


def _branches_out(clauses: Clauses, found: _Occurrences, counted: Flags) -> Flags:
    """Return which runs are followed by many different terms, none of which takes over, where they are `counted`."""
    lasts, numbers, runs = found.lasts[counted], found.runs[counted], len(np.bincount(found.runs))
    goes_on = ~clauses.lasts[lasts]
    pairs, counts = np.unique(numbers[goes_on] << 32 | clauses.counts.terms[lasts[goes_on] + 1], return_counts=True)
    largest = np.zeros(runs, np.int64)
    np.maximum.at(largest, pairs >> 32, counts)
    totals = np.bincount(numbers, minlength=runs)
    # A rare run is complete if a different term follows it each time, and its last term occurs nowhere else.
    elsewhere = np.bincount(numbers, clauses.counts.alone[lasts], runs) > totals * totals
    branches = np.bincount(pairs >> 32, minlength=runs) + np.bincount(numbers[~goes_on], minlength=runs)
    is_varied = (branches >= MANY_BRANCHES) & (largest <= LARGEST_BRANCH[not clauses.name_comes_last] * totals)
    return np.asarray(is_varied | ((branches == totals) & ~elsewhere))
