"""Find the header of delimited text, below any title, and the delimiter that it shows."""

import codecs
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.content import BLANK, FileContent
from groupaudit.formats.table import MAX_COLUMNS, ReadOptions
from groupaudit.infer.vocabulary import SIDE_WORDS
from groupaudit.model.names import column_name

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
_SAMPLE_LINES = 60
_SAMPLE_CELLS = 200
_WRAPPED_LINES = 20
_QUOTED = r'"((?:[^"]++|"")*+)"'


class Line(NamedTuple):
    cells: list[str]
    delimiter: str
    first_line: int
    last_line: int
    end: int
    """The offset of the byte after it."""
    titles: int = 0

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells[:_SAMPLE_CELLS] if cell.strip()]

    @property
    def spaced(self) -> bool:
        """Does a space follow a delimiter, as in a sentence?"""
        return any(cell.startswith(" ") for cell in self.cells[1:_SAMPLE_CELLS])

    @property
    def patterns(self) -> set[tuple[int, str]]:
        """What each column holds, but for its digits."""
        cells = enumerate(cell[:100].strip().lower() for cell in self.cells[:_SAMPLE_CELLS])
        return {(column, re.sub(r"\d+", "0", cell)) for column, cell in cells if cell}


def cells_of(line: str, delimiter: str) -> list[str]:
    """At most one more than a table may have."""
    if '"' not in line:
        return line.split(delimiter, MAX_COLUMNS)
    cells = re.finditer(f"[{delimiter}](?:{_QUOTED})?([^{delimiter}]*)", delimiter + line)
    return [(cell[1] or "").replace('""', '"') + cell[2] for cell in islice(cells, MAX_COLUMNS + 1)]


def has_header(source: FileContent, hints: ReadOptions) -> bool:
    """Does a file with no telling extension have a line of column names?"""
    return any(_known_names(line, hints) > 1 for line in _sample(source, hints)[:5])


def find_header(source: FileContent, hints: ReadOptions) -> Line:
    """With `hints.columns` this is the first row, which shows the delimiter just as well."""
    lines = _sample(source, hints)
    if not lines:
        raise AuditError(f"{source.path} is empty")
    if hints.columns:
        return lines[0]
    known = [_known_names(line, hints) for line in lines]
    patterns = [line.patterns for line in lines]
    width = Counter(len(line.cells) for line in lines[len(lines) // 2 :][::-1]).most_common(1)[0][0]

    def merit(i: int) -> tuple[float, bool]:
        """A header has known names, which do not recur in the rows below, and it is as wide as they are."""
        lone = len(lines[i].filled) == 1
        below = [row for row in patterns[i : i + _SAMPLE_LINES] if row != patterns[i]]
        if i and any(2 * len(patterns[i] & row) >= len(patterns[i]) for row in below):
            return -1, False
        return known[i] and known[i] - lone / 2, len(lines[i].cells) == width and (width == 1 or not lone)

    best = max(range(max(len(lines) - 1, 1)), key=merit)
    header = lines[best]
    rows = set[tuple[int, str]]().union(*(row for row in patterns[best:] if row not in patterns[: best + 1]))
    set_apart = header.first_line > lines[best - 1].last_line + 1
    for i, line in enumerate(lines[:best]):
        lead = known[best] - known[i]
        if not patterns[i] & rows and _is_title(line, header, lead, set_apart):
            continue
        if lead > 1:
            raise AuditError(
                f"{source.path}:{line.first_line}: this line could be a row, but the header is below it, "
                f"on line {header.first_line}",
                "Move it below the header, or delete it if it is a title.",
            )
        best = max(range(i + 1), key=merit)
        break
    return lines[best]._replace(titles=best)


def _is_title(line: Line, header: Line, lead: int, set_apart: bool) -> bool:
    """A line that could be a row or a header is not a title. `lead` is how many more known names the header has."""
    filled, width = line.filled, len(header.cells)
    if width == 1:
        return set_apart or len(line.cells) > 1 or any(" " in cell or cell.startswith("#") for cell in filled)
    if len(filled) <= 1 or len(line.cells) != width or line.delimiter != header.delimiter:
        return True
    if filled[0].startswith("#") or (line.spaced and not header.spaced):
        return lead > 0
    return len(filled) < len(header.filled) and lead + set_apart > 1


def _known_names(line: Line, hints: ReadOptions) -> int:
    names = set(map(column_name, line.filled))
    return len(names) if names <= SIDE_WORDS.keys() else sum(map(hints.knows, names))


def _sample(source: FileContent, hints: ReadOptions) -> list[Line]:
    """The first lines that hold anything."""
    head = source.opening()
    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    blank = head[: len(head) - len(head[start:].lstrip(BLANK))]
    end = max(start, blank.rfind(b"\n") + 1, blank.rfind(b"\r") + 1)
    above = blank.count(b"\n") + blank.count(b"\r") - blank.count(b"\r\n")
    raw, number, wanted = head[end:].splitlines(keepends=True), 0, _SAMPLE_LINES
    records: list[dict[str, Line]] = []
    while number < len(raw) and len(records) < min(wanted, 20 * _SAMPLE_LINES):
        span = _lines_in_record(raw, number)
        record = b"".join(raw[number : number + span])
        text, end = record.decode().rstrip("\r\n"), end + len(record)
        if re.search(r'[^\s,;|"]', text):
            place = above + number + 1, above + number + span, end
            records.append({d: Line(cells_of(text, d), d, *place) for d in DELIMITERS})
            wanted += 2 * text.startswith("#")  # so that rows still outnumber comments
        number += span
    widths = Counter((d, len(line.cells)) for record in records for d, line in record.items())

    def reading(record: dict[str, Line]) -> Line:
        """With the delimiter that splits this line, and the most other lines, into as many cells."""
        splits = [line for line in record.values() if len(line.cells) > 1] or [record[","]]
        if len(splits) == 1:
            return splits[0]
        return max(splits, key=lambda line: (widths[line.delimiter, len(line.cells)], _known_names(line, hints)))

    return list(map(reading, records))


def _lines_in_record(lines: list[bytes], start: int) -> int:
    """A heading may wrap inside its quotes. A quote that does not close soon, or spans rows, is just a character."""
    quotes = lines[start].count(b'"')
    if quotes % 2 == 0:
        return 1
    for span, line in enumerate(lines[start + 1 : start + _WRAPPED_LINES], 2):
        if (quotes := quotes + line.count(b'"')) % 2 == 0:
            spanned = [each.decode() for each in lines[start : start + span]]
            text = "".join(spanned).rstrip("\r\n")
            for d in DELIMITERS:
                if re.fullmatch(f'(?:[{d}](?:{_QUOTED}|[^"\r\n{d}]*+))++', d + text):
                    delimiters = len(cells_of(text, d)) - 1
                    if not 0 < delimiters <= min(each.count(d) for each in spanned):
                        return span
            break
    return 1
