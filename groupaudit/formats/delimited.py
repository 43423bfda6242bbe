"""CSV and its kin. Cells stay text, and Arrow's reading stands only if it accounts for every line."""

import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from groupaudit.arrays import NO_ROWS, Bools, Column, Ints, Piece
from groupaudit.arrays.bridge import one_array, shrink, take, text_from, text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import mark
from groupaudit.arrays.threads import STRIDE, parallel, strides
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.header import DELIMITERS, cells_of, find_header
from groupaudit.formats.records import Records, find_records, leaves_quote_open
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.model.names import column_name

_BLOCK = 1 << 20


class DelimitedTable(Table):
    def __init__(self, source: FileContent, hints: ReadOptions, *, spreadsheet: bool = False) -> None:
        """The quotes in a `spreadsheet`'s export are known to be sound."""
        header, self._sound = find_header(source, hints), spreadsheet
        self._source, self._delimiter, self._width = source, header.delimiter, len(header.cells)
        if len(hints.columns) > self._width:
            raise AuditError(
                f"{source.path}:{header.first_line}: {hints.columns_option} names {len(hints.columns)} columns, "
                f"but the line has {self._width}"
            )
        shape = f"{DELIMITERS[header.delimiter]}-separated" if self._width > 1 else "one column"
        title = f", header on line {header.first_line}" if header.titles else ""
        self._header = list(hints.columns or header.cells)
        names = [_uncommented(self._header[0], hints), *self._header[1:]]
        super().__init__(source.path, ("spreadsheet" if spreadsheet else shape) + title, names)
        self._start, self._first_line = (0, 1) if hints.columns else (header.end, header.last_line + 1)
        self.lines = self._first_line
        self._loaded: dict[int, list[pa.Array]] = {}
        self._uses = Counter[int]()
        self._lock = threading.Lock()

    def load(self, columns: Sequence[str]) -> None:
        self._uses = Counter(self.position(column) for column in columns if column in self._positions)
        self._loaded = self._read(list(self._uses) or [0])

    def _pieces(self, position: int) -> list[Piece]:
        with self._lock:
            self._uses[position] -= 1
            if position not in self._loaded:
                self._loaded |= self._read([position])
            chunks = self._loaded[position] if self._uses[position] > 0 else self._loaded.pop(position)
        return [[chunk].pop for chunk in chunks]

    def _whole(self) -> list[tuple[str, Column]]:
        names = [*self.names, *(f"column_{n + 1}" for n in range(len(self.names), self._width))]
        columns = self._read(range(self._width)).values()
        return [
            (name, pa.chunked_array([chunk.cast(pa.string()) for chunk in chunks], pa.string()))
            for name, chunks in zip(names, columns, strict=True)
        ]

    def _read(self, positions: Sequence[int]) -> dict[int, list[pa.Array]]:
        columns = self._one_row_a_line(positions) or self._line_by_line(positions)
        self.rows = sum(map(len, columns[0]))
        return dict(zip(positions, columns, strict=True))

    def _parse(self, data: pa.Buffer, positions: Sequence[int], block: int, quoting: bool, **parsing: Any) -> pa.Table:
        """Without `newlines_in_values`, Arrow would close a quote that is open at the end of a block."""
        names = [str(position) for position in positions]
        return csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(map(str, range(self._width))), block_size=block, use_threads=False),
            csv.ParseOptions(
                delimiter=self._delimiter, quote_char='"' if quoting else False, newlines_in_values=quoting, **parsing
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), include_columns=names, check_utf8=False),
        )

    def _one_row_a_line(self, positions: Sequence[int]) -> list[list[pa.Array]] | None:
        """The chunks of each column, if each line below the header proves to be exactly one row."""

        def read(segment: slice) -> list[pa.Array]:
            data = self._source.segment(segment)
            lines, quoted = _survey(data)
            table = self._parse(data, positions, _BLOCK, quoted)
            if (
                table.num_rows != lines
                or (quoted and leaves_quote_open(_last_line(data), self._delimiter)[0])
                or len(self._rows_like(table, [*self._header, ""]))
            ):
                raise pa.ArrowInvalid("a line is not a row")
            return parallel(lambda column: one_array(pa.chunked_array(shrink(column))), table.columns)

        try:
            segments = parallel(read, self._source.segments(self._start))
        except pa.ArrowInvalid:
            return None
        return [list(chunks) for chunks in zip(*segments, strict=True)] or None

    def _line_by_line(self, positions: Sequence[int]) -> list[list[pa.Array]]:
        lines = self._source.lines()[self._first_line - 1 :]
        records = find_records(self.path, lines, self._first_line, self._delimiter, self._width, sound=self._sound)
        table = self._parse_records(records, positions)
        suspects = self._rows_like(table, self._header)
        repeats = suspects[self._is_header(take(records.text, suspects), records.lines[suspects])]
        keep = ~mark(repeats, table.num_rows)
        self.lines = records.lines[keep]
        if not records.quoting and "quotes" not in self.shape:
            self.shape += ", quotes read as text"
        return [column.chunks for column in (table.filter(to_arrow(keep)) if len(repeats) else table).columns]

    def _parse_records(self, records: Records, positions: Sequence[int]) -> pa.Table:
        if not len(records.text):
            return pa.Table.from_arrays([texts([])] * len(positions), list(map(str, positions)))
        offsets, data = text_parts(records.text)
        misfits = []

        def refuse(row: Any) -> str:
            misfits.append(row)
            return "error"

        try:
            table = self._parse(
                pa.py_buffer(data),
                positions,
                block=max(_BLOCK, 2 * int(np.diff(offsets).max())),
                quoting=records.quoting,
                invalid_row_handler=refuse,
            )
        except pa.ArrowInvalid:
            if not misfits:
                raise
            line, found = records.lines[misfits[0].number - 1], misfits[0].actual_columns
            raise AuditError(
                f"{self.path}:{line}: this line has {found} field{'s' * (found != 1)} "
                f"where the header has {self._width}",
                "Mend the line, and quote any cell that holds the delimiter.",
            ) from None
        if table.num_rows != len(records.text):
            raise AuditError(f"{self.path}: its quotes leave it unclear where rows end", "Save it again as plain CSV.")
        return table

    def _rows_like(self, table: pa.Table, names: list[str]) -> Ints:
        """The rows in which every cell that was read is one of `names`. First bytes rule out nearly all."""
        names = [column_name(name) for name in names]
        initials = np.ones(256, bool)
        initials[33:127] = False
        initials[[ord(letter) for name in names for letter in name[:1] + name[:1].upper() if letter.isascii()]] = True
        found, start, wanted = [NO_ROWS], 0, texts(names)
        for batch in table.to_batches():
            rows = np.arange(batch.num_rows)
            for column in batch.columns:
                offsets, data = text_parts(column)
                if len(data) and len(rows):
                    first = offsets.take(rows)
                    rows = rows[initials.take(data.take(first, mode="clip")) | (first == offsets[1:].take(rows))]
            for column in batch.columns:
                if len(rows):
                    cells = pc.utf8_lower(pc.utf8_trim(take(column, rows), ' \t\xa0\ufeff",;|'))
                    rows = rows[to_numpy(pc.is_in(cells, wanted.cast(cells.type)))]
            found.append(rows + start)
            start += batch.num_rows
        return np.concatenate(found)

    def _is_header(self, records: pa.Array, lines: Ints) -> Bools:
        names = [column_name(name) for name in self._header]
        longest = max(names, key=len).partition("\n")[0].partition('"')[0]
        plausible = np.flatnonzero(to_numpy(pc.match_substring(records, longest, ignore_case=True)))
        coded = one_array(take(records, plausible).dictionary_encode())
        repeats = np.zeros(len(records), bool)
        verdicts = np.zeros(len(coded.dictionary), bool)
        for code, text in enumerate(coded.dictionary.to_pylist()):
            cells = [column_name(cell) for cell in cells_of(text.lstrip("\ufeff"), self._delimiter)][: len(names)]
            verdicts[code] = cells == names
            if cells != names and sorted(cells) == sorted(names):
                line = lines[plausible[to_numpy(coded.indices) == code][0]]
                raise AuditError(
                    f"{self.path}:{line}: the header comes again with its columns in another order",
                    "Pass the files that were joined as separate arguments.",
                )
        repeats[plausible] = verdicts[to_numpy(coded.indices)]
        return repeats


