"""One split as the rules see it. Whatever several of them need is worked out once."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, tally
from groupaudit.arrays.threads import STRIDE, parallel, strides
from groupaudit.model.blocks import find_blocks
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import Example
from groupaudit.model.split import Split
from groupaudit.rules.overlap import Overlap, Pardon, Spread

EXAMPLES = 3


class SplitView:
    def __init__(
        self, data: Dataset, position: int, split: Split | None = None, twin: "SplitView | None" = None
    ) -> None:
        """`split` may stand in for the one at `position`, with the same sides. A `twin` has the same rows."""
        self.data, self.position, self.split = data, position, split or data.splits[position]
        self.weight = None if data.weight is None else self.split.per_placement(data.weight)
        self.side_rows = tally(self.split.side, len(self.split.sides), self.weight)
        self.rows = int(self.side_rows.sum())
        self._overlaps: dict[str, Overlap] = {}
        self.used_waivers: set[int] = set()
        if twin is not None:
            self.blocks, self.block_rows = twin.blocks, twin.block_rows

    def prepare(self) -> None:
        """Work out what both the rules and the counts need, on as many cores as there are."""
        needed = ["label_blocks", "spreads", "label_rows"] if self.data.label else ["blocks", "spreads"]
        parallel(partial(getattr, self), needed)

    def spread(self, column: CodedColumn) -> Spread:
        return Spread(self.split, column.edges.pick(self.split.rows), column.size, self.weight)

    @cached_property
    def spreads(self) -> dict[str, Spread]:
        keys = self.data.keys
        return dict(
            zip([key.name for key in keys], parallel(lambda key: self.spread(key.identities), keys), strict=True)
        )

    def pardons(self, key: str) -> list[Pardon]:
        return [(w.identity, w.sides[self.position]) for w in self.data.waivers if w.key == key and w.identity >= 0]

    def overlap(self, key: str) -> Overlap:
        if key not in self._overlaps:
            self._overlaps[key] = Overlap(self.spreads[key], self.split.allowances(key), self.pardons(key))
        return self._overlaps[key]

    @cached_property
    def blocks(self) -> tuple[Ints, int]:
        keys = [(key.identities.edges.pick(self.split.rows), key.identities.size) for key in self.data.linking_keys]
        return find_blocks(keys, len(self.split.side))

    @cached_property
    def block_rows(self) -> Ints:
        return tally(*self.blocks, self.weight)

    @cached_property
    def labels(self) -> Ints:
        assert self.data.label is not None
        return self.split.per_placement(self.data.label.edges.target)

    @cached_property
    def label_rows(self) -> Cells:
        """For each side and label."""
        assert self.data.label is not None
        return crosstab(self.split.side, len(self.split.sides), self.labels, self.data.label.size, self.weight)

    @cached_property
    def label_blocks(self) -> Cells:
        """The distinct blocks (`b`) of each side and label (`a`, as side * labels + label)."""
        assert self.data.label is not None
        count, sides = self.data.label.size, len(self.split.sides)
        cell = self.split.side.astype(np.min_scalar_type(-sides * count - 1))
        cell *= count
        cell += self.labels
        if self.labels.min() < 0:
            cell[self.labels < 0] = -1
        return crosstab(cell, sides * count, *self.blocks)

    def count(self, placements: Ints) -> int:
        return len(placements) if self.weight is None else int(self.weight[placements].sum())

    def per_side(self, placements: Ints) -> Ints:
        return tally(
            self.split.side[placements], len(self.split.sides), None if self.weight is None else self.weight[placements]
        )

    def among(self, rows: Ints) -> Ints:
        return self.split.placements_of(rows, self.data.rows)

    def example(self, placement: int, identity: str | None = None, note: str | None = None) -> Example:
        row = int(self.split.rows_of(np.array([placement]))[0])
        return Example(
            *self.data.place(row),
            self.data.row_id(row),
            self.split.sides[self.split.side[placement]].name,
            identity,
            note,
        )

    def examples(self, placements: Ints) -> tuple[Example, ...]:
        return tuple(map(self.example, placements[: 2 * EXAMPLES]))

    def crossings(
        self, spread: Spread, flagged: Bools, column: CodedColumn, identity: Callable[[int], str | None] | None = None
    ) -> tuple[Example, ...]:
        """For the first few flagged codes in file order, a row on each of their first few sides.

        Each shows its value in `column`, unless `identity` gives another for its edge.
        """
        target, chosen = spread.edges.target, dict[int, dict[int, int]]()
        for part in strides(len(target), STRIDE):
            codes = target[part][flagged[part]]
            while len(chosen) < EXAMPLES and len(codes := codes[~np.isin(codes, list(chosen))]):
                chosen[int(codes[0])] = {}
            if len(chosen) == EXAMPLES:
                break
        wanted = np.zeros(spread.size, bool)
        wanted[list(chosen)] = True
        edges = np.flatnonzero(gather(wanted, target, False) & flagged)
        for code, sides in chosen.items():
            own = edges[target[edges] == code]
            while len(own) and len(sides) < EXAMPLES:
                sides[int(spread.side[own[0]])] = int(own[0])
                own = own[spread.side[own] != spread.side[own[0]]]
        source = spread.edges.source
        return tuple(
            self.example(
                edge if source is None else int(source[edge]), identity(edge) if identity else column.show(code)
            )
            for code, sides in chosen.items()
            for _, edge in sorted(sides.items())
        )
