"""Choose the rows to score: each val and test side on its own, or all the folds together."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.columns.coding import number_pairs
from groupaudit.errors import AuditError
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.results import UnscoredSide
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split

ALL_FOLDS = "folds"

Splits = dict[int, Split]
"""Some splits, each under its position among those of the data."""


class ScoredSide:
    """The sides of one name in some splits, or all their folds."""

    def __init__(self, name: str, splits: Splits) -> None:
        self.name = name
        self.portions: dict[int, Ints] = {}
        """The rows that it has in each split, under the position of that split."""
        parts: list[tuple[str, str]] = []
        folds = []
        for position, split in splits.items():
            is_scored = np.array([name in (ALL_FOLDS, side) for side in split.side_names])
            if is_scored.any():
                placements = np.flatnonzero(is_scored[split.side])
                self.portions[position] = split.rows_of(placements)
                fold_of_side = np.cumsum(is_scored, dtype=np.int32) - 1 + len(parts)
                folds.append(fold_of_side[split.side[placements]])
                parts += [(split.name, side) for side in compress(split.side_names, is_scored)]
        self.rows = np.concatenate(list(self.portions.values()))
        self.fold_names = [f"{split} {side}" if len(folds) > 1 else side for split, side in parts]
        """Each side of each split that the rows come from is reported as a fold."""
        self.fold = np.concatenate(folds)
        """For each of the rows, a position in `fold_names`."""

    def keep(self, is_kept: Bools) -> None:
        """Leave out all but the flagged rows of the data."""
        self.fold = self.fold[is_kept[self.rows]]
        self.rows = self.rows[is_kept[self.rows]]
        self.portions = {position: rows[is_kept[rows]] for position, rows in self.portions.items()}

    def merge_folds(self) -> None:
        self.fold = np.zeros_like(self.fold)
        self.fold_names = [self.name]

    def models(self, data: Dataset) -> Ints:
        """Number the model that rated each row. Each fold or split has one, as has each fold within the side."""
        inner = {split.folds_of: split for split in data.splits}
        inner_folds = [
            inner[position].side_of_rows(data.rows)[rows] + 1 if position in inner else np.zeros_like(rows)
            for position, rows in self.portions.items()
        ]
        inner_fold = np.concatenate(inner_folds)
        return number_pairs(self.fold, inner_fold)[0] if inner_fold.any() else self.fold


class Selection(NamedTuple):
    """The sides that are scored, and those that are left out."""

    headline: ScoredSide
    sides: list[ScoredSide]
    """Every scored side, the headline among them."""
    unscored: list[UnscoredSide]


def select_sides(sheets: list[AnswerSheet], splits: Splits) -> Selection:
    """Choose among the sides of some splits. The headline is the first test side, or else val.

    Every sheet is scored on the same rows, so a side for which one has nothing is left out for all.
    """
    first, *_ = splits.values()
    if first.is_folds:
        folds = ScoredSide(ALL_FOLDS, splits)
        return Selection(folds, [folds], [])

    roles = {side.name: side.role for split in splits.values() for side in split.sides}
    held_out = {name: ScoredSide(name, splits) for role in ("test", "val") for name in roles if roles[name] == role}
    if not held_out:
        raise AuditError(f"{first.name} has no val or test side to score", "Name it with --side test=VALUES.")
    headline, *_ = held_out.values()
    selection = Selection(headline, [], [])
    for name, role in roles.items():
        if role is None:
            selection.unscored.append(UnscoredSide(name, "it is neither val nor test"))
        elif name in held_out:
            side = held_out[name]
            absent = [column for sheet in sheets for column, lacks in sheet.lacks.items() if lacks[side.rows].all()]
            if absent and side is not headline:
                selection.unscored.append(UnscoredSide(name, f"none of its rows has a value of {absent[0]}"))
            else:
                selection.sides.append(side)
    return selection
