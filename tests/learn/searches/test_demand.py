import time

import pytest
from support.commands import write
from support.logs import log, spool

pytestmark = pytest.mark.usefixtures("each_store")


def test_a_search_counts_once_for_each_person_and_day_however_it_arrives(foretype):
    foretype.load(log(("lamp", 0, 5), ("Lamp", 0, 4), ("LAMP ", 0, 1)))
    assert foretype.scores() == {"lamp": 5}
    for _ in range(7):  # far enough for the imports to be folded together
        foretype.load(log(("lamp", 0, 6)))
    assert foretype.scores() == {"lamp": 6}


def test_searches_that_name_nobody_need_more_and_a_file_counts_once(foretype):
    content = "query\n" + "lamp\n" * 8 + "lid\n" * 7
    assert "Held back 1 phrase: fewer than 3 people" in foretype.load(content)
    foretype.load(content, name="copy.csv")
    assert foretype.scores() == {"lamp": 8}


def test_a_named_source_corrects_its_count_and_otherwise_the_greater_stands(foretype):
    foretype.load("date,keyword,count\n2024-03-01,lamp,20\n2024-03-01,Lamp,20\n2024-03-01,lid,30\n")
    foretype.load("date,keyword,count\n2024-03-01,lamp,25\n", name="another.csv")
    foretype.load("date,keyword,count\n2024-03-01,lid,9\n", "--source", "app")
    assert foretype.scores() == {"lamp": 40, "lid": 39}
    for _ in range(7):  # far enough for the imports to be folded together
        foretype.load("date,keyword,count\n2024-03-01,lid,5\n", "--source", "app")
        assert foretype.scores() == {"lamp": 40, "lid": 35}
    foretype("import", write("a.csv", "query,count\nrug,5\n"), write("b.csv", "query,count\nrug,6\n"))
    assert foretype.texts("rug") == []
    foretype.load("date,keyword,count,hits\n2024-03-01,lamp,40,0\n")
    assert foretype.texts() == ["lid"]


def test_selections_and_purchases_add_weight(foretype):
    foretype.load("text\nzz\n")
    for query, kind in (("a", "search"), ("b", "select"), ("c", "purchase")):
        spool(query, 3, type=kind)
    foretype("build")
    assert foretype.texts() == ["c", "zz", "b", "a"]


def test_browsers_rerank_but_never_hide_or_invent(foretype):
    foretype.load("text,weight\nred wool scarf,2\nred wine,1\nblue wool scarf,1\n")
    foretype.load("name\nHandmade Leather Satchel with Brass Buckle\n")
    foretype.load(log(("red hat", 0, 3)))
    spool("RED HAT", 40, trusted=False, found=False, ago=3000)
    for query in ("WOOL scarf", "brass buckle", "wool sc", "buy followers", "wool $$ scarf"):
        spool(query, 3, trusted=False)
    spool("red wool", 2, trusted=False)
    foretype("build")
    assert foretype.texts("red") == ["red hat", "red wool scarf", "red wine"]
    found = foretype.suggestions("wool") + foretype.suggestions("brass")
    assert {each["text"] for each in found if each["source"] == "browsers"} == {"wool scarf", "brass buckle"}
    assert [line.split("  ")[0] for line in foretype("approve").splitlines()[1:]] == [
        "buy followers",
        "wool $$ scarf",
        "wool sc",
    ]
    foretype("approve", "Buy Followers")
    foretype("approve", "--all", "--reject")
    assert foretype.texts("buy") == ["buy followers"]
    assert foretype.status()["waiting_for_review"] == 0


def test_a_phone_s_first_capital_is_not_taken_for_the_spelling(foretype):
    typed = {"Red shoes": 6, "red shoes": 2, "Rome": 5, "Red Cross": 5, "red cross": 2}
    today = time.strftime("%Y-%m-%d", time.gmtime())
    rows = [f"{today},{text},{text}{n}" for text, count in typed.items() for n in range(count)]
    foretype.load("time,query,user\n" + "\n".join(rows))
    assert set(foretype.texts("r")) == {"red shoes", "Rome", "Red Cross"}
