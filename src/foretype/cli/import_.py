from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foretype.cli import options
from foretype.cli.output import count, print_published
from foretype.errors import ForetypeError

if TYPE_CHECKING:
    from foretype.control.importing import Imported, ImportOptions


def import_(
    files: Annotated[
        list[Path], typer.Argument(help="CSV, TSV, JSON, JSON Lines, Parquet, xlsx or lines; or gzipped.")
    ],
    language: options.Language = None,
    column: options.Columns = None,
    replace: options.Replace = False,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    decimal: options.DecimalMark = None,
    sheet: options.Sheet = None,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Read files, store them, and publish the result."""
    from foretype.control.importing import import_files

    chosen = import_options(language, column, decimal, replace=replace, format=format, encoding=encoding, sheet=sheet)
    with options.workspace(data, collection, create=True) as workspace:
        print_summary(import_files(workspace, files, chosen))


def import_options(language: str | None, column: list[str] | None, decimal: str | None, **rest: Any) -> "ImportOptions":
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
    try:
        return ImportOptions(language=language_code(language), columns=columns, decimal=decimal, **rest)
    except ValueError as error:
        raise ForetypeError(f"--language: {error}") from None


def print_summary(imported: "Imported") -> None:
    from foretype.text import display

    for report in imported.reports:
        print(f"Read {count(report.used, 'row')} of phrases from {report.path}.")
        print("  Columns: " + ", ".join(f"{role}={display(name)}" for role, name in report.columns.items()))
        if report.ignored:
            print(f"  Ignored: {display(', '.join(report.ignored))[:300]} (see --column)")
        for reason in report.reasons():
            print(f"  Skipped {reason}.")
    print_published(imported.manifest)
