"""Cuts titles whose first clause ends with the product's name, as in English. The name's last term is its *head*."""

import numpy as np

from foretype.index.products.units.clauses import FIRM_TIE, LOOSE_TIE, Clauses, Cuts
from foretype.index.products.units.counting import Flags, Shares, after, before
from foretype.index.products.units.filler import COMMON
from foretype.text.inflection import stem

FREQUENT = 10  # statistics about a term, or a pair of terms, are trusted once it occurs this many times
# A unit may begin with two terms only if this share of their occurrences, or this many, start something.
LEAST_STARTS, ENOUGH_STARTS = 0.1, 4
ENOUGH_KINDS = 2.5  # or if they follow this many different terms. "Load washer" follows only "top" and "front".
# A suggestion may end with two terms only if they end a clause this often. The second figure applies if the term after
# them is firmly tied.
LEAST_ENDS, LEAST_ENDS_IF_TIED = 0.15, 0.4
PRIOR_ENDS = 0.25  # how often a term is taken to end a clause, until there is evidence
LEAST_FOLLOWING = 0.15  # a firm tie binds two terms only if the second follows the first this often
MOST_COMMONER = 20  # a term is never tied to one that is this many times rarer, as "mobile" would be to a model's name
# A term is a noun if this share of its occurrences end a name. It is a clear one from the second figure on, and a noun
# wherever it stands from the third.
NOUN_SHARE, CLEAR_SHARE, SURE_SHARE = 0.12, 0.24, 0.4
NAMING_TIE = 0.25  # a name includes the unit before its head if their tie is above this. "White door" is below it.
LONGEST_NAME = 3  # in terms
# A head is vague if it follows this many terms, most of which are nouns, and none of which takes over this share.
VAGUE_AFTER, VAGUE_LARGEST = 12, 0.2


def cuts(clauses: Clauses) -> Cuts:
    counts, glue, ties = clauses.counts, clauses.filler.glue, clauses.ties()
    may_close = (counts.of_terms(clauses.stops) >= LEAST_ENDS * counts.alone) & clauses.words & counts.in_title & ~glue
    may_begin = _may_begin(clauses, ties) & ~glue & ~before(glue)
    following = counts.together / before(counts.alone, 1)  # how often the term before is followed by this one
    may_tie = clauses.is_pair & (counts.together >= COMMON) & (counts.alone < MOST_COMMONER * before(counts.alone))
    ends = _share(clauses, clauses.stops, PRIOR_ENDS)
    begins, closes = clauses.begin_and_close(
        may_begin & (ties < FIRM_TIE) & ~(may_tie & (following > 0.5) & ~before(may_close)),
        (ends >= np.where(after(ties) < FIRM_TIE, LEAST_ENDS, LEAST_ENDS_IF_TIED)) | _brand_ends(clauses),
    )
    tied = may_tie & ((following > 0.5) | (ties > FIRM_TIE) & (following > LEAST_FOLLOWING)) | ~counts.in_title
    tied = clauses.is_pair & (tied & ~before(closes) | glue | before(glue))

    heads = _heads(clauses, closes)
    vague = _vague(clauses, heads)
    is_thing = after(heads & clauses.is_pair & vague) & ~vague & (_share(clauses, heads, 0) >= CLEAR_SHARE)
    heads = heads & ~before(is_thing) | is_thing  # a "drill kit" is a drill
    nouns = _nouns(clauses, heads, closes) & ~vague
    is_kind = vague | before(nouns) | (ties > NAMING_TIE) & (counts.of_pairs(heads & clauses.is_pair) >= COMMON)
    names = _names(clauses, heads, heads & is_kind, begins | may_begin, nouns)
    return Cuts(begins, closes | heads, may_close, tied, names, heads, nouns, vague)


def _share(clauses: Clauses, flags: Flags, prior: float) -> Shares:
    """Return how often each entry's pair is flagged. A rare pair is judged by its term, and a rare term by `prior`."""
    counts = clauses.counts
    of_term = (counts.of_terms(flags) + np.float32(prior)) / (counts.alone + 1)
    of_pair = (counts.of_pairs(flags & clauses.is_pair) + 2 * of_term) / (counts.together + 2)
    found: Shares = np.where(clauses.is_pair, of_pair, of_term)
    return found


