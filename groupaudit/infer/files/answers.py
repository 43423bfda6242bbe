"""Say in options which files are read, and how."""

import os
from collections.abc import Sequence

from groupaudit.build.tables import SET
from groupaudit.infer.files.families import Family
from groupaudit.model.questions import Answer, Question, answer, exact_pattern
from groupaudit.spec.paths import is_set_aside

_MOST_SPELT_OUT = 2


def set_aside(families: Sequence[Family], kept: Sequence[Family], evidence: str) -> Answer:
    """Name the files of some families for `--set-aside`. Many get one pattern, if that spares those which are kept."""
    kept_paths = [source.path for family in kept for source in family.sources]
    patterns = []
    for family in families:
        paths = [exact_pattern(source.path) for source in family.sources]
        start = os.path.commonprefix(paths)  # noqa: RUF071
        end = os.path.commonprefix([path[len(start) :][::-1] for path in paths])[::-1]  # noqa: RUF071
        pattern = f"{start}*{end}"
        is_short = len(paths) > _MOST_SPELT_OUT and not any(is_set_aside(path, [pattern]) for path in kept_paths)
        patterns += [pattern] if is_short and "[" not in pattern else paths
    return answer("--set-aside", patterns, evidence)


def stating_sides(families: Sequence[Family]) -> Answer:
    """Name the side of each file, which pools the files whatever they hold."""
    sides = [f"{side}={source.path}" for family in families for source, side in family.sides.items() if side]
    return answer("", sides, "they are parts of one split")


def splits_or_parts(families: Sequence[Family]) -> Question:
    """With nothing to tell rows apart, sets of files that deal out the same people may be either."""
    separate = answer("--per", [SET], "each set of files is a split of its own")
    cause = f"{' and '.join(map(str, families))} may be several splits, or parts of one"
    return Question(cause, answers=filter(None, [separate, stating_sides(families)]))
