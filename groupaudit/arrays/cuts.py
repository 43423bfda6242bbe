"""Find how much the removal of each node would cut off from the rest of a graph.

The textbook way is a depth-first search, which would be a Python loop over every link. Tarjan and Vishkin's method
works on whole arrays instead:

1. Take any spanning tree, and number its nodes in preorder. Each subtree is then a run of numbers.
2. Group the tree's edges into rings (biconnected components): two edges are in one ring if a cycle holds both.
3. When a node is removed, each ring that hangs below it becomes a piece, and everything else is one more piece.
"""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import NO_CODE, Ints
from groupaudit.arrays.bridge import offsets_of
from groupaudit.arrays.counting import Cells, crosstab, gather, order_by, run_starts, tally
from groupaudit.arrays.graph import components


class _Tree(NamedTuple):
    """A spanning tree of the graph. An extra node, numbered 0, stands above all components and joins them."""

    number: Ints
    """The preorder number of each node of the graph. The other fields are indexed by these numbers."""
    parent: Ints
    subtree_size: Ints
    """The subtree of node n is the nodes from n up to, and not including, n + subtree_size[n]."""

    @property
    def size(self) -> int:
        return len(self.parent)


def cut_off(a: Ints, b: Ints, weight: Ints) -> Ints:
    """For each node, give the weight that its removal parts from the heaviest remaining piece of its component.

    Link i joins the nodes `a[i]` and `b[i]`. In the chain 0 - 1 - 2, removing node 1 parts the lighter end:

    >>> cut_off(a=np.array([0, 1]), b=np.array([1, 2]), weight=np.array([5, 1, 3])).tolist()
    [0, 3, 0]
    """
    size = len(weight)
    hooked_by = np.full(size, NO_CODE, np.int32)
    component = components(size, [(a, b)], via=hooked_by)
    tree = _spanning_tree(a, b, hooked_by)
    pieces = _hanging_pieces(tree, ring=_rings(tree, a, b), weight=weight)

    heaviest_below = np.zeros(tree.size, np.int64)
    np.maximum.at(heaviest_below, pieces.a, pieces.weight)
    total_below = tally(pieces.a, tree.size, pieces.weight)

    remaining = tally(component, size, weight)[component] - weight
    piece_above = remaining - total_below[tree.number]
    parted: Ints = remaining - np.maximum(heaviest_below[tree.number], piece_above)
    return parted


def _spanning_tree(a: Ints, b: Ints, hooked_by: Ints) -> _Tree:
    """Build the tree from the links that joined the components, and a link from the extra node to each root."""
    top = len(hooked_by)
    links = hooked_by[hooked_by >= 0]
    roots = np.flatnonzero(hooked_by < 0).astype(np.int32)
    ends = np.concatenate([a[links], np.full(len(roots), top, np.int32)])
    other_ends = np.concatenate([b[links], roots])
    return _number_in_preorder(ends, other_ends, top)


def _number_in_preorder(ends: Ints, other_ends: Ints, top: int) -> _Tree:
    """Number the nodes in the order in which a walk round the tree, from its highest node `top`, first meets them.

    The walk passes each edge twice, down and later up, so each edge is two arcs. Arc i and arc i + `edges` are
    opposites, which means that rolling an array by `edges` gives each arc the value of its opposite.
    """
    edges = len(ends)
    arcs = 2 * edges
    tail = np.concatenate([ends, other_ends])
    head = np.concatenate([other_ends, ends])
    steps_left = _steps_to_end_of_walk(tail)
    steps_left_on_return = np.roll(steps_left, edges)

    walk = np.empty(arcs, np.int32)
    walk[arcs - 1 - steps_left] = np.arange(arcs)
    leads_down = steps_left > steps_left_on_return
    descents = walk[leads_down[walk]]

    number = np.zeros(top + 1, np.int32)
    number[head[descents]] = np.arange(1, top + 1)
    # From an arc down to its opposite, the walk takes two arcs for each node of the subtree.
    subtree_size = (steps_left[descents] - steps_left_on_return[descents] + 1) // 2
    return _Tree(
        number=number[:top],
        parent=np.insert(number[tail[descents]], 0, 0),
        subtree_size=np.insert(subtree_size, 0, top + 1),
    )


