"""The public port's documents: the widget, the demo page, its pictures, and the API and OpenSearch descriptions."""

import json
import re
from functools import cache
from html import escape
from importlib.resources import files

from rjsmin import jsmin

from foretype.public.headers import lines
from foretype.public.pictures import pictures

# How long browsers may cache the widget. A longer time delays new versions, but saves requests.
FILE_SECONDS = 300

_WIDGET_PARTS = ("text", "labels", "recent", "replies", "panel", "acting", "combobox")
_SCRIPT = "text/javascript; charset=utf-8"
_DEMO_POLICY = "default-src 'self'; script-src 'self' 'unsafe-inline'; style-src 'unsafe-inline'; img-src * data:"


@cache
def static_files() -> dict[bytes, tuple[bytes, bytes]]:
    """Return the headers and body of each static file, by URL path."""
    code = jsmin("".join(_read(f"widget/{name}.js") for name in _WIDGET_PARTS))
    module, tag = f"const STYLE={json.dumps(_style())};{code}\n", jsmin(_read("widget/tag.js"))
    # `/widget.js` is the ES module turned into a classic script, which can't use `export` or `import.meta`.
    inlined = module.replace("export function", "function").replace("import.meta.url", "script.src")
    script = f'(script => {{\n"use strict";\n{inlined}{tag}}})(document.currentScript);\n'
    cached = ("cache-control", f"public, max-age={FILE_SECONDS}")
    return {
        path.encode(): (
            lines({"content-type": media_type, "x-content-type-options": "nosniff", name: value}),
            text.encode(),
        )
        for path, media_type, (name, value), text in (
            ("/", "text/html; charset=utf-8", ("content-security-policy", _DEMO_POLICY), _read("demo.html")),
            ("/widget.js", _SCRIPT, cached, script),
            ("/widget.mjs", _SCRIPT, cached, module),
            ("/widget.d.ts", "text/plain; charset=utf-8", cached, _read("widget/widget.d.ts")),
            ("/openapi.json", "application/json", cached, _read("openapi.json")),
            *((path, "image/svg+xml", cached, drawing) for path, drawing in pictures().items()),
        )
    }


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _style() -> str:
    """Return the widget's style sheet, in a form that overrides any of the page's rules."""
    rules = " ".join(re.sub(r"/\*.*?\*/", "", _read("widget/style.css"), flags=re.DOTALL).split())
    return re.sub(r" ?([{};,]) ?|(:) ", r"\1\2", rules).replace(";", "!important;").replace("&", ".foretype:not(#_#_)")


def opensearch(address: str, collection: str, search_url: str) -> bytes:
    """Return the OpenSearch description, which lets a browser show the suggestions in its address bar."""
    query = f"?collection={collection}&q={{searchTerms}}"
    address = address.rstrip("/")
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{"Search" if collection == "default" else collection[:16]}</ShortName>
  <Description>Search with suggestions</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Url type="text/html" template="{escape(search_url or f"{address}/{query}")}"/>
  <Url type="application/x-suggestions+json" template="{escape(f"{address}/opensearch{query}")}"/>
</OpenSearchDescription>
""".encode()
