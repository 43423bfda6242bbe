"""The rows under audit, and how each leads to its lines in the manifest and the membership tables."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import mark, order_by
from groupaudit.arrays.edges import Edges
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.model.column import CodedColumn
from groupaudit.model.findings import Place

FIRST_MEMBERS = 1
"""The position of the membership table that `--rest` takes its rows from."""


class Rows:
    """At first there is a row for each line of the manifest. A list of groups, or `--rest`, then makes more."""

    def __init__(self, store: ColumnStore) -> None:
        self.store = store
        self.size = store.stacks[MANIFEST].rows
        self.listed = self.size
        """The first `listed` rows come from the manifest. Any others come from a membership table, for `--rest`."""
        self.links: dict[int, Edges] = {}
        """For each stack, the relation from rows to its lines. The manifest has none while its lines are the rows."""

    def lines(self, stack: int) -> Edges:
        """Give the relation from rows to their lines in a stack."""
        return self.links.get(stack) or Edges.one_each(np.arange(self.size, dtype=np.int32))

    def through(self, stack: int, edges: Edges) -> Edges:
        """Turn a relation from a stack's lines into one from rows."""
        return self.links[stack].then(edges) if stack in self.links else edges

    def cells(self, name: str, *, lists: bool = False, stack: int | None = None) -> CodedColumn:
        """Give each row the cell on every one of its lines, in file order: in one stack, or in all that have it."""
        namespace = self.store.everywhere(name, lists=lists) if stack is None else Namespace.of(stack, name)
        coded = self.store.codes(namespace).whole()
        edges = _all_edges(list(map(self.through, namespace.stacks, coded.columns)))
        return CodedColumn(name, edges, len(coded.values), coded.values)

    def expand(self, link: Edges) -> Edges:
        """Make a row of each line that `link` leads to, and give the new link. A row that leads to none stays."""
        first = link.first()
        new_rows = _all_edges([link.known(), Edges.one_each(first).where(first < 0)])
        origin = new_rows.sources()
        self.links = {stack: self.lines(stack).pick(origin) for stack in [MANIFEST, *self.links]}
        self.size = len(origin)
        self.listed = int(np.count_nonzero(origin < self.listed))
        return Edges.one_each(new_rows.target)

    def add_rest(self, rest: Edges) -> None:
        """Add rows that lead to the first membership table's lines. Each split takes those that it does not list."""
        members = self.lines(FIRST_MEMBERS)
        source = None
        if members.source is not None or rest.source is not None:
            source = np.concatenate([members.sources(), rest.sources() + self.size])
        self.links[MANIFEST] = Edges.one_each(np.pad(self.lines(MANIFEST).target, (0, rest.size), constant_values=-1))
        self.size += rest.size
        self.links[FIRST_MEMBERS] = Edges(self.size, np.concatenate([members.target, rest.target]), source)

    def reached(self, stack: int, rows: Ints | None = None) -> Bools:
        """Mark the lines of a stack that these rows lead to. None stands for every row."""
        return mark(self.lines(stack).pick(rows).target, self.store.stacks[stack].rows)

    def listed_rows(self) -> Ints | None:
        """Give the rows that come from the manifest, or None if all do."""
        return None if self.listed == self.size else np.arange(self.listed)

    def place(self, row: int) -> Place:
        """Give the file and the line of a row."""
        stack = MANIFEST if row < self.listed else FIRST_MEMBERS
        line = int(self.links[stack].first()[row]) if stack in self.links else row
        return self.store.stacks[stack].place(line)


def _all_edges(relations: Sequence[Edges]) -> Edges:
    """Join relations over the same sources. Unlike a union, this keeps every edge, and their order within a source."""
    if len(relations) == 1:
        return relations[0]
    sources = np.concatenate([relation.sources() for relation in relations])
    targets = np.concatenate([relation.target for relation in relations])
    order = order_by(sources)
    return Edges(relations[0].size, targets[order], sources[order])
