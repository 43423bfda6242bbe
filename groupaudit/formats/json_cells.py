"""Parsed JSON values as an audit reads them: text, or flat lists of text."""

import json
from collections.abc import Sequence
from itertools import chain, repeat
from operator import is_

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Column
from groupaudit.arrays.bridge import offsets_of, texts, to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.json_parsing import Json, Number, decoder_for

_RESPELT_NUMBERS = {b"NaN": "", b"-0": "0"}
"""NaN is a missing value, and integers have only one zero."""


def column_of(values: Sequence[Json]) -> pa.Array:
    """Convert values to text. If any is a list they all become lists, and a null becomes a null list."""
    kinds = set(map(type, values))
    if kinds <= {str}:
        return texts(values)
    if kinds == {Number} and not any(number in values for number in _RESPELT_NUMBERS):
        return texts(list(map(Number.decode, values)))
    if list not in kinds:
        return texts(list(map(cell_text, values)))
    lists = list(map(_as_flat_list, values))
    return list_array(lists, column_of(list(chain.from_iterable(lists))), nulls=nulls_in(values))


def cell_text(value: Json) -> str:
    """Return the text of a value that is not a list. A missing value is empty."""
    if type(value) is str:
        return value
    if type(value) is Number:
        return _RESPELT_NUMBERS.get(value, value.decode())
    if value is None:
        return ""
    return json.dumps(value, ensure_ascii=False, default=cell_text)


def flattened(values: list[Json]) -> list[Json]:
    """Replace the lists inside a list by their elements, at any depth."""
    while list in map(type, values):
        elements = []
        for value in values:
            if type(value) is list:
                elements += value
            else:
                elements.append(value)
        values = elements
    return values


def nulls_in(values: Sequence[Json]) -> Bools:
    return np.fromiter(map(is_, values, repeat(None)), bool, len(values))


def list_array(lists: Sequence[Sequence[Json]], elements: pa.Array, *, nulls: Bools) -> pa.Array:
    """Cut `elements` into lists as long as these."""
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    return pa.LargeListArray.from_arrays(to_arrow(offsets_of(lengths)), elements, mask=to_arrow(nulls))


def values_in(column: Column) -> list[Json]:
    """Parse the cells of a column of Arrow's JSON type."""
    decode = decoder_for("A JSON column").decode
    try:
        return [None if text is None else decode(text) for text in column.to_pylist()]
    except (ValueError, RecursionError):
        raise AuditError("A column is marked as JSON, and holds something else", "Save it as text.") from None


def _as_flat_list(value: Json) -> list[Json]:
    if type(value) is list:
        return flattened(value)
    return [] if value is None else [value]
