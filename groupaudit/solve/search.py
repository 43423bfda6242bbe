"""Improve a split by trading blocks between two sides at a time."""

from collections.abc import Callable
from functools import cache
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from groupaudit.arrays import Floats, Ints
from groupaudit.arrays.counting import indexes_of, owners
from groupaudit.solve.goal import LABELS, LIMITED, Goal, root_mean_square, squared_lengths
from groupaudit.solve.problem import EPSILON

MOST_MOVABLE = 20_000
"""In a larger table, a random sample of this many blocks is choice enough."""
MOST_OFFERED = 128
"""The blocks that one step looks at."""
HEAT = 1.5
"""The setback accepted at first, as a multiple of one side's part in the imbalance above the bound."""

# A limited column's pressure is its weight when trades are looked for.
_LEAST_PRESSURE = 1e-3
_MOST_PRESSURE = 1e3
_PRESSURE_RISE = 1.5
_PRESSURE_FALL = 0.9
_LEAST_GAIN = 1e-15

# For each half: how many sets are listed, of how many blocks at most, and how many of them go on to be paired.
SETS_LISTED = 2000
LARGEST_SET = 5
SETS_PAIRED = 160
SINGLES_KEPT = 24
MOST_CELLS = 40_000
"""Sets x columns. With many columns, fewer sets are listed."""
TRADES = 32
"""The trades that are returned."""

_LARGEST_EXACT = 2**22
"""Whole numbers up to this keep the matrix products exact, so no result depends on how BLAS shares out its work."""
_ONE_THREAD_PRODUCT = 2**18
"""OpenBLAS gives a product of more multiplications to threads, whose waiting costs several times the whole search."""


class _Trades(NamedTuple):
    """Some trades between two sides, and the cost that each would lead to."""

    costs: Floats
    make: Callable[[int], None]
    """Carries out the trade at this position."""


class TradeSearch:
    """A split that is being improved. The `movable` blocks, or all, may change sides, but no side loses its last."""

    def __init__(self, goal: Goal, start: Ints, rng: Generator, movable: Ints | None = None) -> None:
        if movable is None:
            movable = indexes_of(start)
        if len(movable) > MOST_MOVABLE:
            movable = rng.choice(movable, MOST_MOVABLE, replace=False)
        self._goal = goal
        self._rng = rng
        self._start = start
        self._movable = movable
        self._portions = goal.portions.T[movable]
        self._sides = start[movable]
        self._block_counts = np.bincount(start, minlength=len(goal.shares))
        self._surpluses = goal.surpluses(start)
        self._errors = root_mean_square(self._surpluses)
        self._cost = goal.cost(self._errors)
        self._pressures = np.full_like(goal.limits, _LEAST_PRESSURE)

    def anneal(self, steps: int, *, heat: float = HEAT) -> Ints:
        """Take the best trade of each step, accepting ever smaller setbacks. Returns the best split seen."""
        goal = self._goal
        best = self._sides.copy()
        best_cost = self._cost
        best_errors = self._errors
        for step in range(steps):
            if goal.is_reached(best_errors):
                break
            trades = self._propose()
            if trades is None:
                continue
            above_bound = goal.imbalance(best_errors) - goal.bound
            setback = heat * (1 - step / steps) * above_bound / len(goal.shares) * self._rng.exponential()
            cheapest = int(trades.costs.argmin())
            if trades.costs[cheapest] < self._cost + setback - _LEAST_GAIN:
                trades.make(cheapest)
            if self._cost < best_cost:
                best = self._sides.copy()
                best_cost = self._cost
                best_errors = self._errors
        return self._whole_split(best)

    def wander(self, steps: int, margin: float) -> Ints:
        """Take random trades that keep the cost within `margin` of what it is now. Returns the last split."""
        ceiling = self._cost + margin
        for _ in range(steps):
            trades = self._propose()
            if trades is None:
                continue
            affordable = np.flatnonzero(trades.costs <= ceiling)
            # Staying put is one of the choices, or two splits would merely alternate.
            choice = self._rng.integers(len(affordable) + 1)
            if choice < len(affordable):
                trades.make(affordable[choice])
        return self._whole_split(self._sides)

    def _whole_split(self, movable_sides: Ints) -> Ints:
        sides = self._start.copy()
        sides[self._movable] = movable_sides
        return sides

    def _propose(self) -> _Trades | None:
        """Find trades that would even out two sides, or None if the two have too few movable blocks."""
        goal = self._goal
        surpluses = self._surpluses
        # Under these scales a lower sum of squares means a lower cost: squares over errors touch it from above.
        label_scales = goal.label_weights / (self._errors[LABELS] + 0.5 / goal.label_rows)
        scales = np.sqrt(np.concatenate([self._pressures / goal.limits, label_scales]))
        scaled = surpluses * scales

        # The giver is likely to be far off, and the taker to be off in the opposite way.
        giver = self._lottery(scaled).argmax()
        tickets = self._lottery(scaled - scaled[giver])
        tickets[giver] = -1
        taker = tickets.argmax()
        offered = self._rng.permutation(np.flatnonzero((self._sides == giver) | (self._sides == taker)))[:MOST_OFFERED]
        if len(offered) < 2:
            return None
        directions = np.where(self._sides[offered] == giver, 1.0, -1.0)
        carried = self._portions[offered] * directions[:, None]
        moves = _best_trades(carried * scales, wanted=(scaled[giver] - scaled[taker]) / 2)

        # Each trade passes a shift in every column, and on balance some blocks, from the giver to the taker.
        shifts = np.einsum("tb,bc->tc", moves, carried)
        others = surpluses.copy()
        others[giver] = others[taker] = 0
        squares = squared_lengths(others.T) + (surpluses[giver] - shifts) ** 2 + (surpluses[taker] + shifts) ** 2
        errors = np.sqrt(squares / len(others))
        costs = goal.cost(errors)
        blocks_given = moves @ directions
        costs[(blocks_given >= self._block_counts[giver]) | (-blocks_given >= self._block_counts[taker])] = np.inf

        # While most trades would break a limit, the next ones are steered harder towards it.
        breaking = (errors[:, LIMITED] > goal.limits).sum(axis=0) > len(errors) / 2
        pressures = self._pressures * np.where(breaking, _PRESSURE_RISE, _PRESSURE_FALL)
        self._pressures = pressures.clip(_LEAST_PRESSURE, _MOST_PRESSURE)

        def make(chosen: int) -> None:
            moved = offered[moves[chosen] > 0]
            self._sides[moved] = np.where(self._sides[moved] == giver, taker, giver)
            self._block_counts[giver] -= blocks_given[chosen]
            self._block_counts[taker] += blocks_given[chosen]
            surpluses[giver] -= shifts[chosen]
            surpluses[taker] += shifts[chosen]
            self._errors = errors[chosen]
            self._cost = costs[chosen]

        return _Trades(costs, make)

    def _lottery(self, vectors: Floats) -> Floats:
        """A random ticket for each row. A longer row is likelier to hold the highest."""
        squares = squared_lengths(vectors)
        chances: Floats = squares + squares.sum() / (4 * len(squares)) + EPSILON**2
        return chances / self._rng.exponential(size=len(squares))


