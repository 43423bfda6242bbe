"""Test on new identities in the future: choose the cuts in time and each block's side together, to lose few rows.

The cuts divide time into a window for each side. A block goes to the side in whose window it has most of its rows, once
each side has a weight, and its rows in other windows are lost. The cuts and the weights are searched for by
differential evolution: each of many trials steps towards the best, and aside by the difference of two others.
"""

import numpy as np
from numpy.random import default_rng

from groupaudit.arrays import Floats, Ints
from groupaudit.arrays.counting import code_count, gather, indexes_of, owners, scatter, tally, totals
from groupaudit.arrays.threads import parallel, strides
from groupaudit.model.dataset import Timing
from groupaudit.solve.problem import EPSILON, NO_SIDE

_MOMENTS = 400
"""How many times are tried as cuts."""
_SAMPLED_ROWS = 2000
"""The search sees only the blocks of this many rows."""
_ROUNDS = 25
_TRIALS = 40
_CHANCE = 0.1
"""Where a block's rows favour one side by about this share or less, the seed decides."""


def choose_newcomers(block: Ints, timing: Timing, shares: Floats, seed: int) -> Ints:
    """Give each row the side of its block, or NO_SIDE if it starts before that side's window."""
    rng = default_rng(seed)
    side_count = len(shares)
    sizes = np.bincount(block)
    moments = np.unique(np.sort(timing.start)[np.linspace(0, len(block) - 1, _MOMENTS).astype(int)])
    starts_at = np.concatenate(
        parallel(lambda part: np.searchsorted(moments[1:], timing.start[part], "right"), strides(len(block)))
    )
    luck = np.exp(_CHANCE * rng.standard_normal((len(sizes), side_count)))

    # A block is sampled in proportion to its rows, at even steps from the earliest to the latest.
    by_time = np.argsort(totals(block, starts_at) / sizes, kind="stable")
    steps = (np.arange(min(_SAMPLED_ROWS, len(block))) + 0.5) / min(_SAMPLED_ROWS, len(block))
    sampled, draws = np.unique(
        by_time[np.searchsorted(np.cumsum(sizes[by_time]), steps * len(block))], return_counts=True
    )
    position = scatter(sampled, len(sizes), indexes_of(sampled))[block]
    rows = np.flatnonzero(position >= 0)

    def share_before(moment_of_row: Ints) -> Floats:
        """Cuts x sampled blocks: the share of all rows that a block stands for, and that comes before the cut."""
        counts = tally((moment_of_row + 1) * len(sampled) + position[rows], (len(moments) + 1) * len(sampled))
        return np.asarray(counts.reshape(-1, len(sampled)).cumsum(axis=0) * draws / sizes[sampled] / len(steps))

    started = share_before(starts_at[rows])
    ended = share_before(np.searchsorted(moments - timing.embargo, timing.end[rows], side="right") - 1)
    elapsed = started.sum(axis=1)
    sampled_luck = luck[sampled].T.copy()

    def judge(trial: Floats) -> tuple[float, Ints, Floats]:
        """Give a trial's cost, cuts and weights. It has the logarithms of each window's rows, and of its weight."""
        widths, favour = np.exp(trial)
        inner_cuts = np.searchsorted(elapsed, np.cumsum(widths[:-1]) / widths.sum()).clip(1, len(moments) - 1)
        cuts = np.array([0, *inner_cuts, len(moments)])
        in_window = (ended[cuts[1:]] - started[cuts[:-1]]).clip(0)
        weights = favour / (in_window.sum(axis=1) + EPSILON)
        pull = in_window * weights[:, None] * sampled_luck
        kept = (in_window * (pull == pull.max(axis=0))).sum(axis=1) + EPSILON
        return 1 - kept.sum() + abs(np.log(kept / kept.sum() / shares)).max(), cuts, weights

    trials = rng.normal([np.log(shares) / 2, np.zeros(side_count)], 0.3, (_TRIALS, 2, side_count))
    costs = np.array([judge(trial)[0] for trial in trials])
    for own in np.arange(_ROUNDS * _TRIALS) % _TRIALS:
        one, other = trials[rng.integers(_TRIALS, size=2)]
        trial = trials[own] + rng.uniform(0.3, 0.9) * (trials[np.argmin(costs)] - trials[own] + one - other)
        cost, _, _ = judge(trial)
        if cost <= costs[own]:
            trials[own] = trial
            costs[own] = cost

    _, cuts, weights = judge(trials[np.argmin(costs)])
    window = owners(np.diff(cuts))[starts_at]
    is_inside = (window == side_count - 1) | (timing.end < gather(moments - timing.embargo, cuts[window + 1]))
    in_window = tally((block * side_count + window)[is_inside], code_count(block) * side_count).reshape(-1, side_count)
    side = (in_window * weights * luck).argmax(axis=1)[block]
    return np.where(window < side, NO_SIDE, side)
