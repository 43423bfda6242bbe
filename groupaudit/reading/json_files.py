"""The shapes that JSON takes: lines, records, ids, sides, folds and COCO."""

import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from groupaudit.errors import AuditError
from groupaudit.reading.json_values import column_of, table_of, too_deep
from groupaudit.reading.source import Source
from groupaudit.reading.table import Hints, MemoryTable, Table
from groupaudit.vocabulary import side_words


class MalformedJSON(AuditError):
    """The file is not JSON, though it may be something else."""


def read_json(source: Source, hints: Hints, *, one_a_line: bool) -> list[Table]:
    path, text = source.path, source.text().decode()

    def record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise AuditError(
                f"{path}: an object has one key twice, and one value would be lost", "Merge or rename them."
            )
        return found

    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=_constant, object_pairs_hook=record).decode
    try:
        if not one_a_line:
            try:
                return list(_tables(path, decode(text), hints))
            except json.JSONDecodeError as error:
                if error.msg != "Extra data" or not text.lstrip().startswith("{"):
                    raise MalformedJSON(f"{path}:{error.lineno}: this is not valid JSON: {error.msg}") from None
        lines = text.split("\n")
        numbers = np.flatnonzero(np.fromiter(map(len, map(str.strip, lines)), np.int64, len(lines))) + 1
        try:
            table = table_of(path, "JSON lines", list(map(decode, filter(str.strip, lines))), hints)
        except json.JSONDecodeError as error:
            raise MalformedJSON(f"{path}:{lines.index(error.doc) + 1}: this is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise too_deep(path) from None
    table.lines = numbers
    return [table]


def _constant(name: str) -> str:
    return "" if name == "NaN" else name


def _has_sides(value: Any) -> bool:
    return type(value) is dict and any(type(item) is list and side_words(key) for key, item in value.items())


def _hides_sides(value: Any) -> bool:
    """Is there a list under a side word anywhere inside?"""
    if type(value) is list:
        return bool(value) and _hides_sides(value[0])
    return type(value) is dict and (_has_sides(value) or any(map(_hides_sides, value.values())))


def _tables(path: str, document: Any, hints: Hints) -> Iterator[Table]:
    stem = str(PurePath(path).with_suffix(""))
    if _has_sides(document):
        yield from _sides(path, "JSON sides", stem, document, hints)
        return
    if type(document) is not dict and type(document) is not list:
        raise MalformedJSON(f"{path} holds one JSON value, not a list of rows")
    named: dict[Any, Any] = document if type(document) is dict else dict(enumerate(document[:10_000]))
    lists = {key: value for key, value in named.items() if type(value) is list}
    if named and len(named) == len(document) and all(map(_has_sides, named.values())):
        for name, sides in named.items():
            yield from _sides(path, "JSON folds", f"{stem} {name}", sides, hints)
    elif type(document) is list:
        yield table_of(path, "JSON array", document, hints)
    elif "images" in lists and dict in map(type, lists["images"][:1]):
        yield table_of(path, "COCO images", lists["images"], hints)
    elif len(lists) == 1 and _hides_sides(only := next(iter(lists.values()))):
        yield from _tables(path, only, hints)
    elif len(lists) == 1 and not _hides_sides(document):
        yield table_of(path, "JSON array", next(iter(lists.values())), hints)
    elif len(lists) == len(document) and len(sizes := set(map(len, lists.values()))) == 1:
        yield MemoryTable(path, "JSON columns", sizes.pop(), [(key, column_of(cells)) for key, cells in lists.items()])
    else:
        raise AuditError(
            f"{path} is JSON in a shape that cannot be read as rows",
            'Save it as an array of records, or as {"train": [..], "test": [..]}.',
        )


def _sides(path: str, shape: str, split: str, sides: dict[str, Any], hints: Hints) -> Iterator[Table]:
    for name, items in sides.items():
        if _hides_sides(items) or (type(items) is dict and items and side_words(name)):
            raise AuditError(
                f"{path}: an entry beside its sides holds more rows, nested in a way that cannot be read",
                "Make each side one flat list.",
                quoted=repr(name),
            )
        if type(items) is list:
            table = table_of(path, shape, items, hints)
            table.side, table.split = name, split
            yield table
