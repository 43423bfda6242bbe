"""The fields of parsed JSON records, at any depth."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, repeat

import pyarrow as pa

from groupaudit.formats.json_cells import column_of, flattened
from groupaudit.formats.json_parsing import Json, Record


def field_paths(records: list[Record]) -> Iterator[tuple[str, ...]]:
    """Yield the path of every key that any record has, and of the keys of the records inside."""
    inner_records = _inner_records(records)
    for key in dict.fromkeys(chain.from_iterable(records)):
        yield (key,)
        if key in inner_records:
            for path in field_paths(inner_records[key]):
                yield (key, *path)


def _inner_records(records: list[Record]) -> dict[str, list[Record]]:
    """Gather, for each key, the records that stand under it alone or in a list."""
    inner: dict[str, list[Record]] = defaultdict(list)
    kinds = map(type, chain.from_iterable(map(dict.values, records)))
    if {dict, list}.isdisjoint(kinds):
        return inner
    for key, value in chain.from_iterable(map(dict.items, records)):
        if type(value) is dict:
            inner[key].append(value)
        elif type(value) is list and dict in map(type, value):
            inner[key] += [element for element in value if type(element) is dict]
    return inner


def values_at(records: list[Record], key: str) -> list[Json]:
    return list(map(dict.get, records, repeat(key)))


def field_column(records: list[Record], path: tuple[str, ...]) -> pa.Array:
    """Give the field at the end of a path, as an audit reads it."""
    outermost, *inner_keys = path
    values = values_at(records, outermost)
    for key in inner_keys:
        values = list(map(_descend, values, repeat(key)))
    return column_of(values)


def _descend(value: Json, key: str) -> Json:
    if type(value) is list:
        return [_descend(element, key) for element in flattened(value)]
    return value.get(key) if type(value) is dict else None
