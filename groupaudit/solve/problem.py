"""What the solver is given, and what it returns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Ints

Floats = NDArray[np.float64]

EPSILON = 1e-12
"""Shares that differ by less than this are equal."""

NO_SIDE = -1
"""The side of a block that is not pinned or not yet placed, and of a row that is excluded."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Blocks to be shared out among sides. There must be at least as many blocks as sides."""

    sizes: Ints
    """The rows in each block."""
    shares: Floats
    """The share of the rows that each side should get. The shares add up to 1."""
    labels: tuple[Ints, ...] = ()
    """For each label column, a blocks x values matrix of row counts. A row may count under several values, or none."""
    pinned: Ints | None = None
    """The side on which each block must stay, or NO_SIDE if it is to be drawn."""
    are_folds: bool = False
    """Every block is tested in one fold. So folds may be chosen to make up for the labels of the pinned blocks."""
    seed: int = 0
    size_slack: float | None = None
    """The size error that is accepted for the sake of fairness and labels, if not the usual one."""

    @property
    def free(self) -> Bools:
        """The blocks that are not pinned."""
        if self.pinned is None:
            return np.ones(len(self.sizes), bool)
        return np.asarray(self.pinned == NO_SIDE)

    @property
    def has_equal_shares(self) -> bool:
        return bool(np.ptp(self.shares) < EPSILON)

    @property
    def is_symmetric(self) -> bool:
        """Whether the sides are interchangeable, as folds are. Then no search can favour one of them."""
        return self.has_equal_shares and bool(self.free.all())

    def only(self, blocks: Ints) -> Self:
        """The same request for some of the blocks, given in ascending order. None of them is pinned."""
        if len(blocks) == len(self.sizes):
            return replace(self, pinned=None)
        labels = tuple(counts.take(blocks, axis=0) for counts in self.labels)
        return replace(self, sizes=self.sizes[blocks], labels=labels, pinned=None)


@dataclass(frozen=True, kw_only=True)
class Balance:
    """A side for each block, and how its imbalance compares with what the data allows."""

    sides: Ints
    imbalance: float
    floor: float
    """The least imbalance if rows could be placed one by one."""
    bound: float
    """No split of whole blocks has less imbalance than this."""

    @property
    def optimal(self) -> bool:
        """Whether the imbalance is known to be the least possible. That says nothing about fairness."""
        return self.imbalance <= self.bound + EPSILON
