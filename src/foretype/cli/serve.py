"""The `foretype serve` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from foretype.cli import options
from foretype.cli.import_ import print_summary
from foretype.errors import ForetypeError, is_disk_full

if TYPE_CHECKING:
    from foretype.ingest.files.options import ImportOptions
    from foretype.settings import Settings


def serve(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files to import before serving. They are skipped if they have not changed since they were imported."
        ),
    ] = None,
    host: options.Host = None,
    port: options.Port = None,
    admin_port: options.AdminPort = None,
    workers: Annotated[
        int | None, typer.Option(help="The number of processes that answer keystrokes.  [default: 1]")
    ] = None,
    only: Annotated[
        Literal["read", "control"] | None,
        typer.Option(
            help="Run only one half of the server. 'read' runs the public port, and needs no store. 'control' "
            "runs the rest: the control loop, the admin port and any Kafka consumer."
        ),
    ] = None,
    index: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Keep a prefix index in the Redis server at this redis:// URL, and answer keystrokes from it.",
        ),
    ] = None,
    shard: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Serve shard N, counting from 0, to the other readers. This implies --only read."
        ),
    ] = None,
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
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Run the server, after importing any files that are given.

    The server answers keystrokes and learns from events until it is stopped.
    """
    from foretype import hosting
    from foretype.cli import servers
    from foretype.ingest.files.options import import_options
    from foretype.settings import load_settings

    settings = load_settings(
        data=data,
        collection=collection,
        host=host,
        port=port,
        admin_port=admin_port,
        workers=workers,
        index=index,
        shard=shard,
    )
    chosen = import_options(
        language,
        column,
        decimal,
        date_format,
        kind=kind,
        replace=replace,
        force=force,
        new=new,
        format=format,
        encoding=encoding,
        sheet=sheet,
        site=site,
        parameter=parameter,
    )
    if settings.shard is not None and only != "control":
        only = "read"
        if not settings.shard_url or settings.index:
            raise ForetypeError(
                "--shard needs the setting shard_url, to find the other shards, and can't go with --index."
            )
    if only == "read" and files:
        raise ForetypeError("--only read opens no store, so it can't import. Run `foretype import` first.")
    hosting.check_extras(settings)
    services = servers.claim_ports(settings, only)
    if only != "read":
        _prepare(settings, files or [], chosen)
    servers.run(settings, services)


def _prepare(settings: "Settings", files: list[Path], chosen: "ImportOptions") -> None:
    """Import the files, finish any interrupted work, and bring the published files up to date.

    If the disk is full but a collection is already published, print a warning and return, so that the server starts.
    """
    from foretype.operations import erasure, importing, keys, ledger, repair

    try:
        with options.workspace(settings.data, settings.collection, create=True) as workspace:
            if files and (imported := importing.import_at_start(workspace, files, chosen)):
                print_summary(imported, workspace.settings)
            elif files:
                print("The files have not changed since they were imported. `foretype import` reads them again.")
            erasure.finish(workspace)
            repair.catch_up(workspace)
            keys.publish(workspace)
            ledger.publish(workspace)
    except (ForetypeError, OSError) as error:
        if not (is_disk_full(error) and settings.location().open().collections()):
            raise
        cause = error if isinstance(error, ForetypeError) else f"{error.strerror}."
        print(f"Serving what is published, but nothing can be stored until the disk has room. {cause}", file=sys.stderr)
