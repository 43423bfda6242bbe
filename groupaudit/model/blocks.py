"""Blocks: rows connected through shared identities of any key."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, mark, scatter
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import components
from groupaudit.arrays.threads import STRIDE
from groupaudit.model.column import CodedColumn

Tie = tuple[Edges, int]
"""From rows to codes, and how many codes there are."""


def find_blocks(keys: Sequence[Tie], rows: int) -> tuple[Ints, int]:
    """The block of each row, -1 if it has no identity, and their number.

    Each row is anchored at one identity, of the key with the fewest if it can be. The graph is of anchors alone:
    every identity picks the anchor of one of its rows, and links it to the anchors of the others.
    """
    keys = sorted(keys, key=lambda key: key[1])
    anchor, size = (keys[0][0].first(), keys[0][1]) if keys else (np.full(rows, -1, np.int32), 0)
    for edges, count in keys[1:]:
        if anchor.min(initial=0) < 0:
            own = edges.first().astype(np.int32, copy=False)
            anchor, size = np.where((anchor >= 0) | (own < 0), anchor, own + size), size + count

    def links(edges: Edges, count: int) -> tuple[Ints, Ints]:
        anchors = edges.carry(anchor)
        return anchors, gather(scatter(edges.target, count, anchors), edges.target)

    root = components(size, (links(*key) for number, key in enumerate(keys) if number or key[0].source is not None))
    used = mark(root[mark(anchor, size)], size)
    return gather((np.cumsum(used, dtype=np.int32) - 1)[root], anchor), int(np.count_nonzero(used))


def nests(narrow: CodedColumn, wide: CodedColumn) -> bool:
    """Do all rows with one value of `narrow` have the same values of `wide`, and at least one?"""
    edges = narrow.edges.known()

    def agree(values: Ints) -> bool:
        samples = (
            (edges.target[part], values[part]) for part in (slice(STRIDE), slice(None))
        )  # a crossing shows early
        return all(np.array_equal(gather(scatter(codes, narrow.size, own), codes), own) for codes, own in samples)

    columns = list(map(edges.carry, wide.edges.columns()))
    return bool(columns[0].min(initial=0) >= 0) and all(map(agree, columns))
