"""The paths and patterns that options take."""

import glob
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePath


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
            if (
                fnmatchcase(str(place), os.path.relpath(pattern))
                if "/" in pattern
                else fnmatchcase(place.name, pattern)
            ):
                return True
    return False
