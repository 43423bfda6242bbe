"""Gather, count and group integer codes. A code of -1 means that there is none.

Two habits recur. A table that is indexed by codes has a spare slot at its end, where -1 lands harmlessly, so that the
codes need no filtering. And codes are widened to NumPy's index type a stride at a time, since NumPy would otherwise
make a wide copy of them all.
"""

from collections.abc import Sized
from typing import Any, NamedTuple

import numpy as np

from groupaudit.arrays import MAX_INT32, NO_CODE, Array, Bools, Floats, Ints
from groupaudit.arrays.threads import LONG_STRIDE, parallel, strides

HALF_BITS = 32
"""A 64-bit integer holds a pair of codes or positions, one in each half."""

_MAX_CELLS_IN_CACHE = 2**21


def code_count(codes: Ints) -> int:
    """Give a `size` that has room for all of these codes. It is at least 1."""
    return int(codes.max(initial=0)) + 1


def codes_up_to(size: int) -> Ints:
    """List the first `size` codes or positions."""
    return np.arange(size, dtype=np.int32)


def indexes_of(items: Sized) -> Ints:
    """List the position of each item."""
    return np.arange(len(items))


def owners(lengths: Ints | list[int]) -> Ints:
    """Lay lists of these lengths end to end, and say which list each of their items is from.

    >>> owners([2, 0, 1]).tolist()
    [0, 0, 2]
    """
    return np.repeat(indexes_of(lengths), lengths)


def no_codes(size: int) -> Ints:
    """Give `size` times -1."""
    return np.full(size, NO_CODE, np.int32)


def how_many(flags: Array) -> int:
    """Count the flags that are set, or the numbers that are not 0."""
    return int(np.count_nonzero(flags))


def ranks_among(flags: Bools) -> Ints:
    """Number the flagged places from 0. Any other place has the number of the last flagged one before it.

    >>> ranks_among(np.array([False, True, False, True])).tolist()
    [-1, 0, 0, 1]
    """
    return np.cumsum(flags) - 1


def totals(codes: Ints, values: Floats | Ints | Bools, size: int = 0) -> Floats:
    """Total the values beside each code, for at least `size` codes. None of the codes may be -1."""
    return np.bincount(codes, values, size).astype(float, copy=False)


def gather(table: Array, codes: Ints, none: Any = NO_CODE) -> Array:
    """Look each code up in a table, and give `none` where the code is -1.

    >>> gather(np.array([10, 20]), np.array([1, -1, 0]), none=0).tolist()
    [20, 0, 10]
    """
    if not len(table):
        return np.full(len(codes), none, table.dtype)
    found = np.empty(len(codes), table.dtype)

    def fill(part: slice) -> None:
        table.take(codes[part], out=found[part], mode="clip")
        if codes[part].min() < 0:
            found[part][codes[part] < 0] = none

    parallel(fill, strides(len(codes), LONG_STRIDE))
    return found


def scatter(codes: Ints, size: int, values: Ints) -> Ints:
    """For each of `size` codes, give the value at one of the places where it occurs, or -1 if there is none.

    >>> scatter(np.array([2, 0]), size=3, values=np.array([7, 8])).tolist()
    [8, -1, 7]
    """
    table = no_codes(size + 1)
    for part in strides(len(codes)):
        table[codes[part].astype(np.intp)] = values[part]
    return table[:size]


def mark(codes: Ints, size: int) -> Bools:
    """For each of `size` codes, say whether it occurs.

    >>> mark(np.array([2, -1, 2]), size=3).tolist()
    [False, False, True]
    """
    occurs = np.zeros(size + 1, bool)
    for part in strides(len(codes)):
        occurs[codes[part].astype(np.intp)] = True
    return occurs[:size]


def occurring(codes: Ints, size: int) -> Ints:
    """List in ascending order those of `size` codes that occur."""
    return np.flatnonzero(mark(codes, size))


def has_repeats(codes: Ints) -> bool:
    """Say whether any code occurs more than once."""
    return how_many(mark(codes, code_count(codes))) < how_many(codes >= 0)


def recurs(codes: Ints) -> Bools:
    """Flag each place whose code occurs at another place too.

    >>> recurs(np.array([2, -1, 2, 0, -1])).tolist()
    [True, False, True, False, False]
    """
    return gather(tally(codes, code_count(codes)) > 1, codes, False)


