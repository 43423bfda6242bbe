"""One split as the rules see it. Whatever several of them need is worked out once.

A placement is one row on one side of the split. Placements are numbered from 0, in the order of their rows.
"""

from functools import cached_property
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import Cells, has_repeats, tally
from groupaudit.arrays.threads import both, parallel
from groupaudit.model.baseline import Scope
from groupaudit.model.blocks import find_blocks
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key, Waiver
from groupaudit.model.split import Side, Split
from groupaudit.rules.labels import LabelSpread
from groupaudit.rules.overlap import Overlap, Pardon
from groupaudit.rules.spread import Spread


class BlockCodes(NamedTuple):
    """The block of each placement, or -1 if it has no identity. There are `size` blocks."""

    codes: Ints
    size: int


class RepeatedId(NamedTuple):
    """A row id of which some value occurs more than once, and the values that are on two sides, if any are."""

    column: CodedColumn
    overlap: Overlap


class WaivedOverlap(NamedTuple):
    """A waiver that matches an overlap, and the cells of its identity on its sides."""

    waiver: Waiver
    cells: Cells


class SplitView:
    """The split at `position` in the data. Another `split` may stand in for it, if its sides are in the same order."""

    def __init__(self, data: Dataset, position: int, split: Split | None = None) -> None:
        self.data = data
        self.position = position
        self.split = split or data.splits[position]
        self.weight = None if data.weight is None else self.split.per_placement(data.weight)
        """How many rows each placement stands for. None means one each."""
        self.side_rows = tally(self.split.side, len(self.split.sides), self.weight)
        self.rows = int(self.side_rows.sum())
        self.baseline = data.baseline if split is None else None
        """The known overlaps, which are known only for the data's own splits."""
        self._overlaps: dict[str, Overlap] = {}

    def prepare(self) -> None:
        """Work out what both the rules and the counts need, on as many cores as there are."""
        labels = self.labels

        def find_blocks_of_labels() -> None:
            block_of_placement, block_count = self.blocks
            parallel(lambda label: label.blocks(block_of_placement, block_count), labels)

        def find_spreads() -> None:
            self.spreads  # noqa: B018
            parallel(attrgetter("rows"), labels)

        both(find_blocks_of_labels, find_spreads)

    def take_blocks_from(self, other: "SplitView") -> None:
        """Use the blocks of a split that places the same rows."""
        self.blocks = other.blocks
        self.block_rows = other.block_rows

    def count(self, placements: Ints) -> int:
        """Count the rows that these placements stand for."""
        if self.weight is None:
            return len(placements)
        return int(self.weight[placements].sum())

    def per_side(self, placements: Ints) -> Ints:
        """Count, for each side, the rows that these placements stand for."""
        weight = None if self.weight is None else self.weight[placements]
        return tally(self.split.side[placements], len(self.split.sides), weight)

    def among(self, rows: Ints) -> Ints:
        """Find the placements of these rows of the data."""
        return self.split.placements_of(rows, self.data.rows)

    def spread(self, column: CodedColumn) -> Spread:
        return Spread(self.split, column.edges.pick(self.split.rows), column.size, self.weight)

    @cached_property
    def spreads(self) -> dict[str, Spread]:
        """The spread of each key, by its name."""
        columns = [key.identities for key in self.data.keys]
        spreads = parallel(self.spread, columns)
        return {column.name: spread for column, spread in zip(columns, spreads, strict=True)}

    def known_cells(self, key: Key) -> Cells:
        """Give the cells of a key's real identities, without the one that stands for the missing."""
        cells = self.spreads[key.name].cells
        if key.placeholder < 0:
            return cells
        return cells.where(cells.a != key.placeholder)

    def overlap(self, key: str) -> Overlap:
        """Find the identities of a key that are on two sides, and that no allowance or waiver excuses."""
        if key not in self._overlaps:
            pardons = [Pardon(waiver.identity, waiver.sides[self.position]) for waiver in self._waivers(key)]
            self._overlaps[key] = Overlap(self.spreads[key], self.split.allowances(key), pardons)
        return self._overlaps[key]

    def listed_cells(self, rule: str, column: CodedColumn) -> Cells | None:
        """Give the rows for each code and side that the baseline lists under a rule, if it lists any."""
        if self.baseline is None:
            return None
        listed = self.baseline.listed.get(Scope(rule, self.position, column.name))
        return listed.cells if listed else None

    @cached_property
    def repeated_ids(self) -> list[RepeatedId]:
        """The row ids that occur more than once. Nearly always there are none, and counting them shows it."""
        return [
            RepeatedId(column, Overlap(self.spread(column), self.split.allowances(None)))
            for column in self.data.instances
            if has_repeats(self.split.per_placement(column.edges.target), column.size)
        ]

    @cached_property
    def waived_overlaps(self) -> list[WaivedOverlap]:
        """The waivers whose identity is on two or more of their sides."""
        found = []
        for key in self.data.apart_keys:
            cells = self.spreads[key.name].cells
            for waiver in self._waivers(key.name):
                own = cells.where(cells.a == waiver.identity)
                own = own.where(np.isin(own.b, waiver.sides[self.position]))
                if len(own.a) > 1:
                    found.append(WaivedOverlap(waiver, own))
        return found

    @property
    def used_waivers(self) -> set[int]:
        """The numbers of the waivers that match an overlap, within this split or against its outer one."""
        overlaps = self.waived_overlaps
        if self.is_inner:
            overlaps = overlaps + self.against_outer.waived_overlaps
        return {overlap.waiver.number for overlap in overlaps}

    def _waivers(self, key: str) -> list[Waiver]:
        return [waiver for waiver in self.data.waivers if waiver.key == key and waiver.identity >= 0]

    @property
    def is_inner(self) -> bool:
        """Tells whether this is an inner split of nested cross-validation."""
        return self.split.parent is not None

    @cached_property
    def against_outer(self) -> "SplitView":
        """For an inner split, a view of all its rows against those that its outer split holds out."""
        parent = self.split.parent
        assert parent is not None
        return SplitView(self.data, parent, _inner_as_train(self.split, self.data.splits[parent]))

    @cached_property
    def blocks(self) -> BlockCodes:
        ties = [(key.identities.edges.pick(self.split.rows), key.identities.size) for key in self.data.linking_keys]
        return BlockCodes(*find_blocks(ties, len(self.split.side)))

    @cached_property
    def block_rows(self) -> Ints:
        return tally(self.blocks.codes, self.blocks.size, self.weight)

    @cached_property
    def labels(self) -> list[LabelSpread]:
        """The spread of each label that has classes."""
        return [LabelSpread(label, self.split, self.weight) for label in self.data.counted_labels]

    def label_blocks(self, label: LabelSpread) -> Cells:
        """Give the distinct blocks (`b`) of each side and class (`a`, as side * classes + class)."""
        return label.blocks(self.blocks.codes, self.blocks.size)


def _inner_as_train(inner: Split, outer: Split) -> Split:
    """Put a whole inner split in the place of its outer split's train side, since all of it serves for training."""
    training_sides = [position for position, side in enumerate(outer.sides) if not side.held_out]
    inner_side = min(training_sides, default=len(outer.sides))
    sides = [side._replace(name=f"outer {side.name}") for side in outer.sides]
    sides[inner_side : inner_side + 1] = [Side("inner", "train")]

    held_out = np.flatnonzero(outer.is_on(lambda side: side.held_out))
    inner_placements = np.arange(len(inner.side))
    rows = np.concatenate([inner.rows_of(inner_placements), outer.rows_of(held_out)])
    side = np.concatenate([np.full(len(inner_placements), inner_side), outer.side[held_out]])
    order = np.argsort(rows, kind="stable")

    # What the outer sides share among themselves is judged with the outer split.
    outer_sides = [position for position in range(len(sides)) if position != inner_side]
    among_outer = [(None, first, second) for first, second in combinations(outer_sides, 2)]
    return outer._replace(
        sides=tuple(sides),
        rows=rows[order],
        side=side[order],
        allowed=(*outer.allowed, *among_outer),
    )
