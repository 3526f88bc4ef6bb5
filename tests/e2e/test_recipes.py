"""The manual's guide and recipes, run as they are written, with the real frameworks and clients."""

import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.applications import application
from support.browser import MARKUP, NEEDS_BROWSER, tab
from support.commands import write
from support.manual import examples
from support.servers import eventually
from support.shops import FORM, Site, bundled, node

pytestmark = NEEDS_BROWSER

SHOPIFY = """Handle,Title,Vendor,Published,Option1 Name,Option1 Value,Variant SKU,Variant Price,Status
oslo,Oslo desk lamp,Lumo,TRUE,Title,Default Title,L1,20.00,active
nord,Nord desk lamp,Lumo,TRUE,Title,Default Title,L2,30.00,active
secret,Secret desk lamp,Lumo,FALSE,Title,Default Title,L3,40.00,draft
"""
SEARCH = 'def find_products(query):\n    return ["Oslo"] if query == "floor lamp" else []\n'


@pytest.fixture
def server(foretype, serve):
    foretype.load(SHOPIFY, "--site", "https://shop.example")
    foretype.load(f"text,weight\ndesk lamp,9\ndesk gun,8\ndesk & chair,7\ndesk {MARKUP},6\n", "--kind", "phrases")
    foretype("block", "gun")
    foretype("pin", "Desk sale", "--position", 2)
    return serve(cache_seconds=0)


@pytest.fixture
def show(browser, stack):
    """Return a function that opens a page which has some HTML, and no script tag of its own."""
    site, page = stack.enter_context(Site("")), stack.enter_context(tab(browser))

    def opened(html):
        site.page = f"<!doctype html><title>Shop</title>{html}"
        page.goto(site.url)
        return page

    return opened


def test_the_guide_leads_from_a_shopify_export_to_products_in_a_box(foretype, serve, show):
    write("products_export.csv", SHOPIFY)
    for line in "".join(examples("guide.md", "sh")).splitlines():
        _, *words = shlex.split(line, comments=True)
        if words == ["serve"]:
            server = serve()
        else:
            foretype(*words)
    page = show(examples("guide.md", "html", server.url)[0] + FORM)
    page.get_by_role("combobox").fill("desk l")
    expect(page.get_by_role("group", name="Products").get_by_role("option")).to_contain_text(["0.00"] * 2)
    expect(page.get_by_role("option", name="Oslo desk lamp $20.00")).to_be_visible()
    assert "Secret" not in page.get_by_role("listbox").inner_text()
    assert foretype.products("oslo")[0]["url"] == "https://shop.example/products/oslo"
    write("foretype.toml", examples("guide.md", "toml")[0])
    allowed = serve().http.get("/autocomplete", headers={"origin": "https://shop.example"})
    assert allowed.headers["access-control-allow-origin"] == "https://shop.example"


@pytest.mark.parametrize("framework", ["jsx", "vue"])
def test_react_and_vue(server, show, framework):
    [code] = examples("recipes.md", framework, server.url)
    entry = """import Box from "./box.jsx"; import { createRoot } from "react-dom/client";
        import { StrictMode } from "react";
        createRoot(app).render(<StrictMode><Box onSearch={say} navigate={say} /></StrictMode>);"""
    if framework == "vue":
        code = node(
            code,
            "node",
            "-e",
            """const { parse, compileScript } = require("vue/compiler-sfc");
            const { descriptor } = parse(require("fs").readFileSync(0, "utf8"));
            console.log(compileScript(descriptor, { id: "box", inlineTemplate: true }).content);""",
        )
        entry = """import Box from "./box.jsx"; import { createApp } from "vue";
            createApp(Box, { onSearch: say, onNavigate: say }).mount("#app");"""
    script = bundled(f"const say = (text) => said.append(text + ';'); {entry}", **{"box.jsx": code})
    page = show(f"<div id=app></div><output id=said></output>{script}")
    for name in ("desk & chair", "Oslo"):
        page.get_by_role("combobox").fill("desk")
        page.get_by_role("option", name=name).last.click()
        expect(page.locator("output")).to_contain_text("chair;")
    expect(page.locator("output")).to_have_text("desk & chair;https://shop.example/products/oslo;")
    assert page.locator("[role=listbox]").count() == 1


