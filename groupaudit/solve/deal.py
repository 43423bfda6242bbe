"""Deal blocks to sides by lot, so that a block's chance of a side is that side's share.

The blocks are cut into equal parts, each about the size of the smallest side. The parts are laid along a line in random
order, and each side takes a stretch as long as its share. Every block is as likely to lie at one point as at another.
"""

from dataclasses import replace

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import order_by, tally
from groupaudit.solve.goal import LABELS, Goal, Slack, make_goal, slack_for
from groupaudit.solve.parts import equal_parts, evenly_spread
from groupaudit.solve.problem import EPSILON, NO_SIDE, Floats, Problem

MOST_PARTS = 100
"""A side smaller than one of this many parts takes a piece of one. Folds have a part each, however many they are."""


def deal(problem: Problem, steps: int, rng: np.random.Generator) -> Ints:
    """A side for each block. While some blocks are too large for the smallest sides, those sides are dealt first."""
    sides = np.full(len(problem.sizes), NO_SIDE) if problem.pinned is None else problem.pinned.astype(np.int64)
    total_rows = int(problem.sizes.sum())
    rooms = problem.shares * total_rows - tally(sides, len(problem.shares), problem.sizes)
    waiting = np.flatnonzero(rooms > 0) if (rooms > 0).any() else np.arange(len(rooms))
    rooms = np.maximum(rooms, EPSILON)
    slack = slack_for(problem)

    def deal_among(blocks: Ints, rooms: Floats) -> Ints:
        share_of_rows = max(problem.sizes[blocks].sum(), 1) / max(total_rows, 1)
        slack_among = slack._replace(size=slack.size / share_of_rows)
        return _deal_once(replace(problem.only(blocks), shares=rooms / rooms.sum()), slack_among, steps, rng)

    while len(left := np.flatnonzero(sides == NO_SIDE)):
        least_room = rooms[waiting].min()
        is_smallest = rooms[waiting] == least_room
        fitting = left[problem.sizes[left] <= least_room + slack.size * total_rows]
        if is_smallest.all() or len(fitting) == len(left):
            sides[left] = waiting[deal_among(left, rooms[waiting])]
            break
        smallest = waiting[is_smallest]
        waiting = waiting[~is_smallest]
        if len(fitting):
            spare_rows = max(problem.sizes[fitting].sum() - rooms[smallest].sum(), 0)
            dealt = deal_among(fitting, np.append(rooms[smallest], spare_rows))
            sides[fitting] = np.append(smallest, NO_SIDE)[dealt]
    return sides


def _deal_once(problem: Problem, slack: Slack, steps: int, rng: np.random.Generator) -> Ints:
    """A side for each block, with chances that are exactly the shares."""
    shares = problem.shares
    block_count = len(problem.sizes)
    if len(shares) == 1:
        return np.zeros(block_count, np.int64)
    part_count = min(round(1 / shares[shares > 0].min()), max(MOST_PARTS, len(shares)), block_count)
    goal = make_goal(replace(problem, shares=np.full(part_count, 1 / part_count)), slack)
    parts = equal_parts(goal, steps, rng)

    # The smallest sides come first on the line, where they best line up with the parts.
    line = np.lexsort((rng.random(len(shares)), shares))
    ends = np.cumsum(shares[line])[:-1] * part_count
    slots = rng.permutation(part_count)
    sides: Ints = line[np.searchsorted(ends, slots + 0.5)][parts]

    # Where a side ends inside a part, the blocks of that part are spread along it.
    cuts = ends[~np.isclose(ends, np.rint(ends), rtol=0)]
    cut_blocks = np.flatnonzero(np.isin(slots, np.floor(cuts))[parts])
    cut_blocks = _alike_together(goal, problem.sizes, parts, cut_blocks, rng)
    points = slots[parts[cut_blocks]] + evenly_spread(len(cut_blocks), rng)
    sides[cut_blocks] = line[np.searchsorted(ends, points)]
    return sides


def _alike_together(goal: Goal, sizes: Ints, parts: Ints, blocks: Ints, rng: np.random.Generator) -> Ints:
    """The blocks in order of part, main label value and size. Ties are in random order."""
    main_values = goal.portions[LABELS].take(blocks, axis=1).argmax(axis=0)
    order = rng.permutation(len(blocks))
    for key in (sizes[blocks], parts[blocks] * len(goal.label_rows) + main_values):
        order = order[order_by(key[order])]
    return blocks[order]
