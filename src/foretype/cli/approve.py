"""The `foretype approve` command."""

from typing import Annotated

import typer

from foretype.cli import options
from foretype.cli.output import count, print_table, print_warnings


def approve(
    phrases: Annotated[
        list[str] | None,
        typer.Argument(help="The phrases to approve or reject. Leave them out to list the phrases that are waiting."),
    ] = None,
    reject: Annotated[
        bool,
        typer.Option(
            "--reject",
            help="Reject the phrases instead of approving them. A rejected search is never shown, unless you "
            "import it as a phrase.",
        ),
    ] = False,
    every: Annotated[bool, typer.Option("--all", help="Approve, or reject, every phrase that is waiting.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The maximum number of waiting phrases to list.")] = 200,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """List, approve or reject the phrases that wait for review.

    A phrase waits if the policy classifier has flagged it. A search that has passed the privacy floor waits if it looks
    like personal data, a link or markup, or if only browsers sent it and no trusted phrase or product vouches for it.
    """
    from foretype.operations import review
    from foretype.text import identity

    with options.workspace(data, collection) as workspace:
        waiting = review.waiting(workspace)
        chosen = [*(phrases or ()), *(each.text for each in waiting if every)]
        if chosen:
            cautions = review.decide(workspace, chosen, approved=not reject)
            print(f"{'Rejected' if reject else 'Approved'} {count(len(chosen), 'phrase')}.")
            for text in set(map(identity, chosen)) - {identity(each.text) for each in waiting}:
                print(f"{text!r} was not waiting. Your verdict is saved, and applies if it comes up for review later.")
            print_warnings(cautions)
        elif waiting:
            print_table(["phrase", "why"], [(each.text, each.reason) for each in waiting[:limit]])
            if waiting[limit:]:
                print(f"{len(waiting) - limit:,} more are waiting: see --limit.")
        else:
            print("Nothing is waiting for review.")
