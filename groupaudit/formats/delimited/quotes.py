"""The quotes of delimited text: where they open and close, and which of them are escaped, or were meant as text.

A writer that does not quote leaves a cell such as `"Yes," she said`. A CSV parser drops those quotes, but a table that
is written again must keep them.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Column, TextArray
from groupaudit.arrays.bridge import choose, elements_at, filtered, offsets_of, one_text, to_numpy
from groupaudit.arrays.counting import indexes_of
from groupaudit.arrays.text import bytes_of, matching

INSIDE_QUOTES = r'(?:[^"]|"")*'
QUOTED = f'"{INSIDE_QUOTES}"'
_ESCAPED_QUOTE = b'\\"'
_QUOTED_WITH_ESCAPES = r'"(?:[^"\\]|\\[\s\S])*"'
_CELL_END = "\0"
"""No text has a NUL, so one can mark where a cell ends."""


def leaves_quote_open(lines: TextArray, delimiter: str, *, starting_inside: bool = False) -> Bools:
    """Tell which lines, each taken alone, end inside a quoted cell."""
    after_quote = f'(?:[^"{delimiter}][^{delimiter}]*)?'
    cell = f"(?:{QUOTED})?{after_quote}"
    first_cell = f'{INSIDE_QUOTES}"{after_quote}' if starting_inside else cell
    return ~matching(lines, f"^{first_cell}(?:[{delimiter}]{cell})*$")


def ends_inside_quotes(lines: TextArray, delimiter: str) -> Bools:
    """Tell which lines end inside quotes, given all the lines above them.

    Each line keeps the state in which it starts, flips it, or sets it outright. A line that flips it, or sets it to
    inside, leaves a quote open when taken alone. So count such lines, from the last that set the state.
    """
    with_quote = to_numpy(pc.match_substring(lines, '"'))
    candidates = filtered(lines, with_quote)
    from_outside = np.zeros(len(lines), bool)
    from_outside[with_quote] = leaves_quote_open(candidates, delimiter)
    if not from_outside.any():
        return from_outside
    from_inside = np.ones(len(lines), bool)
    from_inside[with_quote] = leaves_quote_open(candidates, delimiter, starting_inside=True)

    last_set = np.maximum.accumulate(np.where(from_outside == from_inside, indexes_of(lines), 0))
    openings = offsets_of(from_outside)
    inside: Bools = (openings[1:] - openings[last_set]) % 2 == 1
    return inside


def is_well_quoted(lines: TextArray, delimiter: str) -> bool:
    """Tell whether quotes open and close cells by turns, so that none of them is text."""
    characters = bytes_of(lines)
    quotes = np.flatnonzero(characters == ord('"'))
    before_openers = characters.take(quotes[::2] - 1, mode="clip")
    after_closers = characters.take(quotes[1::2] + 1, mode="clip")
    neighbours = np.concatenate([before_openers, after_closers])
    return len(quotes) % 2 == 0 and bool(np.isin(neighbours, list(f'"{delimiter}\r\n'.encode())).all())


def has_text_after_quotes(lines: TextArray) -> bool:
    """Tell whether a tab-separated cell goes on after its closing quote. The first test costs far less."""
    return not is_well_quoted(lines, "\t") and bool(matching(lines, f'(?:^|[\t\r\n]){QUOTED}[^"\t\r\n]').any())


def has_escaped_quote(data: bytes) -> bool:
    """Tell whether a backslash precedes a quote. The search for one byte is far quicker, and mostly settles it."""
    return b"\\" in data and _ESCAPED_QUOTE in data


def with_quotes_doubled(rows: bytes, delimiter: str) -> bytes | None:
    """Rewrite rows as ordinary CSV, if they make sense only with the backslash that Spark and R put before a quote."""
    text = one_text(rows)
    if is_well_quoted(text, delimiter):
        return None
    cell = f'(?:{_QUOTED_WITH_ESCAPES}|[^"{delimiter}\r\n]*)'
    if not matching(text, f"^{cell}(?:[{delimiter}\r\n]{cell})*$").all():
        return None
    return re.sub(_QUOTED_WITH_ESCAPES.encode(), _unescaped, rows)


def _unescaped(cell: re.Match[bytes]) -> bytes:
    """Double each escaped quote of a cell. Two backslashes stand for one, and escape nothing."""
    return b"\\".join(part.replace(_ESCAPED_QUOTE, b'""') for part in cell[0].split(b"\\\\"))


def raw_columns(rows: TextArray, delimiter: str, positions: Sequence[int]) -> list[TextArray]:
    """Give some columns with their cells as they stand in the file, quotes and all."""
    ended = pc.replace_substring_regex(rows, r"(?:\r\n|\r|\n)$", delimiter, max_replacements=1)
    marked = pc.replace_substring_regex(ended, f"((?:{QUOTED})?[^{delimiter}]*)[{delimiter}]", rf"\1{_CELL_END}")
    return elements_at(pc.split_pattern(marked, _CELL_END), positions)


def unquoted(raw: Column) -> Column:
    """Take the quotes off each cell that is quoted from end to end. In any other, quotes are text."""
    inside = pc.replace_substring(pc.utf8_slice_codeunits(raw, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(raw, f"^{QUOTED}$"), inside, raw).cast(pa.string())


def with_quotes_as_text(parsed: Column, raw: TextArray, delimiter: str) -> Column:
    """Put back the quotes that are text. Once a column has one, quotes that protect nothing are text too."""
    is_text = matching(raw, '"') & ~matching(raw, f"^{QUOTED}$")
    if not is_text.any():
        return parsed
    protects_nothing = matching(raw, f'^"[^"{delimiter}\r\n]+"$')
    return choose(is_text | protects_nothing, raw.cast(parsed.type), parsed)
