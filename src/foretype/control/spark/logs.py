"""Finding the log files, and counting one. A file is one task, read by the reader that `import` uses."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

import numpy as np

from foretype.chunks import in_chunks
from foretype.errors import ForetypeError
from foretype.ingest.opening import ImportOptions, open_files
from foretype.ingest.report import FileReport
from foretype.ingest.search_files import SearchLog, search_rows
from foretype.learn.parts import SEARCHED, Fact
from foretype.people import People
from foretype.progress import SILENT
from foretype.publish.bucket import Bucket
from foretype.store import sketches
from foretype.store.searches import SearchRow
from foretype.text import identity

_CHUNK = 20_000
_MERGED_AT_ONCE = 1 << 24  # bytes of sketches

Votes = list[tuple[tuple[int, int], str, float]]  # where a spelling was first met, the spelling, and its searches


@dataclass(frozen=True)
class Counted:
    report: FileReport
    traffic: Counter[int]


def find_files(places: Sequence[str], bucket_options: Mapping[str, str]) -> list[str]:
    """In order, less those whose names mark them as Spark's and Hadoop's own."""
    found = []
    for place in places:
        if place.startswith("s3://"):
            bucket, _, prefix = place.removeprefix("s3://").rstrip("/").partition("/")
            sizes = Bucket(f"s3://{bucket}", bucket_options, Path()).files_under(prefix)
            files = {f"s3://{bucket}/{name}": name[len(prefix) :] for name, size in sizes.items() if size}
        elif "://" in place:
            raise ForetypeError(f"{place} is neither a folder nor an s3:// URL.")
        else:
            root = Path(place).absolute()
            paths = (path for path in (root, *root.rglob("*")) if path.is_file() and path.stat().st_size)
            files = {str(path): str(path.relative_to(root)) for path in paths}
        visible = [name for name, inner in files.items() if not any(part[0] in "._" for part in PurePath(inner).parts)]
        if not visible:
            raise ForetypeError(f"There is no log file in {place}. Give a folder, or an s3:// prefix, that has some.")
        found += sorted(visible)
    return list(dict.fromkeys(found))


def count(
    number: int, place: str, options: ImportOptions, secret: bytes, bucket_options: Mapping[str, str]
) -> Iterator[Counted | str | bytes]:
    """What became of the file, or why it can't be read; then its facts, pickled in lists, with `Votes` and a sketch."""
    log = SearchLog(People(secret), options.source, options.date_format)
    with TemporaryDirectory() as folder:
        path = Path(place)
        if place.startswith("s3://"):
            bucket, _, name = place.removeprefix("s3://").partition("/")
            Bucket(f"s3://{bucket}", bucket_options, Path(folder)).download(name, path := Path(folder, path.name))
        try:
            [rows] = open_files([path], replace(options, kind="searches"), SILENT)
            log.read(rows)
        except ForetypeError as error:
            yield str(error).replace(str(path), place)
            return
    yield Counted(rows.report, log.traffic)
    votes: dict[str, Votes] = {}
    for at, (text, searches) in enumerate(zip(log.spellings, log.votes, strict=True)):
        votes.setdefault(identity(text), []).append(((number, at), text, searches))
    for some in in_chunks(search_rows(*log.sketches()), _CHUNK):
        yield pickle.dumps([(row.key, SEARCHED, row.identity, (votes[row.identity], row.sketch)) for row in some])


def merged(facts: Iterable[Fact]) -> Iterator[Fact]:
    """With one row for each phrase from all the files, as one import of them all would have stored it."""
    for (key, kind, name), same in groupby(facts, itemgetter(0, 1, 2)):
        if kind != SEARCHED:
            yield from same
            continue
        votes: Votes = []
        sketch, is_settled = bytearray(), True
        for *_, (more_votes, more) in same:
            votes += more_votes
            is_settled, sketch = not sketch, sketch + more
            if len(sketch) > _MERGED_AT_ONCE:
                sketch = bytearray(_settled(sketch))
        totals: dict[str, float] = {}
        for _, text, searches in sorted(votes):
            totals[text] = totals.get(text, 0) + searches
        entries = bytes(sketch) if is_settled else _settled(sketch)
        yield (
            key,
            kind,
            name,
            SearchRow(key, name, 0, *max(totals.items(), key=itemgetter(1)), entries, None, float("inf")),
        )


def _settled(sketch: bytearray) -> bytes:
    """Only a long one can have more than is kept. The repeats in a short one are dropped when it is measured."""
    if len(sketch) <= sketches.KEPT * sketches.ENTRY.itemsize:
        return bytes(sketch)
    entries = np.frombuffer(bytes(sketch), sketches.ENTRY)
    return sketches.settle(sketches.Entries(np.zeros(len(entries), np.int64), entries)).blobs(1)[0]
