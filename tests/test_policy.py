import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from logs import spool

from foretype.control import policy
from foretype.control.loop import ControlLoop
from foretype.control.workspace import open_workspace
from foretype.settings import Settings


@pytest.fixture
def loop(foretype, monkeypatch):
    monkeypatch.setenv("FORETYPE_POLICY_CLASS", "classifiers:Rude")
    monkeypatch.setattr(policy, "RETRY_SECONDS", 0)
    foretype.load("text\nlamp\nidiot lamp\n")
    with open_workspace(Settings()) as workspace:
        yield ControlLoop(workspace)


def test_what_is_flagged_waits_for_review_in_base_and_fresh_alike(foretype, loop):
    spool("lid", 3)
    spool("idiot lid", 3)
    loop.round()
    assert sorted(foretype.texts()) == ["lamp", "lid"]
    assert foretype("approve").count("flagged: rude") == 2
    assert "flagged it (rude)" in foretype("explain", "id", "idiot lid")
    foretype("approve", "idiot lamp")
    foretype("approve", "idiot lid", "--reject")
    for _ in range(2):
        assert sorted(foretype.texts()) == ["idiot lamp", "lamp", "lid"]
        foretype("build")
    assert sorted(Path("classified").read_text().splitlines()) == ["idiot lamp", "idiot lid", "lamp", "lid"]


def test_while_the_classifier_fails_new_phrases_wait_and_old_ones_stay(foretype, loop):
    Path("broken").touch()
    spool("lid", 3)
    loop.round()
    assert foretype.texts() == ["lamp"]
    Path("more.txt").write_text("ladder\n")
    assert "the model is down" in foretype.attempt("import", "more.txt").err
    assert foretype.texts() == ["lamp"]
    assert "classifier is failing" in foretype("status")
    Path("broken").unlink()
    loop.round()
    assert sorted(foretype.texts()) == ["ladder", "lamp", "lid"]
    assert foretype.status()["waiting_for_review"] == 1  # the rude one


def test_a_classifier_that_is_broken_from_the_start_empties_nothing(foretype, monkeypatch):
    foretype.load("text\nlamp\n")
    monkeypatch.setenv("FORETYPE_POLICY_CLASS", "no_such_module:Classifier")
    foretype.load("text\nlid\n")
    assert foretype.texts() == ["lamp"]


@pytest.mark.policy
@pytest.mark.skipif(not find_spec("transformers") and not os.environ.get("CI"), reason="needs: uv sync --all-extras")
def test_a_hugging_face_model(foretype, monkeypatch):
    monkeypatch.setenv("FORETYPE_POLICY_MODEL", "unitary/toxic-bert")
    foretype.load("text\nwool scarf\nkitchen knife\nyou are a stupid idiot\n")
    assert foretype.texts() == ["kitchen knife", "wool scarf"]
    assert "flagged: toxic" in foretype("approve")
