"""Refuse what stands where a path belongs and is no file of rows: a URL, a database, or a table with a log."""

import os
import re
from pathlib import Path

from groupaudit.errors import AuditError
from groupaudit.formats import TABLE_EXTENSIONS, extension

_URL = re.compile(r"(?:jdbc:)?([a-z][a-z0-9+]+)://", re.IGNORECASE)
_DATABASE_SCHEMES = ("postgres", "mysql", "mariadb", "sqlite", "duckdb", "mssql", "oracle", "mongodb", "snowflake")
_DATABASE_MARKS = {"SQLite": re.compile(rb"SQLite format 3\0"), "DuckDB": re.compile(rb".{8}DUCK.\0\0", re.DOTALL)}
_MARK_BYTES = 16
_EXPORT = "Export the table or a query as CSV or Parquet, and pass that file, or pipe the CSV to `groupaudit check -`."
_LOGS = {
    "_delta_log/": ("a Delta table", "DeltaTable(path).to_pyarrow_table()"),
    ".hoodie/": ("a Hudi table", "its query engine"),
    "metadata/[v0-9]*.metadata.json*": ("an Iceberg table", "table.scan().to_arrow()"),
}
"""For the pattern of each log's path, the kind of table that keeps it, and how that is loaded."""


def refuse_url(text: str) -> None:
    """Only the scheme is repeated, since the rest of a URL may hold a password or a token."""
    url = _URL.match(text)
    if not url or os.path.exists(text):
        return
    if url[1].lower().startswith(_DATABASE_SCHEMES):
        raise AuditError(f"{url[0]}... is the address of a database, and only local files are read", _EXPORT)
    raise AuditError(
        f"{url[0]}... is a URL, and only local files are read",
        "Download it and pass its path, or pipe one table to `groupaudit check -`.",
    )


def refuse_database(path: str) -> None:
    if extension(path) in TABLE_EXTENSIONS or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return
    with open(path, "rb") as file:
        opening = file.read(_MARK_BYTES)
    for engine, mark in _DATABASE_MARKS.items():
        if mark.match(opening):
            raise AuditError(f"{path} is a {engine} database, not a file of rows", _EXPORT)


def refuse_part_of_logged_table(folder: str) -> None:
    """Look for a log in a folder, and in those above it of which it is a partition or the `data` folder."""
    start = Path(os.path.abspath(folder))
    for here in (start, *start.parents):
        for log, (kind, how_to_load) in _LOGS.items():
            if any(here.glob(log)):
                raise AuditError(
                    f"{folder} holds the files of {kind}, "
                    "whose log says which of them count, and which rows were deleted",
                    f"Load the table, as with {how_to_load}, and pass that in Python or save it as one Parquet file.",
                )
        if "=" not in here.name and here.name != "data":
            return
