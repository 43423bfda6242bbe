"""Choose which files of a folder hold its rows. What is not chosen must be explained afterwards."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats import READABLE_EXTENSIONS, TABLE_EXTENSIONS, read_file
from groupaudit.formats.content import FileContent
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.formats.wide import is_wide
from groupaudit.infer import neighbours
from groupaudit.infer.listing import FoundFile
from groupaudit.infer.media import Media
from groupaudit.infer.neighbours import is_named_for_a_run, names_a_part
from groupaudit.infer.path_words import LIST_EXTENSIONS, WRAPPERS, other_words
from groupaudit.infer.vocabulary import FOLDS, KEYS, SIDE_WORDS, SIDES, convention, words_in

MANY = 20
"""More files of one format than this in one folder are examples, a file each, unless they read as tables."""
_TRIED_FORMATS = READABLE_EXTENSIONS | LIST_EXTENSIONS | WRAPPERS
_YAML = {"yaml", "yml"}
_BINARY_CONTAINERS = {"npz", *WRAPPERS}
_SPLIT_WORDS = {"split", "splits", "folds", "partition", "partitions"}
_LARGEST_CONTAINER_TRIED = 64 << 20
_LARGEST_EMPTY_FILE = 256
"""A packed file with nothing in it has fewer bytes than this."""

OptionsFor = Callable[[str], ReadOptions]
"""Gives the options with which one file is read."""


class Choice(NamedTuple):
    tables: list[FoundFile]
    media: list[FoundFile]
    """The media files that are the rows. There are none if any table is read."""
    reasons: dict[str, str]
    """Why some of the other files are harmless, by their paths."""


def choose(files: Sequence[FoundFile], media: Media, options_for: OptionsFor) -> Choice:
    """`files` are all but the media."""
    sorter = _Sorter(media)
    for file in files:
        sorter.add(file)
    reasons = sorter.reasons | dict.fromkeys(_empty_parts(sorter.tables), neighbours.BOOKKEEPING)
    chosen = [file for file in sorter.tables if file.path not in reasons]
    chosen += [file for group in sorter.doubtful.values() for file in _with_rows(group, options_for)]

    lists_are_rows = not media.are_sorted and any(names_a_part(file) or file.folder.is_side for file in sorter.lists)
    if not chosen and media.examples and not lists_are_rows:
        return Choice([], media.as_rows(), reasons)
    chosen += [file for file in sorter.lists if not _is_only_text(file, media)]
    doubtful = [file for group in sorter.doubtful.values() for file in group]
    if not chosen:
        chosen = sorter.private or [file for file in [*doubtful, *sorter.lists] if _is_last_resort(file, media)]
    chosen += _named_alike(chosen, among=[*doubtful, *sorter.lists])
    paths = {file.path for file in chosen}
    return Choice([file for file in files if file.path in paths], [] if paths else media.as_rows(), reasons)


class _Sorter:
    """Sorts files by their names."""

    def __init__(self, media: Media) -> None:
        self._media = media
        self.tables: list[FoundFile] = []
        self.lists: list[FoundFile] = []
        self.doubtful: dict[tuple[str, str], list[FoundFile]] = defaultdict(list)
        """Files that are more often something else, by folder and format. Their content decides."""
        self.private: list[FoundFile] = []
        """Tables with a name or folder that starts with `_`, which are read only if nothing else is there."""
        self.reasons: dict[str, str] = {}

    def add(self, file: FoundFile) -> None:
        is_sidecar = self._media.has_sidecar(file)
        if is_sidecar and file.format not in TABLE_EXTENSIONS:
            self.reasons[file.path] = neighbours.ANNOTATION
            return
        reason = neighbours.harmless_by_name(file)
        if reason:
            self.reasons[file.path] = reason
        elif file.format not in _TRIED_FORMATS:
            return
        elif any(name.startswith("_") for name in (*file.folder.parts, file.name)):
            self.private.append(file)
        elif file.format in LIST_EXTENSIONS:
            self.lists.append(file)
        elif _is_doubtful(file, is_sidecar=is_sidecar):
            self.doubtful[file.folder.path, file.format].append(file)
        else:
            self.tables.append(file)


def _is_doubtful(file: FoundFile, *, is_sidecar: bool) -> bool:
    if is_named_for_a_run(file) or (is_sidecar and file.format in ("json", "npy")):
        return True
    if file.format in TABLE_EXTENSIONS:
        return False
    return file.format in WRAPPERS or _SPLIT_WORDS.isdisjoint(words_in(file.stem))


def _is_only_text(file: FoundFile, media: Media) -> bool:
    """Tell whether a `.txt` file is a log, a note or a description of the media, and so no list of rows."""
    if is_named_for_a_run(file):
        words = other_words(file.name)
        says_nothing_else = bool(words) and neighbours.RUN_WORDS.issuperset(words)
        could_be_a_side = names_a_part(file) or file.folder.is_side
        return says_nothing_else or not could_be_a_side or neighbours.is_prose(file.path)
    if not media.examples:
        return False
    if media.are_listed_in(file):
        return True
    return not names_a_part(file) and (neighbours.is_named_as_annotation(file) or neighbours.is_prose(file.path))


def _is_last_resort(file: FoundFile, media: Media) -> bool:
    """Where nothing else holds rows, train_log.txt and test_log.txt do, and config.json beside them does not."""
    return names_a_part(file) or file.folder.is_telling or not (media.files or is_named_for_a_run(file))


def _named_alike(chosen: Sequence[FoundFile], *, among: Sequence[FoundFile]) -> list[FoundFile]:
    """If log_train.csv holds rows then so does log_test.csv, and a fault in it must not pass for a neighbour's."""
    formats = {file.format for file in chosen}
    candidates = [file for file in among if file.format in formats]
    patterns = set(map(_pattern, chosen)) if candidates else set()
    return [file for file in candidates if _pattern(file) in patterns]


