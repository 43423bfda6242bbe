"""Let Arrow parse a run of JSON lines. It is told each field's type, and so never guesses a number or a date."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import text_from
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.json_parsing import Json, Number, Record, json_text, parse_lines
from groupaudit.formats.limits import MAX_LINE, MIB

_SAMPLED_LINES = 200
_MOST_FIELDS = 200
"""Arrow gives every row a cell for every field, so records whose keys are data would take it far too much memory."""
_WHOLE_NUMBER = re.compile(rb"-?[0-9]{1,18}")
_NUMBER = r"-?Infinity|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_NUMBER_AFTER_KEY = rf'([^\\]":\s*)(?:NaN|-(0)([\s,}}])|({_NUMBER}))'
"""As in Python's route, NaN becomes no text and -0 becomes 0."""


class Irregular(Exception):
    """These lines are not one record each, with one type for each field. They may still be good JSON."""


def parse_segment(data: pa.Buffer, *, spell_numbers: bool = False) -> pa.Table:
    """Take the fields from the first lines, or from all if those do not show them all.

    Quoting the numbers is slow. Unless `spell_numbers`, it is done only if they fit no one type of Arrow's.
    """
    starts = line_starts(data)
    sample = first_records(data, starts, _SAMPLED_LINES)
    if not spell_numbers:
        with suppress(Irregular):
            return _parse(data, starts, _Types(quoted=False).of_records(sample))
    quoted = _with_numbers_quoted(data)
    with suppress(Irregular):
        return _parse(quoted, starts, _Types(quoted=True).of_records(sample))
    return _parse(quoted, starts, _Types(quoted=True).of_records(first_records(data, starts, len(starts))))


def line_starts(data: pa.Buffer) -> Ints:
    """Give the offset of each line, and last the end of the data."""
    body = np.frombuffer(data, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(body[:-1] == ord("\n")) + 1, [len(body)]])
    if (body[starts[:-1]] != ord("{")).any() or np.diff(starts).max() > MAX_LINE:
        raise Irregular
    return starts


def first_records(data: pa.Buffer, starts: Ints, count: int) -> list[Record]:
    end = int(starts[min(count, len(starts) - 1)])
    try:
        records, _ = parse_lines("", json_text(FileContent("", data[:end].to_pybytes())))
    except (AuditError, RecursionError):
        raise Irregular from None
    if set(map(type, records)) != {dict}:
        raise Irregular
    return records


def _parse(data: pa.Buffer, starts: Ints, record_type: pa.DataType) -> pa.Table:
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=max(MIB, 4 * int(np.diff(starts).max())))
    parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(record_type), unexpected_field_behavior="error")
    try:
        table = pyarrow.json.read_json(pa.BufferReader(data), reading, parsing)
        table.validate(full=True)
    except pa.ArrowException:
        raise Irregular from None
    if table.num_rows != len(starts) - 1:
        raise Irregular
    return table


def _with_numbers_quoted(data: pa.Buffer) -> pa.Buffer:
    """Keep the spelling of each field's number. A match inside a string leaves JSON that Arrow refuses."""
    text = text_from(np.array([0, len(data)]), data)
    quoted: pa.Buffer = pc.replace_substring_regex(text, _NUMBER_AFTER_KEY, r'\1"\2\4"\3')[0].as_buffer()
    return quoted


class _Types:
    """Finds the Arrow type for some parsed values. If `quoted`, the numbers in fields will be text."""

    def __init__(self, *, quoted: bool) -> None:
        self._quoted = quoted
        self._fields = 0

    def of_records(self, records: list[Record]) -> pa.DataType:
        values_of = defaultdict(list)
        for key, value in chain.from_iterable(map(dict.items, records)):
            values_of[key].append(value)
        self._fields += len(values_of)
        if self._fields > _MOST_FIELDS or not all(map(str.isprintable, values_of)):
            raise Irregular
        return pa.struct({key: self._of(values, quoted=self._quoted) for key, values in values_of.items()})

    def _of(self, values: list[Json], *, quoted: bool) -> pa.DataType:
        present = [value for value in values if value is not None]
        kinds = set(map(type, present))
        if kinds <= {str} or (quoted and kinds <= {str, Number}):
            return pa.string()
        if kinds == {Number}:
            return pa.int64() if all(map(_WHOLE_NUMBER.fullmatch, present)) else pa.float64()
        if kinds == {bool}:
            return pa.bool_()
        if kinds == {list}:
            return pa.list_(self._of(list(chain.from_iterable(present)), quoted=False))
        if kinds == {dict}:
            return self.of_records(present)
        raise Irregular
