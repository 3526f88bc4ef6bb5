"""Takes the examples out of the manual, so that tests run them as they are written."""

import re

from support.services import ROOT

EXAMPLE_ADDRESS = "https://suggest.shop.example"


def examples(page, language, url=EXAMPLE_ADDRESS):
    """Return a page's code blocks in one language, with Foretype's address changed to `url`."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)
    return [each.replace(EXAMPLE_ADDRESS, url).replace("http://127.0.0.1:8080", url) for each in found]
