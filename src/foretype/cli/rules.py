"""The `foretype rules` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foretype.cli import options
from foretype.cli.output import count, print_cautions, print_table
from foretype.errors import ForetypeError

if TYPE_CHECKING:
    from foretype.operations.rule_files import Applied


def rules(
    remove: Annotated[
        list[int] | None,
        typer.Option(metavar="ID", help="Remove the rule that has this id. Repeat the option to remove several."),
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the rules to this TOML file, to keep them in git.")
    ] = None,
    apply: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Add the rules in this TOML file, and remove the collection's other rules."),
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show what --apply would change, and save nothing.")
    ] = False,
    everywhere: Annotated[
        bool, typer.Option("--all-collections", help="Let --apply also remove rules that are for every collection.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the rules as JSON.")] = False,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """List, remove, export or apply the rules that apply to a collection.

    A rule is a block, allow, pin, boost, spelling, synonym or redirect, or keeps variants apart.
    """
    from msgspec import json

    from foretype.common.data_folder import check_not_ours
    from foretype.common.files import replacing
    from foretype.operations import rule_files, rules
    from foretype.rules import document
    from foretype.rules.wording import describe

    if sum(map(bool, (remove, export, apply, as_json))) > 1 or ((preview or everywhere) and not apply):
        raise ForetypeError(
            "Give only one of --remove, --export, --apply and --json. --preview and --all-collections go with --apply."
        )
    if apply:
        content = apply.read_bytes()
        with options.workspace(data, collection, first_rules=not preview) as workspace:
            _print_applied(
                rule_files.apply(workspace, content, str(apply), preview=preview, everywhere=everywhere), preview
            )
        return
    with options.workspace(data, collection, any_collection=not (collection or export)) as workspace:
        listed = rules.listed(workspace)
        if unknown := set(remove or ()) - {rule.id for rule in listed}:
            raise ForetypeError(f"There is no rule {min(unknown)} for this collection. `foretype rules` lists them.")
        if remove:
            for each in (gone := rules.remove(workspace, lambda rule: rule.id in remove)):
                print(f"Removed rule {each.rule.id}: {describe(each.rule)}.")
            print_cautions(gone)
        elif export:
            check_not_ours(workspace.settings.data, export)
            current = [rule for rule in listed if not document.has_ended(rule)]
            with replacing(export) as file:
                file.write(document.written(current).encode())
            print(f"Wrote {count(len(current), 'rule')} to {export}.")
        elif as_json:
            typer.echo(json.encode(listed))
        else:
            print_table(["id", "rule"], [(rule.id, describe(rule)) for rule in listed])


def _print_applied(done: "Applied", is_preview: bool) -> None:
    from foretype.rules.wording import describe

    for sign, changed in (("-", done.removed), ("+", done.added)):
        for each in changed:
            print(f"{sign} {describe(each.rule)}")
    added, removed = count(len(done.added), "rule"), f"{len(done.removed):,}"
    if not (done.added or done.removed):
        print("The rules are as the file has them. Nothing was changed.")
    elif is_preview:
        print(f"It would add or change {added}, and remove {removed}. Nothing was saved.")
    else:
        print(f"Added or changed {added}, and removed {removed}.")
    for rule in done.ended:
        print(f"Skipped, because it has ended: {describe(rule)}.")
    if done.kept:
        print(f"The file lacks {count(len(done.kept), 'rule')} for every collection. See --all-collections.")
    print_cautions([*done.removed, *done.added])
