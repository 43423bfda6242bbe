"""The one kernel behind every kind of overlap: which codes are on sides that must be apart."""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import combinations
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, mark, pack_pairs, spans, tally
from groupaudit.model.split import Split
from groupaudit.rules.spread import Spread, count_codes, find_cells, held_out_sides

_MOST_CELL_PAIRS = 4_000_000
"""Past this many pairs of cells, only the sides that leak the most are compared when the worst pairs are sought."""
_FEWEST_COMPARED_SIDES = 15
"""This many sides are always compared. They have just over MAX_PAIRS pairs."""


class Pardon(NamedTuple):
    """One code, and the sides that may share it."""

    code: int
    sides: Sequence[int]


def tested_sides(split: Split) -> Bools:
    """Tell for each side whether a model is scored on it: val and test are, and so is every fold."""
    return held_out_sides(split) | split.is_folds


class Overlap:
    """The codes of a spread that are on two sides, less the pairs of sides that are `allowed` and the `pardons`."""

    def __init__(self, spread: Spread, allowed: Iterable[tuple[int, int]], pardons: Sequence[Pardon] = ()) -> None:
        self.spread = spread
        other_sides = tally(spread.cells.a, spread.size) - 1
        shared = spread.cells.where(other_sides[spread.cells.a] > 0)

        allowed = set(allowed)
        pardoned = {
            (code, *pair) for code, sides in pardons for pair in combinations(sorted(sides), 2) if pair not in allowed
        }
        excuses = [np.array(list(pardoned), np.int64).reshape(-1, 3).T]
        for first, second in allowed:
            excuses.append(np.stack(np.broadcast_arrays(shared.a[shared.b == first], first, second)))
        self._excuses = np.hstack(excuses)
        """Each column has a code and two sides that may share it. No two columns are the same."""

        forgiven_sides = tally(self._forgiven(shared).ravel(), len(shared.a))
        self.cells = shared.where(other_sides[shared.a] > forgiven_sides)
        """The rows for each code (`a`) and side (`b`) that is at fault, since it shares with a side that it may not."""

    @property
    def codes(self) -> int:
        """How many codes are at fault."""
        return count_codes(self.cells)

    @property
    def flagged(self) -> Bools:
        """Tells for each edge of the spread whether it is at fault."""
        if self._excuses.size:
            return self.spread.edges_in(self.cells)
        return self.spread.edges_to(mark(self.cells.a, self.spread.size))

    @property
    def placements(self) -> Bools:
        """Tells for each placement whether it is at fault."""
        return self.spread.edges.touching(self.flagged)

    def only(self, codes: Bools) -> "Overlap":
        """Give the part of the overlap that is of the chosen codes."""
        part = copy(self)
        part.cells = self.cells.where(codes[self.cells.a])
        return part

    def _forgiven(self, cells: Cells) -> Ints:
        """Find the pairs of these cells that may have the same code. Each is a column of two positions."""
        codes, *sides = self._excuses
        pairs = np.stack([find_cells(cells, codes, side) for side in sides])
        return pairs[:, pairs.min(axis=0) >= 0]

    def clashes(self) -> tuple[Cells, Cells]:
        """Pair the cells that may not have the same code. The first of each pair is on the lower side.

        If the pairs would be too many, only those between the sides that leak the most are given.
        """
        cells = self.cells
        compared_sides = len(self.spread.split.sides)
        side_rank = np.argsort(np.argsort(-tally(cells.b, compared_sides), kind="stable"))
        while compared_sides > _FEWEST_COMPARED_SIDES and _later_cells(cells).sum() > _MOST_CELL_PAIRS:
            compared_sides = max(_FEWEST_COMPARED_SIDES, compared_sides * 2 // 3)
            cells = cells.where(side_rank[cells.b] < compared_sides)

        later = _later_cells(cells)
        positions = np.arange(len(later))
        first = np.repeat(positions, later)
        second = spans(positions + 1, later)
        clash = ~np.isin(pack_pairs(first, second), pack_pairs(*self._forgiven(cells)))
        return cells.take(first[clash]), cells.take(second[clash])


def _later_cells(cells: Cells) -> Ints:
    """For each cell, count those after it that have the same code."""
    last_of_code: Ints = np.cumsum(np.bincount(cells.a)) - 1
    return last_of_code[cells.a] - np.arange(len(cells.a))
