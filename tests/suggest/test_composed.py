"""The `composed` tier."""

import random

import pytest

from foretype.text import key

TOOLS = """id,title,category
1,Voltra 18-Volt Cordless Drill in Red,Drills
2,Voltra 20-Volt Cordless Hammer Drill in Black,Drills
3,Kestrel 12-Volt Cordless Drill in Blue,Drills
4,Kestrel 18-Volt Compact Cordless Drill in Green,Drills
5,Orbix 20-Volt Cordless Drill in Yellow,Drills
6,Orbix 18-Volt Circular Saw in Red,Saws
7,Voltra 24-Volt Circular Saw in Black,Saws
"""


def test_the_finished_words_are_kept_and_the_last_is_completed(foretype):
    foretype.load(TOOLS)
    [first, *_] = foretype.reply("red circ")["suggestions"]
    assert (first["text"], first["match"], first["source"]) == ("red circular saw", "composed", "catalogue")
    assert first["highlights"] == [[0, 8]]
    assert foretype.texts("orbx red ciruclar s")[0] == "orbix red circular saw"
    assert foretype.texts("red ", "--category", "saws")[0].endswith("saw")
    assert foretype.texts("zzzz qqqq") == []


def test_a_composed_suggestion_obeys_blocks_removals_rejections_and_stock(foretype):
    foretype.load(TOOLS)
    for typed, text, command in (
        ("red circ", "red circular saw", ("block", "red circular")),
        ("blue dri", "blue drill", ("remove", "blue drill")),
        ("green dri", "green drill", ("approve", "--reject", "green drill")),
    ):
        assert text in foretype.texts(typed)
        foretype(*command)
        assert text not in foretype.texts(typed)
    foretype.load("id,title,in_stock\n5,Orbix 20-Volt Cordless Drill in Yellow,0\n")
    assert not [text for text in foretype.texts("yellow d") if "yellow" in text]


def test_vietnamese_gets_its_accents_and_its_name_first(foretype):
    kinds, traits = ("Áo khoác", "Áo thun", "Quần jean"), ("nam", "nữ", "trẻ em")
    titles = [f"{kind} {trait} màu đỏ, mã {n}" for kind in kinds for trait in traits for n in range(3)]
    foretype.load("name\tsold\n" + "\t1\n".join([*titles, "Áo khoác gió Zento chống nước"]), "--language", "vi")
    assert foretype.texts("ao kh")[0] == "áo khoác"
    assert foretype.texts("ao khoac zen")[0].startswith("áo khoác zento")


@pytest.mark.parametrize("seed", range(3))
def test_every_suggestion_leads_to_a_product(foretype, seed):
    rng = random.Random(seed)
    words = "oak pine red blue desk lamp chair wall small folding 18-volt for with 2 in".split()  # noqa: SIM905
    titles = [" ".join(rng.sample(words, rng.randint(2, 8))) for _ in range(60)]
    foretype.load("id,title\n" + "".join(f"{n},{title}\n" for n, title in enumerate(titles)))
    having, composed = [set(key(title).split()) for title in titles], 0
    for _ in range(40):
        typed = " ".join(rng.sample(words, rng.randint(1, 4))) + " "
        for each in foretype.reply(typed[: rng.randint(1, len(typed))])["suggestions"]:
            composed += each["match"] == "composed"
            assert any(set(key(each["text"]).split()) <= title for title in having), (typed, each)
    assert composed


def test_skus_sales_talk_and_coincidences_are_not_composed(foretype):
    foretype.load("id,title,sku\n1,Freeship Alpine Hoodie,AH-MAG\n2,Cordless Drill,CD-GRN\n")
    assert [foretype.texts(typed) for typed in ("ah-m", "freesh", "gift card")] == [[], [], []]
    assert (foretype.ids("ah-m"), foretype.ids("gift card"), foretype.ids("alpine d")) == (["1"], [], ["1"])


def catalogue(foretype, titles):
    foretype.load("id,title\n" + "".join(f"{n},{title}\n" for n, title in enumerate(titles)))


def hardware():
    kinds = ("Hole Saw", "Drill Bit", "Paint Brush", "Paint Pail", "Toilet Seat with Soft Hinges", "Heavy Duty Tarp")
    sizes = ("4 in.", "3/4 in.", "8 ft. x 8 ft.", "2-1/4 in.")
    return [f"{brand} {size} {kind}" for brand in ("Voltra", "Orbix", "Kestrel") for size in sizes for kind in kinds]


