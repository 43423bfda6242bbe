"""List a folder and all below it."""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.locations import refuse_part_of_logged_table
from groupaudit.formats.readers import unreadable

_LOG_FOLDERS = {"_delta_log", "metadata", ".hoodie"}
_HIDDEN = (".", "~$")


class ListedFolder(NamedTuple):
    path: str
    """The folder as it is shown. It ends with a separator, unless it is the empty path of the working folder."""
    files: list[str]
    """The names of its own files, less those that are hidden or skipped."""
    entries: Collection[str]
    """Every name in it."""


def walk(folder: str, *, skipped: Collection[str], above: tuple[str, ...] = ()) -> Iterator[ListedFolder]:
    """Give a folder and all below it, in order, less hidden names and some absolute paths.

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
    yield ListedFolder(path, [name for name in names if not is_folder[name]], is_folder)
    for name in filter(is_folder.get, names):
        yield from walk(path + name, skipped=skipped, above=(*above, real_path))


def saved_shards(folder: str) -> list[str]:
    """Give the files that Hugging Face's `load_from_disk` would load from this folder, if it saved one."""
    try:
        state = json.loads(Path(folder, "state.json").read_bytes())
        return [str(file["filename"]) for file in state["_data_files"]]
    except (OSError, ValueError, KeyError, TypeError):
        return []
