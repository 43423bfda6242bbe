"""Rows that are close without being equal. Closeness does not chain, so it is a matter of pairs and makes no blocks."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np

from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.arrays.edges import Edges


class Pairs(NamedTuple):
    """Some close pairs of items."""

    ours: Ints
    theirs: Ints
    closeness: Floats


def joined_pairs(parts: Iterable[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


class PairSource(Protocol):
    """Finds which items are close. An item is a distinct text, picture or place, so rows that are alike cost as one."""

    unread: Bools
    """Flags the items that cannot be compared."""

    def find(self, ours: Ints, theirs: Ints, tested: Ints, *, both_ways: bool) -> Pairs:
        """Give a pair for each of our items that is close to one of theirs, and `both_ways` for each of those too.

        Ours are held out. They are among the `tested`, which are the items of all the held-out sides.
        """

    def describe(self, closeness: float) -> str:
        """Say how close a pair is."""


class Neighbours(NamedTuple):
    """A claim that no two rows on different sides are close."""

    key: str | None
    """The key of content or of files. None for places."""
    edges: Edges
    """From rows to items."""
    source: PairSource
    show: Callable[[int], str | None] | None
    """Gives the words for an item, which for a picture are its path. None once redacted."""
    lack: str
    """What a row has if its item cannot be compared."""
    are_pictures: bool = False
