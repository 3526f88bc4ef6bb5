"""The public port's documents: the widget, a page to type in, and the descriptions of its routes."""

from functools import cache
from html import escape
from importlib.resources import files

FILE_SECONDS = 300  # for which the widget may be cached, and so how late an upgrade can reach a site

_SCRIPT = "text/javascript; charset=utf-8"
_DEMO_POLICY = "default-src 'self'; script-src 'self' 'unsafe-inline'; style-src 'unsafe-inline'; img-src * data:"


@cache
def static_files() -> dict[str, tuple[list[tuple[str, str]], bytes]]:
    """The headers and body for each path."""
    module, tag = _compact(_read("widget/widget.mjs")), _compact(_read("widget/tag.js"))
    # The script is the module with its one export and its one use of import.meta put another way.
    inlined = module.replace("export function", "function").replace("import.meta.url", "script.src")
    script = f'(script => {{\n"use strict";\n{inlined}{tag}}})(document.currentScript);\n'
    cached = ("cache-control", f"public, max-age={FILE_SECONDS}")
    return {
        path: ([("content-type", media_type), ("x-content-type-options", "nosniff"), header], text.encode())
        for path, media_type, header, text in (
            ("/", "text/html; charset=utf-8", ("content-security-policy", _DEMO_POLICY), _read("demo.html")),
            ("/widget.js", _SCRIPT, cached, script),
            ("/widget.mjs", _SCRIPT, cached, module),
            ("/widget.d.ts", "text/plain; charset=utf-8", cached, _read("widget/widget.d.ts")),
            ("/openapi.json", "application/json", cached, _read("openapi.json")),
        )
    }


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _compact(source: str) -> str:
    lines = (line.strip() for line in source.splitlines())
    return "".join(f"{line}\n" for line in lines if line and not line.startswith("//"))


def opensearch(address: str, collection: str, search_url: str) -> bytes:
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
