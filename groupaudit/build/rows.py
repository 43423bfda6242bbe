"""The rows under audit: how the manifest is joined to its tables, and where each row is. No row is ever dropped."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import NO_ROWS, Bools, Ints
from groupaudit.arrays.bridge import one_array, take
from groupaudit.arrays.counting import gather, how_many, mark, order_by
from groupaudit.arrays.edges import Edges
from groupaudit.build.layout import Join, Layout, RowId
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import Stacks, TableStack
from groupaudit.columns.coding import number_pairs
from groupaudit.columns.spelling import first_spellings_of_paths
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import Place

FIRST_MEMBERS = 1
"""The position of the membership table that `--rest` takes its rows from."""


class Rows:
    """At first there is a row for each line of the manifest. A list of groups, or `--rest`, then makes more."""

    def __init__(self, store: ColumnStore) -> None:
        self.store = store
        self.size = store.manifest.rows
        self.listed = self.size
        """The first `listed` rows come from the manifest. Any others come from a membership table, for `--rest`."""
        self.links: dict[int, Edges] = {}
        """For each stack, the relation from rows to its lines. The manifest has none while its lines are the rows."""
        self.unknown = NO_ROWS
        """The rows that a membership table lacks. They are reported as that, and not for what they then lack too."""

    def lines(self, stack: int) -> Edges:
        """Give the relation from rows to their lines in a stack."""
        return self.links.get(stack) or Edges.to_themselves(self.size)

    def through(self, stack: int, edges: Edges) -> Edges:
        """Turn a relation from a stack's lines into one from rows."""
        return self.links[stack].then(edges) if stack in self.links else edges

    def cells(self, name: str, *, lists: bool = False, stack: int | None = None) -> CodedColumn:
        """Give each row the cell on every one of its lines, in file order: in one stack, or in all that have it."""
        namespace = self.store.everywhere(name, lists=lists) if stack is None else Namespace.of(name, stack)
        coded = self.store.codes(namespace).whole()
        edges = _all_edges(list(map(self.through, namespace.stacks, coded.columns)))
        return coded.named(name, edges)

    def expand(self, link: Edges) -> Edges:
        """Make a row of each line that `link` leads to, and give the new link. A row that leads to none stays."""
        first = link.first()
        new_rows = _all_edges([link.known(), Edges.one_each(first).where(first < 0)])
        origin = new_rows.sources()
        self.links = {stack: self.lines(stack).pick(origin) for stack in [MANIFEST, *self.links]}
        self.size = len(origin)
        self.listed = how_many(origin < self.listed)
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


MEMBERSHIP_LINE = "row"
"""The name of what tells rows apart when the manifest lists groups."""


class JoinedRows(NamedTuple):
    rows: Rows
    ids: list[CodedColumn]
    instances: list[CodedColumn]
    """The columns in which no two rows may have the same value."""


def join_tables(layout: Layout) -> JoinedRows:
    """Follow the layout's joins, in order."""
    store = layout.store
    rows = Rows(store)
    is_expanded = False
    groups = None
    for join in layout.joins:
        links = list(map(rows.through, join.namespaces[0].stacks, store.links(join.namespaces)))
        link = links[0] if len(links) == 1 else Edges.union(links)
        if join.lists_groups and not is_expanded:
            is_expanded = link.fans_out()
            if is_expanded or join.on_row_id:
                groups = join
            link = rows.expand(link) if is_expanded else Edges.one_each(link.first())
        rows.links[join.stack] = link
        if layout.sides.rest is not None and _is_table_of_rows(join):
            _place_the_rest(rows, join)

    instances = []
    if groups:  # Rows are then told apart by their lines, and by the table's own row ids.
        if is_expanded:
            line_count = store.stacks[groups.stack].rows
            instances.append(CodedColumn(MEMBERSHIP_LINE, rows.lines(groups.stack), line_count, values=None))
        instances += [rows.cells(name, stack=groups.stack) for name in groups.own_row_ids]
    ids = [_read_id(row_id, rows) for row_id in layout.ids]
    if not instances:
        for row_id, column in zip(layout.ids, ids, strict=True):
            if row_id.is_judged:
                instances.append(_as_judged(column, row_id.scope, layout, rows))
    return JoinedRows(rows, ids, instances)


