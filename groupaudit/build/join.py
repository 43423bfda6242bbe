"""Join the manifest to its membership tables, and give each row its ids. No manifest row is ever dropped."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import one_array, take
from groupaudit.arrays.counting import gather
from groupaudit.arrays.edges import Edges
from groupaudit.build.layout import Join, Layout, RowId
from groupaudit.build.rows import FIRST_MEMBERS, Rows
from groupaudit.build.store import MANIFEST
from groupaudit.columns.coding import number_pairs
from groupaudit.columns.paths import first_spellings_of_paths
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn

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
    counts = [(int(np.count_nonzero(~rows.reached(stack, listed))), rows.store.stacks[stack].name) for stack in stacks]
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
        first_line = np.where(ids.target >= 0, gather(ids.reversed(len(coded.values)).first(), ids.target), lines)
    rows.add_rest(Edges.one_each(first_line).reversed(ids.size).pick(np.flatnonzero(first_line == lines)))


def _read_id(row_id: RowId, rows: Rows) -> CodedColumn:
    """Give each row its id. One that `--rest` added has no line in the manifest, and takes the membership table's."""
    coded = rows.store.id_codes(row_id.namespaces)
    listed, *joined = coded.columns
    ids = rows.through(MANIFEST, listed).first()
    if joined and rows.listed < rows.size:
        ids = np.where(ids >= 0, ids, rows.through(FIRST_MEMBERS, joined[0]).first())
    return CodedColumn(row_id.name, Edges.one_each(ids), len(coded.values), coded.values)


def _as_judged(ids: CodedColumn, scope: Ints | None, layout: Layout, rows: Rows) -> CodedColumn:
    """Give one path one code, however it is written, and one id a code of its own in each scope, such as a folder.

    The paths of an id that is also a key are left alone, since they are reported as look-alikes.
    """
    is_key = any(key.name == ids.name and key.kind == "identity" for key in layout.keys)
    first_spellings = None if is_key or layout.spec.policy.exact else first_spellings_of_paths(ids.values)
    edges = ids.edges if first_spellings is None else ids.edges.recoded(first_spellings)
    if scope is None:
        return ids._replace(edges=edges)
    codes, first_rows = number_pairs(rows.lines(MANIFEST).recoded(scope).target, edges.target)
    values = take(one_array(ids.values), edges.target[first_rows])
    return CodedColumn(ids.name, Edges.one_each(codes), len(values), values)
