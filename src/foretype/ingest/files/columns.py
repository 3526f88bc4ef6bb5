"""Working out a table's kind (searches, phrases or products) and its columns' roles, from its header and options.

A *role* is what a column is used for, such as `text`, `count` or `time`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from foretype.errors import ForetypeError
from foretype.ingest.files.platforms import Header, Platform
from foretype.ingest.files.tables import Table, UnreadableError
from foretype.store.imports import Kind

# For each kind of file and each role, these are the usual column names, likeliest first. The kinds are in order too, so
# a header with both "query" and "title" is read as searches. Wrongly reading a file as searches does the least harm,
# because searches are shown only if they pass the privacy floor.
ROLES: dict[Kind, dict[str, tuple[str, ...]]] = {
    "searches": {
        "text": ("query", "keyword", "search term", "search query", "search", "top queries"),
        "count": (
            "count",
            "searches",
            "total unique searches",
            "popularity",
            "popularity score",
            "clicks",
            "frequency",
            "weight",
        ),
        "time": (
            "timestamp",
            "datetime",
            "date time",
            "date",
            "time",
            "query time",
            "created at",
            "searched at",
            "event time",
            "event timestamp",
            "ts",
            "day",
        ),
        "user": (
            "user",
            "user id",
            "userid",
            "uid",
            "username",
            "user pseudo id",
            "anonymous id",
            "distinct id",
            "visitor",
            "visitor id",
            "client id",
            "customer id",
        ),
        # A row's session id stands in for its user id if the user id is missing or is shared by all guests.
        "session": (
            "session",
            "session id",
            "sessionid",
            "sid",
            "cookie",
            "device id",
            "ip",
            "ip address",
            "client ip",
        ),
        "results": ("results", "hits", "nb hits", "result count", "results count"),
        "type": ("type", "event", "event type"),
        "id": ("event id", "id"),
        "product": ("product", "product id", "clicked product", "item id", "sku"),
    },
    "phrases": {
        "text": ("text", "phrase", "suggestion"),
        "weight": ("weight", "count", "score", "popularity", "frequency"),
        "category": ("category", "categories"),
        "readings": ("readings", "reading", "aliases"),
        "url": ("url", "link"),
        "image": ("image", "image url"),
    },
    "products": {
        "text": ("name", "title", "product name", "product title"),
        "id": ("id", "product id", "sku", "handle", "object id", "objectid"),
        "brand": ("brand", "vendor", "manufacturer"),
        "category": ("category", "categories", "product type"),
        "sold": ("sold", "quantity sold", "units sold", "sales"),
        "in_stock": ("in stock", "stock", "availability", "available"),
        "visible": (
            "visible",
            "published",
            "visibility",
            "active",
            "enabled",
            "is active",
            "is visible",
            "is published",
        ),
        "status": ("status", "post status", "product status"),
        "parent": ("parent", "parent id", "item group id"),
        "sku": ("sku", "skus", "variant sku", "model number", "mpn"),
        "url": ("url", "link", "product url"),
        "image": ("image", "image url", "image link", "image src", "thumbnail"),
        "price": ("sale price", "special price", "price", "variant price"),
        "was": (
            "was",
            "compare at price",
            "variant compare at price",
            "regular price",
            "original price",
            "list price",
            "old price",
            "price",
        ),
        "currency": ("currency", "currency code"),
    },
}
_EVERY_ROLE = list(dict.fromkeys(role for roles in ROLES.values() for role in roles))
_SAME_ROLE = {"count": "weight", "weight": "count"}  # --column treats these two roles as synonyms
# `_guess` takes a column in one of these roles as evidence that the file is a search log.
_SIGNS_OF_A_LOG = ("user", "session", "results", "time")
# A file that seems to hold phrases, but has a column with one of these names, could be an export of rules or of the
# review queue. Its phrases might be unfit to show, so the import stops and asks for --kind.
_SIGNS_OF_A_REPORT = {"action", "reason", "verdict", "why"}
# A column name with one of these words suggests personal data. If such a file seems to hold phrases, the import stops
# and asks for --kind. The same goes for a file whose text column is a product's name or title, unless it has a column
# for brand, sales, stock or price.
_SIGNS_OF_PEOPLE = {"email", "mail", "phone", "mobile", "tel", "birthday", "dob", "password", "surname"}
# A column name with one of these words suggests a search log. If the file seems to hold phrases but has no weight
# column, the import stops and asks for --kind.
_SIGNS_OF_TRAFFIC = {
    "at",
    "time",
    "date",
    "timestamp",
    "when",
    "user",
    "users",
    "ip",
    "visitors",
    "visits",
    "sessions",
    "clicks",
}


@dataclass(frozen=True)
class Layout:
    """A table's kind, and the column that fills each role."""

    kind: Kind
    columns: dict[str, int]  # maps each role to the index of its column
    ignored: list[str]  # the names of the columns that have no role
    # This is true if the header or the options leave no doubt about the kind. If false, `kind` is the safest guess.
    is_clear: bool
    is_numbered: bool  # whether the columns are known by number, so that the first row is probably data
    platform: Platform | None
    chosen: frozenset[str]  # the roles that the owner gave to other columns than the platform does