def count_unlisted(layout: Layout, rows: Rows, listed: Ints | None) -> tuple[int, str]:
    """Find the table of rows in which the `listed` rows leave the most over. Give how many, and its name."""
    stacks = [join.stack for join in layout.joins if _is_table_of_rows(join)]
    counts = [(how_many(~rows.reached(stack, listed)), rows.store.stacks[stack].name) for stack in stacks]
    return max(counts, default=(0, ""))


def _is_table_of_rows(join: Join) -> bool:
    """Accept the first table, and any other whose lines are the same things as the manifest's rows."""
    return join.stack == FIRST_MEMBERS or (join.on_row_id and join.left_stack == MANIFEST)


def _place_the_rest(rows: Rows, join: Join) -> None:
    """For `--rest`, add the rows of the first membership table. A later table of rows may have no others."""
    if join.stack != FIRST_MEMBERS:
        stacks = rows.store.stacks
        reached = rows.reached(join.stack)
        if not reached.all():
            raise AuditError(
                f"{stacks[join.stack].place(int(reached.argmin()))}: --rest cannot place this row, "
                f"since {stacks[FIRST_MEMBERS].name} lacks it",
                "Give the table that lists every row first.",
            )
        return
    coded = rows.store.id_codes(join.namespaces)
    ids = coded.columns[-1]
    lines = first_line = ids.sources()
    if not join.lists_groups:  # The lines with one id are one row.
        first_line = np.where(ids.target >= 0, gather(ids.reversed(coded.size).first(), ids.target), lines)
    rows.add_rest(Edges.one_each(first_line).reversed(ids.size).pick(np.flatnonzero(first_line == lines)))


def _read_id(row_id: RowId, rows: Rows) -> CodedColumn:
    """Give each row its id. One that `--rest` added has no line in the manifest, and takes the membership table's."""
    coded = rows.store.id_codes(row_id.namespaces)
    listed, *joined = coded.columns
    ids = rows.through(MANIFEST, listed).first()
    if joined and rows.listed < rows.size:
        ids = np.where(ids >= 0, ids, rows.through(FIRST_MEMBERS, joined[0]).first())
    return coded.named(row_id.name, Edges.one_each(ids))


def _as_judged(ids: CodedColumn, scope: Ints | None, layout: Layout, rows: Rows) -> CodedColumn:
    """Give one path one code, however it is written, and one id a code of its own in each scope, such as a folder.

    The paths of an id that is also a key are left alone, since they are reported as look-alikes.
    """
    is_key = any(key.name == ids.name and key.kind == "identity" for key in layout.keys)
    first_spellings = None if is_key or layout.spec.exact else first_spellings_of_paths(ids.values)
    edges = ids.edges if first_spellings is None else ids.edges.recoded(first_spellings)
    if scope is None:
        return replace(ids, edges=edges)
    codes, first_rows = number_pairs(rows.lines(MANIFEST).recoded(scope).target, edges.target)
    values = take(one_array(ids.values), edges.target[first_rows])
    return CodedColumn(ids.name, Edges.one_each(codes), len(values), values)


class Places(NamedTuple):
    """The `Place` of each row of the data."""

    paths: list[str]
    file: Ints
    """Each row's position in `paths`."""
    line: Ints
    """Each row's line, or -1 if its format has no lines."""
    row: Ints


def find_places(data: Dataset, stacks: Stacks) -> Places:
    """Place each row in the manifest, or, if `--rest` added it, in the first membership table."""
    stack = stacks[MANIFEST]
    position = data.lines(MANIFEST).first()
    if position.min() < 0:
        position = np.where(position >= 0, position, stack.rows + data.lines(FIRST_MEMBERS).first())
        stack = TableStack(stack.inputs + stacks[FIRST_MEMBERS].inputs)
    return Places(
        paths=[table.path for table in stack.tables],
        file=stack.table_of_line()[position],
        line=np.concatenate(list(map(Table.every_line, stack.tables)))[position],
        row=np.concatenate([np.arange(table.rows) for table in stack.tables])[position] + 1,
    )
