"""The sizes that a cut may have. A load is the rows on one side, and arrays of loads are shaped (..., sides)."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.solve.problem import EPSILON, Floats

ROUNDING = 1e-6
"""Added to a ceiling, so that a whole number of rows is not lost to rounding."""


class SizeRange(NamedTuple):
    """The lowest and the highest share of the rows kept that each side may have."""

    low: Floats
    high: Floats

    @staticmethod
    def around(shares: Floats, tolerance: float) -> "SizeRange":
        return SizeRange(low=shares - tolerance - EPSILON, high=shares + tolerance + EPSILON)

    @property
    def side_count(self) -> int:
        return len(self.low)

    def fits(self, loads: Ints) -> Bools:
        """Whether every side has rows, and a share within its range."""
        total = loads.sum(axis=-1, keepdims=True)
        in_range = (loads >= self.low * total) & (loads <= self.high * total)
        return np.asarray((in_range & (loads > 0)).all(axis=-1))

    def ceiling(self, loads: Floats) -> Floats:
        """The most rows that can be left once the loads are trimmed to fit."""
        return np.asarray(self._limits(loads).min(axis=-1))

    def soft_ceiling(self, loads: Floats, sharpness: float) -> Floats:
        """The ceiling with its corners rounded, so that a search can slide along a limit on size."""
        limits = self._limits(np.maximum(loads, 0) + 0.1)
        least = limits.min(axis=-1, keepdims=True)
        return np.asarray(least[..., 0] * ((least / limits) ** sharpness).sum(axis=-1) ** (-1 / sharpness))

    def _limits(self, loads: Floats) -> Floats:
        """Each side must fill its lowest share. If the fullest take their highest, the others must fill the rest."""
        emptiest_first = np.argsort(loads / self.high, axis=-1, kind="stable")
        rows_of_others = np.cumsum(np.take_along_axis(loads, emptiest_first, axis=-1), axis=-1)
        share_of_others = 1 - self.high.sum() + np.cumsum(self.high[emptiest_first], axis=-1)
        by_side = loads / np.maximum(self.low, EPSILON)
        by_others = rows_of_others / np.maximum(share_of_others, EPSILON)
        return np.concatenate([by_side, by_others], axis=-1)
