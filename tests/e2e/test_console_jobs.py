"""An owner's jobs in the console, done by keyboard. Each test has a collection of its own, on one real server."""

import itertools
import subprocess
import time
from html import escape
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import MARKUP, NEEDS_BROWSER, tab, violations
from support.console import choose_file, confirm, fill, press, told, visit
from support.feeds import merchant_feed
from support.servers import FORETYPE, Server, eventually

pytestmark = NEEDS_BROWSER

NUMBERS = itertools.count()
PHRASES = "text,weight\nlamp,9\nlamp oil,8\nwater gun,7\nglue gun,6\nsofa,5\n"


def started(folder):
    command = [*FORETYPE, "keys", "create", "owner", "--scope", "admin"]
    key = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()
    server = Server(folder, "serve", [], {"cache_seconds": 0, "browser_events_a_minute": 10_000})
    server.key, server.link = {"authorization": f"Bearer {key}"}, f"{server.admin.base_url}/console/#key={key}"
    server.admin.headers.update(server.key)
    return server


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    server = started(tmp_path_factory.mktemp("console"))
    try:
        yield server.wait_until_ready()
    finally:
        server.close()


@pytest.fixture
def server(shared):
    """Return the server, whose clients now ask for a new collection."""
    shared.collection = f"shop{next(NUMBERS)}"
    shared.admin.params = {"collection": shared.collection}

    def call(path, method="POST", json=None, content=None, **parameters):
        asked = {"collection": shared.collection, **parameters}
        reply = shared.admin.request(method, f"/api/v1/{path}", params=asked, json=json, content=content)
        assert reply.is_success, reply.text
        return reply.json()

    shared.call, shared.load = (
        call,
        lambda content, name="in.csv", **more: call("imports", content=content, filename=name, **more),
    )
    shared.shows = lambda typed: [each["text"] for each in call("suggest", "GET", q=typed)["suggestions"]]
    shared.load(PHRASES, "first.csv")
    eventually(lambda: shared.http.get("/readyz", params={"collection": shared.collection}).is_success)
    return shared


@pytest.fixture
def page(browser, server):
    with tab(browser) as opened:
        opened.add_init_script(f"sessionStorage.collection ??= '{server.collection}'")
        opened.goto(server.link)
        yield opened


def add_rule(page, kind, **fields):
    page.get_by_role("radio", name=kind).press("Space")
    fill(page.locator("form"), **fields)
    press(page, "Save rule")


def wait_for_review(server, *texts):
    for person in range(3):
        events = [{"query": text} for text in texts]
        server.send(events, {"x-forwarded-for": f"198.51.100.{person}"}, collection=server.collection)


def hold_back(page, pattern, method="POST"):
    """Keep the matching requests from the server, and return the list that has them."""
    held = []
    page.route(pattern, lambda route: held.append(route) if route.request.method == method else route.continue_())
    return held


def soon(page, condition):
    eventually(lambda: page.wait_for_timeout(20) or condition())


@pytest.mark.parametrize("source", ["file", "feed"])
def test_a_first_visit_leads_to_a_working_box(browser, tmp_path, stack, shop, source):
    stack.callback((empty := started(tmp_path)).close)
    page, feed = stack.enter_context(tab(browser)), merchant_feed("Oslo desk lamp", "Nord desk lamp")
    page.goto(empty.wait_until_ready().link)
    expect(page.get_by_role("heading", level=1)).to_have_text("Get started")
    choose_file(page, "feed.xml", feed) if source == "file" else fill(page, Address=shop.url("/feed", feed))
    press(page, "Import" if source == "file" else "Add")
    fill(page, What_a_visitor_types="desk l")
    expect(page.get_by_role("row", name="Oslo desk lamp $5.00")).to_be_visible()
    expect(page.locator("pre")).to_contain_text(f'<script src="{empty.url}/widget.js"')
    assert violations(page) == []
    eventually(lambda: empty.http.get("/readyz").is_success)
    page.goto(page.get_by_role("link", name="Open a page").get_attribute("href"))
    page.get_by_role("combobox").fill("osl")
    expect(page.get_by_role("option", name="$5.00")).to_be_visible()


