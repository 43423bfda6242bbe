"""The shapes that JSON takes: lines, records, ids, sides, folds and COCO."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import numpy as np

from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.json_values import column_of, table_of
from groupaudit.formats.table import MemoryTable, ReadOptions, Table
from groupaudit.infer.vocabulary import SIDE_WORDS, side_words
from groupaudit.model.names import column_name

MAX_DEPTH = 100
_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class MalformedJSON(AuditError):
    """The file is not JSON, though it may be something else."""


def read_json(source: FileContent, hints: ReadOptions, *, one_a_line: bool) -> list[Table]:
    path, data = source.path, source.text()
    too_deep = AuditError(f"{path} is nested deeper than the limit of {MAX_DEPTH} levels")
    if _depth(data) > MAX_DEPTH and _depth(_STRING.sub(b"", data)) > MAX_DEPTH:
        raise too_deep
    if data.isspace():
        raise MalformedJSON(f"{path} is empty")
    text = data.decode()
    del data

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
        return _read_lines(path, text.split("\n"), decode, hints)
    except RecursionError:
        raise too_deep from None


def _depth(data: bytes) -> int:
    """How deep the brackets go, those in strings included."""
    brackets = np.frombuffer(data.translate(None, _NOT_BRACKETS), np.int8)
    return int(
        np.cumsum(np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1)), dtype=np.int32).max(initial=0)
    )


def _read_lines(path: str, lines: list[str], decode: Callable[[str], Any], hints: ReadOptions) -> list[Table]:
    numbers = np.flatnonzero(np.fromiter(map(len, map(str.strip, lines)), np.int64, len(lines))) + 1
    items = []
    with suppress(json.JSONDecodeError):  # one call is much faster, and holds each key once
        items = decode(f"[{','.join(filter(str.strip, lines))}]")
    try:
        items = items if len(items) == len(numbers) else list(map(decode, filter(str.strip, lines)))
    except json.JSONDecodeError as error:
        raise MalformedJSON(f"{path}:{lines.index(error.doc) + 1}: this is not valid JSON: {error.msg}") from None
    if all(map(_has_sides, items)) and not any(map(hints.knows, items[0])):
        return list(_tables(path, items, hints))
    table = table_of(path, "JSON lines", items, hints)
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


def _has_more_rows(document: dict[str, Any], name: str, rows: list[Any]) -> bool:
    """Is there another list like `rows` inside: one of the same name, or of records with a field in common?"""
    fields = rows[0].keys() if rows and type(rows[0]) is dict else set[str]()
    return any(
        _has_more_rows(value, name, rows)
        if type(value) is dict
        else type(value) is list
        and value is not rows
        and any(key == name or (type(first) is dict and not fields.isdisjoint(first)) for first in value[:1])
        for key, value in document.items()
    )


def _is_one_record(document: dict[str, Any], hints: ReadOptions) -> bool:
    """A file of JSON lines may have only one."""
    plain = [key for key, value in document.items() if type(value) is str]
    if list not in map(type, document.values()):
        return any(map(hints.knows, plain))
    return any(column_name(key) in hints.expected for key in plain)


def _tables(path: str, document: Any, hints: ReadOptions) -> Iterator[Table]:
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
    elif _is_one_record(named, hints):
        yield table_of(path, "JSON lines", [document], hints)
    elif len(lists) == 1 and not _hides_sides(document) and not _has_more_rows(named, *next(iter(lists.items()))):
        yield table_of(path, "JSON array", next(iter(lists.values())), hints)
    elif len(lists) == len(document) and len(sizes := set(map(len, lists.values()))) == 1:
        yield MemoryTable(path, "JSON columns", sizes.pop(), [(key, column_of(cells)) for key, cells in lists.items()])
    else:
        raise AuditError(
            f"{path} is JSON in a shape that cannot be read as rows",
            'Save it as an array of records, or as {"train": [..], "test": [..]}.',
        )


def _sides(path: str, shape: str, split: str, sides: dict[str, Any], hints: ReadOptions) -> Iterator[Table]:
    for name, items in sides.items():
        if _hides_sides(items) or (type(items) is dict and items and side_words(name)):
            raise AuditError(
                f"{path}: an entry beside its sides holds more rows, nested in a way that cannot be read",
                "Make each side one flat list.",
                quoted=repr(name),
            )
        if type(items) is str and items and column_name(name) in SIDE_WORDS:
            raise AuditError(f"{path}: its side {name!r} is one value, not a list", "Put that value in a list.")
        if type(items) is list:
            table = table_of(path, shape, items, hints)
            table.side, table.split = name, split
            yield table
