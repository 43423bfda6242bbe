"""Find the header of delimited text, below any title, and the delimiter that it shows."""

import codecs
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.reading.source import MAX_LINE, Source
from groupaudit.reading.table import Hints
from groupaudit.vocabulary import SIDE_WORDS, column_name, is_conventional

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
_SAMPLE_LINES = 60
_QUOTED = r'"((?:[^"]|"")*+)"'


class Header(NamedTuple):
    cells: list[str]
    delimiter: str
    first_line: int
    last_line: int
    end: int
    """The offset of the byte after it."""
    titles: int = 0


def cells_of(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    cells = re.findall(f"[{delimiter}](?:{_QUOTED})?([^{delimiter}]*)", delimiter + line)
    return [quoted.replace('""', '"') + rest for quoted, rest in cells]


def known_names(cells: list[str], hints: Hints) -> int:
    """How many cells read as column names."""
    names = [name for name in map(column_name, cells[:1000]) if name]
    if all(name in SIDE_WORDS for name in names):
        return len(names)
    return sum(name in hints.expected or is_conventional(name) for name in names)


def has_header(source: Source, hints: Hints) -> bool:
    """Does a file with no telling extension open with a line of column names?"""
    first = source.head(1 << 16).decode(errors="replace").strip().partition("\n")[0]
    return any(known_names(cells_of(first, delimiter), hints) > 1 for delimiter in DELIMITERS)


def find_header(source: Source, hints: Hints) -> Header:
    """With `hints.columns` this is the first row, which shows the delimiter just as well."""
    sample = _sample(source)
    if not sample:
        raise AuditError(f"{source.path} is empty")
    texts = [text for text, *_ in sample]
    widths = {d: Counter(len(cells_of(text, d)) for text in reversed(texts)) for d in DELIMITERS}

    def reading(text: str) -> tuple[list[str], str]:
        """The delimiter that splits this line, and the most other lines, into as many cells."""
        splits = {d: cells_of(text, d) for d in DELIMITERS}
        best = max(splits, key=lambda d: (len(splits[d]) > 1, widths[d][len(splits[d])], known_names(splits[d], hints)))
        return splits[best], best if len(splits[best]) > 1 else ","

    lines = [Header(*reading(text), *place) for text, *place in sample[: _SAMPLE_LINES // 2]]
    if hints.columns:
        return lines[0]
    usual = [widths[line.delimiter].most_common(1)[0][0] for line in lines]
    widest = max(usual) if len(lines) > 2 else max(len(line.cells) for line in lines)
    known = [known_names(line.cells, hints) for line in lines]

    def is_title(i: int) -> bool:
        """A line that could be a row or a header is one: skipping it might hide a leak."""
        line, below = lines[i], lines[i + 1 :]
        filled = [cell for cell in line.cells if cell.strip()]
        if not below or known[i] > 1 or (known[i] and known[i] == len(filled) and len(line.cells) >= widest):
            return False
        if len(filled) == 1 and line.cells[0].strip() and widest > 1:
            return any(sum(bool(cell.strip()) for cell in other.cells) > 1 for other in below)
        if len(filled) < widest and len(line.cells) != len(below[-1].cells):
            return True
        prose = any(cell.startswith(" ") for cell in line.cells) or (widest == 1 and " " in filled[0].strip())
        set_apart = below[0].first_line > line.last_line + 1 or filled[0].startswith("#")
        return any(known[i + 1 :]) and (prose or set_apart or 2 * len(filled) <= len(line.cells))

    titles = next(i for i in range(len(lines)) if not is_title(i))
    return lines[titles]._replace(titles=titles)


def _sample(source: Source) -> list[tuple[str, int, int, int]]:
    """The first lines that hold anything, each with its first and last line number and its end."""
    head = b""
    for block in source.blocks():
        head += block
        if len(head) > MAX_LINE and b"\n" not in head[-MAX_LINE:] and b"\r" not in head[-MAX_LINE:]:
            raise AuditError(f"{source.path} has a line longer than the limit of {MAX_LINE >> 20} MiB")
        if (cut := max(block.rfind(b"\n"), block.rfind(b"\r"))) >= 0 and re.search(rb"[^\s,;|]", block[:cut]):
            head = head[: len(head) - len(block) + cut + 1] if len(block) >= 1 << 18 else head
            break
    end = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    lines, number, sample = head[end:].splitlines(keepends=True), 0, list[tuple[str, int, int, int]]()
    while number < len(lines) and len(sample) < _SAMPLE_LINES:
        span = _lines_in_record(lines, number)
        record = b"".join(lines[number : number + span])
        text, end = record.decode(errors="replace").rstrip("\r\n"), end + len(record)
        if re.search(r'[^\s,;|"]', text):
            sample.append((text, number + 1, number + span, end))
        number += span
    return sample


def _lines_in_record(lines: list[bytes], start: int) -> int:
    """A heading may wrap inside its quotes. A quote that does not close soon, at a cell's end, is just a character."""
    if lines[start].count(b'"') % 2 and re.search(rb'(?:^|[\t,;|])"[^"\t,;|]*$', lines[start]):
        for span, line in enumerate(islice(lines, start + 1, start + 5), 2):
            if re.match(rb'[^"\t,;|]*"(?:[\t,;|]|\s*$)', line) and line.count(b'"') % 2:
                return span
            if re.search(rb'["\t,;|]', line):
                break
    return 1