def test_a_collection_is_made_closed_and_deleted_and_the_audit_log_names_it(page, server):
    visit(page, "Collections")
    page.get_by_label("Name", exact=True).fill("Outlet")
    press(page, "Create")
    told(page, "Created outlet")
    expect(page.get_by_role("heading", level=1)).to_have_text("Get started")
    eventually(lambda: server.http.get("/autocomplete?collection=outlet").is_success)
    visit(page, "Collections")
    press(page, "Make private outlet")
    confirm(page, "Make private", "read key")
    eventually(lambda: server.http.get("/autocomplete?collection=outlet").status_code == 404)
    visit(page, "Audit log")
    expect(page.locator("tbody tr").first).to_contain_text("make private outlet")
    visit(page, "Collections")
    press(page, "Delete outlet")
    fill(page, Type_its_name="outlet")
    confirm(page, "Delete", "0 phrases")
    told(page, "Deleted outlet")
    expect(page.get_by_role("option", name="outlet")).to_have_count(0)


def test_pasted_lines_and_a_file_of_words_become_a_rule_each(page, server):
    visit(page, "Rules")
    add_rule(page, "Block", Terms="# weapons\ngun\nsword\n\nknife\noil\n")
    told(page, "Saved 4 rules. Typing “gun” now suggests nothing.")
    press(page, "Load a list of words")
    choose_file(page.get_by_role("dialog"), "words.txt", "\ufeffsofa\r\ngun\r\n")
    press(page, "Load")
    expect(page.get_by_label("Terms")).to_have_value("sofa\ngun")
    press(page, "Save rule")
    told(page, "Saved 1 rule, and skipped 1 repeat.")
    assert server.shows("") == ["lamp"]


def test_every_other_kind_of_rule_says_what_visitors_now_see(page, server):
    visit(page, "Rules")
    for kind, fields, said in [
        ("Boost", {"Phrase_to_boost": "lamp oil", "Factor": 3}, "Typing “lamp oil” now suggests “lamp oil”."),
        ("Spelling", {"Show_it_as": "SOFA"}, "now suggests “SOFA”."),
        ("Synonym", {"Typing": "couch", "Also_finds": "sofa"}, "Typing “couch” now suggests “SOFA”."),
        ("Redirect", {"Search": "returns", "Goes_to": "/help"}, "Searching for it leads to /help."),
        ("Pin", {"Phrase_to_pin": MARKUP, "Link": "/sale", "Only_in_the": "toys"}, f"now suggests “{MARKUP}”"),
    ]:
        add_rule(page, kind, **fields)
        told(page, said)
        assert violations(page) == []
    assert server.shows("lam")[0] == "lamp oil"
    assert server.call("suggest", "GET", q="img", category="toys")["suggestions"][0]["data"] == {"url": "/sale"}
    with page.expect_download() as download:
        press(page, "Export")
    press(page, "Apply a file")
    exported = Path(download.value.path()).read_text(encoding="utf-8")
    choose_file(page.get_by_role("dialog"), "rules.toml", exported.replace("returns", "refunds"))
    press(page, "Preview")
    confirm(page, "Apply", "It removes:Redirect “returns”", "Redirect “refunds”")
    told(page, "Added or changed 1 rule, and removed 1.")


def test_a_phrase_is_added_with_a_link_reset_and_removed_and_a_person_is_forgotten(page, server):
    visit(page, "Phrases")
    press(page, "Add a phrase")
    page.get_by_role("dialog").get_by_label("Phrase").fill("Gift cards")
    fill(page, Link="/gifts")
    press(page, "Add")
    told(page, "now suggests “Gift cards”")
    assert server.call("suggest", "GET", q="gift")["suggestions"][0]["data"] == {"url": "/gifts"}
    press(page, "Reset Gift cards")
    confirm(page, "Reset", "Gift cards")
    told(page, "Typing “Gift cards” now suggests nothing.")
    press(page, "Remove sofa")
    confirm(page, "Remove", "sofa", "can't be undone")
    told(page, "Removed 1 phrase. Typing “sofa” now suggests nothing.")
    server.send({"query": "lamp", "user": "u17"}, server.key, collection=server.collection)
    visit(page, "Erasure")
    fill(page, User_id="u17")
    press(page, "Forget")
    confirm(page, "Forget", "u17")
    told(page, f"Erased their searches for 1 phrase, in: {server.collection}.")


