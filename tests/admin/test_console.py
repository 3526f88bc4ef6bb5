"""The console and the demo page, against `foretype demo`."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import MARKUP, NEEDS_BROWSER, tab, violations
from support.console import confirm, press, told, visit
from support.feeds import merchant_feed
from support.servers import Server, eventually

pytestmark = NEEDS_BROWSER

PAGES = """Overview, Try it, Phrases, Products, Variants, Rules, Review, Upload, Feeds, Snapshots, Install,
    Collections, Keys, Erasure, Maintenance, Audit log"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    settings = {"cache_seconds": 0, "trusted_proxies": "127.0.0.1"}
    server = Server(tmp_path_factory.mktemp("demo"), "demo", [], settings)
    try:
        server.link, key = re.search(r"Console: (\S+#key=(\S+))", server.wait_until_ready().log).groups()
        server.admin.headers["authorization"] = f"Bearer {key}"
        yield server
    finally:
        server.close()


@pytest.fixture
def console(browser, demo):
    with tab(browser) as page:
        page.goto(demo.link)
        yield page


def test_it_asks_for_a_key_and_keeps_none_in_the_address(browser, demo):
    with tab(browser) as page:
        page.goto(demo.link.partition("#")[0])
        page.get_by_label("Key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not an admin key")
        assert violations(page) == []
        page.goto(demo.link)
        expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
        assert "key=" not in page.url


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_every_page_passes_axe_and_fits(console, scheme, width):
    console.emulate_media(color_scheme=scheme)
    console.set_viewport_size({"width": width, "height": 800})
    for name in map(str.strip, PAGES.split(",")):
        visit(console, name)
        assert violations(console) == [], name
        assert console.evaluate("document.documentElement.scrollWidth") <= width, name


def test_a_search_in_the_demo_page_is_counted_and_a_block_in_the_console_empties_it(browser, demo, console):
    def overview():
        return demo.admin.get("/api/v1/overview").json()

    before = overview()
    with tab(browser) as shop:
        shop.goto(demo.url)
        box, options = shop.get_by_role("combobox"), shop.get_by_role("option")
        expect(options.first).to_contain_text("Trending")
        assert violations(shop) == []
        box.fill("sprink")
        expect(options).to_have_text(["Lawn sprinkler", "Lawn sprinkler in Home"])
        options.first.click()
        eventually(lambda: overview()["positions"][0] == before["positions"][0] + 1)
        assert demo.admin.get("/api/v1/status").json()["browser_searches"] >= 1
        expect(console.locator("section", has_text="no results")).to_contain_text("vegan leather boots")
        expect(console.locator("section", has_text="Trending now")).to_contain_text("Wool scarf")

        box.fill("blueb")
        expect(options.first).to_have_text("Blueberry jam")
        visit(console, "Try it")
        console.keyboard.type("blueb")
        expect(console.locator("tbody tr")).to_contain_text(["prefix"])
        press(console, "Block Blueberry jam")
        expect(console.get_by_text("No suggestions.")).to_be_visible()
        eventually(lambda: demo.texts("bluebe") == [])
        box.fill("bluebe")
        expect(options).to_have_count(0)
    console.get_by_label("Phrase", exact=True).fill("blueberry jam")
    press(console, "Explain")
    expect(console.locator(".answer")).to_contain_text("blocked by rule")
    console.get_by_label("What a visitor types").fill("ao th")
    press(console, "Pin Áo thun nữ tay lỡ")
    eventually(lambda: demo.texts("ao th")[0] == "Áo thun nữ tay lỡ")


def test_rules_are_previewed_saved_and_removed(console, demo):
    visit(console, "Rules")
    console.get_by_label("Terms").fill("running")
    press(console, "Preview")
    expect(console.locator(".answer")).to_contain_text("It would remove 3 phrases.")
    assert demo.texts("running")
    press(console, "Save rule")
    eventually(lambda: not demo.texts("running"))
    press(console, "Remove running")
    confirm(console, "Remove", "Block “running”")
    eventually(lambda: demo.texts("running"))
    console.get_by_label("Terms").fill("(")
    console.get_by_label("Match").select_option("regex")
    press(console, "Save rule")
    told(console, "The regex can't be used")


