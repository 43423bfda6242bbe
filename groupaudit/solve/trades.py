"""Find sets of blocks whose exchange between two sides would carry across about what is wanted.

The blocks on offer are halved. Small sets from each half are listed, and one matrix product weighs every pair of a set
from the first half with a set from the second.
"""

from functools import cache
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.solve.problem import EPSILON, Floats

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


class _Sets(NamedTuple):
    members: Floats
    """Sets x blocks: 1 where the set holds the block."""
    misses: Floats
    """Sets x columns: what the set carries, less half of what is wanted."""
    squared_misses: Floats


def best_trades(carried: Floats, wanted: Floats) -> Floats:
    """Trades x blocks, with 1 where the trade moves the block. No trade is empty.

    `carried` is blocks x columns, with two blocks or more. The trades are those whose sum lies nearest to `wanted`.
    """
    largest = max(np.abs(carried).max(), np.abs(wanted).max(), EPSILON)
    unit = largest * np.sqrt(len(wanted)) / _LARGEST_EXACT
    carried = np.rint(carried / unit)
    half_wanted = np.rint(wanted / 2 / unit)

    middle = len(carried) // 2
    left = _promising_sets(carried[:middle], half_wanted)
    right = _promising_sets(carried[middle:], half_wanted)
    distances = _product(2 * left.misses, right.misses.T)
    distances += right.squared_misses
    distances[0, 0] = np.inf  # the two empty sets
    partners = distances.argmin(axis=1)
    nearest = distances[np.arange(len(partners)), partners] + left.squared_misses
    best = np.argsort(nearest, kind="stable")[:TRADES]
    return np.concatenate([left.members[best], right.members[partners[best]]], axis=1)


def _promising_sets(carried: Floats, wanted: Floats) -> _Sets:
    """The empty set, then some single blocks, then the sets that come nearest to `wanted`."""
    members = _small_sets(len(carried))[: max(SETS_PAIRED, MOST_CELLS // len(wanted))]
    misses = _product(members, carried) - wanted
    squared_misses = np.einsum("sc,sc->s", misses, misses)
    # Large blocks are of use only against each other, so some single blocks stay whatever their miss.
    ranks = squared_misses.copy()
    ranks[: 1 + min(len(carried), SINGLES_KEPT)] = -1
    cut_off = np.sort(ranks)[:SETS_PAIRED][-1]
    kept = np.flatnonzero(ranks <= cut_off)[: 2 * SETS_PAIRED]
    return _Sets(members.take(kept, axis=0), misses.take(kept, axis=0), squared_misses[kept])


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
    set_of_member: Ints = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    members = np.zeros((len(sets), block_count))
    members[set_of_member, list(chain.from_iterable(sets))] = 1
    return members
