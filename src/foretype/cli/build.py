"""The `foretype build` command."""

from typing import Annotated

import typer

from foretype.cli import options
from foretype.cli.import_ import print_summary
from foretype.cli.output import print_published
from foretype.common import extras
from foretype.errors import ForetypeError


def build(
    logs: Annotated[
        list[str] | None,
        typer.Argument(help="The folders or s3:// prefixes that hold the search logs. Only with --spark."),
    ] = None,
    spark: Annotated[
        bool, typer.Option("--spark", help="Build on Apache Spark, reading the raw search logs that you name.")
    ] = False,
    from_store: Annotated[
        bool,
        typer.Option(
            "--from-store",
            help="Replace a snapshot that was built on Spark with one built from the store alone, without the "
            "logs that Spark read.",
        ),
    ] = False,
    shards: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=1000,
            help="The number of shards: 1 turns sharding off, and 0 chooses automatically. Later builds use the "
            "same choice.",
        ),
    ] = None,
    language: options.Language = None,
    column: options.Columns = None,
    format: options.Format = None,
    date_format: options.DateFormat = None,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Build a new snapshot and serve it.

    The snapshot is built from the store or, with --spark, from raw search logs. It is served even if a rollback holds
    an earlier snapshot.
    """
    from foretype.building import base
    from foretype.ingest.files.options import import_options
    from foretype.operations import importing

    if not spark:
        if logs or language or column or format or date_format:
            raise ForetypeError(
                "Logs, and the options to read them, go with --spark. Without it, run `foretype import`."
            )
        with options.workspace(data, collection) as workspace:
            print_published(base.build_now(workspace, from_store=from_store, shards=shards))
        return
    if not logs or from_store:
        raise ForetypeError("--spark takes a folder, or an s3:// prefix, of logs, and can't go with --from-store.")
    extras.require("pyspark", "spark", "--spark")
    from foretype.building.spark import job

    chosen = import_options(language, column, None, date_format, format=format)
    with options.workspace(data, collection, create=True) as workspace:
        report, built = job.build(workspace, logs, chosen, shards)
        print_summary(importing.Imported([report], built), workspace.settings)