def _may_begin(clauses: Clauses, ties: Shares) -> Flags:
    """Return the entries that start something elsewhere, with the same term after them. "Load washer" never does."""
    counts, filler = clauses.counts, clauses.filler
    is_loose = (ties < LOOSE_TIE) & (np.minimum(before(counts.alone), counts.alone) >= FREQUENT)
    # A term after a bare number may be its unit, so that is no evidence.
    starts = np.where(clauses.firsts, counts.opens | ~before(filler.code & ~filler.ends_size), is_loose)
    of_term = (counts.of_terms(starts) + 0.5) / (counts.alone + 1)
    of_pair = (counts.of_pairs(before(starts) & clauses.is_pair) + 2 * before(of_term)) / (counts.together + 2)
    pair_starts = (of_pair >= LEAST_STARTS) | (of_pair * counts.together >= ENOUGH_STARTS)
    # Two terms may also start a unit if they follow several different terms that usually go on in other ways.
    is_free = clauses.is_pair & (2 * counts.together < before(counts.alone))
    kinds = counts.of_pairs(before(is_free) & clauses.is_pair, before(np.reciprocal(np.maximum(counts.together, 1))))
    pair_starts |= (kinds >= ENOUGH_KINDS) & (counts.together >= FREQUENT)
    # A small shop has too few titles for that. There it is enough that a name follows another term each time.
    others = counts.of_pairs(
        before(clauses.is_pair) & clauses.is_pair, before(np.reciprocal(np.maximum(counts.together, 1)))
    )
    ends_names = counts.of_pairs(clauses.naming_lasts & clauses.is_pair) == counts.together
    pair_starts |= (others >= ENOUGH_KINDS) & (others > counts.together - 0.5) & ends_names
    return np.where(after(clauses.is_pair), after(pair_starts), of_term >= LEAST_STARTS)


def _brand_ends(clauses: Clauses) -> Flags:
    """Return the last term of each title's brand: the first term after which the brand's titles differ."""
    counts, ends = clauses.counts, np.zeros(len(clauses.words), bool)
    inside = clauses.openers & (2 * counts.of_terms(clauses.openers) >= counts.alone)
    branches = clauses.lasts | (2 * after(counts.together) < np.where(clauses.openers, counts.alone, counts.together))
    for _ in range(LONGEST_NAME):
        ends |= inside & branches
        inside = before(inside & ~branches)
    return ends


def _heads(clauses: Clauses, closes: Flags) -> Flags:
    """Return each product's head. That is the last noun of its first clause, which may end with a colour or a model."""
    counts, lasts = clauses.counts, clauses.naming_lasts
    share = (counts.of_terms(lasts) + PRIOR_ENDS) / (counts.alone + 1)  # a term that occurs once may be a noun
    ends_pair = clauses.is_pair & (counts.of_pairs(lasts & clauses.is_pair) >= np.maximum(COMMON, counts.together / 2))
    is_noun = (share >= NOUN_SHARE) | ends_pair & closes & (share >= NOUN_SHARE / 3)
    is_noun &= clauses.words & (lasts | ~clauses.openers)
    _, own = clauses.bounds(clauses.naming, is_noun)
    # If that is no clear noun, as in "Soft White (2700K) Light Bulb", a later clause may end with a better one.
    _, later = clauses.bounds(counts.in_title & ~clauses.main, clauses.words)
    places = np.flatnonzero(own | later & (share >= SURE_SHARE) & (counts.alone >= FREQUENT))
    products = np.searchsorted(clauses.starts, places, "right")
    order = np.lexsort((np.where(own[places], np.where(share[places] >= CLEAR_SHARE, 0, 2), 1), products))
    heads = np.zeros(len(own), bool)
    heads[places[order][np.diff(products[order], prepend=-1) != 0]] = True
    return heads


def _vague(clauses: Clauses, heads: Flags) -> Flags:
    counts, ending = clauses.counts, heads & clauses.is_pair
    total, is_noun = counts.of_terms(ending), counts.of_terms(heads) >= CLEAR_SHARE * counts.alone
    is_varied = (total >= VAGUE_AFTER) & (counts.largest(counts.of_pairs(ending), ending) <= VAGUE_LARGEST * total)
    found: Flags = is_varied & (2 * counts.of_terms(ending & before(is_noun)) >= total)
    return found


def _nouns(clauses: Clauses, heads: Flags, closes: Flags) -> Flags:
    """Return the heads, and the other entries that name a thing. "Phones" does if "phone" does."""
    counts = clauses.counts
    is_clear = heads & (counts.of_terms(heads) >= np.maximum(COMMON, CLEAR_SHARE * counts.alone))
    stems = {stem(counts.texts[term]) for term in np.flatnonzero(np.bincount(counts.terms[is_clear]))}
    is_alike = clauses.lasts & counts.having(stem(text) in stems for text in counts.texts)
    found: Flags = heads | closes & (is_alike | (_share(clauses, heads, 0) >= NOUN_SHARE))
    return found


def _names(clauses: Clauses, heads: Flags, lengthened: Flags, begins: Flags, nouns: Flags) -> Flags:
    """Return the entries of each short name: its head and, if it is to be `lengthened`, the unit before."""
    names, firsts = heads.copy(), np.flatnonzero(lengthened & clauses.is_pair)
    for length in range(1, LONGEST_NAME):
        firsts = firsts[~clauses.openers[firsts - 1] | nouns[firsts - 1]] - 1  # a brand is no part of a name
        for at in range(length):
            names[firsts[begins[firsts]] + at] = True
        firsts = firsts[~begins[firsts] & clauses.is_pair[firsts]]
    return names
