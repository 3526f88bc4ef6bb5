"""Registers every command with Typer, in the order in which `foretype --help` lists them."""

from typing import Annotated

import typer

from foretype.cli import (
    approve,
    audit,
    backup,
    block,
    build,
    collections,
    demo,
    edit,
    erase,
    eval,
    explain,
    export,
    feeds,
    import_,
    keys,
    move,
    promote,
    rewrite,
    rollback,
    rules,
    serve,
    snapshots,
    status,
    suggest,
    verify,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for command in (
    demo.demo,
    serve.serve,
    import_.import_,
    feeds.feeds,
    suggest.suggest,
    explain.explain,
    status.status,
    block.block,
    block.allow,
    block.unblock,
    promote.pin,
    promote.boost,
    promote.spell,
    promote.apart,
    rewrite.synonym,
    rewrite.redirect,
    rules.rules,
    edit.edit,
    erase.remove,
    erase.forget,
    collections.collections,
    approve.approve,
    keys.keys,
    eval.eval_,
    build.build,
    snapshots.snapshots,
    rollback.rollback,
    verify.verify,
    export.export,
    audit.audit,
    backup.backup,
    backup.restore,
    move.move,
):
    app.command(command.__name__.rstrip("_"))(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"foretype {version('foretype')}")
        raise typer.Exit


@app.callback()
def _foretype(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Self-hosted search autocomplete. Start with `foretype demo`, or `foretype serve phrases.csv`."""
