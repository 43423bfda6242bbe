"""List a folder and all below it."""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.locations import refuse_logged_table, refuse_part_of_logged_table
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


def walk(folder: str, *, skipped: Collection[str]) -> Iterator[ListedFolder]:
    """Give a folder and all below it, in order, less hidden names and some absolute paths. Links are followed."""
    refuse_part_of_logged_table(folder)
    try:
        yield from _walk(os.path.join(folder, "").removeprefix("./"), skipped, above=())
    except OSError as error:
        raise unreadable(folder, error) from error


def _walk(path: str, skipped: Collection[str], above: tuple[str, ...]) -> Iterator[ListedFolder]:
    location = path or os.curdir
    real_path = os.path.realpath(location)
    if real_path in above:
        raise AuditError(f"{location.rstrip(os.sep)} links back to a folder above it")
    with os.scandir(location) as entries:
        is_folder = {entry.name: entry.is_dir() for entry in entries}
    if not _LOG_FOLDERS.isdisjoint(is_folder):
        refuse_logged_table(Path(location), shown=location.rstrip(os.sep))

    start = os.path.join(os.path.abspath(location), "")
    names = sorted(name for name in is_folder if not name.startswith(_HIDDEN) and start + name not in skipped)
    yield ListedFolder(path, [name for name in names if not is_folder[name]], is_folder)
    for name in filter(is_folder.__getitem__, names):
        yield from _walk(path + name + os.sep, skipped, (*above, real_path))


def saved_shards(folder: str) -> list[str]:
    """Give the files that Hugging Face's `load_from_disk` would load from this folder, if it saved one."""
    try:
        state = json.loads(Path(folder, "state.json").read_bytes())
        return [str(file["filename"]) for file in state["_data_files"]]
    except (OSError, ValueError, KeyError, TypeError):
        return []