def test_an_upload_is_mapped_edited_exported_compared_and_undone_and_markup_stays_text(console, demo):
    def stays_text():
        expect(console.locator("main")).to_contain_text(MARKUP)
        assert console.locator("main img").count() == 0

    visit(console, "Upload")
    content = f"Nummer;Wort;Anzahl\n1;{MARKUP};7\n2;zebra rug;x\n".encode()
    console.get_by_label("File", exact=True).set_input_files(
        {"name": "wörter.csv", "mimeType": "text/csv", "buffer": content}
    )
    console.get_by_label("The file holds").select_option("phrases")
    expect(console.get_by_label("Weight")).to_be_visible()
    console.get_by_label("Text").select_option("Wort")
    console.get_by_label("Weight").select_option("Anzahl")
    stays_text()
    assert violations(console) == []
    press(console, "Import")
    expect(console.locator(".answer")).to_contain_text("Skipped 1 row because the weight is not a number.")

    visit(console, "Snapshots")
    console.get_by_role("button", name="Changes").first.click()
    expect(console.locator(".answer")).to_contain_text("Added 1 phrase")
    stays_text()

    visit(console, "Phrases")
    console.get_by_label("Find phrases").fill("onerror")
    press(console, f"Edit {MARKUP}")
    console.get_by_label("Weight").fill("42")
    assert violations(console) == []
    press(console, "Save")
    told(console, "Saved.")
    expect(console.locator("tbody tr")).to_contain_text(["42"])
    stays_text()
    with console.expect_download() as download:
        press(console, "Export CSV")
    assert f'"{MARKUP}","42"' in Path(download.value.path()).read_text(encoding="utf-8")

    visit(console, "Snapshots")
    press(console, "Undo the last import")
    confirm(console, "Undo", "wörter.csv")
    told(console, "is served")
    assert "wörter.csv" in demo.admin.get("/api/v1/snapshots").json()["snapshots"][0]["cause"]  # and not the edit
    assert demo.admin.get("/api/v1/suggest?q=onerror").json()["suggestions"][0]["score"] == 42


def test_a_change_that_would_lose_something_is_refused_in_its_dialog(console, demo):
    visit(console, "Phrases")
    press(console, "Add a phrase")
    console.get_by_label("Phrase", exact=True).fill("desk LAMP")
    press(console, "Add")
    expect(console.get_by_role("dialog").get_by_role("alert")).to_contain_text("here already")
    expect(console.get_by_label("Phrase", exact=True)).to_have_value("desk LAMP")
    press(console, "Cancel")

    served = demo.admin.get("/api/v1/snapshots").json()["served"]
    demo.admin.post("/api/v1/rollback", params={"version": served}).raise_for_status()
    console.get_by_role("button", name="Edit").first.click()
    told(console, "An earlier snapshot is being served")
    demo.admin.post("/api/v1/build").raise_for_status()


def test_review_keys_and_the_snippet(console, demo):
    for number in range(3):
        demo.send({"query": f"{MARKUP} cheap"}, {"x-forwarded-for": f"198.51.100.{number}"})
    visit(console, "Review")
    press(console, f"Approve {MARKUP} cheap")
    eventually(lambda: f"{MARKUP} cheap" in demo.texts("img"))

    visit(console, "Keys")
    assert console.locator("main img").count() == 0
    console.get_by_label("Name").fill("web shop")
    press(console, "Create")
    key = {"authorization": f"Bearer {console.locator('.answer pre').text_content()}"}
    assert demo.admin.get("/api/v1/status", headers=key).status_code == 403
    press(console, "Revoke web shop")
    confirm(console, "Revoke", "web shop")
    told(console, "Revoked")
    assert demo.admin.get("/api/v1/status", headers=key).status_code == 401

    visit(console, "Install")
    expect(console.locator("pre").first).to_contain_text(f'<script src="{demo.url}/widget.js"')


def test_another_site_cannot_make_a_signed_in_console_act(console, demo):
    expect(console.get_by_role("heading", level=1)).to_have_text("Overview")
    admin, before = str(demo.admin.base_url).rstrip("/"), demo.admin.get("/api/v1/audit").json()
    console.goto(f"{demo.url}/healthz")  # the same tab and the same host, but another origin
    attempts = """async admin => {
        const body = JSON.stringify({ action: "block", text: "lamp" });
        const options = { method: "POST", mode: "no-cors", credentials: "include", body };
        await fetch(`${admin}/api/v1/rules`, options).catch(() => {});
        const frame = Object.assign(document.createElement("iframe"), { src: `${admin}/console/` });
        await new Promise(loaded => { frame.onload = loaded; document.body.append(frame) });
        return sessionStorage.length;
    }"""
    assert console.evaluate(attempts, admin) == 0
    assert not console.frames[1].url.startswith(admin)
    with console.expect_response("**/api/v1/rollback") as response:
        console.evaluate(
            "action => document.body.appendChild(Object.assign(document.createElement('form'), "
            "{method: 'post', action})).submit()",
            f"{admin}/api/v1/rollback",
        )
    assert response.value.status == 401
    assert (demo.admin.get("/api/v1/audit").json(), console.context.cookies()) == (before, [])


def test_a_feed_is_added_shows_its_failure_and_is_removed(console, demo, shop):
    visit(console, "Feeds")
    console.get_by_label("Address").fill(shop.url("/feed?key=hunter2", merchant_feed("Quokka lamp")))
    press(console, "Add")
    expect(console.get_by_role("main")).to_contain_text("Google Merchant feed")
    eventually(lambda: "quokka lamp" in demo.texts("quokka l"))
    shop.url("/feed", 500)
    console.get_by_role("button", name="Fetch now").click()
    expect(console.get_by_role("main")).to_contain_text("is failing")
    assert "hunter2" not in console.get_by_role("main").inner_text() and violations(console) == []
    console.get_by_role("button", name="Remove").click()
    console.get_by_role("dialog").get_by_role("button", name="Remove").click()
    told(console, "Removed feed")
    eventually(lambda: "quokka lamp" not in demo.texts("quokka l"))
