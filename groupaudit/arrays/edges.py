"""One shape for every relation: rows to identities, manifest rows to membership rows, placements to rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import crosstab, gather, mark, order_by, run_starts, scatter, spans, tally


class Edges(NamedTuple):
    """Edge i leads from `source[i]`, one of `size` and in ascending order, to `target[i]`, or to nothing if -1.

    The usual relation has exactly one edge for each source. Then `source` is None.
    """

    size: int
    target: Ints
    source: Ints | None = None

    @staticmethod
    def one_each(target: Ints) -> "Edges":
        return Edges(len(target), target)

    @staticmethod
    def union(relations: Sequence["Edges"]) -> "Edges":
        """The distinct edges that lead somewhere in any of the relations."""
        source = np.concatenate([each.sources() for each in relations])
        target = np.concatenate([each.target for each in relations])
        size = relations[0].size
        cells = crosstab(source, size, target, int(target.max(initial=0)) + 1)
        edges = Edges(size, cells.b, cells.a)
        return edges if edges.fans_out() else Edges.one_each(edges.first())

    def sources(self) -> Ints:
        return np.arange(self.size, dtype=np.int32) if self.source is None else self.source

    def fans_out(self) -> bool:
        """Has any source more than one edge?"""
        return self.source is not None and not run_starts(self.source).all()

    def carry(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each edge, the value of its source."""
        return values if self.source is None else gather(values, self.source)

    def where(self, keep: Bools) -> "Edges":
        positions = np.flatnonzero(keep)
        return Edges(self.size, self.target[positions], positions if self.source is None else self.source[positions])

    def known(self) -> "Edges":
        return self if self.target.min(initial=0) >= 0 else self.where(self.target >= 0)

    def first(self) -> Ints:
        """For each source, its first target."""
        if self.source is None:
            return self.target
        known = self.known()
        leading = known.where(run_starts(known.sources()))
        targets = np.full(self.size, -1, np.int32)
        targets[leading.source] = leading.target
        return targets

    def columns(self) -> list[Ints]:
        """Arrays that agree for two sources only if their targets do. Past four targets, a source agrees with none."""
        edges, columns = self, [self.first()]
        while edges.fans_out() and len(columns) < 4:
            edges = edges.where(edges.target != edges.carry(columns[-1]))
            columns.append(edges.first())
        return [*columns, np.where(edges.degree() > 1, np.arange(self.size), -1)] if edges.fans_out() else columns

    def touching(self, flags: Bools) -> Bools:
        """For each source, whether it has a flagged edge."""
        return flags if self.source is None else mark(self.source[flags], self.size)

    def degree(self) -> Ints:
        return tally(self.known().sources(), self.size)

    def recoded(self, codes: Ints) -> "Edges":
        return Edges(self.size, gather(codes, self.target), self.source)

    def then(self, onward: "Edges") -> "Edges":
        """Follow these edges, then those."""
        if onward.source is None:
            return self.recoded(onward.target)
        counts = tally(onward.source, onward.size)
        lengths = gather(counts, self.target, 0)
        positions = spans(gather(np.cumsum(counts) - counts, self.target), lengths)
        return Edges(self.size, onward.target[positions], np.repeat(self.sources(), lengths))

    def pick(self, sources: Ints | None) -> "Edges":
        """The edges of some sources, numbered by their place in `sources`. None picks all."""
        return self if sources is None else Edges.one_each(sources).then(self)

    def reversed(self, targets: int) -> "Edges":
        back = scatter(self.target, targets, self.sources())
        if np.count_nonzero(back >= 0) == np.count_nonzero(self.target >= 0):
            return Edges.one_each(back)
        known = self.known()
        order = order_by(known.target)
        return Edges(targets, known.sources()[order], known.target[order])
