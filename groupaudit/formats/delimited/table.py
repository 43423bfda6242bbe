"""CSV and its kin. Cells stay text, and Arrow's reading stands only if it accounts for every line."""

import re
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from groupaudit.arrays import Column, Piece, TextArray
from groupaudit.arrays.bridge import (
    chunks_of,
    compacted,
    filtered,
    is_valid,
    one_array,
    one_text,
)
from groupaudit.arrays.text import byte_lengths, bytes_of, joined, matching, nulls_as_empty, whole_text
from groupaudit.arrays.threads import parallel
from groupaudit.errors import AuditError
from groupaudit.formats.delimited import quotes
from groupaudit.formats.delimited.dialect import DELIMITERS, find_dialect
from groupaudit.formats.delimited.records import RowTexts, repeats_of_header, rows_like, split_lines
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.storage.limits import MAX_LINE, MIB
from groupaudit.formats.table import FIRST_ROWS, NamedColumns, ReadOptions, Table, fetch_once, with_headings
from groupaudit.wording import counted

BLOCK_SIZE = MIB
"""How many bytes Arrow parses at a time."""
_FEWEST_ROWS_TO_SHRINK = 1000
_MOST_PLAIN_COLUMNS = 1000
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
"""For each column of plain text, Arrow reserves the size of a whole block. More columns than that are read as this."""
_FREE_TEXT = r"\S \S"
_WRONG_WIDTH = re.compile(r"Row #(\d+): Expected \d+ columns, got (\d+)")
"""How Arrow reports a row with too few or too many cells."""