def test_a_typed_number_is_a_whole_size_and_gets_its_unit(foretype):
    catalogue(foretype, [*hardware(), "Zento 3/4 in. Elbow"])
    assert foretype.texts("4 ") and all(text.startswith("4 in ") for text in foretype.texts("4 "))
    assert "4 elbow" not in foretype.texts("4 elb")
    assert all(text.startswith("8 x 8 ft ") for text in foretype.texts("8x8 ") + foretype.texts("8*8 "))
    assert foretype.texts("3/4 inc")[0].startswith("3/4 in ")
    assert not [text for text in foretype.texts("voltra 28 in saw") if " in " in text]


def test_a_suggestion_is_never_cut_inside_a_unit_or_given_the_wrong_name(foretype):
    catalogue(foretype, hardware())
    assert foretype.texts("voltra he")[0] == "voltra heavy duty tarp"
    assert foretype.texts("voltra dut")[0] == "voltra heavy duty tarp"
    assert foretype.texts("toilet seat with ") == ["toilet seat with soft hinges"]
    assert foretype.texts("orbix paint pa") == ["orbix paint pail"]


def test_the_name_comes_first_if_the_input_starts_with_for(foretype):
    kinds, phones = ("Leather Case", "Wall Charger"), ("Nova", "Orbit")
    catalogue(foretype, [f"{brand} {kind} for {phone}" for brand in "ABC" for kind in kinds for phone in phones])
    [first, *_] = [each for each in foretype.reply("for no")["suggestions"] if each["match"] == "composed"]
    assert first["text"].endswith(" for nova") and [first["text"][a:b] for a, b in first["highlights"]] == ["for no"]


def test_a_mistake_in_a_title_is_corrected_but_a_rare_word_is_completed(foretype):
    titles = [f"{title} Model {n}" for title in hardware() for n in range(12)]
    catalogue(foretype, [*titles, "Voltra Toilat Brush", "Voltra Polybutylene Pipe"])
    assert foretype.texts("toilat")[0].startswith("toilet")
    assert foretype.texts("polybu")[0].startswith("polybutylene")


def test_no_poor_ending_is_added_to_a_list_that_has_the_good_ones_already(foretype):
    catalogue(foretype, [*hardware(), *(f"Brand{n} Vehicle Charger" for n in range(40))])
    for typed in ("vehicle ch", "vehicle charg"):
        texts = foretype.texts(typed)
        assert texts[0] == "vehicle charger" and all(text.endswith("vehicle charger") for text in texts)


def test_the_kinds_of_a_thing_fill_its_list_while_its_name_is_typed(foretype):
    jackets = [f"{name} Jacket" for name in ("Juno", "Kenobi", "Orion", "Nadia", "Olivia", "Typhon", "Mars")]
    catalogue(foretype, [*hardware(), *jackets, "Lando Jacket Hanger", "Beaumont Jackshirt"])
    for typed in ("jac", "jacke", "jacket"):
        texts = foretype.texts(typed)
        assert texts[0] == "jacket" and set(map(str.lower, jackets)) <= set(texts)


def test_a_name_that_comes_first_is_not_put_last_or_broken_off(foretype):
    makes = [f"{make} {model}" for make in ("Zento", "Lumo", "Norda", "Orbix") for model in ("A1", "B2", "C3")]
    kinds = ("Chân váy bút chì", "Bút chì", "Bút bi", "Chân váy xòe", "Đồ chơi gỗ", "Đồ chơi giáo dục", "Đồ chơi nhựa")
    titles = [f"{kind} {make}" for kind in kinds for make in makes]
    titles += [f"Đồ chơi giáo dục {make} điện tử" for make in makes[::3]]
    titles += [f"Đồ chơi giáo dục {make}, điện thoại" for make in makes[::3]]
    titles += [f"Điện thoại {make}, đồ chơi giáo dục" for make in makes]
    foretype.load("name\tsold\n" + "".join(f"{title}\t1\n" for title in titles), "--language", "vi")
    texts = foretype.texts("bút ch")
    assert texts[0] == "bút chì" and not [text for text in texts if text.startswith("bút chân")]
    texts = foretype.texts("đồ chơi giáo d")
    assert texts[0] == "đồ chơi giáo dục" and not [text for text in texts if "giáo điện" in text]


def test_a_list_is_not_filled_with_the_same_words_in_another_order(foretype):
    names = ("Juno", "Orion", "Nadia", "Mars", "Red Wool", "Wool Red")
    catalogue(foretype, [*hardware(), *(f"{name} Jacket" for name in names), "Beaumont Jackshirt"])
    assert len({"red wool jacket", "wool red jacket"} & set(foretype.texts("jac"))) == 1


def test_a_plural_that_describes_a_product_is_made_singular(foretype):
    catalogue(foretype, [*hardware(), "Zento Long Brass Plated Kitchen Cabinet Pull"])
    assert foretype.texts("zento cabinets pu")[0] == "zento cabinet pull"
    assert foretype.texts("pulls bra")[0].startswith("pulls brass")
