"""A large file of JSON lines, whose records Arrow parses on all cores. It reads as Python's parser would read it.

Arrow is told each field's type, and so never guesses a number or a date.
"""

import codecs
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import accumulate, chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from groupaudit.arrays import Bools, Column, Ints, Piece
from groupaudit.arrays.bridge import compacted, one_text, repeated, take, text_from
from groupaudit.arrays.text import bytes_of, nulls_as_empty
from groupaudit.arrays.threads import parallel
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_tables import SAMPLED_RECORDS, ParsedRecords
from groupaudit.formats.documents.json_values import FieldPath, Json, Number, Record, flattened, parse_json, values_at
from groupaudit.formats.encodings import field_in, paths_in
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.storage.limits import MAX_LINE, MIB
from groupaudit.formats.table import NamedColumns, Table
from groupaudit.model.names import without_repeats

_SAMPLED_LINES = 200
_MOST_FIELDS = 200
"""Arrow gives every row a cell for every field, so records whose keys are data would take it far too much memory."""
_LONGEST_HELD_CELL = 256
"""Longer texts are let go once they are parsed, and parsed again if they are asked for."""
_SPELT_AS_WRITTEN = (pa.string(), pa.int64(), pa.bool_())
_WHOLE_NUMBER = re.compile(rb"-?[0-9]{1,18}")
_NUMBER = r"-?Infinity|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_NUMBER_AFTER_KEY = rf'([^\\]":\s*)(?:NaN|-(0)([\s,}}])|({_NUMBER}))'
"""As in Python's route, NaN becomes no text and -0 becomes 0."""


class Irregular(Exception):
    """These lines are not one record each, with one type for each field. They may still be good JSON."""


def opening_records(source: FileContent) -> list[Record]:
    """Parse the first records of a file that has one on each line."""
    for part in _parts(source)[:1]:
        data = source.segment(part)
        starts, _ = _line_starts(data)
        is_one_line = len(starts) == 2
        if not is_one_line:
            return _first_records(data, starts, SAMPLED_RECORDS)
    raise Irregular


class _Segment:
    """A run of whole lines, and the text of its fields that hold single values."""

    def __init__(self, source: FileContent, part: slice) -> None:
        self._read = partial(source.segment, part)
        data = self._read()
        self._starts, self.is_record = _line_starts(data)
        table = _parse_segment(data, self._starts, spell_numbers=False)
        fields = {path: field_in(table, path) for column in table.schema for path in paths_in(column)}
        self.rows = table.num_rows
        self.types = {path: cells.type for path, cells in fields.items()}
        self.held = {
            path: _as_text(cells)
            for path, cells in fields.items()
            if cells.type in _SPELT_AS_WRITTEN and cells.nbytes <= _LONGEST_HELD_CELL * self.rows
        }

    def fetch(self, path: FieldPath) -> pa.Array:
        """Give the text of a field. Raise Irregular if only Python's parser can spell it."""
        if path in self.held:
            return self.held[path]
        if path not in self.types:
            return repeated("", self.rows)
        table = _parse_segment(self._read(), self._starts, spell_numbers=self.types[path] == pa.float64())
        return _as_text(field_in(table, path))


class RecordsTable(Table):
    """A row for each line. It raises Irregular if Arrow cannot parse the file.

    Python's parser gives the same table more slowly. It serves lists and whole records, and commands that write.
    """

    def __init__(self, source: FileContent) -> None:
        self._source = source
        self._segments = parallel(partial(_Segment, source), _parts(source))
        types = [field for segment in self._segments for field in segment.types.items()]
        self._paths = list(dict(types))
        self._nested_paths = {path for path, kind in types if pa.types.is_nested(kind)}
        self._starts = list(accumulate((segment.rows for segment in self._segments), initial=0))
        self._lock = threading.Lock()
        super().__init__(source.path, "JSON lines", list(map(".".join, self._paths)), self._starts[-1])
        is_record = np.concatenate([segment.is_record for segment in self._segments])
        self.lines = 1
        if not is_record.all():
            self.lines = np.flatnonzero(is_record) + 1
            self.note_skipped_lines(self.lines, possible=np.arange(self.rows) + 1)

    def load(self, columns: Sequence[str]) -> None:
        """Let go of the fields that will not be fetched."""
        wanted = {self._paths[self.position(column)] for column in columns if column in self._positions}
        for segment in self._segments:
            segment.held = {path: cells for path, cells in segment.held.items() if path in wanted}

    def _pieces(self, position: int) -> list[Piece]:
        path = self._paths[position]
        if path in self._nested_paths:
            return self._pieces_in_python(position)

        def fetch(segment: _Segment, start: int) -> Column:
            with suppress(Irregular):  # Numbers are spelt by quoting them, which fails where a string has their like.
                return segment.fetch(path)
            whole_column = pa.chunked_array([piece() for piece in self._pieces_in_python(position)])
            return whole_column.slice(start, segment.rows)

        return [partial(fetch, segment, start) for segment, start in zip(self._segments, self._starts, strict=False)]

    @cached_property
    def _in_python(self) -> Table:
        records, _ = parse_json(self._source, is_lines=True)
        return ParsedRecords(self.path, self.shape, records)

    def _pieces_in_python(self, position: int) -> list[Piece]:
        with self._lock:
            return self._in_python._pieces(self._in_python.names.index(self.names[position]))

    def _whole(self) -> NamedColumns:
        return self._in_python._whole()

    def _spelt_columns(self) -> NamedColumns:
        return self._in_python._spelt_columns()


