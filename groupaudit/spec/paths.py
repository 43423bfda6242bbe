"""The paths and patterns that options take."""

import glob
import os
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePath

_MOST_SPELT_OUT = 2
_MOST_SHOWN = 5


def expand(path: str) -> list[str]:
    """Expand a pattern, since no shell does that in a config file or after `SIDE=`."""
    if "*" not in path or os.path.exists(path):
        return [path]
    return sorted(glob.glob(path, recursive=True)) or [path]


def fixed_folder(path: str) -> str:
    """Give the folder that a path names or lies in. For a pattern, that is the one before its first `*`."""
    if os.path.isdir(path):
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
