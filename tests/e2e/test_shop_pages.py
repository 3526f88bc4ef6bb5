"""The search box on pages such as shops really have: with frameworks, style sheets, phones and a bad network."""

import subprocess
from html import escape

import pytest
from playwright.sync_api import expect
from selenium.webdriver import Keys
from support.browser import MARKUP, NEEDS_BROWSER, tab, violations
from support.other_browsers import other_browser
from support.servers import FORETYPE, Server, eventually
from support.shops import FORM, Proxy, Site, package

pytestmark = NEEDS_BROWSER

LONG = "wireless headphones"
PHRASES = f"text,weight,url\nlantern,90,\nlanyard,80,\n{LONG},9,\nwater gun,9,/guns\nwasp trap,8,/traps\n"
PRODUCTS = f"""id,title,category,price,was,currency,url,image
1,Lumo desk lamp,Lighting,1299.5,1500,EUR,/p/1,/slow.svg
2,Oslo desk lamp,Lighting,20,,EUR,/p/2,/missing.png
3,Nord desk lamp {escape(MARKUP)},Lighting,,,,javascript:alert(1),
"""
PHONE = {"has_touch": True, "is_mobile": True, "viewport": {"width": 390, "height": 700}}
REACT = """<div id="app"></div><script>
function App() {
  const [text, setText] = React.useState(""), [found, setFound] = React.useState([]), h = React.createElement;
  const onSubmit = (event) => (event.preventDefault(), setFound([...found, text]));
  const onChange = (event) => setText(event.target.value);
  const input = h("input", { name: "q", "aria-label": "Search", value: text, onChange });
  return h("form", { onSubmit }, input, h("output", {}, found.join()));
}
ReactDOM.createRoot(app).render(React.createElement(App));</script>"""
VUE = """<div id="app"><form @submit.prevent="found.push(text)"><input name="q" aria-label="Search" v-model="text">
<output>{{ found.join() }}</output></form></div>
<script>Vue.createApp({ data: () => ({ text: "", found: [] }) }).mount("#app")</script>"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "phrases.csv").write_text(PHRASES)
    (folder / "products.csv").write_text(PRODUCTS)
    started = Server(
        folder, "serve", ["phrases.csv", "products.csv"], {"cache_seconds": 1, "browser_events_a_minute": 0}
    )
    started.run = lambda *words: subprocess.run([*FORETYPE, *words], cwd=folder, check=True, capture_output=True)
    try:
        started.wait_until_ready().run("redirect", "returns", "/help")
        yield started
    finally:
        started.close()


@pytest.fixture
def proxy(server, stack):
    return stack.enter_context(Proxy(server.url))


@pytest.fixture
def site(proxy, stack):
    return stack.enter_context(Site(proxy.url))


@pytest.fixture
def page(browser):
    with tab(browser) as opened:
        yield opened


@pytest.fixture
def phone(browser):
    with tab(browser, **PHONE) as opened:
        yield opened


def option(page, name):
    return page.get_by_role("option", name=name).first


def type_for(page, typed, name):
    page.get_by_role("combobox").fill(typed)
    expect(option(page, name)).to_be_visible(timeout=20_000)
    return option(page, name)


@pytest.mark.parametrize("by_key", [False, True])
@pytest.mark.parametrize("framework", ["react", "vue"])
def test_a_controlled_input_gets_the_choice_and_searches_once(page, site, framework, by_key):
    files = ["react/umd/react.development.js", "react-dom/umd/react-dom.development.js"]
    body, files = (REACT, files) if framework == "react" else (VUE, ["vue/dist/vue.global.js"])
    page.goto(site.show(body, "".join(map(package, files))))
    chosen = type_for(page, "lan", "lantern")
    [page.keyboard.press(key) for key in ("ArrowDown", "Enter")] if by_key else chosen.click()
    expect(page.locator("output")).to_have_text("lantern")


def test_a_tap_during_composition_reaches_vue(phone, site):
    phone.goto(site.show(VUE, package("vue/dist/vue.global.js")))
    phone.get_by_role("combobox").tap()
    phone.context.new_cdp_session(phone).send(
        "Input.imeSetComposition", {"text": "lant", "selectionStart": 4, "selectionEnd": 4}
    )
    expect(phone.get_by_role("option")).to_have_count(1)
    option(phone, "lantern").tap()
    expect(phone.locator("output")).to_have_text("lantern")


def test_an_input_that_comes_late_or_again_gets_one_list(page, site):
    page.goto(site.show("<div id=app></div>"))
    for _ in range(2):
        page.evaluate("form => app.innerHTML = form", FORM)
        type_for(page, "lan", "lantern")
        assert page.locator("[role=listbox]").count() == page.evaluate("document.adoptedStyleSheets.length") == 1


def test_the_page_s_styles_change_nothing_but_the_font(page, site):
    def look(head):
        page.goto(
            site.show(
                f"<header id=top><div>{FORM}</div></header>",
                f"{head}<style>body{{font:16px serif}}input{{width:500px!important}}</style>",
            )
        )
        type_for(page, "desk l", "Oslo")
        return page.get_by_role("listbox").evaluate("""list => [list, ...list.querySelectorAll("*")].map((node) => {
            const { color, backgroundColor, display, font, padding, textTransform } = getComputedStyle(node);
            return [color, backgroundColor, display, font, padding, textTransform, node.offsetHeight];
        })""")

    plain = look("")
    assert "serif" in plain[0][3]
    hostile = """<style>li, div, span { color: #333; background: none } header ul, #top div { display: flex }
        #top * { text-transform: uppercase !important; line-height: 3 } #top img { width: 100% } #top span::before {
        content: "x" }</style>"""
    for head in (package("html5-reset/assets/css/reset.css"), package("bootstrap/dist/css/bootstrap.css"), hostile):
        assert look(head) == plain


@pytest.mark.parametrize(("text", "paper"), [("#222", "rgb(255, 255, 255)"), ("oklch(95% 0 0)", "rgb(26, 30, 40)")])
def test_the_list_is_dark_if_the_page_is_whatever_the_system_prefers(page, site, text, paper):
    page.emulate_media(color_scheme="dark" if text == "#222" else "light")
    page.goto(site.show(head=f"<style>body{{color:{text}}}</style>"))
    type_for(page, "lan", "lantern")
    expect(page.get_by_role("listbox")).to_have_css("background-color", paper)


def test_at_400_ms_of_delay_a_steady_typist_sees_lists_for_recent_prefixes(page, site, proxy):
    page.goto(site.show())
    type_for(page, "lan", "lantern")
    proxy.trouble, seen = 0.4, []
    page.get_by_role("combobox").select_text()
    for length, letter in enumerate(LONG, 1):
        page.keyboard.type(letter)
        page.wait_for_timeout(140)
        if marked := page.locator("[role=option] mark").all_text_contents():
            assert LONG[:length].startswith(marked[0])
            seen.append(len(marked[0]))
    assert seen == sorted(seen) and len(set(seen)) >= 3


def test_a_blocked_phrase_leaves_an_open_list_and_the_recent_searches(page, site, server):
    page.goto(site.show())
    type_for(page, "water", "water gun").click()
    page.wait_for_url("**/guns")
    type_for(page, "", "water gun Recent")
    server.run("block", "gun")
    expect(option(page, "water gun")).to_have_count(0, timeout=20_000)
    assert page.evaluate("localStorage['foretype:']") == "[]"
    type_for(page, "wasp", "wasp trap")
    server.run("block", "trap")
    expect(page.get_by_role("option")).to_have_count(0, timeout=20_000)


@pytest.mark.parametrize("trouble", ["hangs", "fails"])
def test_an_outage_holds_up_neither_the_page_s_scripts_nor_its_search(page, site, proxy, trouble):
    proxy.trouble = trouble
    ready = "<script>addEventListener('DOMContentLoaded', () => document.title = 'Ready')</script>"
    page.goto(site.show(head=ready), wait_until="commit")
    expect(page).to_have_title("Ready")
    page.get_by_label("Search").fill("lamp")
    page.keyboard.press("Enter")
    eventually(lambda: site.searches == [{"q": "lamp", "go": "1"}])


@pytest.mark.parametrize("trouble", ["hangs", "fails"])
def test_recent_searches_are_shown_while_the_service_is_down(page, site, proxy, trouble):
    page.goto(site.show())
    type_for(page, "lan", "lantern").click()
    page.wait_for_url("**/results?*")
    expect(page.get_by_role("combobox")).to_be_visible()
    proxy.trouble = trouble
    type_for(page, "lant", "lantern Recent")


def test_the_list_is_wider_than_a_narrow_input_and_follows_one_that_moves(page, site):
    page.goto(site.show(head="<style>input{width:60px;transition:.3s}</style>"))
    assert type_for(page, "wirel", LONG).bounding_box()["height"] < 45
    page.get_by_role("combobox").evaluate("input => input.style = 'margin-left:200px;width:600px'")
    page.wait_for_function("""() => {
        const [input, list] = [...document.querySelectorAll("input, [role=listbox]")]
            .map((each) => each.getBoundingClientRect());
        return input.width >= 600 && Math.abs(input.left - list.left) + Math.abs(input.width - list.width) < 1;
    }""")


def test_a_choice_submits_with_the_button_s_name(page, site):
    page.goto(site.show())
    type_for(page, "lan", "lantern").click()
    page.wait_for_url("**/results?q=lantern&go=1")


@pytest.mark.parametrize("event", ["keydown", "keypress", "keyup"])
def test_with_no_form_the_page_hears_one_enter_with_the_choice(page, site, event):
    handler = f"""on{event}="event.keyCode == 13 && found.append(this.value + ';')" """
    page.goto(site.show(f'<input name="q" aria-label="Search" {handler}><output id="found"></output>'))
    type_for(page, "lan", "lantern").click()
    expect(page.locator("output")).to_have_text("lantern;")
    type_for(page, "lany", "lanyard")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter", delay=50)
    expect(page.locator("output")).to_have_text("lantern;lanyard;")


def test_a_reloaded_results_page_is_not_reported_again(page, site, proxy):
    page.goto(site.show(FORM.replace('name="q"', 'name="q" value="sofa"'), attributes="data-results=3"))
    eventually(lambda: proxy.events)
    page.reload()
    type_for(page, "lan", "lantern")
    assert proxy.events == [{"query": "sofa", "results": 3}]


def test_a_double_tap_on_the_cross_removes_one_search_and_opens_nothing(phone, site):
    phone.goto(site.show())
    phone.evaluate("""localStorage["foretype:"] = JSON.stringify([{ text: "zebra" }, { text: "zinc" }])""")
    box = type_for(phone, "z", "zebra").locator("[data-action=forget]").bounding_box()
    assert min(box["width"], box["height"]) >= 44
    phone.mouse.dblclick(box["x"] + 20, box["y"] + 20)
    expect(phone.get_by_role("option")).to_have_text(["zincRecent"])
    assert site.searches == []


@pytest.mark.parametrize(
    ("lang", "heading", "price"),
    [
        ("en", "Products", "€1,299.50"),
        ("vi-VN", "Sản phẩm", "1.299,50\xa0€"),
        ("ja", "商品", "€1,299.50"),
        ("zh-CN", "商品", "€1,299.50"),
    ],
)
def test_products_stand_beside_the_phrases_in_the_page_s_language(page, site, lang, heading, price):
    page.goto(site.show(lang=lang))
    phrase = type_for(page, "desk l", "desk lamp").bounding_box()
    products, size = page.get_by_role("group", name=heading), page.get_by_role("listbox").bounding_box()
    assert products.bounding_box()["x"] >= phrase["x"] + phrase["width"]
    expect(products.get_by_role("option", name="Lumo").locator("b")).to_have_text(price)
    expect(products.get_by_role("option", name="Nord")).to_contain_text(MARKUP)
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    assert page.get_by_role("listbox").bounding_box() == size
    expect(products.get_by_role("option", name="Oslo").locator("img")).to_be_hidden()
    assert violations(page) == []


def test_a_product_is_opened_by_keyboard_and_its_click_counts_for_a_whole_phrase(page, site, proxy):
    page.goto(site.show())
    wanted = type_for(page, "desk l", "Oslo desk lamp €20.00").get_attribute("id")
    while page.get_by_role("combobox").get_attribute("aria-activedescendant") != wanted:
        page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    page.wait_for_url("**/p/2")
    eventually(lambda: proxy.events == [{"query": "desk lamp", "type": "click", "product": "2"}])


def test_on_a_phone_products_come_below_and_a_suggestion_can_be_typed_on_from(phone, site):
    phone.goto(site.show())
    phrase = type_for(phone, "desk l", "desk lamp")
    assert phone.get_by_role("group", name="Products").bounding_box()["y"] > phrase.bounding_box()["y"] + 44
    phone.set_viewport_size({"width": 390, "height": 330})  # as when the keyboard opens
    phone.wait_for_function("() => document.querySelector('[role=listbox]').getBoundingClientRect().bottom <= 330")
    assert violations(phone) == []
    phrase.locator("[data-action=fill]").tap()
    expect(phone.get_by_role("combobox")).to_have_value("desk lamp ")
    expect(phone.get_by_role("combobox")).to_be_focused()
    type_for(phone, "lant", "lantern")
    expect(phone.get_by_role("option")).to_have_count(1)
    for key in ("ArrowDown", "ArrowRight"):
        phone.keyboard.press(key)
    expect(phone.get_by_role("combobox")).to_have_value("lantern ")
    assert site.searches == []


@pytest.mark.parametrize(
    ("field", "value"), [("", "Lighting"), ("<select name=cat><option><option value=7>Lighting</select>", "7")]
)
def test_a_scoped_row_submits_its_category(page, site, field, value):
    page.goto(site.show(FORM.replace("<button", f"{field}<button"), attributes="data-scoped=1 data-category-field=cat"))
    page.locator("input[role=combobox]").fill("desk l")
    option(page, "desk lamp in Lighting").click()
    eventually(lambda: site.searches == [{"q": "desk lamp", "go": "1", "cat": value}])


@pytest.mark.parametrize("is_known", [True, False])
def test_a_redirect_is_followed_even_if_enter_comes_before_the_reply(page, site, proxy, is_known):
    site.results_seconds = 20
    page.goto(site.show())
    page.get_by_role("combobox").focus()
    proxy.trouble = 0 if is_known else 0.3
    page.get_by_role("combobox").fill("Returns")
    page.wait_for_timeout(400 * is_known)
    page.keyboard.press("Enter")
    page.wait_for_url("**/help")


@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_typing_choosing_and_submitting_in_other_browsers(site, name):
    with other_browser(name) as driver:

        def options(typed, first):
            driver.get(site.show())
            eventually(lambda: driver.find_elements("css selector", "[role=combobox]"))[0].click()
            driver.find_element("name", "q").send_keys(typed)
            texts = "return [...document.querySelectorAll('[role=option] mark')].map((each) => each.textContent)"
            eventually(lambda: driver.execute_script(texts)[:1] == [first])
            return driver.find_elements("css selector", "[role=option]")

        options("lant", "lant")[0].click()
        eventually(lambda: site.searches == [{"q": "lantern", "go": "1"}])
        options("lany", "lany")
        driver.find_element("name", "q").send_keys(Keys.DOWN, Keys.ENTER)
        eventually(lambda: site.searches[1:] == [{"q": "lanyard", "go": "1"}])
        options("wirel", "wirel")
        driver.find_element("name", "q").send_keys(Keys.ENTER)
        eventually(lambda: site.searches[2:] == [{"q": "wirel", "go": "1"}])
        [product] = [each for each in options("desk l", "desk l") if "Oslo" in each.text]
        assert "€20.00" in product.text
        product.click()
        eventually(lambda: driver.execute_script("return location.pathname") == "/p/2")
