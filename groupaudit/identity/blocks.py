"""Blocks: rows connected through shared identities of any key."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import components
from groupaudit.arrays.threads import STRIDE
from groupaudit.model import Coded

Tie = tuple[Edges, int]
"""From rows to codes, and how many codes there are."""


def find_blocks(keys: Sequence[Tie], rows: int) -> tuple[Ints, int]:
    """The block of each row, -1 if it has no identity, and their number.

    The graph is of identities, which are far fewer than rows: each row ties its identities to one of them.
    """
    if not keys:
        return np.full(rows, -1, np.int32), 0
    keys = sorted(keys, key=lambda key: key[1])
    starts = [0, *np.cumsum([size for _, size in keys]).tolist()]
    anchor = keys[0][0].first()
    for (edges, _), start in zip(keys[1:], starts[1:], strict=False):
        if anchor.min(initial=0) < 0:
            anchor = np.where(anchor >= 0, anchor, _shift(edges.first(), start))
    links = (
        (edges.carry(anchor), _shift(edges.target, start))
        for number, ((edges, _), start) in enumerate(zip(keys, starts, strict=False))
        if number or edges.source is not None
    )
    root = components(starts[-1], links)
    used = mark(root[mark(anchor, len(root))], len(root))
    return gather((np.cumsum(used, dtype=np.int32) - 1)[root], anchor), int(np.count_nonzero(used))


def nests(narrow: Coded, wide: Coded) -> bool:
    """Do all rows with one value of `narrow` have the same values of `wide`, and at least one?"""
    edges, within = narrow.edges.known(), np.empty(narrow.size, np.int32)

    def agree(values: Ints) -> bool:
        for part in (slice(STRIDE), slice(None)):  # keys that cross show it early
            within[edges.target[part]] = values[part]
            if not np.array_equal(gather(within, edges.target[part]), values[part]):
                return False
        return True

    columns = list(map(edges.carry, wide.edges.columns()))
    return bool(columns[0].min(initial=0) >= 0) and all(map(agree, columns))


def _shift(codes: Ints, start: int) -> Ints:
    return codes + start if codes.min(initial=0) >= 0 else np.where(codes >= 0, codes + start, -1)
