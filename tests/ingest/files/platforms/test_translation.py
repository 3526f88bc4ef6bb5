"""Each platform's export, as its maker writes it and as a spreadsheet saves it again. The rows are model-written."""

# ruff: noqa: E501

import csv
import io
import random
import re

import pytest

from foretype.ingest.files.platforms import Categories
from foretype.ingest.files.platforms.translation import category_path

SITE = "https://shop.example"
# Each export has one product on sale, a lamp at 39.90 that was 49.90. It has others that must never be listed.
EXPORTS = {
    "Shopify": (
        """Handle,Title,Vendor,Type,Published,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Variant Compare At Price,Image Src,Status
oak-lamp,Oak lamp,Lumo,Lighting,true,S,L-1,shopify,0,deny,19.90,,https://cdn.example/1.jpg,active
oak-lamp,,,,,L,L-2,shopify,0,continue,39.90,49.90,,
oak-lamp,,,,,,,,,,,,https://cdn.example/2.jpg,
draft-lamp,Draft lamp,Lumo,Lighting,true,S,D-1,shopify,5,deny,5.00,,,draft
shy-lamp,Shy lamp,Lumo,Lighting,false,S,S-1,shopify,5,deny,5.00,,,active
gone-lamp,Gone lamp,Lumo,Lighting,true,S,G-1,shopify,-1,deny,5.00,,,active
gone-lamp,,,,,,,,,,,,https://cdn.example/3.jpg,""",
        ("oak-lamp", f"{SITE}/products/oak-lamp", "https://cdn.example/1.jpg"),
    ),
    "Shopify export": (
        """Title,URL handle,Vendor,Product category,Type,Published on online store,Status,SKU,Price,Compare-at price,Inventory tracker,Inventory quantity,Continue selling when out of stock,Product image URL
Oak lamp,oak-lamp,Lumo,Home > Lighting,,TRUE,Active,L-1,39.90,49.90,,0,DENY,https://cdn.example/1.jpg
Old lamp,old-lamp,Lumo,,,TRUE,Archived,O-1,5.00,,shopify,5,DENY,
Secret lamp,secret-lamp,Lumo,,,TRUE,Unlisted,S-1,5.00,,shopify,5,DENY,""",
        ("oak-lamp", f"{SITE}/products/oak-lamp", "https://cdn.example/1.jpg"),
    ),
    "WooCommerce": (
        """ID,Type,SKU,Name,Published,Visibility in catalog,Date sale price starts,Date sale price ends,In stock?,Sale price,Regular price,Categories,Images,Parent,Brands
7,variable,oak,Oak lamp,1,visible,,,1,,,"Sale, Home > Lighting","https://cdn.example/1.jpg, https://cdn.example/2.jpg",,Lumo
8,variation,,Oak lamp - S,1,visible,2020-01-01 0:00:00,2020-02-01 23:59:59,1,9.90,59.90,,,oak,
9,variation,,Oak lamp - L,1,visible,2020-01-01 0:00:00,,backorder,39.90,49.90,,,id:7,
10,variation,,Oak lamp - XL,0,visible,,,1,,1.90,,,oak,
11,variable,draft,Draft lamp,-1,visible,,,1,,,,,,
12,variation,,Draft lamp - S,1,visible,,,1,,5.00,,,draft,
13,simple,,Shelf lamp,1,catalog,,,1,,5.00,,,,""",
        ("7", f"{SITE}/?post_type=product&p=7", "https://cdn.example/1.jpg"),
    ),
    "Magento": (
        """sku,store_view_code,attribute_set_code,product_type,categories,name,product_online,visibility,price,special_price,special_price_from_date,special_price_to_date,url_key,base_image,additional_attributes,is_in_stock,configurable_variations
L-S,,Default,simple,,Oak lamp-S,1,Not Visible Individually,19.90,,,,,,,0,
L-L,,Default,simple,,Oak lamp-L,1,Not Visible Individually,49.90,39.90,1/2/20,,,,,1,
L,,Default,configurable,"Default Category/Home/Lighting,Default Category",Oak lamp,1,"Catalog, Search",,,,,oak-lamp,/o/a/1.jpg,"color=Red,manufacturer=Lumo",1,"sku=L-S,size=S|sku=L-L,size=L"
L,de,Default,configurable,,Eichenlampe,,,,,,,,,,,
OFF,,Default,simple,,Off lamp,2,"Catalog, Search",5.00,,,,,,,1,
PART,,Default,simple,,Part lamp,1,Not Visible Individually,5.00,,,,,,,1,""",
        ("L", f"{SITE}/oak-lamp.html", f"{SITE}/media/catalog/product/o/a/1.jpg"),
    ),
    "PrestaShop": (
        """Product ID,Active (0/1),Name *,"Categories (x,y,z...)",Price tax excluded,Discount amount,Discount percent,Discount to (yyyy-mm-dd),Manufacturer,Weight,Quantity,Visibility,"Image URLs (x,y,z...)"
7,1,Oak lamp,"Home,Lighting",49.90,10,,2999-01-01,Lumo,1.5,4,both,"https://cdn.example/1.jpg,https://cdn.example/2.jpg"
8,0,Off lamp,Lighting,5.00,,,,Lumo,1.5,4,both,
9,1,Unseen lamp,Lighting,5.00,,,,Lumo,1.5,4,none,
10,1,Gone lamp,Lighting,5.00,,,,Lumo,1.5,0,search,""",
        ("7", f"{SITE}/index.php?controller=product&id_product=7", "https://cdn.example/1.jpg"),
    ),
    "Google Merchant": (
        """id,title,link,image_link,price,sale_price,sale_price_effective_date,availability,brand,product_type,item_group_id
1,Oak lamp,https://shop.example/p/1,https://cdn.example/1.jpg,49.90 EUR,39.90 EUR,2020-01-01T00:00+0100/2999-01-01T00:00+0100,in_stock,Lumo,Home > Lighting,oak
2,Oak lamp,https://shop.example/p/2,https://cdn.example/2.jpg,59.90 EUR,9.90 EUR,2020-01-01T00:00+0100/2020-02-01T00:00+0100,preorder,Lumo,Home > Lighting,oak
3,Gone lamp,https://shop.example/p/3,,5.00 EUR,,,out_of_stock,Lumo,,""",
        ("oak", f"{SITE}/p/1", "https://cdn.example/1.jpg"),
    ),
}  # fmt: skip
# Each report has "oak lamp" far ahead of "oak desk", and other rows that must never be listed.
REPORTS = {
    "Universal Analytics": """# Search Terms

Search Term,Total Unique Searches,% Search Exits
(other),"9,120",1.20%
oak desk,310,1.20%
oak lamp,"1,204",1.20%
,"10,634",1.20%

Day Index,Total Unique Searches
3/1/24,800""",
    "Google Analytics 4": "# Site search\nNth day,Event count\n"
    + "".join(f"{day:04},9\n" for day in range(60))
    + """
# All Users
Search term,Event count,Total users
Grand total,2000,900
(not set),400,300
oak desk,310,200
oak lamp,1204,399
oak private,86,1

# Start date: 20240301
Page path,Event count,Total users
/oak,900,800""",
    "Search Console": "Top queries,Clicks,Impressions,CTR\noak desk,310,90000,0.34%\noak lamp,1204,2000,60.20%",
    "Matomo": "label,nb_visits,nb_hits\noak desk,310,2000\noak lamp,1204,1300\nOthers,5000,6000",
    "Magento": "ID,Search Query,Store,Results,Hits\n1,oak desk,Main,900,310\n2,oak lamp,Main,2,1204\n3,oak nil,Main,0,99",
}


