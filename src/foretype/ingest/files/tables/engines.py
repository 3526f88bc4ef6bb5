"""Turning the JSON exports of other search engines into plain records.

Elasticsearch and OpenSearch wrap each document, in a bulk file or in a dump. A document may then be a product, or may
have a completion field. Algolia's Query Suggestions have their categories deep inside each record.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from foretype.index.phrases import MAX_CATEGORIES
from foretype.ingest.files.tables.table import ReadOptions
from foretype.store.imports import Kind
from foretype.text import identity

Records = Callable[[], Iterator[tuple[int, Any]]]  # each call starts again, and numbers each record

_SAMPLED = 200
_ACTIONS = ("index", "create", "update", "delete")
_ACTION_FIELDS = {"routing", "pipeline", "version", "version_type", "if_seq_no", "if_primary_term", "retry_on_conflict"}
_OF_PRODUCTS = {"price", "brand", "sku", "in_stock"}


class Export(NamedTuple):
    """The plain records of a file, with what is known of where they came from."""

    records: Records
    format: str | None = None
    kind: Kind | None = None
    deleted: int = 0  # how many documents the file both adds and deletes


def unwrapped(records: Records, options: ReadOptions) -> Export:
    top = [record for _, record in islice(records(), _SAMPLED) if isinstance(record, dict)]
    if not top:
        return Export(records)
    found = Export(records)
    if _action(top[0]):
        found = _of_bulk(records)
    elif isinstance(top[0].get("_source"), dict):
        found = Export(lambda: ((number, _of_hit(hit)) for number, hit in records()), "an Elasticsearch dump")
    elif {"query", "objectID", "nb_words"} <= top[0].keys() and options.kind in (None, "phrases"):
        return Export(
            lambda: ((n, _of_algolia(each)) for n, each in records()), "Algolia's Query Suggestions", "phrases"
        )
    top = [record for _, record in islice(found.records(), _SAMPLED) if isinstance(record, dict)]
    are_products = any(each.keys() & {"name", "title"} and each.keys() & _OF_PRODUCTS for each in top)
    if options.is_mapped or options.kind not in (None, "phrases") or (are_products and not options.kind):
        return found
    if not any(True for each in top for _ in _completions(each)):
        return found
    phrases = _merged(found.records())
    name = f"the completion fields of {found.format or 'Elasticsearch documents'}"
    return Export(lambda: iter(phrases), name, "phrases", found.deleted)


def _action(record: Any) -> tuple[str, str, str | None] | None:
    """Return the name of a bulk file's action, and its document's index and id, or None for any other record."""
    if not isinstance(record, dict) or len(record) != 1:
        return None
    [(name, about)] = record.items()
    if (
        name in _ACTIONS
        and isinstance(about, dict)
        and all(each[:1] == "_" or each in _ACTION_FIELDS for each in about)
    ):
        return name, str(about.get("_index")), None if about.get("_id") is None else str(about["_id"])
    return None


def _operations(records: Records) -> Iterator[tuple[int, str, str, str | None, Any]]:
    """Yield the line, the name, the index, the id and the document of each of a bulk file's operations."""
    lines = records()
    for number, record in lines:
        name, index, id = _action(record) or ("", "", None)
        number, document = next(lines, (number, None)) if name not in ("", "delete") else (number, record)
        yield number, name, index, id, document


