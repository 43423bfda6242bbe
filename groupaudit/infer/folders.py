"""The files that a folder stands for."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from groupaudit.arrays.bridge import texts
from groupaudit.arrays.text import as_text
from groupaudit.errors import AuditError
from groupaudit.formats import MEDIA_EXTENSIONS as MEDIA
from groupaudit.formats import PACKED_EXTENSIONS as _PACKED
from groupaudit.formats import TABLE_EXTENSIONS as _TABLES
from groupaudit.formats import extension, read_file
from groupaudit.formats.table import ReadOptions, Table, id_list
from groupaudit.infer.vocabulary import SIDES, convention, fold_numbers, role_of, side_words
from groupaudit.model.names import column_name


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


def media_tables(root: str, files: list[str], hints: ReadOptions) -> list[Table]:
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


_LISTS = {"txt", "list"}


_HUB_CARDS = {"dataset_info.json", "dataset_infos.json"}


def read(given: Any, hints: ReadOptions, name: str) -> list[Table]:
    """The tables in a file, a folder or an object. `name` stands for an object in reports."""
    if not isinstance(given, str):
        from groupaudit.formats.objects import read_object

        return read_object(given, hints, name)
    try:
        return _read_folder(given, hints) if os.path.isdir(given) else _read_file(given, hints)
    except FileNotFoundError as error:
        raise AuditError(f"{error.filename} does not exist", "Check the path.") from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise AuditError(f"{getattr(error, 'filename', None) or given} could not be read: {cause}") from error


def _read_folder(folder: str, hints: ReadOptions) -> list[Table]:
    everything = {file: extension(file) for file in walk(folder)}
    start = len(os.path.join(folder, "").removeprefix("./"))
    files = {file: kind for file, kind in everything.items() if f"{os.sep}_" not in os.sep + file[start:]}
    kinds = set(files.values())
    if _TABLES.isdisjoint(kinds) and not MEDIA.isdisjoint(kinds):  # cameras and video sites begin names with `_`
        chosen = [file for file, kind in everything.items() if kind in MEDIA]
        tables = media_tables(folder, chosen, hints)
    else:
        wanted = _TABLES | _LISTS if MEDIA.isdisjoint(kinds) else _TABLES
        chosen = [
            file
            for file, kind in files.items()
            if (extension(file.rpartition(".")[0]) if kind in _PACKED else kind) in wanted
            and os.path.basename(file) not in _HUB_CARDS
        ]
        tables = [table for file in _without_empty_parts(chosen) for table in _read_file(file, hints)]
    if not tables:
        raise AuditError(f"{folder} holds no table, id list or media file", "Name the files themselves.")
    tables[0].skipped = sorted({file for file, kind in files.items() if kind not in MEDIA}.difference(chosen))
    return tables


def _without_empty_parts(files: list[str]) -> list[str]:
    """Spark writes a file of no bytes for a task with no rows."""
    sizes = {file: os.path.getsize(file) for file in files if os.path.basename(file).startswith("part-")}
    filled = {os.path.dirname(file) for file, size in sizes.items() if size}
    return [file for file in files if sizes.get(file, 1) or os.path.dirname(file) not in filled]


def _read_file(path: str, hints: ReadOptions) -> list[Table]:
    tables = read_file(path, hints)
    for table in tables:
        add_partitions(table)
    return tables
