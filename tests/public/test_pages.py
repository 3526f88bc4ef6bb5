"""The demo page, in a browser."""

from pathlib import Path

from playwright.sync_api import expect
from support.browser import MARKUP, NEEDS_BROWSER, tab, violations

pytestmark = NEEDS_BROWSER


def test_a_visitor_picks_a_collection_and_sees_its_products(browser, serve):
    with tab(browser) as page:
        page.goto(serve(command="demo").url)
        page.get_by_label("Deutsch").check()
        page.get_by_role("combobox").fill("winterj")
        products = page.get_by_role("group", name="Products").get_by_role("option")
        expect(products).to_contain_text(["Winterjacke"] * 3)
        expect(products.first).to_contain_text("€")
        expect(page.get_by_role("option").first).to_contain_text("Winterjacke", ignore_case=True)
        page.wait_for_function("() => [...document.images].every(image => image.naturalWidth)")
        assert violations(page) == []
        page.get_by_label("Mixed").check()
        expect(products).to_have_count(0)


def test_a_real_shop_has_no_picker_and_its_titles_stay_text(browser, serve):
    Path("products.csv").write_text(f"id,title,price,was,currency\n1,Lamp {MARKUP},8,10,USD\n")
    with tab(browser) as page:
        page.goto(f"{serve('products.csv').url}/?q=lamp")
        expect(page.locator("[role=option] s")).to_have_text("was $10.00")
        expect(page.locator("[role=option] img")).to_have_count(0)
        expect(page.get_by_role("radio")).to_have_count(0)
