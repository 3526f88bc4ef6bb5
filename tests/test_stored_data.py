"""What each release stored opens whole; and what a later one stores is refused, and left alone."""

import json
import shutil
from pathlib import Path

import pytest
from logs import DATA, log, searches
from servers import eventually

RELEASES = sorted(Path(__file__).with_name("stored").glob("*.zip"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def stored(request, foretype):
    shutil.unpack_archive(request.param)
    return json.loads(Path("answers.json").read_text(encoding="utf-8"))


def test_it_answers_as_it_did_and_goes_on_from_there(foretype, serve, stored):
    for words, answer in stored["answers"]:
        assert foretype(*words) == answer
    for collection in ("default", "fr"):
        foretype("verify", "--collection", collection)
    before = foretype.scores()

    server = serve()
    server.send(searches("new event", 3, time="2024-03-02T12:00Z"), stored["key"])
    eventually(lambda: set(foretype.texts()) == {*before, "waiting event", "new event"})
    server.close()
    foretype("rollback")
    foretype.load(log(("rare", 1, 3), ("lava lamp", 1, 3)))  # one more person, and three who are counted already
    after = foretype.scores()
    assert after.keys() == before.keys() - {"undo me"} | {"waiting event", "new event", "rare"}
    assert after["lava lamp"] == after["rare"] == after["stored event"]


def test_its_backup_restores(foretype, stored):
    foretype("restore", "backup.zip", "--data", "new")
    assert set(foretype.texts("", "--data", "new")) == set(foretype.texts())
    assert foretype("rules", "--data", "new") == foretype("rules")


def test_a_manifest_from_a_newer_version_is_refused_and_nothing_is_touched(foretype):
    foretype.load("text\nlamp\n")
    (DATA / "published/default/manifest.json").write_text('{"format": 99}')

    def contents():
        return {path: path.read_bytes() for path in DATA.rglob("*") if path.is_file()}

    before = contents()
    for words in (["import", "in.csv"], ["build"], ["block", "a"], ["suggest", "l"], ["status"]):
        assert "newer Foretype" in foretype.fails(*words)
    assert contents() == before