def _pattern(file: FoundFile) -> tuple[str, ...]:
    return (file.format, *(word for name in (*file.folder.parts, file.name) for word in other_words(name)))


def _with_rows(group: Sequence[FoundFile], options_for: OptionsFor) -> list[FoundFile]:
    """Try doubtful files of one format. Where there are many, the first few speak for all."""
    if len(group) > MANY and group[0].format not in _YAML:
        return list(group) if any(_holds_rows(file, options_for(file.path)) for file in group[:MANY]) else []
    return [file for file in group if _holds_rows(file, options_for(file.path))]


def _holds_rows(file: FoundFile, options: ReadOptions) -> bool:
    """Tell whether a file reads as sides, or as rows with identities."""
    try:
        if file.format in _BINARY_CONTAINERS and os.path.getsize(file.path) > _LARGEST_CONTAINER_TRIED:
            return False
        if file.format in _YAML and neighbours.is_yolo_settings(file):
            return False
        tables = read_file(file.path, options)
    except (AuditError, OSError):
        return False
    return any(_is_part_of_split(table, file, options) for table in tables)


def _is_part_of_split(table: Table, file: FoundFile, options: ReadOptions) -> bool:
    is_run_file = is_named_for_a_run(file)
    if table.side is not None:  # settings have lists such as train_transforms
        return not is_run_file or table.side.lower() in SIDE_WORDS
    is_one_record = table.rows == 1 and file.format in ("json", *_YAML)
    if names_a_part(file) and not is_run_file and not is_one_record:
        return True
    if table.bare or (is_one_record and (is_run_file or file.format in _YAML)):
        return False
    has_identities = any(options.mentions(name) or convention(name, KEYS + SIDES + FOLDS) for name in table.headers)
    return has_identities or is_wide(table, options)


def _empty_parts(files: Sequence[FoundFile]) -> list[str]:
    """Find the files with nothing in them that Spark writes for a task with no rows."""
    parts = [file for file in files if file.name.startswith("part-")]
    empty = {file.path for file in parts if _is_empty(file.path)}
    filled_folders = {file.folder.path for file in parts if file.path not in empty}
    return [file.path for file in parts if file.path in empty and file.folder.path in filled_folders]


def _is_empty(path: str) -> bool:
    try:
        return os.path.getsize(path) < _LARGEST_EMPTY_FILE and not FileContent(path).size()
    except (AuditError, OSError, EOFError):  # the reader will say what is wrong
        return False