class DelimitedTable(Table):
    """Only the header is read at first. The columns that `load` announces are then parsed in one pass.

    To read `verbatim` is to keep what an audit has no use for, and a table that is written again needs: the line ends
    in a cell, nothing as a null beside `""`, quotes that are text, and all of a last column that runs on.
    """

    def __init__(self, source: FileContent, options: ReadOptions, *, is_spreadsheet: bool = False) -> None:
        dialect = find_dialect(source, options)
        names = list(dialect.names)
        if names[0].startswith("#") and not options.knows(names[0]) and options.knows(names[0][1:]):
            names[0] = names[0][1:].strip()  # np.savetxt writes its header as a comment.
        shape = f"{DELIMITERS[dialect.delimiter]}-separated" if dialect.width > 1 else "one column"
        super().__init__(source.path, "spreadsheet" if is_spreadsheet else shape, names)
        if dialect.runs_on:
            self.shape += ", last column runs on"
            if not options.knows(names[-1]):  # It cannot be used. One with a known name is offered, to be refused.
                self._offered = names[:-1]
        if dialect.line_below_title:
            self.shape += f", header on line {dialect.line_below_title}"
        self.lines = dialect.lines_above + 1
        self._source = source
        self._dialect = dialect
        self._is_spreadsheet = is_spreadsheet
        self._loaded: dict[int, list[pa.Array]] = {}
        self._uses_left: Counter[int] = Counter()
        self._lock = threading.Lock()

    def load(self, columns: Sequence[str]) -> None:
        self._uses_left = Counter(self.position(column) for column in columns if column in self._positions)
        if not self.keeps_columns:
            self._loaded = {}
        wanted = self._uses_left or [0]  # One column is needed to count the rows.
        positions = [position for position in wanted if position not in self._loaded]
        if positions:
            self._loaded.update(zip(positions, self._read(positions), strict=True))

    def first_rows(self, columns: Sequence[str]) -> list[Column]:
        lines = split_lines(self.path, self._source.opening())[self._dialect.lines_above :][:FIRST_ROWS]
        with suppress(pa.ArrowInvalid):
            return list(self._parse(lines, list(map(self.position, columns)), False, BLOCK_SIZE, quoting=True).columns)
        return []

    def as_read(self) -> NamedColumns:
        return [*with_headings(self.names, self._every_column(verbatim=False)), *self._constant_columns()]

    def _pieces(self, position: int) -> list[Piece]:
        with self._lock:
            if position not in self._loaded:
                (self._loaded[position],) = self._read([position])
            self._uses_left[position] -= 1
            is_needed_again = self.keeps_columns or self._uses_left[position] > 0
            chunks = self._loaded[position] if is_needed_again else self._loaded.pop(position)
        return list(map(fetch_once, chunks))

    def _whole(self) -> NamedColumns:
        return with_headings(self.names, map(_without_needless_nulls, self._every_column(verbatim=True)))

    def _every_column(self, verbatim: bool) -> list[Column]:
        columns = self._read(range(self._dialect.width), verbatim)
        return [pa.chunked_array([chunk.cast(pa.string()) for chunk in chunks]) for chunks in columns]

    def _read(self, positions: Sequence[int], verbatim: bool = False) -> list[list[pa.Array]]:
        """Give the chunks of some columns. Most files have a row on each line, and are cut up for all cores."""
        read_segment = partial(self._read_segment, positions, verbatim)
        with suppress(pa.ArrowInvalid):
            segments = parallel(read_segment, self._source.segments(self._dialect.offset))
            if segments:
                self.rows = sum(len(columns[0]) for columns in segments)
                return list(map(list, zip(*segments, strict=True)))
        return list(map(chunks_of, self._read_line_by_line(positions, verbatim)))

    def _read_segment(self, positions: Sequence[int], verbatim: bool, segment: slice) -> list[pa.Array]:
        """Parse a run of lines. Raise ArrowInvalid unless each proves to be exactly one row."""
        size = segment.stop - segment.start
        if size > MAX_LINE:
            raise pa.ArrowInvalid("a line may be endless")
        data = self._source.read(size, segment.start)
        if b"\0" in data:
            raise pa.ArrowInvalid("a NUL byte")
        has_quote = b'"' in data  # Only a quote can make one row of two lines. With none, they need no counting.
        lines = split_lines(self.path, data) if has_quote else one_text(data)
        lines.validate(full=True)
        if has_quote:
            delimiter = self._dialect.delimiter
            if (verbatim or quotes.has_escaped_quote(data)) and not quotes.is_well_quoted(lines, delimiter):
                raise pa.ArrowInvalid("a quote may be text, or be escaped")
            if delimiter == "\t" and quotes.has_text_after_quotes(lines):
                raise pa.ArrowInvalid("a cell has quotes as text")
            if quotes.leaves_quote_open(lines[-1:], delimiter).any():
                raise pa.ArrowInvalid("the last row goes on")
        table = self._parse(lines, positions, verbatim, BLOCK_SIZE, quoting=has_quote)
        if rows_like(table, self._dialect.names).any():
            raise pa.ArrowInvalid("a line may be the header again, or hold nothing")
        if table.num_rows < _FEWEST_ROWS_TO_SHRINK:
            return list(map(one_array, table.columns))
        return parallel(compacted, table.columns)

    def _read_line_by_line(self, positions: Sequence[int], verbatim: bool) -> list[Column]:
        """Decide what each line is, and then parse those that are rows."""
        dialect = self._dialect
        rows = RowTexts(self.path, self._lines_of_rows(verbatim), dialect, trust_quotes=self._is_spreadsheet)
        tails = rows.cut_to_width(dialect.width) if dialect.may_run_on else None
        if tails is not None and not verbatim:
            self._require_in_place(max(positions), rows, tails)
        table = self._parse_rows(rows, positions, verbatim)
        is_row = ~repeats_of_header(self.path, rows, table, dialect)
        if not is_row.all():
            table = filtered(table, is_row)
            rows.keep(is_row)
        self.rows = table.num_rows
        self.lines = rows.lines
        self.note_skipped_lines(rows.lines, possible=rows.possible_lines)
        if not rows.quoting and not self.quotes_are_text:
            self.quotes_are_text = True
            self.shape += ", quotes read as text"

        columns: list[Column] = table.columns
        if verbatim:
            if rows.quoting and not quotes.is_well_quoted(rows.text, dialect.delimiter):
                pairs = zip(columns, quotes.raw_columns(rows.text, dialect.delimiter, positions), strict=True)
                columns = [quotes.with_quotes_as_text(parsed, raw, dialect.delimiter) for parsed, raw in pairs]
                self.quotes_are_text = columns != table.columns
            if tails is not None:  # The last column gets back what was cut off it.
                heads = nulls_as_empty(whole_text(columns[-1]))
                columns[-1] = joined(heads, nulls_as_empty(filtered(tails, is_row)))
            return columns
        # Between tabs, the reading of a cell depends on nothing else in its file, so that equal cells stay equal.
        if not rows.quoting:
            return list(map(quotes.unquoted, columns))
        if dialect.delimiter == "\t" and quotes.has_text_after_quotes(rows.text):
            return list(map(quotes.unquoted, quotes.raw_columns(rows.text, "\t", positions)))
        return columns

    def _lines_of_rows(self, verbatim: bool) -> TextArray:
        """Return the lines below the header. If backslashes escape their quotes, those are doubled from now on."""
        text = self._source.text(keep_line_ends=verbatim)
        if quotes.has_escaped_quote(text):
            offset = self._dialect.offset
            doubled = quotes.with_quotes_doubled(self._source.read(start=offset), self._dialect.delimiter)
            if doubled:
                self._source = FileContent(self.path, self._source.read(offset) + doubled)
                self.shape += ", quotes escaped by backslashes"
                text = self._source.text(keep_line_ends=verbatim)
        return split_lines(self.path, text)[self._dialect.lines_above :]

    def _require_in_place(self, position: int, rows: RowTexts, tails: TextArray) -> None:
        """Refuse to use a column unless the further tabs surely come after it. One in free text would shift it."""
        *earlier, _ = self._parse_rows(rows, range(position + 1), verbatim=False).columns
        follows_free_text = any(matching(one_array(column), _FREE_TEXT).any() for column in earlier)
        if follows_free_text or position == self._dialect.width - 1:
            raise AuditError(
                f"{self.path}:{rows.lines[is_valid(tails).argmax()]}: this line has more fields than "
                f"the header's {self._dialect.width}, and a column in use is last or follows free text",
                "Mend the line, and quote any cell that holds a tab.",
            )

    def _parse_rows(self, rows: RowTexts, positions: Sequence[int], verbatim: bool) -> pa.Table:
        """Parse what must be rows, and put a failure into the user's words."""
        block_size = BLOCK_SIZE + byte_lengths(rows.text).max(initial=0)
        try:
            return self._parse(rows.text, positions, verbatim, block_size, quoting=rows.quoting)
        except pa.ArrowInvalid as error:
            misfit = _WRONG_WIDTH.search(str(error))
        if not misfit:
            raise AuditError(f"{self.path}: its quotes leave it unclear where rows end", "Save it again as plain CSV.")
        row, fields = map(int, misfit.groups())
        raise AuditError(
            f"{self.path}:{rows.lines[row - 1]}: this line has {counted(fields, 'field')} "
            f"where the header has {self._dialect.width}",
            "Mend the line, and quote any cell that holds the delimiter.",
        )

    def _parse(
        self, rows: TextArray, positions: Sequence[int], verbatim: bool, block_size: int, *, quoting: bool
    ) -> pa.Table:
        """Have Arrow parse some columns, or raise ArrowInvalid. A row that is longer than `block_size` may fail.

        With `quoting`, each of the texts must prove to be one row. Without, each line is one, even if it is blank.
        """
        wanted = list(map(str, positions))
        is_wide = len(wanted) > _MOST_PLAIN_COLUMNS
        reading = csv.ReadOptions(
            column_names=list(map(str, range(self._dialect.width))),
            block_size=block_size,
            use_threads=False,
        )
        parsing = csv.ParseOptions(
            delimiter=self._dialect.delimiter,
            quote_char='"' if quoting else False,
            newlines_in_values=quoting,  # Without this, Arrow would close a quote that is open at a block's end.
            ignore_empty_lines=quoting,  # Where lines are not counted, a blank one must show as an empty row.
        )
        converting = csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, _CODED_TEXT if is_wide else pa.string()),
            include_columns=wanted,
            check_utf8=False,
            null_values=[""],
            strings_can_be_null=verbatim,
            quoted_strings_can_be_null=False,
        )
        table = csv.read_csv(pa.BufferReader(bytes_of(rows) if len(rows) else b"\n"), reading, parsing, converting)
        if quoting and table.num_rows != len(rows):
            raise pa.ArrowInvalid("a line is blank, or a row has several lines")
        return table.cast(pa.schema(dict.fromkeys(wanted, pa.string()))) if is_wide else table


def _without_needless_nulls(column: Column) -> Column:
    """An empty cell is empty text, unless its column also has `""`. Then it is a null, as databases write one."""
    has_both = column.null_count and pc.min(pc.binary_length(column)).as_py() == 0
    return column if has_both else nulls_as_empty(column)
