"""Find the column of a table that puts its rows on sides or in folds."""

import os
import re
from collections import Counter
from typing import NamedTuple

from groupaudit.infer.survey.sheets import Sheet
from groupaudit.infer.survey.side_names import role_in, role_of_word
from groupaudit.infer.vocabulary import FOLDS, SIDES, convention, role_of, words_in
from groupaudit.model.interpretation import Guess
from groupaudit.model.names import Role

_MOST_SIDES = 12
_MOST_FOLDS = 100
_NEARLY_ALL = 0.8
_YES = {"1", "true", "yes"}
_NO = {"0", "false", "no"}
_SPLIT_IN_NAME = re.compile(r"split|partition|train.*test")
_SIDE_FOLDER = r"(?i)(?:^|/)(train(?:ing)?|val(?:id(?:ation)?)?|dev|test(?:ing)?)/"


class SideColumn(NamedTuple):
    guesses: tuple[Guess, ...]
    """The options that say how the table is split."""
    samples: dict[str, Sheet]
    """The rows of each side."""


def find_side_column(sheet: Sheet) -> SideColumn | None:
    return column_of_side_words(sheet) or _column_of_codes(sheet) or _column_of_folds(sheet) or _sides_in_paths(sheet)


def column_of_side_words(sheet: Sheet) -> SideColumn | None:
    """Find the columns whose cells say train or test, whatever their own names."""
    columns = [column for column in sheet.cells if _holds_side_words(sheet, column)]
    if not columns:
        return None
    guesses = [Guess("--split", column, "its cells name sides") for column in columns]
    values = sorted(sheet.values(columns[0]))
    for value in values:
        role = _role_of_cell(value)
        if role and not role_of(value):
            has_rival = any(other != value and role_in(other) == role for other in values)
            side = f"{role}_{value}" if has_rival and not role_of_word(value) else role
            guesses.append(Guess("--side", f"{side}={value}", "it is another word for that side"))
    guesses += _repeats(sheet, columns)
    return SideColumn(tuple(guesses), {value: sheet.where(columns[0], value) for value in values})


def _role_of_cell(value: str) -> Role | None:
    return role_in(value) or role_of_word(value)


def _holds_side_words(sheet: Sheet, column: str) -> bool:
    values = sheet.values(column)
    if not 0 < len(values) <= _MOST_SIDES:
        return False
    roles = {value: _role_of_cell(value) for value in values}
    if not any(map(role_in, values)) or any(len(words_in(value)) > 3 or "." in value for value in values):
        return False
    # The sample of a large table that is sorted by side shows only the first.
    if len(set(roles.values()) - {None}) < 2 and sheet.share == 1 and not (len(values) > 1 and _is_named_split(column)):
        return False
    filled = list(filter(None, sheet.cells[column]))
    return _is_named_split(column) or sum(roles[cell] is not None for cell in filled) > _NEARLY_ALL * len(filled)


def _is_named_split(column: str) -> bool:
    return convention(column, SIDES) is not None or _SPLIT_IN_NAME.search(column) is not None


def _repeats(sheet: Sheet, side_columns: list[str]) -> list[Guess]:
    """Find the column, such as a seed, under each of whose values the same rows are placed again."""
    if sheet.key is not None or not sheet.id_columns:
        return []
    finest = sheet.id_columns[0]
    for column in sheet.cells:
        count = len(sheet.values(column))
        is_named = re.search(r"fold|seed|repeat|rep$|run|iter|trial|split", column) and column not in side_columns
        if is_named and 1 < count <= _MOST_FOLDS and column != finest:
            pairs = set(zip(sheet.cells[finest], sheet.cells[column], strict=True))
            if len(pairs) > _NEARLY_ALL * count * len(sheet.values(finest)):
                return [Guess("--per", column, "the same rows are placed again under each of its values")]
    return []


def _column_of_codes(sheet: Sheet) -> SideColumn | None:
    """Read a flag such as `is_train`, or numbers in a column or a file that is named for a split."""
    file_is_named = sheet.kind == "fields" and _SPLIT_IN_NAME.search(os.path.basename(sheet.path).lower())
    for column in sheet.cells:
        values = sheet.values(column)
        role = role_in(column)
        if role and len(values) == 2 and {value.lower() for value in values} <= _YES | _NO:
            other = "test" if role == "train" else "train"
            sides = {value: role if value.lower() in _YES else other for value in values}
            return _renamed(sheet, column, sides, "it is a flag that is named for a side")
        is_named = _is_named_split(column) or (file_is_named and len(sheet.cells) == 2)
        if not is_named or len(values) > _MOST_SIDES or 2 * len(values) > sheet.sampled_rows:
            continue
        if values and values <= {"0", "1", "2"} and (len(values) > 1 or sheet.share < 1):
            return _renamed(sheet, column, _sides_of_numbers(sheet, column), "it numbers the sides")
        if len(values) > 1:
            return _renamed(sheet, column, {}, "it is named for a split, and has few values")
    return None


def _sides_of_numbers(sheet: Sheet, column: str) -> dict[str, str]:
    """The commonest number is train and the highest other one is test. A sample may not show all three."""
    ((commonest, _),) = Counter(filter(None, sheet.cells[column])).most_common(1)
    numbers = sheet.values(column) if sheet.share == 1 else {"0", "1", "2"}
    others = sorted(numbers - {commonest}, reverse=True)
    return {commonest: "train", **dict(zip(others, ["test", "val"], strict=False))}


def _renamed(sheet: Sheet, column: str, sides: dict[str, str], evidence: str) -> SideColumn:
    guesses = [Guess("--split", sibling, evidence) for sibling in _siblings(sheet, column)]
    for value, side in sorted(sides.items()):
        guesses.append(Guess("--side", f"{side}={value}", "the likeliest meaning: the overlaps do not depend on it"))
    samples = {sides.get(value, value): sheet.where(column, value) for value in sorted(sheet.values(column))}
    return SideColumn(tuple(guesses), samples)


def _siblings(sheet: Sheet, column: str) -> list[str]:
    """List the columns that differ from this one only by a number, as `split_1` and `split_2` do."""
    if sheet.kind != "table":
        return [column]
    return [other for other in sheet.cells if words_in(other) == words_in(column)]


def _column_of_folds(sheet: Sheet) -> SideColumn | None:
    for column in sheet.cells:
        values = sheet.values(column)
        is_named = convention(column, FOLDS) or {"fold", "folds", "kfold", "cv"}.intersection(words_in(column))
        if is_named and len(values) <= _MOST_FOLDS and (len(values) > 1 or sheet.share < 1):
            if len(_siblings(sheet, column)) > 1:
                return _renamed(sheet, column, {}, "each of these numbered columns is a split")
            guess = Guess("--fold", column, "it is named for folds, and has few values")
            return SideColumn((guess,), {value: sheet.where(column, value) for value in sorted(values)})
    return None


def _sides_in_paths(sheet: Sheet) -> SideColumn | None:
    if sheet.key is None or "split" in sheet.cells:
        return None
    matches = list(map(re.compile(_SIDE_FOLDER).search, sheet.cells[sheet.key]))
    sides = [match[1] for match in matches if match]
    if len(sides) < len(matches) or len(set(sides)) < 2:
        return None
    evidence = "each path goes through a folder that is named for a side"
    guesses = (Guess("--derive", f"split={sheet.key}:{_SIDE_FOLDER}", evidence), Guess("--split", "split", evidence))
    with_sides = Sheet(sheet.paths, sheet.kind, {**sheet.cells, "split": sides}, sheet.share)
    return SideColumn(guesses, {side: with_sides.where("split", side) for side in sorted(set(sides))})
