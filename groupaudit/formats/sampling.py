"""The first lines of delimited text, each split on the delimiter that suits it best."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from groupaudit.formats.content import FileContent, count_line_ends
from groupaudit.formats.limits import BLANK, MAX_COLUMNS, after_last_line_end
from groupaudit.formats.table import ReadOptions
from groupaudit.model.names import column_name

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar", " ": "space"}
_QUOTED_NAMES = re.compile(rb'"[^"\r\n]*"(?: "[^"\r\n]*")+[\r\n]')
"""The header of R's `write.table`. Spaces divide cells only below such a line."""
SAMPLE_LINES = 60
_MOST_SAMPLE_LINES = 20 * SAMPLE_LINES
_EXTRA_LINES_PER_COMMENT = 2
"""The sample grows with each comment, so that rows still outnumber comments."""
_SAMPLE_CELLS = 200
_SAMPLE_CHARACTERS = 100
_MOST_WRAPPED_LINES = 20
_QUOTED = r'"((?:[^"]++|"")*+)"'
_CONTENT = r'[^\s,;|"]'

Patterns = set[tuple[int, str]]
"""For each filled cell of a line, its column and its text with every number reduced to 0."""


class Line(NamedTuple):
    """A line of cells, which covers several lines of the file if a quoted cell wraps."""

    cells: list[str]
    delimiter: str
    first_line: int
    last_line: int
    end: int
    """The offset of the byte after it."""
    starts_with_quote: bool

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells[:_SAMPLE_CELLS] if cell.strip()]

    @property
    def spaced(self) -> bool:
        """True if a space follows a delimiter, as in a sentence."""
        return any(cell.startswith(" ") for cell in self.cells[1:_SAMPLE_CELLS])

    @property
    def patterns(self) -> Patterns:
        cells = (cell[:_SAMPLE_CHARACTERS].strip().lower() for cell in self.cells[:_SAMPLE_CELLS])
        return {(column, re.sub(r"\d+", "0", cell)) for column, cell in enumerate(cells) if cell}

    def known_names(self, options: ReadOptions) -> int:
        """Count the cells that read as column names. Side words count on a line that has nothing else."""
        names = set(map(column_name, self.filled))
        if all(map(options.known.is_side_word, names)):
            return len(names)
        return sum(map(options.knows, names))


def cells_of(line: str, delimiter: str) -> list[str]:
    """Split a line into at most one more cell than a table may have."""
    if '"' not in line:
        return line.split(delimiter, MAX_COLUMNS)
    matches = re.finditer(f"[{delimiter}](?:{_QUOTED})?([^{delimiter}]*)", delimiter + line)
    parts = (match.groups(default="") for match in islice(matches, MAX_COLUMNS + 1))
    return [quoted.replace('""', '"') + unquoted for quoted, unquoted in parts]


def sample_lines(source: FileContent, options: ReadOptions, *, most: int = _MOST_SAMPLE_LINES) -> list[Line]:
    """Return the first lines that hold anything."""
    readings_by_line = list(islice(_readings(source.opening()), most))
    widths = Counter((line.delimiter, len(line.cells)) for readings in readings_by_line for line in readings.values())

    def merit(line: Line) -> tuple[int, int]:
        """The best delimiter splits the most other lines into as many cells."""
        return widths[line.delimiter, len(line.cells)], line.known_names(options)

    def best_reading(readings: dict[str, Line]) -> Line:
        splitting = [line for line in readings.values() if len(line.cells) > 1]
        if len(splitting) > 1:
            return max(splitting, key=merit)
        return splitting[0] if splitting else readings.get(",") or readings[" "]

    return list(map(best_reading, readings_by_line))


def _readings(opening: bytes) -> Iterator[dict[str, Line]]:
    """Yield each line of the sample as every delimiter would split it."""
    offset = _first_filled_line(opening)
    lines_above = count_line_ends(opening[:offset])
    lines = opening[offset:].splitlines(keepends=True)
    delimiters = [" "] if _QUOTED_NAMES.match(opening, offset) else [mark for mark in DELIMITERS if mark != " "]
    wanted = SAMPLE_LINES
    found = 0
    position = 0
    while position < len(lines) and found < wanted:
        span = _lines_in_record(lines, position, delimiters)
        record = b"".join(lines[position : position + span])
        first_line = lines_above + position + 1
        last_line = lines_above + position + span
        position += span
        offset += len(record)
        text = record.decode().rstrip("\r\n")
        if delimiters == [" "]:
            text = text.replace('\\"', '""')  # as R escapes a quote
        if not re.search(_CONTENT, text):
            continue
        yield {
            delimiter: Line(cells_of(text, delimiter), delimiter, first_line, last_line, offset, text.startswith('"'))
            for delimiter in delimiters
        }
        found += 1
        if text.startswith("#"):
            wanted += _EXTRA_LINES_PER_COMMENT


def _first_filled_line(opening: bytes) -> int:
    """Return the offset of the first line that is not blank, past any byte-order mark."""
    start = len(codecs.BOM_UTF8) if opening.startswith(codecs.BOM_UTF8) else 0
    first_content = len(opening) - len(opening[start:].lstrip(BLANK))
    return max(start, after_last_line_end(opening[:first_content]))


def _lines_in_record(lines: list[bytes], start: int, delimiters: list[str]) -> int:
    """A heading may wrap inside its quotes. A quote that does not close soon, or spans rows, is just a character."""
    quotes = lines[start].count(b'"')
    if quotes % 2 == 0:
        return 1
    for stop in range(start + 1, min(start + _MOST_WRAPPED_LINES, len(lines))):
        quotes += lines[stop].count(b'"')
        if quotes % 2 == 0:
            spanned = [line.decode() for line in lines[start : stop + 1]]
            wraps = any(_is_one_record(spanned, delimiter) for delimiter in delimiters)
            return len(spanned) if wraps else 1
    return 1


def _is_one_record(lines: list[str], delimiter: str) -> bool:
    text = "".join(lines).rstrip("\r\n")
    well_quoted = f'(?:[{delimiter}](?:{_QUOTED}|[^"\r\n{delimiter}]*+))++'
    if not re.fullmatch(well_quoted, delimiter + text):
        return False
    delimiters = len(cells_of(text, delimiter)) - 1
    each_could_be_a_row = 0 < delimiters <= min(line.count(delimiter) for line in lines)
    return not each_could_be_a_row
