"""A first side for each identity, from METIS."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.solve.exclusion.graph import Graph, sums
from groupaudit.solve.problem import Floats

_IMBALANCE_PER_MILLE = 30
_FINEST_SCALE = 12
_LARGEST_TOTAL = 1e8
"""A sum of weights that suits a METIS built with 32-bit indices."""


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
    import pymetis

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
