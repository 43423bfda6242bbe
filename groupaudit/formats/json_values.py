"""Parsed JSON to columns. Numbers arrive as the text that was written."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa

from groupaudit.arrays.bridge import offsets_of, texts, to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.table import MemoryTable, ReadOptions, Table, headerless, id_list


def table_of(path: str, shape: str, items: list[Any], hints: ReadOptions) -> Table:
    """Records, bare ids, or arrays of cells."""
    kinds = set(map(type, items))
    if kinds == {list}:
        if len(set(map(len, items))) > 1:
            raise AuditError(
                f"{path} holds arrays of different lengths", 'Name sides, as in {"train": [..], "test": [..]}.'
            )
        return headerless(path, shape, [column_of(cells) for cells in zip(*items, strict=True)], hints)
    if dict not in kinds:
        return id_list(path, shape, column_of(items), hints)
    if kinds != {dict}:
        items = [item if type(item) is dict else {hints.id_column: item} for item in items]
    columns = [(".".join(keys), partial(_field, items, keys)) for keys in _fields(items, ())]
    return MemoryTable(path, shape, len(items), columns)


def column_of(values: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, values))
    if list in kinds:
        cells = [_flat(value) if type(value) is list else [] if value is None else [value] for value in values]
        offsets = offsets_of(np.fromiter(map(len, cells), np.int64, len(cells)))
        return pa.LargeListArray.from_arrays(to_arrow(offsets), column_of(list(chain.from_iterable(cells))))
    return texts(values if kinds <= {str} else [_text(value) for value in values])


def _text(value: Any) -> str:
    return value if type(value) is str else "" if value is None else json.dumps(value, ensure_ascii=False)


def _flat(values: list[Any]) -> list[Any]:
    while list in map(type, values):
        values = [item for value in values for item in (value if type(value) is list else [value])]
    return values


def _fields(records: list[dict[str, Any]], prefix: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    inner = defaultdict[str, list[dict[str, Any]]](list)
    if not {dict, list}.isdisjoint(map(type, chain.from_iterable(map(dict.values, records)))):
        for key, value in chain.from_iterable(map(dict.items, records)):
            if type(value) is dict:
                inner[key].append(value)
            elif type(value) is list and dict in map(type, value):
                inner[key] += [item for item in value if type(item) is dict]
    for key in dict.fromkeys(chain.from_iterable(records)):
        yield (*prefix, key)
        if key in inner:
            yield from _fields(inner[key], (*prefix, key))


def _field(records: list[dict[str, Any]], keys: tuple[str, ...]) -> pa.Array:
    values = list(map(dict.get, records, repeat(keys[0])))
    for key in keys[1:]:
        values = list(map(_descend, values, repeat(key)))
    return column_of(values)


def _descend(value: Any, key: str) -> Any:
    if type(value) is list:
        return [_descend(item, key) for item in _flat(value)]
    return value.get(key) if type(value) is dict else None
