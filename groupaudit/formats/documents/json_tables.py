"""Lists of parsed JSON values to tables. A column is written again in the Arrow type that holds it exactly."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, compress
from types import NoneType

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Column, TextArray
from groupaudit.arrays.bridge import TEXT, choose, lists_from, take, texts, to_arrow
from groupaudit.arrays.counting import ranks_among
from groupaudit.arrays.text import is_filled
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_values import (
    FieldPath,
    Json,
    Number,
    Record,
    column_of,
    field_column,
    field_paths,
    lengths_of,
    nulls_in,
    values_at,
)
from groupaudit.formats.table import MemoryTable, NamedColumns, ReadOptions, Table, headerless

SAMPLED_RECORDS = 1000
"""How many keys or records are looked at to tell how a table is laid out."""


class ParsedRecords(MemoryTable):
    """A table with a column for each field that any record has."""

    def __init__(self, path: str, shape: str, records: list[Record]) -> None:
        def read(field: FieldPath) -> Column:
            return field_column(values_at(records, field[0]), field[1:])

        fields = list(field_paths(records))
        super().__init__(path, shape, len(records), [(".".join(field), partial(read, field)) for field in fields])
        self._records = records
        self._keys = [key for key, *inner_keys in fields if not inner_keys]

    def _whole(self) -> NamedColumns:
        return [(key, typed_column(values_at(self._records, key))) for key in self._keys]

    def _spelt_columns(self) -> NamedColumns:
        return [(key, self._spelt(key)) for key in self._keys]

    def _spelt(self, key: str) -> pa.Array:
        """Give the JSON of each record's value, and a null where a record lacks the key."""
        spellings = texts([_spelling(record[key]) if key in record else "" for record in self._records])
        return pa.json_(TEXT).wrap_array(choose(is_filled(spellings), spellings, pa.NA))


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
    return headerless(path, shape, columns, options, saved=lambda: map(typed_column, by_column))


_ENCODER = json.JSONEncoder(ensure_ascii=False)
_EXACT_FLOAT_BELOW = 2**53
_CONSTANTS = {"NaN", "Infinity", "-Infinity"}


class _NoExactType(Exception):
    """No one Arrow type holds all of these values as they are."""


def typed_column(values: Sequence[Json]) -> pa.Array:
    """Keep the values' own type. If they have none, single values become text, and lists and records JSON."""
    with suppress(_NoExactType):
        return _exact(values)
    return text_column(values) if {list, dict}.isdisjoint(map(type, values)) else json_column(values)


def text_column(values: Sequence[Json]) -> TextArray:
    """Keep a string as it is, and spell any other value as JSON does."""
    return _exact([value if value is None or type(value) is str else _spelling(value) for value in values]).cast(TEXT)


def json_column(values: Sequence[Json]) -> pa.Array:
    """Spell each value as JSON, in a column that is marked as such."""
    spellings = text_column([None if value is None else _spelling(value) for value in values])
    return pa.json_(TEXT).wrap_array(spellings)


def _spelling(value: Json) -> str:
    """Write a value as JSON, with each number as it was spelt."""
    if type(value) is Number:
        return value.decode()
    if type(value) is dict:
        pairs = [f"{_spelling(key)}: {_spelling(inner)}" for key, inner in value.items()]
        return f"{{{', '.join(pairs)}}}"
    if type(value) is list:
        return f"[{', '.join(map(_spelling, value))}]"
    return _ENCODER.encode(value)


def _exact(values: Sequence[Json]) -> pa.Array:
    """Convert values of one kind, and any nulls among them."""
    kinds = set(map(type, values))
    if kinds <= {NoneType}:
        return pa.nulls(len(values))
    if NoneType in kinds:
        is_present = ~nulls_in(values)
        present = _exact(list(compress(values, is_present)))
        return take(present, np.where(is_present, ranks_among(is_present), -1))
    if kinds == {str}:
        "".join(values).encode()  # This raises on a lone surrogate, which `texts` would escape.
        return texts(values)
    if kinds == {bool}:
        return to_arrow(np.array(values))
    if kinds == {Number}:
        return _numbers(list(map(Number.decode, values)))
    if kinds == {list}:
        return lists_from(lengths_of(values), _exact(list(chain.from_iterable(values))))
    # A struct has the same fields in every row, and Parquet needs it to have one at least.
    first = values[0]
    if kinds == {dict} and first and all(record.keys() == first.keys() for record in values):
        return pa.StructArray.from_arrays([_exact(values_at(values, key)) for key in first], list(first))
    raise _NoExactType


def _numbers(spellings: list[str]) -> pa.Array:
    """Convert numbers to integers, or else to floats, provided that none is changed."""
    text = texts(spellings)
    with suppress(pa.ArrowInvalid):  # One has a fraction, or is too long.
        integers = text.cast(pa.int64())
        if integers.cast(TEXT) == text:
            return integers
    if not all(map(_is_plain_float, set(spellings))):
        raise _NoExactType
    return to_arrow(np.array(spellings, float))


def _is_plain_float(spelling: str) -> bool:
    """Tell whether a float says all that this spelling does. `1.10` may be an id, and a long number is rounded."""
    number = float(spelling)
    if spelling in _CONSTANTS or repr(number) == spelling:
        return True
    if number.is_integer():
        return abs(number) < _EXACT_FLOAT_BELOW and str(int(number)) == spelling
    # Writers differ on when a small number takes an exponent.
    return spelling in (np.format_float_positional(number), np.format_float_scientific(number, trim="-", exp_digits=1))
