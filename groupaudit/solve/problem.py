"""What the solver is given, and what it returns."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Floats, Ints

EPSILON = 1e-12
"""Shares that differ by less than this are equal."""

NO_SIDE = -1
"""The side of a block that is not pinned or not yet placed, and of a row that is excluded."""


class Problem(NamedTuple):
    """Blocks to be shared out among sides. There must be at least as many blocks as sides."""

    sizes: Ints
    """The rows in each block."""
    shares: Floats
    """The share of the rows that each side should get. The shares add up to 1."""
    labels: tuple[Ints, ...] = ()
    """For each label column, a blocks x values matrix of row counts. A row may count under several values, or none."""
    pinned: Ints | int = NO_SIDE
    """The side on which each block must stay, or NO_SIDE if it is to be drawn. One value stands for all."""
    identified: Bools | bool = True
    """The blocks with a known identity for every key. Each side needs one, or nothing about it could be checked.

    One value stands for all.
    """
    are_folds: bool = False
    """Every block is tested in one fold. So folds may be chosen to make up for the labels of the pinned blocks."""
    seed: int = 0
    size_slack: float | None = None
    """The size error that is accepted for the sake of fairness and labels, if not the usual one."""

    @property
    def free(self) -> Bools:
        """The blocks that are not pinned."""
        return np.full(len(self.sizes), self.pinned == NO_SIDE)

    @property
    def has_equal_shares(self) -> bool:
        return bool(np.ptp(self.shares) < EPSILON)


class Balance(NamedTuple):
    """A side for each block, and how its imbalance compares with what the data allows."""

    sides: Ints
    imbalance: float
    """It is given as exactly `bound` if only rounding parts the two."""
    floor: float
    """The least imbalance if rows could be placed one by one."""
    bound: float
    """No split of whole blocks has less imbalance than this."""

    @property
    def optimal(self) -> bool:
        """Whether the imbalance is known to be the least possible. That says nothing about fairness."""
        return self.imbalance == self.bound
