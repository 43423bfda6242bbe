"""Give each row its label, its prediction or another value, from all of its lines in all of the tables."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column, Ints
from groupaudit.arrays.bridge import TEXT, literal, offsets_of, one_array, take, to_arrow, to_numpy
from groupaudit.arrays.counting import distinct, scatter
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.lists import is_list
from groupaudit.arrays.text import booleans_as_digits, end_bytes
from groupaudit.build.layout import Layout
from groupaudit.build.rows import Rows
from groupaudit.build.store import ColumnStore, Namespace
from groupaudit.columns import spelling
from groupaudit.columns.coding import Codes, encode_arrays
from groupaudit.model.attribute import Attribute
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset


class _Cells(NamedTuple):
    """The cells of a column that one or more tables have."""

    of_lines: list[Ints]
    """For each table, the code of the cell on each line, or -1."""
    contents: Edges
    common_length: int | None = None


def read_attribute(name: str, namespace: Namespace, rows: Rows) -> Attribute:
    """Read a column from the tables that have it. A blank line says nothing, and the other lines must agree."""
    holds_lists = any(is_list(piece.type) for piece in _pieces(namespace, rows))
    coded, spellings = _with_booleans_as_digits(rows.store.codes(namespace._replace(lists=holds_lists)).whole())
    if holds_lists:
        cells = _sets(coded, _pieces(namespace, rows))
    else:
        own_value = Edges.one_each(np.arange(len(coded.values), dtype=np.int32))
        cells = _Cells([column.target for column in coded.columns], own_value)

    given = [
        rows.through(stack, Edges.one_each(codes))
        for stack, codes in zip(namespace.stacks, cells.of_lines, strict=True)
    ]
    cell, disputed = _agreed(given)
    return Attribute(name, cell, cells.contents, coded.values, spellings, holds_lists, cells.common_length, disputed)


def _pieces(namespace: Namespace, rows: Rows) -> Iterator[Column]:
    """Read the cells as the files have them, a piece at a time."""
    for column in namespace.columns:
        for read in rows.store.pieces(column):
            yield read()


def _with_booleans_as_digits(coded: Codes) -> tuple[Codes, pa.Array]:
    """Make true and 1 one value, and false and 0, so that two tables do not disagree over a spelling.

    Also give one of the spellings of each value.
    """
    values = coded.values.cast(TEXT)
    _, last_bytes = end_bytes(values)
    if not np.isin(last_bytes, list(b"eE")).any():  # so none is true or false
        return coded._replace(values=values), values
    merged = encode_arrays(booleans_as_digits(values))
    new_codes = merged.columns[0].target
    spelling = np.maximum(
        scatter(new_codes, len(merged.values), np.arange(len(values))), 0
    )  # no row has the empty text
    return Codes([column.recoded(new_codes) for column in coded.columns], merged.values), take(values, spelling)


def _sets(coded: Codes, pieces: Iterable[Column]) -> _Cells:
    """Number the distinct sets of values. An empty list is a set, and a null or a blank cell is not."""
    tables = [Edges.union([column]).known() for column in coded.columns]
    lengths = np.concatenate([table.degree() for table in tables])
    members = np.concatenate([table.target for table in tables])
    as_lists = pa.LargeListArray.from_arrays(to_arrow(offsets_of(lengths)), to_arrow(members).cast(TEXT))
    codes, is_first = factorize([pc.binary_join(as_lists, literal(","))])

    is_a_list = np.concatenate([to_numpy(one_array(piece).is_valid()) & is_list(piece.type) for piece in pieces])
    codes = np.where(is_a_list | (lengths > 0), codes, -1)
    lines_to_members = Edges(len(lengths), members, np.repeat(np.arange(len(lengths)), lengths))
    table_ends = np.cumsum([table.size for table in tables])
    return _Cells(
        of_lines=np.split(codes, table_ends[:-1]),
        contents=lines_to_members.pick(np.flatnonzero(is_first)),
        common_length=_common_length(coded),
    )


def _common_length(coded: Codes) -> int | None:
    lengths = np.concatenate([column.degree() for column in coded.columns])
    found = distinct(lengths[lengths > 0])
    return int(found[0]) if len(found) == 1 else None


def _agreed(given: Sequence[Edges]) -> tuple[Ints, Ints]:
    """Give each row the cell that all of its lines agree on, and list the rows whose lines do not."""
    cell = given[0].first()
    for edges in given[1:]:
        cell = np.where(cell >= 0, cell, edges.first())
    is_disputed = np.zeros(len(cell), bool)
    for edges in given:
        is_disputed |= edges.touching((edges.target >= 0) & (edges.target != edges.carry(cell)))
    return np.where(is_disputed, -1, cell), np.flatnonzero(is_disputed)


def read_column(name: str, store: ColumnStore, layout: Layout, data: Dataset) -> CodedColumn:
    """Lead each row to its values in a column that the audit does not use."""
    namespace = store.everywhere(name, lists=True)
    coded = store.codes(namespace).whole()
    known = np.arange(len(coded.values), dtype=np.int32)
    known[spelling.missing(coded.values, layout.spec.policy.na)] = -1
    relations = [
        data.lines(stack).then(edges.recoded(known))
        for stack, edges in zip(namespace.stacks, coded.columns, strict=True)
    ]
    return CodedColumn(name, Edges.merged(relations), len(coded.values), coded.values)
