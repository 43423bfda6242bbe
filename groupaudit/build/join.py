"""Join the manifest to its membership tables, and give each row its ids. No manifest row is ever dropped."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import one_array, take
from groupaudit.arrays.counting import gather
from groupaudit.arrays.edges import Edges
from groupaudit.build.layout import IdScope, Join, Layout, RowId
from groupaudit.build.rows import FIRST_MEMBERS, LineValues, Rows
from groupaudit.build.store import MANIFEST, Namespace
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


class Unlisted(NamedTuple):
    """The rows of a membership table that a split does not list."""

    rows: int
    table: str


def join_tables(layout: Layout) -> JoinedRows:
    rows = Rows(layout.store)
    is_expanded = False
    table_of_groups = None
    for stack, join in enumerate(layout.joins, start=FIRST_MEMBERS):
        link = _link(rows, join)
        lists_groups = join.lists_groups and not is_expanded
        if lists_groups:
            is_expanded = link.fans_out()
            if is_expanded or join.on_row_id:
                table_of_groups = stack
            link = rows.expand(link) if is_expanded else Edges.one_each(link.first())
        rows.add_table(link)
        if layout.sides.rest is None:
            continue
        if stack == FIRST_MEMBERS:
            rows.add_rest(_rest_rows(rows, join, one_for_each_line=lists_groups))
        elif join.has_manifest_rows:
            _refuse_rows_out_of_reach(rows, stack)

    ids = [_row_id(rows, row_id) for row_id in layout.ids]
    instances = []
    if table_of_groups is not None:
        instances = _instances(rows, table_of_groups, layout.joins[table_of_groups - 1], is_expanded=is_expanded)
    if not instances:
        for row_id, column in zip(layout.ids, ids, strict=True):
            if row_id.outranked_by is None:
                names = _with_paths_alike(column, layout)
                instances.append(_within_scope(rows, names, row_id.scope))
    return JoinedRows(rows, ids, instances)


def count_unlisted(layout: Layout, rows: Rows, listed: Ints | None) -> Unlisted:
    """Find the table of rows in which the `listed` rows leave the most over."""
    most = Unlisted(rows=0, table="")
    for stack, join in enumerate(layout.joins, start=FIRST_MEMBERS):
        if stack == FIRST_MEMBERS or join.has_manifest_rows:
            left_over = int(np.count_nonzero(~rows.reached(stack, listed)))
            most = max(most, Unlisted(rows=left_over, table=layout.store.stacks[stack].name))
    return most


def _link(rows: Rows, join: Join) -> Edges:
    """Relate the rows so far to the lines of the table that is being joined."""
    earlier_stacks = join.namespaces[0].stacks[:-1]
    line_links = rows.store.links(join.namespaces)
    links = [rows.through(stack, link) for stack, link in zip(earlier_stacks, line_links, strict=True)]
    if len(links) == 1:
        return links[0]
    return Edges.union(links)


def _rest_rows(rows: Rows, join: Join, *, one_for_each_line: bool) -> Edges:
    """Relate each row of the first membership table to its lines. Lines with one id are usually one row."""
    coded = rows.store.id_codes(join.namespaces)
    ids = coded.columns[-1]
    lines = np.arange(ids.size, dtype=np.int32)
    lines_of_id = ids.reversed(len(coded.values))
    if one_for_each_line or not lines_of_id.fans_out():
        return Edges.one_each(lines)
    first_line = np.where(ids.target >= 0, gather(lines_of_id.first(), ids.target), lines)
    return Edges.one_each(first_line).reversed(len(lines)).pick(np.flatnonzero(first_line == lines))


def _refuse_rows_out_of_reach(rows: Rows, stack: int) -> None:
    reached = rows.reached(stack, None)
    if not reached.all():
        stacks = rows.store.stacks
        raise AuditError(
            f"{stacks[stack].place(int(reached.argmin()))}: --rest cannot place this row, "
            f"since {stacks[FIRST_MEMBERS].name} lacks it",
            "Give the table that lists every row first.",
        )


def _row_id(rows: Rows, row_id: RowId) -> CodedColumn:
    coded = rows.store.id_codes(row_id.namespaces)
    columns = list(map(LineValues, row_id.namespaces[0].stacks, coded.columns))
    # A row that `--rest` added has no line in the manifest, so it takes its id from the membership table.
    columns = columns[:2] if rows.listed < rows.size else columns[:1]
    return CodedColumn(row_id.name, Edges.one_each(rows.first_value(columns)), len(coded.values), coded.values)


def _with_paths_alike(ids: CodedColumn, layout: Layout) -> CodedColumn:
    """Give one path one code, whichever way its slashes lean, and with or without a leading dot.

    An id that is also a key is left alone, since its paths are reported as look-alikes.
    """
    is_key = any(key.name == ids.name and key.kind == "identity" for key in layout.keys)
    if is_key or layout.spec.policy.exact:
        return ids
    first_spellings = first_spellings_of_paths(ids.values)
    if first_spellings is None:
        return ids
    return ids._replace(edges=ids.edges.recoded(first_spellings))


def _within_scope(rows: Rows, names: CodedColumn, scope: IdScope | None) -> CodedColumn:
    """Give one id a code of its own in each scope, such as a folder."""
    if scope is None:
        return names
    codes, first_rows = number_pairs(rows.lines(MANIFEST).recoded(scope.codes).target, names.edges.target)
    values = take(one_array(names.values), names.edges.target[first_rows])
    return CodedColumn(names.name, Edges.one_each(codes), len(first_rows), values)


def _instances(rows: Rows, stack: int, join: Join, *, is_expanded: bool) -> list[CodedColumn]:
    """When the manifest lists groups, rows are told apart by their lines and by the table's own row ids."""
    instances = []
    if is_expanded:
        instances.append(CodedColumn(MEMBERSHIP_LINE, rows.lines(stack), rows.store.stacks[stack].rows, values=None))
    for name in join.own_row_ids:
        instances.append(rows.cells(name, Namespace.of(stack, name)))
    return instances