def _of_bulk(records: Records) -> Export:
    """Return the documents that a bulk file leaves in an index, once its updates and deletions are applied."""
    patches: dict[str | None, list[tuple[int, dict[str, Any]]]] = {}
    deletions: dict[str | None, int] = {}  # the line of each id's last deletion
    written = array("q")  # each document's index and id, hashed to save memory
    for number, name, index, id, document in _operations(records):
        if name != "delete" and id is not None:
            written.append(hash((index, id)))
        if name == "delete" and id is not None:
            deletions[id] = number
        elif name == "update" and isinstance(document, dict) and isinstance(document.get("doc"), dict):
            patches.setdefault(id, []).append((number, document["doc"]))
    replacements = _replacements(records, written)

    def added() -> Iterator[tuple[int, str | None, dict[str, Any]]]:
        indexed = set[str | None]()
        for number, name, index, id, document in _operations(records):
            if number < replacements.get((index, id), 0):
                indexed.add(id)
                continue
            if name == "update" and id not in indexed and isinstance(document, dict) and document.get("doc_as_upsert"):
                name, document = "index", document.get("doc")
            if name in ("update", "delete") or not isinstance(document, dict):
                continue
            for line, patch in patches.get(id, ()):
                indexed.add(id)
                document = document | patch if line > number else document
            yield number, id, document if id is None else {"id": id} | document

    return Export(
        lambda: ((number, document) for number, id, document in added() if number > deletions.get(id, 0)),
        "an Elasticsearch bulk file",
        deleted=sum(number < deletions.get(id, 0) for number, id, _ in added()) if deletions else 0,
    )


def _replacements(records: Records, written: "array[int]") -> dict[tuple[str, str | None], int]:
    """Return the line on which each document that is written more than once is last indexed whole."""
    hashes = np.sort(written)
    repeated = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
    return {
        (index, id): number
        for number, name, index, id, _ in (_operations(records) if repeated else ())
        if name == "index" and hash((index, id)) in repeated
    }


def _of_hit(hit: Any) -> Any:
    if not (isinstance(hit, dict) and isinstance(hit.get("_source"), dict)):
        return None
    return {"id": hit.get("_id")} | hit["_source"]


def _completions(document: Any) -> Iterator[dict[str, Any]]:
    """Yield each entry of a document's completion fields, as {"input": ..., "weight": ..., "contexts": ...}."""
    for name, value in document.items() if isinstance(document, dict) else ():
        for each in _listed(value):
            if isinstance(each, dict) and "input" in each:
                yield each
        if (name == "suggest" or name.endswith("_suggest")) and (texts := _texts(value)):
            yield {"input": texts}


def _merged(documents: Iterable[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """Return a phrase for each entry. Elasticsearch ranks a text that several documents have by its greatest weight."""
    found: dict[str, tuple[int, dict[str, Any]]] = {}
    for number, document in documents:
        for entry in _completions(document):
            text, *others = _texts(entry["input"]) or [""]
            contexts = entry.get("contexts")
            values = contexts.values() if isinstance(contexts, dict) else [contexts or document.get("category")]
            _, phrase = found.setdefault(
                identity(text), (number, {"text": text, "weight": 0, "readings": [], "category": []})
            )
            weight = entry.get("weight", 1)
            weight = int(weight[:18]) if isinstance(weight, str) and weight.isdecimal() else weight
            phrase["weight"] = max(phrase["weight"], weight if isinstance(weight, int | Decimal) else 1)
            phrase["readings"] = _some(phrase["readings"], others)
            phrase["category"] = _some(phrase["category"], *map(_texts, values))
    return list(found.values())


def _of_algolia(record: Any) -> Any:
    """Return a suggestion with the values of its facets, which are under the name of the index that it came from."""
    if not isinstance(record, dict):
        return record
    facets = (each.get("facets") for each in record.values() if isinstance(each, dict))
    groups = (each.get(name) for each in facets if isinstance(each, dict) for name in ("exact_matches", "analytics"))
    values = (
        value for group in groups if isinstance(group, dict) for each in group.values() for value in _listed(each)
    )
    found = _some(*(_texts(value.get("value")) for value in values if isinstance(value, dict)))
    return {"category": found} | record


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _texts(value: Any) -> list[str]:
    return [str(each) for each in _listed(value) if type(each) in (str, int)]


def _some(*lists: list[str]) -> list[str]:
    return list(dict.fromkeys(chain(*lists)))[:MAX_CATEGORIES]
