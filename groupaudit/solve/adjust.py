"""Adjust a split that was dealt by lot, with the moves that do least to anyone's chances."""

from dataclasses import replace

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.solve.goal import LABELS, MIX, SIZE, Goal, slack_for
from groupaudit.solve.problem import Problem
from groupaudit.solve.search import Search, step_count

LIGHT = 0.15
"""A light block holds no more than this fraction of what the smallest side should get of any label value."""

# The steps of search for each side.
SIZE_STEPS = 12
LABEL_STEPS = 30


def meet_sizes(problem: Problem, goal: Goal, sides: Ints, rng: np.random.Generator) -> Ints:
    """Bring the sizes within their slack by moving the smallest blocks that can do it, whatever their labels."""
    by_size = goal.for_sizes_alone(slack_for(problem).size)
    steps = step_count(by_size, SIZE_STEPS)
    portions = goal.portions[SIZE]
    largest_moved = max(LIGHT * problem.shares.min(), portions.min())
    while not by_size.is_reached(by_size.errors(sides)):
        if largest_moved > 2 * portions.max():
            return Search(by_size, sides, np.flatnonzero(problem.free), rng).anneal(steps, heat=0)
        movable = _equally_from_each_side(problem, sides, portions <= largest_moved, rng)
        sides = Search(by_size, sides, movable, rng).anneal(steps // 2, heat=0)
        largest_moved *= 2
    return sides


def even_out_labels(problem: Problem, goal: Goal, sides: Ints, rng: np.random.Generator) -> Ints:
    """Trade light blocks to improve the labels, keeping the sizes within their slack and the mix near what was dealt.

    The data's own mix is not the aim. A side too small for the largest blocks would near it by shedding small ones.
    """
    is_light = goal.portions[LABELS].max(axis=0) <= LIGHT * problem.shares.min()
    is_light &= goal.portions[SIZE] <= LIGHT * problem.shares.min()
    goal = replace(goal, mix_aims=goal.surpluses(sides)[:, MIX])
    search = Search(goal.widened_to(sides), sides, _equally_from_each_side(problem, sides, is_light, rng), rng)
    return search.anneal(step_count(goal, LABEL_STEPS), heat=0)


def _equally_from_each_side(problem: Problem, sides: Ints, eligible: Bools, rng: np.random.Generator) -> Ints:
    """A random sample of the eligible free blocks, to which a large side gives no more than the smallest.

    If all could move, any kind of block that is handy in trades would drift towards an even division among the sides.
    """
    chances = problem.shares.min() / problem.shares
    return np.flatnonzero(eligible & problem.free & (rng.random(len(sides)) < chances[sides]))
