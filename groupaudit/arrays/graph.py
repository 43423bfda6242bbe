"""Find the connected components of a graph, and what each node's removal would cut off, without a loop over links."""

from collections.abc import Iterable

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import offsets_of
from groupaudit.arrays.counting import (
    codes_up_to,
    crosstab,
    gather,
    indexes_of,
    no_codes,
    order_by,
    run_starts,
    scatter,
    tally,
)
from groupaudit.arrays.threads import STRIDE, strides


def components(size: int, links: Iterable[tuple[Ints, Ints]], via: Ints | None = None) -> Ints:
    """For each of `size` nodes, give the lowest node that it is connected to.

    Each item of `links` is two arrays, with the two ends of some links. A link with a -1 joins nothing.

    Every node points at a root, at first itself. In each round, every root that is linked to a lower root is hooked
    under the lowest of them, and then all nodes are pointed at their new roots. Even a long chain takes only a
    logarithmic number of rounds. Links are taken a batch at a time, because most of the later ones then turn out to be
    joined already.

    If `via` is given, it receives for each node but the final roots the position of the link that hooked it. Together
    those links are a spanning forest.

    >>> components(4, [(np.array([3, 2]), np.array([1, -1]))]).tolist()
    [0, 1, 2, 1]
    """
    root = codes_up_to(size)

    def join(ends: Ints, other_ends: Ints, first_link: int) -> None:
        """Change `root` until both ends of every link in a batch have the same one."""
        if via is not None:
            link_numbers = indexes_of(ends) + first_link
        while True:
            ends = gather(root, ends)
            other_ends = gather(root, other_ends)
            apart = np.flatnonzero((ends != other_ends) & (ends >= 0) & (other_ends >= 0))
            if not len(apart):
                return
            ends = ends[apart]
            other_ends = other_ends[apart]
            higher = np.maximum(ends, other_ends)
            lower = np.minimum(ends, other_ends)
            np.minimum.at(root, higher, lower)
            if via is not None:
                link_numbers = link_numbers[apart]
                did_hook = root[higher] == lower
                via[higher[did_hook]] = link_numbers[did_hook]
            _point_at_roots(root)

    batch_size = max(size, STRIDE)  # a round passes over every node, so a smaller batch would not pay
    for ends, other_ends in links:
        for batch in strides(len(ends), batch_size):
            join(ends[batch], other_ends[batch], first_link=batch.start)
    return root


def _point_at_roots(parent: Ints) -> None:
    """Point every node at its grandparent, again and again, until each points at a root."""
    while not np.array_equal(parent, grandparent := gather(parent, parent)):
        parent[:] = grandparent


class _Tree:
    """A spanning tree of the graph. An extra node, numbered 0, stands above all components and joins them."""

    def __init__(self, a: Ints, b: Ints, hooked_by: Ints) -> None:
        """Build the tree from the links that joined the components, and a link from the extra node to each root.

        Nodes are numbered in the order in which a walk round the tree first meets them. The walk passes each edge
        twice, down and later up, so each edge is two arcs. There are as many edges as nodes, and arc i and arc
        i + `nodes` are opposites, so rolling an array by `nodes` gives each arc the value of its opposite.
        """
        nodes = len(hooked_by)
        self.size = nodes + 1
        links = hooked_by[hooked_by >= 0]
        roots = np.flatnonzero(hooked_by < 0)
        tail = np.concatenate([a[links], np.full(len(roots), nodes), b[links], roots], dtype=np.int32)
        steps_left = _steps_to_end_of_walk(tail)
        steps_left_on_return = np.roll(steps_left, nodes)
        walk = scatter(steps_left, len(tail), indexes_of(tail))[::-1]
        descents = walk[(steps_left > steps_left_on_return)[walk]]

        head = np.roll(tail, nodes)
        number = np.zeros(self.size, np.int32)
        number[head[descents]] = np.arange(1, self.size)
        self.number = number[:nodes]
        """The preorder number of each node of the graph. The other arrays are indexed by these numbers."""
        self.parent = np.insert(number[tail[descents]], 0, 0)
        # From an arc down to its opposite, the walk takes two arcs for each node of the subtree.
        subtree_size = (steps_left - steps_left_on_return)[descents] // 2 + 1
        self.end = np.arange(self.size) + np.insert(subtree_size, 0, self.size)
        """The subtree of node n is the nodes from n up to, and not including, end[n]."""


