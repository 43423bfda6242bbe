"""Gather the identities that one column gives each row, from every table and line that has it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import NO_ROWS, Ints
from groupaudit.arrays.counting import gather
from groupaudit.arrays.edges import Edges
from groupaudit.build.rows import LineValues, Rows
from groupaudit.build.store import Namespace
from groupaudit.columns import spelling
from groupaudit.columns.coding import Codes


class RowIdentities(NamedTuple):
    edges: Edges
    missing: Ints
    """The rows that have no value, or a list with a hole in it."""
    ambiguous: Ints
    """The rows whose lines disagree."""


def read_part(
    rows: Rows, namespace: Namespace, names: Sequence[str], na: Sequence[str]
) -> tuple[Codes, list[RowIdentities]]:
    """Give the codes of a namespace's named columns, which lead from the rows, and the identities in each column."""
    coded = rows.store.codes(namespace).whole()
    relations = coded.columns
    values = coded.values
    missing_spellings = spelling.missing(values, [*na, ""] if coded.is_raw else na)
    if len(missing_spellings):
        known = np.arange(len(values), dtype=np.int32)
        known[missing_spellings] = -1
        relations = [edges.recoded(known) for edges in relations]

    by_name: dict[str, list[LineValues]] = {name: [] for name in names}
    for column, edges in zip(namespace.columns, relations, strict=True):
        by_name[column.name].append(LineValues(column.stack, edges))
    pooled = [_all_values(rows, by_name[name]) for name in names]
    return coded._replace(columns=[column.edges for column in pooled]), pooled


def _all_values(rows: Rows, columns: Sequence[LineValues]) -> RowIdentities:
    relations = [rows.through(*column) for column in columns]
    merged = Edges.merged(relations)

    is_missing = merged.first() < 0
    for stack, edges in columns:
        if edges.source is not None:
            has_hole = edges.touching(edges.target < 0)
            lines = rows.lines(stack)
            is_missing |= lines.touching(gather(has_hole, lines.target, False))
    return RowIdentities(merged, missing=np.flatnonzero(is_missing), ambiguous=_ambiguous(rows, merged, columns))


def _ambiguous(rows: Rows, merged: Edges, columns: Sequence[LineValues]) -> Ints:
    """A row is ambiguous if its lines together give it more values than some one of them does."""
    if not merged.fans_out():
        return NO_ROWS
    together = merged.degree()
    fewest = together.copy()
    for stack, edges in columns:
        lines = rows.lines(stack)
        on_line = gather(Edges.union([edges]).degree(), lines.target, 0)
        is_filled = on_line > 0
        np.minimum.at(fewest, lines.sources()[is_filled], on_line[is_filled])
    return np.flatnonzero(together > fewest)
