import random

from foretype.index.products.segment import Listing, Product
from foretype.learn.catalogue.derivation import derive


def phrases(titles):
    found = derive((Listing(Product(str(number), title)) for number, title in enumerate(titles)), None)
    return [phrase.text for _, phrase in sorted(found, key=lambda each: -each[1].weight)]


def test_english_names_come_from_the_end_of_the_first_clause():
    rng = random.Random(1)
    titles = [
        f"{brand} {rng.randint(10, 60)} in. {rng.choice(['Indoor', 'Modern', 'Classic', 'Slim'])} {name} "
        f"{rng.choice(['in Brushed Nickel', 'with Remote', '(2-Pack)', '- Free Shipping'])}"
        for brand in ("Voltra", "Orbix", "Kestrel Home")
        for name in ("Ceiling Fan", "Water Heater", "Ladder", "Towel Bar")
        for _ in range(12)
    ]
    found = phrases(titles)
    assert {"ceiling fan", "water heater", "ladder", "voltra", "kestrel home"} <= set(found[:20])
    assert not [
        text for text in found if text.split()[-1] in ("in", "with") or text[-1].isdigit() or "shipping" in text
    ]


def test_vietnamese_names_come_from_the_start_and_are_not_cut_inside_a_word():
    titles = [
        f"[HOT] {kind} cổ {neck}{rest}, mã {code}"
        for kind in ("áo thun", "áo len", "áo nỉ", "đầm")
        for neck in ("tròn", "tim", "bẻ")
        for code, rest in enumerate(["", "", " chính hãng", " freeship"] * 5)
    ]
    found = phrases(titles)
    assert "áo thun cổ tròn" in found
    assert not [text for text in found if text.endswith("cổ") or {"hot", "hãng", "freeship"} & set(text.split())]


def test_words_are_found_in_scripts_without_spaces():
    tails = ("无线运动降噪超长续航适用苹果华为", "入耳式高音质游戏低延迟男女通用", "头戴式重低音可折叠学生网课专用")
    assert "蓝牙耳机" in phrases([f"蓝牙耳机{tail}" for tail in tails])


def test_an_empty_or_wordless_catalogue_gives_nothing():
    assert phrases([]) == phrases(["---", "()"]) == []


def test_a_phrase_starts_and_ends_where_titles_do():
    titles = [
        f"{brand} {size} cu. ft. {kind} in {colour}"
        for brand in ("Voltra", "Orbix", "Kestrel")
        for size in (3, 4, 5)
        for colour in ("White", "Slate")
        for kind in ("Top Load Washer", "Front Load Washer", "Heavy Duty Dryer", "Side by Side Refrigerator")
    ]
    found = phrases(titles)
    assert {"top load washer", "washer", "side by side refrigerator"} <= set(found)
    assert not {"load washer", "duty dryer", "heavy", "side by", "top load"} & set(found)


def test_a_brand_before_a_dash_is_not_taken_for_the_name():
    titles = [
        f"{brand} - {kind} for {phone} - {colour}"
        for brand in ("Voltra", "Kestrel Home")
        for kind in ("Leather Case", "Wall Charger", "Screen Protector")
        for phone in ("Nova 4", "Orbit Max")
        for colour in ("Black", "Red")
    ]
    assert {"leather case", "wall charger", "kestrel home"} <= set(phrases(titles))


def test_a_name_that_only_three_products_of_a_small_shop_share_is_a_phrase(foretype):
    kinds = {"desk lamp": "LED brass dimmable", "rain jacket": "hooded packable light", "rice cooker": "big mini smart"}
    titles = [
        f"{brand} {style} {kind}"
        for kind, styles in kinds.items()
        for brand, style in zip(("Lumo", "Nord", "Oslo"), styles.split(), strict=True)
    ]
    foretype.load("id,title\n" + "".join(f"{number},{title}\n" for number, title in enumerate(titles)))
    assert (foretype.texts("d")[0], set(foretype.texts("r")[:2])) == ("desk lamp", {"rain jacket", "rice cooker"})
