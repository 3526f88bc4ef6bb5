"""Finding the log files and counting their searches. Each file is one Spark task, and is parsed as `import` would."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from foretype.common.chunks import in_chunks
from foretype.common.progress import SILENT
from foretype.errors import ForetypeError
from foretype.events.numbers import KnownNumbers
from foretype.events.people import People
from foretype.ingest.files.opening import open_files
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.files.report import FileReport
from foretype.ingest.files.searches import SearchLog, search_rows
from foretype.learn.parts import SEARCHED, Fact
from foretype.repository.bucket import Bucket
from foretype.store import sketches, spellings
from foretype.store.erasures import Erased
from foretype.store.traffic import Day

_CHUNK = 20_000  # how many rows of counted searches go in each pickled list that `count` yields
# One phrase's sketches are merged whenever they add up to this many bytes. A higher limit is faster, but needs more
# memory.
_MERGED_AT_ONCE = 1 << 24


@dataclass(frozen=True)
class Counted:
    """A summary of one log file: how many of its rows were used or skipped, and its traffic by day."""

    report: FileReport
    traffic: dict[int, Day]


@dataclass(frozen=True)
class Reading:
    """What an executor needs in order to read a log as `import` would."""

    options: ImportOptions
    secret: bytes
    bucket_options: Mapping[str, str]
    erased: Erased
    numbers: KnownNumbers


def find_files(places: Sequence[str], bucket_options: Mapping[str, str]) -> list[str]:
    """Return the log files in these folders and s3:// prefixes, sorted within each place and with no repeats.

    Empty files are skipped. So are files and folders whose names start with "." or "_", such as `_SUCCESS`, which Spark
    and Hadoop write for their own use.
    """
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


def count(reading: Reading, place: str) -> Iterator[Counted | str | bytes]:
    """Read one log file. Yield a summary of it (a `Counted`), and then its counted searches as pickled lists.

    If the file can't be read, yield only an error message.
    """
    options, bucket_options = reading.options, reading.bucket_options
    people = People(reading.secret)
    log = SearchLog(people, options.source, options.date_format, reading.erased, lambda: reading.numbers)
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
    yield Counted(rows.report, dict(log.traffic))
    for some in in_chunks(search_rows(*log.sketches()), _CHUNK):
        yield pickle.dumps([(row.key, SEARCHED, row.identity, row._replace(arrived=float("inf"))) for row in some])


def merged(facts: Iterable[Fact]) -> Iterator[Fact]:
    """Yield the sorted `facts`, but merge one phrase's rows of searches whenever they exceed `_MERGED_AT_ONCE` bytes.

    Each log file gives the phrase separate rows, so a popular phrase's rows could otherwise fill an executor's memory.
    """
    for (key, kind, ident), same in groupby(facts, itemgetter(0, 1, 2)):
        if kind != SEARCHED:
            yield from same
            continue
        rows, size = [], 0
        for *_, row in same:
            rows.append(row)
            if (size := size + len(row.sketch)) > _MERGED_AT_ONCE:
                spelt = spellings.united((each.spelt, each.sketch) for each in rows)
                [sketch] = sketches.unite([0] * len(rows), [each.sketch for each in rows]).blobs(1)
                rows, size = [row._replace(sketch=sketch, **spelt._asdict())], 0
        yield from ((key, kind, ident, row) for row in rows)
