"""JSON text to Python values. A number is kept as the bytes that were written, so that `1.10` is not `1.1`."""

import json
import re
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.threads import strides
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.limits import MAX_DEPTH, MIB

Json: TypeAlias = Any
"""None, a bool, a str, a Number, or a list or dict of these."""
Record = dict[str, Json]
Number = bytes
"""A number's spelling. Nothing else in JSON is bytes, and no class of our own is as quick to make."""

_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_BRACKETS_TO_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
"""As signed bytes, an opening bracket becomes 1 and a closing one -1."""


class MalformedJSON(AuditError):
    """The file is not JSON, though it may be something else."""


def parse_json(source: FileContent, *, is_lines: bool) -> tuple[Json, Ints | None]:
    """Parse a file's one value. If it has a value on each line, give a list of those, and their line numbers."""
    data = source.text()
    refuse_deep_nesting(source.path, data)
    if data.isspace():
        raise MalformedJSON(f"{source.path} is empty")
    text = data.decode()
    del data  # It may be large.
    if not is_lines:
        try:
            return decoder_for(source.path).decode(text), None
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" or not text.lstrip().startswith("{"):
                raise MalformedJSON(f"{source.path}:{error.lineno}: this is not valid JSON: {error.msg}") from None
    return _parse_lines(source.path, text)


def _parse_lines(path: str, text: str) -> tuple[list[Json], Ints]:
    """Parse each line that is not blank as one value."""
    decode = decoder_for(path).decode
    lines = text.split("\n")
    filled = list(filter(str.strip, lines))
    numbers = np.flatnonzero(np.fromiter(map(len, map(str.strip, lines)), int)) + 1
    with suppress(json.JSONDecodeError):  # One call is much faster, and holds each key once.
        values = decode(f"[{','.join(filled)}]")
        if len(values) == len(filled):
            return values, numbers
    try:
        return list(map(decode, filled)), numbers
    except json.JSONDecodeError as error:
        raise MalformedJSON(f"{path}:{lines.index(error.doc) + 1}: this is not valid JSON: {error.msg}") from None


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


def refuse_deep_nesting(path: str, data: bytes) -> None:
    """Refuse JSON text that nests past the limit. Most passes with its strings left in, which spares a search."""
    if _depth(data) > MAX_DEPTH and _depth(_STRING.sub(b"", data)) > MAX_DEPTH:
        raise too_deep(path)


def too_deep(path: str) -> AuditError:
    return AuditError(f"{path} is nested deeper than the limit of {MAX_DEPTH} levels")


def _depth(data: bytes) -> int:
    """Count how deep the brackets go, with those in strings too."""
    depth = deepest = 0
    for part in strides(len(data), MIB):
        steps = np.frombuffer(data[part].translate(_BRACKETS_TO_STEPS, _NOT_BRACKETS), np.int8)
        deepest = max(deepest, depth + np.cumsum(steps).max(initial=0))
        depth += steps.sum()
    return deepest
