"""List every choice for a tiny table. Each function returns None before it outgrows a fixed amount of memory."""

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.solve.exclusion.graph import Graph
from groupaudit.solve.problem import NO_SIDE, Floats

MAX_CELLS = 1_500_000
MOST_ROWS = 16
MOST_NODES = 19


def all_cuts(rows: Ints, identities: Ints, *, row_count: int, side_count: int) -> Ints | None:
    """Cuts x rows: every way to give each row a side, or NO_SIDE, that keeps each identity on one side."""
    if row_count > MOST_ROWS:
        return None
    held = [set(identities[rows == row].tolist()) for row in range(row_count)]
    choices = np.arange(NO_SIDE, side_count, dtype=np.int8)
    cuts = np.zeros((1, 0), dtype=np.int8)
    for row in range(row_count):
        tied_sides = cuts[:, [earlier for earlier in range(row) if held[earlier] & held[row]]]
        allowed = [np.ones(len(cuts), dtype=bool)]  # a row can always be excluded
        allowed += [((tied_sides == NO_SIDE) | (tied_sides == side)).all(axis=1) for side in range(side_count)]
        extended, choice = np.nonzero(np.column_stack(allowed))
        if len(extended) * side_count > MAX_CELLS:
            return None
        cuts = np.column_stack([cuts[extended], choices[choice]])
    return cuts


def all_identity_sides(graph: Graph, side_count: int, rng: np.random.Generator) -> tuple[Ints, Floats] | None:
    """Every set of loads that giving sides to the nodes can reach: one random way to reach each, and the loads."""
    if graph.node_count > MOST_NODES:
        return None
    way_count = side_count**graph.node_count
    if way_count * (len(graph.nodes) + side_count) > 4 * MAX_CELLS:
        return None
    # The digits of a number, in the base of the number of sides, are the sides of the nodes.
    ways = rng.permutation(way_count)[:, None] // side_count ** np.arange(graph.node_count) % side_count
    held = ways.astype(np.int16)[:, graph.nodes]
    lowest = np.minimum.reduceat(held, graph.starts, axis=1)
    highest = np.maximum.reduceat(held, graph.starts, axis=1)
    loads = np.column_stack([((lowest == side) & (highest == side)) @ graph.weights for side in range(side_count)])
    loads, first_ways = np.unique(loads, axis=0, return_index=True)
    return ways[first_ways], loads