def _steps_to_end_of_walk(tail: Ints) -> Ints:
    """For each arc, count the arcs that the walk takes after it. `tail` is the node that each arc leaves."""
    successor, first_arc = _closed_walk(tail)
    last_arc = int((successor == first_arc).argmax())
    successor[last_arc] = last_arc
    steps = np.ones(len(tail), np.int32)
    steps[last_arc] = 0
    # Each round doubles how far ahead an arc points, until all point at the last.
    for _ in range(len(tail).bit_length()):
        steps += gather(steps, successor)
        successor = gather(successor, successor)
    return steps


def _closed_walk(tail: Ints) -> tuple[Ints, int]:
    """Give the successor of each arc in a walk that passes them all, and an arc that leaves the highest node.

    The arcs that leave a node are put in a circle. Having come in by one edge, the walk leaves by the next.
    """
    by_node = order_by(tail)
    circle_starts = np.flatnonzero(run_starts(tail[by_node]))
    circle_ends = np.roll(circle_starts, -1) - 1
    neighbours = np.roll(by_node, -1)
    neighbours[circle_ends] = by_node[circle_starts]
    next_in_circle = np.empty(len(tail), np.int32)
    next_in_circle[by_node] = neighbours
    next_after_opposite = np.roll(next_in_circle, len(tail) // 2)
    return next_after_opposite, int(by_node[circle_starts[-1]])


def _rings(tree: _Tree, a: Ints, b: Ints) -> Ints:
    """For each node, give a code for the ring of the tree edge above it."""
    earlier = np.minimum(tree.number[a], tree.number[b])
    later = np.maximum(tree.number[a], tree.number[b])

    # A link from one branch to another closes a cycle through the edges above both of its ends.
    crosses = later >= earlier + tree.subtree_size[earlier]
    across_branches = (earlier[crosses], later[crosses])

    # A link from a node's subtree that leaves its parent's subtree closes a cycle through the edges above those two.
    lowest_reached = _farthest_reached(tree, np.minimum, origins=later, destinations=earlier)
    highest_reached = _farthest_reached(tree, np.maximum, origins=earlier, destinations=later)
    escapes_before = lowest_reached < tree.parent
    escapes_after = highest_reached >= tree.parent + tree.subtree_size[tree.parent]
    escaping = np.flatnonzero(escapes_before | escapes_after)
    past_parents = (escaping, tree.parent[escaping])

    return components(tree.size, [across_branches, past_parents])


def _farthest_reached(tree: _Tree, extreme: np.ufunc, *, origins: Ints, destinations: Ints) -> Ints:
    """For each node, give the lowest or the highest node that its subtree holds or is linked to.

    A subtree is a run of numbers, and two overlapping windows whose width is a power of two cover any run. So the
    extreme of every window is found for the widths 1, 2, 4 and so on, and each node reads the width that suits it.
    """
    in_window = np.arange(tree.size, dtype=np.int32)
    extreme.at(in_window, origins, destinations)
    in_subtree = in_window.copy()

    _, bit_length = np.frexp(tree.subtree_size)
    suitable_power = bit_length.astype(np.int8) - 1
    highest_power = int(suitable_power[1:].max(initial=0))  # the extra node needs no answer
    for power in range(1, highest_power + 1):
        width = 2**power
        half = width // 2
        in_window = extreme(in_window[:-half], in_window[half:])
        nodes = np.flatnonzero(suitable_power == power)
        last_windows = nodes + tree.subtree_size[nodes] - width
        in_subtree[nodes] = extreme(in_window[nodes], in_window[last_windows])
    return in_subtree


def _hanging_pieces(tree: _Tree, ring: Ints, weight: Ints) -> Cells:
    """Weigh the pieces that hang from each node. In the result, `a` is the node and `b` is the piece's ring."""
    weight_in_preorder = np.zeros(tree.size, np.int64)
    weight_in_preorder[tree.number] = weight
    weight_before = offsets_of(weight_in_preorder)

    hanging = np.flatnonzero(ring != ring[tree.parent])
    subtree_weight = weight_before[hanging + tree.subtree_size[hanging]] - weight_before[hanging]
    return crosstab(tree.parent[hanging], tree.size, ring[hanging], tree.size, weights=subtree_weight)
