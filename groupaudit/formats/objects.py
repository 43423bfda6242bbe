"""What Python callers pass: DataFrames, Arrow tables, dicts of columns and sequences of ids."""

from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import one_array, to_numpy
from groupaudit.errors import AuditError
from groupaudit.formats.arrow_tables import ArrowTable
from groupaudit.formats.data_sets import read_data_set
from groupaudit.formats.encodings import encodings_in
from groupaudit.formats.nested import FieldPath, descend, paths_in
from groupaudit.formats.numpy_arrays import read_array
from groupaudit.formats.pandas_index import has_labels, unnamed_level
from groupaudit.formats.python_values import SEQUENCES, Values, audited_column, saved_column
from groupaudit.formats.table import Columns, MemoryTable, ReadOptions, Table, id_list, marked_positions

if TYPE_CHECKING:
    from pandas import DataFrame

_SHAPE = "in memory"
_SAMPLE_ROWS = 100
"""How many rows are looked at for the fields of records."""


class _GivenColumn(NamedTuple):
    heading: str
    values: Values
    audited: bool = True
    """False for an index with no name of its own, which is only carried over to a written table."""


def read_object(data: Any, options: ReadOptions, name: str) -> list[Table]:
    """Return the tables in an object. `name` stands for it in reports."""
    data_set = read_data_set(data, options, name)
    if data_set is not None:
        return [data_set]
    if isinstance(data, dict):
        return _read_dict(data, options, name)
    if _is_sequence(data):
        return [_read_sequence(data, options, name)]
    if hasattr(data, "iloc"):
        table = _ObjectTable(name, _frame_columns(data), data)
        table.has_row_labels = has_labels(data)
        return [table]
    arrow = _as_arrow(data, name)
    return [ArrowTable(name, _SHAPE, arrow.schema, arrow.num_rows, arrow.column, options)]


def _as_arrow(data: Any, name: str) -> pa.Table:
    if isinstance(data, pa.Table):
        return data
    if hasattr(data, "get_n_splits"):
        raise AuditError(
            f"{name} is a cross-validator ({type(data).__name__}), not a table",
            "Pass the table as the data, and splits=cv.split(X, y, groups).",
        )
    if hasattr(data, "collect_schema"):  # A Polars query runs once, since its rows may come in another order each time.
        data = data.lazy().collect()
    try:
        return pa.table(data)
    except (TypeError, ValueError):
        raise AuditError(f"{name} is a {type(data).__name__}, not a path, DataFrame or Arrow table") from None


class _ObjectTable(MemoryTable):
    """Columns that are converted only when they are asked for."""

    def __init__(self, name: str, given: list[_GivenColumn], origin: "DataFrame | None" = None) -> None:
        audited = [column for column in given if column.audited]
        sampled = list(map(_sampled_field, audited))
        fields = [
            (".".join(path), partial(_field, column.values, path[1:]))
            for column, field in zip(audited, sampled, strict=True)
            for path in paths_in(field)
        ]
        if not fields:
            raise AuditError(f"{name} has no columns")
        super().__init__(name, _SHAPE, len(given[0].values), fields)
        self.encodings = encodings_in(name, pa.schema(sampled))
        self._given = given
        self._origin = origin

    def saved_schema(self) -> pa.Schema | None:
        if self._origin is None:
            return None
        frame = self._origin
        schema = _schema_of(frame)
        if schema is not None:
            return schema
        # A column that Arrow cannot take as it is must not cost the others their types, nor the frame its index.
        lone_columns = (frame.iloc[:, [position]] for position in range(len(frame.columns)))
        has_a_type = [_schema_of(column) is not None for column in lone_columns]
        return _schema_of(frame.iloc[:, has_a_type])

    def _whole(self) -> Columns:
        return [(column.heading, saved_column(self.path, column.values)) for column in self._given]


def _schema_of(frame: "DataFrame") -> pa.Schema | None:
    try:
        return pa.Schema.from_pandas(frame)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        return None  # A column has mixed types, or two have one name.


def _is_sequence(data: object) -> bool:
    return isinstance(data, (*SEQUENCES, Column)) or len(getattr(data, "shape", ())) == 1


def _read_dict(data: dict[object, Values], options: ReadOptions, name: str) -> list[Table]:
    """Read lists of one length as columns, and as sides lists of several lengths, of records, or a DatasetDict."""
    data_sets = [_read_side_of_data_set(str(side), value, options, name) for side, value in data.items()]
    if data_sets and None not in data_sets:
        return list(filter(None, data_sets))
    if not all(map(_is_sequence, data.values())):
        raise AuditError(f"{name} is a dict, but not of columns", "Pass a list for each column.")
    are_sides = all(options.known.is_side(str(side)) and _are_records(rows) for side, rows in data.items())
    if (data and are_sides) or len(set(map(len, data.values()))) > 1:
        return [_read_side(str(side), ids, options, name) for side, ids in data.items()]
    table = _ObjectTable(name, [_GivenColumn(_heading(label), values) for label, values in data.items()])
    table.has_row_labels = any(map(has_labels, data.values()))
    return [table]


def _read_side_of_data_set(side: str, data: object, options: ReadOptions, name: str) -> Table | None:
    table = read_data_set(data, options, name)
    if table is not None:
        table.side = side
    return table


def _read_side(side: str, ids: Values, options: ReadOptions, name: str) -> Table:
    if not options.known.is_side(side) or options.mentions(side):
        raise AuditError(f"{name} needs columns, all of one length")
    table = _read_sequence(ids, options, name)
    table.side = side
    return table


def _are_records(rows: Values) -> bool:
    return isinstance(rows, list | tuple) and bool(rows) and all(isinstance(row, dict) for row in rows)


def _read_sequence(ids: Values, options: ReadOptions, name: str) -> Table:
    """Read a sequence as a list of ids, or as a table if it holds records."""
    if _are_records(ids):
        labels = dict.fromkeys(chain.from_iterable(ids))
        columns = [_GivenColumn(_heading(label), [record.get(label) for record in ids]) for label in labels]
        return _ObjectTable(name, columns)
    if isinstance(ids, np.ndarray) and (ids.dtype != object or ids.ndim != 1):
        return read_array(name, ids, options)
    column = audited_column(ids)
    if column.type == pa.bool_() and options.wants_positions:
        return marked_positions(name, _SHAPE, to_numpy(one_array(column)), options)
    table = id_list(name, _SHAPE, column, options, saved=partial(saved_column, name, ids))
    table.has_row_labels = has_labels(ids)
    return table


def _frame_columns(frame: "DataFrame") -> list[_GivenColumn]:
    """Return the levels of a DataFrame's index, unless it is only the row numbers, and then its columns."""
    given = []
    for level, label in enumerate(frame.index.names):
        labels = frame.index.get_level_values(level)
        if label not in (None, *frame.columns):
            given.append(_GivenColumn(_heading(label), labels))
        elif has_labels(frame):
            given.append(_GivenColumn(unnamed_level(level), labels, audited=False))
    return given + [_GivenColumn(_heading(label), values) for label, values in frame.items()]


def _heading(label: object) -> str:
    """Spell a column's label. The parts of a label with several levels are joined by dots."""
    if isinstance(label, tuple):
        return ".".join(filter(None, map(str, label)))
    return str(label)


def _sampled_field(column: _GivenColumn) -> pa.Field:
    by_position: Values = getattr(column.values, "iloc", column.values)
    return pa.field(column.heading, audited_column(by_position[:_SAMPLE_ROWS]).type)


def _field(values: Values, path: FieldPath) -> Column:
    return descend(audited_column(values), path)
