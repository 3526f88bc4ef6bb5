"""Steps in the console, as its owner takes them."""

from playwright.sync_api import expect

expect.set_options(timeout=20_000)


def visit(page, name):
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    if (menu := page.get_by_role("button", name="Menu")).is_visible():
        menu.press("Enter")
    page.evaluate(
        "document.querySelector('h1').remove()"
    )  # so that the same page's heading isn't taken for the new one
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def press(page, name):
    """Press a button by keyboard. While a dialog is open, only its buttons can be pressed."""
    dialog = page.get_by_role("dialog")
    (dialog if dialog.count() else page).get_by_role("button", name=name, exact=True).press("Enter")


def confirm(page, verb, *named):
    """Check that the dialog names some things, and agree to it."""
    for each in named:
        expect(page.get_by_role("dialog")).to_contain_text(each)
    dialog = page.get_by_role("dialog").element_handle()
    page.get_by_role("dialog").get_by_role("button", name=verb, exact=True).press("Enter")
    # The rest of the page takes no keys until the work has ended and the dialog has closed.
    page.wait_for_function("dialog => !dialog.open || dialog.querySelector('[role=alert]').textContent", arg=dialog)


def fill(place, **fields):
    for label, value in fields.items():
        place.get_by_label(label.replace("_", " ")).last.fill(str(value))


def choose_file(place, name, content, label="File"):
    given = {
        "name": name,
        "mimeType": "text/plain",
        "buffer": content.encode() if isinstance(content, str) else content,
    }
    place.get_by_label(label, exact=True).set_input_files(given)


def told(page, *texts):
    for text in texts:
        expect(page.locator("#toast")).to_contain_text(text)
