"""Identities, and the rows that link them, as a hypergraph."""

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import distinct, order_by, spans
from groupaudit.solve.problem import NO_SIDE, Floats


class Graph:
    """A node is an identity. A link stands for rows that hold the same identities. A membership is a node in a link."""

    def __init__(self, rows: Ints, identities: Ints, weights: Ints) -> None:
        """Row `rows[i]` holds `identities[i]`. Rows with the same one or two nodes share a link."""
        rows, nodes = _memberships(rows, identities, row_count=len(weights))
        self.node_count = int(nodes.max()) + 1
        degrees = np.bincount(rows)
        ends = np.cumsum(degrees)
        starts = ends - degrees
        link_keys = np.where(degrees <= 2, nodes[starts] * self.node_count + nodes[ends - 1], -ends)
        _, row_of_link, self.link_of_row = np.unique(link_keys, return_index=True, return_inverse=True)

        degrees = degrees[row_of_link]
        self.links = np.repeat(np.arange(len(degrees)), degrees)
        """The link of each membership, ascending."""
        self.nodes = nodes[spans(starts[row_of_link], degrees)]
        """The node of each membership."""
        self.starts = np.cumsum(degrees) - degrees
        """Each link's first membership. Every link has one."""
        self.weights = sums(self.link_of_row, weights)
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
        return sums(self.link_sides(node_sides) + 1, self.weights, side_count + 1)[1:]


def sums(codes: Ints, weights: Ints | Floats, length: int = 0) -> Floats:
    """The total weight of each code, for at least `length` codes."""
    return np.bincount(codes, weights, length).astype(np.float64, copy=False)


def _memberships(rows: Ints, identities: Ints, row_count: int) -> tuple[Ints, Ints]:
    """Distinct pairs of row and node, by row. An identity of one row ties nothing; an untied row gets its own node."""
    identity_count = int(identities.max(initial=0)) + 1
    rows, identities = np.divmod(distinct(rows.astype(np.int64) * identity_count + identities), identity_count)
    is_shared = np.bincount(identities)[identities] > 1
    untied = np.flatnonzero(np.bincount(rows[is_shared], minlength=row_count) == 0)
    rows = np.append(rows[is_shared], untied)
    identities = np.append(identities[is_shared], identity_count + untied)

    node_of_identity = np.cumsum(np.bincount(identities) > 0) - 1
    by_row = order_by(rows)
    return rows[by_row], node_of_identity[identities[by_row]]
