"""The files that a folder stands for."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from urllib.parse import unquote

from groupaudit.arrays.bridge import texts
from groupaudit.errors import AuditError
from groupaudit.reading.table import Hints, Table, id_list
from groupaudit.reading.text import as_text
from groupaudit.vocabulary import SIDES, column_name, convention, fold_numbers, role_of, side_words

MEDIA = {
    *("jpg", "jpeg", "png", "gif", "bmp", "tif", "tiff", "webp", "heic", "avif", "jp2", "ppm", "pgm", "jfif"),
    *("dcm", "nii", "mha", "mhd", "nrrd", "svs", "ndpi", "edf"),
    *("wav", "flac", "mp3", "ogg", "opus", "m4a", "aac", "aif", "aiff", "sph", "wma"),
    *("mp4", "avi", "mov", "mkv", "webm", "mpg"),
}


def extension(path: str) -> str:
    _, dot, ending = path.lower().removesuffix(".gz").rpartition(".")
    return ending if dot and os.sep not in ending and "/" not in ending else ""


def walk(folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    """Every file below, in order, less hidden and lock files. Links are followed; an unreadable folder is an error."""
    if (real := os.path.realpath(folder)) in above:
        raise AuditError(f"{folder} links back to a folder above it")
    with os.scandir(folder) as listing:
        is_folder = {entry.path: entry.is_dir() for entry in listing if not entry.name.startswith((".", "~$"))}
    for path in sorted(is_folder):
        if is_folder[path]:
            yield from walk(path, (*above, real))
        else:
            yield path.removeprefix("./")


def add_partitions(table: Table) -> None:
    """Hive partitions, such as `split=train/`, become text columns. A file's own side column must agree."""
    for part in PurePath(os.path.dirname(table.path)).parts:
        if "=" not in part[1:]:
            continue
        name, text = map(unquote, part.split("=", 1))
        if column_name(name) not in map(column_name, table.names):
            table.constants[name] = "" if text == "__HIVE_DEFAULT_PARTITION__" else text
        elif convention(name, SIDES) and role_of(text):
            found = {
                side for piece in table.pieces(column_name(name)) for side in as_text(piece()).unique().to_pylist()
            }
            if set(map(role_of, found)) - {role_of(text), None}:
                raise AuditError(f"{table.path}: its column {name!r} contradicts its folder", "Mend one of them.")


def media_tables(root: str, files: list[str], hints: Hints) -> list[Table]:
    """One table for each folder whose name may give a side or a fold, and one for all other files."""
    by_folder = defaultdict[str, list[str]](list)
    for file in files:
        by_folder[file.rpartition(os.sep)[0]].append(file)
    by_telling_folder = defaultdict[str, list[str]](list)
    for folder, inside in by_folder.items():
        parts = PurePath(os.path.relpath(folder or ".", root)).parts
        telling = [i + 1 for i, part in enumerate(parts) if side_words(part) or fold_numbers(part) or "=" in part]
        by_telling_folder[os.path.join(root, *parts[: max(telling, default=0)], "")] += inside
    tables = [id_list(path, "media files", texts(inside), hints) for path, inside in by_telling_folder.items()]
    for table in tables:
        add_partitions(table)
    return tables
