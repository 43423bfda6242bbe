"""Account for every line of delimited text: which lines form one row, and which are no row at all."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import literal, take, text_from, text_parts, to_arrow, to_numpy
from groupaudit.arrays.text import is_filled, matching
from groupaudit.errors import AuditError
from groupaudit.formats.content import refuse_long_lines

_INSIDE_QUOTES = r'(?:[^"]|"")*'
QUOTED = f'"{_INSIDE_QUOTES}"'
_BLANK_LINE = r'^(?:[\s,;|\x{feff}\x{a0}]|"")*$'
_ONE_EMPTY_CELL = '""\n'
_PUNCTUATION = (",", ";")
_SAMPLE_ROWS = 300
_TELLING_COLUMNS = 8
"""How many leading columns are compared to tell a swallowed row from a line of prose."""


class Dialect(NamedTuple):
    delimiter: str
    width: int
    """The number of cells in a row."""
    sound_quotes: bool = False
    """True if no quote can be stray, as in the export of a spreadsheet."""


class Records(NamedTuple):
    text: pa.Array
    """The text of each row, with its line end."""
    lines: Ints
    """The line on which each row starts."""
    quoting: bool
    """False if quotes are ordinary characters."""
    skipped_line: int | None = None
    """The first line that is no row and has a row below it."""

    def where(self, keep: Bools) -> "Records":
        if keep.all():
            return self
        kept = self.lines[keep]
        skipped = [int(self.lines[keep.argmin()]), self.skipped_line]
        above_a_row = [line for line in skipped if line is not None and line < kept.max(initial=0)]
        return Records(self.text.filter(to_arrow(keep)), kept, self.quoting, min(above_a_row, default=None))


def find_records(path: str, lines: pa.Array, first_line: int, dialect: Dialect) -> Records:
    """Group lines into rows. After a stray quote, tab-separated text has a row a line, and any other is refused."""
    numbers = np.arange(first_line, first_line + len(lines))
    blank = matching(lines, _BLANK_LINE)
    continues = _ends_inside_quotes(lines, dialect.delimiter)
    stray = None if dialect.sound_quotes else _stray_quote(lines, continues, blank, dialect)
    if stray is None:
        starts = np.flatnonzero(~np.roll(continues, 1))
        records = Records(_joined(lines, starts), numbers[starts], quoting=True)
        blank = blank[starts]
        refuse_long_lines(path, records.text)
    elif dialect.delimiter == "\t":
        records = Records(lines, numbers, quoting=False)
    else:
        raise AuditError(
            f"{path}:{numbers[stray]}: a quote opens here and would swallow the rows after it",
            "Close the quote, or double it inside a quoted cell. "
            "If those lines really are one cell, save the table as Parquet or JSON lines.",
        )
    if dialect.width == 1:
        return _with_missing_values(records, blank)
    return records.where(~blank)


def leaves_quote_open(lines: pa.Array, delimiter: str, *, starting_inside: bool = False) -> Bools:
    """Tell which lines, each taken alone, end inside a quoted cell."""
    after_quote = f'(?:[^"{delimiter}][^{delimiter}]*)?'
    cell = f"(?:{QUOTED})?{after_quote}"
    first_cell = f'{_INSIDE_QUOTES}"{after_quote}' if starting_inside else cell
    return ~matching(lines, f"^{first_cell}(?:[{delimiter}]{cell})*$")


def _joined(lines: pa.Array, starts: Ints) -> pa.Array:
    """Join each of the lines at `starts` with those up to the next."""
    offsets, content = text_parts(lines)
    return text_from(np.append(offsets[starts], offsets[-1]), content)


def _with_missing_values(records: Records, blank: Bools) -> Records:
    """In a table of one column, a blank line between rows is how a missing value is saved."""
    row_above = np.logical_or.accumulate(~blank)
    row_below = np.logical_or.accumulate(~blank[::-1])[::-1]
    text = pc.if_else(to_arrow(blank), literal(_ONE_EMPTY_CELL), records.text)
    return records._replace(text=text).where(row_above & row_below)


def _ends_inside_quotes(lines: pa.Array, delimiter: str) -> Bools:
    """Tell which lines end inside quotes, given all the lines above them.

    Each line keeps the state in which it starts, flips it, or sets it outright. So the state after a line is the one
    that was last set, flipped once for each flip since.
    """
    with_quote = np.flatnonzero(to_numpy(pc.find_substring(lines, '"')) >= 0)
    from_outside = np.zeros(len(lines), bool)
    from_outside[with_quote] = leaves_quote_open(take(lines, with_quote), delimiter)
    if not from_outside.any():
        return from_outside
    from_inside = np.ones(len(lines), bool)
    from_inside[with_quote] = leaves_quote_open(take(lines, with_quote), delimiter, starting_inside=True)

    flips = np.cumsum(from_outside & ~from_inside)
    sets_state = from_outside == from_inside
    last_set = np.maximum.accumulate(np.where(sets_state, np.arange(len(lines)), -1))
    baseline = np.where(last_set >= 0, from_outside[last_set] - flips[last_set], 0)
    inside: Bools = (baseline + flips) % 2 == 1
    return inside


def _stray_quote(lines: pa.Array, continues: Bools, blank: Bools, dialect: Dialect) -> int | None:
    """Return the line of a quote that never closes, or that spans lines which could be rows of their own."""
    if not continues.any():
        return None
    continued = np.concatenate([[False], continues[:-1]])
    openers = np.flatnonzero(continues & ~continued)
    if continues[-1]:
        return int(openers[-1])
    spanned = np.flatnonzero(continues | continued)
    like_a_row = blank[spanned] | _has_width_of_row(take(lines, spanned), dialect)
    whole_rows = take(lines, np.flatnonzero(~continues & ~continued)[:_SAMPLE_ROWS])
    if _spaces_mark_prose(whole_rows, dialect.delimiter):
        like_a_row &= ~_has_quoted_prose(take(lines, spanned), continued[spanned], dialect.delimiter)
    spans_only_rows = np.logical_and.reduceat(like_a_row, np.searchsorted(spanned, openers))

    swallowed = np.flatnonzero(continued)
    sure_rows = take(lines, np.flatnonzero(~continued & ~blank)[:_SAMPLE_ROWS])
    span_starts = np.searchsorted(swallowed, openers)
    resembling = np.add.reduceat(_resembles(take(lines, swallowed), sure_rows, dialect), span_starts, dtype=int)
    filled = np.add.reduceat(~blank[swallowed], span_starts, dtype=int)
    is_stray = spans_only_rows | ((resembling > 0) & (2 * resembling >= filled))
    if not is_stray.any():
        return None
    return int(openers[is_stray.argmax()])


def _spaces_mark_prose(rows: pa.Array, delimiter: str) -> bool:
    """Tell whether the delimiter is punctuation, which these rows follow with a space only inside quotes."""
    return delimiter in _PUNCTUATION and not matching(_without_quoted_cells(rows, delimiter), f"{delimiter} ").any()


def _has_quoted_prose(lines: pa.Array, starts_inside: Bools, delimiter: str) -> Bools:
    """Tell which lines have a delimiter and a space in the cell that they leave open, or that they close properly."""
    prose = f"{_INSIDE_QUOTES}{delimiter} {_INSIDE_QUOTES}"
    opens = matching(lines, f'(?:^|{delimiter})"{prose}$')
    goes_on = matching(lines, f'^{prose}(?:$|"[{delimiter}\r\n]|"$)')
    return np.where(starts_inside, goes_on, opens)


def _without_quoted_cells(lines: pa.Array, delimiter: str) -> pa.Array:
    return pc.replace_substring_regex(lines, f"(^|[{delimiter}]){QUOTED}", r"\1")


def _resembles(lines: pa.Array, rows: pa.Array, dialect: Dialect) -> Bools:
    """Tell which lines, up to any closing quote, start with cells like those of the rows. All numbers are alike."""
    resembles = np.zeros(len(lines), bool)
    columns = min(dialect.width - 1, _TELLING_COLUMNS)
    # In prose, a space follows each delimiter.
    candidates = np.flatnonzero(matching(lines, f"[{dialect.delimiter}][^ ]"))
    if not columns or not len(candidates):
        return resembles
    inside_quotes = pc.replace_substring_regex(take(lines, candidates), f'(?s)^({_INSIDE_QUOTES})".*', r"\1")
    own_cells = _leading_cells(inside_quotes, dialect.delimiter, columns)
    alike = np.zeros(len(candidates), int)
    for own, usual in zip(own_cells, _leading_cells(rows, dialect.delimiter, columns), strict=True):
        alike += to_numpy(pc.is_in(own, usual)) & is_filled(own)
    is_wide_enough = to_numpy(pc.count_substring(inside_quotes, dialect.delimiter)) >= dialect.width - 1
    resembles[candidates] = (alike >= 2) | (is_wide_enough & (2 * alike >= columns))
    return resembles


def _leading_cells(lines: pa.Array, delimiter: str, columns: int) -> list[pa.Array]:
    """Split off the first cells of each line, with every number reduced to 0. A cell that a line lacks is empty."""
    padded = pc.binary_join_element_wise(lines, literal(delimiter * columns), literal(""))
    cells = pc.split_pattern(padded, delimiter, max_splits=columns).flatten()
    starts = np.arange(len(lines)) * (columns + 1)
    return [pc.replace_substring_regex(take(cells, starts + column), "[0-9]+", "0") for column in range(columns)]


def _has_width_of_row(lines: pa.Array, dialect: Dialect) -> Bools:
    """Tell which lines have a row's number of delimiters, with or without those in quoted cells."""
    without_quoted = _without_quoted_cells(lines, dialect.delimiter)
    all_delimiters = to_numpy(pc.count_substring(lines, dialect.delimiter))
    bare_delimiters = to_numpy(pc.count_substring(without_quoted, dialect.delimiter))
    fits: Bools = (all_delimiters == dialect.width - 1) | (bare_delimiters == dialect.width - 1)
    return fits
