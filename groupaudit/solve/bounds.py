"""Errors that no split can beat. They tell the search when to stop, and the reader what the data allows."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.solve.problem import Floats


class _Run(NamedTuple):
    """Neighbouring sides that share an excess evenly."""

    excess: float
    sides: int


def rounding_error(total: int, shares: Floats) -> float:
    """The least error with which `total` equal units can be shared out: the largest remainders are rounded up."""
    errors = np.sort(-(shares * total % 1))
    rounded_up = round(-errors.sum())
    errors[:rounded_up] += 1
    return float(np.sqrt(np.mean(errors**2)) / total)


def least_error(counts: Ints, shares: Floats) -> float:
    """A lower bound on the error of one column, given each block's count in it."""
    counts = np.sort(counts[counts > 0])[::-1]
    total = int(counts.sum())
    unit = 1 if counts[-1] == 1 else int(np.gcd.reduce(counts))
    return max(_crowding_error(counts, shares), rounding_error(total // unit, shares))


def _crowding_error(largest_first: Ints, shares: Floats) -> float:
    """The error that large blocks force, since the j fullest sides hold at least the j largest blocks.

    The least squares under those constraints are the decreasing isotonic fit to the sides' excesses.
    """
    side_count = len(shares)
    largest = largest_first[: side_count - 1]
    loads = np.zeros(side_count)
    loads[: len(largest)] = largest / largest_first.sum()
    loads[-1] = 1 - loads.sum()

    runs: list[_Run] = []
    for excess in (loads - np.sort(shares)[::-1]).tolist():
        run = _Run(excess, sides=1)
        while runs and runs[-1].excess / runs[-1].sides < run.excess / run.sides:
            earlier = runs.pop()
            run = _Run(earlier.excess + run.excess, earlier.sides + run.sides)
        runs.append(run)
    return float(np.sqrt(sum(run.excess**2 / run.sides for run in runs) / side_count))
