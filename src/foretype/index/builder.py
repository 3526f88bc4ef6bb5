"""Turns phrases into the columns that `format.py` describes."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from foretype.errors import ForetypeError
from foretype.index import format
from foretype.index._rows import Rows, write_accent_masks
from foretype.index._tables import Tables, pack
from foretype.index._trie_writer import write_trie
from foretype.index.format import Column
from foretype.index.phrases import Phrase
from foretype.progress import SILENT, Progress
from foretype.text import identity

Numbers = NDArray[Any]

MAX_TOKENS = (1 << 30) - 1
_FAN = 16  # these four as in _tables.pxd
_LAST = 1
_TOKEN_FLAG_BITS = 2
_STARTS = 1


def build(phrases: Iterable[Phrase], language: str | None, progress: Progress = SILENT) -> bytearray:
    """The index file for phrases that have been through a `PhraseSet` and come in order of identity."""
    ranked = sorted(phrases, key=attrgetter("weight"), reverse=True)
    rows = Rows()
    positions = np.fromiter(
        (rows.add_phrase(phrase.text) for phrase in progress.track(ranked, "Indexing", len(ranked))), np.uint32
    )
    if len(rows.tokens) > MAX_TOKENS:
        raise ForetypeError(f"One index holds at most {MAX_TOKENS:,} words. Split the phrases into collections.")
    columns = _score_columns(ranked, positions) | _data_columns(ranked, positions)
    categories, members = _memberships(ranked)
    del ranked

    with progress.step("Sorting keys"):
        dictionary, texts = rows.finish()
        tokens = np.asarray(rows.tokens)
        columns |= {name: _column(values) for name, values in dictionary.items()}
        columns |= {"tokens": _column(tokens), "texts": _bytes_column(texts)}
        columns["category_text"], columns["categories"] = _text_columns([name.encode() for name in categories])

        order = _sorted_suffixes(tokens, np.asarray(dictionary["word_key"]), np.asarray(dictionary["word_flags"]))
        order, bounds = _scoped(order, positions, members, len(categories))
        columns |= _suffix_columns(order, tokens, Tables(columns))
        scopes, trie = write_trie(Tables(columns), bounds)
        columns |= {"scopes": _column(scopes), "trie": _column(trie)}
        return format.write(len(positions), language, columns)


def _sorted_suffixes(tokens: Numbers, word_key: Numbers, word_flags: Numbers) -> Numbers:
    """The positions that start a word, in order of the keys from there to the end of the row.

    Each round sorts, by one more key, only the groups of suffixes that are still equal.
    """
    words = tokens >> _TOKEN_FLAG_BITS
    order = np.flatnonzero(word_flags[words] & _STARTS).astype(np.uint32)
    keys = word_key[words] + np.uint32(1)  # 0 is the end of a row
    following = np.where(tokens & _LAST, np.uint32(0), np.roll(keys, -1))

    unsettled = np.arange(len(order), dtype=np.uint32)
    labels = keys[order].astype(np.uint64)
    depth = 0
    while len(unsettled):
        shuffle = np.argsort(labels)
        order[unsettled] = order[unsettled][shuffle]
        labels = labels[shuffle]
        del shuffle
        differs = np.concatenate(([True], labels[1:] != labels[:-1], [True]))
        tied = ~(differs[:-1] & differs[1:]) & (labels.astype(np.uint32) != 0)
        unsettled = unsettled[tied]
        labels = np.cumsum(differs[:-1], dtype=np.uint64)[tied] << np.uint64(32) | following[order[unsettled] + depth]
        depth += 1
    return order


def _memberships(ranked: Sequence[Phrase]) -> tuple[list[str], Numbers]:
    """The categories' identities in sorted order, and a row (phrase number, category number) for each membership."""
    met: dict[str, int] = {}
    pairs = array("I")
    for number, phrase in enumerate(ranked):
        for category in phrase.categories:
            pairs.extend((number, met.setdefault(identity(category), len(met))))
    names = sorted(met)
    members = np.asarray(pairs).reshape(-1, 2)
    members[:, 1] = np.argsort([met[name] for name in names])[members[:, 1]]
    return names, members


def _scoped(order: Numbers, positions: Numbers, members: Numbers, categories: int) -> tuple[Numbers, list[int]]:
    """All the suffixes, then those of each category again, and the bounds between these stretches."""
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


def _suffix_columns(order: Numbers, tokens: Numbers, tables: Tables) -> dict[str, Column]:
    later = ~np.roll(tokens, 1) & np.uint32(_LAST)
    suffixes = later[order] << np.uint32(tables.position_bits) | order
    masks = np.empty(len(tokens), np.uint64)
    write_accent_masks(tables, masks)
    return {
        "suffixes": _column(suffixes),
        "minima": _column(_tree(suffixes, np.minimum)),
        "accent_masks": _column(_tree(masks[order], np.bitwise_or)),
    }


def _tree(level: Numbers, combine: np.ufunc) -> Numbers:
    levels = [level[:0]]
    while len(level) > 1:
        level = combine.reduceat(level, np.arange(0, len(level), _FAN))
        levels.append(level)
    return np.concatenate(levels)


def _score_columns(ranked: Sequence[Phrase], positions: Numbers) -> dict[str, Column]:
    scores = np.fromiter(map(attrgetter("weight"), ranked), np.float64, len(ranked))
    changes = np.flatnonzero(np.diff(scores, prepend=np.inf))
    return {"score_starts": _column(positions[changes]), "scores": _column(scores[changes].view(np.uint64))}


def _data_columns(ranked: Sequence[Phrase], positions: Numbers) -> dict[str, Column]:
    numbers = [number for number, phrase in enumerate(ranked) if phrase.data]
    starts, data = _text_columns([msgspec.json.encode(ranked[number].data) for number in numbers])
    return {"data_phrases": _column(positions[numbers]), "data_starts": starts, "data": data}


def _text_columns(texts: Sequence[bytes]) -> tuple[Column, Column]:
    starts = np.fromiter(accumulate(map(len, texts), initial=0), np.uint64)
    return _column(starts), _bytes_column(b"".join(texts))


def _bytes_column(data: bytes | bytearray) -> Column:
    return Column(pack(np.frombuffer(data, np.uint8), 8), len(data), 8)


def _column(values: "Numbers | array[int]") -> Column:
    numbers = np.ascontiguousarray(values)
    bits = max(1, int(numbers.max(initial=0)).bit_length())
    width = bits if bits <= 32 else 64
    return Column(pack(numbers, width), len(numbers), width)
