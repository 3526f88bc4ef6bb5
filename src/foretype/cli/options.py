"""The options that several commands share, and the function that opens a workspace from them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from foretype.common.times import seconds_of
from foretype.errors import ForetypeError, UnreachableError

if TYPE_CHECKING:
    from foretype.store.workspace import Workspace

Data = Annotated[
    Path | None, Option(metavar="DIR", help="The folder in which Foretype keeps its data.  [default: ./foretype-data]")
]
Collection = Annotated[
    str | None,
    Option(
        metavar="NAME", help="The collection to use. Each collection has its own phrases and rules.  [default: default]"
    ),
]
Host = Annotated[str | None, Option(help="The address that the public port listens on.  [default: 127.0.0.1]")]
Port = Annotated[
    int | None, Option(help="The public port, which serves suggestions and receives events.  [default: 8080]")
]
AdminPort = Annotated[
    int | None, Option(help="The admin port, which serves the console and the admin API.  [default: 8081]")
]
Everywhere = Annotated[
    bool, Option("--all-collections", help="Apply this to every collection, including any that are created later.")
]
From = Annotated[
    str | None,
    Option(
        "--from",
        metavar="TIME",
        help="When the rule starts, such as 2030-11-29 or 2030-11-29T08:00+07:00 (ISO 8601). A time with no offset is "
        "in UTC.",
    ),
]
Until = Annotated[
    str | None, Option("--until", metavar="TIME", help="When the rule ends, in the same format as --from.")
]

Kind = Annotated[
    Literal["phrases", "searches", "products"] | None,
    Option(help="The kind of rows in the files. Needed only if the column names don't make it clear."),
]
DateFormat = Annotated[
    str | None,
    Option(
        metavar="FORMAT",
        help="How to read dates: dmy, mdy or ymd for ambiguous ones such as 01/02/2024, or a strptime "
        "pattern such as '%d.%m.%Y %H:%M'.",
    ),
]
Language = Annotated[
    str | None,
    Option(
        metavar="CODE",
        help="The collection's language, such as vi, ja or zh. The collection remembers it, so you need to "
        "give it only once.",
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="ROLE=NAME",
        help="Use the column NAME for a role such as text, weight or time, as in text=Keyword. Repeat the "
        "option for each role. In a file with no header, give the column's number, as in text=3.",
    ),
]
Replace = Annotated[
    bool,
    Option("--replace", help="Remove the rows of earlier imports of the same kind (phrases, searches or products)."),
]
Force = Annotated[
    bool, Option("--force", help="Let --replace go ahead even if the collection would lose over half of its phrases.")
]
New = Annotated[
    bool, Option("--new", help="Create the collection even if its name looks like a misspelling of an existing one.")
]
Format = Annotated[
    str | None,
    Option(
        help="The files' format: csv, tsv, json, jsonl, xml, parquet, xlsx, access-log or lines.  [default: from each "
        "file's start and extension]"
    ),
]
Encoding = Annotated[
    str, Option(help="The character encoding of text files. A byte order mark in a file overrides it.")
]
DecimalMark = Annotated[
    str | None,
    Option(
        metavar="MARK",
        help="The decimal mark, '.' or ','. Needed only if a number such as 1,234 could be read either way.",
    ),
]
Site = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="The address of your shop's home page. Needed to make product links if an export has no full URLs.",
    ),
]
Parameter = Annotated[
    str | None,
    Option(
        metavar="NAME", help="In an access log, the query parameter that has the search.  [default: q, s and others]"
    ),
]
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="The sheet to read, if a workbook has tables on several sheets.")
]


def period(start: str | None, end: str | None) -> Iterator[float | None]:
    """Parse the times of --from and --until, and yield each in seconds since 1970."""
    for option, given in (("--from", start), ("--until", end)):
        try:
            yield None if given is None else seconds_of(datetime.fromisoformat(given))
        except ValueError:
            raise ForetypeError(
                f"{option} takes a time such as 2030-11-29 or 2030-11-29T08:00+07:00, not {given!r}."
            ) from None


@contextmanager
def workspace(
    data: Path | None,
    collection: str | None,
    *,
    create: bool = False,
    any_collection: bool = False,
    first_rules: bool = False,
) -> Iterator["Workspace"]:
    """Open the workspace for the `--data` and `--collection` options, and save any changed safeguards in the store.

    By default the store and the collection must both exist. With `any_collection`, only the store must exist. With
    `create`, neither need exist. `first_rules` has the same effect as `create`, but only while no collection at all is
    published. It lets an owner add blocks before the first import.
    """
    from foretype.cli.bars import progress_for_terminal
    from foretype.common.processes import collect_garbage_seldom
    from foretype.operations import ledger
    from foretype.settings import load_settings
    from foretype.store import safeguards
    from foretype.store.sqlite import FILE_NAME
    from foretype.store.workspace import open_workspace

    collect_garbage_seldom()
    settings = load_settings(data=data, collection=collection)
    create |= first_rules and not settings.location().open().collections()
    if create and not settings.store and not (settings.data / FILE_NAME).exists():
        print(
            f"Starting a new store in {settings.data.absolute()}. To use another folder, give --data.", file=sys.stderr
        )
    with open_workspace(settings, progress_for_terminal(), create=create, any_collection=any_collection) as opened:
        who = f"{os.environ.get('SUDO_USER') or os.environ.get('USER') or os.getuid()} (command line)"
        has_changed, refusals = safeguards.remember(opened.store, settings, who)
        if has_changed:
            with suppress(UnreachableError):  # if this fails, `foretype serve` publishes the ledger when it starts
                ledger.publish(opened)
        for refusal in refusals:
            print(refusal, file=sys.stderr)
        yield replace(opened, who=who).up_to_date()
