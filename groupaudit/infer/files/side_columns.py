"""Find the column that puts a table's rows on sides or in folds, whatever its name."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.columns.value_shapes import are_plain_numbers
from groupaudit.filesystem import is_file, size_of
from groupaudit.formats.readers import TABLE_EXTENSIONS
from groupaudit.infer.files.families import Families, Family, role_or_name
from groupaudit.infer.files.samples import Sample, found_in_each
from groupaudit.infer.words import (
    FLAGS,
    FOLDS,
    SIDES,
    WEAK_SIDE_WORDS,
    YES,
    convention,
    is_key,
    named_as,
    role_of,
    words_in,
)
from groupaudit.model.interpretation import Answer, Guess, answer
from groupaudit.spec.parse import SideLayout

_MOST_SIDES = 12
_MOST_FOLDS = 100
_LARGEST_NEIGHBOUR = 32 << 20
"""A larger file that can only be read whole is not opened just to see what it is."""
_SPLIT_IN_NAME = re.compile(r"split|partition|train.*test")
_SIDE_VALUE = re.compile(r"[^\W\d]+([- ][^\W\d]+){0,2}\d?")
"""A few words, as in `test_unseen` and `val2`, and not an id such as `train_0042`."""
_SIDE_FOLDER = r"(?i)(?:^|/)(train(?:ing)?|val(?:id(?:ation)?)?|dev|test(?:ing)?)/"


class SideColumn(NamedTuple):
    names: list[str]
    """One for each split."""
    guesses: Answer
    """The options that read it."""
    is_sure: bool


def note_side_columns(families: Families, stated: SideLayout) -> None:
    """Look at cells where names give no sides, or where a header hints. A likely column yields to any sure sides."""
    by_names = {role_or_name(side) for family in families for side in family.sides.values() if side}
    is_named = len(by_names) > 1 and not stated.sides
    found = {}
    for family in families:
        if is_named and not family.has_named_sides and _is_costly(family):
            family.parts = []
        if (is_named and family.has_named_sides) or family.has_own_sides:
            continue
        columns = family.sample.columns
        named = [column for column in stated.placing if column in columns]
        usual = named_as(SIDES + FOLDS, columns)
        if (named and not family.fields) or (usual and (family.is_typed or len(families) == 1)):
            found[family] = SideColumn(named or usual[:1], guesses=(), is_sure=True)
        elif (usual or not is_named) and (column := find_side_column(family.sample)):
            found[family] = column

    has_sure_sides = is_named or any(family.has_own_sides for family in families)
    has_sure_sides |= any(column.is_sure for column in found.values())
    for family, column in found.items():
        if column.is_sure or not has_sure_sides:
            family.side_columns = column.names
            family.sides = {source: source.stated_side for source in family.sources}


def _is_costly(family: Family) -> bool:
    is_read_whole = family.format not in TABLE_EXTENSIONS - {"json", "xlsx", "npy"} and not family.is_typed
    path = family.first.path
    return is_read_whole and is_file(path) and size_of(path) > _LARGEST_NEIGHBOUR


def find_side_column(sample: Sample) -> SideColumn | None:
    """Side words in cells are sure, and so are folds. Flags, numbers and folders in paths are only likely."""
    few = {column: values for column, values in sample.values.items() if 1 < len(values) <= _MOST_FOLDS}
    columns = [column for column in named_as(SIDES, sample.values) if any(map(role_of, sample.values[column]))]
    columns = columns or [column for column in few if not is_key(column) and _holds_side_words(sample.cells[column])]
    if columns:
        return SideColumn(columns, answer("--split", columns, "its cells name sides"), is_sure=True)

    folds = [column for column in few if convention(column, FOLDS) or {"fold", "folds", "cv"} & set(words_in(column))]
    folds = [column for column in folds if are_plain_numbers(few[column]) or "fold" in few[column][0].lower()]
    if folds:
        option = "--fold" if len(folds) == 1 else "--split"
        return SideColumn(folds, answer(option, folds, "it is named for folds"), is_sure=len(folds) == 1)

    file = os.path.basename(sample.inputs[0].path) if len(sample.columns) == 2 else ""
    is_file_named = _SPLIT_IN_NAME.search(file.lower())
    for column, values in few.items():
        sides = _sides_of_codes(column, sample.cells[column])
        is_named = convention(column, SIDES) or _SPLIT_IN_NAME.search(column) or (is_file_named and sides)
        is_flag = role_of(column) and FLAGS.issuperset(map(str.lower, values))
        if (is_named or is_flag) and len(values) <= _MOST_SIDES:
            renames = answer("--side", sides, "the likeliest meaning, on which the overlaps do not depend")
            guesses = (Guess("--split", column, "it is named for a split, and has few values"), *renames)
            return SideColumn([column], guesses, is_sure=False)

    for column in sample.id_columns:
        folders = found_in_each(_SIDE_FOLDER, sample.values[column])
        if all(folders) and _holds_side_words(folders):
            evidence = "each path goes through a folder that is named for a side"
            derivation = Guess("--derive", f"split={column}:{_SIDE_FOLDER}", evidence)
            return SideColumn(["split"], (derivation,), is_sure=False)
    return None


def _holds_side_words(cells: Sequence[str]) -> bool:
    counts = Counter(cells)
    sides = [value for value in counts if _SIDE_VALUE.fullmatch(value) and role_of(value)]
    with_a_role = sum(counts[side] for side in sides)
    return len(counts) <= _MOST_SIDES and len(set(map(role_of, sides))) > 1 and 2 * with_a_role > len(cells)


def _sides_of_codes(column: str, cells: Sequence[str]) -> list[str]:
    """Say what `--side` should make of flags, of short words, or of 0, 1 and 2, where the commonest is train."""
    values = [value for value, _ in Counter(map(str.lower, cells)).most_common()]
    role = role_of(column)
    if role and FLAGS.issuperset(values):
        other = "test" if role == "train" else "train"
        return [f"{role if value in YES else other}={value}" for value in values]
    if set(values) <= {"0", "1", "2"}:
        others = sorted(values[1:], reverse=True)
        return [f"{side}={value}" for side, value in zip(("train", "test", "val"), [values[0], *others], strict=False)]
    return [f"{WEAK_SIDE_WORDS[value]}={value}" for value in values if value in WEAK_SIDE_WORDS]
