"""What Python callers pass: DataFrames, Arrow tables, dicts of columns and sequences of ids."""

from collections.abc import Set
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Column, Piece
from groupaudit.errors import AuditError
from groupaudit.formats.binary import read_array
from groupaudit.formats.columnar import descend, paths_in
from groupaudit.formats.json_values import column_of
from groupaudit.formats.table import MemoryTable, ReadOptions, Table, id_list
from groupaudit.infer.vocabulary import role_of
from groupaudit.model.names import column_name

_SEQUENCES = (list, tuple, range, Set, np.ndarray)


def read_object(data: Any, hints: ReadOptions, name: str) -> list[Table]:
    if isinstance(data, dict) and not all(map(_is_sequence, data.values())):
        raise AuditError(f"{name} is a dict, but not of columns", "Pass records as pandas.DataFrame(records).")
    if isinstance(data, dict) and len(set(map(len, data.values()))) > 1:
        return [_side(str(side), ids, hints, name) for side, ids in data.items()]
    if _is_sequence(data):
        return [_ids(data, hints, name)]
    named = _columns(data, name)
    if not named:
        raise AuditError(f"{name} has no columns")
    columns: list[tuple[str, Piece]] = []
    for label, values in named:
        heading = ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
        for path in paths_in(pa.field(heading, _convert(getattr(values, "iloc", values)[:100]).type)):
            columns.append((".".join(path), partial(_field, values, path[1:])))
    return [MemoryTable(name, "in memory", len(named[0][1]), columns)]


def _is_sequence(data: Any) -> bool:
    return isinstance(data, (*_SEQUENCES, Column)) or len(getattr(data, "shape", ())) == 1


def _side(side: str, ids: Any, hints: ReadOptions, name: str) -> Table:
    if not role_of(side) or column_name(side) in hints.expected:
        raise AuditError(f"{name} needs columns, all of one length")
    table = _ids(ids, hints, name)
    table.side = side
    return table


def _ids(ids: Any, hints: ReadOptions, name: str) -> Table:
    if isinstance(ids, np.ndarray) and (ids.dtype != object or ids.ndim != 1):
        return read_array(name, ids, hints)
    return id_list(name, "in memory", _convert(ids), hints)


def _columns(data: Any, name: str) -> list[tuple[Any, Any]]:
    if hasattr(data, "iloc"):
        levels = [(level, i) for i, level in enumerate(data.index.names) if level not in (None, *data.columns)]
        return [*((level, data.index.get_level_values(i)) for level, i in levels), *data.items()]
    if isinstance(data, dict):
        return list(data.items())
    try:
        table = data if isinstance(data, pa.Table) else pa.table(data)
    except (TypeError, ValueError):
        raise AuditError(f"{name} is a {type(data).__name__}, not a path, DataFrame or Arrow table") from None
    return list(zip(table.column_names, table.columns, strict=True))


def _field(values: Any, path: tuple[str, ...]) -> Column:
    return descend(_convert(values), path)


def _convert(values: Any) -> Column:
    if isinstance(values, Column):
        return values
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):  # mixed types: 7 beside "7"
        column = pa.array(values, from_pandas=True)
        # After a date, Arrow cuts the time off a datetime.
        if not (pa.types.is_date(column.type) and any(issubclass(kind, datetime) for kind in set(map(type, values)))):
            return column
    return column_of(list(map(_plain, values)))


def _plain(value: Any) -> Any:
    from pandas import isna

    if isinstance(value, _SEQUENCES):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if isna(value) is True else str(value)
