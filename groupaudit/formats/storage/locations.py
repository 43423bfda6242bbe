"""List folders, and refuse one that is a table with a log."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import compress, filterfalse

from groupaudit.errors import AuditError
from groupaudit.filesystem import BucketError, entries_of, is_folder, is_remote
from groupaudit.formats.readers import unreadable
from groupaudit.formats.storage.content import FileContent
from groupaudit.model.names import Strings

_LOGS = {
    "_delta_log": ("a Delta table", "DeltaTable(path).to_pyarrow_table()"),
    ".hoodie": ("a Hudi table", "its query engine"),
    "metadata": ("an Iceberg table", "table.scan().to_arrow()"),
}
"""For the folder of each log, the kind of table that keeps it, and how that is loaded."""
_ICEBERG_LOG = re.compile(r"[v0-9].*\.metadata\.json")


def refuse_part_of_logged_table(folder: str) -> None:
    """Look for a log in a folder, and in those above it of which it is a partition or the `data` folder."""
    here = folder.rstrip("/") if is_remote(folder) else os.path.abspath(folder)
    for name, (kind, how_to_load) in _LOGS.items():
        log = f"{here}/{name}"
        if is_folder(log) and (name != "metadata" or any(map(_ICEBERG_LOG.match, entries_of(log)))):
            raise AuditError(
                f"{folder} holds the files of {kind}, whose log says which of them count, and which rows were deleted",
                f"Load the table, as with {how_to_load}, and pass that in Python or save it as one Parquet file.",
            )
    above, name = os.path.split(here)
    if ("=" in name or name == "data") and above != "s3:":
        with suppress(OSError, BucketError):  # A user may have the right to read only this folder.
            refuse_part_of_logged_table(above)


_HIDDEN = (".", "~$")


def walk(
    folder: str, *, skipped: Collection[str], above: Strings = ()
) -> Iterator[tuple[str, list[str], dict[str, bool]]]:
    """Give a folder and all below it, in order, less hidden names and some absolute paths.

    Each is its path as it is shown, the names of its own files in any order, and every name in it, even the hidden and
    skipped. The path ends with a separator, unless it is the empty path of the working folder.

    Links are followed. `above` holds the real paths of the folders through which the walk has come.
    """
    real_path = os.path.realpath(folder)
    if real_path in above:
        raise AuditError(f"{folder} links back to a folder above it")
    try:
        entries = entries_of(folder)
    except OSError as error:
        raise unreadable(folder, error) from error
    if not above or not _LOGS.keys().isdisjoint(entries):
        refuse_part_of_logged_table(folder)

    path = os.path.join(folder, "").removeprefix("./")
    start = os.path.join(os.path.abspath(folder), "")
    passed_over = {name for name in entries if name.startswith(_HIDDEN) or start + name in skipped}
    folders = set(compress(entries, entries.values()))
    yield path, list(filterfalse((passed_over | folders).__contains__, entries)), entries
    for name in sorted(folders - passed_over):
        yield from walk(path + name, skipped=skipped, above=(*above, real_path))


def saved_shards(folder: str) -> list[str]:
    """Give the files that Hugging Face's `load_from_disk` would load from this folder, if it saved one."""
    try:
        state = json.loads(FileContent(folder + "state.json").read())
        return [str(file["filename"]) for file in state["_data_files"]]
    except (OSError, ValueError, KeyError, TypeError):
        return []
