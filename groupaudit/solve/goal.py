"""How a split is measured.

Everything to be balanced is a column, of which each block holds a portion: one column for each label value, one for
the rows, and two for the mix of small and large blocks. A column's error is the root mean square, over sides, of the
portion that the side holds less the portion that it should. The imbalance is the mean error of the label values, which
is the measure of scikit-learn's StratifiedGroupKFold.

Some errors no split can beat. These bounds tell the search when to stop, and the reader what the data allows.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Floats, Ints
from groupaudit.arrays.counting import totals
from groupaudit.solve.problem import EPSILON, Problem

# The columns, in order.
SIZE = 0
MIX = slice(1, 3)
LIMITED = slice(0, 3)
LABELS = slice(3, None)

FOLD_SIZE_SLACK = 0.25
"""The size error accepted in folds, as a fraction of one fold."""
NAMED_SIZE_SLACK = 0.1
"""The size error accepted in sizes that the user chose, as a fraction of the smallest side."""
MOST_NAMED_SIZE_SLACK = 0.02

# The error accepted in the mix, as a fraction of the error of a plain random draw.
NAMED_MIX_SLACK = 0.35
FOLD_MIX_SLACK = 0.7
FEW_BLOCKS_PER_FOLD = 15
"""Folds with fewer blocks may be as far off in their mix as a plain draw, or labels could hardly be balanced."""

FEWEST_STEPS = 30
MOST_STEPS = 5000

_PENALTIES = np.array([1e6, 1e3, 1e3])
"""The cost of an error beyond its limit in each limited column: sizes come first, then the mix, then labels."""
_SIZE_TIE_BREAK = 1e-6


class Slack(NamedTuple):
    """The errors that are accepted for the sake of labels."""

    size: float
    """As a share of all rows, beyond the least that is possible."""
    mix: float
    """As a fraction of the error of a plain random draw."""


class Goal(NamedTuple):
    """The least imbalance among the splits whose sizes and mix are within limits."""

    portions: Floats
    """Columns x blocks. The size and each label value add up to 1 over the blocks, and a mix column adds up to 0."""
    shares: Floats
    label_rows: Ints
    """The rows that have each label value."""
    label_weights: Floats
    """Each label value's weight in the imbalance. Every label column of the table counts equally."""
    limits: Floats
    """The error accepted in each limited column."""
    bound: float
    """No split has less imbalance than this."""
    size_bound: float
    """No split has less error in its sizes."""
    rows: int
    mix_aims: Floats | float = 0.0
    """What each side should hold in the mix columns. 0 is the data's own mix."""

    def surpluses(self, sides: Ints) -> Floats:
        """Sides x columns: the portion that each side holds, less the portion that it should."""
        held = np.array([totals(sides, column, len(self.shares)) for column in self.portions]).T
        # Rounding to whole rows undoes the drift of long sums.
        held[:, LABELS] = np.rint(held[:, LABELS] * self.label_rows) / self.label_rows
        held[:, SIZE] -= self.shares
        held[:, MIX] -= self.mix_aims
        held[:, LABELS] -= self.shares[:, None]
        return held

    def errors(self, sides: Ints) -> Floats:
        """The error of each column."""
        return root_mean_square(self.surpluses(sides))

    def imbalance(self, errors: Floats) -> Floats:
        """The imbalance of one split, or of several if `errors` has a row for each."""
        return np.asarray(np.einsum("...c,c->...", errors[..., LABELS], self.label_weights))

    def cost(self, errors: Floats) -> Floats:
        """What the search minimises, for one split or several."""
        beyond = np.maximum(errors[..., LIMITED] - self.limits, 0)
        penalty: Floats = np.einsum("...c,c->...", beyond, _PENALTIES)
        return penalty + self.imbalance(errors) + _SIZE_TIE_BREAK * errors[..., SIZE]

    def step_count(self, steps_per_side: int) -> int:
        """The steps of one search. A small table needs fewer, and with many columns fewer can be afforded.

        Effort is counted in steps, not seconds, so that the machine's load cannot change a split.
        """
        block_count = len(self.portions[SIZE])
        steps = min(steps_per_side * len(self.shares), MOST_STEPS, FEWEST_STEPS + block_count**2)
        return steps * 100 // (100 + len(self.portions))

    def widened_to(self, sides: Ints) -> "Goal":
        """The goal with its limits widened as far as this split needs."""
        return self._replace(limits=np.maximum(self.limits, self.errors(sides)[LIMITED] + EPSILON))

    def for_sizes_alone(self, slack: float) -> "Goal":
        """The goal of a size error within `slack` of its bound, whatever becomes of the mix and the labels."""
        return self._replace(
            portions=np.concatenate([self.portions[LIMITED], self.portions[[SIZE]]]),
            label_rows=np.array([self.rows]),
            label_weights=np.ones(1),
            limits=np.ones_like(self.limits),
            bound=np.hypot(self.size_bound, slack),
        )

    def is_within_limits(self, errors: Floats) -> bool:
        return bool((errors[LIMITED] <= self.limits).all())

    def is_reached(self, errors: Floats) -> bool:
        """Whether nothing is left to search for."""
        return self.is_within_limits(errors) and bool(self.imbalance(errors) <= self.bound + EPSILON)


