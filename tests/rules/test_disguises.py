import pytest
from support.logs import control_round, log, spool

from foretype.building import shortcut
from foretype.building.rule_sets import rule_set
from foretype.rules.blocklist import Blocklist
from foretype.rules.disguises import Disguises
from foretype.rules.rule import Allow, Block

SEARCHES = log(
    ("battlefield 3", 0, 100),
    ("battle field 3", 0, 20),
    ("battlefeild 3", 0, 5),
    ("battlefeild maps", 0, 4),
    ("batteries", 0, 3),
)


@pytest.mark.parametrize(
    ("rules", "search", "is_misspelt"),
    [
        ([Block("battlefield")], "new battle field", False),
        ([Block("battlefield")], "battlefield3", False),
        ([Block("battlefield")], "battlefeild3", True),
        ([Block("gears of war")], "gearsofwar 3", False),
        ([Block("battlefield 3", mode="exact")], "battlefeild 3", True),
        ([Block("battlefield 3", mode="exact")], "battlefeild 3 maps", None),
        ([Block("battlefield 3")], "battlefeild 2", None),
        ([Block("battlefield")], "battle fielder", None),
        ([Block("battlefield"), Allow("battle field")], "battle field", None),
        ([Block("battlefield"), Allow("battlefeild")], "battlefeild", None),
        ([Block("battlefield"), Allow("battlefield tours")], "battlefeild tours", None),
        ([Block("battlefield"), Allow("battlefeild maps")], "battlefeild 3", True),
        ([Block("battlefield"), Block("battlefeild 3")], "battlefeild maps", True),
        ([Block("battlefield")], "battle feild", True),
        ([Block("galaxy s")], "galaxy s24 case", None),
        ([Block("iphone 4")], "iphone 4s", None),
        ([Block("xiaomi a")], "xiaomi b", None),
        ([Block("incest")], "in cost", None),
        ([Block("shirt")], "short", None),
        ([Block("gun")], "g un", None),
    ],
)
def test_which_searches_resemble_a_blocked_term(rules, search, is_misspelt):
    found = Disguises(Blocklist(rule_set(rules)), None).likenesses(search)
    assert [each.is_misspelt for each in found] == ([] if is_misspelt is None else [is_misspelt])


def test_blocking_a_second_spelling_brings_no_other_back(foretype):
    foretype.load(SEARCHES)
    for term in ("battlefield", "battle field", "battlefeild 3"):
        foretype("block", term)
    foretype("build")
    assert foretype.texts("batt") == ["batteries"]


def test_the_preview_lists_the_disguises(foretype):
    foretype.load(SEARCHES)
    preview = foretype("block", "battlefield", "--preview")
    assert "battlefeild maps" in preview and "batteries" not in preview


def test_misspellings_do_not_take_the_place_of_what_is_blocked(foretype):
    foretype.load(SEARCHES)
    foretype("block", "battlefield")
    foretype("build")
    assert foretype.texts("batt") == ["batteries"]
    assert "rarer spelling of what rule 1 blocks" in foretype("explain", "batt", "battlefeild 3")
    foretype("allow", "battle field")
    assert foretype.texts("batt") == ["battle field 3", "batteries"]


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_new_searches_do_not_bring_a_disguise_back(foretype, is_rebuilt):
    foretype.load(SEARCHES)
    foretype("block", "battlefield")
    if is_rebuilt:
        foretype("build")
    spool("battle field 3", 1)
    spool("batteries aa", 3)
    control_round()
    assert "batteries aa" in foretype.texts("batt")
    assert not {"battle field 3", "battlefeild 3"} & set(foretype.texts("batt"))


def test_an_unblock_brings_the_disguises_back_without_a_base(foretype, monkeypatch):
    monkeypatch.setattr(shortcut, "LARGE_FROM", 1)
    foretype("block", "battlefield")
    foretype.load(SEARCHES)
    foretype("unblock", "battlefield")
    at_once = foretype.suggestions("batt")
    foretype("build")
    assert foretype.texts("batt") == ["battlefield 3", "battlefeild maps", "batteries"]
    assert at_once == foretype.suggestions("batt")


def test_a_name_that_is_near_a_blocked_word_stays_unless_that_word_is_far_more_popular(foretype):
    foretype("block", "grope")
    foretype("block", "cornhole")
    foretype.load(log(("grohe tap", 0, 3), ("grope", 0, 20), ("corn hole", 0, 3)))
    assert foretype.texts("gro") == ["grohe tap"] and foretype.texts("corn") == ["corn hole"]


def test_an_imported_phrase_is_never_a_disguise(foretype):
    foretype("block", "battlefield")
    foretype.load(SEARCHES)
    foretype.load("text,weight\nbattle field kit,1\n")
    assert foretype.texts("battle ") == ["battle field kit"]
