"""Quotes that were meant as text, by a writer that does not quote: `"Yes," she said`.

A CSV parser drops the quotes of such a cell. A table that is written again must keep them.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import Bytes, take, text_from, text_parts, to_arrow
from groupaudit.arrays.text import matching
from groupaudit.formats.escapes import is_well_quoted
from groupaudit.formats.records import QUOTED, Dialect, Records

_BESIDE_A_QUOTE = list(b'"\t\r\n')
_CELL_END = "\0"
"""No text has a NUL, so one can mark where a cell ends."""


def has_quote_as_text(data: pa.Buffer, delimiter: str) -> bool:
    """Tell whether some lines have a quote where a writer that quotes would not put one."""
    text = text_from(np.array([0, len(data)]), data)
    return bool(matching(text, '"').any()) and not is_well_quoted(text, delimiter)


def with_quotes_as_text(columns: list[Column], records: pa.Array, dialect: Dialect) -> list[Column]:
    """Put the quotes back in all the columns that were parsed from these records."""
    raw_columns = _raw_columns(records, dialect, range(len(columns)))
    return [_restored(parsed, raw, dialect.delimiter) for parsed, raw in zip(columns, raw_columns, strict=True)]


def has_text_after_quotes(text: pa.Array) -> bool:
    """Tell whether a tab-separated cell may go on after its closing quote."""
    _, characters = text_parts(text)
    if _quotes_only_bound_cells(characters):
        return False
    return bool(matching(text, f'(?:^|[\t\r\n]){QUOTED}[^"\t\r\n]').any())


def _quotes_only_bound_cells(characters: Bytes) -> bool:
    """Tell whether the quotes open and close cells by turns. This costs far less than a search for the pattern."""
    quotes = np.flatnonzero(characters == ord('"'))
    before_openers = characters.take(quotes[::2] - 1, mode="clip")
    after_closers = characters.take(quotes[1::2] + 1, mode="clip")
    return bool(np.isin(np.concatenate([before_openers, after_closers]), _BESIDE_A_QUOTE).all())


def read_cell_by_cell(
    columns: list[Column], positions: Sequence[int], records: Records, dialect: Dialect
) -> list[Column]:
    """Make the reading of a tab-separated cell depend on nothing else in its file, so that equal cells stay equal.

    A cell that is quoted from end to end loses those quotes. In any other, quotes are text.
    """
    if records.quoting:
        if not has_text_after_quotes(records.text):
            return columns
        columns = [pa.chunked_array([raw]) for raw in _raw_columns(records.text, dialect, positions)]
    return list(map(_unquoted, columns))


def _unquoted(cells: Column) -> Column:
    is_quoted = pc.match_substring_regex(cells, f"^{QUOTED}$")
    inside = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(is_quoted, inside, cells).cast(pa.string())


def _raw_columns(records: pa.Array, dialect: Dialect, positions: Sequence[int]) -> list[pa.Array]:
    """Give some columns with their cells as they stand in the file, quotes and all."""
    delimiter = dialect.delimiter
    ended = pc.replace_substring_regex(records, r"(?:\r\n|\r|\n)$", delimiter, max_replacements=1)
    marked = pc.replace_substring_regex(ended, f"((?:{QUOTED})?[^{delimiter}]*)[{delimiter}]", rf"\1{_CELL_END}")
    raw_cells = pc.split_pattern(marked, _CELL_END).flatten()
    row_starts = np.arange(len(records)) * (dialect.width + 1)
    return [take(raw_cells, row_starts + position) for position in positions]


def _restored(parsed: Column, raw: pa.Array, delimiter: str) -> Column:
    """Once a column has a quote as text, quotes that protect nothing are text too."""
    is_text = matching(raw, '"') & ~matching(raw, f"^{QUOTED}$")
    if not is_text.any():
        return parsed
    protects_nothing = matching(raw, f'^"[^"{delimiter}\r\n]+"$')
    return pc.if_else(to_arrow(is_text | protects_nothing), raw.cast(parsed.type), parsed)