def test_algolia_s_autocomplete_draws_the_list(server, show):
    theme = "<style>:root{--aa-detached-media-query:(max-width:680px)}</style>"  # as in Algolia's own style sheet
    page = show(f"{theme}<div id=autocomplete></div>{bundled(examples('recipes.md', 'js', server.url)[0])}")
    page.locator("input").fill("desk")
    expect(page.get_by_role("option")).to_have_text(server.texts("desk", limit=5))
    assert server.texts("desk", limit=4) == ["desk lamp", "Desk sale", "desk & chair", f"desk {MARKUP}"]
    expect(page.get_by_role("option").first.locator("mark")).to_have_text(" lamp")  # the plugin marks what is not typed
    assert page.locator("[role=option] img").count() == 0
    page.get_by_role("option", name="chair").first.click()
    expect(page.locator("input")).to_have_value("desk & chair")


def mounted_routes_work(http, foretype):
    def texts():
        return http.get("/suggest/api/v1/autocomplete", params={"q": "desk", "limit": 3}).json()["suggestions"]

    assert texts() == ["desk lamp", "Desk sale", "desk & chair"]
    foretype("block", "chair")
    eventually(lambda: "desk & chair" not in texts())
    assert "/suggest/opensearch?" in http.get("/suggest/opensearch.xml").text
    assert http.post("/suggest/api/v1/events", json={"query": "desk lamp"}).json()["accepted"] == 1
    assert http.post("/suggest/api/v1/events", content=iter([b" " * 40_000] * 2)).status_code == 413
    eventually(lambda: foretype.status()["browser_searches"] == 1)


def make_package(**modules):
    Path("shop").mkdir()
    for name, code in {"__init__": "", "search": SEARCH, **modules}.items():
        write(f"shop/{name}.py", code)


def test_django(foretype, server, show):
    views, asgi, _ = examples("recipes.md", "python", server.url)
    settings = """SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF = "test", ["127.0.0.1"], "shop.urls"
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware"]
SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": ["."]}]"""
    urls = "from django.urls import path\nfrom .views import search\nurlpatterns = [path('search', search)]"
    make_package(views=views, asgi=asgi, settings=settings, urls=urls)
    write("results.html", f'{FORM}<script src="/suggest/widget.js" async></script><p>{{{{ others.0.text }}}}</p>')
    key = foretype("keys", "create", "webshop", "--scope", "events").strip()
    with application("shop.asgi:application", SUGGEST_KEY=key) as http:
        for person in range(3):
            http.get("/search?q=floor lamp", headers={"cookie": f"sessionid=person-{person}"}).raise_for_status()
        eventually(lambda: "floor lamp" in server.texts("floor"))
        mounted_routes_work(http, foretype)
        page = show("")
        page.goto(f"{http.base_url}/search?q=desk lmap")
        expect(page.locator("p")).to_have_text("desk lamp")
        page.get_by_role("combobox").fill("osl")
        expect(page.get_by_role("option", name="20.00")).to_be_visible()


def test_fastapi(foretype, server):
    make_package(main=examples("recipes.md", "python", server.url)[2])
    with application("shop.main:app", SUGGEST_KEY=foretype("keys", "create", "a", "--scope", "events").strip()) as http:
        mounted_routes_work(http, foretype)
        for person in range(3):
            reply = http.get("/search?q=floor lamp", headers={"x-forwarded-for": f"198.51.100.{person}"})
            assert reply.json() == ["Oslo"]
    eventually(lambda: "floor lamp" in server.texts("floor"))


@pytest.mark.parametrize(("page", "printed"), [("python.md", "desk lamp "), ("moving.md", "desk lamp\n")])
def test_the_clients_examples(server, capsys, page, printed):
    [code] = examples(page, "python", server.url)
    exec(code, {})
    assert capsys.readouterr().out.startswith(printed)
