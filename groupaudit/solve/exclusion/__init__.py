"""Split rows that identities tie into one block, by excluding as few as possible. Labels are never seen.

Identities are given sides, and a row is kept if all of its identities agree. A partition proposes the sides, but it
balances identities where the sizes asked are shares of the rows kept, so annealing then works on those rows.
"""

from itertools import islice

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.solve.exclusion.annealing import anneal
from groupaudit.solve.exclusion.exhaustive import MAX_CELLS, all_cuts, all_identity_sides
from groupaudit.solve.exclusion.graph import Graph, build_graph
from groupaudit.solve.exclusion.partition import partition
from groupaudit.solve.exclusion.sizes import ROUNDING, SizeRange
from groupaudit.solve.exclusion.trimming import trim
from groupaudit.solve.problem import Floats

WORK = 30_000_000
"""The memberships visited by all sweeps of the annealing together."""
MOST_STARTS = 16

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
    rng = np.random.default_rng(seed)
    sizes = SizeRange.around(shares, tolerance)
    cuts = all_cuts(rows, identities, row_count=len(weights), side_count=len(shares))
    if cuts is not None:
        return _best_listed_cut(cuts, weights, sizes, rng)

    graph, link_of_row = build_graph(rows, identities, weights)
    # A side that is too large gives up rows of its most crowded links first.
    keeping_order = np.lexsort((rng.random(len(weights)) * graph.weights[link_of_row], -weights))
    candidates, loads = all_identity_sides(graph, len(shares), rng) or _search(graph, shares, sizes, rng)
    ceilings = sizes.ceiling(loads) + ROUNDING
    most_promising = np.lexsort((rng.random(len(candidates)), -ceilings))

    best = None
    most_kept = 0
    for candidate in islice(most_promising, _FEWEST_TRIMMED + MAX_CELLS // (len(weights) + _TRIM_OVERHEAD)):
        if ceilings[candidate] < most_kept + 1:
            break
        cut = trim(graph.link_sides(candidates[candidate])[link_of_row], weights, keeping_order, sizes)
        if cut is not None and weights[cut >= 0].sum() > most_kept:
            best = cut
            most_kept = weights[cut >= 0].sum()
    return best


def _best_listed_cut(cuts: Ints, weights: Ints, sizes: SizeRange, rng: np.random.Generator) -> Ints | None:
    """One of the cuts that fit and keep the most, at random."""
    loads = np.column_stack([(cuts == side) @ weights for side in range(sizes.side_count)])
    kept = np.where(sizes.fits(loads), loads.sum(axis=1), 0)
    if not kept.any():
        return None
    chosen = rng.choice(np.flatnonzero(kept == kept.max()))
    return np.asarray(cuts[chosen], np.int64)


def _search(graph: Graph, shares: Floats, sizes: SizeRange, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Several ways to give the identities sides, and the rows that each keeps on each side.

    Half of the work goes to short runs from different partitions, and half to carrying on the best of them.
    """
    side_count = len(shares)
    sweeps = max(_FEWEST_SWEEPS, WORK // (len(graph.nodes) + _SWEEP_OVERHEAD + 4 * side_count**2))
    start_count = min(MOST_STARTS, 1 + sweeps // _SWEEPS_PER_START)
    # A tolerance wider than a share would let the search starve that side.
    aim = sizes._replace(low=np.maximum(sizes.low, shares / 2))

    runs = []
    for start in range(start_count):
        # The cut takes more from small sides, by an amount unknown beforehand, so their head start is varied.
        exponent = rng.uniform(0.5, 1.1) if start else 0.9
        sides = partition(graph, shares**exponent, rng)
        runs.append(anneal(graph, sides, aim, sweeps // (2 * start_count), rng))
    runs.sort(key=lambda sides: -float(aim.ceiling(graph.loads(sides, side_count))))
    candidates = np.array([anneal(graph, runs[0], aim, sweeps // 2, rng), *runs])
    return candidates, np.array([graph.loads(sides, side_count) for sides in candidates])
