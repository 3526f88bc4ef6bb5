"""The owner's options for an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from foretype.common.links import is_safe_link
from foretype.errors import ForetypeError
from foretype.store.imports import Kind
from foretype.text.languages import language_code


@dataclass(frozen=True)
class ImportOptions:
    """The owner's options for one import. Each corresponds to an option of `foretype import`."""

    kind: Kind | None = None
    language: str | None = None
    replace: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None
    encoding: str = "utf-8"
    decimal: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    source: str = ""
    site: str | None = None
    parameter: str | None = None
    # The repr of these options is hashed to recognise a repeated import. `force` and `new` are left out of it, so
    # running the same import again with --force or --new still counts as a repeat.
    force: bool = field(default=False, repr=False)
    new: bool = field(default=False, repr=False)
    min_people: int = field(default=3, repr=False)  # the setting of that name, which the import fills in


def import_options(
    language: str | None, column: list[str] | None, decimal: str | None, date_format: str | None, **rest: Any
) -> ImportOptions:
    columns = {}
    for pair in column or ():
        role, _, name = pair.partition("=")
        if "=" not in pair:
            raise ForetypeError(f"--column takes ROLE=NAME, as in --column text=Keyword, not {pair!r}.")
        columns[role.strip().lower()] = name
    if decimal not in (None, ".", ","):
        raise ForetypeError(f"--decimal takes '.' or ',', not {decimal!r}.")
    if date_format and date_format not in ("dmy", "mdy", "ymd") and "%" not in date_format:
        raise ForetypeError(f"--date-format takes dmy, mdy, ymd, or a pattern such as %d.%m.%Y, not {date_format!r}.")
    if site := rest.get("site"):
        rest["site"] = site = site.strip().rstrip("/")
        if not (site.lower().startswith(("http://", "https://")) and is_safe_link(site)) or set(site) & set("@?# "):
            raise ForetypeError("--site takes the address of your shop's home page, such as https://shop.example.")
    try:
        return ImportOptions(
            language=language_code(language), columns=columns, decimal=decimal, date_format=date_format, **rest
        )
    except ValueError as error:
        raise ForetypeError(f"--language: {error}") from None
