"""Builds a segment of the product index. `segment.py` describes its columns."""

from array import array
from collections.abc import Iterable

import msgspec
import numpy as np

from foretype.index import format
from foretype.index.format import Column
from foretype.index.phrases import Phrase
from foretype.index.products._entries import Entries
from foretype.index.products._terms import ENTRY_FLAG_BITS, KEYWORD, OUTSIDE
from foretype.index.products.segment import NO_NAME, Listing, Notes, id_hash, levels
from foretype.index.products.units import flags_of
from foretype.index.products.units.clauses import Clauses
from foretype.index.write.builder import phrase_columns
from foretype.index.write.packing import Numbers, bytes_column, column, sorted_pairs
from foretype.text import identity
from foretype.text.languages import language_for

# A list gets a bitmap if it has at least one in this many of the products. A higher number makes searches faster, and
# the file larger.
_BITMAP_FROM_ONE_IN = 100


class SegmentWriter:
    """Collects products, in any order, and writes them as one segment."""

    def __init__(self, language: str | None) -> None:
        self._language, self._entries, self._encode = language, Entries(False), msgspec.msgpack.Encoder().encode_into
        self._weights, self._product_paths, self._paths = array("d"), array("I"), dict[str, int]()
        self._records, self._record_starts = bytearray(), array("Q", [0])
        self._id_hashes, self._id_products = array("Q"), array("I")

    def __len__(self) -> int:
        return len(self._weights)

    @property
    def size(self) -> int:
        """Return roughly how many bytes of memory the products take so far."""
        return len(self._records) + 4 * len(self._entries.entries) + 100 * len(self._entries)

    def add(self, listing: Listing) -> None:
        product, entries, number = listing.product, self._entries, len(self._weights)
        entries.add(product.title, 0)
        if product.brand and product.brand.lower() not in NO_NAME:
            entries.add(product.brand, OUTSIDE)
        for name in levels(listing.category):
            entries.add(name, OUTSIDE)
        if listing.keywords:
            entries.add(listing.keywords, KEYWORD)
        entries.end()
        self._weights.append(listing.weight)
        self._product_paths.append(self._paths.setdefault(listing.category or "", len(self._paths)))
        self._encode(product, self._records, -1)
        self._record_starts.append(len(self._records))
        for id in (product.id, *listing.variant_ids):
            self._id_hashes.append(id_hash(id))
            self._id_products.append(number)

    def write(self, masks: Iterable[int] = ()) -> bytearray:
        """Return the bytes of the file. `masks` has the `id_hash` of each product that it hides in the base."""
        weights = np.round(np.asarray(self._weights) * 1000).astype(np.uint32)
        order = np.lexsort((np.asarray(self._entries.title_lengths), ~weights)).astype(np.uint32)
        entries, starts = _reordered(np.asarray(self._entries.entries), np.asarray(self._entries.starts), order)
        terms, paths = self._entries.terms(), np.asarray(self._product_paths)[order]
        self._entries = Entries(False)
        clauses = Clauses(entries, starts, [term.lower() for term in terms], self._language)
        entries |= flags_of(clauses)
        name_comes_last = clauses.name_comes_last
        del clauses  # it has several numbers for each entry

        names: dict[str, int] = {}
        by_path = [
            [names.setdefault(each, len(terms) + len(names)) for each in dict.fromkeys(map(identity, named)) if each]
            for named in ((path, *levels(path)) for path in self._paths)
        ]
        of_paths = np.array([number for lists in by_path for number in lists], np.uint32)
        categories, category_starts = _reordered(of_paths, np.cumsum([0, *map(len, by_path)]), paths)
        counts, columns = _list_columns(
            np.concatenate((entries >> ENTRY_FLAG_BITS, categories)),
            np.concatenate((_owners(starts), _owners(category_starts))),
            len(terms) + len(names),
            len(order),
        )

        hashes, numbers = np.asarray(self._id_hashes), np.argsort(order).astype(np.uint32)
        by_hash = np.argsort(hashes)
        columns |= {
            "entry_starts": column(starts),
            "entries": column(entries),
            "weights": column(weights[order]),
            "product_paths": column(paths),
            "product_records": column(order),
            "record_starts": column(self._record_starts),
            "records": bytes_column(self._records),
            "id_hashes": column(hashes[by_hash]),
            "id_products": column(numbers[np.asarray(self._id_products)[by_hash]]),
            "masks": column(array("Q", sorted(masks))),
            "notes": bytes_column(msgspec.msgpack.encode(Notes(list(self._paths), names, name_comes_last))),
        }
        count, of_terms = phrase_columns(map(Phrase, terms), language_for(self._language), term_counts=counts)
        return format.write(count, self._language, of_terms | columns)


def _reordered(values: Numbers, starts: Numbers, order: Numbers) -> tuple[Numbers, Numbers]:
    """Join the rows that `order` names. Row i is `values[starts[i]:starts[i + 1]]`. Return their starts too."""
    lengths = np.diff(starts)[order].astype(np.int64)
    new_starts = np.concatenate(([0], np.cumsum(lengths)))
    places = np.repeat((starts[order] - new_starts[:-1]).astype(np.int32), lengths)
    places += np.arange(len(places), dtype=np.int32)
    return values[places], new_starts.astype(np.uint32)


def _owners(starts: Numbers) -> Numbers:
    return np.repeat(np.arange(len(starts) - 1, dtype=np.uint32), np.diff(starts))


def _list_columns(lists: Numbers, holders: Numbers, count: int, products: int) -> tuple[Numbers, dict[str, Column]]:
    """Return the length of each of `count` lists, and their columns. Product `holders[i]` is in list `lists[i]`."""
    lists, holders = sorted_pairs(lists, holders)
    is_new = np.ones(len(lists), bool)
    is_new[1:] = (lists[1:] != lists[:-1]) | (holders[1:] != holders[:-1])
    lists, holders = lists[is_new], holders[is_new]
    starts = np.searchsorted(lists, np.arange(count + 1, dtype=np.uint32))
    lengths, words = np.diff(starts), -(-products // 64)
    is_long = (lengths * _BITMAP_FROM_ONE_IN >= products) & (lengths > 8)
    bitmaps = bytearray()
    for number in np.flatnonzero(is_long):
        bits = np.zeros(64 * words, bool)
        bits[holders[starts[number] : starts[number + 1]]] = True
        bitmaps += np.packbits(bits, bitorder="little").tobytes()
    return lengths, {
        "holder_starts": column(np.concatenate(([0], np.cumsum(lengths * ~is_long))).astype(np.uint32)),
        "holders": column(holders[~is_long[lists]]),
        "list_bitmaps": column((np.cumsum(is_long) * is_long).astype(np.uint32)),
        "bitmaps": Column(bytes_column(bitmaps).data, int(is_long.sum()) * words, 64),
    }
