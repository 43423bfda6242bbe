"""Metrics as functions of sums over rows, so that any grouping or resampling of rows is a sum of sums."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.threads import strides

Floats = NDArray[np.float64]
FEWEST_BLOCKS, ENOUGH_BLOCKS = 5, 20
_RESAMPLES, _MOST_UNITS, _MOST_CELLS = 2000, 500, 10_000_000


class Outcomes(NamedTuple):
    """For each scored row, its 0/1 hit or absolute error, and for macro-F1 its true and predicted class."""

    value: Floats
    truth: Ints | None = None
    predicted: Ints | None = None
    classes: int = 1

    def sums(self, group: Ints, groups: int, weight: Floats | None) -> Floats:
        """Groups by (numerator, denominator) by classes."""
        cell, size = group.astype(np.intp) * self.classes, groups * self.classes
        earned = self.value if weight is None else self.value * weight
        if self.truth is None or self.predicted is None:
            parts = np.bincount(cell, earned, size), np.bincount(cell, weight, size)
        else:
            seen = np.bincount(cell + self.truth, weight, size) + np.bincount(cell + self.predicted, weight, size)
            parts = 2 * np.bincount(cell + self.truth, earned, size), seen
        return np.stack([part.reshape(groups, self.classes) for part in parts], axis=1).astype(np.float64)


def scores(sums: Floats) -> Floats:
    """The mean, over the classes that occur, of numerator / denominator. NaN for a group with no rows."""
    earned, possible = sums[..., 0, :], sums[..., 1, :]
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(earned / possible, axis=-1) / np.count_nonzero(possible, axis=-1))


def interval(
    outcomes: Outcomes, block: Ints, blocks: int, weight: Floats | None, seed: int
) -> tuple[float, float] | None:
    """95%, from resampling whole blocks, which must be numbered in an order unrelated to their scores.

    Past a few hundred, blocks are dealt into that many hands and the hands are resampled: the variance is the same.
    The percentiles are widened as Student's t is, since plain ones cover too little with few blocks.
    """
    if blocks < FEWEST_BLOCKS:
        return None
    units = min(blocks, _MOST_UNITS, max(50, _MOST_CELLS // outcomes.classes))
    sums = outcomes.sums(block % units, units, weight).reshape(units, -1)
    draws = np.random.default_rng(seed).integers(units, size=(_RESAMPLES, units))
    counts = np.bincount((draws + units * np.arange(_RESAMPLES)[:, None]).ravel(), minlength=draws.size)
    counts = counts.reshape(draws.shape).astype(np.float64)
    batches = strides(_RESAMPLES, max(1, _MOST_CELLS // sums.shape[1]))
    resampled = np.concatenate([scores((counts[batch] @ sums).reshape(-1, 2, outcomes.classes)) for batch in batches])
    z, freedom = NormalDist().inv_cdf(0.975), units - 1
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    tail = NormalDist().cdf(-t * (units / freedom) ** 0.5)
    resampled.sort()
    return float(resampled[int(tail * _RESAMPLES)]), float(resampled[-1 - int(tail * _RESAMPLES)])
