"""Lists of parsed JSON values to tables."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.errors import AuditError
from groupaudit.formats.json_cells import column_of
from groupaudit.formats.json_fields import field_column, field_paths, values_at
from groupaudit.formats.json_parsing import Json, Record
from groupaudit.formats.json_records import inner_rows
from groupaudit.formats.table import Columns, MemoryTable, ReadOptions, Table, headerless, id_list, marked_positions


def table_of_rows(path: str, shape: str, rows: list[Json], options: ReadOptions, *, lines: Ints | None = None) -> Table:
    """Make a table of records, of bare ids, or of arrays of cells. `lines` gives the line of each."""
    kinds = set(map(type, rows))
    if kinds == {bool} and options.wants_positions:
        return marked_positions(path, shape, np.array(rows), options)
    if kinds == {list}:
        table = _table_of_arrays(path, shape, rows, options)
    elif dict not in kinds:
        table = id_list(path, shape, column_of(rows), options, saved=partial(_saved_column, path, rows))
    else:
        if kinds != {dict}:
            rows = [row if type(row) is dict else {options.id_column: row} for row in rows]
        inner = inner_rows(rows, options)
        if inner is not None:
            rows = inner.records
            shape += ", a row for each inner record"
            lines = None if lines is None else np.repeat(lines, inner.counts)
        table = _table_of_records(path, shape, rows)
    table.lines = lines
    return table


def table_of_columns(path: str, shape: str, columns: dict[str, list[Json]]) -> Table:
    """Make a table of named lists, all of one length."""

    def saved() -> Columns:
        return [(name, _saved_column(path, values)) for name, values in columns.items()]

    rows = len(next(iter(columns.values())))
    return MemoryTable(path, shape, rows, [(name, column_of(values)) for name, values in columns.items()], saved=saved)


def _table_of_arrays(path: str, shape: str, rows: list[list[Json]], options: ReadOptions) -> Table:
    if len(set(map(len, rows))) > 1:
        raise AuditError(
            f"{path} holds arrays of different lengths", 'Name sides, as in {"train": [..], "test": [..]}.'
        )
    values_by_column = list(zip(*rows, strict=True))
    columns = [column_of(values) for values in values_by_column]
    saved = [partial(_saved_column, path, values) for values in values_by_column]
    return headerless(path, shape, columns, options, saved)


def _table_of_records(path: str, shape: str, records: list[Record]) -> Table:
    fields = list(field_paths(records))

    def saved() -> Columns:
        keys = [key for key, *inner_keys in fields if not inner_keys]
        return [(key, _saved_column(path, values_at(records, key))) for key in keys]

    columns = [(".".join(field), partial(field_column, records, field)) for field in fields]
    return MemoryTable(path, shape, len(records), columns, saved=saved)


def _saved_column(path: str, values: Sequence[Json]) -> pa.Array:
    from groupaudit.formats.json_types import typed_column

    return typed_column(path, values)
