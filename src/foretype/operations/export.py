"""Exporting a collection's phrases, best first, to a file that `foretype import` can read.

The export has the phrases that a new base would have if it were built from the store, before variants are merged.
Each phrase's score is written in the weight column.
"""

import csv
import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from msgspec import json

from foretype.building.candidates import find_candidates
from foretype.common.data_folder import check_not_ours
from foretype.common.files import replacing
from foretype.index import Phrase
from foretype.ingest.files.cells import from_list, from_number, from_text, with_entities
from foretype.store.workspace import Workspace


def export(workspace: Workspace, out: TextIO, format: str) -> int:
    """Write the phrases to `out` in one of the formats in `WRITERS`, and return how many were written."""
    ranked = find_candidates(workspace).ranked
    WRITERS[format]((phrase for _, _, phrase in ranked), out)
    return len(ranked)


def export_file(workspace: Workspace, path: Path, format: str) -> int:
    check_not_ours(workspace.settings.data, path)
    with replacing(path) as raw:
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        out = io.TextIOWrapper(raw, "utf-8" if format == "jsonl" else "utf-8-sig", newline="")
        written = export(workspace, out, format)
        out.detach()
    return written


def _write_delimited(ranked: Iterable[Phrase], out: TextIO, separator: str) -> None:
    # Quote every cell. Otherwise a spreadsheet that expects another separator could split a cell, and run a piece of it
    # as a formula.
    writer = csv.writer(out, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    out.write(separator.join(["text", "weight", "category", "readings", "url", "image"]) + "\n")
    for phrase in ranked:
        links = [from_text(str((phrase.data or {}).get(name, ""))) for name in ("url", "image")]
        lists = [from_list(phrase.categories), from_list(phrase.readings)]
        writer.writerow([from_text(with_entities(phrase.text)), from_number(phrase.weight), *lists, *links])


def _write_json_lines(ranked: Iterable[Phrase], out: TextIO) -> None:
    for phrase in ranked:
        optional = {"category": phrase.categories, "readings": phrase.readings, **(phrase.data or {})}
        record = {"text": with_entities(phrase.text), "weight": phrase.weight} | {
            name: value for name, value in optional.items() if value
        }
        out.write(json.encode(record).decode() + "\n")


WRITERS: dict[str, Callable[[Iterable[Phrase], TextIO], None]] = {
    "csv": lambda ranked, out: _write_delimited(ranked, out, ","),
    "tsv": lambda ranked, out: _write_delimited(ranked, out, "\t"),
    "jsonl": _write_json_lines,
}
