"""Decide how delimited text is laid out: its delimiter, its header if it has one, and the titles above that."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.storage.limits import MAX_COLUMNS
from groupaudit.formats.table import ReadOptions
from groupaudit.model.names import column_name

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar", " ": "space"}
SAMPLE_LINES = 60
_MOST_SAMPLE_LINES = 1200
_EXTRA_LINES_PER_COMMENT = 2
"""The sample grows with each comment, so that rows still outnumber comments."""
_SAMPLE_CELLS = 200
_SAMPLE_CHARACTERS = 100
_MOST_WRAPPED_LINES = 20
_QUOTED_NAMES = re.compile(rb'\s*"[^"\r\n]*"(?: "[^"\r\n]*")+[\r\n]')
"""The header of R's `write.table`. Spaces divide cells only below such a line."""
_CONTENT = re.compile(r'[^\s,;|"]')


@dataclass
class SampledLine:
    """A line of cells, which covers several lines of the file if a quoted cell wraps."""

    text: str
    cells: list[str]
    delimiter: str
    first_line: int
    last_line: int
    end: int
    """The offset of the byte after it."""
    options: ReadOptions

    @property
    def width(self) -> int:
        return len(self.cells)

    @property
    def shape(self) -> tuple[str, int]:
        """What the rows of one table have in common."""
        return self.delimiter, self.width

    @property
    def is_spaced(self) -> bool:
        """True if a space follows a delimiter, as in a sentence."""
        return any(cell.startswith(" ") for cell in self.cells[1:_SAMPLE_CELLS])

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, map(str.strip, self.cells[:_SAMPLE_CELLS])))

    @cached_property
    def patterns(self) -> set[tuple[int, str]]:
        """For each filled cell, its column and its text with every number reduced to 0."""
        cells = (cell[:_SAMPLE_CHARACTERS].strip().lower() for cell in self.cells[:_SAMPLE_CELLS])
        return {(column, re.sub(r"\d+", "0", cell)) for column, cell in enumerate(cells) if cell}

    @cached_property
    def known_names(self) -> int:
        """How many cells read as column names. Side words count on a line that has nothing else."""
        names = set(map(column_name, self.filled))
        if all(map(self.options.is_side_word, names)):
            return len(names)
        return sum(map(self.options.knows, names))


def cells_of(line: str, delimiter: str) -> list[str]:
    """Split a line into at most one more cell than a table may have."""
    if '"' not in line:
        return line.split(delimiter, MAX_COLUMNS)
    cells = re.finditer(f'[{delimiter}](?:"((?:[^"]++|"")*+)")?([^{delimiter}]*)', delimiter + line)
    parts = (cell.groups(default="") for cell in islice(cells, MAX_COLUMNS + 1))
    return [quoted.replace('""', '"') + unquoted for quoted, unquoted in parts]


def sample_lines(source: FileContent, options: ReadOptions, most: int = _MOST_SAMPLE_LINES) -> list[SampledLine]:
    """Return the first lines that hold anything. Each has the delimiter that gives its shape to the most lines."""
    readings_by_line = list(islice(_readings(source.opening(), options), most))
    shapes = Counter(line.shape for readings in readings_by_line for line in readings)
    return [max(readings, key=lambda line: (shapes[line.shape], line.known_names)) for readings in readings_by_line]


def _readings(opening: bytes, options: ReadOptions) -> Iterator[list[SampledLine]]:
    """Yield each line of the sample as every delimiter that splits it would, or else as one cell."""
    body = opening.removeprefix(codecs.BOM_UTF8)
    is_from_r = _QUOTED_NAMES.match(body)
    delimiters = " " if is_from_r else "\t,;|"
    lines = body.splitlines(keepends=True)
    end = len(opening) - len(body)
    lines_read = 0
    wanted = SAMPLE_LINES
    while lines_read < len(lines) and wanted:
        wrapped = _first_record(lines[lines_read : lines_read + _MOST_WRAPPED_LINES], delimiters)
        first_line = lines_read + 1
        lines_read += len(wrapped)
        end += sum(map(len, wrapped))
        text = b"".join(wrapped).decode().rstrip("\r\n")
        if not _CONTENT.search(text):
            continue
        if is_from_r:
            text = text.replace('\\"', '""')  # as R escapes a quote
        splitting = [mark for mark in delimiters if mark in text and len(cells_of(text, mark)) > 1]
        marks = splitting or [" " if is_from_r else ","]
        yield [SampledLine(text, cells_of(text, mark), mark, first_line, lines_read, end, options) for mark in marks]
        wanted -= 1
        if text.startswith("#"):
            wanted += _EXTRA_LINES_PER_COMMENT


