"""Gather, count and group integer codes. A code of -1 means that there is none."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.threads import STRIDE, parallel, strides


def gather(table: NDArray[Any], codes: Ints, none: Any = -1) -> NDArray[Any]:
    """`table[codes]`, with `none` where the code is -1."""
    if not len(table):
        return np.full(len(codes), none, table.dtype)
    found = np.empty(len(codes), table.dtype)

    def fill(part: slice) -> None:
        table.take(codes[part], out=found[part], mode="clip")
        if codes[part].min() < 0:
            found[part][codes[part] < 0] = none

    parallel(fill, strides(len(codes), 4 * STRIDE))
    return found


def scatter(codes: Ints, size: int, values: Ints) -> Ints:
    """For each of `size` codes, the value at one of its places, or -1."""
    table = np.full(size + 1, -1, np.int32)
    for part in strides(len(codes)):
        table[codes[part].astype(np.intp)] = values[part]
    return table[:size]


def mark(codes: Ints, size: int) -> Bools:
    """Which of `size` codes occur."""
    present = np.zeros(size + 1, bool)
    for part in strides(len(codes)):
        present[codes[part].astype(np.intp)] = True
    return present[:size]


def has_repeats(codes: Ints, size: int) -> bool:
    return bool(np.count_nonzero(mark(codes, size)) < np.count_nonzero(codes >= 0))


def tally(codes: Ints, size: int, weights: Ints | None = None) -> Ints:
    """The total weight of each code."""
    totals = np.zeros(size + 1, np.int64)
    for part in strides(len(codes)):
        np.add.at(totals, codes[part].astype(np.intp), 1 if weights is None else weights[part])
    return totals[:size]


def run_starts(ordered: NDArray[Any]) -> Bools:
    """True at the first of each run of equal values."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def distinct(values: Ints) -> Ints:
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def order_by(codes: Ints) -> Ints:
    """A stable argsort of codes, done as a plain sort, which is several times faster."""
    packed = (codes.astype(np.int64) << 32) | np.arange(len(codes))
    packed.sort()
    return packed.astype(np.int32)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start .. start + length`, one after another."""
    shift: Ints = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return shift + np.arange(len(shift))


class Cells(NamedTuple):
    """The non-empty cells of a two-way table, ordered by `a`, then `b`."""

    a: Ints
    b: Ints
    weight: Ints

    def where(self, keep: Bools) -> "Cells":
        kept = np.flatnonzero(keep)
        return Cells(self.a.take(kept), self.b.take(kept), self.weight.take(kept))


def crosstab(a: Ints, a_size: int, b: Ints, b_size: int, weights: Ints | None = None) -> Cells:
    """Total the weights of each pair of codes, leaving out pairs that lack one."""
    if len(a) and min(a.min(), b.min()) < 0:
        both = np.flatnonzero((a >= 0) & (b >= 0))
        a, b, weights = a.take(both), b.take(both), None if weights is None else weights[both]
    b_size = max(b_size, 1)
    if a_size * b_size <= min(len(a), 1 << 21):  # a table that fits in the cache; else sort
        table = np.zeros(a_size * b_size, np.int64)
        for part in strides(len(a)):
            np.add.at(table, a[part].astype(np.intp) * b_size + b[part], 1 if weights is None else weights[part])
        cells = np.flatnonzero(table != 0)
        totals = table[cells]
    else:
        packed: NDArray[Any] = a.astype(np.int32 if a_size * b_size < 2**31 else np.int64)
        packed *= b_size
        packed += b
        if weights is None:
            packed.sort()
        else:
            order = np.argsort(packed)
            packed, weights = packed[order], weights[order]
        starts = np.flatnonzero(run_starts(packed))
        cells = packed[starts]
        totals = np.diff(starts, append=len(packed)) if weights is None else np.add.reduceat(weights, starts)
    first = cells // b_size
    return Cells(first.astype(np.int32), (cells - first * b_size).astype(np.int32), totals)


def heaviest(cells: Cells, a_size: int) -> Ints:
    """For each `a`, the `b` of its heaviest cell, the lowest in a tie, or -1."""
    most = np.zeros(a_size, np.int64)
    np.maximum.at(most, cells.a, cells.weight)
    winners = cells.where(cells.weight == most[cells.a])
    winners = winners.where(run_starts(winners.a))
    found = np.full(a_size, -1, np.int32)
    found[winners.a] = winners.b
    return found