def test_products_are_found_edited_hidden_and_deleted_and_a_title_stays_text(page, server):
    server.load(f"id,title,price,currency,sold\n1,Oslo chair,20,USD,7\n2,Nord chair {escape(MARKUP)},30,USD,1\n")
    visit(page, "Products")
    expect(page.get_by_role("main")).to_contain_text(MARKUP)
    press(page, "Edit Oslo chair (1)")
    page.get_by_label("Price", exact=True).fill("14,99")
    assert violations(page) == []
    press(page, "Save")
    told(page, "Visitors find Oslo chair (1), at $14.99.")
    expect(page.get_by_role("button", name="Edit Oslo")).to_be_focused()
    assert [(each["price"], each["sold"]) for each in server.call("products", "GET", q="chair oslo")] == [("14.99", 7)]
    page.get_by_label("Select Oslo").press("Space")
    press(page, "Hide selected")
    told(page, "Visitors don't find Oslo chair (1).")
    assert server.call("rules/preview", json={"action": "block", "text": "chair"})["products"] == 1
    visit(page, "Try it")
    fill(page, What_a_visitor_types="chair")
    expect(page.locator(".product")).to_have_text([f"Nord chair {MARKUP}"])
    assert page.locator("main img").count() == 0
    visit(page, "Products")
    press(page, f"Delete Nord chair {MARKUP} (2)")
    confirm(page, "Delete", MARKUP)
    told(page, "Visitors don't find Nord")


def test_variants_are_kept_apart_and_a_search_with_no_results_is_fixed_on_the_spot(page, server):
    server.load("query,count\nwool socks,400\nwoolsocks,90\n", kind="searches")
    events = [
        {"query": text, "user": person, "results": 0} for person in range(5) for text in ("couch", "jobs", "spam")
    ]
    server.send(events, server.key, collection=server.collection)
    visit(page, "Variants")
    press(page, "Keep apart wool socks")
    confirm(page, "Keep apart", "woolsocks")
    eventually(lambda: server.shows("wool") == ["wool socks", "woolsocks"])
    visit(page, "Overview")
    expect(page.locator(".figure").first).to_contain_text("490 with no date")
    expect(page.locator(".figure").first).to_contain_text(time.strftime("%Y", time.gmtime()))
    expect(page.get_by_role("heading", name="Reply times of the whole server")).to_be_visible()
    for name, fields, said in [
        ("Synonym couch", {"Also_finds": "sofa"}, "Typing “couch” now suggests “sofa”."),
        ("Redirect jobs", {"Goes_to": "/careers"}, "leads to /careers"),
        ("Block spam", {}, "Typing “spam” now suggests nothing."),
    ]:
        press(page, name)
        fill(page, **fields)
        press(page, "Save rule")
        told(page, said)
    expect(page.get_by_role("link", name="Has a")).to_have_count(3)


def test_a_file_with_no_header_is_imported_and_changing_its_kind_keeps_the_other_choices(page, server):
    visit(page, "Upload")
    choose_file(page, "top.csv", "7,zebra rug\n3,zinc bowl\n")
    expect(page.get_by_role("main")).to_contain_text("tick “The file has no header”")
    page.get_by_label("The file has no header").check()
    expect(page.get_by_label("Text").get_by_role("option")).to_have_text(["(none)", "1", "2"])
    page.get_by_label("Text").select_option("2")
    fill(page, Language="de")
    page.get_by_label("The file holds").select_option("phrases")
    page.get_by_label("Weight").select_option("1")
    expect(page.get_by_label("Text")).to_have_value("2")
    page.get_by_label("Replace earlier").check()
    press(page, "Import")
    confirm(page, "Replace", "first.csv")
    expect(page.locator(".answer")).to_contain_text("The empty box now suggests “zebra rug”, “zinc bowl”.")
    assert server.call("status", "GET")["language"] == "de"


