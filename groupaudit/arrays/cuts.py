"""What removing each node of a graph would cut off. This is Tarjan and Vishkin's method, which needs no traversal."""

from collections.abc import Callable
from typing import Any

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import crosstab, gather, order_by, run_starts, tally
from groupaudit.arrays.graph import components


def cut_off(a: Ints, b: Ints, weight: Ints) -> Ints:
    """For each node, the weight that its removal parts from the heaviest remaining piece of its component."""
    size = len(weight)
    via = np.full(size, -1, np.int32)
    root = components(size, [(a, b)], via)
    tree, roots = via[via >= 0], np.flatnonzero(via < 0).astype(np.int32)
    # One more node, above every root, makes the forest one tree.
    number, parent, span = _preorder(np.r_[a[tree], np.full(len(roots), size, np.int32)], np.r_[b[tree], roots], size)
    nodes = np.arange(size + 1, dtype=np.int32)
    u, v = np.minimum(number[a], number[b]), np.maximum(number[a], number[b])

    # From here on nodes go by their preorder numbers, and each stands for the tree edge above it.
    low, high = nodes.copy(), nodes.copy()
    np.minimum.at(low, v, u)
    np.maximum.at(high, u, v)
    low, high = _over_subtrees(low, span, np.minimum), _over_subtrees(high, span, np.maximum)
    across = v >= u + span[u]
    escapes = np.flatnonzero((low < parent) | (high >= parent + span[parent]))
    cycle = components(size + 1, [(u[across], v[across]), (escapes, parent[escapes])])

    ordered = np.zeros(size + 1, np.int64)
    ordered[number[:size]] = weight
    below = np.r_[0, np.cumsum(ordered)]
    below = below[nodes + span] - below[nodes]
    hanging = np.flatnonzero(cycle != cycle[parent])
    pieces = crosstab(parent[hanging], size + 1, cycle[hanging], size + 1, below[hanging])
    heaviest = np.zeros(size + 1, np.int64)
    np.maximum.at(heaviest, pieces.a, pieces.weight)
    others = tally(root, size, weight)[root] - weight
    rest = others - tally(pieces.a, size + 1, pieces.weight)[number[:size]]
    cut: Ints = others - np.maximum(heaviest[number[:size]], rest)
    return cut


def _preorder(a: Ints, b: Ints, top: int) -> tuple[Ints, Ints, Ints]:
    """Each node's preorder number; and by that number, its parent's and the size of its subtree."""
    edges = len(a)
    tail, head = np.r_[a, b], np.r_[b, a]
    order = order_by(tail)
    starts = np.flatnonzero(run_starts(tail[order]))
    around = np.roll(order, -1)
    around[np.roll(starts, -1) - 1] = order[starts]
    following = np.empty(2 * edges, np.int32)
    following[order] = around
    following = np.roll(following, edges)  # a tour of the tree leaves a node by the arc after the one it came in on
    last = int((following == order[starts[-1]]).argmax())
    following[last] = last
    left = np.ones(2 * edges, np.int32)
    left[last] = 0
    for _ in range((2 * edges).bit_length()):
        left += gather(left, following)
        following = gather(following, following)
    back = np.roll(left, edges)
    tour = np.empty(2 * edges, np.int32)
    tour[2 * edges - 1 - left] = np.arange(2 * edges)
    down = tour[(left > back)[tour]]
    number = np.zeros(top + 1, np.int32)
    number[head[down]] = np.arange(1, top + 1)
    return number, np.r_[0, number[tail[down]]], np.r_[top + 1, (left[down] - back[down] + 1) // 2]


def _over_subtrees(values: Ints, span: Ints, extreme: Callable[..., Any]) -> Ints:
    """A subtree is a run of preorder numbers, which two windows of the same power of two cover."""
    found, width = values.copy(), 1
    level = np.frexp(span)[1].astype(np.int8) - 1
    for power in range(1, int(level[1:].max(initial=0)) + 1):
        values, width = extreme(values[:-width], values[width:]), 2 * width
        nodes = np.flatnonzero(level == power)
        found[nodes] = extreme(values[nodes], values[nodes + span[nodes] - width])
    return found
