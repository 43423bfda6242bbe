"""Say in options which files are read, and how."""

from collections.abc import Sequence

from groupaudit.build.tables import SET
from groupaudit.infer.files.families import Family
from groupaudit.model.questions import Answer, Question, answer
from groupaudit.spec.paths import patterns_for


def set_aside(families: Sequence[Family], kept: Sequence[Family], evidence: str) -> Answer:
    """Name the files of some families for `--set-aside`."""
    spared = [path for family in kept for path in family.paths]
    patterns = [pattern for family in families for pattern in patterns_for(family.paths, spared)]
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


def naming_fields(fields: Sequence[str], *, option: str = "--columns") -> Answer:
    return answer(option, [",".join(fields)] if fields else [], "the lines have these fields")
