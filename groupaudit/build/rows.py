"""The rows under audit, and how each leads to its lines in the manifest and the membership tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import NO_ROWS
from groupaudit.arrays import Bools
from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather
from groupaudit.arrays.counting import mark
from groupaudit.arrays.edges import Edges
from groupaudit.build.coder import Coder
from groupaudit.build.coder import Namespace
from groupaudit.model.findings import Place
from groupaudit.model.column import CodedColumn


class Joined(NamedTuple):
    edges: Edges
    missing: Ints
    ambiguous: Ints


class Rows:
    def __init__(self, coder: Coder) -> None:
        self.coder = coder
        self.size = self.listed = coder.rows(0)
        """The first `listed` rows come from the manifest. Any others are the membership table's, for `--rest`."""
        self.links: list[Edges | None] = [None]
        """For each frame, from rows to its lines. None when they are the same."""

    def lines(self, frame: int) -> Edges:
        link = self.links[frame]
        return Edges.one_each(np.arange(self.size, dtype=np.int32)) if link is None else link

    def through(self, frame: int, edges: Edges) -> Edges:
        link = self.links[frame]
        return edges if link is None else link.then(edges)

    def one_value(self, columns: Sequence[tuple[int, Edges]]) -> Ints:
        """For each row, its value in the first of the frames that gives it one."""
        found = self.through(*columns[0]).first()
        for column in columns[1:]:
            found = np.where(found >= 0, found, self.through(*column).first())
        return found

    def column(self, name: str, namespace: Namespace) -> CodedColumn:
        coded = self.coder.codes(namespace).whole()
        columns = [(frame, edges) for (frame, _), edges in zip(namespace.columns, coded.columns, strict=True)]
        return CodedColumn(name, Edges.one_each(self.one_value(columns)), len(coded.values), coded.values)

    def cells(self, name: str, namespace: Namespace) -> CodedColumn:
        coded = self.coder.codes(namespace).whole()
        found = [self.through(frame, edges) for (frame, _), edges in zip(namespace.columns, coded.columns, strict=True)]
        edges = found[0]
        if len(found) > 1:
            source = np.concatenate([part.sources() for part in found])
            order = np.argsort(source, kind="stable")
            edges = Edges(self.size, np.concatenate([part.target for part in found])[order], source[order])
        return CodedColumn(name, edges, len(coded.values), coded.values)

    def all_values(self, columns: Sequence[tuple[int, Edges]]) -> Joined:
        """Every value that any line gives a row. It is ambiguous if that is more than some line gives it."""
        relations = [self.through(*column) for column in columns]
        merged = relations[0] if len(relations) == 1 and relations[0].source is None else Edges.union(relations)
        missing, ambiguous = merged.first() < 0, NO_ROWS
        for frame, edges in columns:
            if edges.source is not None:  # a list with a hole in it
                holes = edges.touching(edges.target < 0)
                missing |= self.lines(frame).touching(gather(holes, self.lines(frame).target, False))
        if merged.fans_out():
            degree = merged.degree()
            fewest = degree.copy()
            for frame, edges in columns:
                given = gather(Edges.union([edges]).degree(), self.lines(frame).target, 0)
                np.minimum.at(fewest, self.lines(frame).sources()[given > 0], given[given > 0])
            ambiguous = np.flatnonzero(degree > fewest)
        return Joined(merged, np.flatnonzero(missing), ambiguous)

    def expand(self, link: Edges) -> Edges:
        """Make a row of each line that a row leads to. One that leads to none stays."""
        lonely = np.flatnonzero(link.first() < 0)
        known = link.known()
        origin = np.concatenate([known.sources(), lonely])
        order = np.argsort(origin, kind="stable")
        self.links = [self.lines(frame).pick(origin[order]) for frame in range(len(self.links))]
        self.size, self.listed = len(origin), int(np.count_nonzero(origin < self.listed))
        return Edges.one_each(np.concatenate([known.target, np.full(len(lonely), -1)])[order])

    def add_rest(self, rest: Edges) -> None:
        """Add rows that lead to the first membership table's lines. Each split takes those that it does not list."""
        manifest, members, source = self.lines(0), self.lines(1), None
        if members.source is not None or rest.source is not None:
            source = np.concatenate([members.sources(), rest.sources() + self.size])
        self.size += rest.size
        self.links = [
            Edges.one_each(np.concatenate([manifest.target, np.full(rest.size, -1, np.int32)])),
            Edges(self.size, np.concatenate([members.target, rest.target]), source),
        ]

    def reached(self, frame: int, rows: Ints | None) -> Bools:
        """The lines of a frame that these rows lead to."""
        return mark(self.lines(frame).pick(rows).target, self.coder.rows(frame))

    def listed_rows(self) -> Ints | None:
        return None if self.listed == self.size else np.arange(self.listed)

    def unknown(self) -> Ints:
        """The rows that some membership table lacks."""
        lacking = np.zeros(self.size, bool)
        for frame in range(1, len(self.links)):
            lacking |= self.lines(frame).first() < 0
        return np.flatnonzero(lacking)

    def place(self, row: int) -> Place:
        if row >= self.listed:
            return self.coder.place(1, int(self.lines(1).first()[row]))
        return self.coder.place(0, row if self.links[0] is None else int(self.links[0].target[row]))
