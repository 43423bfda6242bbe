"""Cut blocks into equal parts that are as alike as possible in size, in mix of block sizes and in labels.

The search may favour whatever it likes here. The parts are interchangeable, and a lot decides what becomes of each.
"""

import numpy as np
from numpy.random import Generator

from groupaudit.arrays import Ints
from groupaudit.solve.goal import LABELS, MIX, SIZE, Goal
from groupaudit.solve.problem import EPSILON, Floats
from groupaudit.solve.search import TradeSearch

PLACED_SINGLY = 20_000
"""The heaviest blocks are placed one at a time, up to this many."""
FEW_BLOCKS = 1000
"""Up to this many blocks, several starts are tried."""
STEPS_PER_START = 10
"""For each part."""
# The noise in the order of blocks for a greedy start, as a standard deviation of their log weights.
FIRST_DISORDER = 0.7
LATER_DISORDER = 2
_TIE_BREAK = 0.001

TINY_TABLE = 10
CHOICE_MARGIN = 0.01
"""The imbalance given up on a table of up to so many blocks, so that the seed has splits to choose from."""
MARGIN_HALF_LIFE = 4
"""That margin halves with every so many more blocks, as good splits become plentiful."""
WANDER_STEPS = 8
"""For each part."""

_NEARLY_EQUAL = 0.04
"""A size error, as a fraction of one part, that is not worth a search."""
_NEGLIGIBLE_MARGIN = 1e-4
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def equal_parts(goal: Goal, steps: int, rng: Generator) -> Ints:
    """The part of each block, for a goal with equal shares, after at most about `steps` steps of search."""
    parts = _greedy_start(goal, rng, disorder=FIRST_DISORDER)
    part_count = len(goal.shares)
    if part_count == 1:
        return parts
    half = steps // 2
    if len(parts) > FEW_BLOCKS and goal.is_within_limits(goal.errors(parts)):
        return TradeSearch(goal, parts, rng).anneal(half)

    # A split that heeds sizes alone shows how equal the parts can be, and what that does to their mix. The limits are
    # widened where even that cannot meet them.
    steps_per_start = min(STEPS_PER_START * part_count, half)
    size_goal = goal.for_sizes_alone(_NEARLY_EQUAL * goal.shares[0])
    by_size = TradeSearch(size_goal, _greedy_start(size_goal, rng, disorder=_TIE_BREAK), rng).anneal(steps_per_start)
    attainable = goal.widened_to(by_size)
    attainable.limits[SIZE] = goal.limits[SIZE] + max(goal.errors(by_size)[SIZE] - goal.size_bound, 0)

    if len(parts) <= FEW_BLOCKS and half:
        parts = _best_of_starts(attainable, parts, rng, starts=half // steps_per_start, steps=steps_per_start)
    parts = TradeSearch(attainable, parts, rng).anneal(half)
    if not attainable.is_within_limits(attainable.errors(parts)):
        # This start is the last resort, because it puts the same large blocks together whatever the seed.
        parts = TradeSearch(attainable, by_size, rng).anneal(half)

    # Any split that is nearly as good will do. On a small table the best is often unique, and every seed would find it.
    margin = CHOICE_MARGIN * 0.5 ** (max(len(parts) - TINY_TABLE, 0) / MARGIN_HALF_LIFE)
    if margin < _NEGLIGIBLE_MARGIN:
        return parts
    return TradeSearch(goal.widened_to(parts), parts, rng).wander(min(steps, WANDER_STEPS * part_count), margin)


def evenly_spread(count: int, rng: Generator) -> Floats:
    """Numbers in [0, 1). Each is uniformly random, yet any run of them covers the range evenly."""
    points = rng.random() + np.arange(count) * _GOLDEN_RATIO
    return points - np.floor(points)


def _best_of_starts(goal: Goal, best: Ints, rng: Generator, *, starts: int, steps: int) -> Ints:
    """Make short searches from several starts, since trades seldom undo a poor placing of the heaviest blocks."""
    start = best
    for _ in range(starts):
        found = TradeSearch(goal, start, rng).anneal(steps)
        best = min(best, found, key=lambda parts: float(goal.cost(goal.errors(parts))))
        if goal.is_reached(goal.errors(best)):
            break
        start = _greedy_start(goal, rng, disorder=LATER_DISORDER)
    return best


def _greedy_start(goal: Goal, rng: Generator, *, disorder: float) -> Ints:
    """Put each block, roughly from the heaviest down, in the part that most lacks what it holds.

    In a large table, the light blocks are then spread evenly over the parts, by their main label value.
    """
    part_count = len(goal.shares)
    portions = np.delete(goal.portions, MIX, axis=0)
    block_count = portions.shape[1]
    weights = np.einsum("cb,cb->b", portions, portions) * np.exp(disorder * rng.standard_normal(block_count))
    order = np.argsort(-weights)
    heavy, light = np.split(order, [PLACED_SINGLY])
    first, later = np.split(heavy, [part_count])

    parts = np.zeros(block_count, np.int64)
    parts[first] = np.arange(part_count)
    room = 1 / part_count - portions.T[first]
    for block, held in zip(later, portions.T[later], strict=True):
        part = np.einsum("pc,c->p", room, held).argmax()
        parts[block] = part
        room[part] -= held

    main_columns = 1 + goal.portions[LABELS].argmax(axis=0)[light]
    for column in np.flatnonzero(np.bincount(main_columns)):
        blocks = light[main_columns == column]
        ends = np.cumsum(np.maximum(room[:, column], EPSILON))
        parts[blocks] = np.searchsorted(ends[:-1] / ends[-1], evenly_spread(len(blocks), rng))
    return parts
