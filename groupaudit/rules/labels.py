"""How the classes of one label lie over the sides of a split."""

from functools import cached_property

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import Cells, crosstab, tally
from groupaudit.model.column import CodedColumn
from groupaudit.model.label import Label
from groupaudit.model.split import Split


class LabelSpread:
    """One label in one split. `weight` has the rows that each placement stands for."""

    def __init__(self, label: Label, split: Split, weight: Ints | None) -> None:
        assert label.classes is not None
        self.label = label
        self.classes: CodedColumn = label.classes
        self.edges = label.classes.edges.pick(split.rows)
        """The relation from placements to classes."""
        self._split = split
        self._weight = weight
        self._blocks: Cells | None = None

    @cached_property
    def rows(self) -> Cells:
        """The rows for each side (`a`) and class (`b`)."""
        weight = None if self._weight is None else self.edges.carry(self._weight)
        side = self.edges.carry(self._split.side)
        return crosstab(side, len(self._split.sides), self.edges.target, self.classes.size, weight)

    def labelled_rows(self) -> Ints:
        """Count, for each side, the rows that have any class."""
        side_count = len(self._split.sides)
        if self.edges.source is None:
            return tally(self.rows.a, side_count, self.rows.weight)
        return tally(np.where(self.edges.first() >= 0, self._split.side, -1), side_count, self._weight)

    def blocks(self, block_of_placement: Ints, block_count: int) -> Cells:
        """Give the distinct blocks (`b`) of each side and class (`a`, as side * classes + class)."""
        if self._blocks is None:
            pair_count = len(self._split.sides) * self.classes.size
            side_and_class = self.edges.carry(self._split.side).astype(np.min_scalar_type(-pair_count - 1))
            side_and_class *= self.classes.size
            side_and_class += self.edges.target
            if self.edges.target.min(initial=0) < 0:
                side_and_class[self.edges.target < 0] = -1
            self._blocks = crosstab(side_and_class, pair_count, self.edges.carry(block_of_placement), block_count)
        return self._blocks
