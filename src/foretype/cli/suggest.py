"""The `foretype suggest` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from foretype.cli import options
from foretype.cli.output import print_table
from foretype.errors import DamagedIndexError, ForetypeError

if TYPE_CHECKING:
    from foretype.suggest.request import Result


def suggest(
    text: Annotated[str, typer.Argument(help="What a visitor has typed so far. Give '' for the empty search box.")],
    limit: Annotated[int, typer.Option(min=1, help="The maximum number of suggestions to show.")] = 10,
    category: Annotated[str | None, typer.Option(help="Suggest only what is in this category.")] = None,
    products: Annotated[int, typer.Option(min=0, max=1000, help="The maximum number of products to show.")] = 0,
    scoped: Annotated[
        int, typer.Option(min=0, max=1000, help="The maximum number of rows such as 'desk lamp in Lighting' to show.")
    ] = 0,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Print the JSON that /api/v1/suggest returns, with each suggestion's score added."),
    ] = False,
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Show the suggestions for some typed text."""
    from foretype.public.scores import detailed_with_scores
    from foretype.repository.follower import open_served
    from foretype.settings import load_settings
    from foretype.shards.opening import suggester_for
    from foretype.suggest.request import Request

    settings = load_settings(data=data, collection=collection)
    repository = settings.location().open()
    try:
        served = open_served(repository, settings.collection)
    except DamagedIndexError as error:
        raise ForetypeError(f"{error} Run `foretype build` to replace it.") from None
    if served is None:
        others = repository.collections()
        advice = f"Give --collection one of: {', '.join(others)}." if others else "Run `foretype import FILE`."
        place = settings.repository or settings.data
        raise ForetypeError(f"Nothing is published for collection {settings.collection!r} in {place}. {advice}")

    request = Request(text, limit, category, products=products, scoped=scoped)
    result = suggester_for(served, settings.min_chars).suggest(request)
    if as_json:
        typer.echo(detailed_with_scores(request, result))
    else:
        _print(result, wants_products=products > 0)


def _print(result: "Result", *, wants_products: bool) -> None:
    if found := result.suggestions:
        rows = [(s.text, s.match, f"{round(s.score, 4):.12g}", s.source + ", trending" * s.trending) for s in found]
        print_table(["suggestion", "match", "score", "source"], rows)
    else:
        typer.echo("No suggestions.", err=True)
    if result.scoped:
        print()
        print_table(["suggestion", "in the category"], [(each.text, each.category) for each in result.scoped])
    if result.products:
        print()
        priced = [
            (p.id, p.title, f"{p.price} {p.currency or ''}" if p.price else "", p.was or "") for p in result.products
        ]
        print_table(["product", "title", "price", "was"], priced)
    elif wants_products:
        typer.echo("No products.", err=True)
    if result.redirect:
        print(f"\nSubmitting this search goes to {result.redirect}")
