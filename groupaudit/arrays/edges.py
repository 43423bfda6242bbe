"""One shape for every relation: rows to identities, manifest rows to membership rows, placements to rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import NO_CODE, Array, Bools, Ints
from groupaudit.arrays.bridge import offsets_of
from groupaudit.arrays.counting import (
    codes_up_to,
    crosstab,
    gather,
    how_many,
    mark,
    order_by,
    run_starts,
    scatter,
    spans,
    tally,
)

_MAX_TARGET_COLUMNS = 4


class Edges(NamedTuple):
    """A relation from sources to targets, in which edge i leads from `source[i]` to `target[i]`.

    If row 0 has the speakers 5 and 6, row 1 has none and row 2 has speaker 5, the relation from rows to speakers is
    `Edges(size=3, target=[5, 6, 5], source=[0, 0, 2])`. Most relations have exactly one edge for each source, and
    then `source` is left out: `Edges(size=3, target=[5, -1, 5])`.
    """

    size: int
    """The number of sources, including any that have no edge."""
    target: Ints
    """Where each edge leads. An edge to -1 leads nowhere."""
    source: Ints | None = None
    """Where each edge starts, in ascending order. None means that edge i starts at source i."""

    @staticmethod
    def one_each(target: Ints) -> "Edges":
        """Make the relation in which source i leads to `target[i]`."""
        return Edges(len(target), target)

    @staticmethod
    def to_themselves(size: int) -> "Edges":
        """Make the relation in which source i leads to i."""
        return Edges.one_each(codes_up_to(size))

    @staticmethod
    def union(relations: Sequence["Edges"]) -> "Edges":
        """Merge relations over the same sources, keeping one of each edge that leads somewhere."""
        first, *others = relations
        if not others and first.source is None:
            return first
        source = np.concatenate([relation.sources() for relation in relations])
        target = np.concatenate([relation.target for relation in relations])
        pairs = crosstab(source, target)
        merged = Edges(size=first.size, target=pairs.b, source=pairs.a)
        if merged.fans_out():
            return merged
        return Edges.one_each(merged.first())

    def sources(self) -> Ints:
        """Give the source of each edge, even if `source` was left out."""
        if self.source is None:
            return codes_up_to(self.size)
        return self.source

    def equals(self, other: "Edges") -> bool:
        return np.array_equal(self.target, other.target) and np.array_equal(self.sources(), other.sources())

    def fans_out(self) -> bool:
        """Say whether any source has more than one edge."""
        return self.source is not None and not run_starts(self.source).all()

    def carry(self, values: Array) -> Array:
        """Given a value for each source, give each edge the value of its source."""
        if self.source is None:
            return values
        return gather(values, self.source)

    def where(self, keep: Bools) -> "Edges":
        """Keep only the flagged edges. The sources keep their numbers."""
        kept = np.flatnonzero(keep)
        return Edges(self.size, self.target[kept], source=kept if self.source is None else self.source[kept])

    def known(self) -> "Edges":
        """Keep only the edges that lead somewhere."""
        if self.target.min(initial=0) >= 0:
            return self
        return self.where(self.target >= 0)

    def first(self) -> Ints:
        """For each source, give its first target, or -1 if it has none."""
        if self.source is None:
            return self.target
        known = self.known()
        leading = known.where(run_starts(known.sources()))
        return scatter(leading.sources(), self.size, leading.target)

    def columns(self) -> list[Ints]:
        """Lay the targets out in columns: each source's first target, then its second, and so on.

        Two sources agree in every column only if they have the same targets. There are at most four such columns. If
        a source has more targets than that, a fifth column holds its own number, so that it agrees with no other.
        """
        columns = [self.first()]
        remaining = self
        while remaining.fans_out() and len(columns) < _MAX_TARGET_COLUMNS:
            remaining = remaining.where(remaining.target != remaining.carry(columns[-1]))
            columns.append(remaining.first())
        if remaining.fans_out():
            has_more_targets = remaining.degree() > 1
            columns.append(np.where(has_more_targets, np.arange(self.size), NO_CODE))
        return columns

    def touching(self, flags: Bools) -> Bools:
        """Given a flag for each edge, say for each source whether it has a flagged edge."""
        if self.source is None:
            return flags
        return mark(self.source[flags], self.size)

    def degree(self) -> Ints:
        """For each source, count its edges that lead somewhere."""
        return tally(self.known().sources(), self.size)

    def recoded(self, codes: Ints) -> "Edges":
        """Replace each target t with `codes[t]`."""
        return self._replace(target=gather(codes, self.target))

    def then(self, onward: "Edges") -> "Edges":
        """Follow these edges and then the onward ones. Rows to clips, then clips to speakers, is rows to speakers."""
        if onward.source is None:
            return self.recoded(onward.target)
        # The onward edges of one source lie together, so each of our edges continues along a span of them.
        edge_counts = tally(onward.source, onward.size)
        continuations = gather(edge_counts, self.target, none=0)
        followed = spans(starts=gather(offsets_of(edge_counts), self.target), lengths=continuations)
        return Edges(size=self.size, target=onward.target[followed], source=np.repeat(self.sources(), continuations))

    def pick(self, sources: Ints | None) -> "Edges":
        """Keep the edges of some sources, which are renumbered by their place in `sources`. None picks them all."""
        if sources is None:
            return self
        return Edges.one_each(sources).then(self)

    def reversed(self, targets: int) -> "Edges":
        """Turn every edge round. `targets` is the number of targets, which become the sources."""
        one_source = scatter(self.target, targets, self.sources())
        no_target_is_shared = how_many(one_source >= 0) == how_many(self.target >= 0)
        if no_target_is_shared:
            return Edges.one_each(one_source)
        known = self.known()
        order = order_by(known.target)
        return Edges(size=targets, target=known.sources()[order], source=known.target[order])
