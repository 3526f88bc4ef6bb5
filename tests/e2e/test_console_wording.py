"""No message that the console can show names a command or an option that the console has a control for."""

import ast
import re

from support.browser import NEEDS_BROWSER, tab
from support.modules import SOURCES

pytestmark = NEEDS_BROWSER

NAMES_ONE = re.compile(r"(?:^|[ (])--[a-z]|`foretype ")
# The console has no control for these, so its owner really must use the command line.
ONLY_AS_COMMANDS = re.compile(
    r"serve|--spark|--shard\b|--data|--host|--port|^# |"
    r":root|unset index|uv sync|keys create|--new|restore BACKUP|Run `foretype import"
)


def messages():
    for name, path in SOURCES.items():
        if path.suffix == ".py" and not name.startswith(("foretype.cli", "foretype.client")):
            tree = ast.parse(path.read_text(encoding="utf-8"))
            inner = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
            inner |= {id(each) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for each in node.values}
            for node in ast.walk(tree):
                if id(node) not in inner and isinstance(node, ast.JoinedStr | ast.Constant):
                    parts = getattr(node, "values", [node])
                    yield "".join(str(each.value) if isinstance(each, ast.Constant) else "1" for each in parts)


def test_each_is_put_in_the_console_s_words(browser, serve):
    found = [each for each in messages() if NAMES_ONE.search(each)]
    with tab(browser) as page:
        page.goto(f"{serve().admin.base_url}/console/")
        said = page.evaluate("async all => all.map((await import('./wording.js')).inConsoleWords)", found)
    assert len(found) > 50
    assert [
        each for each in said if NAMES_ONE.search(each) and not ONLY_AS_COMMANDS.search(each.replace("served", ""))
    ] == []
    assert "it has no sheet named 1. Set “Sheet” to one of: 1." in said
