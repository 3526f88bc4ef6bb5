from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from foretype.cli import options
from foretype.cli.import_ import import_options, print_summary
from foretype.errors import ForetypeError

if TYPE_CHECKING:
    from foretype.control.importing import ImportOptions
    from foretype.settings import Settings


def serve(
    files: Annotated[list[Path] | None, typer.Argument(help="Files to import first.")] = None,
    host: options.Host = None,
    port: options.Port = None,
    workers: Annotated[int | None, typer.Option(help="Processes that answer keystrokes.  [default: 1]")] = None,
    only: Annotated[Literal["read"] | None, typer.Option(help="read: answer keystrokes, and open no store.")] = None,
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
    """Import any files, then answer keystrokes over HTTP until stopped."""
    from foretype.public.server import check_port
    from foretype.settings import load_settings

    settings = load_settings(data=data, collection=collection, host=host, port=port, workers=workers)
    chosen = import_options(language, column, decimal, replace=replace, format=format, encoding=encoding, sheet=sheet)
    if only == "read" and files:
        raise ForetypeError("--only read opens no store, so it can't import. Run `foretype import` first.")
    check_port(settings.host, settings.port)
    if only != "read":
        prepare(settings, files or [], chosen)
    run(settings)


def prepare(settings: "Settings", files: list[Path], chosen: "ImportOptions") -> None:
    from foretype.cli.bars import progress_for_terminal
    from foretype.control import importing, snapshots
    from foretype.control.workspace import open_workspace

    with open_workspace(settings, progress_for_terminal(), create=True) as workspace:
        if files and importing.already_imported(workspace, files, chosen):
            print("The files have not changed since they were imported.")
        elif files:
            print_summary(importing.import_files(workspace, files, chosen))
        snapshots.catch_up(workspace)


def run(settings: "Settings", greeting: str = "") -> None:
    import socket
    import threading
    import time
    from dataclasses import fields
    from functools import partial

    from foretype.public import server
    from foretype.public.app import PublicApp
    from foretype.public.options import Options

    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)

    def announce() -> None:
        while True:
            try:
                socket.create_connection((host, settings.port)).close()
                break
            except OSError:
                time.sleep(0.05)
        address = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}/"
        print(f"Type at {address}\nSuggestions: {address}api/v1/autocomplete?q=\n{greeting}Ctrl+C stops.", flush=True)

    threading.Thread(target=announce, daemon=True).start()
    public = Options(**{field.name: getattr(settings, field.name) for field in fields(Options)})
    server.run(partial(PublicApp, public), settings.host, settings.port, settings.workers)
