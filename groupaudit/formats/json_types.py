"""Parsed JSON values as they are written again: in the Arrow type that holds every one of them exactly."""

import json
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT, nullable, texts, to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.json_cells import list_array, nulls_in
from groupaudit.formats.json_parsing import Json, Number, Record

_EXACT_FLOAT_BELOW = 2**53
_CONSTANTS = {"NaN", "Infinity", "-Infinity"}


class _NoExactType(Exception):
    """No one Arrow type holds all of these values as they are."""


def typed_column(path: str, values: Sequence[Json]) -> pa.Array:
    """Keep the values' own type. If they have none, single values become text, and lists and records JSON."""
    try:
        try:
            return _exact(values)
        except _NoExactType:
            if {list, dict}.isdisjoint(map(type, values)):
                return text_column(values)
            return json_column(values)
    except UnicodeEncodeError:
        raise AuditError(
            f"{path} has text with half of a surrogate pair, such as \\ud83d, which no table can hold",
            "Mend or remove that character.",
        ) from None


def text_column(values: Sequence[Json]) -> pa.Array:
    """Keep a string as it is, and spell any other value as JSON does."""
    return _nullable_text([value if value is None or type(value) is str else _spelling(value) for value in values])


def json_column(values: Sequence[Json]) -> pa.Array:
    """Spell each value as JSON, in a column that is marked as such."""
    spellings = _nullable_text([None if value is None else _spelling(value) for value in values])
    return pa.ExtensionArray.from_storage(pa.json_(TEXT), spellings)


def _spelling(value: Json) -> str:
    if type(value) is Number:
        return value.decode()
    if type(value) is dict:
        pairs = [f"{_spelling(key)}: {_spelling(inner)}" for key, inner in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if type(value) is list:
        return "[" + ", ".join(map(_spelling, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _nullable_text(values: Sequence[str | None]) -> pa.Array:
    if all(value is None for value in values):
        return pa.nulls(len(values), TEXT)
    return _exact(values)


def _exact(values: Sequence[Json]) -> pa.Array:
    nulls = nulls_in(values)
    if nulls.all():
        return pa.nulls(len(values))
    if not nulls.any():
        return _exact_without_nulls(values)
    present = _exact_without_nulls(list(compress(values, ~nulls)))
    return present.take(nullable(np.where(nulls, -1, np.cumsum(~nulls) - 1)))


def _exact_without_nulls(values: Sequence[Json]) -> pa.Array:
    kinds = set(map(type, values))
    if kinds == {str}:
        "".join(values).encode()  # This raises on a lone surrogate, which `texts` would escape.
        return texts(values)
    if kinds == {bool}:
        return to_arrow(np.array(values, bool))
    if kinds == {Number}:
        return _numbers(list(map(Number.decode, values)))
    if kinds == {list}:
        return list_array(values, _exact(list(chain.from_iterable(values))), nulls=nulls_in(values))
    if kinds == {dict}:
        return _records(values)
    raise _NoExactType


def _records(records: Sequence[Record]) -> pa.Array:
    """A struct has the same fields in every row, and Parquet needs it to have one at least."""
    keys = records[0].keys()
    if not keys or any(record.keys() != keys for record in records):
        raise _NoExactType
    fields = [_exact([record[key] for record in records]) for key in keys]
    return pa.StructArray.from_arrays(fields, list(keys))


def _numbers(spellings: list[str]) -> pa.Array:
    text = texts(spellings)
    try:
        integers = text.cast(pa.int64())
        if pc.all(pc.equal(integers.cast(TEXT), text)).as_py():
            return integers
    except pa.ArrowInvalid:
        pass  # One has a fraction, or is too long.
    if not all(map(_is_plain_float, set(spellings))):
        raise _NoExactType
    return to_arrow(np.array(spellings, np.float64))


def _is_plain_float(spelling: str) -> bool:
    """Tell whether a float says all that this spelling does. `1.10` may be an id, and a long number is rounded."""
    number = float(spelling)
    if spelling in _CONSTANTS or repr(number) == spelling:
        return True
    if number.is_integer():
        return abs(number) < _EXACT_FLOAT_BELOW and str(int(number)) == spelling
    # Writers differ on when a small number takes an exponent.
    return spelling in (np.format_float_positional(number), np.format_float_scientific(number, trim="-", exp_digits=1))
