"""Rows of a table as phrases."""

from collections.abc import Sequence

from foretype.index import Phrase, PhraseSet
from foretype.index.phrases import UnusablePhraseError
from foretype.ingest.cells import to_list, to_text
from foretype.ingest.rows import Rows
from foretype.ingest.tables import Cell
from foretype.text import key

_PART_OF_ROLE = {"readings": "readings", "category": "categories", "url": "data", "image": "data"}


def parts_given(rows: Rows) -> set[str]:
    return {part for role, part in _PART_OF_ROLE.items() if role in rows.columns}


def read_phrases(rows: Rows, into: PhraseSet) -> None:
    report, has_parts = rows.report, bool(parts_given(rows))
    for number, text, weight, cells in rows.weighed("weight"):
        if not text[:1].isalnum() and not key(text):
            report.skip(number, "the text has no letter or digit")
            continue
        try:
            into.add(_with_parts(text, weight, cells, rows.columns) if has_parts else Phrase(text, weight))
            report.used += 1
        except UnusablePhraseError as error:
            report.skip(number, error.reason)


def _with_parts(text: str, weight: float, cells: Sequence[Cell], columns: dict[str, int]) -> Phrase:
    given = {role: cells[at] for role, at in columns.items()}
    data = {role: value for role in ("url", "image") if (value := (to_text(given.get(role)) or "").strip())}
    return Phrase(text, weight, to_list(given.get("readings")), to_list(given.get("category")), data or None)
