from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foretype.cli import options
from foretype.cli.output import count, print_published
from foretype.errors import ForetypeError

if TYPE_CHECKING:
    from foretype.control.importing import Imported, ImportOptions
    from foretype.settings import Settings


def import_(
    files: Annotated[
        list[Path], typer.Argument(help="CSV, TSV, JSON, JSON Lines, Parquet, xlsx or lines; or gzipped.")
    ],
    kind: options.Kind = None,
    language: options.Language = None,
    column: options.Columns = None,
    replace: options.Replace = False,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    decimal: options.DecimalMark = None,
    date_format: options.DateFormat = None,
    sheet: options.Sheet = None,
    source: Annotated[
        str,
        typer.Option(metavar="NAME", help="For counted searches: a name, so that they add to other sources' counts."),
    ] = "",
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Read files, store them, and publish the result."""
    from foretype.control.importing import import_files

    chosen = import_options(
        language,
        column,
        decimal,
        date_format,
        kind=kind,
        source=source,
        replace=replace,
        format=format,
        encoding=encoding,
        sheet=sheet,
    )
    with options.workspace(data, collection, create=True) as workspace:
        print_summary(import_files(workspace, files, chosen), workspace.settings)


def import_options(
    language: str | None, column: list[str] | None, decimal: str | None, date_format: str | None, **rest: Any
) -> "ImportOptions":
    from foretype.control.importing import ImportOptions
    from foretype.text.languages import language_code

    columns = {}
    for pair in column or ():
        role, _, name = pair.partition("=")
        if not name:
            raise ForetypeError(f"--column takes ROLE=NAME, as in --column text=Keyword, not {pair!r}.")
        columns[role.strip().lower()] = name
    if decimal not in (None, ".", ","):
        raise ForetypeError(f"--decimal takes '.' or ',', not {decimal!r}.")
    if date_format and date_format not in ("dmy", "mdy", "ymd") and "%" not in date_format:
        raise ForetypeError(f"--date-format takes dmy, mdy, ymd, or a pattern such as %d.%m.%Y, not {date_format!r}.")
    try:
        return ImportOptions(
            language=language_code(language), columns=columns, decimal=decimal, date_format=date_format, **rest
        )
    except ValueError as error:
        raise ForetypeError(f"--language: {error}") from None


def print_summary(imported: "Imported", settings: "Settings") -> None:
    from foretype.learn.scoring import Standing
    from foretype.text import display

    for report in imported.reports:
        print(f"Read {count(report.used, 'row')} of {report.kind} from {report.path}.")
        print("  Columns: " + ", ".join(f"{role}={display(name)}" for role, name in report.columns.items()))
        if report.ignored:
            print(f"  Ignored: {display(', '.join(report.ignored))[:300]} (see --column)")
        for reason in report.reasons():
            print(f"  Skipped {reason}.")
        if report.out_of_stock:
            print(f"  Out of stock, and so not suggested: {report.out_of_stock:,}.")
    reasons = {
        Standing.UNDER_FLOOR: f"fewer than {settings.min_people} people searched for them, or they had fewer than "
        f"{settings.min_searches} searches that name nobody. If you vouch for a list, import it with --kind phrases",
        Standing.NO_RESULTS: "they usually have no results",
        Standing.WAITING: "they wait for `foretype approve`",
        Standing.REJECTED: "they were rejected",
        Standing.MERGED: "they count towards the same words with accents",
    }
    for standing, number in imported.built.held_back.most_common():
        print(f"Held back {count(number, 'searched phrase')}: {reasons[standing]}.")
    print_published(imported.built.manifest)