class ColumnNames:
    """Gives each column a role, from the owner's --column and --kind options or else from the names in `ROLES`."""

    def __init__(self, chosen: Mapping[str, str], kind: Kind | None) -> None:
        for role in chosen:
            if role not in _EVERY_ROLE:
                raise ForetypeError(f"--column has no role {role!r}. The roles are: {', '.join(_EVERY_ROLE)}.")
        self._chosen = {role: plain_name(name) for role, name in chosen.items()}
        self._kind = kind
        self.is_mapped, self.is_numbered = "text" in chosen, self._chosen.get("text", "").isdecimal()

    def known(self, header: Sequence[str]) -> int:
        """Return how many of a header's columns have a role, or 0 if the header has no text column."""
        plain = [plain_name(name) for name in header]
        return len(self._named(plain)._read(plain, None)[1])

    def layout(self, table: Table, *, guessing: bool = False) -> Layout:
        """Return a table's layout, or raise `UnreadableError` with advice if the header can't be used.

        A file whose kind is unclear is refused if `guessing` is false, and is taken as a file of searches if it is
        true.
        """
        plain = [plain_name(name) for name in table.header]
        return self._named(plain)._layout(table, plain, guessing)

    def _named(self, plain: list[str]) -> "ColumnNames":
        """Return the same choices, with the name of each column that the owner gave by its number."""
        numbers = {role: int(name) for role, name in self._chosen.items() if name.isdecimal() and name not in plain}
        named = {role: plain[number - 1] for role, number in numbers.items() if 0 < number <= len(plain)}
        return ColumnNames(self._chosen | named, self._kind) if named else self

    def _layout(self, table: Table, plain: list[str], guessing: bool) -> Layout:
        names = ", ".join(repr(name[:40]) for name in table.header[:30] if name)
        if not names:
            raise UnreadableError(table.path, "it is empty.")
        for role, name in self._chosen.items():
            if name and name not in plain:
                raise UnreadableError(table.path, f"it has no column {name!r} for --column {role}. It has {names}.")
        kind, columns = self._read(plain, table.kind)
        platform = self._platform(plain)
        if not columns:
            raise UnreadableError(
                table.path,
                f"none of its columns ({names}) is known to hold the text. Name it with --column text=NAME. If there "
                "is no header, give its number, as in --column text=1, or give --format lines if each line is a "
                "phrase.",
            )
        found = None if platform or guessing or self.is_mapped else (header := Header(plain)).platform()
        if found and header.first(list(found.visible)) is not None:
            raise UnreadableError(
                table.path,
                f"it is {found.name}, and reading it as {kind} would suggest its hidden products too. Import it "
                "without --kind.",
            )
        is_clear = bool(self._kind or table.kind or platform or self._guess(plain[columns["text"]], plain))
        if not (is_clear or guessing):
            raise UnreadableError(
                table.path,
                f"its columns ({names}) don't say what its rows are. Give --kind searches for what people have typed, "
                "--kind products for a catalogue, or --kind phrases if you vouch for every row: each is then shown.",
            )
        for role, name in self._chosen.items():
            if name and role not in columns and _SAME_ROLE.get(role) not in columns:
                raise UnreadableError(table.path, f"it is read as {kind}, which have no {role}. Give --kind.")
        for column in columns.values():
            if plain.count(plain[column]) > 1:
                raise UnreadableError(table.path, f"two columns are named {table.header[column]!r}. Rename one.")
        ignored = [name for at, name in enumerate(table.header) if name and at not in columns.values()]
        usual = ColumnNames({}, kind)._read(plain, None)[1] if platform else {}
        chosen = frozenset(role for role in self._chosen if columns.get(role) != usual.get(role))
        return Layout(kind, columns, ignored, is_clear, self.is_numbered, platform, chosen)

    def _platform(self, plain: list[str]) -> Platform | None:
        """Return the platform whose export has these columns, or None if none has or --kind contradicts it."""
        found = Header(plain).platform()
        is_vouched = found and found.kind == "searches" and self._kind == "phrases"
        return found if found and (self._kind in (None, found.kind) or is_vouched) else None

    def _read(self, plain: list[str], known: Kind | None) -> tuple[Kind, dict[str, int]]:
        """Return the file's kind, and a dict from each role to its column's index.

        The dict is empty if no column is recognised as the text column. `known` is the kind that the file's format has.
        """
        if platform := self._platform(plain):
            return self._kind or platform.kind, self._of_platform(platform, plain)
        kinds: list[Kind] = [self._kind, *ROLES] if self._kind else list(ROLES)
        usual = [name for kind in kinds for name in ROLES[kind]["text"] if name not in self._chosen.values()]
        text = next(
            (name for name in ([self._chosen["text"]] if "text" in self._chosen else usual) if name in plain), None
        )
        if text is None:
            return "phrases", {}
        kind = self._kind or known or self._guess(text, plain) or "searches"
        return kind, {"text": plain.index(text)} | self._others(kind, plain, text)

    def _of_platform(self, platform: Platform, plain: list[str]) -> dict[str, int]:
        """Return the first column that the platform has for each role, where the owner has not chosen another."""
        header, kind = Header(plain), self._kind or platform.kind
        given = {
            _SAME_ROLE[role] if role == "count" and kind == "phrases" else role: header.first(sources)
            for role, sources in platform.roles.items()
        }
        given |= {"was": None} if platform.sale and header.first(platform.sale.price) is not None else {}
        given |= {"visible": header.first(list(platform.visible)), "status": None} if platform.visible else {}
        text = plain.index(self._chosen["text"]) if self._chosen.get("text") in plain else given["text"]
        if text is None:
            return {}
        columns: dict[str, int | None] = {"text": text, **self._others(kind, plain, plain[text])}
        columns |= {role: at for role, at in given.items() if role in ROLES[kind] and role not in self._chosen}
        return {role: at for role, at in columns.items() if at is not None}

    def _guess(self, text: str, plain: list[str]) -> Kind | None:
        """Return the kind of file that the header clearly shows, or None if there is doubt.

        The guess is cautious, because imported phrases and products are shown without passing the privacy floor.
        Mistaking a search log for either kind would expose private searches.
        """
        named = next((kind for kind, roles in ROLES.items() if text in roles["text"]), None)
        as_log = self._others("searches", plain, text).keys()
        is_catalogue = bool(self._others("products", plain, text).keys() & {"brand", "sold", "in_stock"})
        words = {word for name in plain for word in name.split()}
        # A text column called "name" or "title" normally means products. But the kind is unclear if other columns
        # describe people or count searches, and there is no column for brand, sales, stock or price.
        if named == "products":
            is_doubted = (
                as_log & {"user", "session", "results"}
                or {"searches", "count"} & set(plain)
                or words & _SIGNS_OF_PEOPLE
            )
            return None if is_doubted and not is_catalogue and "price" not in plain else named
        if named == "searches" or (as_log & set(_SIGNS_OF_A_LOG) and (named or not is_catalogue)):
            return "searches"
        if named:
            is_weighed = "weight" in self._others("phrases", plain, text)
            if (
                _SIGNS_OF_A_REPORT & set(plain)
                or words & _SIGNS_OF_PEOPLE
                or (words & _SIGNS_OF_TRAFFIC and not is_weighed)
            ):
                return None
            return "searches" if "searches" in plain else named
        return "products" if is_catalogue else None

    def _others(self, kind: Kind, plain: list[str], text: str) -> dict[str, int]:
        """Return a dict from each role of this kind of file, except `text`, to the index of the role's column."""
        columns, taken = {}, {text, *self._chosen.values()}
        for role, usual in ROLES[kind].items():
            # An empty name, as in `--column user=`, means that no column has the role.
            chosen = self._chosen.get(role, self._chosen.get(_SAME_ROLE.get(role, "")))
            names = [name for name in usual if name not in taken] if chosen is None else [chosen] if chosen else []
            if role != "text" and (found := [name for name in names if name in plain]):
                columns[role] = plain.index(found[0])
        if "was" in columns and columns["was"] == columns.get("price"):  # "price" is the old price beside "sale price"
            del columns["was"]
        return columns


def plain_name(name: str) -> str:
    """Normalise a column's name, so that "Search_Term" and "searchTerm" both become "search term"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", normalize("NFKC", name[:200]))
    return " ".join(re.sub(r"[-_?:\ufeff]", " ", spaced).casefold().split())
