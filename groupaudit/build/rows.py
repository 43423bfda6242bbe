"""The rows under audit, and how each leads to its lines in the manifest and the membership tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import mark, order_by
from groupaudit.arrays.edges import Edges
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.model.column import CodedColumn
from groupaudit.model.findings import Place

FIRST_MEMBERS = 1
"""The position of the membership table that `--rest` takes its rows from."""


class LineValues(NamedTuple):
    """One stack's column: a relation from its lines to codes."""

    stack: int
    edges: Edges


class Rows:
    """At first there is a row for each line of the manifest. A list of groups, or `--rest`, then makes more."""

    def __init__(self, store: ColumnStore) -> None:
        self.store = store
        self.size = store.stacks[MANIFEST].rows
        self.listed = self.size
        """The first `listed` rows come from the manifest. Any others come from a membership table, for `--rest`."""
        self._links: list[Edges | None] = [None]
        """For each stack, the relation from rows to its lines, or None while they are the same."""

    def add_table(self, link: Edges) -> None:
        """Add the next membership table, given the relation from rows to its lines."""
        self._links.append(link)

    def lines(self, stack: int) -> Edges:
        link = self._links[stack]
        if link is None:
            return Edges.one_each(np.arange(self.size, dtype=np.int32))
        return link

    def through(self, stack: int, edges: Edges) -> Edges:
        """Turn a relation from a stack's lines into one from rows."""
        link = self._links[stack]
        if link is None:
            return edges
        return link.then(edges)

    def first_value(self, columns: Sequence[LineValues]) -> Ints:
        """Give each row its value in the first of the columns that has one for it."""
        found = self.through(*columns[0]).first()
        for column in columns[1:]:
            found = np.where(found >= 0, found, self.through(*column).first())
        return found

    def cells(self, name: str, namespace: Namespace) -> CodedColumn:
        """Give each row the cell on every one of its lines, in file order."""
        coded = self.store.codes(namespace).whole()
        relations = [self.through(stack, edges) for stack, edges in zip(namespace.stacks, coded.columns, strict=True)]
        edges = relations[0]
        if len(relations) > 1:
            rows = np.concatenate([relation.sources() for relation in relations])
            codes = np.concatenate([relation.target for relation in relations])
            order = order_by(rows)
            edges = Edges(self.size, target=codes[order], source=rows[order])
        return CodedColumn(name, edges, len(coded.values), coded.values)

    def expand(self, link: Edges) -> Edges:
        """Make a row of each line that `link` leads to, and give the new link. A row that leads to none stays."""
        unmatched = np.flatnonzero(link.first() < 0)
        matched = link.known()
        origin = np.concatenate([matched.sources(), unmatched])
        line = np.concatenate([matched.target, np.full(len(unmatched), -1)])
        order = np.argsort(origin, kind="stable")
        self._links = [self.lines(stack).pick(origin[order]) for stack in range(len(self._links))]
        self.size = len(origin)
        self.listed = int(np.count_nonzero(origin < self.listed))
        return Edges.one_each(line[order])

    def add_rest(self, rest: Edges) -> None:
        """Add rows that lead to the first membership table's lines. Each split takes those that it does not list."""
        manifest = self.lines(MANIFEST)
        members = self.lines(FIRST_MEMBERS)
        source = None
        if members.source is not None or rest.source is not None:
            source = np.concatenate([members.sources(), rest.sources() + self.size])
        self.size += rest.size
        self._links = [
            Edges.one_each(np.concatenate([manifest.target, np.full(rest.size, -1, np.int32)])),
            Edges(self.size, target=np.concatenate([members.target, rest.target]), source=source),
        ]

    def reached(self, stack: int, rows: Ints | None) -> Bools:
        """Mark the lines of a stack that these rows lead to. None stands for every row."""
        return mark(self.lines(stack).pick(rows).target, self.store.stacks[stack].rows)

    def listed_rows(self) -> Ints | None:
        """Give the rows that come from the manifest, or None if all do."""
        if self.listed == self.size:
            return None
        return np.arange(self.listed)

    def unknown(self) -> Ints:
        """Find the rows that some membership table lacks."""
        lacking = np.zeros(self.size, bool)
        for stack in range(FIRST_MEMBERS, len(self._links)):
            lacking |= self.lines(stack).first() < 0
        return np.flatnonzero(lacking)

    def place(self, row: int) -> Place:
        if row >= self.listed:
            return self.store.stacks[FIRST_MEMBERS].place(int(self.lines(FIRST_MEMBERS).first()[row]))
        link = self._links[MANIFEST]
        line = row if link is None else int(link.target[row])
        return self.store.stacks[MANIFEST].place(line)
