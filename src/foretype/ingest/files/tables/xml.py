"""Parsing a product feed in RSS or Atom, as a stream. Each item is a row, and each of its child elements is a cell.

Entities are never expanded, and nothing that the file refers to is fetched.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

from lxml import etree  # type: ignore[import-untyped]

from foretype.ingest.files.tables.packed import open_bytes
from foretype.ingest.files.tables.table import ReadOptions, Row, Table, UnreadableError

_BLOCK_BYTES = 1 << 16
MAX_ITEM_BYTES = 8 << 20  # an item is kept in memory while it is parsed, so a longer one is refused
MAX_COLUMNS = 1000
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_SLIP = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|" + _BARE_AMPERSAND.pattern, re.DOTALL)  # this skips CDATA sections
_WITHOUT_CONTROLS = bytes(32 if 0 < byte < 32 and byte not in b"\t\n\r" else byte for byte in range(256))
_GOOGLE = ("{http://base.google.com/ns/1.0}", "{https://base.google.com/ns/1.0}")
_ITEMS = {"rss": "item", "RDF": "item", "feed": "entry"}  # maps the name of a feed's root to the name of its items
_GIVE = "Give a product feed, such as the one that your shop makes for Google Merchant Center, or a CSV export."
_OTHERS = {"urlset": "a sitemap", "sitemapindex": "a sitemap", "svg": "an image", "Workbook": "an Excel 2003 workbook"}


def open_xml(path: Path, options: ReadOptions) -> Table:
    """Open a feed. This reads all of it, so a feed that is cut short is refused before any of it is used."""
    names: dict[str, None] = {}
    for item in _items(path):
        for child in item:
            names[str(child.tag)] = None
        if len(names) > MAX_COLUMNS:
            raise UnreadableError(path, f"its items have over {MAX_COLUMNS:,} different elements. {_GIVE}")
    # Where an item has both <title> and <g:title>, Google's comes last, and so wins.
    tags = sorted(names, key=lambda tag: tag.startswith(_GOOGLE))
    header = list(dict.fromkeys(map(_local, tags)))
    has_products = "price" in header or any(tag.startswith(_GOOGLE) for tag in tags)
    if not (has_products or options.kind):
        seems = "a feed of articles, because no item has a price" if names else "a feed with no items"
        raise UnreadableError(path, f"it seems to be {seems}. {_GIVE}")
    columns = {tag: (header.index(_local(tag)), tag.startswith(_GOOGLE)) for tag in tags}

    def rows() -> Iterator[Row]:
        for number, item in enumerate(_items(path), 1):
            cells: list[str | None] = [None] * len(header)
            preferred = set[int]()
            for child in item:
                at, is_google = columns.get(child.tag, (0, None))
                if is_google is None or at in preferred or (cells[at] and not is_google):
                    continue
                cells[at] = _text(child) or cells[at]
                if is_google and cells[at]:
                    preferred.add(at)
            yield number, cells

    return Table(path, header, rows, "item", "a Google Merchant feed" if has_products else None)


def _items(path: Path) -> Iterator[etree._Element]:
    """Yield each item of a feed. An item is valid only until the next is asked for."""
    safe = partial(etree.XMLPullParser, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    parser, pending = safe(("start",)), 0
    try:
        with open_bytes(path) as file:
            blocks = _mended(path, file)
            parser.feed(start := next(blocks, b""))
            name = _name_of_items(path, next((root for _, root in parser.read_events()), None))
            parser = safe(("end",), tag=f"{{*}}{name}")
            for block in chain([start], blocks):
                parser.feed(block)
                pending = _checked(path, pending + len(block))
                for _, item in parser.read_events():
                    if (parent := item.getparent()) is not None and _local(parent.tag) in (*_ITEMS, "channel"):
                        yield item
                        item.clear()
                        del parent[: parent.index(item)]
                        pending = 0
            parser.close()
    except etree.XMLSyntaxError as error:
        cause = str(error.msg).partition(", line")[0].strip()
        raise UnreadableError(
            f"{path}, line {error.lineno or 1:,}",
            f"it is cut short, or is not well-formed XML ({cause}). Export it again.",
        ) from None


def _mended(path: Path, file: BufferedIOBase) -> Iterator[bytes]:
    """Yield a feed in blocks, with common faults repaired: leading blanks, bare ampersands and control characters."""
    rest = file.read(_BLOCK_BYTES)
    if b"\0" in rest:  # UTF-16 can't be mended byte by byte
        yield from chain([rest], iter(partial(file.read, _BLOCK_BYTES), b""))
        return
    rest = rest.removeprefix(BOM_UTF8).lstrip()
    while rest:
        block, end = file.read(max(_BLOCK_BYTES, len(rest) // 2)), len(rest)
        if block:  # hold back a tag or a CDATA section that may continue in the next block
            section = rest.find(b"<![CDATA[", rest.rfind(b"]]>") + 1)
            end = section if section >= 0 else max(0, rest.rfind(b"<"))
        if whole := rest[:end].translate(_WITHOUT_CONTROLS):
            yield _SLIP.sub(lambda slip: slip[1] or b"&amp;", whole) if _BARE_AMPERSAND.search(whole) else whole
        rest = rest[end:] + block
        _checked(path, len(rest))


def _checked(path: Path, size: int) -> int:
    if size > MAX_ITEM_BYTES:
        raise UnreadableError(path, f"it has over {MAX_ITEM_BYTES >> 20} MB in one item, or between two.")
    return size


def _name_of_items(path: Path, root: etree._Element | None) -> str:
    name = "" if root is None else _local(root.tag)
    if root is None or name not in _ITEMS:
        seems = _OTHERS.get(name) or f"XML of another kind than RSS or Atom (<{name[:40]}>)"
        raise UnreadableError(path, f"it seems to be {seems}. {_GIVE}")
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and any(True for _ in declared.iterentities()):
        raise UnreadableError(path, "it declares XML entities, which are not expanded. Export it without a DOCTYPE.")
    return _ITEMS[name]


def _text(element: etree._Element) -> str:
    if len(element):
        return " ".join("".join(element.itertext()).split())
    if element.text is None:  # Atom gives a link as an attribute
        return str(element.get("href", "")) if element.get("rel", "alternate") == "alternate" else ""
    return str(element.text.strip())


def _local(tag: object) -> str:
    return str(tag).rpartition("}")[2]
