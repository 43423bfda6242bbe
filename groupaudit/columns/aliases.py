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

from groupaudit.arrays import NO_CODE, Bools, Ints, TextArray
from groupaudit.arrays.bridge import TEXT, take, texts, to_numpy
from groupaudit.arrays.counting import codes_up_to, gather, mark, scatter
from groupaudit.arrays.graph import components
from groupaudit.arrays.text import as_text, byte_lengths, is_filled
from groupaudit.columns import spelling
from groupaudit.columns.coding import encode_arrays
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.names import is_unnamed
from groupaudit.spec.options import Settings

_ALIAS_COLUMNS = 2


class _AliasTable(NamedTuple):
    """An alias table in codes that it shares with the data. A missing value is -1."""

    file: Table
    headings: Ints
    pairs: Ints
    """A row of two codes for each line."""


def merge(values: pa.Array, in_rows: Ints, tables: Sequence[Table], settings: Settings) -> tuple[Ints, list[str]]:
    """For each value, give the position of the one that stands for its identity. Also list the idle tables' paths.

    `in_rows` has the positions of the values that rows have. A table is idle if it merges none of those.
    """
    used = mark(in_rows, len(values))
    values = values.cast(TEXT)
    coded = encode_arrays(values, *map(_cells_of, tables))
    spellings = coded.values
    size = coded.size
    value_codes, *cells_of_tables = (column.target for column in coded.columns)
    is_missing = mark(spelling.missing(spellings, settings.na), size)
    alias_tables = []
    for table, cells in zip(tables, cells_of_tables, strict=True):
        lines = np.where(gather(is_missing, cells), NO_CODE, cells).reshape(_ALIAS_COLUMNS, -1).T
        alias_tables.append(_AliasTable(table, headings=lines[0], pairs=lines[1:]))
    root = components(size, [tuple(table.pairs.T) for table in alias_tables])
    _refuse_mistakes(alias_tables, spellings, root=root, in_data=mark(value_codes[used], size), exact=settings.exact)

    # The value that sorts first stands for its identity, whatever the order of the rows.
    present = np.flatnonzero(used & (value_codes >= 0))
    present = present[to_numpy(pc.sort_indices(take(values, present)))]
    identities = root[value_codes[present]]
    _, first_of_identity, identity_of = np.unique(identities, return_index=True, return_inverse=True)
    standing = codes_up_to(len(values))
    standing[present] = present[first_of_identity[identity_of]]

    has_merged = mark(identities[standing[present] != present], size)[root]
    return standing, [table.file.path for table in alias_tables if _is_idle(table, has_merged)]


def _cells_of(table: Table) -> TextArray:
    """Give as text the heading and the cells of a table's first column, and then those of its second."""
    columns = table.as_read()
    if len(columns) > _ALIAS_COLUMNS:
        columns = [column for position, column in enumerate(columns) if not _is_padding(position, *column)]
    are_plain = all(len(cells) and not pa.types.is_nested(cells.type) for _, cells in columns)
    if len(columns) != _ALIAS_COLUMNS or not are_plain:
        raise AuditError(
            f"{table.path} has {len(columns)} columns, and an alias table has two, with a header, rows and no lists",
            "Give it a line for each pair of values that are one identity, and nothing else.",
        )
    return pa.concat_arrays([text for name, cells in columns for text in (texts([name]), as_text(cells))])


def _is_padding(position: int, name: str, cells: pa.Array) -> bool:
    """Say whether a column is an unnamed index, or the empty column after a trailing delimiter."""
    is_index = position == 0 or name != ""  # A name such as "Unnamed: 0" is what pandas calls an index.
    return is_unnamed(name) and (is_index or not is_filled(as_text(cells)).any())


def _refuse_mistakes(
    tables: Sequence[_AliasTable], spellings: TextArray, *, root: Ints, in_data: Bools, exact: bool
) -> None:
    """Stop at a line that was meant to merge identities and would silently fail to."""
    size = len(spellings)
    is_identity = in_data | mark(np.concatenate([table.pairs.ravel() for table in tables]), size)
    problems = {"is damaged (a spreadsheet number or a saved Python value)": mark(spelling.damaged(spellings), size)}
    appearance = None if exact else spelling.appearances(spellings)
    if appearance is not None:
        # An appearance is contested if identities have it that the tables do not merge.
        one_owner = scatter(appearance[is_identity], size, root[is_identity])
        is_other_owner = is_identity & (one_owner[appearance] != root)
        is_contested = mark(appearance[is_other_owner], size)
        problems["only looks like another identity"] = is_contested[appearance] & ~in_data
        resembles_data = mark(appearance[in_data], size)[appearance]
        is_word = byte_lengths(spellings) > 1  # headings such as a,b may resemble identities by chance
        is_identity |= resembles_data & is_word

    for file, headings, pairs in tables:
        if gather(is_identity, headings, none=False).any():
            raise AuditError(f"{file.path}: its header holds an identity", "Add a header line, such as account,person.")
        for problem, has_problem in problems.items():
            is_bad_cell = gather(has_problem, pairs.ravel(), none=False)
            if is_bad_cell.any():
                row = int(is_bad_cell.argmax()) // _ALIAS_COLUMNS
                raise AuditError(
                    f"{file.path}:{file.line(row) or row + 1}: a value on this line {problem}",
                    "Spell it as the data does, or add --exact if look-alike ids really are different.",
                )


def _is_idle(table: _AliasTable, has_merged: Bools) -> bool:
    """Say whether no line of a table belongs to an identity in which values of the data were merged."""
    left, right = table.pairs.T
    links_two_values = (right >= 0) & (left != right)
    return not gather(has_merged, left[links_two_values], none=False).any()
