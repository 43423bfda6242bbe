"""Connected components, without a loop over edges."""

from collections.abc import Iterable

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather
from groupaudit.arrays.threads import STRIDE, strides


def components(size: int, links: Iterable[tuple[Ints, Ints]]) -> Ints:
    """For each of `size` nodes, the lowest node that it is connected to. Links with a -1 join nothing.

    Each round hooks every root to its lowest neighbouring root, so even a chain takes a logarithmic number of
    rounds. Links are taken a batch at a time: most of the later ones are then found to be joined already.
    """
    root: Ints = np.arange(size, dtype=np.int32)
    for ends, other_ends in links:
        for part in strides(len(ends), max(size, STRIDE)):
            a, b = ends[part], other_ends[part]
            while True:
                a, b = gather(root, a), gather(root, b)
                apart = np.flatnonzero((a != b) & (a >= 0) & (b >= 0))
                if not len(apart):
                    break
                a, b = a[apart], b[apart]
                np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
                while not np.array_equal(root, higher := gather(root, root)):
                    root = higher
    return root
