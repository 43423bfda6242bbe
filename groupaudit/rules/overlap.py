"""The one kernel behind every kind of overlap: which codes are on sides that must be apart."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, mark, run_starts, spans, tally
from groupaudit.model.findings import MAX_PAIRS, Pair
from groupaudit.model.split import Split
from groupaudit.rules.spread import CellFinder, Spread, count_codes, held_out_sides

_MOST_CELL_PAIRS = 4_000_000
"""Past this many pairs of cells, only the sides that leak the most are compared when the worst pairs are sought."""
_FEWEST_COMPARED_SIDES = 15
"""This many sides are always compared. They have just over MAX_PAIRS pairs."""


class Pardon(NamedTuple):
    """One code, and the sides that may share it."""

    code: int
    sides: Sequence[int]


class _CellPairs(NamedTuple):
    """Pairs of cells that have the same code, as positions among the shared cells. The lower side is first."""

    first: Ints
    second: Ints

    def where(self, keep: Bools) -> "_CellPairs":
        return _CellPairs(self.first[keep], self.second[keep])


def tested_sides(split: Split) -> Bools:
    """Tell for each side whether a model is scored on it: val and test are, and so is every fold."""
    if split.is_folds:
        return np.ones(len(split.sides), bool)
    return held_out_sides(split)


class Overlap:
    """The codes of a spread that are on two sides, less the pairs of sides that are `allowed` and the `pardons`."""

    def __init__(self, spread: Spread, allowed: Iterable[tuple[int, int]], pardons: Sequence[Pardon] = ()) -> None:
        self.spread = spread
        self._side_count = len(spread.split.sides)
        self._allowed = set(allowed)
        self._shared = _shared_cells(spread.cells)
        self._finder = CellFinder(self._shared, self._side_count)
        self._pardoned = self._pardoned_pairs(pardons)
        self._forgives = bool(self._allowed or self._pardoned)
        self._at_fault = self._count_rivals() > 0
        self.cells: Cells = self._shared.where(self._at_fault)
        """The rows for each code (`a`) and side (`b`) that is at fault."""
        self.codes = count_codes(self.cells)
        """How many codes are at fault."""

    def only(self, codes: Bools) -> "Overlap":
        """Give the part of the overlap that is of the chosen codes."""
        if codes[self.cells.a].all():
            return self
        part = copy(self)
        for cached in ("flagged", "_faulty_spread"):
            vars(part).pop(cached, None)
        part._at_fault = self._at_fault & codes[self._shared.a]
        part.cells = self._shared.where(part._at_fault)
        part.codes = count_codes(part.cells)
        return part

    @cached_property
    def flagged(self) -> Bools:
        """Tells for each edge of the spread whether it is at fault."""
        if self._forgives:
            return self.spread.edges_in(self.cells)
        return self.spread.edges_to(mark(self.cells.a, self.spread.size))

    @property
    def rows(self) -> int:
        """How many rows are at fault. A row with two shared identities is still one row."""
        if self.spread.edges.fans_out():
            return self.spread.rows(self.flagged)
        return int(self.cells.weight.sum())

    def pairs(self) -> tuple[Pair, ...]:
        """Give the pairs of sides that share the most, the worst first."""
        cell_pairs = self._cell_pairs()
        shared_codes = self._per_pair_of_sides(cell_pairs, weights=None)
        first_rows = self._per_pair_of_sides(cell_pairs, self._shared.weight[cell_pairs.first]).weight
        second_rows = self._per_pair_of_sides(cell_pairs, self._shared.weight[cell_pairs.second]).weight
        worst_first = np.lexsort((-(first_rows + second_rows), -shared_codes.weight))

        sides = self.spread.split.sides
        fans_out = self.spread.edges.fans_out()
        pairs = []
        for position in worst_first[: MAX_PAIRS + len(self._allowed)]:
            first = int(shared_codes.a[position])
            second = int(shared_codes.b[position])
            if (first, second) in self._allowed:
                continue
            if fans_out:
                rows = self._distinct_rows(cell_pairs, first, second)
            else:
                rows = (int(first_rows[position]), int(second_rows[position]))
            names = (sides[first].name, sides[second].name)
            pairs.append(Pair(sides=names, identities=int(shared_codes.weight[position]), rows=rows))
        return tuple(pairs[:MAX_PAIRS])

    def _count_rivals(self) -> Ints:
        """For each shared cell, count the other sides that have its code and may not share it."""
        sides_per_code = _run_lengths(self._shared.a)
        rivals = np.repeat(sides_per_code - 1, sides_per_code)
        allowed_pairs = [
            self._on_both(self._shared.a[self._shared.b == first], first, second) for first, second in self._allowed
        ]
        for forgiven in [*allowed_pairs, *self._pardoned]:
            rivals[forgiven.first] -= 1
            rivals[forgiven.second] -= 1
        return rivals

    def _pardoned_pairs(self, pardons: Sequence[Pardon]) -> list[_CellPairs]:
        """Find the cells that pardons forgive. Each pair is found once, and not if it is allowed anyway."""
        pardoned = {
            (pardon.code, sides)
            for pardon in pardons
            for sides in combinations(sorted(pardon.sides), 2)
            if sides not in self._allowed
        }
        return [self._on_both(np.array([code]), *sides) for code, sides in pardoned]

    def _on_both(self, codes: Ints, first_side: int, second_side: int) -> _CellPairs:
        """Find the two cells of each of these codes that is on both sides."""
        first = self._finder.find(codes, first_side)
        second = self._finder.find(codes, second_side)
        return _CellPairs(first, second).where((first >= 0) & (second >= 0))

    def _cell_pairs(self) -> _CellPairs:
        """Pair every two compared cells of one code, unless a pardon forgives them."""
        cells = self._compared_cells()
        sides_per_code = _run_lengths(self._shared.a[cells])
        following = np.arange(1, len(cells) + 1)
        later_cells = np.repeat(np.cumsum(sides_per_code), sides_per_code) - following
        pairs = _CellPairs(first=np.repeat(cells, later_cells), second=cells[spans(following, later_cells)])
        if not self._pardoned:
            return pairs
        pardoned = np.concatenate([self._packed(forgiven) for forgiven in self._pardoned])
        return pairs.where(~np.isin(self._packed(pairs), pardoned))

    def _compared_cells(self) -> Ints:
        """Choose the cells at fault. If their pairs would be too many, keep those on the sides that leak the most."""
        cells = np.flatnonzero(self._at_fault)
        leaks_per_side = tally(self.cells.b, self._side_count)
        side_rank = np.argsort(np.argsort(-leaks_per_side, kind="stable"))
        compared_sides = self._side_count
        while compared_sides > _FEWEST_COMPARED_SIDES and self._count_pairs(cells) > _MOST_CELL_PAIRS:
            compared_sides = max(_FEWEST_COMPARED_SIDES, compared_sides * 2 // 3)
            cells = cells[side_rank[self._shared.b[cells]] < compared_sides]
        return cells

    def _count_pairs(self, cells: Ints) -> int:
        sides_per_code = _run_lengths(self._shared.a[cells])
        return int((sides_per_code * (sides_per_code - 1)).sum()) // 2

    def _packed(self, pairs: _CellPairs) -> Ints:
        return pairs.first * len(self._shared.a) + pairs.second

    def _per_pair_of_sides(self, pairs: _CellPairs, weights: Ints | None) -> Cells:
        side = self._shared.b
        return crosstab(side[pairs.first], self._side_count, side[pairs.second], self._side_count, weights)

    def _distinct_rows(self, pairs: _CellPairs, first_side: int, second_side: int) -> tuple[int, int]:
        """Count the rows of two sides that have a code in common, where one row may have several."""
        between = (self._shared.b[pairs.first] == first_side) & (self._shared.b[pairs.second] == second_side)
        common_codes = mark(self._shared.a[pairs.first[between]], self.spread.size)
        faulty = self._faulty_spread
        in_common = faulty.edges_to(common_codes)
        first_rows = faulty.rows(in_common & (faulty.side == first_side))
        second_rows = faulty.rows(in_common & (faulty.side == second_side))
        return first_rows, second_rows

    @cached_property
    def _faulty_spread(self) -> Spread:
        spread = self.spread
        return Spread(spread.split, spread.edges.where(self.flagged), spread.size, spread.weight)


def _shared_cells(cells: Cells) -> Cells:
    """Keep the cells of the codes that are on more than one side."""
    is_first = run_starts(cells.a)
    is_last = np.roll(is_first, -1)
    return cells.where(~(is_first & is_last))


def _run_lengths(ordered: Ints) -> Ints:
    return np.diff(np.flatnonzero(run_starts(ordered)), append=len(ordered))
