"""A first side for each identity, from METIS where that is installed, and otherwise by diffusion."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import mark
from groupaudit.solve.exclusion.graph import Graph, sums
from groupaudit.solve.problem import Floats

_IMBALANCE_PER_MILLE = 30
_FINEST_SCALE = 12
_LARGEST_TOTAL = 1e8
"""A sum of weights that suits a METIS built with 32-bit indices."""
_DIFFUSION_STEPS = 60
_STAYING = 0.2
"""The part of its value that a node keeps in a step. Without it, two kinds of identity would swap values for ever."""


class PlainGraph(NamedTuple):
    """A graph with two nodes to an edge. Each edge is listed in both directions, in order of its tail."""

    tails: Ints
    heads: Ints
    edge_weights: Ints
    node_weights: Floats

    def among(self, inside: Bools) -> "PlainGraph":
        kept = inside[self.tails] & inside[self.heads]
        renumbered = np.cumsum(inside) - 1
        return PlainGraph(
            tails=renumbered[self.tails[kept]],
            heads=renumbered[self.heads[kept]],
            edge_weights=self.edge_weights[kept],
            node_weights=self.node_weights[inside],
        )


def as_rings(graph: Graph) -> PlainGraph:
    """Make each link a ring through its nodes, which share its rows evenly."""
    is_edge = graph.nodes != graph.successors
    nodes = graph.nodes[is_edge]
    successors = graph.successors[is_edge]
    packed = np.append(nodes, successors) * graph.node_count + np.append(successors, nodes)
    pairs, pair_of_edge = np.unique(packed, return_inverse=True)
    return PlainGraph(
        tails=pairs // graph.node_count,
        heads=pairs % graph.node_count,
        edge_weights=_whole_numbers(sums(pair_of_edge, np.tile(graph.member_rows[is_edge], 2))),
        node_weights=sums(graph.nodes, graph.member_rows / (graph.others + 1)),
    )


def _whole_numbers(weights: Floats) -> Ints:
    """Positive whole numbers in nearly the same proportions."""
    scale = min(_FINEST_SCALE, _LARGEST_TOTAL / max(weights.sum(), 1))
    return np.ceil(weights * scale).astype(np.int64).clip(1)


def partition(graph: PlainGraph, targets: Floats, rng: Generator) -> Ints:
    """Give a side to each node, with few edges between sides and with weights in proportion to `targets`.

    METIS is asked for two parts at a time. Asked for more, it writes to standard output whenever one is empty.
    """
    sides = np.zeros(len(graph.node_weights), dtype=np.int64)
    if len(targets) < 2 or len(sides) < 2:
        return sides
    middle = len(targets) // 2
    in_second = _bisect(graph, float(targets[:middle].sum() / targets.sum()), rng)
    sides[~in_second] = partition(graph.among(~in_second), targets[:middle], rng)
    sides[in_second] = middle + partition(graph.among(in_second), targets[middle:], rng)
    return sides


def _bisect(graph: PlainGraph, first_share: float, rng: Generator) -> Bools:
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


def _bisect_by_diffusion(graph: PlainGraph, first_share: float, rng: Generator) -> Bools:
    """Give the nodes random values, and average each with its neighbours' again and again.

    Nodes that are closely tied end up with like values, so either end of their order is a part with few edges out.
    """
    node_count = len(graph.node_weights)
    weights = graph.edge_weights
    degrees = sums(graph.tails, weights, node_count)
    values = rng.standard_normal(node_count)
    for _ in range(_DIFFUSION_STEPS):
        totals = sums(graph.tails, weights * values[graph.heads], node_count)
        neighbours = np.divide(totals, degrees, out=values.copy(), where=degrees > 0)
        values = _STAYING * values + (1 - _STAYING) * neighbours

    def beyond_share(order: Ints) -> Bools:
        """Mark the nodes that are left when the first in this order have made up their share of the weight."""
        ordered = graph.node_weights[order]
        return mark(order[np.cumsum(ordered) - ordered / 2 > first_share * ordered.sum()], node_count)

    def edges_cut(in_second: Bools) -> float:
        return float(weights[in_second[graph.tails] != in_second[graph.heads]].sum())

    order = np.argsort(values, kind="stable")
    return min(beyond_share(order), beyond_share(order[::-1]), key=edges_cut)