def test_a_change_that_visitors_do_not_see_is_not_called_a_success(page, server):
    server.call("rules", json=[{"action": "allow", "text": "glue gun"}, {"action": "block", "text": "sofa"}])
    wait_for_review(server, "cheap rugs")
    visit(page, "Rules")
    add_rule(page, "Block", Terms="glue gun")
    told(page, "now suggests “glue gun”", "An allow rule shields")
    add_rule(page, "Pin", Phrase_to_pin="sofa")
    told(page, "“sofa” is not in that list", "is not shown while rule")
    add_rule(page, "Pin", Phrase_to_pin="lamp sale", Position=11)
    told(page, "so a pin at 11 is not shown")
    add_rule(page, "Pin", Phrase_to_pin="old sale", Until="2020-01-01T00:00")
    told(page, "which is in the past")

    server.load("text\nvase\n", "second.csv")
    server.call("rollback", version=1)
    held = "won't show until you choose Build now, under Snapshots."
    page.get_by_role("row", name="sofa Block").get_by_role("button").press("Enter")
    confirm(page, "Remove")
    told(page, "Removed 1 rule.", held)
    visit(page, "Review")
    press(page, "Approve cheap rugs")
    told(page, "“cheap rugs” is not in that list", held)
    visit(page, "Upload")
    choose_file(page, "third.csv", "text,weight\nzebra,99\n")
    press(page, "Import")
    expect(page.locator(".answer")).to_contain_text(held)
    visit(page, "Snapshots")
    press(page, "Undo the last import")
    confirm(page, "Undo", "third.csv")
    told(page, "Undid the import of third.csv.", held)


def test_a_double_click_decides_one_phrase_and_a_decision_can_be_reversed(page, server):
    wait_for_review(server, "cheap rugs", "cheap sofas", "cheap vases")
    visit(page, "Review")
    box = page.get_by_role("button", name="Approve cheap rugs").bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + 9)
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        told(page, "Approved “cheap rugs”.")
    page.wait_for_timeout(300)
    assert server.call("review/decided", "GET") == [{"text": "cheap rugs", "approved": True}]
    press(page, "Reject cheap rugs")
    told(page, "Rejected “cheap rugs”. Typing “cheap rugs” now suggests nothing.")


def test_undo_deletes_only_the_import_that_it_named(page, server):
    visit(page, "Snapshots")
    press(page, "Undo the last import")
    expect(page.get_by_role("dialog")).to_contain_text("first.csv")
    server.load("text\nvase\n", "second.csv")
    confirm(page, "Undo")
    expect(page.get_by_role("dialog")).to_contain_text("Nothing was undone")
    assert len(server.call("imports", "GET")) == 2


def test_a_save_that_has_started_offers_no_cancel(page):
    visit(page, "Phrases")
    held = hold_back(page, "**/edits?*")
    press(page, "Edit sofa")
    fill(page, Weight=70)
    press(page, "Save")
    soon(page, lambda: held)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Cancel")).to_be_disabled()
    held[0].continue_()
    told(page, "Saved.")


@pytest.mark.parametrize("is_closed", [False, True])
def test_an_import_that_fails_after_the_owner_has_left_is_reported(page, server, shop, is_closed):
    shop.files["/feed"] = lambda reply: (eventually(lambda: has_left), reply.write(b"HTTP/1.0 500 No\r\n\r\n"))
    has_left = False
    visit(page, "Feeds")
    fill(page, Address=shop.url("/feed"))
    press(page, "Add")
    soon(page, lambda: shop.requests)
    page.reload() if is_closed else visit(page, "Keys")
    has_left = True
    if is_closed:
        eventually(lambda: server.call("site", "GET")["failed_imports"])
        visit(page, "Keys")
    expect(page.locator("body")).to_contain_text(f"into {server.collection} failed")
    press(page, "Dismiss")
    eventually(lambda: not server.call("site", "GET")["failed_imports"])


