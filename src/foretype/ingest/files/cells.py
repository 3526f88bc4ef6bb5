"""Converts cells to and from text, lists and numbers. A cell that `export` writes is imported back unchanged."""

import html
import re
from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from html.entities import html5

import msgspec

from foretype.ingest.files.tables import Cell
from foretype.ingest.files.tables.delimited import FORMULA

LIST_SEPARATOR = "|"
_ENTITY = re.compile(r"&((?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});)")

# Excel, Google Sheets and LibreOffice show these codes for a formula that failed, and write them when saving as text.
# The English codes come first, and then the German, French, Spanish, Portuguese, Italian, Dutch and Russian ones.
_ERRORS = re.compile(
    r"#(?:N/A|NAME\?|GETTING_DATA|(?:REF|VALUE|DIV/0|NUM|NULL|ERROR|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|PYTHON)!"
    r"|NV|(?:BEZUG|WERT|ZAHL|ÜBERLAUF)!|NOM\?|(?:VALEUR|NOMBRE|NUL)!|N/D|¿NOMBRE\?|¡(?:REF|VALOR|DIV/0|NUM|NULO)!"
    r"|NOME\?|(?:VALOR|NÚM|NULO|RIF|VALORE)!|N/B|NAAM\?|(?:VERW|WAARDE|DEEL/0|GETAL)!"
    r"|Н/Д|ИМЯ\?|(?:ССЫЛКА|ЗНАЧ|ДЕЛ/0|ЧИСЛО|ПУСТО)!|#{3,})|Err:5\d\d"
)


def to_text(cell: Cell) -> str | None:
    """Return a cell as text. An empty cell gives "". A cell that has no text form, such as a list, gives None."""
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell) if isinstance(cell, int | float | Decimal | date | time) else None


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_error(cell: Cell) -> bool:
    """Return whether a cell's entire text is the error code of a failed spreadsheet formula, such as #N/A."""
    return type(cell) is str and ("#" in cell or "Err:" in cell) and _ERRORS.fullmatch(cell.strip()) is not None


def to_list(cell: Cell) -> list[str]:
    """Return a cell's items. The cell can be a list, a JSON array of strings, or text with "|" between items."""
    if isinstance(cell, str) and cell.startswith('["'):
        try:
            return msgspec.json.decode(cell, type=list[str])
        except msgspec.DecodeError:
            pass
    if isinstance(cell, list):
        return [text for item in cell if (text := to_text(item))]
    return text.split(LIST_SEPARATOR) if (text := to_text(cell)) else []


def without_entities(text: str) -> str:
    """Decode the HTML entities that end with a semicolon. "R&reg" and "AT&T" stay as they are."""
    return _ENTITY.sub(
        lambda found: html.unescape(found[0]) if found[1] in html5 or found[1][0] == "#" else found[0], text
    )


def with_entities(text: str) -> str:
    """Return a phrase's text as it is exported, so that `without_entities` gives it back."""
    return _ENTITY.sub(r"&amp;\1", text)


def from_text(text: str) -> str:
    """Return text as a cell to export. An apostrophe is put before text that a spreadsheet would run as a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def from_list(items: Sequence[str]) -> str:
    """Join items with "|" for export. If an item contains "|" or starts with `["`, return a JSON array instead."""
    if any(LIST_SEPARATOR in item or item.startswith('["') for item in items):
        return msgspec.json.encode(items).decode()
    return from_text(LIST_SEPARATOR.join(items))


def from_number(number: float) -> str:
    text = repr(number).removesuffix(".0")
    # An import could take the dot in 1.125 for a thousands separator. So a number with exactly three decimals is
    # written with an extra zero: 1.1250.
    return f"{text}0" if re.fullmatch(r"\d+\.\d{3}", text) else text
