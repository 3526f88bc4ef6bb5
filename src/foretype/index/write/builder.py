"""Turns phrases into the columns that `format.py` describes."""

from array import array
from collections.abc import Iterable
from operator import attrgetter
from zlib import crc32

import msgspec
import numpy as np

from foretype.common.progress import SILENT, Progress
from foretype.errors import ForetypeError
from foretype.index import format
from foretype.index._tables import FIRST, Tables
from foretype.index.format import Column
from foretype.index.phrases import MAX_OWN_READINGS, LearntPhrase, Phrase
from foretype.index.write._rows import Rows
from foretype.index.write._trie_writer import write_trie
from foretype.index.write.lists import list_columns
from foretype.index.write.packing import Numbers, bytes_column, column, text_columns
from foretype.index.write.spellings import spelling_columns, variant_columns
from foretype.index.write.suffixes import leader_columns, scoped, sorted_suffixes, suffix_columns, suffix_values
from foretype.text import identity
from foretype.text.languages import Language, language_for
from foretype.text.terms import LETTERS_MEET_DIGITS

MAX_TOKENS = (1 << 30) - 1  # the most words in one index file, counting repeats, so that a position fits in 30 bits


class _Known:
    """Collects everything about the phrases except their words, such as their scores, data and categories."""

    def __init__(self) -> None:
        self.positions, self.scores, self.traits = array("I"), array("d"), array("B")
        self.data_phrases, self.data_starts, self.data = array("I"), array("Q", [0]), bytearray()
        self.categories: dict[str, int] = {}  # maps a category's identity to its number, in the order first seen
        self.names: dict[str, str] = {}  # maps a category's identity to its spelling in the best phrase that has it
        self.click_phrases, self.click_starts = array("I"), array("I", [0])
        self.click_products, self.click_weights, self.click_proven = array("Q"), array("d"), array("B")
        self.merged_phrases, self.families, self.merged_starts = array("I"), array("I"), array("Q", [0])
        self.merged = bytearray()
        self.memberships = array("I")  # flattened (phrase number, category number) pairs

    def add(self, phrase: Phrase, position: int) -> None:
        for category in phrase.categories:
            number = self.categories.setdefault(ident := identity(category), len(self.categories))
            self.names.setdefault(ident, category)
            self.memberships.extend((len(self.positions), number))
        if phrase.data:
            self.data += msgspec.json.encode(phrase.data)
            self.data_phrases.append(position)
            self.data_starts.append(len(self.data))
        self.positions.append(position)
        self.scores.append(phrase.weight)
        self.traits.append(phrase.traits if type(phrase) is LearntPhrase else 0)
        if type(phrase) is LearntPhrase and phrase.merged:
            self.merged += msgspec.msgpack.encode(phrase.merged)
            self.merged_phrases.append(position)
            self.merged_starts.append(len(self.merged))
            self.families.append(crc32(phrase.merged.family.encode()) >> 2 << 1 | phrase.merged.stands_in)
        if type(phrase) is LearntPhrase and phrase.clicks:
            for product, weight, is_proven in phrase.clicks:
                self.click_proven.append(is_proven)
                self.click_products.append(product)
                self.click_weights.append(weight)
            self.click_phrases.append(position)
            self.click_starts.append(len(self.click_products))

    def members(self) -> Numbers:
        """Return (phrase number, category number) pairs, with the categories renumbered in alphabetical order."""
        members = np.array(self.memberships).reshape(-1, 2)
        members[:, 1] = np.argsort([self.categories[ident] for ident in sorted(self.categories)])[members[:, 1]]
        return members

    def columns(self, members: Numbers) -> dict[str, Column]:
        positions, scores, traits = map(np.asarray, (self.positions, self.scores, self.traits))
        new_scores = np.flatnonzero(np.diff(scores, prepend=np.inf))
        new_traits = np.flatnonzero(np.diff(traits, prepend=np.uint8(0)))
        by_category = members[np.argsort(members[:, 1], kind="stable")]
        member_starts = np.searchsorted(by_category[:, 1], np.arange(len(self.categories) + 1)).astype(np.uint32)
        category_text, categories = text_columns([ident.encode() for ident in sorted(self.categories)])
        name_text, names = text_columns([self.names[ident].encode() for ident in sorted(self.categories)])
        return {
            "merged_phrases": column(self.merged_phrases),
            "families": column(self.families),
            "merged_starts": column(self.merged_starts),
            "merged": bytes_column(self.merged),
            "click_phrases": column(self.click_phrases),
            "click_starts": column(self.click_starts),
            "click_products": column(self.click_products),
            "click_weights": column(np.asarray(self.click_weights).view(np.uint64)),
            "click_proven": column(self.click_proven),
            "category_name_text": name_text,
            "category_names": names,
            "score_starts": column(positions[new_scores]),
            "scores": column(scores[new_scores].view(np.uint64)),
            "trait_starts": column(positions[new_traits]),
            "traits": column(traits[new_traits]),
            "data_phrases": column(self.data_phrases),
            "data_starts": column(self.data_starts),
            "data": bytes_column(self.data),
            "category_text": category_text,
            "categories": categories,
            "member_starts": column(member_starts),
            "members": column(positions[by_category[:, 0]]),
        }


