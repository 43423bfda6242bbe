"""Give whole blocks to sides: a fair draw with the sizes asked, the data's mix of block sizes, and balanced labels.

A search that aims straight at unequal shares is unfair: it keeps every large or unusual block off the small side. So
the sides are dealt by lot (see `deal`). After that, a block moves only if the sizes require it, or if it is too light
for the search to have a preference about it.
"""

from dataclasses import replace

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.solve.deal import deal
from groupaudit.solve.goal import LABELS, MIX, SIZE, Goal, make_goal, slack_for
from groupaudit.solve.problem import EPSILON, Balance, Problem
from groupaudit.solve.search import Search

LIGHT = 0.15
"""A light block holds no more than this fraction of what the smallest side should get of any label value."""

# The effort for each side. It is counted in steps, not seconds, so that the machine's load cannot change a split.
FOLD_STEPS = 500
DEAL_STEPS = 40
SIZE_STEPS = 12
LABEL_STEPS = 30
FEWEST_STEPS = 30
MOST_STEPS = 5000


def assign_blocks(problem: Problem) -> Balance:
    """Draw a side for each block. No side is left empty, unless pins leave no block for it."""
    rng = np.random.default_rng(problem.seed)
    goal = make_goal(problem, slack_for(problem))
    steps_per_side = FOLD_STEPS if problem.is_symmetric else DEAL_STEPS
    sides = deal(problem, _steps(goal, steps_per_side), rng)
    _fill_empty_sides(problem, sides, rng)
    if not problem.is_symmetric:
        sides = _meet_sizes(problem, goal, sides, rng)
        sides = _even_out_labels(problem, goal, sides, rng)
    return _balance(goal, sides)


def measure(problem: Problem, sides: Ints) -> Balance:
    """The balance of a split that was made some other way."""
    return _balance(make_goal(problem, slack_for(problem)), sides)


def _balance(goal: Goal, sides: Ints) -> Balance:
    imbalance = float(goal.imbalance(goal.errors(sides)))
    if imbalance <= goal.bound + EPSILON:
        imbalance = goal.bound
    return Balance(sides=sides, imbalance=imbalance, floor=goal.floor, bound=goal.bound)


def _steps(goal: Goal, steps_per_side: int) -> int:
    """The steps of one search. A small table needs fewer, and with many columns fewer can be afforded."""
    column_count = len(goal.portions)
    block_count = len(goal.portions[SIZE])
    steps = min(steps_per_side * len(goal.shares), MOST_STEPS, FEWEST_STEPS + block_count**2)
    return steps * 100 // (100 + column_count)


def _fill_empty_sides(problem: Problem, sides: Ints, rng: np.random.Generator) -> None:
    """Move to each empty side one of the smallest blocks that can be spared."""
    block_counts = np.bincount(sides, minlength=len(problem.shares))
    for side in rng.permutation(np.flatnonzero(block_counts == 0)):
        spare = np.flatnonzero(problem.free & (np.bincount(sides)[sides] > 1))
        if len(spare):
            sizes = problem.sizes[spare]
            sides[rng.choice(spare[sizes == sizes.min()])] = side


def _meet_sizes(problem: Problem, goal: Goal, sides: Ints, rng: np.random.Generator) -> Ints:
    """Bring the sizes within their slack by moving the smallest blocks that can do it, whatever their labels."""
    by_size = goal.for_sizes_alone(slack_for(problem).size)
    if by_size.is_reached(by_size.errors(sides)):
        return sides
    portions = goal.portions[SIZE]
    largest_moved = max(LIGHT * problem.shares.min(), portions.min())
    steps = _steps(by_size, SIZE_STEPS)
    while True:
        movable = np.flatnonzero(problem.free & (portions <= largest_moved))
        sides = Search(by_size, sides, movable, rng).anneal(steps, heat=0)
        if by_size.is_reached(by_size.errors(sides)) or largest_moved >= portions.max():
            return sides
        largest_moved = max(2 * largest_moved, portions[portions > largest_moved].min())


def _even_out_labels(problem: Problem, goal: Goal, sides: Ints, rng: np.random.Generator) -> Ints:
    """Trade light blocks to improve the labels, keeping the sizes within their slack and the mix near what was dealt.

    The data's own mix is not the aim. A side too small for the largest blocks would near it by shedding small ones.
    """
    is_light = goal.portions[LABELS].max(axis=0) <= LIGHT * problem.shares.min()
    is_light &= goal.portions[SIZE] <= LIGHT * problem.shares.min()
    goal = replace(goal, mix_aims=goal.surpluses(sides)[:, MIX])
    search = Search(goal.widened_to(sides), sides, np.flatnonzero(is_light & problem.free), rng)
    return search.anneal(_steps(goal, LABEL_STEPS), heat=0)
