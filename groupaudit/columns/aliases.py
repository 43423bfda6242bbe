"""Merge the spellings that an alias table says are one identity.

An alias table has two columns, and each line says that its two values are the same identity. The lines are the links
of a graph, so `ann,p1` and `a.smith,p1` merge ann with a.smith.

The mapping is sensitive, so errors point at its lines and never quote them, and only the data's own values leave here.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_CODE, Bools, Ints
from groupaudit.arrays.bridge import TEXT, take, texts, to_numpy
from groupaudit.arrays.counting import gather, mark
from groupaudit.arrays.graph import components
from groupaudit.arrays.text import as_text
from groupaudit.columns import spelling
from groupaudit.columns.coding import encode_arrays
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.names import is_unnamed

_ALIAS_COLUMNS = 2
_DAMAGED = "is damaged (a spreadsheet number or a saved Python value)"
_LOOKALIKE = "only looks like another identity"


class _AliasTable(NamedTuple):
    """An alias table in codes that it shares with the data. A missing value is -1."""

    file: Table
    headings: Ints
    left: Ints
    right: Ints


def merge(
    values: pa.Array, used: Bools, tables: Sequence[Table], na: Sequence[str], exact: bool
) -> tuple[Ints, list[str]]:
    """For each value, give the position of the one that stands for its identity. Also list the idle tables' paths.

    `used` flags the values that some row has. `na` adds spellings of a missing value. With `exact`, values that only
    look alike are taken to be different. A table is idle if it merges none of the used values.
    """
    values = values.cast(TEXT)
    spellings, value_codes, alias_tables = _encode_together(values, tables, na)
    root = components(len(spellings), [(table.left, table.right) for table in alias_tables])
    in_data = mark(value_codes[used], len(spellings))
    _refuse_mistakes(alias_tables, spellings, root=root, in_data=in_data, exact=exact)

    present = np.flatnonzero(used & (value_codes >= 0))
    identities = root[value_codes[present]]
    standing = np.arange(len(values), dtype=np.int32)
    standing[present] = present[_first_in_text_order(take(values, present), identities)]

    has_merged = mark(identities[standing[present] != present], len(spellings))
    idle_paths = [table.file.path for table in alias_tables if _is_idle(table, root=root, has_merged=has_merged)]
    return standing, idle_paths


def _encode_together(
    values: pa.Array, tables: Sequence[Table], na: Sequence[str]
) -> tuple[pa.Array, Ints, list[_AliasTable]]:
    """Give every spelling in the data or the tables, the codes of the data's values, and the tables in codes."""
    alias_columns = [column for table in tables for column in _columns_with_headings(table)]
    coded = encode_arrays(values, *alias_columns)
    data_column, *coded_columns = coded.columns
    unless_missing = np.arange(len(coded.values), dtype=np.int32)
    unless_missing[spelling.missing(coded.values, na)] = NO_CODE

    alias_tables = []
    for table, left_column, right_column in zip(tables, coded_columns[::2], coded_columns[1::2], strict=True):
        left = gather(unless_missing, left_column.target)
        right = gather(unless_missing, right_column.target)
        headings = np.array([left[0], right[0]])
        alias_tables.append(_AliasTable(file=table, headings=headings, left=left[1:], right=right[1:]))
    return coded.values, data_column.target, alias_tables


def _columns_with_headings(table: Table) -> list[pa.Array]:
    """Give a table's two columns as text, each with its heading as the first cell."""
    columns = table.as_read()
    if len(columns) > _ALIAS_COLUMNS:
        columns = [
            (name, cells) for position, (name, cells) in enumerate(columns) if not _is_padding(position, name, cells)
        ]
    if len(columns) != _ALIAS_COLUMNS:
        raise AuditError(
            f"{table.path} has {len(columns)} columns, and an alias table has a header and two",
            "Keep only the two whose values are one identity.",
        )
    if any(len(cells) == 0 or pa.types.is_nested(cells.type) for _, cells in columns):
        raise AuditError(
            f"{table.path} has no rows, or has lists in its cells", "Give it a line for each pair of values."
        )
    return [pa.concat_arrays([texts([name]), as_text(cells)]) for name, cells in columns]


def _is_padding(position: int, name: str, cells: pa.Array) -> bool:
    """Say whether a column is an unnamed index, or the empty column after a trailing delimiter."""
    if not is_unnamed(name):
        return False
    if position == 0 or name:  # a name such as "Unnamed: 0" is what pandas calls an index
        return True
    return not to_numpy(pc.binary_length(as_text(cells))).any()


def _refuse_mistakes(
    tables: Sequence[_AliasTable], spellings: pa.Array, *, root: Ints, in_data: Bools, exact: bool
) -> None:
    """Stop at a line that was meant to merge identities and would silently fail to."""
    size = len(spellings)
    is_identity = in_data.copy()
    for table in tables:
        is_identity |= mark(table.left, size) | mark(table.right, size)

    problems = {_DAMAGED: mark(spelling.damaged(spellings), size)}
    appearance = None if exact else spelling.appearances(spellings)
    if appearance is not None:
        problems[_LOOKALIKE] = _looks_like_another(appearance, root=root, is_identity=is_identity) & ~in_data
        resembles_data = mark(appearance[in_data], size)[appearance]
        is_word = to_numpy(pc.binary_length(spellings)) > 1  # headings such as a,b may resemble identities by chance
        is_identity |= resembles_data & is_word

    for table in tables:
        if gather(is_identity, table.headings, none=False).any():
            raise AuditError(
                f"{table.file.path}: its header holds an identity", "Add a header line, such as account,person."
            )
        for problem, has_problem in problems.items():
            _refuse_values(table, problem, has_problem)


def _looks_like_another(appearance: Ints, *, root: Ints, is_identity: Bools) -> Bools:
    """Flag the spellings whose appearance is shared by identities that the tables do not merge."""
    one_owner = np.full(len(root), NO_CODE, np.int32)
    one_owner[appearance[is_identity]] = root[is_identity]
    is_other_owner = is_identity & (one_owner[appearance] != root)
    is_contested = mark(appearance[is_other_owner], len(root))
    return is_contested[appearance]


def _refuse_values(table: _AliasTable, problem: str, has_problem: Bools) -> None:
    """Stop at the first line of a table that holds a flagged spelling."""
    is_bad_row = gather(has_problem, table.left, none=False) | gather(has_problem, table.right, none=False)
    if not is_bad_row.any():
        return
    row = int(is_bad_row.argmax())
    line = table.file.line(row) or row + 1
    raise AuditError(
        f"{table.file.path}:{line}: a value on this line {problem}",
        "Spell it as the data does, or add --exact if look-alike ids really are different.",
    )


def _first_in_text_order(values: pa.Array, identities: Ints) -> Ints:
    """For each value, give the position of the one that sorts first in its identity, whatever the order of the rows."""
    in_text_order = to_numpy(pc.sort_indices(values)).astype(np.int64)
    distinct_identities, first_places = np.unique(identities[in_text_order], return_index=True)
    firsts: Ints = in_text_order[first_places]
    return firsts[np.searchsorted(distinct_identities, identities)]


def _is_idle(table: _AliasTable, *, root: Ints, has_merged: Bools) -> bool:
    """Say whether no line of a table belongs to an identity in which values of the data were merged."""
    links_two_values = (table.right >= 0) & (table.left != table.right)
    identities = gather(root, table.left[links_two_values])
    return not gather(has_merged, identities, none=False).any()
