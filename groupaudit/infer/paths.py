"""What the names of files and folders say about sides, folds and splits."""

from collections.abc import Sequence

from groupaudit.build.tables import FOLD, SET, SIDE, SPLIT, Constant, InputTable, TableStack
from groupaudit.infer.named_files import NamedFile, named_files
from groupaudit.infer.side_names import name_sides, paths_name_sides
from groupaudit.infer.split_names import name_sets, name_splits
from groupaudit.model.interpretation import Guess
from groupaudit.spec.audit import StatedSides
from groupaudit.wording import listed


def read_paths(manifest: TableStack, stated: StatedSides) -> tuple[TableStack, list[Guess]]:
    """Give each table the `@side`, `@split` and `@fold` that its argument, its structure or its path implies."""
    files = named_files(list(map(_with_stated_side, manifest.inputs)))
    guesses = []

    sideless = [file for file in files if file.side is None]
    has_other_sides = stated.rest is not None or len(sideless) < len(files)
    if not stated.columns and paths_name_sides(sideless, has_other_sides=has_other_sides):
        named = name_sides(files)
        guesses.append(Guess("", "sides", f"the paths say {listed(_added(SIDE, files, named))}"))
        files = named

    numbered = name_splits(files, stated)
    numbers = [*_added(SPLIT, files, numbered), *_added(FOLD, files, numbered)]
    if numbers:
        guesses.append(Guess("", "folds", f"the paths number them {listed(numbers)}"))
    if SET in stated.per:
        numbered = name_sets(numbered)
    return TableStack(tuple(file.source for file in numbered)), guesses


def _with_stated_side(source: InputTable) -> InputTable:
    """Add the side that the user or the file's own structure states, and the split that the file does."""
    side = source.table.side if source.stated_side is None else source.stated_side
    if side is not None:
        source = source.with_column(SIDE, Constant(side))
    if source.table.split:
        source = source.with_column(SPLIT, Constant(source.table.split))
    return source


def _added(column: str, before: Sequence[NamedFile], after: Sequence[NamedFile]) -> list[str]:
    """List the distinct values that files got in a column which they lacked."""
    values = [
        new.source.constant(column) for old, new in zip(before, after, strict=True) if column not in old.source.made
    ]
    return list(dict.fromkeys(filter(None, values)))