def _first_record(lines: list[bytes], delimiters: str) -> list[bytes]:
    """Give the first line, and those onto which a quoted cell of it wraps.

    A quote that does not close properly among these lines, or that spans rows, is just a character.
    """
    if lines[0].count(b'"') % 2:
        for delimiter in delimiters:
            reader = csv.reader(map(bytes.decode, lines), delimiter=delimiter, strict=True)
            with suppress(csv.Error):
                marks = len(next(reader)) - 1
                wrapped = lines[: reader.line_num]
                each_could_be_a_row = 0 < marks <= min(line.count(delimiter.encode()) for line in wrapped)
                if len(wrapped) > 1 and not each_could_be_a_row:
                    return wrapped
    return lines[:1]


_GLANCE_LINES = 3
_LONE_CELL_WEIGHT = 0.5
"""A known name that is alone on its line may be a title, so it counts for less."""
_PATH_STARTS = ("/", "./", "../", "~/")


class Dialect(NamedTuple):
    """How the rows of a file are written, and where they start."""

    delimiter: str
    width: int
    """The number of cells in a row."""
    names: Sequence[str]
    """The header, or the names that an option gives to the leading columns."""
    lines_above: int = 0
    offset: int = 0
    """The number of lines, and of bytes, that come before the rows."""
    may_run_on: bool = False
    """True if tabs past the width belong to the last column, as in a list of tags."""
    runs_on: bool = False
    """True if the first rows already have such tabs."""
    line_below_title: int | None = None
    """The line of the header, if a title stands above it."""


def find_dialect(source: FileContent, options: ReadOptions) -> Dialect:
    """Find the header. With `options.columns` there is none, unless the first line is those very names."""
    lines = sample_lines(source, options, _GLANCE_LINES)
    if not lines:
        raise AuditError(f"{source.path} is empty")
    if not options.columns and _start_plainly(lines):
        return _below(lines[0])

    lines = sample_lines(source, options)
    first, *rows = lines
    if _is_root_folder(first, rows):
        if not options.columns:
            raise AuditError(
                f"{source.path} starts with a folder and has no header, as fairseq's manifests do",
                f"Name its columns, as in {options.columns_option} path,frames.",
            )
        return _starting_at(source.path, rows[0])._replace(lines_above=first.last_line, offset=first.end)
    if options.columns:
        return _below(first) if _spells(first, options.columns) else _starting_at(source.path, first)
    if _lacks_name_for_row_names(first, rows):
        first.cells.insert(0, "")
        first.delimiter = rows[0].delimiter
        return _below(first)

    header, *rows = lines[_header_position(source.path, lines) :]
    has_more_tabs = any(row.delimiter == "\t" and row.width > header.width for row in rows)
    if has_more_tabs and _have_one_more_column(header, rows):  # It could as well be the first, of row names.
        raise AuditError(
            f"{source.path}:{rows[0].first_line}: this line has {header.width + 1} fields "
            f"where the header has {header.width}, as the next lines do",
            "Add the missing name at the start or the end of the header.",
        )
    return _below(header)._replace(
        runs_on=has_more_tabs and header.delimiter == "\t",
        line_below_title=None if header is first else header.first_line,
    )


def _below(header: SampledLine) -> Dialect:
    """Give the dialect of the rows below a header."""
    return Dialect(*header.shape, header.cells, header.last_line, header.end, may_run_on=header.delimiter == "\t")


def _starting_at(path: str, row: SampledLine) -> Dialect:
    """Give the dialect of a file that has no header, from its first row."""
    names = row.options.columns
    if len(names) > row.width:
        raise AuditError(
            f"{path}:{row.first_line}: {row.options.columns_option} names {len(names)} columns, "
            f"but the line has {row.width}"
        )
    return Dialect(*row.shape, names)


def _start_plainly(lines: list[SampledLine]) -> bool:
    """Tell whether a line with known names stands over full rows without any, so that no more need be weighed."""
    first, *rows = lines
    are_full = all(line.shape == first.shape and len(line.filled) == line.width for line in lines)
    has_rows = len(lines) == _GLANCE_LINES and not any(row.known_names for row in rows)
    return are_full and has_rows and first.known_names > 1


