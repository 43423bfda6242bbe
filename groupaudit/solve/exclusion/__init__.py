"""Split rows that identities tie into one block, by excluding as few as possible. Labels are never seen.

Identities are given sides, and a row is kept if all of its identities agree. A partition proposes the sides, but it
balances identities where the sizes asked are shares of the rows kept, so annealing then works on those rows.
"""

from itertools import islice

import numpy as np
from numpy.random import Generator, default_rng

from groupaudit.arrays import Floats, Ints
from groupaudit.solve.exclusion.annealing import anneal
from groupaudit.solve.exclusion.graph import Graph, as_rings, partition
from groupaudit.solve.exclusion.sizes import ROUNDING, SizeRange, trim
from groupaudit.solve.problem import EPSILON, NO_SIDE

WORK = 30_000_000
"""The memberships visited by all sweeps of the annealing together."""
MOST_STARTS = 16

# The choices of a tiny table are all listed, if that takes no more than a fixed amount of memory.
MAX_CELLS = 1_500_000
MOST_ROWS = 16
MOST_NODES = 19

_FEWEST_SWEEPS = 30
_SWEEPS_PER_START = 150
_FEWEST_TRIMMED = 5
# The fixed costs of a sweep and of a trim, counted in memberships and in rows.
_SWEEP_OVERHEAD = 4000
_TRIM_OVERHEAD = 3000


def cut_blocks(
    rows: Ints, identities: Ints, weights: Ints, shares: Floats, seed: int, tolerance: float = 0.02
) -> Ints | None:
    """A side for each row, or -1 to exclude it; None if no split was found.

    Row `rows[i]` holds `identities[i]`, and a row counts `weights[row]` times. No identity is kept on two sides, no
    side is empty, and each side's share of the weight kept is within `tolerance` of its entry in `shares`.
    """
    if len(weights) < len(shares):
        return None
    rng = default_rng(seed)
    sizes = SizeRange(low=shares - tolerance - EPSILON, high=shares + tolerance + EPSILON)
    cuts = _all_cuts(rows, identities, len(weights), len(shares))
    if cuts is not None:
        loads = _loads(cuts, weights, len(shares))
        kept = np.where(sizes.fits(loads), loads.sum(axis=1), 0)
        best_cuts = cuts[kept == kept.max()]
        return rng.choice(best_cuts) if kept.any() else None

    graph = Graph(rows, identities, weights)
    # A side that is too large gives up rows of its most crowded links first.
    keeping_order = np.lexsort((rng.random(len(weights)) * graph.weights[graph.link_of_row], -weights))
    candidates, loads = _all_identity_sides(graph, len(shares), rng) or _search(graph, shares, sizes, rng)
    ceilings = sizes.ceiling(loads) + ROUNDING
    most_promising = np.lexsort((rng.random(len(candidates)), -ceilings))

    best = None
    most_kept = 0
    for candidate in islice(most_promising, _FEWEST_TRIMMED + MAX_CELLS // (len(weights) + _TRIM_OVERHEAD)):
        if ceilings[candidate] < most_kept + 1:
            break
        cut = trim(graph.link_sides(candidates[candidate])[graph.link_of_row], weights, keeping_order, sizes)
        if cut is not None and (rows_kept := weights[cut >= 0].sum()) > most_kept:
            best = cut
            most_kept = rows_kept
    return best


def _all_cuts(rows: Ints, identities: Ints, row_count: int, side_count: int) -> Ints | None:
    """Cuts x rows: every way to give each row a side, or NO_SIDE, that keeps each identity on one side.

    It is None if they are too many.
    """
    if row_count > MOST_ROWS:
        return None
    held = [set(identities[rows == row].tolist()) for row in range(row_count)]
    choices = np.arange(NO_SIDE, side_count, dtype=np.int8)
    cuts = np.zeros((1, 0), dtype=np.int8)
    for row in range(row_count):
        tied_sides = cuts[:, [earlier for earlier in range(row) if held[earlier] & held[row]], None]
        agrees = ((tied_sides == NO_SIDE) | (tied_sides == choices)).all(axis=1)
        extended, choice = np.nonzero(agrees | (choices == NO_SIDE))  # a row can always be excluded
        if len(extended) * side_count > MAX_CELLS:
            return None
        cuts = np.column_stack([cuts[extended], choices[choice]])
    return cuts


def _all_identity_sides(graph: Graph, side_count: int, rng: Generator) -> tuple[Ints, Floats] | None:
    """Every set of loads that giving sides to the nodes can reach: one random way to reach each, and the loads.

    It is None if the ways are too many.
    """
    if graph.node_count > MOST_NODES:
        return None
    way_count = side_count**graph.node_count
    if way_count * (len(graph.nodes) + side_count) > 4 * MAX_CELLS:
        return None
    # The digits of a number, in the base of the number of sides, are the sides of the nodes.
    ways = rng.permutation(way_count)[:, None] // side_count ** np.arange(graph.node_count) % side_count
    loads = _loads(graph.link_sides(ways.astype(np.int16)), graph.weights, side_count)
    loads, first_ways = np.unique(loads, axis=0, return_index=True)
    return ways[first_ways], loads


def _loads(cuts: Ints, weights: Ints | Floats, side_count: int) -> Floats:
    """Cuts x sides: the weight that each cut keeps on each side."""
    return np.column_stack([(cuts == side) @ weights for side in range(side_count)])


def _search(graph: Graph, shares: Floats, sizes: SizeRange, rng: Generator) -> tuple[Ints, Floats]:
    """Several ways to give the identities sides, and the rows that each keeps on each side.

    Half of the work goes to short runs from different partitions, and half to carrying on the best of them.
    """
    side_count = len(shares)
    sweeps = max(_FEWEST_SWEEPS, WORK // (len(graph.nodes) + _SWEEP_OVERHEAD + 4 * side_count**2))
    start_count = min(MOST_STARTS, 1 + sweeps // _SWEEPS_PER_START)
    # A tolerance wider than a share would let the search starve that side.
    aim = sizes._replace(low=np.maximum(sizes.low, shares / 2))

    rings = as_rings(graph)
    runs = []
    for start in range(start_count):
        # The cut takes more from small sides, by an amount unknown beforehand, so their head start is varied.
        exponent = rng.uniform(0.5, 1.1) if start else 0.9
        sides = partition(rings, shares**exponent, rng)
        runs.append(anneal(graph, sides, aim, sweeps // (2 * start_count), rng))
    runs.sort(key=lambda sides: -float(aim.ceiling(graph.loads(sides, side_count))))
    candidates = np.array([anneal(graph, runs[0], aim, sweeps // 2, rng), *runs])
    return candidates, np.array([graph.loads(sides, side_count) for sides in candidates])
