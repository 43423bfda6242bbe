"""Deal blocks to sides by lot, so that a block's chance of a side is that side's share.

The blocks are cut into equal parts, each about the size of the side to be dealt. The parts are laid along a line in
random order, and each side takes a stretch as long as its share.
Every block is as likely to lie at one point as at another.
"""

from dataclasses import replace

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import order_by, tally
from groupaudit.solve.adjust import even_out_labels
from groupaudit.solve.goal import LABELS, Goal, Slack, make_goal, slack_for
from groupaudit.solve.parts import equal_parts, evenly_spread
from groupaudit.solve.problem import NO_SIDE, Floats, Problem

MOST_PARTS = 100
"""A side smaller than one of this many parts takes a piece of one. Folds have a part each, however many they are."""


def deal(problem: Problem, steps: int, rng: np.random.Generator) -> Ints:
    """A side for each block.

    Sides of one size are dealt together, from the blocks that are left and that fit them. The largest sides take the
    rest. The others go from large to small, so that each is cut from the coarsest parts that will serve.
    """
    sides = np.full(len(problem.sizes), NO_SIDE) if problem.pinned is None else problem.pinned.astype(np.int64)
    total_rows = max(int(problem.sizes.sum()), 1)
    rooms = problem.shares * total_rows - tally(sides, len(problem.shares), problem.sizes)
    largest_room, *smaller_rooms = sorted(set(rooms.tolist()), reverse=True)
    smaller_rooms = [room for room in smaller_rooms if room > 0]
    steps //= max(len(smaller_rooms), 1)
    slack = slack_for(problem)

    def deal_among(blocks: Ints, destinations: Ints, weights: Floats) -> None:
        if len(blocks):
            share_of_rows = max(problem.sizes[blocks].sum(), 1) / total_rows
            slack_among = slack._replace(size=slack.size / share_of_rows)
            among = replace(problem.only(blocks), shares=weights / weights.sum())
            sides[blocks] = destinations[_deal_and_adjust(among, slack_among, steps, rng)]

    for room in smaller_rooms:
        dealt = np.flatnonzero(rooms == room)
        fitting = np.flatnonzero((sides == NO_SIDE) & (problem.sizes <= room + slack.size * total_rows))
        spare_rows = max(problem.sizes[fitting].sum() - rooms[dealt].sum(), 0)
        deal_among(fitting, np.append(dealt, NO_SIDE), np.append(rooms[dealt], spare_rows))
    largest = np.flatnonzero(rooms == largest_room)
    deal_among(np.flatnonzero(sides == NO_SIDE), largest, np.ones(len(largest)))
    return sides


def _deal_and_adjust(problem: Problem, slack: Slack, steps: int, rng: np.random.Generator) -> Ints:
    sides = _deal_once(problem, slack, steps, rng)
    if problem.has_equal_shares or not problem.shares.all():
        return sides
    return even_out_labels(problem, make_goal(problem, slack), sides, rng)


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
