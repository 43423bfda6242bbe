"""What the names of files and folders say about sides and folds."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import PurePath
from typing import NamedTuple

from groupaudit.build.tables import FOLD, SIDE, SPLIT, Constant, InputTable, TableStack
from groupaudit.errors import AuditError
from groupaudit.infer.vocabulary import fold_numbers, roles_in, side_words
from groupaudit.model.interpretation import Guess
from groupaudit.spec.audit import StatedSides
from groupaudit.wording import listed

_NAME_THE_SIDES = (
    "Name each side, as in train=PATH test=PATH, or its column with --split. A membership table goes after -m."
)


class _File(NamedTuple):
    """One table of the manifest, and the parts of its path that can tell it from the others."""

    source: InputTable
    parts: list[str]
    """The folders, and last the file's name, which is empty for a folder of media."""

    @property
    def path(self) -> str:
        return self.source.table.path

    @property
    def side_part(self) -> str:
        """The name with a side word that is nearest to the file, or nothing."""
        return next((part for part in reversed(self.parts) if side_words(part)), "")

    @property
    def fold(self) -> str:
        return "_".join(number for part in self.parts for number in fold_numbers(part))

    def with_constant(self, column: str, text: str) -> "_File":
        return self._replace(source=self.source.with_column(column, Constant(text)))


def read_paths(manifest: TableStack, stated: StatedSides) -> tuple[TableStack, list[Guess]]:
    """Give each table the `@side`, `@split` and `@fold` that its argument, its structure or its path implies."""
    sources = list(map(_with_stated_side, manifest.inputs))
    files = list(map(_File, sources, _telling_parts([source.table.path for source in sources])))
    guesses = []

    sideless = [file for file in files if SIDE not in file.source.made]
    has_other_sides = stated.rest is not None or len(sideless) < len(files)
    if not stated.columns and _paths_name_sides(sideless, has_other_sides=has_other_sides):
        files = _name_sides(files)
        words = dict.fromkeys(side_words(file.side_part)[0] for file in sideless)
        guesses.append(Guess("", "sides", f"the paths say {listed(list(words))}"))

    folds = dict.fromkeys(file.fold for file in files if file.fold and SPLIT not in file.source.made)
    if len(folds) > 1:
        files = _name_folds(files)
        guesses.append(Guess("", "folds", f"the paths number them {listed(list(folds))}"))
    return TableStack(tuple(file.source for file in files)), guesses


def _with_stated_side(source: InputTable) -> InputTable:
    """Add the side that the user or the file's own structure states, and the split that the file does."""
    side = source.table.side if source.stated_side is None else source.stated_side
    if side is not None:
        source = source.with_column(SIDE, Constant(side))
    if source.table.split:
        source = source.with_column(SPLIT, Constant(source.table.split))
    return source


def _telling_parts(paths: Sequence[str]) -> list[list[str]]:
    """Divide each path, less Hive partitions and less the folders that all share, which tell nothing apart."""
    folders = []
    names = []
    for path in paths:
        parts = list(PurePath(os.path.abspath(path)).parts)
        names.append("" if path.endswith(os.sep) else parts.pop())
        folders.append(parts)
    shared = len(os.path.commonprefix(folders))  # noqa: RUF071  # lists of parts, not text
    if len(paths) == 1:  # alone, test/list.txt is still named for its side
        shared -= 1
    return [
        [*(folder for folder in own[shared:] if "=" not in folder), name]
        for own, name in zip(folders, names, strict=True)
    ]


def _paths_name_sides(files: Sequence[_File], *, has_other_sides: bool) -> bool:
    """One side word alone is no split: `train_labels.csv` is often a whole table with a side column."""
    parts = [file.side_part for file in files]
    words = {side_words(part)[0] for part in parts if len(roles_in(part)) == 1}
    if len(words) != 1:
        return bool(words)
    return has_other_sides or any(len(roles_in(part)) > 1 for part in parts)


def _name_sides(files: Sequence[_File]) -> list[_File]:
    sideless = [file for file in files if SIDE not in file.source.made]
    folders_of_named_files = {os.path.dirname(file.path) for file in sideless if side_words(file.parts[-1])}
    named = []
    for file in files:
        if SIDE in file.source.made:
            named.append(file)
            continue
        # In a tree of media every folder counts, or a class such as test/train/ would pass for a side.
        is_media = file.path.endswith(os.sep)
        if len(roles_in(" ".join(file.parts) if is_media else file.side_part)) > 1:
            raise AuditError(f"{file.path} is named for two sides", _NAME_THE_SIDES)
        is_odd_one_out = not side_words(file.parts[-1]) and os.path.dirname(file.path) in folders_of_named_files
        if not file.side_part or is_odd_one_out:
            raise AuditError(f"{file.path} has no side in its name, while other files do", _NAME_THE_SIDES)
        named.append(file.with_constant(SIDE, side_words(file.side_part)[0]))
    return named


def _name_folds(files: Sequence[_File]) -> list[_File]:
    """Numbers make a split each if the paths also say the sides, and are the folds of one split if they do not."""
    shared_folder = os.path.dirname(os.path.commonprefix([file.path for file in files]))  # noqa: RUF071
    sides_of_fold: dict[str, set[str]] = defaultdict(set)
    for file in files:
        if SPLIT not in file.source.made:
            sides_of_fold[file.fold].add(_side_in_path(file, shared_folder))
    sides = set().union(*sides_of_fold.values())
    has_sides = any(SIDE in file.source.made for file in files) or (len(sides) > 1 and "" not in sides)
    if has_sides and not _all_sides_meet(sides_of_fold):
        return list(files)

    named = []
    for file in files:
        if SPLIT in file.source.made or (has_sides and not file.fold):
            named.append(file)
        elif has_sides:
            named.append(file.with_constant(SPLIT, f"fold {file.fold}"))
        elif file.fold:
            named.append(file.with_constant(FOLD, file.fold))
        else:
            raise AuditError(f"{file.path} has no fold in its name, while other files do", _NAME_THE_SIDES)
    return named


def _side_in_path(file: _File, shared_folder: str) -> str:
    side = file.source.constant(SIDE)
    if side is not None:
        return side
    words = side_words(file.path.removeprefix(shared_folder))
    return words[-1] if words else ""


def _all_sides_meet(sides_of_fold: dict[str, set[str]]) -> bool:
    """Tell whether a split for each fold would compare every two sides. For train=fold1.csv test=fold2.csv, no."""
    in_every_split = sides_of_fold.get("", set())
    splits = [sides | in_every_split for fold, sides in sides_of_fold.items() if fold]
    pairs = combinations(set().union(*splits), 2)
    return all(any(split.issuperset(pair) for split in splits) for pair in pairs)
