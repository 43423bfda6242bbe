"""Connected components, without a loop over edges."""

from collections.abc import Iterable

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather
from groupaudit.arrays.threads import STRIDE, strides


def components(size: int, links: Iterable[tuple[Ints, Ints]], via: Ints | None = None) -> Ints:
    """For each of `size` nodes, the lowest node that it is connected to. Links with a -1 join nothing.

    Each round hooks every root to its lowest neighbouring root, so even a chain takes a logarithmic number of
    rounds. Links are taken a batch at a time: most of the later ones are then found to be joined already.
    If given, `via` receives for each node but the roots the link that hooked it: together, a spanning forest.
    """
    root: Ints = np.arange(size, dtype=np.int32)
    for ends, other_ends in links:
        for part in strides(len(ends), max(size, STRIDE)):
            a, b = ends[part], other_ends[part]
            numbers = None if via is None else np.arange(part.start, part.stop)
            while True:
                a, b = gather(root, a), gather(root, b)
                apart = np.flatnonzero((a != b) & (a >= 0) & (b >= 0))
                if not len(apart):
                    break
                a, b = a[apart], b[apart]
                high, low = np.maximum(a, b), np.minimum(a, b)
                np.minimum.at(root, high, low)
                if via is not None and numbers is not None:
                    numbers, won = numbers[apart], root[high] == low
                    via[high[won]] = numbers[won]
                while not np.array_equal(root, higher := gather(root, root)):
                    root = higher
    return root
