from pathlib import Path

import pytest
from support.commands import write
from support.manual import examples

LIVE = ("--collection", "live")


@pytest.fixture
def staged(foretype):
    for options in ((), LIVE):
        foretype.load("text,weight\nlamp,2\nwater gun,1\nglue gun,1\nsword,1\n", *options)
    for words in (
        ["block", "gun"],
        ["block", r'\bk"\d+', "--regex"],
        ["allow", "glue gun"],
        ["boost", "lamp", 0.5],
        ["spell", "LAMP"],
        ["pin", "Đèn sale", "--empty", "--url", "/sale", "--until", "2099-01-01T08:00+07:00"],
        ["pin", "All lamps", "--empty"],
        ["synonym", "light", "lamp", "--one-way"],
        ["redirect", "returns", "/help", "--from", "2020-01-01"],
        ["apart", "glass", "glasses"],
    ):
        foretype(*words)
    foretype("rules", "--export", "rules.toml")
    return Path("rules.toml").read_text(encoding="utf-8")


def test_rules_go_from_staging_to_production_and_a_second_apply_changes_nothing(each_store, foretype, staged):
    foretype("block", "sword", *LIVE)
    foretype("boost", "lamp", 7, *LIVE)
    before = foretype("rules", *LIVE)
    preview = foretype("rules", "--apply", "rules.toml", "--preview", *LIVE)
    assert "- block 'sword'\n+ block" in preview and foretype("rules", *LIVE) == before
    assert "Added or changed 10 rules, and removed 1." in foretype("rules", "--apply", "rules.toml", *LIVE)
    assert foretype.scores("", *LIVE) == foretype.scores("")
    assert foretype.texts("", *LIVE)[:2] == ["All lamps", "Đèn sale"]
    after = foretype("rules", *LIVE), foretype("audit")
    write("windows.toml", "\ufeff" + staged.replace("\n", "\r\n"))
    assert "Nothing was changed" in foretype("rules", "--apply", "windows.toml", *LIVE)
    assert (foretype("rules", *LIVE), foretype("audit")) == after
    foretype("rules", "--export", "live.toml", *LIVE)
    assert Path("live.toml").read_text(encoding="utf-8") == staged


def test_a_bad_file_names_its_fault_and_changes_nothing(foretype, staged):
    before = foretype("rules")
    for content, cause in [
        ("", "would remove every rule"),
        ("<<<<<<< HEAD", "not valid TOML"),
        ("[[block]]\ntext = 'é'".encode("utf-16"), "UTF-8"),
        ("[[blocks]]\ntext = 'a'", "must start with one of"),
        ("[block]\ntext = 'a'", "must start with one of"),
        ("[[block]]\ntext = 'a'\n[[block]]\ntxt = 'b'", "[[block]] number 2: it has no field 'txt'"),
        ("[[block]]\ntext = '('\nmode = 'regex'", "regex can't be used"),
        ('[[block]]\ntext = "\\bgun"\nmode = "regex"', "single quotes"),
        ("[[pin]]\ntext = 'a'\nurl = 'javascript:alert(1)'", "http, https or relative"),
        ("[[boost]]\ntext = 'a'\nfactor = nan", "factor"),
        ("[[pin]]\ntext = 'a'\nend = 5", "a time is written"),
    ]:
        assert cause in foretype.fails("rules", "--apply", write("bad.toml", content))
    assert foretype("rules") == before


def test_a_rule_for_every_collection_is_removed_only_when_asked_and_one_that_has_ended_is_skipped(foretype):
    foretype.load("text\nwater gun\n")
    foretype("rules", "--apply", write("rules.toml", examples("rules.md", "toml")[0]))
    write("rules.toml", "[[pin]]\ntext = 'Last year'\ntyped = ''\nend = 2020-01-01\n")
    said = foretype("rules", "--apply", "rules.toml")
    assert "See --all-collections" in said and "it has ended: pin 'Last year'" in said
    assert foretype.texts() == []
    foretype("rules", "--apply", "rules.toml", "--all-collections")
    assert foretype.texts() == ["water gun"]


def test_the_later_of_two_pins_in_the_file_comes_first_whatever_was_applied_before(foretype):
    foretype.load("text\nlamp\n")
    for texts in (["a", "b"], ["b", "a"], ["c", "b", "a"]):
        write("rules.toml", "".join(f"[[pin]]\ntext = '{each}'\ntyped = ''\n" for each in texts))
        foretype("rules", "--apply", "rules.toml")
        assert foretype.texts() == [*reversed(texts), "lamp"]
        assert "Nothing was changed" in foretype("rules", "--apply", "rules.toml")
