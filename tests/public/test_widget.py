"""The search box, in a shop's page on another origin, against a real server."""

import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from support.browser import MARKUP, NEEDS_BROWSER, tab, violations
from support.servers import Server

pytestmark = NEEDS_BROWSER

LONG = "wireless headphones x"
PHRASES = [
    *({"text": text, "weight": 90 - at} for at, text in enumerate(["lamp shade", "lamp oil", "lamp stand", "ladder"])),
    *({"text": text} for text in ("điện thoại", "🎁👍🏽 quà tặng", MARKUP, "فستان صيفي", LONG)),
    {"text": "冷蔵庫", "readings": ["れいぞうこ"]},
    {"text": "手机壳", "readings": ["shou'ji'ke"]},
    {"text": "kettle", "url": "/kettle", "image": "/kettle.png"},
    {"text": "trap", "url": "javascript:alert(1)", "image": "javascript:alert(1)"},
]
PAGE = """<!doctype html><html lang="en" dir="{dir}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Shop</title><link rel="icon" href="data:,"><main><h1>Shop</h1>
<form action="/results"><label>Search <input name="q" value="{value}"></label><button>Go</button></form></main>
<script src="{server}/widget.js" {attributes}></script></html>"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("widget")
    (folder / "shop.json").write_text(json.dumps(PHRASES))
    started = Server(folder, "serve", ["shop.json"], {"browser_events_a_minute": 0, "cache_seconds": 60})
    try:
        yield started.wait_until_ready()
    finally:
        started.close()


@pytest.fixture(scope="module")
def site(server):
    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            given = {name: value for name, [value] in parse_qs(urlsplit(self.path).query).items()}
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.send_header("content-security-policy", f"default-src 'self' data: {server.url}")
            self.end_headers()
            self.wfile.write(
                PAGE.format(**{"dir": "ltr", "value": "", "attributes": "", "server": server.url} | given).encode()
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as pages:
        threading.Thread(target=pages.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{pages.server_port}"
        pages.shutdown()


class Shop:
    def __init__(self, page, site):
        self.page, self.site, self.asked, self.events = page, site, [], []
        self.box, self.options = page.get_by_role("combobox"), page.get_by_role("option")
        page.on("request", self._note)

    def _note(self, request):
        if "/suggest" in request.url:
            self.asked += parse_qs(urlsplit(request.url).query).get("q", [])
        if "/events" in request.url:
            self.events.append(request.post_data_json)

    def open(self, query=""):
        self.page.goto(f"{self.site}/?{query}")
        return self

    def shows(self, *texts):
        expect(self.options.locator("bdi")).to_have_text(list(texts), timeout=20_000)

    def type(self, text, *shown):
        self.box.fill(text)  # an input event alone, as from dictation or a paste
        self.shows(*shown)

    def stop_the_clock(self):
        self.page.clock.install()
        self.open()
        self.page.clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 1)
        self.box.focus()
        expect(self.options).to_have_count(10)


@pytest.fixture
def shop(browser, site):
    with tab(browser) as page:
        yield Shop(page, site)


def test_it_is_under_10_kb_gzipped(server):
    assert all(len(gzip.compress(server.http.get(path).content)) < 10_000 for path in ("/widget.js", "/widget.mjs"))
    assert "export function foretype" in server.http.get("/widget.d.ts").text


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_keyboard_alone_is_enough_and_axe_finds_nothing(shop, scheme):
    page = shop.open().page
    page.emulate_media(color_scheme="dark")
    page.evaluate("scheme => document.documentElement.style.colorScheme = scheme", scheme)
    page.keyboard.press("Tab")
    page.keyboard.type("lamp")
    shop.shows("lamp shade", "lamp oil", "lamp stand")
    expect(page.get_by_role("status")).to_have_text("3 suggestions")
    for key, active in (("ArrowUp", 2), ("ArrowDown", 0), ("ArrowDown", 1)):
        page.keyboard.press(key)
        assert shop.box.get_attribute("aria-activedescendant") == shop.options.nth(active).get_attribute("id")
        assert page.get_by_role("option", selected=True).count() == 1
    assert (shop.box.input_value(), violations(page)) == ("lamp", [])
    light = (
        page.get_by_role("listbox").evaluate("list => getComputedStyle(list).backgroundColor") == "rgb(255, 255, 255)"
    )
    assert light == (scheme == "light")

    page.keyboard.press("Escape")
    expect(shop.box).to_have_attribute("aria-expanded", "false")
    page.keyboard.press("Alt+ArrowDown")
    expect(shop.options).to_have_count(3)
    assert shop.box.get_attribute("aria-activedescendant") is None
    page.keyboard.press("Tab")
    expect(shop.options).to_have_count(0)
    for key in ("Shift+Tab", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/results?q=lamp+oil")
    assert shop.events == [{"query": "lamp oil", "type": "select", "position": 2}]


@pytest.mark.parametrize(
    ("states", "phrase"),
    [
        (["d", "đ", "đi", "điê", "điện"], "điện thoại"),
        (["ｒ", "れ", "れい", "れいぞ"], "冷蔵庫"),
        (["s", "shou", "shou'j"], "手机壳"),
    ],
    ids=["Telex", "Japanese", "pinyin"],
)
def test_it_suggests_during_composition_and_leaves_the_keys_to_the_input_method(shop, states, phrase):
    page = shop.open().page
    shop.box.focus()
    ime = page.context.new_cdp_session(page)
    for state in states:
        ime.send("Input.imeSetComposition", {"text": state, "selectionStart": len(state), "selectionEnd": len(state)})
        assert shop.box.input_value() == state
    shop.shows(phrase)
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "ArrowDown", "windowsVirtualKeyCode": 40})
    assert shop.box.get_attribute("aria-activedescendant") is None

    ime.send("Input.insertText", {"text": states[-1]})
    shop.shows(phrase)
    page.keyboard.press("ArrowDown")
    ime.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )  # as Safari
    assert (shop.box.input_value(), shop.events) == (states[-1], [])
    page.keyboard.press("Enter")
    page.wait_for_url("**/results?*")
    assert shop.events[0]["query"] == phrase


def test_steady_typing_sends_few_requests_and_the_list_keeps_up(shop):
    shop.stop_the_clock()
    for length, letter in enumerate(LONG[:20], 1):
        shop.page.keyboard.type(letter)
        shop.page.clock.run_for(100)
        if length == 1 or length % 3 == 0:  # the first at once, and then one every 300 ms
            expect(shop.options.locator("mark")).to_have_text(re.compile(f"^{LONG[:length].strip()}"))
    shop.page.clock.run_for(200)
    expect(shop.options.locator("mark")).to_have_text(LONG[:20].strip())
    assert shop.asked[0] == "w"
    assert len(shop.asked) <= 0.45 * 20


def test_replies_are_kept_as_long_as_allowed_and_narrowed_only_when_certain(shop):
    shop.stop_the_clock()

    def typed(text, *shown):
        shop.page.clock.run_for(1000)
        shop.type(text, *shown)

    lamps = ("lamp shade", "lamp oil", "lamp stand")
    typed("la", *lamps, "ladder")
    typed("lam", *lamps)  # ladder drops out, so the server is asked
    typed("lamp", *lamps)
    expect(shop.options.locator("mark").first).to_have_text("lamp")
    typed("la", *lamps, "ladder")
    assert shop.asked == ["la", "lam"]
    shop.box.blur()
    shop.page.clock.run_for(61_000)
    shop.box.evaluate("box => box.value = 'lam'")
    typed("lam", *lamps)
    assert shop.asked == ["la", "lam", "lam"]


def test_a_late_reply_is_dropped_and_its_request_cancelled(shop):
    held = []
    shop.page.route("**/suggest?q=la&*", lambda route: held.append(route))
    shop.open()
    with shop.page.expect_request("**/suggest?q=la&*"):
        shop.box.fill("la")
    with shop.page.expect_event("requestfailed", lambda request: "q=la&" in request.url):
        shop.type("kett", "kettle")
    held[0].continue_()
    shop.page.wait_for_timeout(200)
    shop.shows("kettle")


@pytest.mark.parametrize(
    "trouble",
    [lambda route: route.abort(), lambda route: route.fulfill(status=503, body="{}"), lambda route: None],
    ids=["down", "failing", "slow"],
)
def test_without_the_service_it_shows_nothing_and_the_form_submits(shop, trouble):
    shop.open("attributes=data-timeout=1000").type("kett", "kettle")
    shop.page.route("**/api/v1/suggest?q=lamp*", trouble)
    shop.type("lamp")
    shop.page.keyboard.press("Enter")
    shop.page.wait_for_url("**/results?q=lamp")


def test_highlights_after_emoji_markup_images_and_links(shop):
    shop.open().type("qua t", "🎁👍🏽 quà tặng")
    expect(shop.options.locator("mark")).to_have_text("quà t")
    shop.type("onerror", MARKUP)
    assert shop.options.locator("img").count() == 0
    shop.type("trap", "trap")
    assert shop.options.locator("img").count() == 0
    shop.options.click()
    shop.page.wait_for_url("**/results?q=trap")
    shop.type("kett", "kettle")
    expect(shop.options.locator("img")).to_be_hidden()  # the page has no such picture
    assert shop.options.locator("img").get_attribute("src") == f"{shop.site}/kettle.png"
    shop.options.click()
    shop.page.wait_for_url("**/kettle")
    shop.open("attributes=data-limit=2").box.focus()  # as a recent search, which the server's list lacks
    shop.shows("kettle", "trap")
    shop.options.first.click()
    shop.page.wait_for_url("**/kettle")


def test_resetting_the_form_closes_the_list(shop):
    shop.open().type("kett", "kettle")
    shop.page.evaluate("document.forms[0].reset()")
    shop.shows()


def test_recent_searches_stay_on_the_device_match_without_accents_and_can_be_removed(shop):
    for search in ("Đèn lồng", MARKUP):
        shop.open().box.fill(search)
        shop.page.keyboard.press("Enter")
        shop.page.wait_for_url("**/results?*")
    assert shop.events == [{"query": "Đèn lồng"}, {"query": MARKUP}]
    shop.open().box.focus()
    expect(shop.options).to_have_count(10)
    assert shop.options.locator("bdi").all_text_contents()[:3] == [MARKUP, "Đèn lồng", "lamp shade"]
    assert violations(shop.page) == []
    shop.options.first.locator("[data-action=forget]").click()
    expect(shop.options.first).to_contain_text("Đèn lồng")
    shop.type("l", "Đèn lồng", "lamp shade", "lamp oil", "lamp stand", "ladder")
    shop.type("den lo", "Đèn lồng")
    shop.page.keyboard.press("ArrowDown")
    shop.page.keyboard.press("Delete")
    shop.shows()
    assert shop.page.evaluate("localStorage['foretype:']") == "[]"


def test_reporting_can_be_turned_off_and_the_page_can_give_the_count(shop):
    shop.open("value=x&attributes=data-report=false data-recent=false data-results=3").box.fill("lamp")
    shop.page.keyboard.press("Enter")
    shop.page.wait_for_url("**/results?*")
    assert (shop.events, shop.page.evaluate("localStorage.length")) == ([], 0)
    with shop.page.expect_request("**/events?"):
        shop.open("value=sofa&attributes=data-results=0")
    assert shop.events == [{"query": "sofa", "results": 0}]


def test_touch_right_to_left_and_a_theme(browser, site):
    with tab(browser, has_touch=True, is_mobile=True, viewport={"width": 390, "height": 700}) as page:
        shop = Shop(page, site).open("dir=rtl")
        page.evaluate("document.body.style.setProperty('--foretype-accent', 'rgb(1, 2, 3)')")
        shop.type("فس", "فستان صيفي")
        row, text, box = (each.bounding_box() for each in (shop.options, shop.options.locator("bdi"), shop.box))
        assert row["height"] >= 44
        assert row["x"] + row["width"] - text["x"] - text["width"] < 45
        assert 0 < row["x"] < box["x"] + box["width"] < row["x"] + row["width"] + 10
        expect(shop.options.locator("mark")).to_have_css("color", "rgb(1, 2, 3)")
        shop.options.tap()
        page.wait_for_url("**/results?*")


def test_the_module_attaches_and_detaches(shop, server):
    shop.open("attributes=data-input=nothing")
    attach = """async url => {
        const { foretype } = await import(url);
        const onSelect = each => ((window.chosen = each.text), false);
        window.widget = foretype("input", { limit: 2, results: () => 7, onSelect });
    }"""
    shop.page.evaluate(attach, f"{server.url}/widget.mjs")
    shop.type("la", "lamp shade", "lamp oil")
    with shop.page.expect_request("**/events?"):
        shop.options.last.click()
    assert (shop.page.evaluate("chosen"), shop.events[0]["results"]) == ("lamp oil", 7)
    shop.page.evaluate("widget.destroy()")
    assert (
        shop.page.locator("form").inner_html() == '<label>Search <input name="q" value=""></label><button>Go</button>'
    )
