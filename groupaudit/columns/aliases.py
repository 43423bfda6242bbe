"""Merge the spellings that an alias table says are one identity.

The mapping is sensitive, so errors point at its lines and never quote them, and only the data's own values leave here.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import TEXT, take, texts, to_numpy
from groupaudit.arrays.counting import gather, mark
from groupaudit.arrays.graph import components
from groupaudit.arrays.text import as_text
from groupaudit.columns import spelling
from groupaudit.columns.coding import encode_arrays
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.names import is_unnamed


def merge(
    values: pa.Array, used: Bools, tables: Sequence[Table], na: Sequence[str], exact: bool
) -> tuple[Ints, list[str]]:
    """For each value, the one that stands for its identity; and the tables that merged nothing."""
    columns = [column for table in tables for column in _columns(table)]
    coded = encode_arrays(values.cast(TEXT), *columns)
    size, own = len(coded.values), coded.columns[0].target
    in_data = mark(own[used], size)
    known = np.arange(size, dtype=np.int32)
    known[spelling.missing(coded.values, na)] = -1
    cells = [gather(known, column.target) for column in coded.columns[1:]]
    links = [(cells[i][1:], cells[i + 1][1:]) for i in range(0, len(cells), 2)]
    root = components(size, links)

    in_use = in_data | mark(np.concatenate([end for link in links for end in link]), size)
    problems = {"is damaged (a spreadsheet number or a saved Python value)": mark(spelling.damaged(coded.values), size)}
    if not exact and (looks := spelling.appearances(coded.values)) is not None:
        owner = np.full(size, -1, np.int32)
        owner[looks[in_use]] = root[in_use]
        contested = mark(looks[in_use & (owner[looks] != root)], size)
        problems["only looks like another identity"] = contested[looks] & ~in_data
        is_word = to_numpy(pc.binary_length(coded.values)) > 1  # headings such as a,b may resemble identities
        in_use = in_use | (mark(looks[in_data], size)[looks] & is_word)
    for number, table in enumerate(tables):
        pair = cells[2 * number : 2 * number + 2]
        if any(column[0] >= 0 and in_use[column[0]] for column in pair):
            raise AuditError(
                f"{table.path}: its header holds an identity", "Add a header line, such as account,person."
            )
        for problem, flags in problems.items():
            if (bad := gather(flags, pair[0][1:], False) | gather(flags, pair[1][1:], False)).any():
                row = int(bad.argmax())
                raise AuditError(
                    f"{table.path}:{table.line(row) or row + 1}: a value on this line {problem}",
                    "Spell it as the data does, or add --exact if look-alike ids really are different.",
                )

    # The first spelling in text order stands for the identity, whatever the order of the rows.
    present = np.flatnonzero(used & (own >= 0))
    present = present[to_numpy(pc.sort_indices(take(values.cast(TEXT), present))).astype(np.int64)]
    groups, first = np.unique(root[own[present]], return_index=True)
    standing = np.arange(len(values), dtype=np.int32)
    standing[present] = present[first][np.searchsorted(groups, root[own[present]])]
    merging = mark(root[own[present[standing[present] != present]]], size)
    idle = [
        table.path
        for table, (a, b) in zip(tables, links, strict=True)
        if not gather(merging, gather(root, a[(b >= 0) & (a != b)]), False).any()
    ]
    return standing, idle


def _columns(table: Table) -> list[pa.Array]:
    """The two columns, each with its heading as the first cell."""
    columns = table.whole()
    if len(columns) > 2:
        columns = [column for position, column in enumerate(columns) if not _is_padding(position, *column)]
    if len(columns) != 2:
        raise AuditError(
            f"{table.path} has {len(columns)} columns, and an alias table has a header and two",
            "Keep only the two whose values are one identity.",
        )
    if not len(columns[0][1]) or any(pa.types.is_nested(cells.type) for _, cells in columns):
        raise AuditError(
            f"{table.path} has no rows, or has lists in its cells", "Give it a line for each pair of values."
        )
    return [pa.concat_arrays([texts([name]), as_text(cells)]) for name, cells in columns]


def _is_padding(position: int, name: str, cells: pa.Array) -> bool:
    """An unnamed index, or the empty column after a trailing delimiter."""
    return is_unnamed(name) and (position == 0 or bool(name) or not to_numpy(pc.binary_length(as_text(cells))).any())
