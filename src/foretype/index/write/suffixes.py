"""Sorts the phrases' suffixes, and builds the trees over them. `format.py` describes these under SUFFIXES."""

import heapq
from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy as np

from foretype.index._tables import FAN, LAST, STARTS, TOKEN_FLAG_BITS, Tables
from foretype.index.format import Column
from foretype.index.write._rows import write_accent_masks
from foretype.index.write.packing import Numbers, column, sorted_pairs

# Suffixes are sorted in chunks of about this many, which is few enough to stay in the processor's cache. A chunk can be
# larger, because the suffixes that start with the same word are never split up.
_SORTED_AT_ONCE = 1 << 16
_SUFFIXES_A_LEADER_SET = 200  # bounds the column `leaders`: at most one range gets them per this many suffixes


def sorted_suffixes(tokens: Numbers, word_key: Numbers, word_flags: Numbers) -> Numbers:
    """Return the position of every suffix, in order of the suffixes' keys.

    A suffix is the rest of a row, from a word at which a match can begin.
    """
    words = tokens >> TOKEN_FLAG_BITS
    order = np.flatnonzero(word_flags[words] & STARTS).astype(np.uint32)
    keys = word_key[words] + np.uint32(1)  # add 1, because `following` uses 0 to mark the end of a row
    following = np.where(tokens & LAST, np.uint32(0), np.roll(keys, -1))
    del words
    keys, order = sorted_pairs(keys[order], order)
    for start, end in pairwise([*np.unique(np.searchsorted(keys, keys[::_SORTED_AT_ONCE])), len(order)]):
        _settle_ties(order[start:end], keys[start:end], following)
    return order


def _settle_ties(order: Numbers, labels: Numbers, following: Numbers) -> None:
    """Finish sorting the suffixes in `order`. So far they are sorted by their first words, whose keys are `labels`.

    Each pass compares one more word, and sorts only the groups of suffixes that are still tied. `following[p]` is the
    key of the word after position p, or 0 at the end of a row.
    """
    unsettled, depth = np.arange(len(order), dtype=np.uint32), 0
    while len(unsettled):
        differs = np.concatenate(([True], labels[1:] != labels[:-1], [True]))
        tied = ~(differs[:-1] & differs[1:]) & (labels.astype(np.uint32) != 0)
        unsettled = unsettled[tied]
        labels = np.cumsum(differs[:-1], dtype=np.uint64)[tied] << np.uint64(32) | following[order[unsettled] + depth]
        shuffle = np.argsort(labels)
        order[unsettled], labels = order[unsettled][shuffle], labels[shuffle]
        depth += 1


def scoped(order: Numbers, positions: Numbers, members: Numbers, categories: int) -> tuple[Numbers, list[int]]:
    """Return the sorted suffixes of every *scope* in one array, and the offsets at which the scopes start and end.

    A scope is a set of phrases to which a search can be limited. The first scope is the entire index. Each category is
    a further scope, which repeats the suffixes of that category's phrases.
    """
    if not categories:
        return order, [0, len(order)]
    first_member = np.searchsorted(members[:, 0], np.arange(len(positions) + 1)).astype(np.uint32)
    owners = np.searchsorted(positions, order, side="right") - 1
    counts = np.diff(first_member)[owners].astype(np.int64)
    membership = np.repeat(first_member[owners] - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    category = members[membership, 1]
    copies = np.repeat(order, counts)[np.argsort(category, kind="stable")]
    sizes = [len(order), *np.bincount(category, minlength=categories).tolist()]
    return np.concatenate((order, copies)), [0, *accumulate(sizes)]


def suffix_values(order: Numbers, tokens: Numbers, tables: Tables) -> Numbers:
    later = ~np.roll(tokens, 1) & np.uint32(LAST)
    values: Numbers = later[order] << np.uint32(tables.position_bits) | order
    return values


def leader_columns(suffixes: Numbers, long_ranges: Iterable[int]) -> dict[str, Column]:
    longest = heapq.nlargest(
        len(suffixes) // _SUFFIXES_A_LEADER_SET, long_ranges, lambda each: (each & 0xFFFF_FFFF) - (each >> 32)
    )
    ranges = sorted(longest)
    leaders = [np.partition(suffixes[each >> 32 : each & 0xFFFF_FFFF], FAN)[:FAN].copy() for each in ranges]
    return {
        "long_ranges": column(np.array(ranges, np.uint64)),
        "leaders": column(np.concatenate([suffixes[:0], *map(np.sort, leaders)])),
    }


def suffix_columns(suffixes: Numbers, order: Numbers, tokens: int, tables: Tables) -> dict[str, Column]:
    masks = np.empty(tokens, np.uint64)
    write_accent_masks(tables, masks)
    return {
        "suffixes": column(suffixes),
        "minima": column(_tree(suffixes, np.minimum)),
        "accent_masks": column(_tree(masks[order], np.bitwise_or)),
    }


def _tree(level: Numbers, combine: np.ufunc) -> Numbers:
    """Build a tree whose leaves are `level`, and return the levels above the leaves in one array, lowest first.

    Each node is the result of applying `combine` to `FAN` nodes of the level below.
    """
    levels = [level[:0]]
    while len(level) > 1:
        level = combine.reduceat(level, np.arange(0, len(level), FAN))
        levels.append(level)
    return np.concatenate(levels)
