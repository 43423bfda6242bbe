"""Give whole blocks to sides: a fair draw with the sizes asked, the data's mix of block sizes, and balanced labels.

A search that aims straight at unequal shares is unfair: it keeps every large or unusual block off the small side. So
the sides are dealt by lot (see `deal`). After that, a block moves only if the sizes require it, or if it is too light
for the search to have a preference about it (see `adjust`).
"""

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.solve.adjust import even_out_labels, meet_sizes
from groupaudit.solve.deal import deal
from groupaudit.solve.goal import Goal, make_goal, slack_for
from groupaudit.solve.problem import EPSILON, Balance, Problem
from groupaudit.solve.search import step_count

# The steps of search for each side.
FOLD_STEPS = 500
DEAL_STEPS = 80


def assign_blocks(problem: Problem) -> Balance:
    """Draw a side for each block. No side is left empty, unless pins leave no block for it."""
    rng = np.random.default_rng(problem.seed)
    goal = make_goal(problem, slack_for(problem))
    steps_per_side = FOLD_STEPS if problem.is_symmetric else DEAL_STEPS
    sides = deal(problem, step_count(goal, steps_per_side), rng)
    _fill_empty_sides(problem, sides, rng)
    if not problem.is_symmetric:
        sides = meet_sizes(problem, goal, sides, rng)
    if problem.are_folds and not problem.free.all():
        sides = even_out_labels(problem, goal, sides, rng)
    return _balance(goal, sides)


def measure(problem: Problem, sides: Ints) -> Balance:
    """The balance of a split that was made some other way."""
    return _balance(make_goal(problem, slack_for(problem)), sides)


def _balance(goal: Goal, sides: Ints) -> Balance:
    imbalance = float(goal.imbalance(goal.errors(sides)))
    if imbalance <= goal.bound + EPSILON:
        imbalance = goal.bound
    return Balance(sides=sides, imbalance=imbalance, floor=goal.floor, bound=goal.bound)


def _fill_empty_sides(problem: Problem, sides: Ints, rng: np.random.Generator) -> None:
    """Move to each empty side one of the smallest blocks that can be spared."""
    block_counts = np.bincount(sides, minlength=len(problem.shares))
    for side in rng.permutation(np.flatnonzero(block_counts == 0)):
        spare = np.flatnonzero(problem.free & (np.bincount(sides)[sides] > 1))
        if len(spare):
            sizes = problem.sizes[spare]
            sides[rng.choice(spare[sizes == sizes.min()])] = side
