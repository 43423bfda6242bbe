"""Improve a split by trading blocks between two sides at a time."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.solve.goal import LABELS, LIMITED, SIZE, Goal, root_mean_square
from groupaudit.solve.problem import EPSILON, Floats
from groupaudit.solve.trades import best_trades

FEWEST_STEPS = 30
MOST_STEPS = 5000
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


class _Trades(NamedTuple):
    """Some trades between two sides, and what each would lead to."""

    giver: int
    taker: int
    offered: Ints
    moves: Floats
    """Trades x offered blocks: 1 where the block changes sides."""
    shifts: Floats
    """Trades x columns: what passes from the giver to the taker."""
    errors: Floats
    costs: Floats


def step_count(goal: Goal, steps_per_side: int) -> int:
    """The steps of one search. A small table needs fewer, and with many columns fewer can be afforded.

    Effort is counted in steps, not seconds, so that the machine's load cannot change a split.
    """
    column_count = len(goal.portions)
    block_count = len(goal.portions[SIZE])
    steps = min(steps_per_side * len(goal.shares), MOST_STEPS, FEWEST_STEPS + block_count**2)
    return steps * 100 // (100 + column_count)


class Search:
    """A split that is being improved. Only the `movable` blocks change sides, and no side loses its last block."""

    def __init__(self, goal: Goal, start: Ints, movable: Ints, rng: np.random.Generator) -> None:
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
        self._cost = float(goal.cost(self._errors))
        self._pressures = np.full(len(goal.limits), _LEAST_PRESSURE)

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
            above_bound = float(goal.imbalance(best_errors)) - goal.bound
            setback = heat * (1 - step / steps) * above_bound / len(goal.shares) * self._rng.exponential()
            cheapest = int(trades.costs.argmin())
            if trades.costs[cheapest] < self._cost + setback - _LEAST_GAIN:
                self._make(trades, cheapest)
            if self._cost < best_cost:
                best = self._sides.copy()
                best_cost = self._cost
                best_errors = self._errors
        return self._whole_split(best)

    def wander(self, steps: int, *, margin: float) -> Ints:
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
                self._make(trades, int(affordable[choice]))
        return self._whole_split(self._sides)

    def _whole_split(self, movable_sides: Ints) -> Ints:
        sides = self._start.copy()
        sides[self._movable] = movable_sides
        return sides

    def _propose(self) -> _Trades | None:
        """Trades that would even out two sides, or None if the two have too few movable blocks."""
        scales = self._column_scales()
        scaled = self._surpluses * scales
        giver, taker = self._pick_sides(scaled)
        offered = self._offer(giver, taker)
        if len(offered) < 2:
            return None
        directions = np.where(self._sides[offered] == giver, 1.0, -1.0)
        carried = self._portions[offered] * directions[:, None]
        moves = best_trades(carried * scales, wanted=(scaled[giver] - scaled[taker]) / 2)

        shifts = np.einsum("tb,bc->tc", moves, carried)
        errors = self._errors_after(giver, taker, shifts)
        costs = self._goal.cost(errors)
        blocks_given = moves @ directions
        costs[(blocks_given >= self._block_counts[giver]) | (-blocks_given >= self._block_counts[taker])] = np.inf
        self._adjust_pressures(errors)
        return _Trades(giver, taker, offered, moves, shifts, errors, costs)

    def _column_scales(self) -> Floats:
        """Scales under which a lower sum of squares means a lower cost: squares over errors touch it from above."""
        goal = self._goal
        label_scales = goal.label_weights / (self._errors[LABELS] + 0.5 / goal.label_rows)
        return np.asarray(np.sqrt(np.concatenate([self._pressures / goal.limits, label_scales])))

    def _adjust_pressures(self, errors: Floats) -> None:
        """While most trades would break a limit, the next ones are steered harder towards it."""
        breaking = (errors[:, LIMITED] > self._goal.limits).sum(axis=0) > len(errors) / 2
        self._pressures *= np.where(breaking, _PRESSURE_RISE, _PRESSURE_FALL)
        self._pressures = np.minimum(np.maximum(self._pressures, _LEAST_PRESSURE), _MOST_PRESSURE)

    def _pick_sides(self, scaled: Floats) -> tuple[int, int]:
        """A side that is likely to be far off, and one that is likely to be off in the opposite way."""
        first = int(self._lottery(scaled).argmax())
        tickets = self._lottery(scaled - scaled[first])
        tickets[first] = -1
        return first, int(tickets.argmax())

    def _lottery(self, vectors: Floats) -> Floats:
        """A random ticket for each row. A longer row is likelier to hold the highest."""
        squares = np.einsum("sc,sc->s", vectors, vectors)
        chances = squares + squares.sum() / (4 * len(squares)) + EPSILON**2
        return np.asarray(chances / self._rng.exponential(size=len(squares)))

    def _offer(self, giver: int, taker: int) -> Ints:
        """Movable blocks of two sides, in random order."""
        offered = np.flatnonzero((self._sides == giver) | (self._sides == taker))
        return self._rng.permutation(offered)[:MOST_OFFERED]

    def _errors_after(self, giver: int, taker: int, shifts: Floats) -> Floats:
        others = self._surpluses.copy()
        others[giver] = others[taker] = 0
        squares = np.einsum("sc,sc->c", others, others)
        squares = squares + (self._surpluses[giver] - shifts) ** 2 + (self._surpluses[taker] + shifts) ** 2
        return np.asarray(np.sqrt(squares / len(others)))

    def _make(self, trades: _Trades, chosen: int) -> None:
        moved = trades.offered[trades.moves[chosen] > 0]
        given = self._sides[moved] == trades.giver
        self._sides[moved] = np.where(given, trades.taker, trades.giver)
        net_given = 2 * np.count_nonzero(given) - len(moved)
        self._block_counts[trades.giver] -= net_given
        self._block_counts[trades.taker] += net_given
        self._surpluses[trades.giver] -= trades.shifts[chosen]
        self._surpluses[trades.taker] += trades.shifts[chosen]
        self._errors = trades.errors[chosen]
        self._cost = float(trades.costs[chosen])
