"""Turns phrases into the columns that `format.py` describes."""

from array import array
from collections.abc import Iterable, Sequence
from operator import attrgetter

import msgspec
import numpy as np

from foretype.errors import ForetypeError
from foretype.index import format
from foretype.index._rows import Rows
from foretype.index._tables import Tables
from foretype.index._trie_writer import write_trie
from foretype.index.format import Column
from foretype.index.lists import list_columns
from foretype.index.packing import Numbers, bytes_column, column, text_columns
from foretype.index.phrases import SOURCES, LearntPhrase, Phrase
from foretype.index.spellings import spelling_columns, variant_columns
from foretype.index.suffixes import scoped, sorted_suffixes, suffix_columns
from foretype.progress import SILENT, Progress
from foretype.text import identity
from foretype.text.languages import Reader, reader_for

MAX_TOKENS = (1 << 30) - 1
MAX_OWN_READINGS = 16  # of one phrase; any more are kept in the store, and not indexed


def build(
    phrases: Iterable[Phrase],
    language: str | None,
    progress: Progress = SILENT,
    *,
    masks: Iterable[int] = (),
    notes: bytes = b"",
) -> bytearray:
    """The index file for phrases that have been through a `PhraseSet` and come in order of identity."""
    ranked = sorted(phrases, key=attrgetter("weight"), reverse=True)
    reader = reader_for(language)
    columns = variant_columns(reader.variants)
    rows = Rows(Tables(columns))
    positions = np.fromiter(
        (_add(phrase, rows, reader) for phrase in progress.track(ranked, "Indexing", len(ranked))), np.uint32
    )
    if len(rows.tokens) > MAX_TOKENS:
        raise ForetypeError(f"One index holds at most {MAX_TOKENS:,} words. Split the phrases into collections.")
    columns |= (
        spelling_columns(reader.spellings()) | _score_columns(ranked, positions) | _data_columns(ranked, positions)
    )
    columns |= _trait_columns(ranked, positions)
    columns |= {"masks": column(array("I", sorted(masks))), "notes": bytes_column(notes)}
    categories, members = _memberships(ranked)
    columns |= _member_columns(members, positions, len(categories))
    del ranked

    with progress.step("Sorting keys"):
        dictionary, texts = rows.finish()
        tokens = np.asarray(rows.tokens)
        columns |= {name: column(values) for name, values in dictionary.items()}
        columns |= {"tokens": column(tokens), "texts": bytes_column(texts)}
        columns["category_text"], columns["categories"] = text_columns([name.encode() for name in categories])

        order = sorted_suffixes(tokens, np.asarray(dictionary["word_key"]), np.asarray(dictionary["word_flags"]))
        order, bounds = scoped(order, positions, members, len(categories))
        columns |= suffix_columns(order, tokens, Tables(columns))
        scopes, trie, previews = write_trie(Tables(columns), bounds)
        columns |= {"scopes": column(scopes), "trie": column(trie), "previews": bytes_column(previews)}
        del order
        columns |= list_columns(tokens, np.asarray(dictionary["word_list"]), Tables(columns))
        return format.write(len(positions), language, columns)


def _add(phrase: Phrase, rows: Rows, reader: Reader) -> int:
    position = rows.add_phrase(phrase.text)
    for reading in reader.readings(phrase.text, phrase.readings[:MAX_OWN_READINGS]):
        if isinstance(reading, str):
            rows.add_alias(reading)
        else:
            rows.add_reading(reading)
    return position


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


def _member_columns(members: Numbers, positions: Numbers, categories: int) -> dict[str, Column]:
    by_category = members[np.argsort(members[:, 1], kind="stable")]
    starts = np.searchsorted(by_category[:, 1], np.arange(categories + 1)).astype(np.uint32)
    return {"member_starts": column(starts), "members": column(positions[by_category[:, 0]])}


def _score_columns(ranked: Sequence[Phrase], positions: Numbers) -> dict[str, Column]:
    scores = np.fromiter(map(attrgetter("weight"), ranked), np.float64, len(ranked))
    changes = np.flatnonzero(np.diff(scores, prepend=np.inf))
    return {"score_starts": column(positions[changes]), "scores": column(scores[changes].view(np.uint64))}


def _trait_columns(ranked: Sequence[Phrase], positions: Numbers) -> dict[str, Column]:
    traits = np.fromiter(
        (SOURCES.index(each.source) << 1 | each.trending if type(each) is LearntPhrase else 0 for each in ranked),
        np.uint8,
    )
    changes = np.flatnonzero(np.diff(traits, prepend=np.uint8(0)))
    return {"trait_starts": column(positions[changes]), "traits": column(traits[changes])}


def _data_columns(ranked: Sequence[Phrase], positions: Numbers) -> dict[str, Column]:
    numbers = [number for number, phrase in enumerate(ranked) if phrase.data]
    starts, data = text_columns([msgspec.json.encode(ranked[number].data) for number in numbers])
    return {"data_phrases": column(positions[numbers]), "data_starts": starts, "data": data}
