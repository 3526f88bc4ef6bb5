"""The `foretype eval` command."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from foretype.cli import options
from foretype.cli.output import print_table


def eval_(
    logs: Annotated[
        list[Path],
        typer.Argument(metavar="LOG...", help="The search logs to replay. They must have a column of times."),
    ],
    test_from: Annotated[
        datetime | None,
        typer.Option(
            "--from",
            formats=["%Y-%m-%d"],
            metavar="DATE",
            help="The first day to test, as YYYY-MM-DD.  [default: test the last fifth of the log's days]",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML report, with charts, to this file.")
    ] = None,
    language: options.Language = None,
    column: options.Columns = None,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    decimal: options.DecimalMark = None,
    date_format: options.DateFormat = None,
    sheet: options.Sheet = None,
    parameter: options.Parameter = None,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Measure the quality of suggestions on a search log.

    The log's last days are used as the test. Each search from those days is replayed letter by letter, against an index
    that has learnt only from earlier days. The report compares Foretype with plain counting, which ranks prefix matches
    by their all-time number of searches. Nothing is stored.
    """
    from msgspec import json

    from foretype.cli.bars import progress_for_terminal
    from foretype.ingest.files.options import import_options
    from foretype.reports import evaluation_report as report
    from foretype.reports.evaluation import evaluate
    from foretype.settings import load_settings

    chosen = import_options(
        language, column, decimal, date_format, format=format, encoding=encoding, sheet=sheet, parameter=parameter
    )
    settings = load_settings(data=data, collection=collection)
    found = evaluate(logs, chosen, test_from.date() if test_from else None, settings, progress_for_terminal())
    if html:
        html.write_text(report.page(found, ", ".join(log.name for log in logs)), encoding="utf-8", errors="replace")
    if as_json:
        typer.echo(json.encode(found))
        return
    print(f"Tested {found.tested:,} of {found.searches:,} searches, {found.first_test_day} to {found.last_test_day}.\n")
    print_table(["", *report.NAMES.values()], report.summary(found))
    print("\nBy characters typed, with plain counting in brackets:")
    ours, plain = (result.by_length for result in found.results.values())
    print_table(
        ["typed", "MRR@10", "success@10", "empty"],
        [
            (
                report.length_label(length),
                f"{each.mrr:.3f} ({plain[length].mrr:.3f})",
                f"{each.success:.1%} ({plain[length].success:.1%})",
                f"{each.empty:.1%} ({plain[length].empty:.1%})",
            )
            for length, each in ours.items()
        ],
    )
