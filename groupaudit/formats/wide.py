"""A table with a column for each side, whose cells are ids, or booleans for the ids in its index."""

import re
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Column
from groupaudit.arrays.bridge import texts, to_arrow, to_numpy
from groupaudit.arrays.text import as_text
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table, id_list
from groupaudit.model.names import is_unnamed

_TRUE = ["true", "1"]
_FALSE = ["false", "0", ""]
_BOOLEAN_WORDS = ["true", "false"]
_LABEL_ENDING = re.compile(r"[ _-]labels?$")
_ID_ENDING = re.compile(r"[ _-]ids?$")


class _WideColumn(NamedTuple):
    name: str
    text: pa.Array
    """The cells as ids are compared."""
    cells: Column
    """The cells as the table has them."""

    def filled(self) -> Bools:
        return to_numpy(pc.binary_length(self.text)) > 0

    def is_one_of(self, words: list[str]) -> Bools:
        return to_numpy(pc.is_in(pc.utf8_lower(self.text), texts(words)))


class _Side(NamedTuple):
    name: str
    ids: _WideColumn
    rows: Bools
    """Which of the ids are on this side."""


def is_wide(table: Table, options: ReadOptions) -> bool:
    """Tell whether every named column of a table is named for a side."""
    names = [name for name in table.headers if not is_unnamed(name)]
    if not names or table.side is not None:
        return False
    return all(options.known.is_side(name) and not options.mentions(name) for name in names)


def read_wide(table: Table, options: ReadOptions) -> list[Table]:
    """Return a list of ids for each side of a wide table."""
    index, columns = _index_and_columns(table)
    if not columns:  # The side words were fields of records.
        return [table]
    columns = _without_labels(columns)
    if not _holds_booleans(columns, table.rows):
        shape = "a column a side"
        sides = [_Side(column.name, column, column.filled()) for column in columns]
    elif index is not None:
        shape = "a boolean column a side"
        sides = _marked_sides(index, columns)
    else:
        raise AuditError(f"{table.path} marks sides with booleans but has no ids", "Save it with the ids as its index.")
    split = str(PurePath(table.path).with_suffix("")) if len(columns) > 1 else ""
    return [_id_list(table, side, options, shape=shape, split=split) for side in sides]


def _index_and_columns(table: Table) -> tuple[_WideColumn | None, list[_WideColumn]]:
    index = None
    columns: list[_WideColumn] = []
    for name, cells in table.as_read():
        if pa.types.is_nested(cells.type):
            raise AuditError(f"{table.path} has a column a side, with several values in a cell", "Put one id in each.")
        column = _WideColumn(name, as_text(cells), cells)
        if not is_unnamed(name):
            columns.append(column)
        elif not columns or name.startswith("__index"):  # Parquet keeps the index last.
            index = column
        elif column.filled().any():
            raise AuditError(f"{table.path} has a column a side, and one with no name", "Name its side, or delete it.")
    return index, columns


def _without_labels(columns: list[_WideColumn]) -> list[_WideColumn]:
    """Drop a column that has a label for each id of another, as `train_label` has for `train` or `train_id`."""

    def is_labels(column: _WideColumn) -> bool:
        side, is_named_so = _LABEL_ENDING.subn("", column.name.lower())
        if not is_named_so:
            return False
        of_that_side = [other for other in columns if _ID_ENDING.sub("", other.name.lower()) == side]
        return any(np.array_equal(column.filled(), other.filled()) for other in of_that_side)

    return [column for column in columns if not is_labels(column)]


def _holds_booleans(columns: list[_WideColumn], rows: int) -> bool:
    """A single row of 0 and 1 is taken for ids."""
    if not all(column.is_one_of(_TRUE + _FALSE).all() for column in columns):
        return False
    return rows > 1 or any(column.is_one_of(_BOOLEAN_WORDS).any() for column in columns)


def _marked_sides(index: _WideColumn, columns: list[_WideColumn]) -> list[_Side]:
    """Return the ids that each column marks, and under no name those that none does."""
    sides = [_Side(column.name, index, column.is_one_of(_TRUE)) for column in columns]
    unmarked = ~np.logical_or.reduce([side.rows for side in sides])
    if unmarked.any():
        sides.append(_Side("", index, unmarked))
    return sides


def _id_list(table: Table, side: _Side, options: ReadOptions, *, shape: str, split: str) -> Table:
    chosen = to_arrow(side.rows)
    ids = id_list(
        table.path,
        f"{shape}, {table.shape}",
        side.ids.text.filter(chosen),
        options._replace(columns=()),
        saved=partial(side.ids.cells.filter, chosen),
    )
    ids.side = side.name
    ids.split = split
    if isinstance(table.lines, int):
        ids.lines = np.flatnonzero(side.rows) + table.lines
    elif table.lines is not None:
        ids.lines = table.lines[side.rows]
    return ids
