"""The first lines of delimited text, each split on the delimiter that suits it best."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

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
        return [cell.strip() for cell in self.cells[:_SAMPLE_CELLS] if cell.strip()]

    @cached_property
    def patterns(self) -> set[tuple[int, str]]:
        """For each filled cell, its column and its text with every number reduced to 0."""
        cells = (cell[:_SAMPLE_CHARACTERS].strip().lower() for cell in self.cells[:_SAMPLE_CELLS])
        return {(column, re.sub(r"\d+", "0", cell)) for column, cell in enumerate(cells) if cell}

    @cached_property
    def known_names(self) -> int:
        """How many cells read as column names. Side words count on a line that has nothing else."""
        names = set(map(column_name, self.filled))
        if all(map(self.options.known.is_side_word, names)):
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
