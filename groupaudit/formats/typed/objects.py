"""What Python callers pass: DataFrames, Arrow tables, data sets, dicts of columns and sequences of ids."""

import sys
from itertools import chain, starmap
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Column
from groupaudit.errors import AuditError
from groupaudit.formats.table import NamedColumns, ReadOptions, Table, headerless
from groupaudit.formats.typed.arrow_tables import ArrowTable, has_labels, unnamed_level
from groupaudit.formats.typed.numpy_arrays import read_array
from groupaudit.formats.typed.python_values import NOT_CONVERTIBLE, SEQUENCES, Values, audited_column, saved_column
from groupaudit.model.names import without_repeats

if TYPE_CHECKING:
    from pandas import DataFrame


_SHAPE = "in memory"
_SAMPLE_ROWS = 100
"""How many rows are looked at for the fields of records."""
_DATA_SETS = [("datasets", "Dataset"), ("datasets", "IterableDataset"), ("pyarrow.dataset", "Dataset")]

_Labelled = list[tuple[object, Values]]
"""Columns in order, each after its label."""


def read_object(data: Any, options: ReadOptions, name: str) -> Table:
    """Return the one table that an object is. `name` stands for it in reports."""
    if is_data_set(data):
        return _read_data_set(data, options, name)
    if are_records(data):
        data = {label: [record.get(label) for record in data] for label in without_repeats(chain.from_iterable(data))}
    if isinstance(data, dict):
        return _read_dict(data, options, name)
    if isinstance(data, np.ndarray) and (data.dtype != object or data.ndim != 1):
        return read_array(name, data, options)
    if is_sequence(data):
        table = headerless(name, _SHAPE, [audited_column(data)], options, saved=lambda: [saved_column(data)])
    elif hasattr(data, "iloc"):
        table = _FrameTable(name, data, options)
    else:
        arrow = _as_arrow(data, name)
        return ArrowTable(name, _SHAPE, arrow.schema, len(arrow), arrow.column, options)
    table.has_row_labels = has_labels(data)
    return table


def is_sequence(data: object) -> bool:
    return isinstance(data, (*SEQUENCES, Column)) or len(getattr(data, "shape", ())) == 1


def are_records(data: object) -> bool:
    return isinstance(data, list | tuple) and bool(data) and all(isinstance(row, dict) for row in data)


def is_data_set(data: object) -> bool:
    """Tell whether this stands for a table on disk, as a Hugging Face `Dataset` and a `pyarrow.dataset` do."""
    # A library that is not imported yet has made no object.
    return any(isinstance(data, getattr(sys.modules.get(module), name, ())) for module, name in _DATA_SETS)


def _read_data_set(data: Any, options: ReadOptions, name: str) -> Table:
    """Return a table that reads only the columns in use."""

    def read(position: int) -> Column:
        return data.to_table(columns=[data.schema.names[position]])[0]

    if hasattr(data, "to_table"):
        return ArrowTable(name, "Arrow dataset", data.schema, data.count_rows(), read, options)
    if not hasattr(data, "__len__"):
        raise AuditError(f"{name} is a streaming Dataset", "Load it without streaming=True.")
    table = ArrowTable(name, "Hugging Face Dataset", data.data.schema, len(data), data.data.column, options)
    # A filtered or shuffled Dataset keeps all its rows. The public way to those that count is hundreds of times slower.
    if data._indices is not None:
        table.chosen = data._indices.column(0)
    return table


def _read_dict(data: dict[object, Values], options: ReadOptions, name: str) -> Table:
    if not all(map(is_sequence, data.values())) or len(set(map(len, data.values()))) > 1:
        raise AuditError(f"{name} is a dict, but not of columns, all of one length", "Pass a list for each column.")
    table = _ValuesTable(name, list(data.items()), options)
    table.has_row_labels = any(map(has_labels, data.values()))
    return table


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


class _ValuesTable(ArrowTable):
    """Columns of Python's, NumPy's or pandas' values, which are converted only when they are asked for."""

    def __init__(self, name: str, columns: _Labelled, options: ReadOptions) -> None:
        if not columns:
            raise AuditError(f"{name} has no columns")
        self._saved = columns
        _, values = zip(*columns, strict=True)
        schema = pa.schema(starmap(_sampled_field, columns))
        super().__init__(name, _SHAPE, schema, len(values[0]), lambda column: audited_column(values[column]), options)

    def saved_schema(self) -> pa.Schema | None:
        return None

    def _whole(self) -> NamedColumns:
        return [(_heading(label), saved_column(values)) for label, values in self._saved]


class _FrameTable(_ValuesTable):
    """A level of the index is a column if it has a name of its own. Any other is only carried over when written."""

    def __init__(self, name: str, frame: "DataFrame", options: ReadOptions) -> None:
        named_levels = []
        saved_levels = []
        for level, label in enumerate(frame.index.names):
            labels = frame.index.get_level_values(level)
            if label not in (None, *frame.columns):
                named_levels.append((label, labels))
                saved_levels.append((label, labels))
            elif has_labels(frame):
                saved_levels.append((unnamed_level(level), labels))
        super().__init__(name, [*named_levels, *frame.items()], options)
        self._saved = [*saved_levels, *frame.items()]
        self._frame = frame

    def saved_schema(self) -> pa.Schema | None:
        frame = self._frame
        schema = _schema_of(frame)
        if schema is not None:
            return schema
        # A column that Arrow cannot take as it is must not cost the others their types, nor the frame its index.
        has_a_type = [_schema_of(frame.iloc[:, [position]]) is not None for position in range(len(frame.columns))]
        return _schema_of(frame.iloc[:, has_a_type])


def _schema_of(frame: "DataFrame") -> pa.Schema | None:
    try:
        return pa.Schema.from_pandas(frame)
    except NOT_CONVERTIBLE:
        return None  # A column has mixed types, or two have one name.


def _heading(label: object) -> str:
    """Spell a column's label. The parts of a label with several levels are joined by dots."""
    if isinstance(label, tuple):
        return ".".join(filter(None, map(str, label)))
    return str(label)


def _sampled_field(label: object, values: Values) -> pa.Field:
    by_position: Values = getattr(values, "iloc", values)
    return pa.field(_heading(label), audited_column(by_position[:_SAMPLE_ROWS]).type)
