"""CSV and its kin. Cells stay text, and Arrow's reading stands only if it accounts for every line."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from groupaudit.arrays import Column, Piece
from groupaudit.arrays.bridge import literal, one_array, shrink, text_from, text_parts, texts, to_arrow
from groupaudit.arrays.counting import mark
from groupaudit.arrays.text import LAST_ASCII
from groupaudit.arrays.threads import parallel, strides
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.escapes import with_quotes_doubled
from groupaudit.formats.header import Header, find_header
from groupaudit.formats.limits import after_last_line_end
from groupaudit.formats.quotes import has_quote_as_text, has_text_after_quotes, read_cell_by_cell, with_quotes_as_text
from groupaudit.formats.records import Dialect, Records, find_records, leaves_quote_open
from groupaudit.formats.repeated_headers import repeats_of_header, rows_like
from groupaudit.formats.root_line import first_row_below_root
from groupaudit.formats.run_on import Cut, columns_in_place, cut_to_width, too_many_fields, with_tails
from groupaudit.formats.sampling import DELIMITERS
from groupaudit.formats.table import Columns, ReadOptions, Table, fetch_once, with_headings
from groupaudit.wording import counted

BLOCK_SIZE = 1 << 20
"""How many bytes Arrow parses at a time."""
_SURVEY_BYTES = 1 << 18
_FEWEST_ROWS_TO_SHRINK = 1000

Chunks = list[pa.Array]


class _Request(NamedTuple):
    """Which columns to parse, and for what."""

    positions: Sequence[int]
    verbatim: bool = False
    """True to keep what an audit has no use for: the line ends in a cell, and nothing as a null beside `""`."""


class _Survey(NamedTuple):
    lines: int
    has_quote: bool
    has_escaped_quote: bool


class _Parsed(NamedTuple):
    records: Records
    table: pa.Table
    cut: Cut | None
    """Set if the last column runs on. The records and the table then stop at its first tab."""


def read_delimited(source: FileContent, options: ReadOptions) -> list[Table]:
    return [DelimitedTable(source, options)]


class DelimitedTable(Table):
    """Only the header is read at first. The columns that `load` announces are then parsed in one pass."""

    def __init__(self, source: FileContent, options: ReadOptions, *, spreadsheet: bool = False) -> None:
        below_root = first_row_below_root(source, options)
        header = below_root or find_header(source, options)
        width = len(header.line.cells)
        if len(options.columns) > width:
            raise AuditError(
                f"{source.path}:{header.line.first_line}: {options.columns_option} names {len(options.columns)} "
                f"columns, but the line has {width}"
            )
        self._source = source
        self._dialect = Dialect(header.line.delimiter, width, sound_quotes=spreadsheet)
        self._header = list(options.columns if header.is_first_row else header.line.cells)
        starts_with_row = header.is_first_row and below_root is None
        self._rows_offset = 0 if starts_with_row else header.line.end
        self._rows_line = 1 if starts_with_row else header.line.last_line + 1
        self._may_run_on = header.line.delimiter == "\t" and not header.is_first_row
        self._loaded: dict[int, Chunks] = {}
        self._uses_left: Counter[int] = Counter()
        self._lock = threading.Lock()

        first_name, *other_names = self._header
        names = [_uncommented(first_name, options), *other_names]
        super().__init__(source.path, _describe(header, spreadsheet=spreadsheet), names)
        self.lines = self._rows_line
        self._hides_last_column = header.runs_on and not options.knows(names[-1])

    @property
    def headers(self) -> list[str]:
        """A last column that runs on cannot be used, so it is not offered. One with a known name is, to be refused."""
        if self._hides_last_column:
            return [*self.names[:-1], *self.constants]
        return super().headers

    def load(self, columns: Sequence[str]) -> None:
        self._uses_left = Counter(self.position(column) for column in columns if column in self._positions)
        positions = list(self._uses_left) or [0]  # One column is needed to count the rows.
        self._loaded = dict(zip(positions, self._read(_Request(positions)), strict=True))

    def as_read(self) -> Columns:
        columns = self._read(_Request(range(self._dialect.width)))
        return [*with_headings(self.names, list(map(_text_column, columns))), *self._constant_columns()]

    def _pieces(self, position: int) -> list[Piece]:
        with self._lock:
            if position not in self._loaded:
                (self._loaded[position],) = self._read(_Request([position]))
            chunks = self._loaded[position]
            self._uses_left[position] -= 1
            if self._uses_left[position] <= 0:
                del self._loaded[position]
        return list(map(fetch_once, chunks))

    def _whole(self) -> Columns:
        request = _Request(range(self._dialect.width), verbatim=True)
        if any(parallel(self._has_quote_as_text, self._source.segments(self._rows_offset))):
            records, table, cut = self._read_line_by_line(request)
            columns = table.columns
            if records.quoting:
                columns = with_quotes_as_text(columns, records.text, self._dialect)
                self.quotes_are_text = columns != table.columns
            if cut is not None:
                columns[-1] = with_tails(columns[-1], cut)
        else:
            columns = list(map(_text_column, self._read(request)))
        return with_headings(self.names, list(map(_without_needless_nulls, columns)))

    def _has_quote_as_text(self, segment: slice) -> bool:
        return has_quote_as_text(self._source.segment(segment), self._dialect.delimiter)

    def _read(self, request: _Request) -> list[Chunks]:
        """Parse some columns. Most files have a row on each line, and can be cut up and parsed on all cores."""
        try:
            segments = parallel(partial(self._read_segment, request), self._source.segments(self._rows_offset))
        except pa.ArrowInvalid:
            segments = []
        if not segments:
            records, table, cut = self._read_line_by_line(request)
            columns = table.columns
            if self._dialect.delimiter == "\t" and not request.verbatim:
                columns = read_cell_by_cell(columns, request.positions, records, self._dialect)
            if cut is not None and request.verbatim:
                columns[-1] = with_tails(columns[-1], cut)
            return [column.chunks for column in columns]
        self.rows = sum(len(first_column) for first_column, *_ in segments)
        return [list(chunks) for chunks in zip(*segments, strict=True)]

    def _read_segment(self, request: _Request, segment: slice) -> list[pa.Array]:
        """Parse a run of lines. Raise ArrowInvalid unless each proves to be exactly one row."""
        data = self._source.segment(segment)
        survey = _survey(data)
        if survey.has_escaped_quote and has_quote_as_text(data, self._dialect.delimiter):
            raise pa.ArrowInvalid("a backslash may escape a quote")
        has_tabs_and_quotes = survey.has_quote and self._dialect.delimiter == "\t"
        if has_tabs_and_quotes and has_text_after_quotes(text_from(np.array([0, len(data)]), data)):
            raise pa.ArrowInvalid("a cell may have quotes as text")
        table = self._parse(data, request, block_size=BLOCK_SIZE, quoting=survey.has_quote)
        if table.num_rows != survey.lines:
            raise pa.ArrowInvalid("a line is blank, or a row has several lines")
        if survey.has_quote and leaves_quote_open(_last_line(data), self._dialect.delimiter).any():
            raise pa.ArrowInvalid("the last row goes on")
        if len(rows_like(table, [*self._header, ""])):
            raise pa.ArrowInvalid("a line may be the header again, or hold nothing")
        if table.num_rows < _FEWEST_ROWS_TO_SHRINK:
            return list(map(one_array, table.columns))
        return parallel(_compact, table.columns)

    def _read_line_by_line(self, request: _Request) -> _Parsed:
        """Decide what each line is, and then parse those that are rows."""
        lines = self._lines_of_rows(keep_line_ends=request.verbatim)
        records = find_records(self.path, lines, self._rows_line, self._dialect)
        cut = cut_to_width(records, self._dialect.width) if self._may_run_on else None
        if cut is not None:
            records = cut.records
            if not request.verbatim:
                self._require_in_place(max(request.positions), cut)
        table = self._parse_records(records, request)
        suspects = rows_like(table, self._header)
        repeats = repeats_of_header(self.path, records, suspects, self._header, self._dialect.delimiter)
        if len(repeats):
            keep = ~mark(repeats, table.num_rows)
            records = records.where(keep)
            table = table.filter(to_arrow(keep))
            if cut is not None:
                cut = cut._replace(tails=cut.tails.filter(to_arrow(keep)))
        self.skipped_line = records.skipped_line
        self.rows = table.num_rows
        self.lines = records.lines
        if not records.quoting and not self.quotes_are_text:
            self.quotes_are_text = True
            self.shape += ", quotes read as text"
        return _Parsed(records, table, cut)

    def _lines_of_rows(self, *, keep_line_ends: bool) -> pa.Array:
        """Return the lines below the header. If backslashes escape their quotes, those are doubled from now on."""
        lines = self._source.lines(keep_line_ends=keep_line_ends)[self._rows_line - 1 :]
        _, characters = text_parts(lines)
        if ord("\\") not in characters:
            return lines
        content = self._source.read()
        rows = with_quotes_doubled(content[self._rows_offset :], self._dialect.delimiter)
        if rows is None:
            return lines
        self._source = FileContent(self.path, content[: self._rows_offset] + rows)
        self.shape += ", quotes escaped by backslashes"
        return self._source.lines(keep_line_ends=keep_line_ends)[self._rows_line - 1 :]

    def _require_in_place(self, position: int, cut: Cut) -> None:
        """Refuse to use a column unless the further tabs surely come after it."""
        leading = self._parse_records(cut.records, _Request(range(position + 1)))
        if position == self._dialect.width - 1 or position >= columns_in_place(leading.columns):
            raise too_many_fields(self.path, cut, self._dialect.width)

    def _parse_records(self, records: Records, request: _Request) -> pa.Table:
        if not len(records.text):
            return pa.Table.from_arrays([texts([]) for _ in request.positions], list(map(str, request.positions)))
        misfits: list[csv.InvalidRow] = []

        def note_misfit(row: csv.InvalidRow) -> str:
            misfits.append(row)
            return "error"

        offsets, content = text_parts(records.text)
        block_size = max(BLOCK_SIZE, 2 * int(np.diff(offsets).max()))
        try:
            table = self._parse(
                pa.py_buffer(content), request, block_size=block_size, quoting=records.quoting, on_misfit=note_misfit
            )
        except pa.ArrowInvalid:
            if not misfits:
                raise
            raise self._wrong_width(records, misfits[0]) from None
        if table.num_rows != len(records.text):
            raise AuditError(f"{self.path}: its quotes leave it unclear where rows end", "Save it again as plain CSV.")
        return table

    def _wrong_width(self, records: Records, misfit: csv.InvalidRow) -> AuditError:
        return AuditError(
            f"{self.path}:{records.lines[misfit.number - 1]}: this line has {counted(misfit.actual_columns, 'field')} "
            f"where the header has {self._dialect.width}",
            "Mend the line, and quote any cell that holds the delimiter.",
        )

    def _parse(
        self,
        data: pa.Buffer,
        request: _Request,
        *,
        block_size: int,
        quoting: bool,
        on_misfit: Callable[[csv.InvalidRow], str] | None = None,
    ) -> pa.Table:
        every_column = list(map(str, range(self._dialect.width)))
        wanted = list(map(str, request.positions))
        reading = csv.ReadOptions(column_names=every_column, block_size=block_size, use_threads=False)
        parsing = csv.ParseOptions(
            delimiter=self._dialect.delimiter,
            quote_char='"' if quoting else False,
            newlines_in_values=quoting,  # Without this, Arrow would close a quote that is open at a block's end.
            invalid_row_handler=on_misfit,
        )
        converting = csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.string()),
            include_columns=wanted,
            check_utf8=False,
            null_values=[""],
            strings_can_be_null=request.verbatim,
            quoted_strings_can_be_null=False,
        )
        return csv.read_csv(pa.BufferReader(data), reading, parsing, converting)


def _describe(header: Header, *, spreadsheet: bool) -> str:
    if spreadsheet:
        shape = "spreadsheet"
    elif len(header.line.cells) > 1:
        shape = f"{DELIMITERS[header.line.delimiter]}-separated"
    else:
        shape = "one column"
    if header.runs_on:
        shape += ", last column runs on"
    if header.below_title:
        shape += f", header on line {header.line.first_line}"
    return shape


def _uncommented(name: str, options: ReadOptions) -> str:
    """Drop the `#` before a known name, since np.savetxt writes its header as a comment."""
    if name.startswith("#") and not options.knows(name) and options.knows(name[1:]):
        return name[1:].strip()
    return name


def _compact(column: pa.ChunkedArray) -> pa.Array:
    return one_array(pa.chunked_array(shrink(column)))


def _text_column(chunks: Chunks) -> Column:
    return pa.chunked_array([chunk.cast(pa.string()) for chunk in chunks], pa.string())


def _without_needless_nulls(column: Column) -> Column:
    """An empty cell is empty text, unless its column also has `""`. Then it is a null, as databases write one."""
    if not column.null_count or pc.min(pc.binary_length(column)).as_py() == 0:
        return column
    return pc.coalesce(column, literal("").cast(column.type))


def _last_line(data: pa.Buffer) -> pa.Array:
    """Only the last two blocks are searched, since Arrow has already refused a longer line."""
    tail = data[max(len(data) - 2 * BLOCK_SIZE, 0) :].to_pybytes().rstrip(b"\r\n")
    return texts([tail[after_last_line_end(tail) :].decode(errors="replace")])


def _survey(data: pa.Buffer) -> _Survey:
    """Count the lines, and look for a quote. Raise ArrowInvalid unless the bytes are text."""
    body = np.frombuffer(data, np.uint8)
    lines = 0 if int(body[-1]) in b"\r\n" else 1
    has_quote = False
    has_escaped_quote = False
    is_ascii = True
    for part in strides(len(body), _SURVEY_BYTES):
        block = body[part]
        line_feeds = int(np.count_nonzero(block == ord("\n")))
        lines += line_feeds
        is_ascii = is_ascii and block.max() <= LAST_ASCII
        # NUL, CR and the quote have the lowest codes, so one count shows when a block has none of them.
        if np.count_nonzero(block <= ord('"')) == line_feeds:
            continue
        if block.min() == 0:
            raise pa.ArrowInvalid("a NUL byte")
        quotes = block == ord('"')
        if quotes.any():
            has_quote = True
            preceding = body[max(part.start - 1, 0) : part.start + len(block) - 1]
            escaped = quotes[len(block) - len(preceding) :] & (preceding == ord("\\"))
            has_escaped_quote = has_escaped_quote or bool(escaped.any())
        following = body[part.start + 1 : part.stop + 1]
        returns = block == ord("\r")
        returns_before_feed = returns[: len(following)] & (following == ord("\n"))
        lines += int(np.count_nonzero(returns) - np.count_nonzero(returns_before_feed))
    if not is_ascii:
        text_from(np.array([0, len(body)]), data).validate(full=True)
    return _Survey(lines, has_quote, has_escaped_quote)
