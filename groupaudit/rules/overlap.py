"""The one kernel behind every kind of overlap: which codes are on sides that must be apart."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from groupaudit.arrays import NO_ROWS, Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, mark, run_starts, spans, tally
from groupaudit.arrays.edges import Edges
from groupaudit.model.findings import MAX_PAIRS, Pair
from groupaudit.model.split import Split

_PAIR_BUDGET = 4_000_000

Pardon = tuple[int, Sequence[int]]
"""A code, and sides that may share it."""


class Spread:
    """How a column's codes lie over the sides of a split. `edges` lead from placements to codes."""

    def __init__(self, split: Split, edges: Edges, size: int, weight: Ints | None) -> None:
        self.split, self.edges, self.size, self.weight = split, edges.known(), size, weight
        self.side: Ints = self.edges.carry(split.side)
        weights = None if weight is None else self.edges.carry(weight)
        self.cells = crosstab(self.edges.target, size, self.side, len(split.sides), weights)
        """Rows for each code and side."""

    @cached_property
    def codes(self) -> int:
        """How many occur."""
        return int(np.count_nonzero(run_starts(self.cells.a)))

    def recoded(self, codes: Ints) -> "Spread":
        edges = self.edges.recoded(codes).known()
        return Spread(
            self.split, Edges.union([edges]) if edges.fans_out() else edges, int(codes.max()) + 1, self.weight
        )

    def rows(self, flagged: Bools) -> int:
        """How many rows have one of the flagged edges."""
        touched = self.edges.touching(flagged)
        return int(np.count_nonzero(touched) if self.weight is None else self.weight[touched].sum())

    def has(self, sides: Bools) -> Bools:
        """Which codes are on one of the chosen sides."""
        return mark(self.cells.a[sides[self.cells.b]], self.size)

    def leaked(self) -> Bools:
        """The rows with a code that training rows have too. Each fold is trained on all the others."""
        if any(side.role for side in self.split.sides):
            trained = self.has(np.array([side.role == "train" for side in self.split.sides]))
        else:
            trained = tally(self.cells.a, self.size) > 1
        return self.edges.touching(gather(trained, self.edges.target, False))


def tested_sides(split: Split) -> Bools:
    """The val and test sides, or every fold."""
    is_folds = not any(side.role for side in split.sides)
    return np.array([is_folds or side.held_out for side in split.sides])


class Overlap:
    def __init__(self, spread: Spread, allowed: Iterable[tuple[int, int]], pardons: Sequence[Pardon] = ()) -> None:
        self.spread, self._sides = spread, len(spread.split.sides)
        starts = run_starts(spread.cells.a)
        self._shared = shared = spread.cells.where(~(starts & np.roll(starts, -1)))
        self._keys = shared.a.astype(np.int64) * self._sides + shared.b
        self._allowed = allowed = set(allowed)
        # A cell is at fault unless each of its code's other sides is one that it may share with.
        lengths = np.diff(np.flatnonzero(run_starts(shared.a)), append=len(shared.a))
        rivals = np.repeat(lengths - 1, lengths)
        forgiven = [self._both(shared.a[shared.b == a], a, b) for a, b in allowed]
        pardoned = {
            (code, *pair) for code, sides in pardons for pair in combinations(sorted(sides), 2) if pair not in allowed
        }
        waived = [self._both(np.array([code]), a, b) for code, a, b in pardoned]
        for cells in [*forgiven, *waived]:
            rivals[np.concatenate(cells)] -= 1
        self._waived = np.concatenate([NO_ROWS, *(a * len(shared.a) + b for a, b in waived)])
        self._at_fault = rivals > 0
        self._partly_forgiven = bool(forgiven or waived)
        self.cells: Cells = shared.where(self._at_fault)
        self.codes = int(np.count_nonzero(run_starts(self.cells.a)))

    def _find(self, codes: Ints, sides: Ints | int) -> Ints:
        """The shared cell of each code and side, or -1."""
        wanted = codes.astype(np.int64) * self._sides + sides
        found = np.searchsorted(self._keys, wanted)
        return np.where(gather(np.append(self._keys, -1), found) == wanted, found, -1)

    def _both(self, codes: Ints, a: int, b: int) -> tuple[Ints, Ints]:
        here, there = self._find(codes, a), self._find(codes, b)
        both = (here >= 0) & (there >= 0)
        return here[both], there[both]

    @cached_property
    def flagged(self) -> Bools:
        """The edges that are at fault."""
        target = self.spread.edges.target
        flagged: Bools = gather(mark(self.cells.a, self.spread.size), target, False)
        if self._partly_forgiven:
            some = np.flatnonzero(flagged)
            flagged[some] = self._at_fault[self._find(target[some], self.spread.side[some])]
        return flagged

    @property
    def rows(self) -> int:
        return self.spread.rows(self.flagged) if self.spread.edges.fans_out() else int(self.cells.weight.sum())

    def pairs(self) -> tuple[Pair, ...]:
        """The pairs of sides that share the most."""
        first, second = self._cell_pairs()
        shared, count = self._shared, self._sides
        tables = [
            crosstab(shared.b[first], count, shared.b[second], count, weights)
            for weights in (None, shared.weight[first], shared.weight[second])
        ]
        (a, b, codes), rows_a, rows_b = tables[0], tables[1].weight, tables[2].weight
        order = np.lexsort((-(rows_a + rows_b), -codes))[: MAX_PAIRS + len(self._allowed)]
        worst = [i for i in order if (a[i], b[i]) not in self._allowed][:MAX_PAIRS]
        if self.spread.edges.fans_out():  # a row with two shared identities is still one row
            edges = np.flatnonzero(self.flagged)
            faulty = Spread(
                self.spread.split, self.spread.edges.where(self.flagged), self.spread.size, self.spread.weight
            )
            for i in worst:
                common = mark(shared.a[first[(shared.b[first] == a[i]) & (shared.b[second] == b[i])]], self.spread.size)
                in_common = common[self.spread.edges.target[edges]]
                rows_a[i], rows_b[i] = (faulty.rows(in_common & (faulty.side == side)) for side in (a[i], b[i]))
        names = [side.name for side in self.spread.split.sides]
        return tuple(Pair((names[a[i]], names[b[i]]), int(codes[i]), (int(rows_a[i]), int(rows_b[i]))) for i in worst)

    def _cell_pairs(self) -> tuple[Ints, Ints]:
        """Every two cells of one code. Where they would be too many, only those on the sides that leak the most."""
        shared, cells = self._shared, np.flatnonzero(self._at_fault)
        rank = np.argsort(np.argsort(-tally(self.cells.b, self._sides), kind="stable"))
        sides = self._sides
        while True:
            lengths = np.diff(np.flatnonzero(run_starts(shared.a[cells])), append=len(cells))
            if sides <= 15 or (lengths * (lengths - 1)).sum() // 2 <= _PAIR_BUDGET:
                break
            sides = max(15, sides * 2 // 3)
            cells = cells[rank[shared.b[cells]] < sides]
        later = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(cells)) - 1
        first, second = np.repeat(cells, later), cells[spans(np.arange(1, len(cells) + 1), later)]
        if len(self._waived):
            kept = ~np.isin(first * len(shared.a) + second, self._waived)
            first, second = first[kept], second[kept]
        return first, second
