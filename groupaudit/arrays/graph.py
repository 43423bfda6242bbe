"""Find the connected components of a graph, without a Python loop over its links."""

from collections.abc import Iterable

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather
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
    root: Ints = np.arange(size, dtype=np.int32)
    batch_size = max(size, STRIDE)  # a round passes over every node, so a smaller batch would not pay
    for ends, other_ends in links:
        for batch in strides(len(ends), batch_size):
            _join(root, ends[batch], other_ends[batch], via=via, first_link=batch.start)
    return root


def _join(root: Ints, ends: Ints, other_ends: Ints, *, via: Ints | None, first_link: int) -> None:
    """Change `root` until both ends of every link in a batch have the same one."""
    if via is not None:
        link_numbers = np.arange(first_link, first_link + len(ends))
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


def _point_at_roots(parent: Ints) -> None:
    """Point every node at its grandparent, again and again, until each points at a root."""
    while True:
        grandparent = gather(parent, parent)
        if np.array_equal(parent, grandparent):
            return
        parent[:] = grandparent
