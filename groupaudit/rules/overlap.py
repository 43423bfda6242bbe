"""How the values of a column lie over the sides of a split, and which are on sides that must be apart.

This is the one kernel behind every kind of overlap.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import (
    Cells,
    code_count,
    crosstab,
    gather,
    how_many,
    indexes_of,
    mark,
    pack_pairs,
    run_starts,
    spans,
    tally,
)
from groupaudit.arrays.edges import Edges
from groupaudit.model.column import CodedColumn
from groupaudit.model.names import HELD_OUT
from groupaudit.model.split import Split


class Spread:
    """The codes of one column, on the sides of one split. The column leads from the split's placements."""

    def __init__(self, split: Split, column: CodedColumn, weight: Ints | None) -> None:
        self.split = split
        self.size = column.size
        self.weight = weight
        """How many rows each placement stands for. None means one each."""
        self.edges = edges = column.edges.known()
        """The relation from the split's placements to their codes."""
        self.column = replace(column, edges=edges)
        self.side: Ints = edges.carry(split.side)
        """The side of each edge."""
        edge_weight = None if weight is None else edges.carry(weight)
        self.cells = crosstab(edges.target, self.side, edge_weight)
        """The rows for each code (`a`) and side (`b`)."""
        self.codes = count_codes(self.cells)
        """How many codes occur."""

    @property
    def present(self) -> Bools:
        """Tells for each code whether it occurs."""
        return mark(self.cells.a, self.size)

    def has(self, sides: Bools) -> Bools:
        """Tell for each code whether it is on one of the chosen sides."""
        return mark(self.cells.a[sides[self.cells.b]], self.size)

    def edges_to(self, codes: Bools) -> Bools:
        """Tell for each edge whether it leads to one of the chosen codes."""
        return gather(codes, self.edges.target)

    def edges_in(self, cells: Cells) -> Bools:
        """Tell for each edge whether its code and side are those of one of the cells."""
        flagged = self.edges_to(mark(cells.a, self.size))
        candidates = np.flatnonzero(flagged)
        side_count = np.int64(self.split.side_count)
        own_cells = self.edges.target[candidates] * side_count + self.side[candidates]
        flagged[candidates] = np.isin(own_cells, cells.a * side_count + cells.b)
        return flagged

    def where(self, flagged: Bools) -> CodedColumn:
        """Give the column with only the flagged edges."""
        return replace(self.column, edges=self.edges.where(flagged))

    def recoded(self, codes: Ints) -> "Spread":
        """Give each code a new one, which has no text, or drop it with -1. Several codes may become one."""
        edges = Edges.union([self.edges.recoded(codes)])
        return Spread(self.split, CodedColumn(self.column.name, edges, code_count(codes), None), self.weight)

    def leaked(self) -> Bools:
        """Tell for each placement whether training rows have one of its codes. A fold is trained on all the others."""
        on_several_sides = tally(self.cells.a, self.size) > 1
        is_trained_on = on_several_sides if self.split.is_folds else self.has(self.split.with_role("train"))
        return self.edges.touching(self.edges_to(is_trained_on))


def count_codes(cells: Cells) -> int:
    """Count the distinct codes of some cells."""
    return how_many(run_starts(cells.a))


def find_cells(cells: Cells, codes: Ints, sides: Ints) -> Ints:
    """Give the position among the cells of each code on its side, or -1 if there is no such cell."""
    packed = pack_pairs(cells.a, cells.b)
    wanted = pack_pairs(codes, sides)
    positions = np.searchsorted(packed[:-1], wanted)  # whatever lies beyond all the cells is compared with the last
    return np.where(gather(packed, positions) == wanted, positions, -1)


def placements_in(edges: Edges) -> Ints:
    """List the placements that have one of these edges, each once."""
    sources = edges.sources()
    return sources[run_starts(sources)]


class Spreading(NamedTuple):
    """A spread in a few figures, which hint at whether its column is an identity."""

    identities: int
    rows: int
    """The rows that have a value."""
    shared: int
    by_chance: float
    """How many would be shared if the rows were dealt out at random."""
    sides: int
    share_everywhere: float
    """The share of the rows whose value is on every side."""

    @classmethod
    def of(cls, cells: Cells) -> Self:
        rows = np.bincount(cells.a, cells.weight)
        sides = np.bincount(cells.a)
        total = int(rows.sum())
        side_rows = np.bincount(cells.b, cells.weight)
        sizes, counts = np.unique(rows[rows > 1], return_counts=True)
        on_one_side = ((side_rows[:, None] / total) ** sizes).sum(axis=0)
        return cls(
            identities=how_many(rows),
            rows=total,
            shared=how_many(sides > 1),
            by_chance=float((counts * (1 - on_one_side)).sum()),
            sides=len(side_rows),
            share_everywhere=float(rows[sides == len(side_rows)].sum() / max(total, 1)),
        )


_MOST_CELL_PAIRS = 4_000_000
"""Past this many pairs of cells, only the sides that leak the most are compared when the worst pairs are sought."""
_FEWEST_COMPARED_SIDES = 15
"""This many sides are always compared. They have just over MAX_PAIRS pairs."""


Pardon = tuple[int, Sequence[int]]
"""One code, and the sides that may share it."""


def tested_sides(split: Split) -> Bools:
    """Tell for each side whether a model is scored on it: val and test are, and so is every fold."""
    return split.with_role(*HELD_OUT) | split.is_folds


class Overlap:
    """The codes of a spread that are on two sides, less the `pardons` and what the split allows for the `key`."""

    def __init__(self, spread: Spread, key: str | None = None, pardons: Iterable[Pardon] = ()) -> None:
        self.spread = spread
        allowed = spread.split.allowances(key)
        other_sides = tally(spread.cells.a, spread.size) - 1
        shared = spread.cells.where(other_sides[spread.cells.a] > 0)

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
        compared_sides = self.spread.split.side_count
        side_rank = np.argsort(np.argsort(-tally(cells.b, compared_sides), kind="stable"))
        while compared_sides > _FEWEST_COMPARED_SIDES and _later_cells(cells).sum() > _MOST_CELL_PAIRS:
            compared_sides = max(_FEWEST_COMPARED_SIDES, compared_sides * 2 // 3)
            cells = cells.where(side_rank[cells.b] < compared_sides)

        later = _later_cells(cells)
        positions = indexes_of(later)
        first = np.repeat(positions, later)
        second = spans(positions + 1, later)
        clash = ~np.isin(pack_pairs(first, second), pack_pairs(*self._forgiven(cells)))
        return cells.take(first[clash]), cells.take(second[clash])


def _later_cells(cells: Cells) -> Ints:
    """For each cell, count those after it that have the same code."""
    last_of_code = np.cumsum(np.bincount(cells.a)) - 1
    return last_of_code[cells.a] - indexes_of(cells.a)
