"""Lines that several commands print."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foretype.publish.manifest import Manifest


def count(number: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def print_published(manifest: "Manifest") -> None:
    newest = manifest.snapshots[-1]
    if manifest.held:
        print(
            f"Built snapshot {newest.version}, but a rollback holds snapshot {manifest.base} in service. "
            "Run `foretype build` to serve the latest."
        )
    else:
        print(f"Published snapshot {newest.version}: {count(newest.phrases, 'phrase')}.")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    table = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )
