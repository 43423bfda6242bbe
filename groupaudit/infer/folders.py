"""The files that a folder stands for."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from groupaudit.arrays.bridge import texts
from groupaudit.build.tables import MEDIA_SHAPE
from groupaudit.errors import AuditError
from groupaudit.formats import MEDIA_EXTENSIONS, PACKED_EXTENSIONS, TABLE_EXTENSIONS, extension, read_file, unreadable
from groupaudit.formats.table import ReadOptions, Table, id_list
from groupaudit.infer.vocabulary import fold_numbers, side_words

_LIST_EXTENSIONS = {"txt", "list"}
_HUB_CARDS = {"dataset_info.json", "dataset_infos.json"}
_HIDDEN_PREFIXES = (".", "~$")


class Opened(NamedTuple):
    tables: list[Table]
    skipped: Sequence[str] = ()
    """The files of a folder that were not read."""


def read_folder(folder: str, options: ReadOptions, reports: Sequence[str]) -> Opened:
    """Read the tables and id lists below a folder. If it has media and no table, the media files are its rows."""
    try:
        every_file = without_reports(walk(folder), reports)
        files = [file for file in every_file if not _is_private(file, folder)]
        extensions = set(map(extension, files))
        has_media = not extensions.isdisjoint(MEDIA_EXTENSIONS)
        if has_media and extensions.isdisjoint(TABLE_EXTENSIONS):
            # Cameras and video sites begin names with `_`, so here those count.
            chosen = [file for file in every_file if extension(file) in MEDIA_EXTENSIONS]
            tables = _media_tables(folder, chosen, options)
        else:
            chosen = [file for file in files if _holds_rows(file, lists_count=not has_media)]
            tables = [table for file in _without_empty_parts(chosen) for table in read_file(file, options)]
    except OSError as error:
        raise unreadable(folder, error) from error
    if not tables:
        raise AuditError(f"{folder} holds no table, id list or media file", "Name the files themselves.")
    skipped = {file for file in files if extension(file) not in MEDIA_EXTENSIONS}.difference(chosen)
    return Opened(tables, sorted(skipped))


def without_reports(files: Iterable[str], reports: Sequence[str]) -> list[str]:
    """Leave out the files to which this run writes its reports. Those are known not to hold data."""
    real_paths = set(map(os.path.realpath, reports))
    names = tuple(map(os.path.basename, [*reports, *real_paths]))
    return [file for file in files if not (file.endswith(names) and os.path.realpath(file) in real_paths)]


def walk(folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield every file below, in order, less hidden and lock files. Links are followed."""
    real_path = os.path.realpath(folder)
    if real_path in above:
        raise AuditError(f"{folder} links back to a folder above it")
    with os.scandir(folder) as listing:
        is_folder = {entry.path: entry.is_dir() for entry in listing if not entry.name.startswith(_HIDDEN_PREFIXES)}
    for path in sorted(is_folder):
        if is_folder[path]:
            yield from walk(path, (*above, real_path))
        else:
            yield path.removeprefix("./")


def _is_private(file: str, folder: str) -> bool:
    """Tell whether a name below the folder starts with `_`, as the bookkeeping of Spark and Hive does."""
    below = file[len(os.path.join(folder, "").removeprefix("./")) :]
    return f"{os.sep}_" in os.sep + below


def _holds_rows(file: str, *, lists_count: bool) -> bool:
    if os.path.basename(file) in _HUB_CARDS:
        return False
    kind = extension(file)
    if kind in PACKED_EXTENSIONS:
        kind = extension(file.rpartition(".")[0])
    return kind in TABLE_EXTENSIONS or (lists_count and kind in _LIST_EXTENSIONS)


def _without_empty_parts(files: Sequence[str]) -> list[str]:
    """Leave out the files of no bytes that Spark writes for a task with no rows."""
    parts = [file for file in files if os.path.basename(file).startswith("part-")]
    empty = {file for file in parts if not os.path.getsize(file)}
    filled_folders = {os.path.dirname(file) for file in parts if file not in empty}
    return [file for file in files if file not in empty or os.path.dirname(file) not in filled_folders]


def _media_tables(root: str, files: Sequence[str], options: ReadOptions) -> list[Table]:
    """Make one table for each folder whose name may give a side or a fold, and one for all other files."""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for file in files:
        by_folder[file.rpartition(os.sep)[0]].append(file)
    by_telling_folder: dict[str, list[str]] = defaultdict(list)
    for folder, inside in by_folder.items():
        by_telling_folder[_deepest_telling_folder(root, folder)] += inside
    return [id_list(path, MEDIA_SHAPE, texts(inside), options) for path, inside in by_telling_folder.items()]


def _deepest_telling_folder(root: str, folder: str) -> str:
    parts = list(PurePath(os.path.relpath(folder or ".", root)).parts)
    while parts and not (side_words(parts[-1]) or fold_numbers(parts[-1]) or "=" in parts[-1]):
        parts.pop()
    return os.path.join(root, *parts, "")
