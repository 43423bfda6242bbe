"""Tell the tables that a Python caller passes from the dicts and lists that hold several."""

import os
from typing import Any

import numpy as np


def as_manifests(data: object) -> object:
    """Turn a dict of tables or paths into a pair for each side. A dict of columns or a list of records is one table."""
    if isinstance(data, list) and data and all(map(_is_record, data)):
        return [data]
    if isinstance(data, dict) and not all(map(_is_column, data.values())):
        return [(str(side), table) for side, table in data.items()]
    return data


def _is_record(value: object) -> bool:
    """Tell a row from a dict of columns: it has a single value in some field."""
    return isinstance(value, dict) and any(map(np.isscalar, value.values()))


def _is_column(value: Any) -> bool:
    if isinstance(value, list | tuple | range):
        return True
    is_table = any(hasattr(value, mark) for mark in ("column_names", "collect_schema", "columns"))
    if is_table or isinstance(value, str | os.PathLike | dict):
        return False
    return np.ndim(value) == 1
