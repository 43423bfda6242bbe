"""A split: which rows are on which sides."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import NO_ROWS, Array, Bools, Ints
from groupaudit.arrays.counting import gather, indexes_of, mark, scatter
from groupaudit.model.names import HELD_OUT, Role, Strings


class Side(NamedTuple):
    name: str
    role: Role | None

    @property
    def held_out(self) -> bool:
        return self.role in HELD_OUT


class Split(NamedTuple):
    """A list of placements. Placement i puts the row `rows[i]` on the side `sides[side[i]]`."""

    name: str
    sides: tuple[Side, ...]
    rows: Ints | None
    """The placed rows, ascending. None stands for every row, once."""
    side: Ints
    excluded: Ints = NO_ROWS
    """The rows on the side `excluded` or `unused`."""
    unassigned: Ints = NO_ROWS
    """The rows whose side is blank."""
    empty_sides: Strings = ()
    """The sides that a file names and gives no rows."""
    parent: int | None = None
    """For an inner split of nested cross-validation, the position of its outer split."""
    folds_of: int | None = None
    """For the folds within a hold-out split, the position of that split."""
    allowed: tuple[tuple[str | None, int, int], ...] = ()
    """Each entry has a key's name and two sides that may share that key. None stands for every key, and for rows."""

    @property
    def side_count(self) -> int:
        return len(self.sides)

    @property
    def side_names(self) -> list[str]:
        return [side.name for side in self.sides]

    @property
    def is_folds(self) -> bool:
        """True if no side is train, val or test. Each side is then tested after training on all the others."""
        return not any(side.role for side in self.sides)

    @property
    def placed_rows(self) -> Ints:
        """The row of each placement."""
        if self.rows is None:
            return indexes_of(self.side)
        return self.rows

    @property
    def covered_rows(self) -> int:
        """How many rows it speaks of: those that it places, excludes or leaves blank."""
        return len(self.side) + len(self.excluded) + len(self.unassigned)

    def side_of_rows(self, row_count: int) -> Ints:
        """Give each row's side, or -1 if it is on none. The data has `row_count` rows in all."""
        return scatter(self.placed_rows, row_count, self.side)

    def allowances(self, key: str | None) -> set[tuple[int, int]]:
        """Give the pairs of sides, lower first, that need not be apart. Every other pair must be."""
        return {(min(one, other), max(one, other)) for name, one, other in self.allowed if name in (None, key)}

    def per_placement(self, values: Array) -> Array:
        """Turn a value for each row into a value for each placement."""
        if self.rows is None:
            return values
        return gather(values, self.rows)

    def rows_of(self, placements: Ints) -> Ints:
        if self.rows is None:
            return placements
        return self.rows[placements]

    def placements_of(self, rows: Ints, row_count: int) -> Ints:
        """Find where these rows are placed. The data has `row_count` rows in all."""
        if self.rows is None or not len(rows):
            return rows
        return np.flatnonzero(mark(rows, row_count)[self.rows])

    def with_role(self, *roles: Role) -> Bools:
        """Tell for each side whether it has one of these roles."""
        return np.array([side.role in roles for side in self.sides])

    def is_on(self, *roles: Role) -> Bools:
        """Tell the same for each placement."""
        return gather(self.with_role(*roles), self.side)


def placed_anywhere(splits: Iterable[Split], row_count: int) -> Bools:
    """Tell for each row of the data whether any of these splits puts it on a side."""
    is_placed = np.zeros(row_count, bool)
    for split in splits:
        is_placed[slice(None) if split.rows is None else split.rows] = True
    return is_placed
