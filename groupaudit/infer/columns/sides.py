"""Which columns put rows on sides, in folds and in splits, going by names alone."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from groupaudit.build.layout import Columns, SideLayout
from groupaudit.build.named_columns import MOST_COLUMNS_LISTED, require_anywhere, require_throughout, side_columns
from groupaudit.build.tables import FOLD, PATH, SIDE, SPLIT, Derived, TableStack
from groupaudit.errors import AuditError
from groupaudit.infer.words import FOLDS, SIDES, convention
from groupaudit.model.questions import Answer, Question, answer
from groupaudit.spec.audit import StatedSides
from groupaudit.wording import listed


class FoundSides(NamedTuple):
    manifest: TableStack
    """With the columns that its paths imply."""
    layout: SideLayout = SideLayout()
    echoes: Columns = ()
    """Recognised side columns that must agree with the sides that the files give."""
    guesses: Answer = ()


def find_sides(stated: StatedSides, manifest: TableStack, free: Sequence[str]) -> FoundSides:
    """Take the columns that the options name, or else those of the `free` ones that have conventional names."""
    for column, option in side_columns(stated).items():
        require_anywhere(column, option, [manifest])
    guesses: Answer = ()
    sides = stated.columns
    sideless = TableStack(tuple(source for source in manifest.inputs if SIDE not in source.made))
    if not sides and sideless.inputs:
        sides = _recognise(free, SIDES, what="side", option="--split")
        guesses += answer("--split", sides, "it is named like a column of sides")

    echoes: Columns = ()
    if manifest.has(SIDE):
        manifest = _with_side_throughout(manifest, sideless, sides)
        sides = (SIDE,)
        # SIDE=PATH overrules a side column, which the report then lists as not checked.
        if any(source.stated_side is None for source in manifest.inputs):
            echoes = tuple(column for column in free if convention(column, SIDES))
    else:
        for column in sides:
            require_throughout(column, "--split", manifest, "Name each file's side, as in train=PATH.")

    fold = stated.fold
    if fold is None:
        folds = _recognise(free, FOLDS, what="fold", option="--fold")
        guesses += answer("--fold", folds, "it is named like a column of folds")
        if folds:
            fold = folds[0]
        elif manifest.has(FOLD) and PATH not in stated.per:
            fold = FOLD
    if not sides and not fold:
        raise AuditError(
            f"Nothing in {manifest.name} says which side each row is on",
            "Name the column with --split or --fold, or give a file for each side, as in train=PATH test=PATH. "
            "A file with no header needs --columns, as in --columns id,split.",
            quoted=f"columns: {listed(manifest.columns, MOST_COLUMNS_LISTED)}",
        )

    per = (SPLIT, *stated.per) if manifest.has(SPLIT) else stated.per
    # A recognised column that only repeats the number of a file's own split has nothing to add.
    skips_lone_fold = bool(per) and stated.fold is None
    layout = SideLayout(sides, fold, per, stated.inner, stated.renames, stated.rest, skips_lone_fold=skips_lone_fold)
    return FoundSides(manifest, layout, echoes, guesses)


def _recognise(free: Sequence[str], names: Collection[str], *, what: str, option: str) -> Columns:
    """Find the one column, or else the one field of a record, that has one of these names, if there is one."""
    columns = [column for column in free if convention(column, names)]
    columns = columns or [column for column in free if convention(column.rpartition(".")[2], names)]
    if len(columns) > 1:
        raise Question(
            f"The {what} could be in {' or '.join(columns)}",
            f"Choose, as in {option} {columns[0]}.",
            answers=[answer(option, [column], f"it has the {what}s") for column in columns],
        )
    return tuple(columns)


def _with_side_throughout(manifest: TableStack, sideless: TableStack, columns: Columns) -> TableStack:
    """When some files are a side each, let the `sideless` others take their `@side` from their side column."""
    if len(columns) > 1 or (columns and not sideless.inputs):
        raise AuditError("The files name their sides, so --split has no use", "Drop --split, or the side names.")
    if not sideless.inputs:
        return manifest
    if not columns:
        raise Question(
            f"{sideless.name} has no side, while other files do",
            "Name it, as in test=PATH, or pass a membership table with -m.",
            answers=[answer("", [f"train={table.path}" for table in sideless.tables], "its rows are for training")],
        )
    require_throughout(columns[0], "--split", sideless)
    return manifest.with_column(SIDE, Derived(columns[0]), sideless.inputs)
