"""Whichever write is the last, nothing acknowledged is lost or counted twice, and a whole snapshot is served."""

import itertools
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from support.faults import FAILED, FINISHED, KILLED, cut_down
from support.logs import DATA, control_round, log, spool
from support.servers import FORETYPE

from foretype.ingest.files.options import ImportOptions
from foretype.ingest.streams import events
from foretype.learn.weights import CATALOGUE_REFERENCE, PRIOR_AT_LEAST
from foretype.operations import importing, repair
from foretype.settings import Settings
from foretype.store import imports
from foretype.store.workspace import open_workspace


def import_files():
    with open_workspace(Settings()) as workspace:
        paths = [Path("new.csv"), Path("log.csv"), Path("products.csv")]
        importing.import_files(workspace, paths, ImportOptions(replace=True))


def restart():
    with open_workspace(Settings()) as workspace:
        repair.catch_up(workspace)
    control_round()


@pytest.mark.parametrize("full_disk", [False, True], ids=["killed", "full disk"])
@pytest.mark.parametrize("work", [import_files, control_round])
def test_failing_the_nth_write_for_every_n(foretype, monkeypatch, work, full_disk):
    monkeypatch.setattr(events, "FILES_A_TRANSACTION", 2)
    monkeypatch.setattr(imports, "UNDOABLE", 1)
    for _ in range(2):
        foretype.load("text,weight\nold,8\n")
    Path("new.csv").write_text("text,weight\nnew,8\n")
    Path("log.csv").write_text(log(("logged", 0, 3)))
    Path("products.csv").write_text("name\nproduct\n")
    for first in (0, 2, 4):
        spool("sent", 2, first=first)
    shutil.copytree(DATA, "before")
    old, new = {"old"}, {"new", "logged", "product"}

    for at in itertools.count(1):
        shutil.rmtree(DATA)
        shutil.copytree("before", DATA)
        ending = cut_down(work, at, full_disk=full_disk)
        assert ending in (FINISHED, FAILED if full_disk else KILLED)
        assert set(foretype.texts()) - {"sent"} in (old, new), at
        restart()
        scores = foretype.scores()
        searcher = CATALOGUE_REFERENCE / PRIOR_AT_LEAST if "product" in scores else 1
        assert scores.pop("sent") == 6 * searcher, at
        assert set(scores) in (old, new), at
        assert foretype.status()["searches"] == 6 + 3 * ("logged" in scores), at
        foretype("verify")
        if ending == FINISHED:
            break
    assert at > 8
    assert set(scores) == (new if work is import_files else old)


def test_a_write_that_really_fails_gives_a_clear_error_and_loses_nothing(foretype):
    foretype.load("text\nold\n")
    Path("big.txt").write_text("".join(f"phrase number {number}\n" for number in range(50_000)))
    done = subprocess.run(
        [*FORETYPE, "import", "big.txt", "--replace"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "free some space" in done.stderr
    assert "Traceback" not in done.stderr
    foretype("build")
    assert foretype.texts() == ["old"]
