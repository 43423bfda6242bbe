"""A first side for each identity, from METIS where that is installed, and otherwise by diffusion."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.solve.exclusion.graph import Graph, sums
from groupaudit.solve.problem import Floats

_IMBALANCE_PER_MILLE = 30
_FINEST_SCALE = 12
_LARGEST_TOTAL = 1e8
"""A sum of weights that suits a METIS built with 32-bit indices."""
_DIFFUSION_STEPS = 60
_STAYING = 0.2
"""The part of its value that a node keeps in a step. Without it, two kinds of identity would swap values for ever."""


class _PlainGraph(NamedTuple):
    """A graph with two nodes to an edge. Each edge is listed in both directions, in order of its tail."""

    tails: Ints
    heads: Ints
    edge_weights: Ints
    node_weights: Floats

    def among(self, inside: Bools) -> "_PlainGraph":
        kept = inside[self.tails] & inside[self.heads]
        renumbered = np.cumsum(inside) - 1
        return _PlainGraph(
            tails=renumbered[self.tails[kept]],
            heads=renumbered[self.heads[kept]],
            edge_weights=self.edge_weights[kept],
            node_weights=self.node_weights[inside],
        )


def partition(graph: Graph, targets: Floats, rng: np.random.Generator) -> Ints:
    """A side for each node, with few links between sides and with weights in proportion to `targets`."""
    return _bisect_repeatedly(_as_rings(graph), targets, rng)


def _as_rings(graph: Graph) -> _PlainGraph:
    """Each link becomes a ring through its nodes, which share its rows evenly."""
    weights = graph.weights[graph.links]
    node_weights = sums(graph.nodes, weights / np.bincount(graph.links)[graph.links], graph.node_count)
    successors = graph.successors()
    is_edge = graph.nodes != successors
    tails = np.append(graph.nodes[is_edge], successors[is_edge])
    heads = np.append(successors[is_edge], graph.nodes[is_edge])
    pairs, pair_of_edge = np.unique(tails * graph.node_count + heads, return_inverse=True)
    return _PlainGraph(
        tails=pairs // graph.node_count,
        heads=pairs % graph.node_count,
        edge_weights=_whole_numbers(sums(pair_of_edge, np.tile(weights[is_edge], 2))),
        node_weights=node_weights,
    )


def _whole_numbers(weights: Floats) -> Ints:
    """Positive whole numbers in nearly the same proportions."""
    scale = min(_FINEST_SCALE, _LARGEST_TOTAL / max(weights.sum(), 1))
    return np.ceil(weights * scale).astype(np.int64).clip(1)


def _bisect_repeatedly(graph: _PlainGraph, targets: Floats, rng: np.random.Generator) -> Ints:
    """METIS is asked for two parts at a time. Asked for more, it writes to standard output whenever one is empty."""
    sides = np.zeros(len(graph.node_weights), dtype=np.int64)
    if len(targets) < 2 or len(sides) < 2:
        return sides
    middle = len(targets) // 2
    in_second = _bisect(graph, float(targets[:middle].sum() / targets.sum()), rng)
    sides[~in_second] = _bisect_repeatedly(graph.among(~in_second), targets[:middle], rng)
    sides[in_second] = middle + _bisect_repeatedly(graph.among(in_second), targets[middle:], rng)
    return sides


def _bisect(graph: _PlainGraph, first_share: float, rng: np.random.Generator) -> Bools:
    """Which nodes are in the second of two parts."""
    try:
        import pymetis
    except ImportError:
        return _bisect_by_diffusion(graph, first_share, rng)

    first_edges = np.searchsorted(graph.tails, np.arange(len(graph.node_weights) + 1))
    result = pymetis.part_graph(
        2,
        pymetis.CSRAdjacency(first_edges, graph.heads),
        vweights=_whole_numbers(graph.node_weights),
        eweights=graph.edge_weights,
        tpwgts=[first_share, 1 - first_share],
        options=pymetis.Options(seed=int(rng.integers(2**31)), ufactor=_IMBALANCE_PER_MILLE),
    )
    return np.asarray(result.vertex_part, dtype=bool)


def _bisect_by_diffusion(graph: _PlainGraph, first_share: float, rng: np.random.Generator) -> Bools:
    """Give the nodes random values, and average each with its neighbours' again and again.

    Nodes that are closely tied end up with like values, so either end of their order is a part with few edges out.
    """
    node_count = len(graph.node_weights)
    weights = graph.edge_weights.astype(np.float64)
    degrees = sums(graph.tails, weights, node_count)
    values = rng.standard_normal(node_count)
    for _ in range(_DIFFUSION_STEPS):
        totals = sums(graph.tails, weights * values[graph.heads], node_count)
        neighbours = np.divide(totals, degrees, out=values.copy(), where=degrees > 0)
        values = _STAYING * values + (1 - _STAYING) * neighbours

    def edges_cut(in_second: Bools) -> float:
        return float(weights[in_second[graph.tails] != in_second[graph.heads]].sum())

    order = np.argsort(values, kind="stable")
    return min((_beyond_share(graph, line, first_share) for line in (order, order[::-1])), key=edges_cut)


def _beyond_share(graph: _PlainGraph, order: Ints, share: float) -> Bools:
    """Mark the nodes that are left when the first in this order have made up a share of the weight."""
    weights = graph.node_weights[order]
    is_beyond = np.empty(len(order), bool)
    is_beyond[order] = np.cumsum(weights) - weights / 2 > share * weights.sum()
    return is_beyond
