"""Identities, and the rows that link them, as a hypergraph."""

from dataclasses import dataclass

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import distinct, spans
from groupaudit.solve.problem import NO_SIDE, Floats


@dataclass(frozen=True, kw_only=True)
class Graph:
    """A node is an identity. A link stands for rows that hold the same identities. A membership is a node in a link."""

    links: Ints
    """The link of each membership, ascending."""
    nodes: Ints
    """The node of each membership."""
    starts: Ints
    """Each link's first membership. Every link has one."""
    weights: Floats
    """The rows behind each link."""
    node_count: int

    def successors(self) -> Ints:
        """For each membership, the next node round its link."""
        following = np.roll(self.nodes, -1)
        last_memberships = np.roll(self.starts, -1) - 1
        following[last_memberships] = self.nodes[self.starts]
        return following

    def link_sides(self, node_sides: Ints) -> Ints:
        """The side of each link, or NO_SIDE where its nodes disagree."""
        held = node_sides[self.nodes]
        sides = held[self.starts]
        sides[self.links[held != sides[self.links]]] = NO_SIDE
        return sides

    def loads(self, node_sides: Ints, side_count: int) -> Floats:
        """The rows that each side keeps."""
        return sums(self.link_sides(node_sides) + 1, self.weights, side_count + 1)[1:]


def sums(codes: Ints, weights: Floats, length: int = 0) -> Floats:
    """The total weight of each code, for at least `length` codes."""
    return np.bincount(codes, weights, length).astype(np.float64, copy=False)


def build_graph(rows: Ints, identities: Ints, weights: Ints) -> tuple[Graph, Ints]:
    """The graph, and the link of each row. Rows with the same one or two nodes share a link."""
    rows, nodes = _memberships(rows, identities, row_count=len(weights))
    node_count = int(nodes.max()) + 1
    degrees = np.bincount(rows)
    ends = np.cumsum(degrees)
    starts = ends - degrees
    link_keys = np.where(degrees <= 2, nodes[starts] * node_count + nodes[ends - 1], -ends)
    _, row_of_link, link_of_row = np.unique(link_keys, return_index=True, return_inverse=True)

    link_degrees = degrees[row_of_link]
    graph = Graph(
        links=np.repeat(np.arange(len(row_of_link)), link_degrees),
        nodes=nodes[spans(starts[row_of_link], link_degrees)],
        starts=np.cumsum(link_degrees) - link_degrees,
        weights=sums(link_of_row, weights.astype(np.float64)),
        node_count=node_count,
    )
    return graph, link_of_row


def _memberships(rows: Ints, identities: Ints, row_count: int) -> tuple[Ints, Ints]:
    """Distinct pairs of row and node, by row. An identity of one row ties nothing; an untied row gets its own node."""
    identity_count = int(identities.max(initial=0)) + 1
    rows, identities = np.divmod(distinct(rows.astype(np.int64) * identity_count + identities), identity_count)
    is_shared = np.bincount(identities)[identities] > 1
    untied = np.flatnonzero(np.bincount(rows[is_shared], minlength=row_count) == 0)
    rows = np.append(rows[is_shared], untied)
    identities = np.append(identities[is_shared], identity_count + untied)

    node_of_identity = np.cumsum(np.bincount(identities) > 0) - 1
    by_row = np.argsort(rows, kind="stable")
    return rows[by_row], node_of_identity[identities[by_row]]