def cut_off(a: Ints, b: Ints, weight: Ints) -> Ints:
    """For each node, give the weight that its removal parts from the heaviest remaining piece of its component.

    The textbook way is a depth-first search, which would be a Python loop over every link. Tarjan and Vishkin's method
    works on whole arrays instead:

    1. Take any spanning tree, and number its nodes in preorder. Each subtree is then a run of numbers.
    2. Group the tree's edges into rings (biconnected components): two edges are in one ring if a cycle holds both.
    3. When a node is removed, each ring that hangs below it becomes a piece, and everything else is one more piece.

    Link i joins the nodes `a[i]` and `b[i]`. In the chain 0 - 1 - 2, removing node 1 parts the lighter end:

    >>> cut_off(a=np.array([0, 1]), b=np.array([1, 2]), weight=np.array([5, 1, 3])).tolist()
    [0, 3, 0]
    """
    size = len(weight)
    hooked_by = no_codes(size)
    component = components(size, [(a, b)], via=hooked_by)
    tree = _Tree(a, b, hooked_by)
    ring = _rings(tree, a, b)

    weight_in_preorder = tally(tree.number, tree.size, weight)
    weight_before = offsets_of(weight_in_preorder)
    hanging = np.flatnonzero(ring != ring[tree.parent])
    subtree_weight = weight_before[tree.end[hanging]] - weight_before[hanging]
    pieces = crosstab(tree.parent[hanging], ring[hanging], subtree_weight)

    heaviest_below = np.zeros(tree.size, np.int64)
    np.maximum.at(heaviest_below, pieces.a, pieces.weight)
    total_below = tally(pieces.a, tree.size, pieces.weight)

    remaining = tally(component, size, weight)[component] - weight
    piece_above = remaining - total_below[tree.number]
    parted: Ints = remaining - np.maximum(heaviest_below[tree.number], piece_above)
    return parted


def _steps_to_end_of_walk(tail: Ints) -> Ints:
    """For each arc, count the arcs after it in a walk that starts at the highest node and passes them all.

    `tail` is the node that each arc leaves. The arcs that leave a node are put in a circle. Having come in by one
    edge, the walk leaves by the next.
    """
    by_node = order_by(tail)
    circle_starts = np.flatnonzero(run_starts(tail[by_node]))
    next_in_circle = np.roll(by_node, -1)
    next_in_circle[np.roll(circle_starts, -1) - 1] = by_node[circle_starts]
    opposite = (by_node + len(tail) // 2) % len(tail)
    successor = scatter(opposite, len(tail), next_in_circle)

    last_arc = opposite[-1]
    successor[last_arc] = last_arc
    steps = np.ones(len(tail), np.int32)
    steps[last_arc] = 0
    # Each round doubles how far ahead an arc points, until all point at the last.
    for _ in range(len(tail).bit_length()):
        steps += gather(steps, successor)
        successor = gather(successor, successor)
    return steps


def _rings(tree: _Tree, a: Ints, b: Ints) -> Ints:
    """For each node, give a code for the ring of the tree edge above it."""
    earlier = np.minimum(tree.number[a], tree.number[b])
    later = np.maximum(tree.number[a], tree.number[b])

    # A link from one branch to another closes a cycle through the edges above both of its ends.
    crosses = later >= tree.end[earlier]
    across_branches = (earlier[crosses], later[crosses])

    # A link from a node's subtree that leaves its parent's subtree closes a cycle through the edges above those two.
    lowest_reached = _farthest_reached(tree, np.minimum, origins=later, destinations=earlier)
    highest_reached = _farthest_reached(tree, np.maximum, origins=earlier, destinations=later)
    escaping = np.flatnonzero((lowest_reached < tree.parent) | (highest_reached >= tree.end[tree.parent]))
    past_parents = (escaping, tree.parent[escaping])

    return components(tree.size, [across_branches, past_parents])


def _farthest_reached(tree: _Tree, extreme: np.ufunc, *, origins: Ints, destinations: Ints) -> Ints:
    """For each node, give the lowest or the highest node that its subtree holds or is linked to.

    Each node hands what it has to its parent, then to its grandparent, and so on, twice as far in each round.
    """
    reached = codes_up_to(tree.size)
    extreme.at(reached, origins, destinations)
    ancestor = tree.parent
    while ancestor.any():
        extreme.at(reached, ancestor, reached.copy())
        ancestor = gather(ancestor, ancestor)
    return reached
