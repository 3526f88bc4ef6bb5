import json
import random
import shutil

import pytest
from support.logs import DATA, control_round, log, spool

from foretype.index.phrases import LearntPhrase
from foretype.learn.scoring import Decisions
from foretype.learn.variants import Merger, unmerged

TOP = "query,count\nt-shirt,500\nt shirt,420\ntshirt,300\nvacuum cleaner,900\nvaccum cleaner,30\ntea towel,1000\n"


def families(weights, language=None):
    phrases = [LearntPhrase(text, weight, source="searches") for text, weight in weights.items()]
    merged = Merger.of(phrases, language, Decisions()).all_merged(phrases)
    assert sorted(map(unmerged, merged), key=str) == sorted(phrases, key=str)
    return {each.text: each.merged.family for each in merged if each.merged and each.merged.family != each.text}


@pytest.mark.parametrize(
    ("shown", "variant"),
    [
        ("batteries charger", "battery charger"),
        ("book shelf", "bookshelves"),
        ("battlefield 3", "battlefeild3"),
        ("battlefield 3", "battlefield three"),
        ("gears of war", "gearsofwar"),
        ("men's boots", "mens boots"),
        ("crème brûlée", "creme brulee"),
        ("leather sofa", "sofa leather"),
    ],
)
def test_these_are_variants(shown, variant):
    assert families({shown: 100, variant: 5}) == {variant: shown}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1/2 inch", "12 inch"),
        ("1 2 inch", "12 inch"),
        ("2 x 4", "4 x 2"),
        ("iphone 15", "iphone 51"),
        ("sơn", "son"),
        ("bàn ăn", "bán ăn"),
        ("dress shirt", "dress skirt"),
        ("c++ book", "c book"),
        ("canes", "can"),
        ("ビール 缶", "ヒール 缶"),
    ],
)
def test_these_are_not(one, other):
    assert families({one: 100, other: 1}) == {}


def test_text_without_accents_does_not_join_two_accented_phrases():
    assert families({"ban an": 100, "bàn ăn": 50, "bán ăn": 40}) == {"bàn ăn": "ban an"}


def test_a_search_from_a_link_is_shown_with_spaces():
    assert families({"red_wool_scarf": 9, "ab_12": 9}) == {"red_wool_scarf": "red wool scarf"}


def test_demand_is_added_up_and_each_variant_finds_the_family(foretype):
    foretype.load(TOP)
    assert foretype.texts("t") == ["t-shirt", "tea towel"]
    assert (foretype.texts("vaccum c"), foretype.texts("tshirt")) == (["vacuum cleaner"], ["t-shirt"])
    said = json.loads(foretype("explain", "t", "tshirt", "--json"))
    assert (said["reason"], "'t-shirt'" in said["message"]) == ("merged", True)
    assert "'t shirt', 'tshirt'" in foretype("explain", "t", "t-shirt")


def test_the_owner_s_phrases_are_never_merged_away_and_two_can_be_kept_apart(foretype):
    foretype.load(TOP)
    foretype("apart", "t-shirt", "tshirt")
    assert foretype.texts("t") == ["tea towel", "t-shirt", "tshirt"]
    foretype.load("text,weight\nlamp,5\nlamps,4\n", "--kind", "phrases")
    assert foretype.texts("la") == ["lamp", "lamps"]
    assert "two different texts" in foretype.fails("apart", "lamp")


@pytest.mark.parametrize("command", [("block", "t-shirt", "--exact"), ("remove", "t-shirt")])
def test_no_variant_shows_a_phrase_that_is_blocked_or_removed(foretype, command):
    foretype.load(TOP)
    foretype(*command)
    assert "t-shirt" not in [text for typed in ("t", "tsh", "t sh") for text in foretype.texts(typed)]


@pytest.mark.parametrize("shards", [1, 3])
@pytest.mark.parametrize("seed", range(2))
def test_the_fresh_index_merges_as_a_new_base_would(foretype, seed, shards):
    rng = random.Random(seed)
    texts = ["t-shirt", "t shirt", "tshirt", "table lamp", "table lamps", "tablelamp", "wool sock", "wool socks", "zip"]
    counts = rng.sample(range(3, 30), len(texts))
    rng.shuffle(texts)
    foretype.load(log(*((text, 0, count) for text, count in zip(texts[:5], counts, strict=False))))
    foretype("build", "--shards", shards)
    for text, count in zip(texts[5:], counts[5:], strict=True):
        spool(text, count)
        control_round()
    shutil.copytree(DATA, "copy")
    foretype("build", "--data", "copy")
    for typed in ("", "t", "tsh", "tablel", "wool s"):
        assert foretype.texts(typed) == foretype.texts(typed, "--data", "copy"), typed
    assert len(foretype.texts()) == 4
