"""A table with a column for each side, whose cells are ids, or booleans for the ids in its index."""

from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.text import as_text
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table, id_list
from groupaudit.infer.vocabulary import role_of
from groupaudit.model.names import column_name, is_unnamed

_TRUE, _FALSE = ["true", "1"], ["false", "0", ""]


def is_wide(table: Table, hints: ReadOptions) -> bool:
    named = [column_name(name) for name in table.headers if not is_unnamed(name)]
    return bool(named) and table.side is None and all(role_of(name) and name not in hints.expected for name in named)


def read_wide(table: Table, hints: ReadOptions) -> list[Table]:
    index, sides = None, list[tuple[str, pa.Array]]()
    for name, column in table.whole():
        if pa.types.is_nested(column.type):
            raise AuditError(f"{table.path} has a column a side, with several values in a cell", "Put one id in each.")
        cells = as_text(column)
        if not is_unnamed(name):
            sides.append((name, cells))
        elif not sides or name.startswith("__index"):  # Parquet keeps the index last
            index = cells
        elif len(text_parts(cells)[1]):
            raise AuditError(f"{table.path} has a column a side, and one with no name", "Name its side, or delete it.")
    if not sides:  # the side words were fields of records
        return [table]
    lowered = [pc.ascii_lower(cells) for _, cells in sides]
    true = [to_numpy(pc.is_in(cells, texts(_TRUE))) for cells in lowered]
    flags = all(to_numpy(pc.is_in(cells, texts(_TRUE + _FALSE))).all() for cells in lowered)
    worded = any(to_numpy(pc.is_in(cells, texts(["true", "false"]))).any() for cells in lowered)
    lines: Ints | None = np.arange(table.rows) + table.lines if isinstance(table.lines, int) else table.lines

    def side(name: str, shape: str, ids: object, rows: Bools) -> Table:
        part = id_list(
            table.path, f"{shape}, {table.shape}", pc.filter(ids, to_arrow(rows)), hints._replace(columns=())
        )
        part.side, part.lines = name, None if lines is None else lines[rows]
        part.split = str(PurePath(table.path).with_suffix("")) if len(sides) > 1 else ""
        return part

    if not (flags and (worded or table.rows > 1)):
        return [side(name, "a column a side", cells, to_numpy(pc.binary_length(cells)) > 0) for name, cells in sides]
    if index is None:
        raise AuditError(f"{table.path} marks sides with booleans but has no ids", "Save it with the ids as its index.")
    parts = [side(name, "a boolean column a side", index, rows) for (name, _), rows in zip(sides, true, strict=True)]
    nowhere = ~np.logical_or.reduce(true)
    return [*parts, side("", "a boolean column a side", index, nowhere)] if nowhere.any() else parts
