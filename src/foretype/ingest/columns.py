"""Which column plays which role, from the header's names and the owner's `--column` options."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from foretype.errors import ForetypeError
from foretype.ingest.tables import Table, UnreadableError

# For each role, its usual names, the likeliest first.
ROLES: dict[str, tuple[str, ...]] = {
    "text": ("text", "phrase", "suggestion"),
    "weight": ("weight", "count", "score", "popularity", "frequency"),
    "category": ("category", "categories"),
    "readings": ("readings", "reading", "aliases"),
    "url": ("url", "link"),
    "image": ("image", "image url"),
}


@dataclass(frozen=True)
class Layout:
    columns: dict[str, int]  # by role
    ignored: list[str]


class ColumnNames:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        for role in chosen:
            if role not in ROLES:
                raise ForetypeError(f"--column has no role {role!r}. The roles are: {', '.join(ROLES)}.")
        self._chosen = dict(chosen)

    def known(self, header: Sequence[str]) -> int:
        """How many roles this header fills; 0 if it has no text."""
        columns = self._find(header)
        return len(columns) if "text" in columns else 0

    def layout(self, table: Table) -> Layout:
        columns = self._find(table.header)
        names = ", ".join(repr(name[:40]) for name in table.header[:30] if name)
        if not names:
            raise UnreadableError(table.path, "it is empty.")
        for role, name in self._chosen.items():
            if role not in columns:
                raise UnreadableError(table.path, f"it has no column {name!r} for --column {role}. It has {names}.")
        if "text" not in columns:
            raise UnreadableError(
                table.path,
                f"none of its columns ({names}) is known to hold the text. Name it with --column text=NAME, or give "
                "--format lines if there is no header and each line is a phrase.",
            )
        plain = [plain_name(name) for name in table.header]
        for column in columns.values():
            if plain.count(plain[column]) > 1:
                raise UnreadableError(table.path, f"two columns are named {table.header[column]!r}. Rename one.")
        return Layout(columns, [name for at, name in enumerate(table.header) if name and at not in columns.values()])

    def _find(self, header: Sequence[str]) -> dict[str, int]:
        plain = [plain_name(name) for name in header]
        taken = {plain_name(name) for name in self._chosen.values()}
        columns = {}
        for role, usual in ROLES.items():
            chosen = self._chosen.get(role)
            names = [plain_name(chosen)] if chosen else [name for name in usual if name not in taken]
            if found := [name for name in names if name in plain]:
                columns[role] = plain.index(found[0])
        return columns


def plain_name(name: str) -> str:
    """Search_Term, "search term" and searchTerm are one name."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", normalize("NFKC", name[:200]))
    return " ".join(re.sub(r"[-_\ufeff]", " ", spaced).casefold().split())