def _uncommented(name: str, hints: ReadOptions) -> str:
    """np.savetxt writes its header as a comment."""
    return name[1:].strip() if name.startswith("#") and not hints.knows(name) and hints.knows(name[1:]) else name


def _last_line(data: pa.Buffer) -> pa.Array:
    """Arrow has already refused a line that covers two blocks."""
    tail = data[max(len(data) - 2 * _BLOCK, 0) :].to_pybytes().rstrip(b"\r\n")
    return texts([tail[max(tail.rfind(b"\n"), tail.rfind(b"\r")) + 1 :].decode(errors="replace")])


def _survey(data: pa.Buffer) -> tuple[int, bool]:
    """How many lines there are, and whether they have a quote. Raises ArrowInvalid unless they are text."""
    body = np.frombuffer(data, np.uint8)
    lines, quoted, foreign = int(int(body[-1]) not in b"\r\n"), False, False
    for part in strides(len(body), 4 * STRIDE):
        block = body[part]
        feeds = block == ord("\n")
        lines += (found := int(np.count_nonzero(feeds)))
        foreign |= bool(block.max() > 127)
        if np.count_nonzero(block <= ord('"')) > found:
            if not block.min():
                raise pa.ArrowInvalid("a NUL byte")
            quoted = quoted or bool((block == ord('"')).any())
            following = body[part.start + 1 : part.stop + 1]
            returns = block == ord("\r")
            lines += int(
                np.count_nonzero(returns) - np.count_nonzero(returns[: len(following)] & (following == ord("\n")))
            )
    if foreign:
        text_from(np.array([0, len(body)]), data).validate(full=True)
    return lines, quoted