def tally(codes: Ints, size: int, weights: Ints | None = None) -> Ints:
    """For each of `size` codes, count its occurrences, or total their weights.

    >>> tally(np.array([2, -1, 2, 0]), size=3).tolist()
    [1, 0, 2]
    """
    totals = np.zeros(size + 1, np.int64)
    for part in strides(len(codes)):
        np.add.at(totals, codes[part].astype(np.intp), 1 if weights is None else weights[part])
    return totals[:size]


def run_starts(ordered: Array) -> Bools:
    """Flag the first of each run of equal values.

    >>> run_starts(np.array([5, 5, 7])).tolist()
    [True, False, True]
    """
    is_start = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_start[1:])
    return is_start


def distinct(values: Ints) -> Ints:
    """List the distinct values in ascending order."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def pack_pairs(high: Ints, low: Ints) -> Ints:
    """Make one integer of each pair, which sorts as the pair does. Casting it to int32 gives `low` back."""
    packed: Ints = high.astype(np.int64)
    packed <<= HALF_BITS
    packed |= low
    return packed


def order_by(codes: Ints) -> Ints:
    """Give the positions in the order of their codes. Equal codes keep their order.

    This is a stable argsort, done as a plain sort of (code, position) pairs, which is several times faster.

    >>> order_by(np.array([1, 0, 1, 0])).tolist()
    [1, 3, 0, 2]
    """
    pairs = pack_pairs(high=codes, low=indexes_of(codes))
    pairs.sort()
    return pairs.astype(np.int32)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """List the ranges with these starts and lengths, one after another.

    >>> spans(starts=np.array([10, 20]), lengths=np.array([3, 2])).tolist()
    [10, 11, 12, 20, 21]
    """
    # Within a range, each number is the same distance from its own position in the result.
    distances: Ints = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return distances + indexes_of(distances)


class Cells(NamedTuple):
    """The cells of a two-way table that are not empty, ordered by `a` and then by `b`."""

    a: Ints
    """The code of each cell's row."""
    b: Ints
    """The code of each cell's column."""
    weight: Ints

    def take(self, positions: Ints) -> "Cells":
        """Pick the cells at these positions."""
        return Cells(*(field[positions] for field in self))

    def where(self, keep: Bools) -> "Cells":
        """Keep only the flagged cells."""
        return self.take(np.flatnonzero(keep))


def crosstab(a: Ints, b: Ints, weights: Ints | None = None) -> Cells:
    """Count each pair of codes, or total its weights. A pair that has a -1 is left out.

    >>> crosstab(np.array([0, 1, 0, -1]), np.array([2, 0, 2, 1])).weight.tolist()  # of (0, 2) and (1, 0)
    [2, 1]
    """
    if len(a) and min(a.min(), b.min()) < 0:
        complete = np.flatnonzero((a >= 0) & (b >= 0))
        a = a.take(complete)
        b = b.take(complete)
        if weights is not None:
            weights = weights[complete]

    # The cells are numbered row by row, so the pair (a, b) falls in cell a * width + b.
    width = code_count(b)
    table_size = code_count(a) * width
    cell_numbers: Ints = a.astype(np.int32 if table_size <= MAX_INT32 else np.int64)
    cell_numbers *= width
    cell_numbers += b
    if table_size <= min(len(a), _MAX_CELLS_IN_CACHE):
        table = tally(cell_numbers, table_size, weights)
        cell_numbers = np.flatnonzero(table != 0)
        totals = table[cell_numbers]
    else:  # A table that is large, or mostly empty, is not made. The pairs are sorted, and each run is totalled.
        if weights is None:
            cell_numbers.sort()
        else:
            order = np.argsort(cell_numbers)
            cell_numbers = cell_numbers[order]
            weights = weights[order]
        starts = np.flatnonzero(run_starts(cell_numbers))
        cell_numbers = cell_numbers[starts]
        totals = np.diff(starts, append=len(a)) if weights is None else np.add.reduceat(weights, starts)
    rows = cell_numbers // width
    return Cells(rows.astype(np.int32), (cell_numbers - rows * width).astype(np.int32), totals)


def heaviest(cells: Cells, a_size: int) -> Ints:
    """For each `a`, give the `b` of its heaviest cell, or -1 if it has no cell. The lowest `b` wins a tie."""
    greatest_weight = np.zeros(a_size, np.int64)
    np.maximum.at(greatest_weight, cells.a, cells.weight)
    winners = cells.where(cells.weight == greatest_weight[cells.a])
    winners = winners.where(run_starts(winners.a))
    return scatter(winners.a, a_size, winners.b)
