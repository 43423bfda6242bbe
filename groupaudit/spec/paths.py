"""The paths and patterns that options take."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.filesystem import is_folder
from groupaudit.spec.options import path_as_text

_MOST_SPELT_OUT = 2
_MOST_SHOWN = 5
_LOOKS_LIKE_A_PATH = re.compile(r"[\\]|^[./]|://")
_NAMED_PATHS = ("manifest", "aliases", "report")
"""These settings take `NAME=PATH` as well as a path."""
_PATHS_WITHIN = {"encoding": r"^.+(?==)", "files": r"(?<=:).+", "set_aside": r".*/.*"}
"""These settings may hold a path: `FILE=NAME`, `COLUMN:FOLDER`, and a pattern that is more than a name."""
_PATH_SETTINGS = ("members", "lock", "baseline", *_NAMED_PATHS, *_PATHS_WITHIN)


class Argument(NamedTuple):
    """An input as it was given."""

    data: object
    """A path, a pattern, or a table in memory."""
    name: str | None = None
    """The side of a manifest, the column on which a membership table is joined, or the key of an alias table."""


def named_argument(argument: object, start: Path = Path()) -> Argument:
    """Read `NAME=PATH`, or in Python a `(name, table)` pair. An argument that exists, from `start`, is a path."""
    match argument:
        case tuple([str(name), data]):
            return Argument(as_path(data), name)
        case str() if not os.path.exists(start / argument):
            name, _, path = argument.partition("=")
            is_all_a_path = _LOOKS_LIKE_A_PATH.search(name) or ("/" in name and not os.path.exists(start / path))
            if name and path and not is_all_a_path:
                return Argument(as_path(path), name)
    return Argument(as_path(argument))


def as_path(data: object) -> object:
    """Turn a Path or a `file://` URL into the text of a path, and leave anything else as it is."""
    if isinstance(data, str) and data.startswith("file:///"):
        from urllib.request import url2pathname

        return url2pathname(data.removeprefix("file://"))
    return path_as_text(data)


def readings(written: str) -> set[str]:
    """Give each path that the text could stand for: all of it, what follows a `=`, and what precedes a `:`."""
    return {str(as_path(text)) for text in (written, written.partition("=")[2], written.rpartition(":")[0])}


def with_paths_moved(setting: str, value: object, move: Callable[[str], str], start: Path = Path()) -> object:
    """Respell the paths in the value of a setting, into or out of a config file. They start at the folder `start`."""

    def moved(item: object) -> str:
        if setting == "members" and isinstance(item, tuple) and isinstance(item[0], str | os.PathLike):
            item = ":".join(map(str, item))
        path, name = named_argument(item, start) if setting in _NAMED_PATHS else (item, None)
        if not isinstance(path, str):
            raise AuditError(f"In a config file, {setting} takes paths", "Save each table as a file, and name that.")
        if "://" in path:  # A URL leads to one place from anywhere.
            return str(item)
        text = re.sub(_PATHS_WITHIN.get(setting, ".+"), lambda found: move(found[0]), path, count=1)
        if setting == "set_aside" and "/" in path and "/" not in text:
            return f"./{text}"  # A bare name would match at any depth.
        return f"{name}={text}" if name else text

    if setting not in _PATH_SETTINGS:
        return value
    return tuple(map(moved, value)) if isinstance(value, tuple) else moved(value)


def expand(path: str) -> list[str]:
    """Expand a pattern, since no shell does that in a config file or after `SIDE=`."""
    if "*" not in path or os.path.exists(path):
        return [path]
    return sorted(glob.glob(path, recursive=True)) or [path]


def fixed_folder(path: str) -> str:
    """Give the folder that a path names or lies in. For a pattern, that is the one before its first `*`."""
    if is_folder(path):
        return path
    if not os.path.exists(path):
        path = path.partition("*")[0]
    return os.path.dirname(path) or os.curdir


def is_set_aside(path: str, patterns: Sequence[str]) -> bool:
    """Match a file, or a folder above it. A pattern with no slash matches a name at any depth."""
    if not patterns:
        return False
    whole = PurePath(os.path.relpath(path))
    for pattern in patterns:
        for place in (whole, *whole.parents):
            if "/" in pattern and fnmatchcase(str(place), os.path.relpath(pattern)):
                return True
            if "/" not in pattern and fnmatchcase(place.name, pattern):
                return True
    return False


def exact_pattern(path: str) -> str:
    """Give the pattern for `--set-aside` that matches this path alone."""
    pattern = glob.escape(path).replace(os.sep, "/")
    return pattern if "/" in pattern else f"./{pattern}"


def patterns_for(paths: Sequence[str], spared: Sequence[str]) -> list[str]:
    """Give the patterns that set some files aside. Many get one, if that matches none of those to be spared."""
    exact = list(map(exact_pattern, paths))
    start = os.path.commonprefix(exact)  # noqa: RUF071
    end = os.path.commonprefix([path[len(start) :][::-1] for path in exact])[::-1]  # noqa: RUF071
    pattern = f"{start}*{end}"
    is_safe = "[" not in pattern and not any(is_set_aside(path, [pattern]) for path in spared)
    return [pattern] if len(paths) > _MOST_SPELT_OUT and is_safe else exact


def shown_paths(paths: Sequence[str]) -> list[str]:
    """Give some paths for people to read. Many of one format in one folder become a pattern."""
    groups: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        groups[f"{path[: path.rfind('/') + 1]}*.{path.rpartition('.')[2]}"].append(path)
    return [shown for pattern, own in groups.items() for shown in (own if len(own) <= _MOST_SHOWN else [pattern])]
