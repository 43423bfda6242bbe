"""Lists of parsed JSON values to tables."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.json_cells import FieldPath, column_of, field_column, field_paths, values_at
from groupaudit.formats.json_parsing import Json, Record
from groupaudit.formats.json_types import typed_column
from groupaudit.formats.table import Columns, MemoryTable, ReadOptions, Table, headerless

SAMPLED_RECORDS = 1000
"""How many keys or records are looked at to tell how a table is laid out."""


def table_of_records(path: str, shape: str, records: list[Record]) -> Table:
    """Make a table with a column for each field that any record has."""

    def read(field: FieldPath) -> Column:
        return field_column(values_at(records, field[0]), field[1:])

    def saved() -> Columns:
        return [(key, typed_column(path, values_at(records, key))) for key, *inner_keys in fields if not inner_keys]

    fields = list(field_paths(records))
    columns = [(".".join(field), partial(read, field)) for field in fields]
    return MemoryTable(path, shape, len(records), columns, saved=saved)


def table_of_cells(path: str, shape: str, rows: list[Json], options: ReadOptions) -> Table:
    """Make a table with no header, of rows that are each an id, a flag or an array of cells."""
    kinds = set(map(type, rows))
    by_column: list[Sequence[Json]] = [rows]
    if kinds == {list}:
        if len(set(map(len, rows))) > 1:
            raise AuditError(
                f"{path} holds arrays of different lengths", 'Name sides, as in {"train": [..], "test": [..]}.'
            )
        by_column = list(zip(*rows, strict=True))
    columns = [to_arrow(np.array(rows))] if kinds == {bool} else list(map(column_of, by_column))
    return headerless(path, shape, columns, options, saved=lambda: [typed_column(path, cells) for cells in by_column])


def table_of_columns(path: str, shape: str, rows: int, lists: Record) -> Table:
    """Make a table of named lists, all of one length."""

    def saved() -> Columns:
        return [(name, typed_column(path, values)) for name, values in lists.items()]

    return MemoryTable(path, shape, rows, [(name, column_of(values)) for name, values in lists.items()], saved=saved)
