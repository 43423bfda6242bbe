"""List what lies below a folder, and leave out what can never hold rows."""

import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from groupaudit.formats.extensions import MEDIA_EXTENSIONS, extension
from groupaudit.formats.walking import saved_shards, walk

CROWD = 30
"""More like files than this are shards, or examples of a file each."""

_NEVER_ROWS = {
    *("md", "rst", "tex", "bib", "pptx", "svg", "eps", "cff", "crc", "md5", "sha256", "lock", "cache", "bak"),
    *("py", "pyc", "ipynb", "sh", "bat", "ps1", "r", "rmd", "m", "jl", "pl", "js", "sql", "c", "cpp", "h", "lua"),
    *("slurm", "sbatch", "toml", "cfg", "ini", "conf", "env", "log", "out", "err", "wandb"),
    *("ckpt", "safetensors", "onnx", "keras", "tflite", "pb", "weights", "gguf"),
}
_NOTES = re.compile(
    r"(?i:readme|licen[cs]e|copying|notice|changelog|citation|makefile|(md5|sha[0-9]*|check)sums?)\b.*"
    r"|_SUCCESS|_(common_)?metadata|_(started|committed)_.*|dataset_(infos?|dict)\.json"
    r"|spk2utt|Thumbs\.db|.*_\$folder\$|.*:Zone\.Identifier|.*\.tfevents\..*"
)
"""What people and libraries keep beside rows. Kaldi makes `spk2utt` out of `utt2spk`."""
_BOOKKEEPING_FOLDERS = {"_temporary", "_spark_metadata", "__MACOSX", "__pycache__"}


class Folder(NamedTuple):
    """One folder's own files, by what they are."""

    path: str
    files: list[str]
    media: list[str]
    notes: list[str]
    is_empty: bool
    """True if nothing is here that could explain the folder: no data, no script and no placeholder."""


def list_folders(top: str, *, skipped: Collection[str]) -> list[Folder]:
    """Give a folder and all below it, in order, less hidden names and some absolute paths."""
    return [_sorted_out(path, files, entries) for path, files, entries in walk(top, skipped=skipped)]


def _sorted_out(path: str, files: Sequence[str], entries: Collection[str]) -> Folder:
    shards = saved_shards(path) if "state.json" in entries else []
    is_bookkeeping = not _BOOKKEEPING_FOLDERS.isdisjoint(path.split(os.sep))
    missing = [name for name in shards if name not in entries]  # Reading these will fail.
    folder = Folder(path, files=missing, media=[], notes=[], is_empty=all(map(_NOTES.fullmatch, entries)))
    for name in files:
        ending = extension(name)
        is_left_over = shards and ending in ("arrow", "json") and name not in shards
        is_pulled = ending == "dvc" and name.removesuffix(".dvc") in entries
        if not is_bookkeeping and ending in MEDIA_EXTENSIONS:
            folder.media.append(name)
        elif is_bookkeeping or is_left_over or is_pulled or ending in _NEVER_ROWS or _NOTES.fullmatch(name):
            folder.notes.append(name)
        else:
            folder.files.append(name)
    return folder
