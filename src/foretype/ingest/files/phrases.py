"""Reading phrases from the rows of a table."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from foretype.common import spill
from foretype.errors import ForetypeError
from foretype.index import Phrase, PhraseSet
from foretype.index.phrases import MAX_PHRASE_LENGTH, UnusablePhraseError
from foretype.ingest.files.cells import to_list, to_text, without_entities
from foretype.ingest.files.rows import Rows
from foretype.ingest.files.tables import Cell
from foretype.text import key

_FIELD_OF_ROLE = {"readings": "readings", "category": "categories", "url": "url", "image": "image"}


class ImportedPhrases:
    """Collects an import's phrases and merges duplicates, as a `PhraseSet` does, but spills to disk when large."""

    def __init__(self, folder: Path) -> None:
        self._in_memory = PhraseSet()
        # A `Spill` merges its items in sorted order only if it is given a sort function. This function does nothing,
        # because `_spill` adds phrases that are already sorted.
        self._spilt = spill.Spill(folder, tuple[str, int, Phrase], lambda _: None)

    def __len__(self) -> int:
        """Return an upper bound on the number of phrases. A duplicate on disk may be counted more than once."""
        return len(self._in_memory) + len(self._spilt)

    def add(self, phrase: Phrase) -> None:
        self._in_memory.add(phrase)
        if len(self._in_memory.by_identity) >= spill.IN_MEMORY:
            self._spill()

    def in_order(self) -> Iterator[tuple[str, Phrase]]:
        """Yield each identity and its phrase, sorted by identity, with duplicates merged. Call this only once."""
        if not self._spilt:
            yield from self._in_memory.in_order()
            return
        self._spill()
        for ident, same in groupby(self._spilt.take(), itemgetter(0)):
            phrases = [phrase for _, _, phrase in same]
            try:
                yield ident, PhraseSet(phrases).by_identity[ident] if phrases[1:] else phrases[0]
            except UnusablePhraseError as error:
                raise ForetypeError(f"{error} Nothing was imported.") from None

    def _spill(self) -> None:
        numbered = enumerate(self._in_memory.spellings(), len(self._spilt))
        self._spilt.extend((ident, number, phrase) for number, (ident, phrase) in numbered)
        self._spilt.flush()
        self._in_memory = PhraseSet()


def parts_given(rows: Rows) -> set[str]:
    """Return the names of the optional phrase fields that the file supplies, such as "categories" and "url"."""
    return {field for role, field in _FIELD_OF_ROLE.items() if role in rows.columns}


def read_phrases(rows: Rows, into: ImportedPhrases, refusal: Callable[[str], str | None]) -> None:
    """Add a file's phrases to `into`. `refusal(text)` returns the reason to skip a text, or None to accept it."""
    report, has_fields = rows.report, bool(parts_given(rows))
    for number, text, weight, cells in rows.weighed("weight"):
        text = without_entities(text) if "&" in text else text
        if not text[:1].isalnum() and not key(text):
            report.skip(number, "the text has no letter or digit")
            continue
        if len(text) <= MAX_PHRASE_LENGTH and (reason := refusal(text)):
            report.skip(number, reason)
            continue
        try:
            into.add(_with_fields(text, weight, cells, rows.columns) if has_fields else Phrase(text, weight))
            report.used += 1
        except UnusablePhraseError as error:
            report.skip(number, error.reason)


def _with_fields(text: str, weight: float, cells: Sequence[Cell], columns: dict[str, int]) -> Phrase:
    given = {role: cells[at] for role, at in columns.items()}
    data = {role: value for role in ("url", "image") if (value := (to_text(given.get(role)) or "").strip())}
    return Phrase(text, weight, to_list(given.get("readings")), to_list(given.get("category")), data or None)