def _best_trades(carried: Floats, wanted: Floats) -> Floats:
    """Trades x blocks, with 1 where the trade moves the block. No trade is empty.

    `carried` is blocks x columns, with two blocks or more. The trades are those whose sum lies nearest to `wanted`.

    The blocks on offer are halved. Small sets from each half are listed, and one matrix product weighs every pair of a
    set from the first half with a set from the second.
    """
    largest = max(np.abs(carried).max(), np.abs(wanted).max(), EPSILON)
    unit = largest * np.sqrt(len(wanted)) / _LARGEST_EXACT
    carried = np.rint(carried / unit)
    half_wanted = np.rint(wanted / 2 / unit)

    middle = len(carried) // 2
    left_sets, left_misses = _promising_sets(carried[:middle], half_wanted)
    right_sets, right_misses = _promising_sets(carried[middle:], half_wanted)
    distances = _product(2 * left_misses, right_misses.T)
    distances += squared_lengths(right_misses)
    distances[0, 0] = np.inf  # the two empty sets
    partners = distances.argmin(axis=1)
    nearest = distances[indexes_of(partners), partners] + squared_lengths(left_misses)
    best = np.argsort(nearest, kind="stable")[:TRADES]
    return np.hstack([left_sets[best], right_sets[partners[best]]])


def _promising_sets(carried: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """Choose the empty set, then some single blocks, then the sets that come nearest to `wanted`.

    It gives sets x blocks, with 1 where a set holds the block, and sets x columns, with what it carries less `wanted`.
    """
    members = _small_sets(len(carried))[: max(SETS_PAIRED, MOST_CELLS // len(wanted))]
    misses = _product(members, carried) - wanted
    ranks = squared_lengths(misses)
    # Large blocks are of use only against each other, so some single blocks stay whatever their miss.
    ranks[: 1 + min(len(carried), SINGLES_KEPT)] = -1
    cut_off = np.sort(ranks)[:SETS_PAIRED][-1]
    kept = np.flatnonzero(ranks <= cut_off)[: 2 * SETS_PAIRED]
    return members.take(kept, axis=0), misses.take(kept, axis=0)


def _product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, a few rows at a time."""
    product = np.empty((len(left), right.shape[1]))
    rows = max(1, _ONE_THREAD_PRODUCT // right.size)
    for start in range(0, len(left), rows):
        np.matmul(left[start : start + rows], right, out=product[start : start + rows])
    return product


@cache
def _small_sets(block_count: int) -> Floats:
    """Sets x blocks, for the smallest sets of so many blocks, from the empty one up."""
    by_size = chain.from_iterable(combinations(range(block_count), size) for size in range(LARGEST_SET + 1))
    sets = list(islice(by_size, SETS_LISTED))
    set_of_member = owners(list(map(len, sets)))
    members = np.zeros((len(sets), block_count))
    members[set_of_member, list(chain.from_iterable(sets))] = 1
    return members
