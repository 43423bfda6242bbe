"""pandas' index, of which an Arrow table may hold nothing but a note in its metadata."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

from groupaudit.arrays.bridge import to_arrow
from groupaudit.formats.table import Columns

PANDAS_METADATA = b"pandas"


def unnamed_level(level: int) -> str:
    """Return the heading under which Arrow saves a level of an index that has no name."""
    return f"__index_level_{level}__"


UNNAMED_INDEX = unnamed_level(0)


def pandas_metadata(schema: pa.Schema) -> dict[str, Any]:
    metadata: dict[str, Any] = json.loads((schema.metadata or {}).get(PANDAS_METADATA, b"{}"))
    return metadata


def range_heading(index: dict[str, Any], schema: pa.Schema) -> str:
    """Return the heading for an evenly spaced index: its own name, unless it has none or a column has the same."""
    name = index.get("name")
    if name is None or str(name) in schema.names:
        return UNNAMED_INDEX
    return str(name)


def has_labels(data: Any) -> bool:
    """Tell whether this is a DataFrame or a Series whose index is not just the row numbers."""
    if not hasattr(data, "iloc"):
        return False

    from pandas import RangeIndex

    return not data.index.equals(RangeIndex(len(data)))


def saved_index(schema: pa.Schema, rows: int) -> tuple[Columns, bool]:
    """Give the index that no column holds, and tell whether the table's index is other than the row numbers.

    Only an evenly spaced index has no column. It is left out if it is the row numbers and has no name.
    """
    levels = pandas_metadata(schema).get("index_columns")
    if not levels or not isinstance(levels[0], dict):
        return [], bool(levels)
    index = levels[0]
    heading = range_heading(index, schema)
    labels = range(index["start"], index["stop"], index["step"])
    are_row_numbers = labels == range(rows)
    if len(labels) != rows or (are_row_numbers and heading == UNNAMED_INDEX):
        return [], not are_row_numbers
    return [(heading, to_arrow(np.arange(labels.start, labels.stop, labels.step)))], not are_row_numbers
