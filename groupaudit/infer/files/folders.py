"""List what lies below a folder, and leave out what can never hold rows."""

import json
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.extensions import MEDIA_EXTENSIONS, extension
from groupaudit.formats.locations import refuse_logged_table, refuse_part_of_logged_table
from groupaudit.formats.readers import unreadable

CROWD = 30
"""More files of one format than this in one place are shards, or examples of a file each."""

_NEVER_ROWS = {
    *("md", "rst", "tex", "bib", "pptx", "svg", "eps", "cff", "crc", "md5", "sha256", "lock", "cache", "bak"),
    *("py", "pyc", "ipynb", "sh", "bat", "ps1", "r", "rmd", "m", "jl", "pl", "js", "sql", "c", "cpp", "h", "lua"),
    *("slurm", "sbatch", "toml", "cfg", "ini", "conf", "env", "log", "out", "err", "wandb"),
    *("ckpt", "safetensors", "onnx", "keras", "tflite", "pb", "weights", "gguf"),
}
_NOTES = re.compile(
    r"(?i:readme|licen[cs]e|copying|notice|changelog|citation|makefile|(md5|sha[0-9]*|check)sums?)\b.*"
    r"|_SUCCESS|_(common_)?metadata|_(started|committed)_.*|dataset_(infos?|dict)\.json"
    r"|Thumbs\.db|.*_\$folder\$|.*:Zone\.Identifier|.*\.tfevents\..*"
)
_BOOKKEEPING_FOLDERS = {"_temporary", "_spark_metadata", "__MACOSX", "__pycache__"}
_LOG_FOLDERS = {"_delta_log", "metadata", ".hoodie"}
_HIDDEN = (".", "~$")


class Folder(NamedTuple):
    """One folder's own files, by what they are."""

    path: str
    """The path as it is shown. It ends with a separator, unless it is the empty one of the working folder."""
    files: list[str]
    media: list[str]
    notes: list[str]
    is_empty: bool
    """True if nothing is here that could explain the folder: no data, no script and no placeholder."""


def walk(folder: str, *, skipped: Collection[str]) -> Iterator[Folder]:
    """Give a folder and all below it, in order, less hidden names and some absolute paths. Links are followed."""
    refuse_part_of_logged_table(folder)
    try:
        yield from _walk(os.path.join(folder, "").removeprefix("./"), skipped, above=())
    except OSError as error:
        raise unreadable(folder, error) from error


def _walk(path: str, skipped: Collection[str], above: tuple[str, ...]) -> Iterator[Folder]:
    location = path or os.curdir
    real_path = os.path.realpath(location)
    if real_path in above:
        raise AuditError(f"{location.rstrip(os.sep)} links back to a folder above it")
    with os.scandir(location) as entries:
        is_folder = {entry.name: entry.is_dir() for entry in entries}
    if not _LOG_FOLDERS.isdisjoint(is_folder):
        refuse_logged_table(location, shown=location.rstrip(os.sep))

    start = os.path.join(os.path.abspath(location), "")
    names = sorted(name for name in is_folder if not name.startswith(_HIDDEN) and start + name not in skipped)
    endings = {name: extension(name) for name in names if not is_folder[name]}
    shards = _saved_shards(path) if "state.json" in is_folder else []
    is_bookkeeping = not _BOOKKEEPING_FOLDERS.isdisjoint(path.split(os.sep))
    missing = [name for name in shards if name not in is_folder]  # Reading these will fail.
    folder = Folder(path, files=missing, media=[], notes=[], is_empty=all(map(_NOTES.fullmatch, is_folder)))
    for name, ending in endings.items():
        is_left_over = shards and ending in ("arrow", "json") and name not in shards
        is_pulled = ending == "dvc" and name.removesuffix(".dvc") in is_folder
        if not is_bookkeeping and ending in MEDIA_EXTENSIONS:
            folder.media.append(name)
        elif is_bookkeeping or is_left_over or is_pulled or ending in _NEVER_ROWS or _NOTES.fullmatch(name):
            folder.notes.append(name)
        else:
            folder.files.append(name)
    yield folder

    for name in filter(is_folder.__getitem__, names):
        yield from _walk(path + name + os.sep, skipped, (*above, real_path))


def _saved_shards(folder: str) -> list[str]:
    """Give the files that Hugging Face's `load_from_disk` would load from this folder, if it saved one."""
    try:
        state = json.loads(Path(folder, "state.json").read_bytes())
        return [str(file["filename"]) for file in state["_data_files"]]
    except (OSError, ValueError, KeyError, TypeError):
        return []