def _is_root_folder(line: SampledLine, rows: list[SampledLine]) -> bool:
    """Tell whether this is a fairseq manifest, whose first line is the folder at which the paths of its rows start."""
    if line.width > 1 or not line.text.startswith(_PATH_STARTS) or not rows:
        return False
    return all(row.delimiter == "\t" and row.cells[-1].isdecimal() for row in rows)


def _spells(line: SampledLine, names: Sequence[str]) -> bool:
    """Tell whether a line starts with these names. pandas leaves the first out, over an index."""
    cells = list(map(column_name, line.cells[: len(names)]))
    wanted = list(map(column_name, names))
    return cells == wanted or (len(wanted) > 1 and cells == ["", *wanted[1:]])


def _lacks_name_for_row_names(header: SampledLine, rows: list[SampledLine]) -> bool:
    """Tell whether this is R's `write.table`, which starts each row with a name and gives that column no heading."""
    if not _have_one_more_column(header, rows):
        return False
    row_names = [row.cells[0] for row in rows]
    if all(line.text.startswith('"') for line in [header, *rows]):
        return len(set(row_names)) == len(rows)
    return len(rows) > 1 and header.width > 1 and row_names == [str(number + 1) for number in range(len(rows))]


def _have_one_more_column(header: SampledLine, rows: list[SampledLine]) -> bool:
    """Tell whether every row has one cell more than the header, and not just a delimiter at its end."""
    if not any(row.cells[-1] for row in rows):
        return False
    delimiter = header.delimiter if header.width > 1 else rows[0].delimiter
    return all(row.shape == (delimiter, header.width + 1) for row in rows)


def _header_position(path: str, lines: list[SampledLine]) -> int:
    """Pick the likeliest line, provided that all above it are titles. The last line is taken for a row."""
    lower_half = lines[len(lines) // 2 :]
    ((row_width, _),) = Counter(line.width for line in reversed(lower_half)).most_common(1)
    merits = [_merit(lines, position, row_width) for position in range(max(len(lines) - 1, 1))]
    best = merits.index(max(merits))
    header = lines[best]
    is_set_apart = header.first_line > lines[best - 1].last_line + 1
    leading_patterns = [line.patterns for line in lines[: best + 1]]
    rows = [line for line in lines[best:] if line.patterns not in leading_patterns]
    for position, line in enumerate(lines[:best]):
        resembles_rows = any(line.patterns & row.patterns for row in rows)
        if not resembles_rows and _is_title(line, header, is_set_apart):
            continue
        if header.known_names - line.known_names > 1:
            raise AuditError(
                f"{path}:{line.first_line}: this line could be a row, "
                f"but the header is below it, on line {header.first_line}",
                "Move it below the header, or delete it if it is a title.",
            )
        return merits.index(max(merits[: position + 1]))
    return best


def _merit(lines: list[SampledLine], position: int, row_width: int) -> tuple[float, bool]:
    """Rate a line as the header: first by its known names, and then by whether it could name every cell of a row.

    A later line is rated lowest if one below it, other than a repeat, shares half of its patterns, as rows do.
    """
    line = lines[position]
    below = (other.patterns for other in lines[position : position + SAMPLE_LINES] if other.patterns != line.patterns)
    if position and any(2 * len(line.patterns & patterns) >= len(line.patterns) for patterns in below):
        return -1, False
    fits_rows = line.width == row_width
    if len(line.filled) != 1:
        return line.known_names, fits_rows
    # pandas writes a header such as `,prediction` over an index and one column.
    is_index_and_name = line.width == 2 and not line.cells[0] and " " not in line.cells[1]
    return line.known_names * _LONE_CELL_WEIGHT, fits_rows and (row_width == 1 or is_index_and_name)


def _is_title(line: SampledLine, header: SampledLine, is_set_apart: bool) -> bool:
    """Tell whether a line above the header could be neither a row nor a header.

    `is_set_apart` says that a blank line is right above the header.
    """
    filled = line.filled
    if header.width == 1:
        reads_as_remark = any(" " in cell or cell.startswith("#") for cell in filled)
        return is_set_apart or line.width > 1 or reads_as_remark
    if len(filled) <= 1 or line.shape != header.shape:
        return True
    lead = header.known_names - line.known_names
    if filled[0].startswith("#") or (line.is_spaced and not header.is_spaced):
        return lead > 0
    return len(filled) < len(header.filled) and lead >= (1 if is_set_apart else 2)
