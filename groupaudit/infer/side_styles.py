"""Sides that write the same ids in different styles throughout, as with `p1.nii.gz` in train and `p1` in test."""

from collections.abc import Collection, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT, one_array, take, texts, to_numpy
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.text import matching
from groupaudit.columns.spelling import plain_forms
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split

_MOST_SIDES = 20


class _Affix(NamedTuple):
    """Something that one writer puts on every id, and another leaves off."""

    name: str
    pattern: str
    """This matches the affix. Its one group is whatever of the match must stay."""


_FOLDER = _Affix("a folder", r"^.*[/\\](.)")
_EXTENSION = _Affix("an extension", r"(.)\.[A-Za-z][A-Za-z0-9]{0,4}(?:\.(?:gz|bz2|xz|zst))?$")
_PREFIX_OF_CODE = _Affix("a prefix", r"^[A-Za-z]+[-_]([A-Za-z]+[0-9].*)$")
_PREFIX = _Affix("a prefix", r"^[A-Za-z]+[-_ ]?([0-9]+)$")


def refuse_mixed_styles(data: Dataset) -> None:
    """Refuse if two sides have values in common once the affixes that only one of them writes are taken off."""
    for split in data.splits:
        if len(split.sides) > _MOST_SIDES:
            continue
        for key in data.apart_keys:
            if key.kind == "identity":
                affixes = [_FOLDER, _EXTENSION, _PREFIX_OF_CODE, _PREFIX]
                _compare_sides(key.identities, split, affixes, split.allowances(key.name))
        for column in data.instances:
            if column.name not in data.path_columns:
                _compare_sides(column, split, [_FOLDER, _EXTENSION], split.allowances(None))


def _compare_sides(
    column: CodedColumn, split: Split, affixes: Sequence[_Affix], allowed: Collection[tuple[int, int]]
) -> None:
    if column.values is None or not _first_values_differ(column, split, affixes):
        return
    edges = column.edges.pick(split.rows).known()
    side_of_edge = edges.carry(split.side)
    spellings = one_array(column.values).cast(TEXT)
    values = [take(spellings, distinct(edges.target[side_of_edge == side])) for side in range(len(split.sides))]
    for longer, shorter in permutations(range(len(values)), 2):
        if (min(longer, shorter), max(longer, shorter)) in allowed:
            continue
        removed = _affixes_that_hide_twins(values[longer], values[shorter], affixes)
        if removed:
            raise AuditError(
                f"Every {column.name} of one side has {' and '.join(removed)} that those of another lack, "
                "and otherwise some are the same",
                "Write them in one style, or draw out what they have in common with --derive. "
                "If they really are different, add --exact.",
                quoted=f"{split.sides[longer].name} has {values[longer][0]}; "
                f"{split.sides[shorter].name} has {values[shorter][0]}",
            )


def _first_values_differ(column: CodedColumn, split: Split, affixes: Sequence[_Affix]) -> bool:
    """One value from each side shows that nearly every split is in one style."""
    first_rows = split.rows_of(np.array([np.argmax(split.side == side) for side in range(len(split.sides))]))
    codes = column.edges.first()[first_rows]
    if codes.min() < 0:
        return True
    firsts = texts([column.show(code) or "" for code in codes])
    return any(0 < np.count_nonzero(matching(firsts, affix.pattern)) < len(firsts) for affix in affixes)


def _affixes_that_hide_twins(longer: pa.Array, shorter: pa.Array, affixes: Sequence[_Affix]) -> list[str]:
    """Name the affixes that are on all of `longer` and none of `shorter`, if the two share a value without them."""
    if not len(longer) or not len(shorter):
        return []
    removed = []
    for affix in affixes:
        if matching(longer, affix.pattern).all() and not matching(shorter, affix.pattern).any():
            longer = pc.replace_substring_regex(longer, affix.pattern, r"\1", max_replacements=1)
            removed.append(affix.name)
    if removed and to_numpy(pc.is_in(plain_forms(longer), plain_forms(shorter))).any():
        return removed
    return []
