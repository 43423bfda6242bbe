"""JSON text to Python values. A number is kept as the bytes that were written, so that `1.10` is not `1.1`."""

import json
import re
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.threads import strides
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.limits import MAX_DEPTH, MIB

Json: TypeAlias = Any
"""None, a bool, a str, a Number, or a list or dict of these."""
Record: TypeAlias = dict[str, Json]
Number = bytes
"""A number's spelling. Nothing else in JSON is bytes, and no class of our own is as quick to make."""

_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_BRACKETS_TO_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
"""As signed bytes, an opening bracket becomes 1 and a closing one -1."""


class MalformedJSON(AuditError):
    """The file is not JSON, though it may be something else."""


class SeveralDocuments(MalformedJSON):
    """One object is followed by more, so the file may be JSON lines."""


class JsonLines(NamedTuple):
    values: list[Json]
    line_numbers: Ints


def json_text(source: FileContent) -> str:
    """Return a file's text, once it is known to be neither empty nor too deep to parse."""
    data = source.text()
    # Most files pass with their strings left in, which spares the search for them.
    if _nests_too_deep(data) and _nests_too_deep(_STRING.sub(b"", data)):
        raise too_deep(source.path)
    if data.isspace():
        raise MalformedJSON(f"{source.path} is empty")
    return data.decode()


def too_deep(path: str) -> AuditError:
    return AuditError(f"{path} is nested deeper than the limit of {MAX_DEPTH} levels")


def record_of(path: str, pairs: list[tuple[str, Json]]) -> Record:
    """Make an object of its keys and values, and refuse one with a key twice."""
    record = dict(pairs)
    if len(record) < len(pairs):
        raise AuditError(f"{path}: an object has one key twice, and one value would be lost", "Merge or rename them.")
    return record


def decoder_for(path: str) -> json.JSONDecoder:
    """Return a decoder that keeps the spelling of numbers, and refuses an object with one key twice."""
    return json.JSONDecoder(
        parse_int=str.encode,
        parse_float=str.encode,
        parse_constant=str.encode,
        object_pairs_hook=partial(record_of, path),
    )


def parse_document(path: str, text: str) -> Json:
    try:
        return decoder_for(path).decode(text)
    except json.JSONDecodeError as error:
        cause = f"{path}:{error.lineno}: this is not valid JSON: {error.msg}"
        if error.msg == "Extra data" and text.lstrip().startswith("{"):
            raise SeveralDocuments(cause) from None
        raise MalformedJSON(cause) from None


def parse_lines(path: str, text: str) -> JsonLines:
    """Parse each line that is not blank as one value."""
    decode = decoder_for(path).decode
    lines = text.split("\n")
    lengths = np.fromiter(map(len, map(str.strip, lines)), np.int64, len(lines))
    line_numbers = np.flatnonzero(lengths) + 1
    with suppress(json.JSONDecodeError):  # One call is much faster, and holds each key once.
        values = decode(f"[{','.join(filter(str.strip, lines))}]")
        if len(values) == len(line_numbers):
            return JsonLines(values, line_numbers)
    try:
        return JsonLines(list(map(decode, filter(str.strip, lines))), line_numbers)
    except json.JSONDecodeError as error:
        raise MalformedJSON(f"{path}:{lines.index(error.doc) + 1}: this is not valid JSON: {error.msg}") from None


def _nests_too_deep(data: bytes) -> bool:
    """Tell whether the brackets go past the limit, counting those in strings too."""
    depth = 0
    for part in strides(len(data), MIB):
        steps = np.frombuffer(data[part].translate(_BRACKETS_TO_STEPS, _NOT_BRACKETS), np.int8)
        if depth + np.cumsum(steps).max(initial=0) > MAX_DEPTH:
            return True
        depth += int(steps.sum())
    return False
