"""A large file of JSON lines, whose records Arrow parses on all cores. It reads as Python's parser would read it."""

import codecs
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import accumulate, chain

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Piece
from groupaudit.arrays.bridge import literal, one_array, repeated, shrink
from groupaudit.arrays.threads import parallel
from groupaudit.formats.content import FileContent
from groupaudit.formats.json_parsing import Record
from groupaudit.formats.json_records import SAMPLED_RECORDS
from groupaudit.formats.json_segments import Irregular, first_records, line_starts, parse_segment
from groupaudit.formats.nested import FieldPath, descend, paths_in
from groupaudit.formats.table import Columns, Table

_LONGEST_HELD_CELL = 256
"""Documents are let go once they are parsed, and parsed again if they are asked for."""
_SPELT_AS_WRITTEN = (pa.string(), pa.int64(), pa.bool_())


class _Segment:
    """A run of whole lines, and the text of its fields that hold single values."""

    def __init__(self, source: FileContent, part: slice) -> None:
        self._read = partial(source.segment, part)
        columns = _fields_in(parse_segment(self._read()))
        self.rows = len(next(iter(columns.values())))
        self.paths = list(columns)
        self.nested_paths = {path for path, cells in columns.items() if pa.types.is_nested(cells.type)}
        self._float_paths = {path for path, cells in columns.items() if cells.type == pa.float64()}
        self.held = {
            path: _as_text(cells)
            for path, cells in columns.items()
            if cells.type in _SPELT_AS_WRITTEN and cells.nbytes <= _LONGEST_HELD_CELL * self.rows
        }

    def fetch(self, path: FieldPath, *, is_last_use: bool) -> pa.Array:
        if path not in self.paths:
            return repeated("", self.rows)
        cells = self.held.pop(path, None) if is_last_use else self.held.get(path)
        if cells is not None:
            return cells
        return _as_text(_fields_in(parse_segment(self._read(), spell_numbers=path in self._float_paths))[path])


class RecordsTable(Table):
    """Raises Irregular if Arrow cannot parse the file, or if `are_rows` says no to its first records.

    `parse_in_python` gives the same table more slowly. It serves lists and whole records, and commands that write.
    """

    def __init__(
        self,
        source: FileContent,
        *,
        are_rows: Callable[[list[Record]], bool],
        parse_in_python: Callable[[], list[Table]],
    ) -> None:
        parts = source.segments(len(codecs.BOM_UTF8) if source.starts_with(codecs.BOM_UTF8) else 0)
        if not parts:
            raise Irregular
        opening = source.segment(parts[0])
        starts = line_starts(opening)
        is_one_line = len(starts) == 2
        if is_one_line or not are_rows(first_records(opening, starts, SAMPLED_RECORDS)):
            raise Irregular
        self._segments = parallel(partial(_Segment, source), parts)
        self._paths = list(dict.fromkeys(chain.from_iterable(segment.paths for segment in self._segments)))
        self._in_python = cache(parse_in_python)
        self._uses_left: Counter[FieldPath] = Counter()
        self._lock = threading.Lock()

        rows = sum(segment.rows for segment in self._segments)
        super().__init__(source.path, "JSON lines", [".".join(path) for path in self._paths], rows)
        self.lines = 1

    def load(self, columns: Sequence[str]) -> None:
        self._uses_left = Counter(self._paths[self.position(column)] for column in columns if column in self._positions)
        for segment in self._segments:
            segment.held = {path: cells for path, cells in segment.held.items() if path in self._uses_left}

    def _pieces(self, position: int) -> list[Piece]:
        path = self._paths[position]
        with self._lock:
            if any(path in segment.nested_paths for segment in self._segments):
                return self._pieces_in_python(position)
            self._uses_left[path] -= 1
            is_last_use = self._uses_left[path] == 0
        ends = accumulate(segment.rows for segment in self._segments)
        return [
            partial(self._fetch, position, segment, slice(end - segment.rows, end), is_last_use=is_last_use)
            for segment, end in zip(self._segments, ends, strict=True)
        ]

    def _fetch(self, position: int, segment: _Segment, rows: slice, *, is_last_use: bool) -> pa.Array:
        """Numbers are spelt by quoting them, which Arrow refuses where a string has something like one."""
        try:
            return segment.fetch(self._paths[position], is_last_use=is_last_use)
        except Irregular:
            with self._lock:
                pieces = self._pieces_in_python(position)
            return one_array(pa.chunked_array([fetch() for fetch in pieces])[rows])

    def _pieces_in_python(self, position: int) -> list[Piece]:
        (table,) = self._in_python()
        return table._pieces(table.names.index(self.names[position]))

    def _whole(self) -> Columns:
        (table,) = self._in_python()
        return table._whole()


def _fields_in(table: pa.Table) -> dict[FieldPath, pa.ChunkedArray]:
    if not table.num_columns:
        raise Irregular
    return {path: descend(table[field.name], path[1:]) for field in table.schema for path in paths_in(field)}


def _as_text(cells: pa.ChunkedArray) -> pa.Array:
    text = cells.cast(pa.string())
    if text.null_count:
        text = pc.coalesce(text, literal("").cast(pa.string()))
    return one_array(pa.chunked_array(shrink(text)))
