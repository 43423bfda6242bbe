"""Identities, and the rows that link them, as a hypergraph, and a first partition of it.

The partition comes from METIS where that is installed, and otherwise from diffusion.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.arrays.counting import code_count, crosstab, mark, order_by, owners, ranks_among, recurs, spans, totals
from groupaudit.solve.problem import NO_SIDE

_IMBALANCE_PER_MILLE = 30
_FINEST_SCALE = 12
_LARGEST_TOTAL = 1e8
"""A sum of weights that suits a METIS built with 32-bit indices."""
_DIFFUSION_STEPS = 60
_STAYING = 0.2
"""The part of its value that a node keeps in a step. Without it, two kinds of identity would swap values for ever."""


class Graph:
    """A node is an identity. A link stands for rows that hold the same identities. A membership is a node in a link."""

    def __init__(self, rows: Ints, identities: Ints, weights: Ints) -> None:
        """Row `rows[i]` holds `identities[i]`. Rows with the same one or two nodes share a link."""
        rows, nodes = _memberships(rows, identities, row_count=len(weights))
        self.node_count = code_count(nodes)
        degrees = np.bincount(rows)
        ends = np.cumsum(degrees)
        starts = ends - degrees
        link_keys = np.where(degrees <= 2, nodes[starts] * self.node_count + nodes[ends - 1], -ends)
        _, row_of_link, self.link_of_row = np.unique(link_keys, return_index=True, return_inverse=True)

        degrees = degrees[row_of_link]
        self.links = owners(degrees)
        """The link of each membership, ascending."""
        self.nodes = nodes[spans(starts[row_of_link], degrees)]
        """The node of each membership."""
        self.starts = np.cumsum(degrees) - degrees
        """Each link's first membership. Every link has one."""
        self.weights = totals(self.link_of_row, weights)
        """The rows behind each link."""
        self.member_rows = self.weights[self.links]
        """For each membership, the rows behind its link."""
        self.others = degrees[self.links] - 1
        """For each membership, how many other nodes its link has."""
        self.successors = np.roll(self.nodes, -1)
        """For each membership, the next node round its link."""
        self.successors[self.starts + degrees - 1] = self.nodes[self.starts]
        self.neighbours = self.successors[order_by(self.nodes)]
        """A run of neighbours for each node in turn, one from each of its links."""
        self.neighbour_counts = np.bincount(self.nodes)

    def link_sides(self, node_sides: Ints) -> Ints:
        """The side of each link, or NO_SIDE where its nodes disagree. Several ways may be given, one to a row."""
        held = node_sides[..., self.nodes]
        lowest = np.minimum.reduceat(held, self.starts, axis=-1)
        highest = np.maximum.reduceat(held, self.starts, axis=-1)
        return np.where(lowest == highest, lowest, NO_SIDE)

    def loads(self, node_sides: Ints, side_count: int) -> Floats:
        """The rows that each side keeps."""
        return totals(self.link_sides(node_sides) + 1, self.weights, side_count + 1)[1:]


def _memberships(rows: Ints, identities: Ints, row_count: int) -> tuple[Ints, Ints]:
    """Distinct pairs of row and node, by row. An identity of one row ties nothing; an untied row gets its own node."""
    rows, identities, _ = crosstab(rows, identities)
    is_shared = recurs(identities)
    untied = np.flatnonzero(~mark(rows[is_shared], row_count))
    rows = np.append(rows[is_shared], untied)
    identities = np.append(identities[is_shared], code_count(identities) + untied)

    node_of_identity = ranks_among(np.bincount(identities) > 0)
    by_row = order_by(rows)
    return rows[by_row], node_of_identity[identities[by_row]]


class PlainGraph(NamedTuple):
    """A graph with two nodes to an edge. Each edge is listed in both directions, in order of its tail."""

    tails: Ints
    heads: Ints
    edge_weights: Ints
    node_weights: Floats

    def among(self, inside: Bools) -> "PlainGraph":
        kept = inside[self.tails] & inside[self.heads]
        renumbered = ranks_among(inside)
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
    rows = np.tile(graph.member_rows[is_edge].astype(int), 2)
    tails, heads, rows = crosstab(np.append(nodes, successors), np.append(successors, nodes), rows)
    return PlainGraph(
        tails,
        heads,
        edge_weights=_whole_numbers(rows),
        node_weights=totals(graph.nodes, graph.member_rows / (graph.others + 1)),
    )


def _whole_numbers(weights: Floats | Ints) -> Ints:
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
    in_second = _bisect(graph, targets[:middle].sum() / targets.sum(), rng)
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
    degrees = totals(graph.tails, weights, node_count)
    values = rng.standard_normal(node_count)
    for _ in range(_DIFFUSION_STEPS):
        pull = totals(graph.tails, weights * values[graph.heads], node_count)
        neighbours = np.divide(pull, degrees, out=values.copy(), where=degrees > 0)
        values = _STAYING * values + (1 - _STAYING) * neighbours

    def beyond_share(order: Ints) -> Bools:
        """Mark the nodes that are left when the first in this order have made up their share of the weight."""
        ordered = graph.node_weights[order]
        return mark(order[np.cumsum(ordered) - ordered / 2 > first_share * ordered.sum()], node_count)

    def edges_cut(in_second: Bools) -> float:
        return float(weights[in_second[graph.tails] != in_second[graph.heads]].sum())

    order = np.argsort(values, kind="stable")
    return min(beyond_share(order), beyond_share(order[::-1]), key=edges_cut)
