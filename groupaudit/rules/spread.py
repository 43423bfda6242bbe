"""How the values of a column lie over the sides of a split."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, mark, run_starts, tally
from groupaudit.arrays.edges import Edges
from groupaudit.model.split import Split


class Spread:
    """The codes of one column, on the sides of one split. There are `size` codes."""

    def __init__(self, split: Split, edges: Edges, size: int, weight: Ints | None) -> None:
        self.split = split
        self.size = size
        self.weight = weight
        """How many rows each placement stands for. None means one each."""
        self.edges = edges.known()
        """The relation from the split's placements to their codes."""
        self.side: Ints = self.edges.carry(split.side)
        """The side of each edge."""
        edge_weight = None if weight is None else self.edges.carry(weight)
        self.cells = crosstab(self.edges.target, size, self.side, len(split.sides), edge_weight)
        """The rows for each code (`a`) and side (`b`)."""

    @cached_property
    def codes(self) -> int:
        """How many codes occur."""
        return count_codes(self.cells)

    @property
    def present(self) -> Bools:
        """Tells for each code whether it occurs."""
        return mark(self.cells.a, self.size)

    def has(self, sides: Bools) -> Bools:
        """Tell for each code whether it is on one of the chosen sides."""
        return mark(self.cells.a[sides[self.cells.b]], self.size)

    def edges_to(self, codes: Bools) -> Bools:
        """Tell for each edge whether it leads to one of the chosen codes."""
        return gather(codes, self.edges.target, False)

    def edges_in(self, cells: Cells) -> Bools:
        """Tell for each edge whether its code and side are those of one of the cells."""
        flagged = self.edges_to(mark(cells.a, self.size))
        candidates = np.flatnonzero(flagged)
        finder = CellFinder(cells, len(self.split.sides))
        flagged[candidates] = finder.find(self.edges.target[candidates], self.side[candidates]) >= 0
        return flagged

    def placement_of(self, edge: int) -> int:
        if self.edges.source is None:
            return int(edge)
        return int(self.edges.source[edge])

    def rows(self, flagged: Bools) -> int:
        """Count the rows that have one of the flagged edges."""
        touched = self.edges.touching(flagged)
        if self.weight is None:
            return int(np.count_nonzero(touched))
        return int(self.weight[touched].sum())

    def recoded(self, codes: Ints) -> "Spread":
        """Give each code a new one, or drop it with -1. Several codes may become one."""
        edges = self.edges.recoded(codes).known()
        if edges.fans_out():
            edges = Edges.union([edges])
        return Spread(self.split, edges, int(codes.max()) + 1, self.weight)

    def leaked(self) -> Bools:
        """Tell for each placement whether training rows have one of its codes. A fold is trained on all the others."""
        if self.split.is_folds:
            on_several_folds = tally(self.cells.a, self.size) > 1
            return self.edges.touching(self.edges_to(on_several_folds))
        in_train = self.has(train_sides(self.split))
        return self.edges.touching(self.edges_to(in_train))


def count_codes(cells: Cells) -> int:
    """Count the distinct codes of some cells."""
    return int(np.count_nonzero(run_starts(cells.a)))


class CellFinder:
    """Looks cells up by their code and side."""

    def __init__(self, cells: Cells, side_count: int) -> None:
        self._side_count = side_count
        self._packed = self._pack(cells.a, cells.b)

    def find(self, codes: Ints, sides: Ints | int) -> Ints:
        """Give the position of the cell of each code on its side, or -1 if there is none."""
        wanted = self._pack(codes, sides)
        positions = np.searchsorted(self._packed, wanted)
        positions[positions == len(self._packed)] = -1
        return np.where(gather(self._packed, positions) == wanted, positions, -1)

    def _pack(self, codes: Ints, sides: Ints | int) -> Ints:
        return codes.astype(np.int64) * self._side_count + sides


def train_sides(split: Split) -> Bools:
    return np.array([side.role == "train" for side in split.sides])


def held_out_sides(split: Split) -> Bools:
    return np.array([side.held_out for side in split.sides])


class Spreading(NamedTuple):
    """How the values of a column lie over the sides of a split."""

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
        side_rows = np.bincount(cells.b, cells.weight)
        sizes, counts = np.unique(rows[rows > 1], return_counts=True)
        on_one_side = ((side_rows[:, None] / rows.sum()) ** sizes).sum(axis=0)
        return cls(
            identities=int(np.count_nonzero(rows)),
            rows=int(rows.sum()),
            shared=int(np.count_nonzero(sides > 1)),
            by_chance=float((counts * (1 - on_one_side)).sum()),
            sides=len(side_rows),
            share_everywhere=float(rows[sides == len(side_rows)].sum() / max(rows.sum(), 1)),
        )
