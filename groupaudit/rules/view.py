"""One split as the rules see it. Whatever several of them need is worked out once.

A placement is one row on one side of the split. Placements are numbered from 0, in the order of their rows.
"""

from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, has_repeats, mark, tally
from groupaudit.arrays.threads import parallel
from groupaudit.model.blocks import blocks_by_keys
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key, Scope, Waiver
from groupaudit.model.names import HELD_OUT
from groupaudit.model.split import Side, Split
from groupaudit.rules.overlap import Overlap, Spread, find_cells


class BlockCodes(NamedTuple):
    """The blocks of a split."""

    codes: Ints
    """The block of each placement, or -1 if it has no identity."""
    rows: Ints
    """The rows in each block."""


class SplitView:
    """The split at `position` in the data. Another `split` may stand in for it, if its sides are in the same order."""

    def __init__(self, data: Dataset, position: int, split: Split | None = None) -> None:
        self.data = data
        self.position = position
        self.baseline = data.baseline if split is None else None
        """The known overlaps, which are known only for the data's own splits."""
        self.split = split = split or data.splits[position]
        self.sides = split.sides
        self.side_names = split.side_names
        self.is_inner = split.parent is not None
        """True for an inner split of nested cross-validation."""
        self.weight = None if data.weight is None else split.per_placement(data.weight)
        """How many rows each placement stands for. None means one each."""
        self.side_rows = tally(split.side, split.side_count, self.weight)
        self.rows = int(self.side_rows.sum())
        self._overlaps: dict[Key, Overlap] = {}

    def per_side(self, placements: Ints) -> Ints:
        """Count, for each side, the rows that these placements stand for."""
        weight = None if self.weight is None else self.weight[placements]
        return tally(self.split.side[placements], self.split.side_count, weight)

    def count(self, placements: Ints) -> int:
        """Count the rows that these placements stand for."""
        return self.data.count(self.split.rows_of(placements))

    def among(self, rows: Ints) -> Ints:
        """Find the placements of these rows of the data."""
        return self.split.placements_of(rows, self.data.rows)

    def spread(self, column: CodedColumn) -> Spread:
        return Spread(self.split, replace(column, edges=column.edges.pick(self.split.rows)), self.weight)

    @cached_property
    def spreads(self) -> dict[Key, Spread]:
        return dict(zip(self.data.keys, parallel(self.spread, self.data.keys), strict=True))

    def known_cells(self, key: Key) -> Cells:
        """Give the cells of a key's real identities, without the one that stands for the missing."""
        cells = self.spreads[key].cells
        return cells.where(cells.a != key.placeholder)

    def overlap(self, key: Key) -> Overlap:
        """Find the identities of a key that are on two sides, and that no allowance or waiver excuses."""
        if key not in self._overlaps:
            pardons = [(waiver.identity, waiver.sides[self.position]) for waiver in self.waivers(key)]
            self._overlaps[key] = Overlap(self.spreads[key], key.name, pardons)
        return self._overlaps[key]

    def beyond_baseline(self, rule: str, column: CodedColumn, cells: Cells) -> Bools:
        """Tell for each code whether one of these cells has more rows than a baseline lists under a rule."""
        listed = self.baseline and self.baseline.listed.get(Scope(rule, self.position, column.name))
        if listed:
            listed_rows = gather(listed.cells.weight, find_cells(listed.cells, cells.a, cells.b), none=0)
            cells = cells.where(cells.weight > listed_rows)
        return mark(cells.a, column.size)

    @cached_property
    def repeated_ids(self) -> list[Overlap]:
        """The row ids that occur more than once. Nearly always there are none, and counting them shows it."""
        return [
            Overlap(self.spread(column))
            for column in self.data.instances
            if has_repeats(self.split.per_placement(column.edges.target))
        ]

    def waivers(self, key: Key) -> list[Waiver]:
        """List the waivers of a key that name one of its identities."""
        return [waiver for waiver in self.data.waivers if waiver.key == key.name and waiver.identity >= 0]

    @cached_property
    def against_outer(self) -> "SplitView":
        """For an inner split, a view of all its rows against those that its outer split holds out."""
        parent = self.split.parent
        assert parent is not None
        return SplitView(self.data, parent, _inner_as_train(self.split, self.data.splits[parent]))

    @cached_property
    def blocks(self) -> BlockCodes:
        """The blocks that the keys which must stay apart make, or with no such key the others."""
        codes, count = blocks_by_keys(self.data, self.data.apart_keys or self.data.keys, among=self.split.rows)
        return BlockCodes(codes, tally(codes, count, self.weight))

    @cached_property
    def labels(self) -> list[Spread]:
        """The spread of each of the data's `counted_labels`."""
        return parallel(self.spread, self.data.label_classes)

    @cached_property
    def label_blocks(self) -> list[Cells]:
        """For each of `labels`, the distinct blocks (`b`) of each class and side (`a`, as class * sides + side)."""
        block = self.blocks.codes
        side_count = self.split.side_count

        def blocks_of(label: Spread) -> Cells:
            pair_count = label.size * side_count
            classes = label.edges.target.astype(np.min_scalar_type(-pair_count - 1))
            return crosstab(classes * side_count + label.side, label.edges.carry(block))

        return parallel(blocks_of, self.labels)


def _inner_as_train(inner: Split, outer: Split) -> Split:
    """Put a whole inner split in the place of its outer split's train side, since all of it serves for training."""
    inner_side = [*outer.with_role(*HELD_OUT), False].index(False)  # the first other side, or else a new one
    sides = [side._replace(name=f"outer {side.name}") for side in outer.sides]
    sides[inner_side : inner_side + 1] = [Side("inner", "train")]

    held_out = outer.is_on(*HELD_OUT)
    rows = np.append(inner.placed_rows, outer.placed_rows[held_out])
    side = np.append(np.full(len(inner.side), inner_side), outer.side[held_out])
    order = np.argsort(rows, kind="stable")

    # What the outer sides share among themselves is judged with the outer split.
    among_outer = [(None, *pair) for pair in combinations(range(len(sides)), 2) if inner_side not in pair]
    return outer._replace(
        sides=tuple(sides), rows=rows[order], side=side[order], allowed=(*outer.allowed, *among_outer)
    )
