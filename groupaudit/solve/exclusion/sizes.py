"""The sizes that a cut may have, and how rows are excluded from the sides that are too large until it has them.

A load is the rows on one side, and arrays of loads are shaped (..., sides).
"""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.arrays.counting import tally
from groupaudit.solve.problem import EPSILON, NO_SIDE

ROUNDING = 1e-6
"""Added to a ceiling, so that a whole number of rows is not lost to rounding."""
_ATTEMPTS = 50
_TOTALS_TRIED = 2000


class SizeRange(NamedTuple):
    """The lowest and the highest share of the rows kept that each side may have."""

    low: Floats
    high: Floats

    def fits(self, loads: Floats) -> Bools:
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


def trim(cut: Ints, weights: Ints, keeping_order: Ints, sizes: SizeRange) -> Ints | None:
    """The cut with sizes that fit, or None. Rows early in `keeping_order` stay.

    It keeps the most that is possible if all weights are 1. Heavier rows may fall short of a quota, and it tries again.
    """
    ordered_sides = cut[keeping_order]
    side_count = len(sizes.low)
    rows_by_side = [keeping_order[ordered_sides == side] for side in range(side_count)]
    for _ in range(_ATTEMPTS):
        loads = tally(cut, side_count, weights).astype(float)
        if sizes.fits(loads):
            return cut
        quotas = _quotas(loads, sizes)
        if quotas is None:
            return None
        cut = np.full_like(cut, NO_SIDE)
        for side, rows in enumerate(rows_by_side):
            cut[_fill(rows, weights, room=int(quotas[side]))] = side
    return None


def _quotas(loads: Floats, sizes: SizeRange) -> Floats | None:
    """Whole loads that fit and are no greater than these, with the highest total."""
    highest_total = int(min(float(sizes.ceiling(loads)) + ROUNDING, loads.sum()))
    totals = np.arange(highest_total, max(0, highest_total - _TOTALS_TRIED), -1)
    least = np.ceil(np.outer(totals, sizes.low)).clip(min=1)
    most = np.floor(np.outer(totals, sizes.high)).clip(max=loads)
    possible = (least <= most).all(axis=1) & (least.sum(axis=1) <= totals) & (totals <= most.sum(axis=1))
    if not possible.any():
        return None
    best = possible.argmax()
    # Every side gets its least, and what is left tops up one side after another.
    left_over = totals[best] - least[best].sum()
    topped_up = np.minimum(np.cumsum(most[best] - least[best]), left_over)
    return np.asarray(least[best] + np.diff(topped_up, prepend=0))


def _fill(rows: Ints, weights: Ints, *, room: int) -> Ints:
    """The rows that go into `room`, taken in order and passing over any that is too heavy for what is left."""
    taken = [rows[:0]]
    while len(rows := rows[weights[rows] <= room]):
        count = np.searchsorted(np.cumsum(weights[rows]), room, side="right")
        taken.append(rows[:count])
        room -= weights[rows[:count]].sum()
        rows = rows[count:]
    return np.concatenate(taken)