def build(
    phrases: Iterable[Phrase], language: str | None, *, masks: Iterable[int] = (), notes: bytes = b""
) -> bytearray:
    """Return the bytes of an index file of these phrases.

    Pass the phrases as a `PhraseSet` gives them: cleaned, merged and sorted by identity. That order breaks ties between
    equal weights. `masks` and `notes` are stored in the columns of those names (see `format.py`).
    """
    return build_ranked(sorted(phrases, key=attrgetter("weight"), reverse=True), language, masks=masks, notes=notes)


def build_ranked(
    ranked: Iterable[Phrase],
    language: str | None,
    progress: Progress = SILENT,
    *,
    masks: Iterable[int] = (),
    notes: bytes = b"",
) -> bytearray:
    """Do the same as `build`, but without sorting: `ranked` must yield the best phrase first."""
    count, columns = phrase_columns(ranked, language_for(language), progress)
    columns |= {"masks": column(array("I", sorted(masks))), "notes": bytes_column(notes)}
    return format.write(count, language, columns)


def phrase_columns(
    ranked: Iterable[Phrase], support: Language, progress: Progress = SILENT, term_counts: Numbers | None = None
) -> tuple[int, dict[str, Column]]:
    """Return the number of phrases in `ranked`, and the columns that index them.

    If the phrases are the terms of a product index, `term_counts` gives the number of products that have each term. A
    word then also starts wherever letters and digits meet, and the columns are those of `products/segment.py`.
    """
    columns = variant_columns(support.variants)
    rows, known = Rows(Tables(columns), term_counts is not None), _Known()
    for phrase in ranked:
        known.add(phrase, _add(phrase, rows, support, term_counts is not None))
    if len(rows.tokens) > MAX_TOKENS:
        raise ForetypeError(f"One index holds at most {MAX_TOKENS:,} words. Run `foretype build --shards N`.")
    positions, members, categories = np.asarray(known.positions), known.members(), len(known.categories)
    columns |= spelling_columns(support.spellings()) | known.columns(members)
    del known

    with progress.step("Sorting keys"):
        dictionary, texts = rows.finish()
        tokens = np.asarray(rows.tokens)
        columns |= {name: column(values) for name, values in dictionary.items()}
        columns |= {"tokens": column(tokens), "texts": bytes_column(texts)}

        order = sorted_suffixes(tokens, np.asarray(dictionary["word_key"]), np.asarray(dictionary["word_flags"]))
        order, bounds = scoped(order, positions, members, categories)
        suffixes = suffix_values(order, tokens, Tables(columns))
        columns |= suffix_columns(suffixes, order, len(tokens), Tables(columns))
        scopes, trie, previews, long_ranges = write_trie(Tables(columns), bounds)
        columns |= leader_columns(suffixes, long_ranges)
        del suffixes
        columns |= {"scopes": column(scopes), "trie": column(trie), "previews": bytes_column(previews)}
        if term_counts is None:
            del order
            columns |= list_columns(tokens, np.asarray(dictionary["word_list"]), Tables(columns))
        else:
            terms = (np.cumsum(tokens & FIRST != 0, dtype=np.uint32) - np.uint32(1))[order]
            totals = np.concatenate((np.zeros(1, np.uint64), np.cumsum(term_counts[terms], dtype=np.uint64)))
            columns |= {
                "term_starts": column(positions),
                "suffix_terms": column(terms),
                "suffix_totals": column(totals),
            }
    return len(positions), columns


def _add(phrase: Phrase, rows: Rows, support: Language, as_terms: bool) -> int:
    """Add the rows for a phrase and its readings, and return the phrase's position."""
    starts = support.word_starts(phrase.text)
    if as_terms and not phrase.text.isalpha():
        starts = [*starts, *(each.start() for each in LETTERS_MEET_DIGITS.finditer(phrase.text))]
    position = rows.add_phrase(phrase.text, starts)
    for reading in support.readings(phrase.text, phrase.readings[:MAX_OWN_READINGS]):
        if isinstance(reading, str):
            rows.add_alias(reading)
        else:
            rows.add_reading(reading)
    return position
