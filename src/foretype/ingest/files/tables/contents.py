"""Telling from a file's first bytes what it is, where its name doesn't say or can't be trusted."""

import re
from pathlib import Path

import webencodings

from foretype.ingest.files.tables import access_log
from foretype.ingest.files.tables.packed import open_bytes
from foretype.ingest.files.tables.table import UnreadableError

_START_BYTES = 1 << 14
_TABLE = "Give a table of products, searches or phrases."
# This maps a pattern for a file's first bytes to what such a file is, and what the owner should do about it.
_UNREADABLE = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|.{4}ftyp": f"an image or a video. {_TABLE}",
    rb"%PDF-": f"a PDF document. {_TABLE}",
    rb"SQLite format 3": "a database. Export a table from it as CSV.",
    rb"PK\x03\x04": "a zip archive. Unpack it, and import the table in it. If it is a workbook, give --format xlsx.",
    rb"\xd0\xcf\x11\xe0": "an Office document. If it is a workbook, give --format xls.",
    rb"\x1f\x8b": "compressed with gzip. Add .gz to its name.",
    rb"PAR1\x15": "a Parquet file. Give --format parquet.",
}
_HTML = re.compile(r"<!doctype html|<(?:html|head|body|meta|script)[\s>]", re.IGNORECASE)
_XML = re.compile(r"<(?:\?xml|!DOCTYPE|!--|(?:rss|feed|urlset|sitemapindex|svg)[\s>])")
_JSON = re.compile(r'\{\s*"|\[\s*(?:\{\s*"|\[?\s*"[^"\n]*"\s*,)')


def format_of(path: Path, *, is_known: bool) -> str | None:
    """Return the format that a file's start shows, if any. `is_known` says whether its extension names a format.

    Raises `UnreadableError`, saying what the file seems to be, if it can't have a table.
    """
    with open_bytes(path) as file:
        start = file.read(_START_BYTES)
    for pattern, what in _UNREADABLE.items():
        if re.match(pattern, start, re.DOTALL):
            raise UnreadableError(path, f"it seems to be {what}")
    text = webencodings.decode(start, webencodings.UTF8)[0].lstrip()
    if _HTML.match(text) or (_XML.match(text) and _HTML.search(text[:300])):
        raise UnreadableError(
            path,
            "it seems to be a web page (HTML). If you downloaded it, the site may have asked you to sign in first.",
        )
    if _XML.match(text):
        return "xml"
    if access_log.is_access_log(text.splitlines()):
        return "access-log"
    return "json" if not is_known and _JSON.match(text) else None
