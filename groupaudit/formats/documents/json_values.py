"""JSON text to Python values, and those to the text or flat lists of text that an audit reads.

A number is kept as the bytes that were written, so that `1.10` is not `1.1`.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from operator import is_
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Column, Ints
from groupaudit.arrays.bridge import lists_from, texts, to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.storage.content import FileContent
from groupaudit.model.names import Strings, without_repeats

Json: TypeAlias = Any
"""None, a bool, a str, a Number, or a list or dict of these."""
Record = dict[str, Json]
Number = bytes
"""A number's spelling. Nothing else in JSON is bytes, and no class of our own is as quick to make."""


class MalformedJSON(AuditError):
    """The file is not JSON, though it may be something else."""


def parse_json(source: FileContent, *, is_lines: bool) -> tuple[Json, Ints | None]:
    """Parse a file's one value. If it has a value on each line, give a list of those, and their line numbers."""
    text = source.text().decode()
    if text.isspace():
        raise MalformedJSON(f"{source.path} is empty")
    decode = decoder_for(source.path).decode
    if not is_lines:
        try:
            return decode(text), None
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" or not text.lstrip().startswith("{"):
                raise MalformedJSON(f"{source.path}:{error.lineno}: this is not valid JSON: {error.msg}") from None
    lines = text.split("\n")
    filled = list(filter(str.strip, lines))
    numbers = np.flatnonzero(lengths_of(map(str.strip, lines))) + 1
    with suppress(json.JSONDecodeError):  # One call is much faster, and holds each key once.
        values = decode(f"[{','.join(filled)}]")
        if len(values) == len(filled):
            return values, numbers
    try:
        return list(map(decode, filled)), numbers
    except json.JSONDecodeError as error:
        raise MalformedJSON(
            f"{source.path}:{lines.index(error.doc) + 1}: this is not valid JSON: {error.msg}"
        ) from None


def decoder_for(path: str) -> json.JSONDecoder:
    """Return a decoder that keeps the spelling of numbers, and refuses an object with one key twice."""
    return json.JSONDecoder(
        parse_int=str.encode,
        parse_float=str.encode,
        parse_constant=str.encode,
        object_pairs_hook=partial(record_of, path),
    )


def record_of(path: str, pairs: list[tuple[str, Json]]) -> Record:
    """Make an object of its keys and values, and refuse one with a key twice."""
    record = dict(pairs)
    if len(record) < len(pairs):
        raise AuditError(f"{path}: an object has one key twice, and one value would be lost", "Merge or rename them.")
    return record


FieldPath = Strings
"""The names that lead from a column down to a field of its records."""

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
    lists = list(map(flattened, values))
    return lists_from(lengths_of(lists), column_of(list(chain.from_iterable(lists))), nulls=to_arrow(nulls_in(values)))


def cell_text(value: Json) -> str:
    """Return the text of a value that is not a list. A missing value is empty."""
    if type(value) is str:
        return value
    if type(value) is Number:
        return _RESPELT_NUMBERS.get(value, value.decode())
    if value is None:
        return ""
    return json.dumps(value, ensure_ascii=False, default=cell_text)


def flattened(value: Json) -> list[Json]:
    """Give the elements of a list and of the lists inside it. Any other value is one element, and a null is none."""
    if type(value) is not list:
        return [] if value is None else [value]
    if list not in map(type, value):
        return value
    elements = []
    for element in value:
        elements += flattened(element) if type(element) is list else [element]
    return elements


def nulls_in(values: Sequence[Json]) -> Bools:
    return np.fromiter(map(is_, values, repeat(None)), bool)


def lengths_of(values: Iterable[Sized]) -> Ints:
    return np.fromiter(map(len, values), int)


def values_in(column: Column) -> list[Json]:
    """Parse the cells of a column of Arrow's JSON type."""
    decode = decoder_for("A JSON column").decode
    try:
        return [None if text is None else decode(text) for text in column.to_pylist()]
    except (ValueError, RecursionError):
        raise AuditError("A column is marked as JSON, and holds something else", "Save it as text.") from None


def field_paths(records: list[Record]) -> Iterator[FieldPath]:
    """Yield the path of every key that any record has, and of the keys of the records inside."""
    inner_records = defaultdict(list)
    if not {dict, list}.isdisjoint(map(type, chain.from_iterable(map(dict.values, records)))):
        for key, value in chain.from_iterable(map(dict.items, records)):
            if type(value) is dict:
                inner_records[key].append(value)
            elif type(value) is list and dict in map(type, value):
                inner_records[key] += [element for element in value if type(element) is dict]
    for key in without_repeats(chain.from_iterable(records)):
        yield (key,)
        for path in field_paths(inner_records[key]):
            yield (key, *path)


def values_at(records: Sequence[Record], key: str) -> list[Json]:
    return list(map(dict.get, records, repeat(key)))


def field_column(values: list[Json], path: FieldPath) -> pa.Array:
    """Give a field of the records among some values, as an audit reads it. A list of records gives a list."""
    for key in path:
        values = list(map(_field_of, values, repeat(key)))
    return column_of(values)


def _field_of(value: Json, key: str) -> Json:
    if type(value) is list:
        return [_field_of(element, key) for element in flattened(value)]
    return value.get(key) if type(value) is dict else None
