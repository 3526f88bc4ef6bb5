"""Parsing JSON and JSON Lines. A record is an object, a [text, weight] pair, or a string.

A JSON document is read into memory all at once, while JSON Lines is read a line at a time.
"""

import json
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from itertools import islice
from pathlib import Path
from typing import Any

from foretype.ingest.files.tables.engines import Records, unwrapped
from foretype.ingest.files.tables.table import (
    MAX_PADDING,
    ReadOptions,
    Row,
    SparseRow,
    Table,
    UnreadableError,
    numbered,
)
from foretype.ingest.files.tables.text import chunks, lines

_DECODER = json.JSONDecoder(parse_float=Decimal)  # `Decimal` keeps a phrase such as 1.50 from becoming 1.5
_LINES_FROM = 1 << 22  # about this many characters are read to decide whether a file is JSON Lines
# A JSON document must fit in memory, so it is refused if it unpacks to more than `_SMALL_DOCUMENT` characters plus
# `_MAX_DOCUMENT_RATIO` times the file's size.
_SMALL_DOCUMENT = 16 << 20
_MAX_DOCUMENT_RATIO = 30


def open_json(path: Path, options: ReadOptions) -> Table:
    records: Records
    if _has_several_documents(path, options):
        records, unit = lambda: _each_line(path, options), "line"
    else:
        found = _records(_parse(_document(path, options), path, 0), path, options)
        records, unit = lambda: enumerate(found, 1), "record"

    records, format, kind, deleted = unwrapped(records, options)

    names: dict[str, Any] = {}
    for _, record in records():
        names |= _fields(record, options)
    header = list(names)
    columns = {name: at for at, name in enumerate(header)}

    def rows() -> Iterator[Row]:
        for number, record in records():
            fields = _fields(record, options)
            if len(header) - len(fields) > MAX_PADDING:
                yield number, SparseRow({columns[name]: cell for name, cell in fields.items()}, len(header))
            else:
                yield number, [fields.get(name) for name in header]

    return Table(path, header, rows, unit, format, kind, +Counter({"a later line deletes the document": deleted}))


def _document(path: Path, options: ReadOptions) -> str:
    pieces, left = [], _SMALL_DOCUMENT + _MAX_DOCUMENT_RATIO * path.stat().st_size
    for chunk in chunks(path, options.encoding):
        pieces.append(chunk)
        if (left := left - len(chunk)) < 0:
            raise UnreadableError(
                path,
                f"it unpacks to one JSON document of over {_MAX_DOCUMENT_RATIO} times its size, which must fit in "
                "memory. If you trust it, unpack it with gunzip and import that; or save it as JSON Lines.",
            )
    return "".join(pieces)


def _has_several_documents(path: Path, options: ReadOptions) -> bool:
    """Return whether the file is JSON Lines, judging by whether anything follows its first JSON value."""
    start = ""
    for chunk in chunks(path, options.encoding):
        start += chunk
        if len(start) > _LINES_FROM:
            break
    else:
        if not start.strip():
            return True  # a blank file is read as JSON Lines, so the error says "empty" and not "not JSON"
    try:
        return bool(start.lstrip()[_DECODER.raw_decode(start.lstrip())[1] :].strip())
    except (ValueError, InvalidOperation, RecursionError):
        return False


def _each_line(path: Path, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines(path, options.encoding), 1):
        if line.strip():
            yield number, _parse(line.rstrip(), path, number - 1)


def _parse(text: str, path: Path, lines_before: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {lines_before + error.lineno:,}, column {error.colno:,}"
        raise UnreadableError(place, f"this is not JSON ({error.msg}). Correct it, or export the file again.") from None
    except (ValueError, InvalidOperation, RecursionError):
        place = f"{path}, line {lines_before + 1:,}"
        raise UnreadableError(place, "its JSON has too long a number or too deep a nesting. Correct it.") from None


def _records(document: Any, path: Path, options: ReadOptions) -> list[Any]:
    """Return the records of a document.

    Four shapes are accepted: a list of records; an object that contains one such list; an object that maps texts to
    weights; and a single record.
    """
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    if isinstance(hits := document.get("hits"), dict) and isinstance(hits.get("hits"), list):  # from Elasticsearch
        return list(hits["hits"])
    lists = [name for name, value in document.items() if isinstance(value, list) and value]
    tables = [name for name in lists if any(isinstance(item, dict) for item in islice(document[name], 10))]
    if len(tables) == 1:
        return list(document[tables[0]])
    if all(isinstance(value, int | Decimal) for value in document.values()):
        return [list(pair) for pair in document.items()]
    if options.known_columns(list(document)):
        return [document]
    if len(lists) == 1:
        return list(document[lists[0]])
    raise UnreadableError(path, 'it holds no single list of records. Save a list such as [{"text": "lamp"}, ...].')


def _fields(record: Any, options: ReadOptions) -> dict[str, Any]:
    if isinstance(record, dict):
        return record
    if isinstance(record, list) and options.is_numbered:
        return dict(zip(numbered(len(record)), record, strict=True))
    if isinstance(record, list) and len(record) == 2:
        return {"text": record[0], "weight": record[1]}
    return {} if record is None else {"text": record}
