"""Opening a file of any supported format as a table: a header, and rows that carry their line or row numbers."""

from pathlib import Path

from foretype.errors import ForetypeError
from foretype.ingest.files.tables import access_log, contents, delimited, json, lists, parquet, workbook, xml
from foretype.ingest.files.tables.table import MAX_PADDING, Cell, ReadOptions, SparseRow, Table, UnreadableError

__all__ = ["FORMATS", "MAX_PADDING", "Cell", "ReadOptions", "SparseRow", "Table", "UnreadableError", "open_table"]

_BINARY = {"parquet": parquet.open_parquet, **dict.fromkeys(("xlsx", "xlsm", "xls", "ods"), workbook.open_workbook)}
_OPENERS = {
    "csv": delimited.open_delimited,
    "tsv": delimited.open_delimited,
    "lines": lists.open_lines,
    "json": json.open_json,
    "jsonl": json.open_json,
    "ndjson": json.open_json,
    "xml": xml.open_xml,
    "access-log": access_log.open_access_log,
    **_BINARY,
}
FORMATS = frozenset(_OPENERS)


def open_table(path: Path, options: ReadOptions) -> Table:
    """Open a file with the parser for `options.format`, or else for how the file starts, or else for its extension."""
    if not path.is_file():
        problem = "does not exist" if not path.exists() else "is a folder" if path.is_dir() else "is not a plain file"
        raise ForetypeError(f"{path} {problem}. Give the path of a file.")
    if options.format and options.format not in _OPENERS:
        raise ForetypeError(f"--format can't be {options.format!r}. Use one of: {', '.join(_OPENERS)}.")
    format = options.format or Path(path.name.lower().removesuffix(".gz")).suffix.lstrip(".")
    if not options.format and format not in _BINARY:
        format = contents.format_of(path, is_known=format in _OPENERS) or format
    return _OPENERS.get(format, lists.open_text)(path, options)
