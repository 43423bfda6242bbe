"""A table with a column for each side, whose cells are ids, or booleans for the ids in its index."""

import re
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Column, TextArray
from groupaudit.arrays.bridge import is_among, texts, to_arrow
from groupaudit.arrays.text import as_text, is_filled
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table, headerless
from groupaudit.infer.words import role_of
from groupaudit.model.names import is_unnamed


class _WideColumn(NamedTuple):
    name: str
    text: TextArray
    """The cells as ids are compared."""
    cells: Column
    """The cells as the table has them."""

    def is_one_of(self, *words: str) -> Bools:
        return is_among(pc.utf8_lower(self.text), texts(words))

    def labels(self, other: "_WideColumn") -> bool:
        """Tell whether it has a label for each id of another, as `train_label` has for `train` or `train_id`."""
        side = re.sub(r"[ _-]ids?$", "", other.name.lower())
        is_named_so = re.fullmatch(rf"{re.escape(side)}[ _-]labels?", self.name.lower())
        return bool(is_named_so) and np.array_equal(is_filled(self.text), is_filled(other.text))


def sides_in_columns(table: Table, options: ReadOptions) -> list[Table]:
    """Give a list of ids for each side, if every named column is named for one. Give any other table as it is."""
    names = [name for name in table.headers if not is_unnamed(name)]
    if not names or table.side is not None or any(map(options.mentions, names)) or not all(map(role_of, names)):
        return [table]
    index, columns = _index_and_columns(table)
    if not columns:  # The side words were fields of records.
        return [table]

    def side_of(name: str, kind: str, ids: _WideColumn, rows: Bools) -> Table:
        chosen = to_arrow(rows)
        side = headerless(
            table.path,
            f"a {kind} a side, {table.shape}",
            [ids.text.filter(chosen)],
            options._replace(columns=()),
            saved=lambda: [ids.cells.filter(chosen)],
        )
        side.side = name
        side.split = str(PurePath(table.path).with_suffix("")) if len(columns) > 1 else ""
        if table.lines is not None:
            side.lines = table.every_line()[rows]
        return side

    are_booleans = all(column.is_one_of("true", "false", "1", "0", "").all() for column in columns)
    # A single row of 0 and 1 is taken for ids.
    is_row_of_ids = table.rows <= 1 and not any(column.is_one_of("true", "false").any() for column in columns)
    if is_row_of_ids or not are_booleans:
        return [side_of(column.name, "column", column, is_filled(column.text)) for column in columns]
    if index is None:
        raise AuditError(f"{table.path} marks sides with booleans but has no ids", "Save it with the ids as its index.")
    marks = [(column.name, column.is_one_of("true", "1")) for column in columns]
    unmarked = ~np.any([rows for _, rows in marks], axis=0)
    if unmarked.any():
        marks.append(("", unmarked))
    return [side_of(name, "boolean column", index, rows) for name, rows in marks]


def _index_and_columns(table: Table) -> tuple[_WideColumn | None, list[_WideColumn]]:
    """Give the unnamed index, and the named columns but for those of labels."""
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
        elif is_filled(column.text).any():
            raise AuditError(f"{table.path} has a column a side, and one with no name", "Name its side, or delete it.")
    return index, [column for column in columns if not any(map(column.labels, columns))]
