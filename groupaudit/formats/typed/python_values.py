"""Sequences of Python, NumPy or pandas values to Arrow columns."""

import json
from collections.abc import Set
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Column
from groupaudit.formats.documents.json_tables import typed_column
from groupaudit.formats.documents.json_values import Json, column_of

Values: TypeAlias = Any
"""A list, an array, a Series, or whatever else holds one column's cells."""

SEQUENCES = (list, tuple, range, Set, np.ndarray)
NOT_CONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)
"""What Arrow raises for values that no one of its types holds."""


def audited_column(values: Values) -> Column:
    """Convert values for an audit. Those of mixed types, such as 7 beside "7", become text."""
    column = _of_one_type(values)
    return column_of(list(map(_as_text, values))) if column is None else column


def saved_column(values: Values) -> Column:
    """Convert values for writing. Those of mixed types are kept as the same values in a JSON file would be."""
    column = _of_one_type(values)
    return typed_column(list(map(_as_saved, values))) if column is None else column


def as_json(value: object) -> Json:
    """Convert a value to what parsing its JSON would give. Raise TypeError if JSON has no such value."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float):
        return json.dumps(value).encode()
    if isinstance(value, SEQUENCES):
        return list(map(as_json, value))
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: as_json(inner) for key, inner in value.items()}
    raise TypeError(f"JSON has no {type(value).__name__}")


def _of_one_type(values: Values) -> Column | None:
    if isinstance(values, Column):
        return values
    try:
        column = pa.array(values, from_pandas=True)
    except NOT_CONVERTIBLE:
        return None
    if pa.types.is_date(column.type) and any(issubclass(kind, datetime) for kind in set(map(type, values))):
        return None  # After a date, Arrow cuts the time off a datetime.
    return column


def _as_saved(value: object) -> Json:
    if isinstance(value, (*SEQUENCES, dict)):
        return as_json(value)
    return value.decode() if isinstance(value, bytes) else _as_text(value)


def _as_text(value: object) -> Json:
    from pandas import isna

    if isinstance(value, SEQUENCES):
        return list(map(_as_text, value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if isna(value) is True else str(value)
