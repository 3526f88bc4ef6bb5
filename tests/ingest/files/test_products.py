from foretype.common import spill

CATALOGUE = """id,Title,brand,category,sold,in_stock
1,"[SALE] Running Shoes Alpha X1, light mesh, 20 colours",Swift,Men > Shoes,100,yes
2,Running shoes Beta - new for 2024,Swift,Men > Shoes,5,TRUE
3,Running shoes Gamma with a very long name that goes on and on and on,OEM,Men > Shoes,0,3
4,Rain jacket Delta,Drizzle,Coats,9,0
5,Salt &amp; pepper mill,,,1,
"""


def test_a_catalogue_gives_short_phrases_for_what_is_in_stock(foretype):
    assert "Out of stock, and so not suggested: 1." in foretype.load(CATALOGUE)
    assert foretype.texts("r")[:3] == ["running shoes", "running shoes alpha x1", "running shoes beta"]
    assert {"swift", "shoes", "men", "swift shoes", "salt & pepper mill"} <= set(foretype.texts())
    assert not [text for text in foretype.texts() if len(text) > 45 or text.endswith((" with", " a")) or "rain" in text]
    assert "oem" not in foretype.texts()
    assert foretype.texts("s", "--category", "shoes")[:3] == ["shoes", "swift", "swift shoes"]


def test_a_shop_system_s_export(foretype):
    summary = foretype.load(
        'Name,In stock?,Stock,Categories,Sales\n<b>Desk Lamp</b>,1,,"Home > Light, Sale",n/a\nOld Chair,0,,Office,3\n'
    )
    assert "sold is not a number: 1" in summary
    assert sorted(foretype.texts()) == ["desk lamp", "home", "light", "sale"]


def test_a_later_catalogue_updates_by_id_and_can_be_undone(foretype):
    foretype.load(CATALOGUE)
    before = foretype.scores()
    foretype.load("id,name,in_stock\n5,Spice grinder,1\n1,x,0\n")
    assert foretype.status()["products"] == 3
    assert {"spice grinder", "running shoes", "salt & pepper mill"} & set(foretype.texts()) == {"spice grinder"}
    foretype("rollback")
    assert foretype.scores() == before


def test_each_price_is_read_or_reported_with_its_row(foretype):
    prices = ["1.299,00 €", "$1,299", "120.000₫", "15.00 USD", "call us", "1,299", ""]
    said = foretype.load(
        "id\tname\tprice\twas\n" + "".join(f"{n}\tLamp\t{each}\t{'9' * (n == 4)}\n" for n, each in enumerate(prices)),
        name="in.tsv",
    )
    assert "Left empty: 1 because the price is not a price (line 6)" in said
    assert "the price could have three decimals, or be in thousands. Give --decimal (line 7)" in said
    assert [(each["price"], each["currency"]) for each in foretype.products("lamp")] == [
        ("1299.00", "EUR"), ("1299", "USD"), ("120000", "VND"), ("15.00", "USD"), *[(None, None)] * 3,
    ]  # fmt: skip
    foretype("import", "in.tsv", "--decimal", ".")
    assert foretype.products("lamp")[5]["price"] == "1299"


def test_a_sale_price_stands_beside_the_regular_one(foretype):
    foretype.load("id,name,price,sale price\n1,Lamp,20,15\n2,Lamp,20,\n3,Lamp,20,20.00\n")
    assert [(each["price"], each["was"]) for each in foretype.products("lamp")] == [
        ("15", "20"),
        ("20", None),
        ("20.00", None),
    ]


def test_variants_are_one_product(each_store, foretype):
    foretype.load(
        "id,parent,name,sku,price,in_stock,visible,url,sold\n"
        "t,,Linen shirt,,,,,/shirt,\n"
        "t1,t,Linen shirt red,T-RED,30,no,,,6\n"
        "t2,t,Linen shirt blue,T-BLUE,35,yes,,,6\n"
        "t3,t,,T-GREEN,40,yes,,,\n"
        "t4,t,Linen shirt gold,T-SECRET,9,yes,draft,,\n"
        "w1,w,Wool shirt small,,50,no,,,\n"
        "w2,w,Wool shirt large,,55,yes,,/wool,10\n"
        "d,,Draft shirt,,,,no,,\n"
        "d1,d,Draft shirt small,,1,yes,,,\n"
        "s,,Silk shirt,,,,,,\n"
        "s1,s,Silk shirt small,,1,no,,,\n"
    )
    assert [(each["id"], each["title"], each["price"], each["url"]) for each in foretype.products("shirt")] == [
        ("t", "Linen shirt", "35", "/shirt"),
        ("w", "Wool shirt large", "55", "/wool"),
    ]
    assert [foretype.ids(typed) for typed in ("tgreen", "blue", "gold", "secret", "silk", "draft")] == [
        ["t"],
        ["t"],
        [],
        [],
        [],
        [],
    ]
    assert not [text for text in foretype.texts() if "draft" in text.lower() or "silk" in text.lower()]


def test_rows_with_one_id_are_variants_however_far_apart(foretype, monkeypatch):
    monkeypatch.setattr(spill, "IN_MEMORY", 10)
    others = "".join(f"x{n},Rug {n},1,yes,,\n" for n in range(9))
    foretype.load(
        "id,title,price,in_stock,published,sku\na,Lamp,9,no,true,A1\na,,12,yes,,A2\na,,,,,\n"
        f"b,Lava lamp,5,no,true,\nb,,,,,\nc,Clip lamp,5,yes,false,\nc,,5,yes,,\n{others}a,Lamp,20,no,,A3\n"
    )
    assert [(each["id"], each["price"]) for each in foretype.products("lamp")] == [("a", "12")]
    assert foretype.ids("a3") == ["a"]


def test_an_id_that_is_both_a_product_and_a_hidden_variant_is_counted_as_hidden(foretype):
    summary = foretype.load("id,title,brand,parent,visible\na,Lamp,B,,yes\na,Lamp,B,p,no\nb,Desk,B,,yes\n")
    assert ("another row with its id is hidden" in summary, foretype.ids("lamp")) == (True, [])