def squared_lengths(vectors: Floats) -> Floats:
    """The sum of the squares in each row of a matrix."""
    return np.asarray(np.einsum("sc,sc->s", vectors, vectors))


def root_mean_square(surpluses: Floats) -> Floats:
    """The error of each column, from a sides x columns matrix."""
    return np.sqrt(squared_lengths(surpluses.T) / len(surpluses))


def slack_for(problem: Problem) -> Slack:
    """Folds get more slack than a hold-out, since every block is tested once whichever fold it is in."""
    smallest_share = problem.shares.min()
    size = min(NAMED_SIZE_SLACK * smallest_share, MOST_NAMED_SIZE_SLACK)
    mix = NAMED_MIX_SLACK
    if problem.has_equal_shares:
        size = FOLD_SIZE_SLACK * smallest_share
        mix = 1 if len(problem.sizes) < FEW_BLOCKS_PER_FOLD * len(problem.shares) else FOLD_MIX_SLACK
    if problem.size_slack is not None:
        size = problem.size_slack
    return Slack(size=size, mix=mix)


def make_goal(problem: Problem, slack: Slack) -> Goal:
    """The goal for a problem. If it has no labels, the rows stand in for them."""
    sizes = problem.sizes if problem.sizes.any() else np.ones_like(problem.sizes)
    shares = problem.shares
    labels = [counts for counts in problem.labels if counts.any()] or [sizes[:, None]]
    present = [counts.T[np.einsum("bv->v", counts) > 0] for counts in labels]
    counts = np.concatenate(present)  # values x blocks
    weights = np.concatenate([np.full(len(values), 1 / len(values) / len(labels)) for values in present])
    label_rows = counts.sum(axis=1)

    portions = np.empty((LIMITED.stop + len(counts), len(sizes)))
    portions[SIZE] = sizes / sizes.sum()
    portions[MIX] = _mix_columns(sizes)
    np.divide(counts, label_rows[:, None], out=portions[LABELS])

    size_bound = least_error(sizes, shares)
    plain_draw_errors = np.sqrt(squared_lengths(portions[MIX]) * np.mean(shares * (1 - shares)))
    return Goal(
        portions=portions,
        shares=shares,
        rows=sizes.sum(),
        label_rows=label_rows,
        label_weights=weights,
        limits=np.append(size_bound + slack.size, slack.mix * plain_draw_errors) + EPSILON,
        bound=float(np.average([least_error(value, shares) for value in counts], weights=weights)),
        size_bound=size_bound,
    )


def _mix_columns(sizes: Ints) -> tuple[Floats, Floats]:
    """Two columns that add up to 0 on any side with the data's mix of small and large blocks.

    The first compares the side's rows in large blocks with all its rows. The second compares its blocks with its rows.
    """
    rows = sizes / sizes.sum()
    ascending = np.sort(sizes)
    median_row_block = ascending[np.searchsorted(np.cumsum(ascending), sizes.sum() / 2)]
    is_large = sizes > median_row_block
    large_share = rows[is_large].sum()
    return rows * (is_large - large_share), 1 / len(sizes) - rows


def rounding_error(total: int, shares: Floats) -> float:
    """The least error with which `total` equal units can be shared out: the largest remainders are rounded up."""
    errors = np.sort(-(shares * total % 1))
    rounded_up = round(-errors.sum())
    errors[:rounded_up] += 1
    return sqrt(np.mean(errors**2)) / total


def least_error(counts: Ints, shares: Floats) -> float:
    """A lower bound on the error of one column, given each block's count in it."""
    counts = np.sort(counts[counts > 0])[::-1]
    unit = 1 if counts[-1] == 1 else np.gcd.reduce(counts)
    return max(_crowding_error(counts, shares), rounding_error(counts.sum() // unit, shares))


def _crowding_error(largest_first: Ints, shares: Floats) -> float:
    """The error that large blocks force, since the j fullest sides hold at least the j largest blocks.

    The least squares under those constraints are the decreasing isotonic fit to the sides' excesses.
    """
    side_count = len(shares)
    largest = largest_first[: side_count - 1]
    loads = np.zeros(side_count)
    loads[: len(largest)] = largest / largest_first.sum()
    loads[-1] = 1 - loads.sum()

    # Neighbouring sides form pools, each of which shares its excess evenly.
    excesses: list[float] = []
    widths: list[int] = []
    for excess in (loads - np.sort(shares)[::-1]).tolist():
        width = 1
        while excesses and excesses[-1] / widths[-1] < excess / width:
            excess += excesses.pop()
            width += widths.pop()
        excesses.append(excess)
        widths.append(width)
    return sqrt(sum(excess**2 / width for excess, width in zip(excesses, widths, strict=True)) / side_count)
