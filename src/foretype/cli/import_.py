"""The `foretype import` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from foretype.cli import options
from foretype.cli.output import count, print_published

if TYPE_CHECKING:
    from foretype.operations.importing import Imported
    from foretype.settings import Settings


def import_(
    files: Annotated[
        list[str],
        typer.Argument(
            help="The files to import, each by its path or its http or https address: your platform's export or feed, "
            "an access log, CSV, TSV, JSON, JSON Lines, Parquet, a workbook such as .xlsx, or text with one phrase on "
            "each line. Any of them may be gzipped."
        ),
    ],
    kind: options.Kind = None,
    language: options.Language = None,
    column: options.Columns = None,
    replace: options.Replace = False,
    force: options.Force = False,
    new: options.New = False,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    decimal: options.DecimalMark = None,
    date_format: options.DateFormat = None,
    sheet: options.Sheet = None,
    site: options.Site = None,
    parameter: options.Parameter = None,
    source: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="A name for the place that these searches came from, such as web or app. Counts from different "
            "named sources add up. Otherwise, when two files count the same phrase on the same day, only "
            "the greater count is used.",
        ),
    ] = "",
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Import phrases, search logs or products from files.

    The rows are stored, and then published. `foretype rollback` undoes the import.
    """
    from foretype.ingest.files.options import import_options
    from foretype.operations.importing import import_from

    chosen = import_options(
        language,
        column,
        decimal,
        date_format,
        kind=kind,
        source=source,
        replace=replace,
        force=force,
        new=new,
        format=format,
        encoding=encoding,
        sheet=sheet,
        site=site,
        parameter=parameter,
    )
    with options.workspace(data, collection, create=True) as workspace:
        print_summary(import_from(workspace, files, chosen), workspace.settings)


def print_summary(imported: "Imported", settings: "Settings") -> None:
    """Print what was read from each file, why any phrases were held back, and what was published."""
    from foretype.learn.scoring import Standing
    from foretype.text import display

    if imported.beside:
        print(f"Started a new collection, {settings.collection}, beside: {', '.join(imported.beside)}.")
    for report in imported.reports:
        print(f"Read {count(report.used, 'row')} of {report.kind} from {report.path}.")
        if report.format:
            print(f"  Recognised as {report.format}.")
        print("  Columns: " + ", ".join(f"{role}={display(name)}" for role, name in report.columns.items()))
        if report.ignored:
            print(f"  Ignored: {display(', '.join(report.ignored))[:300]} (see --column)")
        for reason in report.reasons():
            print(f"  Skipped {reason}.")
        for reason in report.reasons(report.left_empty):
            print(f"  Left empty: {reason}.")
        if report.without_figure:
            print(f"  Taken as 0, because sold is not a number: {report.without_figure:,}.")
        for role, cells in report.emptied.items():
            print(f"  Taken as empty, because the {role} is a spreadsheet error, such as #N/A: {cells:,}.")
        if report.needs_site:
            print("  The products have no links. To make them, give --site with the address of your shop's home page.")
    if products := imported.products:
        kept = f"{products.listed:,} of {count(products.total, 'product')}"
        print(f"Kept {kept}, counting a product and its variants as one.")
        if products.out_of_stock:
            print(f"  Out of stock, and so not suggested: {products.out_of_stock:,}.")
        for reason, number in products.hidden.items():
            print(f"  Hidden, and so not suggested: {number:,}, because {display(reason)}.")
    is_raw_log = any(report.columns.keys() & {"user", "session", "time"} for report in imported.reports)
    advice = "" if is_raw_log else ". If you vouch for every line, import it with --kind phrases"
    reasons = {
        Standing.UNDER_FLOOR: f"fewer than {settings.min_people} people searched for them, or they had fewer than "
        f"{settings.min_searches} searches with no user id{advice}",
        Standing.NO_RESULTS: "they usually have no results",
        Standing.WAITING: "they wait for `foretype approve`",
        Standing.DOUBTFUL: "they look like personal data, links or markup, and wait for `foretype approve`",
        Standing.BLOCKED: "a rule blocks them",
        Standing.REJECTED: "they were rejected",
        Standing.MERGED: "they count towards the same words with accents",
    }
    for standing, number in imported.built.held_back.most_common():
        print(f"Held back {count(number, 'phrase')}: {reasons[standing]}.")
    print_published(imported.built)
