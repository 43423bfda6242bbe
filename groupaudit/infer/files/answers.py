"""Say in options which files are read, and how."""

import glob
import os
from collections.abc import Sequence

from groupaudit.infer.files.families import Family
from groupaudit.infer.files.listing import is_set_aside
from groupaudit.model.questions import Answer, answer
from groupaudit.wording import listed

_MOST_SPELT_OUT = 3


def paths_of(families: Sequence[Family]) -> str:
    return listed([source.path for family in families for source in family.sources], _MOST_SPELT_OUT)


def set_aside(families: Sequence[Family], kept: Sequence[Family], evidence: str) -> Answer:
    """Name the files of some families for `--set-aside`. Many get one pattern, if that spares those which are kept."""
    kept_paths = [source.path for family in kept for source in family.sources]
    patterns = []
    for family in families:
        paths = [glob.escape(source.path).replace(os.sep, "/") for source in family.sources]
        start = os.path.commonprefix(paths)  # noqa: RUF071
        end = os.path.commonprefix([path[len(start) :][::-1] for path in paths])[::-1]  # noqa: RUF071
        pattern = _anchored(f"{start}*{end}")
        if len(paths) > 1 and "[" not in pattern and not any(is_set_aside(path, [pattern]) for path in kept_paths):
            paths = [pattern]
        patterns += map(_anchored, paths)
    return answer("--set-aside", patterns, evidence)


def _anchored(pattern: str) -> str:
    return pattern if "/" in pattern else f"./{pattern}"


def stating_sides(families: Sequence[Family]) -> Answer:
    """Name the side of each file, which pools the files whatever they hold."""
    sides = [f"{side}={source.path}" for family in families for source, side in family.sides.items() if side]
    return answer("", sides, "they are parts of one split")