def saved(content, separator=",", ending="\n", encoding="utf-8", header=str, cell=str):
    rows, out = list(csv.reader(io.StringIO(content))), io.StringIO()
    width = max(map(len, rows))
    writer = csv.writer(out, delimiter=separator, lineterminator=ending)
    for number, row in enumerate(rows):
        writer.writerow([*map(cell if number else header, row), *[""] * (width - len(row)) * (separator == ";")])
    return out.getvalue().encode(encoding)


def german(cell):
    cell = {"true": "WAHR", "false": "FALSCH"}.get(cell.lower(), cell)
    return cell.translate(str.maketrans(".,", ",.")) if re.fullmatch(r"[\d.,]+(%| EUR)?", cell) else cell


WAYS = {
    "as made": {},
    "by Excel": {"ending": "\r\n", "encoding": "utf-8-sig", "cell": lambda cell: {"true": "TRUE"}.get(cell, cell)},
    "in German": {"separator": ";", "cell": german},
    "as Unicode text": {"separator": "\t", "encoding": "utf-16", "ending": "\r"},
    "in capitals": {"header": str.upper},
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("platform", EXPORTS)
def test_an_export_lists_what_is_on_sale(foretype, platform, way):
    content, (id, url, image) = EXPORTS[platform]
    said = foretype.load(saved(content, **WAYS[way]), "--site", SITE + "/")
    assert platform in said and "Kept 1 of " in said and "Skipped" not in said
    [product] = foretype.products("lamp")
    shown = {
        "id": id,
        "title": "Oak lamp",
        "brand": "Lumo",
        "url": url,
        "image": image,
        "price": "39.90",
        "was": "49.90",
    }
    assert {name: product[name] for name in shown} == shown
    assert foretype.ids("lamp", "--category", "lighting") == [id]
    assert not [text for text in foretype.texts("") if re.search("draft|gone|off|default|secret", text)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("platform", REPORTS)
def test_a_report_gives_its_searches_and_nothing_else(foretype, platform, way):
    assert platform in foretype.load(saved(REPORTS[platform], **WAYS[way]))
    assert foretype.texts("") == ["oak lamp", "oak desk"]


def test_the_summary_counts_products_and_says_why_they_are_left_out(foretype):
    said = foretype.load(EXPORTS["Shopify"][0])
    for part in ("Kept 1 of 4 products", "Out of stock, and so not suggested: 1", "Status is 'draft'", "--site"):
        assert part in said
    assert foretype.products("lamp")[0]["url"] is None


def test_the_owner_s_columns_override_a_platform_s(foretype):
    foretype.load(EXPORTS["Shopify"][0], "--column", "brand=Type", "--column", "visible=Status")
    assert [(each["id"], each["brand"]) for each in foretype.products("lamp")] == [("oak-lamp", "Lighting")]


def test_a_draft_in_an_unknown_platform_s_export_is_hidden(foretype):
    foretype.load("id,title,status\n1,Oak lamp,new\n2,Draft lamp,Draft\n")
    assert foretype.ids("lamp") == ["1"]


def test_any_cell_gives_a_category_path():
    rng, form = random.Random(1), Categories(",", "/", has_root=True)
    assert category_path(r"Root/Audio\/Video/Hi\, Fi", form) == "Audio/Video > Hi, Fi"
    for _ in range(3000):
        cell = "".join(rng.choices(["a", "é ", "/", ",", "\\", ">", "|", " ", "\0", "]"], k=rng.choice([3, 30, 3000])))
        path = category_path(cell, form)
        assert path == path.strip() and len(path) <= 3 * len(cell)


@pytest.mark.parametrize("kind", ["phrases", "searches"])
@pytest.mark.parametrize("name", ["Shopify", "WooCommerce", "Magento"])
def test_an_export_that_has_drafts_is_not_read_as_another_kind(foretype, name, kind):
    assert "without --kind" in foretype.refuse(EXPORTS[name][0], "--kind", kind)


def test_a_raised_floor_applies_to_a_report_that_counts_its_people(foretype, monkeypatch):
    monkeypatch.setenv("FORETYPE_MIN_PEOPLE", "5")
    foretype.load("Search term,Event count,Total users\nlamp,90,40\nmy rash,50,4\n")
    assert foretype.texts() == ["lamp"]
