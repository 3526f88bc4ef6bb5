"""The report of how many of a file's rows were imported, and why the others were skipped."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from foretype.store.imports import Kind

REMOVED = "the phrase has been removed, and only `foretype edit` adds it again"


@dataclass
class FileReport:
    """The outcome of reading one file: which columns were used, and how many rows were used or skipped."""

    path: Path | str  # a file that was downloaded is known by its address
    kind: Kind
    unit: str  # what messages call a row of this file: "line", "row" or "record"
    columns: dict[str, str]  # maps each role to the name of its column
    ignored: list[str]  # the names of the columns that have no role
    format: str | None = None  # such as "a Shopify export", if the file has a well-known format
    used: int = 0
    needs_site: bool = False  # whether the products have no links, but would have if --site were given
    ends_short: bool = False  # whether the last row has fewer cells than the header
    without_figure: int = 0  # how many products had a `sold` cell that was not a number, and so was read as 0
    # This maps a role to the number of its cells that held a spreadsheet error, such as #N/A, and were read as empty.
    emptied: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)  # the number of rows skipped for each reason
    left_empty: Counter[str] = field(default_factory=Counter)  # the number of unusable cells, such as prices, by reason
    first_rows: dict[str, int] = field(default_factory=dict)  # maps each reason to the first row that it applied to

    def skip(self, row: int, reason: str) -> None:
        self.skipped[reason] += 1
        self.first_rows.setdefault(reason, row)

    def leave_empty(self, row: int, reason: str) -> None:
        self.left_empty[reason] += 1
        self.first_rows.setdefault(reason, row)

    def reasons(self, counts: Counter[str] | None = None) -> list[str]:
        """Return a line such as "3 because the text is blank (first at line 7)" for each reason, commonest first.

        The reasons are those of `counts`, which is `skipped` by default.
        """
        return [
            f"{count:,} because {reason}"
            + (f" ({'first at ' * (count > 1)}{self.unit} {row:,})" if (row := self.first_rows.get(reason)) else "")
            for reason, count in (self.skipped if counts is None else counts).most_common()
        ]
