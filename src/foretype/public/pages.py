"""The public port's documents: the page to type in, the API's description, and the one that browsers install."""

from functools import cache
from html import escape
from importlib.resources import files

DEMO_HEADERS = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src 'self'; img-src data:",
    )
]


@cache
def demo() -> bytes:
    return files(__package__).joinpath("demo.html").read_bytes()


@cache
def openapi() -> bytes:
    return files(__package__).joinpath("openapi.json").read_bytes()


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