def test_a_page_that_loads_after_signing_out_is_not_drawn(page):
    visit(page, "Keys")
    held = hold_back(page, "**/api/v1/overview?*", "GET")
    page.get_by_role("link", name="Overview").click()
    soon(page, lambda: held)
    press(page, "Sign out")
    with page.expect_response("**/api/v1/overview?*"):
        held[0].continue_()
    page.wait_for_timeout(500)
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_long_lists_page_filter_and_take_bulk_actions(page, server):
    words = ["".join(each) for each in itertools.product("bcdfgkl", repeat=3)][:230]
    server.call("rules", json=[{"action": "block", "text": word} for word in words])
    wait_for_review(server, *(f"cheap {word}o" for word in words))
    for number in range(55):
        server.call("products", json={"id": number, "name": "Chair"})
    rows = page.locator("tbody tr")
    visit(page, "Rules")
    for _ in range(4):
        press(page, "Next")
    expect(page.locator(".pager")).to_contain_text("201–230 of 230")
    fill(page, Find_rules="“bb")
    expect(rows).to_have_count(7)
    page.get_by_label("Select this page").press("Space")
    assert violations(page) == []
    press(page, "Remove selected")
    confirm(page, "Remove", "Remove 7 rules?", "“bbl”")
    told(page, "Removed 7 rules.")
    visit(page, "Review")
    page.get_by_label("Select this page").press("Space")
    press(page, "Select all 230")
    press(page, "Reject selected")
    told(page, "Rejected 230 phrases.")
    visit(page, "Audit log")
    expect(rows.first).to_contain_text(f"reject 230{server.collection}")
    fill(page, Find_changes=server.collection)
    expect(rows.last).to_contain_text("send products")
    press(page, "Next")
    expect(rows.last).to_contain_text("import first.csv")


def test_a_preview_covers_every_collection_and_names_the_term(page, server):
    server.load("text\nquokka toy\n", collection="toys")
    visit(page, "Rules")
    fill(page, Terms="wombat\nquokka")
    page.get_by_label("Every collection").check()
    press(page, "Preview")
    expect(page.locator(".answer tbody td")).to_have_text(["quokka toy", "quokka", "toys", "1"])


def test_a_phone_has_a_menu_button_and_sees_the_snapshots_dates_and_a_chart_that_fits(page, server):
    server.load("time,query,user\n" + "".join(f"2024-03-{day:02},lamp,a\n" for day in range(1, 11)))
    page.set_viewport_size({"width": 375, "height": 700})
    visit(page, "Overview")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    expect(page.get_by_role("button", name="Menu")).to_be_in_viewport()
    visit(page, "Snapshots")
    expect(page.get_by_role("row", name="served").first.get_by_text(time.strftime("%Y"))).to_be_in_viewport()


def test_a_log_is_measured_and_a_backup_is_checked_and_restored(page, server):
    visit(page, "Maintenance")
    rows = (f"2024-03-{day:02},lamp,{person}\n" for day in range(1, 11) for person in range(4))
    choose_file(page, "log.csv", "time,query,user\n" + "".join(rows), "Search log")
    press(page, "Measure")
    expect(page.get_by_role("row", name="Mean reciprocal rank")).to_contain_text("1.000")
    press(page, "Check now")
    expect(page.locator(".answer")).to_contain_text("whole")
    with page.expect_download() as download:
        press(page, "Download a backup")
    server.load("text\nvase\n")
    choose_file(page, "backup.zip", Path(download.value.path()).read_bytes(), "Backup to restore")
    press(page, "Restore")
    confirm(page, "Restore", "shop0")
    told(page, "Restored")
    assert server.shows("vase") == []
