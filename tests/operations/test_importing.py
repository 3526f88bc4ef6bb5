import re
import subprocess
from pathlib import Path

import pytest
from support.logs import DATA, log, spool
from support.servers import FORETYPE

from foretype.building import base
from foretype.repository.repository import Location
from foretype.store import imports

pytestmark = pytest.mark.usefixtures("each_store")


def test_new_weights_leave_the_columns_that_their_file_lacks(foretype):
    foretype.load("text,weight,category,url\nlamp,1,home,/lamp\n")
    foretype.load("text,weight\nLamp,7\n")
    [found] = foretype.suggestions("", "--category", "home")
    assert (found["text"], found["score"], found["data"]) == ("Lamp", 7, {"url": "/lamp"})
    foretype.load("text,weight,category\nlamp,7,\n")
    assert foretype.texts("", "--category", "home") == []


@pytest.mark.parametrize("replacing", [None, 1, 6])
def test_the_last_five_imports_can_be_undone_and_older_ones_are_folded_together(
    foretype, each_store, monkeypatch, replacing
):
    monkeypatch.setattr(imports, "ROWS_A_TRANSACTION", 1)
    foretype.load("text,weight,url\nshared,0,/kept\n", "--language", "vi")
    states = []
    for number in range(1, 9):
        foretype.load(f"text,weight\nshared,{number}\nown {number},1\n", *["--replace"] * (number == replacing))
        states.append(foretype.suggestions())
    assert each_store("SELECT count(*) FROM imports") == [(6,)]
    for state in reversed(states[2:-1]):
        foretype("rollback")
        assert foretype.suggestions() == state
    assert "no import to undo" in foretype.fails("rollback")
    assert each_store("SELECT count(*) FROM imported_phrases") == [(4,)]
    assert each_store("SELECT language FROM imports") == [("vi",)]


@pytest.mark.slow
def test_commands_at_once_lose_nothing(foretype):
    for number in range(6):
        Path(f"{number}.txt").write_text("".join(f"file {number} line {line}\n" for line in range(3000)))
    running = [
        subprocess.Popen([*FORETYPE, "import", f"{number}.txt"], stdout=subprocess.DEVNULL) for number in range(6)
    ]
    assert [process.wait() for process in running] == [0] * 6
    assert Location(DATA).open().manifest("default").served.phrases == 18000


def test_an_import_whose_build_fails_is_not_left_in_the_store(foretype, monkeypatch):
    foretype.load("text\nold\n")
    with monkeypatch.context() as patch:
        patch.setattr(base, "build", lambda *_: Path("/dev/full").write_text("snapshot"))
        assert "No space left" in foretype.refuse("text\nnew\n", "--replace")
    foretype("build")
    assert foretype.texts() == ["old"]


def test_replace_removes_imports_of_its_kind_and_never_events(foretype):
    foretype.load("text\nphrase\n")
    foretype.load(log(("logged", 0, 3)))
    spool("sent", 3)
    for _ in range(7):
        foretype.load(log(("newer", 0, 3)), "--replace")
    assert sorted(foretype.texts()) == ["newer", "phrase", "sent"]


@pytest.mark.parametrize("kind", ["phrases", "products", "searches"])
def test_replace_refuses_to_lose_over_half(each_store, foretype, kind):
    def content(count):
        rows = [f"word{number} thing{number}" for number in range(count)]
        header = {"phrases": "text", "products": "name"}.get(kind)
        return "\n".join([header, *rows]) if header else log(*((row, 0, 3) for row in rows))

    foretype.load(content(120))
    before = foretype.scores()
    assert "50 of the collection's 120 phrases" in foretype.refuse(content(50), "--replace")
    assert (foretype.scores(), foretype.status()["imports_to_undo"], foretype.status()["advice"]) == (before, 1, [])
    foretype.load(content(50), "--replace", "--force")
    assert len(foretype.texts()) == 50


def test_a_summary_counts_only_the_phrases_of_its_own_files_as_held_back(foretype):
    foretype("block", "gun")
    first = foretype.load("query,user\nrare one,a\nrare two,b\n" + "".join(f"water gun,{each}\n" for each in "abc"))
    assert "Held back 2 phrases: fewer" in first and "Held back 1 phrase: a rule" in first
    assert "Held back" not in foretype.load("text\nlamp\n")
    assert re.findall(r"Held back (\d)", foretype.load("query,user\nrare three,a\nlamp,a\n")) == ["1"]
