"""List folders, and refuse a location that is no file of rows: a URL, or a table with a log."""

import json
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from groupaudit.errors import AuditError
from groupaudit.formats.readers import unreadable
from groupaudit.model.names import Strings

_URL = re.compile(r"(?:jdbc:)?([a-z][a-z0-9+]+)://", re.IGNORECASE)
_LOGS = {
    "_delta_log/": ("a Delta table", "DeltaTable(path).to_pyarrow_table()"),
    ".hoodie/": ("a Hudi table", "its query engine"),
    "metadata/[v0-9]*.metadata.json*": ("an Iceberg table", "table.scan().to_arrow()"),
}
"""For the pattern of each log's path, the kind of table that keeps it, and how that is loaded."""


def refuse_url(text: str) -> None:
    """Only the scheme is repeated, since the rest of a URL may hold a password or a token."""
    url = _URL.match(text)
    if url and not os.path.exists(text):
        raise AuditError(
            f"{url[0]}... is a URL or the address of a database, and only local files are read",
            "Download or export it and pass its path, or pipe one table to `groupaudit check -`.",
        )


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


_LOG_FOLDERS = {"_delta_log", "metadata", ".hoodie"}
_HIDDEN = (".", "~$")


def walk(
    folder: str, *, skipped: Collection[str], above: Strings = ()
) -> Iterator[tuple[str, list[str], Collection[str]]]:
    """Give a folder and all below it, in order, less hidden names and some absolute paths.

    Each is its path as it is shown, the names of its own files, and every name in it, even the hidden and skipped.
    The path ends with a separator, unless it is the empty path of the working folder.

    Links are followed. `above` holds the real paths of the folders through which the walk has come.
    """
    real_path = os.path.realpath(folder)
    if real_path in above:
        raise AuditError(f"{folder} links back to a folder above it")
    try:
        with os.scandir(folder or os.curdir) as entries:
            is_folder = {entry.name: entry.is_dir() for entry in entries}
    except OSError as error:
        raise unreadable(folder, error) from error
    if not above or not _LOG_FOLDERS.isdisjoint(is_folder):
        refuse_part_of_logged_table(folder)

    path = os.path.join(folder, "").removeprefix("./")
    start = os.path.join(os.path.abspath(folder), "")
    names = sorted(name for name in is_folder if not name.startswith(_HIDDEN) and start + name not in skipped)
    yield path, [name for name in names if not is_folder[name]], is_folder
    for name in filter(is_folder.get, names):
        yield from walk(path + name, skipped=skipped, above=(*above, real_path))


def saved_shards(folder: str) -> list[str]:
    """Give the files that Hugging Face's `load_from_disk` would load from this folder, if it saved one."""
    try:
        state = json.loads(Path(folder, "state.json").read_bytes())
        return [str(file["filename"]) for file in state["_data_files"]]
    except (OSError, ValueError, KeyError, TypeError):
        return []
