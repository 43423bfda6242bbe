"""How the values of a column lie over the sides of a split."""

from typing import NamedTuple, Self

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, mark, pack_pairs, run_starts, tally
from groupaudit.arrays.edges import Edges
from groupaudit.model.column import CodedColumn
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
        self.column = column._replace(edges=edges)
        self.side: Ints = edges.carry(split.side)
        """The side of each edge."""
        edge_weight = None if weight is None else edges.carry(weight)
        self.cells = crosstab(edges.target, column.size, self.side, len(split.sides), edge_weight)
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
        side_count = np.int64(len(self.split.sides))
        own_cells = self.edges.target[candidates] * side_count + self.side[candidates]
        flagged[candidates] = np.isin(own_cells, cells.a * side_count + cells.b)
        return flagged

    def where(self, flagged: Bools) -> CodedColumn:
        """Give the column with only the flagged edges."""
        return self.column._replace(edges=self.edges.where(flagged))

    def recoded(self, codes: Ints) -> "Spread":
        """Give each code a new one, which has no text, or drop it with -1. Several codes may become one."""
        edges = self.edges.recoded(codes).known()
        if edges.fans_out():
            edges = Edges.union([edges])
        return Spread(self.split, CodedColumn(self.column.name, edges, int(codes.max()) + 1, None), self.weight)

    def leaked(self) -> Bools:
        """Tell for each placement whether training rows have one of its codes. A fold is trained on all the others."""
        on_several_sides = tally(self.cells.a, self.size) > 1
        is_trained_on = on_several_sides if self.split.is_folds else self.has(train_sides(self.split))
        return self.edges.touching(self.edges_to(is_trained_on))


def count_codes(cells: Cells) -> int:
    """Count the distinct codes of some cells."""
    return int(np.count_nonzero(run_starts(cells.a)))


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


def train_sides(split: Split) -> Bools:
    return np.array([side.role == "train" for side in split.sides])


def held_out_sides(split: Split) -> Bools:
    return np.array([side.held_out for side in split.sides])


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
            identities=int(np.count_nonzero(rows)),
            rows=total,
            shared=int(np.count_nonzero(sides > 1)),
            by_chance=float((counts * (1 - on_one_side)).sum()),
            sides=len(side_rows),
            share_everywhere=float(rows[sides == len(side_rows)].sum() / max(total, 1)),
        )
