"""Turns search logs of any length into rows for the store, in a bounded amount of memory.

Whenever the `SearchLog` is full, its rows are written to disk as a sorted *run*. The runs are merged at the end.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from foretype.common.spill import IN_MEMORY, Spill
from foretype.ingest.files.opening import check_used
from foretype.ingest.files.rows import Rows
from foretype.ingest.files.searches import SearchLog
from foretype.store import clicks, sketches, spellings
from foretype.store.searches import SearchRow

_ROWS_A_WRITE = 100_000
_MERGED_BYTES = 4 << 20  # rows are merged in batches of about this size
_ROW_BYTES = 200  # roughly what a row takes apart from its sketch

# A row's key and identity, the number of its run, the number of its file, and the row.
_Spilt = tuple[str, str, int, int, SearchRow]


def stored_rows(log: SearchLog, files: Sequence[Rows], folder: Path, *, adds_up: bool) -> Iterator[SearchRow]:
    """Read the files into `log`, and return one row for each phrase, in order of key and then of identity.

    If several files have a count for one phrase and day, the greatest stands, unless `adds_up` is true.
    """
    # The rows come sorted already, so the function that sorts a run does nothing.
    runs = Spill(folder, tuple[str, str, int, int, SearchRow], lambda _: None, weight=IN_MEMORY // _ROWS_A_WRITE)

    def write_run(file: int) -> None:
        run = len(runs)
        runs.extend((row.key, row.identity, run, 0 if adds_up else file, row) for row in log.take())
        runs.flush()

    for number, rows in enumerate(files):
        for _ in log.reading(rows):
            if log.is_full:
                write_run(number)
        check_used(rows.report)
        if len(files) == 1 and not runs:
            return log.take()
        write_run(number)
    return _merged(runs.take())


def _merged(spilt: Iterator[_Spilt]) -> Iterator[SearchRow]:
    phrases, size = list[list[_Spilt]](), 0
    for _, same in groupby(spilt, itemgetter(0, 1)):
        phrases.append(list(same))
        size += sum(_ROW_BYTES + len(each[4].sketch) for each in phrases[-1])
        if size >= _MERGED_BYTES:
            yield from _united(phrases)
            phrases, size = [], 0
    yield from _united(phrases)


def _united(phrases: list[list[_Spilt]]) -> Iterator[SearchRow]:
    owners = [number for number, its in enumerate(phrases) for _ in its]
    every, sources = sketches.unpack(owners, [each[4].sketch for its in phrases for each in its])
    files = np.array([each[3] for its in phrases for each in its], np.int64)[sources]
    if files.any():
        every = sketches.standing_counts(every, files, every.owners)
    for its, sketch in zip(phrases, sketches.settle(every).blobs(len(phrases)), strict=True):
        rows = [each[4] for each in its]
        if len(rows) == 1:
            yield rows[0]
            continue
        counted = Counter[str]()
        for row in rows:
            counted[row.text] += int(row.votes)
        text, votes, ballots = spellings.united(
            (row.spelt._replace(votes=counted[row.text]), row.sketch) for row in rows
        )
        clicked = clicks.pack(clicks.unpack(row.clicks for row in rows)) if any(row.clicks for row in rows) else None
        yield rows[-1]._replace(text=text, votes=float(votes), sketch=sketch, ballots=ballots, clicks=clicked)