def _parts(source: FileContent) -> list[slice]:
    return source.segments(len(codecs.BOM_UTF8) if source.starts_with(codecs.BOM_UTF8) else 0)


def _as_text(cells: Column) -> pa.Array:
    return compacted(nulls_as_empty(cells.cast(pa.string())))


def _parse_segment(data: pa.Buffer, starts: Ints, *, spell_numbers: bool) -> pa.Table:
    """Parse some lines. Their fields are taken from the first few, or from all if those do not show them all.

    Quoting the numbers is slow. Unless `spell_numbers`, it is done only if they fit no one type of Arrow's.
    """
    sample = _first_records(data, starts, _SAMPLED_LINES)
    if not spell_numbers:
        with suppress(Irregular):
            return _parse(data, starts, _type_of(sample, quoted=False))
    # A match inside a string leaves JSON that Arrow refuses.
    text = one_text(data)
    quoted = pc.replace_substring_regex(text, _NUMBER_AFTER_KEY, r'\1"\2\4"\3')[0].as_buffer()
    with suppress(Irregular):
        return _parse(quoted, starts, _type_of(sample, quoted=True))
    return _parse(quoted, starts, _type_of(_first_records(data, starts, len(starts)), quoted=True))


def _line_starts(data: pa.Buffer) -> tuple[Ints, Bools]:
    """Give the offset of each line that is not blank, and last the end of the data. Also flag those among all lines."""
    body = np.frombuffer(data, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(body[:-1] == ord("\n")) + 1, [len(body)]])
    is_record = body[starts[:-1]] == ord("{")
    others = take(text_from(starts, body), np.flatnonzero(~is_record))
    if bytes_of(others).tobytes().strip(b" \t\r\n") or np.diff(starts).max() > MAX_LINE or not is_record.any():
        raise Irregular
    return starts[np.append(is_record, True)], is_record


def _first_records(data: pa.Buffer, starts: Ints, count: int) -> list[Record]:
    """Parse so many lines in Python."""
    end = starts[min(count, len(starts) - 1)]
    with suppress(AuditError):
        records, _ = parse_json(FileContent("", data[:end].to_pybytes()), is_lines=True)
        if set(map(type, records)) == {dict}:
            return list(records)
    raise Irregular


def _parse(data: pa.Buffer, starts: Ints, record_type: pa.DataType) -> pa.Table:
    """Parse lines that must each be one record of this type."""
    if not 1 < len(list(paths_in(pa.field("", record_type)))) <= _MOST_FIELDS:
        raise Irregular
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=max(MIB, 4 * np.diff(starts).max()))
    parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(record_type), unexpected_field_behavior="error")
    with suppress(pa.ArrowException):
        table = pyarrow.json.read_json(pa.BufferReader(data), reading, parsing)
        table.validate(full=True)
        if table.num_rows == len(starts) - 1:
            return table
    raise Irregular


def _type_of(values: list[Json], *, quoted: bool) -> pa.DataType:
    """Find the Arrow type for some parsed values. If `quoted`, the numbers that follow a key will be text."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds <= {str} or (quoted and kinds <= {str, Number}):
        return pa.string()
    if kinds == {Number}:
        return pa.int64() if all(map(_WHOLE_NUMBER.fullmatch, present)) else pa.float64()
    if kinds == {bool}:
        return pa.bool_()
    if kinds == {list}:
        elements = list(chain.from_iterable(present))
        return pa.list_(_type_of(elements, quoted=quoted and dict in map(type, flattened(elements))))
    if kinds == {dict}:
        keys = without_repeats(chain.from_iterable(present))
        if len(keys) <= _MOST_FIELDS and all(map(str.isprintable, keys)):
            return pa.struct({key: _type_of(values_at(present, key), quoted=quoted) for key in keys})
    raise Irregular
