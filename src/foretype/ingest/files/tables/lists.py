"""Parsing text files whose extension doesn't give their format: tables, dictionaries, and a phrase on each line."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from foretype.ingest.files.tables import delimited
from foretype.ingest.files.tables.table import ReadOptions, Row, Table, UnreadableError
from foretype.ingest.files.tables.text import lines

_SAMPLED_LINES = 30
# A line of a Solr or Lucene dictionary is a phrase, and then perhaps a weight and a payload, with tabs between.
_ENTRY = re.compile(r"(?=[^\t]*[^\W\d])[^\t]*+\t ?\d{1,9}(?:\.\d+)?(?:\t.*)?\s*", re.DOTALL).fullmatch
_COMMENT = re.compile(r"#(?:[\s#-]|$)").match  # "#tag" is a phrase
_MARKUP = re.compile(r"\s*<[/!?]?[A-Za-z-][^<>]*>(?:.*>)?\s*").fullmatch


def open_text(path: Path, options: ReadOptions) -> Table:
    """Open a file as a table if it has a header, or else as a dictionary or as plain lines.

    Raises `UnreadableError` if the lines seem to have other columns than a dictionary's, but there is no header.
    """
    if options.is_numbered:
        return delimited.open_delimited(path, options)
    top = delimited.top_lines(path, options)
    table = delimited.with_header(path, top, options)
    filled = [line for line in top[:_SAMPLED_LINES] if line.strip()]
    if table and len(table.header) > 1:
        return table
    if table and options.known_columns([filled[0].strip()]):
        return _plain(path, options, table.header[0], top.index(filled[0]) + 1)
    entries = [line for line in filled if not _COMMENT(line)]
    if (weighed := [line for line in entries if "\t" in line.strip()]) and all(map(_ENTRY, weighed)):
        # If every line has a whole number, the numbers could be counts of searches, which must pass the privacy floor.
        # Such a file is read as a dictionary only if the owner gives --kind.
        is_clear = len(weighed) < len(filled) or any(
            not line.partition("\t")[2].strip().isdecimal() for line in weighed
        )
        if is_clear or options.kind:
            return _dictionary(path, options)
    filled = entries
    if filled and any(all(re.search(each, line) for line in filled[-10:]) for each in (r"\S\t+\S", r"[,;]\d+\s*$")):
        raise UnreadableError(
            path,
            "its lines have columns, but no header names them. Add a first line such as text,weight; or number the "
            "columns and say what the rows are, as in --column text=1 --column weight=2 --kind phrases; or give "
            "--format lines to take each whole line as a phrase.",
        )
    return open_lines(path, options)


def open_lines(path: Path, options: ReadOptions) -> Table:
    return _plain(path, options, "text", 0)


def _plain(path: Path, options: ReadOptions, name: str, skip: int) -> Table:
    passed_over = Counter[str]()

    def rows() -> Iterator[Row]:
        passed_over.clear()
        for number, line in islice(enumerate(lines(path, options.encoding), 1), skip, None):
            if _COMMENT(line):
                passed_over["the line is a comment"] += 1
            elif "<" in line and _MARKUP(line[:2000]):
                passed_over["the line is markup"] += 1
            else:
                yield number, [line]

    return Table(path, [name], rows, "line", passed_over=passed_over)


def _dictionary(path: Path, options: ReadOptions) -> Table:
    plain = open_lines(path, options)

    def rows() -> Iterator[Row]:
        for number, [line] in plain.rows():
            text, _, rest = str(line).partition("\t")
            weight = rest.partition("\t")[0]
            yield number, [text, weight.strip() or ("1" if text.strip() else "")]

    name = None if options.kind == "searches" else "a Solr or Lucene dictionary"
    return Table(path, ["text", "weight"], rows, "line", name, None, plain.passed_over)
