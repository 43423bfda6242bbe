"""Choose the rows to score: each val and test side on its own, or all the folds together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import NO_CODE, Ints
from groupaudit.arrays.counting import gather, mark
from groupaudit.errors import AuditError
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.results import UnscoredSide
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split

ALL_FOLDS = "folds"


class Portion(NamedTuple):
    """The placements that one split has on a scored side."""

    position: int
    """The position of the split among those of the data."""
    split: Split
    placements: Ints


class ScoredSide(NamedTuple):
    """The sides of one name in all the splits, or all their folds."""

    name: str
    portions: list[Portion]
    rows: Ints
    """The rows of the portions, one portion after another."""

    def folds(self) -> tuple[Ints, list[str]]:
        """Number each side of each split that the rows come from. Give the number of each row, and the names."""
        names: list[str] = []
        folds = []
        for portion in self.portions:
            split = portion.split
            side = gather(split.side, portion.placements)
            is_scored = mark(side, len(split.sides))
            folds.append(gather(np.cumsum(is_scored) - 1 + len(names), side))
            prefix = f"{split.name} " if len(self.portions) > 1 else ""
            names += [prefix + split.sides[number].name for number in np.flatnonzero(is_scored)]
        return np.concatenate(folds), names

    def inner_folds(self, data: Dataset) -> Ints:
        """Give the fold that each row has within this side, or -1 if it has none."""
        folds = []
        for portion in self.portions:
            rows = portion.split.rows_of(portion.placements)
            inner = next((split for split in data.splits if split.folds_of == portion.position), None)
            folds.append(inner.side_of_rows(data.rows)[rows] if inner else np.full(len(rows), NO_CODE))
        return np.concatenate(folds)


class Selection(NamedTuple):
    headline: ScoredSide
    sides: list[ScoredSide]
    """The val and test sides that are scored, the headline among them. There are none if the sides are folds."""
    unscored: list[UnscoredSide]

    @property
    def scored(self) -> list[ScoredSide]:
        """Every scored side. If the sides are folds, that is the headline alone."""
        return self.sides or [self.headline]

    @property
    def rows(self) -> Ints:
        """The rows of every scored side."""
        return np.concatenate([side.rows for side in self.scored])


def select_sides(sheets: Sequence[AnswerSheet], positions: Sequence[int]) -> Selection:
    """Choose among the sides of the splits at these positions. The headline is the first test side, or else val.

    Every sheet is scored on the same rows, so a side for which one has nothing is left out for all.
    """
    splits = {position: sheets[0].data.splits[position] for position in positions}
    if all(split.is_folds for split in splits.values()):
        portions = [Portion(position, split, np.arange(len(split.side))) for position, split in splits.items()]
        return Selection(_scored_side(ALL_FOLDS, portions), sides=[], unscored=[])

    roles = {side.name: side.role for split in splits.values() for side in split.sides}
    held_out = [name for role in ("test", "val") for name in roles if roles[name] == role]
    if not held_out:
        raise AuditError(
            f"{splits[positions[0]].name} has no val or test side to score", "Name it with --side test=VALUES."
        )
    headline = _side_named(held_out[0], splits)
    sides = []
    unscored = []
    for name, role in roles.items():
        if name == headline.name:
            sides.append(headline)
        elif role is None:
            unscored.append(UnscoredSide(name, "it is neither val nor test"))
        elif name in held_out:
            side = _side_named(name, splits)
            absent = next(filter(None, (sheet.absent_column(side.rows) for sheet in sheets)), None)
            if absent is None:
                sides.append(side)
            else:
                unscored.append(UnscoredSide(name, f"none of its rows has a value of {absent}"))
    return Selection(headline, sides, unscored)


def _side_named(name: str, splits: dict[int, Split]) -> ScoredSide:
    portions = [
        Portion(position, split, np.flatnonzero(split.side == number))
        for position, split in splits.items()
        for number, side in enumerate(split.sides)
        if side.name == name
    ]
    return _scored_side(name, portions)


def _scored_side(name: str, portions: list[Portion]) -> ScoredSide:
    rows = np.concatenate([portion.split.rows_of(portion.placements) for portion in portions])
    return ScoredSide(name, portions, rows)
