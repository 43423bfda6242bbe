"""Cut blocks into equal parts that are as alike as possible in size, in mix of block sizes and in labels.

The search may favour whatever it likes here. The parts are interchangeable, and a lot decides what becomes of each.
"""

from dataclasses import replace

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.solve.goal import LABELS, MIX, SIZE, Goal
from groupaudit.solve.problem import EPSILON, Floats
from groupaudit.solve.search import Search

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


def equal_parts(goal: Goal, steps: int, rng: np.random.Generator) -> Ints:
    """The part of each block, for a goal with equal shares, after at most about `steps` steps of search."""
    parts = _greedy_start(goal, rng, disorder=FIRST_DISORDER)
    if len(goal.shares) == 1:
        return parts
    if len(parts) > FEW_BLOCKS and goal.is_within_limits(goal.errors(parts)):
        return _anneal(goal, parts, steps // 2, rng)

    by_size = _split_by_size(goal, steps // 2, rng)
    attainable = _with_attainable_limits(goal, by_size)
    if len(parts) <= FEW_BLOCKS:
        parts = _best_of_starts(attainable, parts, steps // 2, rng)
    parts = _anneal(attainable, parts, steps // 2, rng)
    if not attainable.is_within_limits(attainable.errors(parts)):
        # This start is the last resort, because it puts the same large blocks together whatever the seed.
        parts = _anneal(attainable, by_size, steps // 2, rng)
    return _any_nearly_as_good(goal, parts, steps, rng)


def evenly_spread(count: int, rng: np.random.Generator) -> Floats:
    """Numbers in [0, 1). Each is uniformly random, yet any run of them covers the range evenly."""
    points = rng.random() + np.arange(count) * _GOLDEN_RATIO
    return np.asarray(points - np.floor(points))


def _anneal(goal: Goal, start: Ints, steps: int, rng: np.random.Generator) -> Ints:
    return Search(goal, start, np.arange(len(start)), rng).anneal(steps)


def _with_attainable_limits(goal: Goal, by_size: Ints) -> Goal:
    """The goal, with its limits widened where even a split that heeds sizes alone cannot meet them."""
    errors = goal.errors(by_size)
    limits = goal.limits.copy()
    limits[SIZE] += max(errors[SIZE] - goal.size_bound, 0)
    limits[MIX] = np.maximum(limits[MIX], errors[MIX] + EPSILON)
    return replace(goal, limits=limits)


def _best_of_starts(goal: Goal, best: Ints, steps: int, rng: np.random.Generator) -> Ints:
    """Short searches from several starts, since trades seldom undo a poor placing of the heaviest blocks."""
    steps_per_start = max(1, min(STEPS_PER_START * len(goal.shares), steps))
    start = best
    for _ in range(steps // steps_per_start):
        found = _anneal(goal, start, steps_per_start, rng)
        if goal.cost(goal.errors(found)) < goal.cost(goal.errors(best)):
            best = found
        if goal.is_reached(goal.errors(best)):
            break
        start = _greedy_start(goal, rng, disorder=LATER_DISORDER)
    return best


def _any_nearly_as_good(goal: Goal, best: Ints, steps: int, rng: np.random.Generator) -> Ints:
    """A random split nearly as good. On a small table the best is often unique, and every seed would find it."""
    margin = CHOICE_MARGIN * 0.5 ** (max(len(best) - TINY_TABLE, 0) / MARGIN_HALF_LIFE)
    if margin < _NEGLIGIBLE_MARGIN:
        return best
    search = Search(goal.widened_to(best), best, np.arange(len(best)), rng)
    return search.wander(min(steps, WANDER_STEPS * len(goal.shares)), margin=margin)


def _split_by_size(goal: Goal, steps: int, rng: np.random.Generator) -> Ints:
    """A split that heeds sizes alone. It shows how equal the parts can be, and what that does to their mix."""
    by_size = goal.for_sizes_alone(_NEARLY_EQUAL * goal.shares[0])
    start = _greedy_start(by_size, rng, disorder=_TIE_BREAK)
    return _anneal(by_size, start, min(steps, STEPS_PER_START * len(goal.shares)), rng)


def _greedy_start(goal: Goal, rng: np.random.Generator, *, disorder: float) -> Ints:
    """Put each block, roughly from the heaviest down, in the part that most lacks what it holds.

    In a large table, the light blocks are then spread evenly over the parts, by their main label value.
    """
    part_count = len(goal.shares)
    portions = np.concatenate([goal.portions[[SIZE]], goal.portions[LABELS]])
    block_count = portions.shape[1]
    weights = np.einsum("cb,cb->b", portions, portions) * np.exp(disorder * rng.standard_normal(block_count))
    order = np.argsort(-weights)
    heavy = order[:PLACED_SINGLY]
    light = order[PLACED_SINGLY:]

    parts = np.zeros(block_count, np.int64)
    room = np.full((part_count, len(portions)), 1 / part_count)
    parts[heavy[:part_count]] = np.arange(part_count)
    room -= portions.T[heavy[:part_count]]
    for block, held in zip(heavy[part_count:], portions.T[heavy[part_count:]], strict=True):
        part = np.einsum("pc,c->p", room, held).argmax()
        parts[block] = part
        room[part] -= held

    main_columns = 1 + goal.portions[LABELS].argmax(axis=0)[light]
    for column in np.flatnonzero(np.bincount(main_columns)):
        blocks = light[main_columns == column]
        ends = np.cumsum(np.maximum(room[:, column], EPSILON))
        parts[blocks] = np.searchsorted(ends[:-1] / ends[-1], evenly_spread(len(blocks), rng))
    return parts
