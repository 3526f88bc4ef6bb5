"""The `foretype block`, `foretype allow` and `foretype unblock` commands."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from foretype.cli import options
from foretype.cli.output import count, print_added, print_cautions, print_table
from foretype.errors import ForetypeError

if TYPE_CHECKING:
    from foretype.rules.rule import Mode, Rule

PREVIEWED = 20  # the maximum number of phrases that --preview lists

AnyRule = TypeVar("AnyRule", bound="Rule")
Term = Annotated[str | None, typer.Argument(help="A word, or several words in quotes. Give either a term or --file.")]
TermFile = Annotated[
    Path | None, typer.Option("--file", metavar="FILE", help="Read the terms from this text file, one on each line.")
]


def block(
    term: Term = None,
    file: TermFile = None,
    exact: Annotated[bool, typer.Option("--exact", help="Block only the phrase that is exactly this term.")] = False,
    contains: Annotated[
        bool, typer.Option("--contains", help='Match inside words too, so that "gun" blocks "shotguns".')
    ] = False,
    regex: Annotated[
        bool, typer.Option("--regex", help="Treat the term as a regular expression, in RE2's syntax.")
    ] = False,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show which phrases the block would remove, without saving it.")
    ] = False,
    everywhere: options.Everywhere = False,
    encoding: options.Encoding = "utf-8",
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Stop suggesting the phrases that contain a term.

    By default the term must match whole words: "gun" blocks "gun case", but not "gundam".
    """
    from foretype.operations import rules
    from foretype.reports import preview as previews
    from foretype.rules.rule import Block

    if exact + contains + regex > 1:
        raise ForetypeError("Give only one of --exact, --contains and --regex.")
    mode: Mode = "exact" if exact else "contains" if contains else "regex" if regex else "word"
    given = _rules(lambda text: Block(text, mode=mode), term, file, encoding)
    with options.workspace(data, collection, first_rules=not preview, any_collection=everywhere) as workspace:
        if not preview:
            print_added(new := rules.add(workspace, given, everywhere=everywhere), len(given))
            added = new[0].rule if len(given) == len(new) == 1 else None
            if isinstance(added, Block) and (removed := previews.removed_by(workspace, added)) is not None:
                such = f", such as {removed[0]!r}" if removed else ""
                hint = " It matches whole words: see --contains." * (mode == "word")
                print(f"It removes {count(len(removed), 'phrase')} from {workspace.collection}{such}.{hint}")
            return
        found = previews.preview(workspace, given, PREVIEWED, everywhere=everywhere)
    place = "all the collections" if everywhere else workspace.collection
    products = f" and {count(found.products, 'product')}" if found.products else ""
    print(f"It would remove {count(found.total, 'phrase')}{products} from {place}. Nothing was saved.")
    if found.removed:
        rows = zip(found.removed, found.causes, strict=True)
        cells = [(text, f"{score:.6g}", cause.term, cause.collection) for (text, score), cause in rows]
        print_table(["phrase", "score", "term", "collection"], cells)


def allow(
    term: Term = None,
    file: TermFile = None,
    everywhere: options.Everywhere = False,
    encoding: options.Encoding = "utf-8",
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Let some words be suggested although a block matches them.

    A block is ignored where the text that it matches is inside the allowed words. For example, allowing "glue gun" lets
    "glue gun sticks" be suggested although "gun" is blocked.
    """
    from foretype.operations import rules
    from foretype.rules.rule import Allow

    given = _rules(Allow, term, file, encoding)
    with options.workspace(data, collection, first_rules=True, any_collection=everywhere) as workspace:
        print_added(rules.add(workspace, given, everywhere=everywhere), len(given))


def unblock(
    term: Term = None,
    file: TermFile = None,
    everywhere: options.Everywhere = False,
    encoding: options.Encoding = "utf-8",
    data: options.Data = None,
    collection: options.Collection = None,
) -> None:
    """Remove the blocks on a term, however they match it.

    A block that applies to every collection is removed only if you give --all-collections.
    """
    from foretype.operations import rules
    from foretype.rules.rule import EVERY_COLLECTION, Block
    from foretype.text import identity

    given = {text for _, text in _terms(term, file, encoding)}
    terms = set(map(identity, given))

    def is_on_term(rule: "Rule") -> bool:
        return isinstance(rule, Block) and (
            rule.text in given if rule.mode == "regex" else identity(rule.text) in terms
        )

    with options.workspace(data, collection, any_collection=everywhere) as workspace:
        gone = rules.remove(
            workspace, lambda rule: is_on_term(rule) and (everywhere or rule.collection != EVERY_COLLECTION)
        )
        still = any(map(is_on_term, rules.listed(workspace)))
    print_cautions(gone)
    advice = "It is blocked in every collection: give --all-collections to lift that." if still else ""
    if not gone:
        raise ForetypeError(advice or "No block is on that term. `foretype rules` lists them.")
    print(f"Removed {count(len(gone), 'block')}. {advice}".strip())


def _rules(make: Callable[[str], AnyRule], term: str | None, file: Path | None, encoding: str) -> list[AnyRule]:
    """Make a rule from each term, and validate it. If a term in a file is invalid, the error gives its line number."""
    from foretype.rules.checks import checked

    found = []
    for line, text in _terms(term, file, encoding):
        try:
            found.append(checked(make(text)))
        except ForetypeError as error:
            raise ForetypeError(f"{file}, line {line:,}: {error}" if line else str(error)) from None
    return found


def _terms(term: str | None, file: Path | None, encoding: str) -> list[tuple[int, str]]:
    """Return each term with its line number in the file. A term from the command line has the number 0."""
    from foretype.ingest.files.terms import read_terms

    if (term is None) == (file is None):
        raise ForetypeError("Give either a term or --file.")
    return read_terms(file, encoding) if file else [(0, term or "")]
