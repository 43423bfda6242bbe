"""Quotes that were meant as text, by a writer that does not quote: `"Yes," she said`.

A CSV parser drops the quotes of such a cell. A table that is written again must keep them.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import take, text_from, to_arrow
from groupaudit.arrays.text import matching
from groupaudit.formats.escapes import is_well_quoted
from groupaudit.formats.records import QUOTED, Dialect

_CELL_END = "\0"
"""No text has a NUL, so one can mark where a cell ends."""


def has_quote_as_text(data: pa.Buffer, delimiter: str) -> bool:
    """Tell whether some lines have a quote where a writer that quotes would not put one."""
    text = text_from(np.array([0, len(data)]), data)
    return bool(matching(text, '"').any()) and not is_well_quoted(text, delimiter)


def with_quotes_as_text(columns: list[Column], records: pa.Array, dialect: Dialect) -> list[Column]:
    """Put the quotes back in all the columns that were parsed from these records."""
    delimiter = dialect.delimiter
    ended = pc.replace_substring_regex(records, r"(?:\r\n|\r|\n)$", delimiter, max_replacements=1)
    marked = pc.replace_substring_regex(ended, f"((?:{QUOTED})?[^{delimiter}]*)[{delimiter}]", rf"\1{_CELL_END}")
    raw_cells = pc.split_pattern(marked, _CELL_END).flatten()
    row_starts = np.arange(len(records)) * (dialect.width + 1)
    return [
        _restored(parsed, take(raw_cells, row_starts + position), delimiter) for position, parsed in enumerate(columns)
    ]


def _restored(parsed: Column, raw: pa.Array, delimiter: str) -> Column:
    """Once a column has a quote as text, quotes that protect nothing are text too."""
    is_text = matching(raw, '"') & ~matching(raw, f"^{QUOTED}$")
    if not is_text.any():
        return parsed
    protects_nothing = matching(raw, f'^"[^"{delimiter}\r\n]+"$')
    return pc.if_else(to_arrow(is_text | protects_nothing), raw.cast(parsed.type), parsed)
