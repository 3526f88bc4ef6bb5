"""Messages and tables that several commands print."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foretype.building.snapshots import Built
    from foretype.operations.rules import Changed


MAX_CAUTIONS = 10
OLD_BACKUPS = "Backups that were taken earlier, and your own files and logs, are yours to delete."


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, such as "1 phrase" or "1,200 phrases"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def print_published(built: "Built") -> None:
    """Print which snapshot is served after a build. If that is not the new snapshot, say why."""
    if built.warning:
        print(built.warning, file=sys.stderr)
    manifest = built.manifest
    newest = manifest.snapshots[-1]
    if manifest.held:
        print(
            f"Built snapshot {newest.version}, but a rollback holds snapshot {manifest.base} in service. "
            "Run `foretype build` to serve the latest."
        )
    elif manifest.withheld:
        from foretype.building.pending import withheld_advice

        print(withheld_advice(manifest.withheld))
    elif built.changed is not None:
        print(f"Published {count(built.changed, 'new or changed phrase')}, on top of snapshot {newest.version}.")
    elif not built.is_new:
        print(f"Snapshot {newest.version} is served, and no new one was built.")
    else:
        shards = f", in a head and {len(newest.shards)} shards" if newest.shards else ""
        print(f"Published snapshot {newest.version}: {count(newest.phrases, 'phrase')}{shards}.")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Widths are measured in terminal cells, because a CJK character takes two."""
    from rich.cells import cell_len

    table = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )


def print_added(new: "Sequence[Changed]", given: int) -> None:
    """Print which rules were added. `given` is the number of rules that were asked for, including duplicates."""
    from foretype.rules.wording import describe

    if given == 1:
        print(f"Added rule {new[0].rule.id}: {describe(new[0].rule)}." if new else "That rule is in force already.")
    else:
        print(f"Added {count(len(new), 'rule')}; skipped {count(given - len(new), 'duplicate')}.")
    print_cautions(new)


def print_cautions(changed: "Sequence[Changed]") -> None:
    print_warnings(caution for each in changed for caution in each.cautions)


def print_warnings(given: Iterable[str]) -> None:
    cautions = list(dict.fromkeys(given))
    for caution in cautions[:MAX_CAUTIONS]:
        print(caution, file=sys.stderr)
    if more := cautions[MAX_CAUTIONS:]:
        print(f"And {count(len(more), 'more caution')}.", file=sys.stderr)
