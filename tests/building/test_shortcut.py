import pytest

from foretype.building import shortcut


@pytest.fixture(autouse=True)
def every_base_is_large(monkeypatch):
    monkeypatch.setattr(shortcut, "LARGE_FROM", 1)


def test_a_small_import_shows_without_a_base_and_as_a_base_would_show_it(foretype, each_store):
    foretype.load("text,weight\nlamp,9\nlid,3\n")
    assert "2 new or changed phrases, on top of snapshot 1" in foretype.load("text,weight,url\nlid,1,/l\nlock,5,\n")
    assert foretype.texts("l") == ["lamp", "lock", "lid"]
    assert "foretype build" not in foretype("status")
    foretype("build")
    assert foretype.texts("l") == ["lamp", "lock", "lid"]


def test_a_small_import_can_be_undone(foretype):
    foretype.load("text,weight\nlamp,9\nlid,3\n")
    foretype.load("text,weight\nlid,1\nlock,5\n")
    foretype("rollback")
    assert foretype.scores() == {"lamp": 9, "lid": 3} and foretype.texts("l") == ["lamp", "lid"]


@pytest.mark.parametrize("options", [["--replace"], ["--language", "vi"]])
def test_an_import_that_changes_more_than_its_own_phrases_builds_a_base(foretype, options):
    foretype.load("text,weight\nlamp,9\nlid,3\n")
    assert "Published snapshot 2" in foretype.load("text,weight\nlamp,9\n", *options)


def test_allow_and_unblock_bring_phrases_back_without_a_base(foretype, each_store):
    foretype("block", "gun")
    foretype.load("text,weight\ngum,9\ngun safe,3\nglue gun,2\n")
    foretype.load("text,weight\ngun oil,1\n")
    assert foretype.texts("g") == ["gum"]
    foretype("allow", "glue gun")
    assert foretype.texts("g") == ["gum", "glue gun"]
    foretype("unblock", "gun")
    assert foretype.texts("g") == ["gum", "gun safe", "glue gun", "gun oil"]
    assert "snapshot 1" in foretype.load("text\ngate\n")
