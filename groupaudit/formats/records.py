"""Account for every line of delimited text: which lines form one row, and which are no row at all."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import literal, take, text_from, text_parts, to_arrow, to_numpy
from groupaudit.arrays.text import matching
from groupaudit.errors import AuditError
from groupaudit.formats.content import refuse_long_lines

_INSIDE = r'(?:[^"]|"")*'


class Records(NamedTuple):
    text: pa.Array
    lines: Ints
    quoting: bool


def leaves_quote_open(lines: pa.Array, delimiter: str, *, starting_inside: bool = False) -> Bools:
    after_quote = f'(?:[^"{delimiter}][^{delimiter}]*)?'
    cell = f'(?:"{_INSIDE}")?{after_quote}'
    first = f'{_INSIDE}"{after_quote}' if starting_inside else cell
    return ~matching(lines, f"^{first}(?:[{delimiter}]{cell})*$")


def find_records(path: str, lines: pa.Array, first_line: int, delimiter: str, width: int, *, sound: bool) -> Records:
    """Group lines into rows. A stray quote would swallow the rows after it, unless quotes are `sound`."""
    numbers = np.arange(first_line, first_line + len(lines))
    blank = matching(lines, r'^(?:[\s,;|\x{feff}\x{a0}]|"")*$')
    continues = _continues(lines, delimiter)
    starts = np.flatnonzero(~np.roll(continues, 1)) if len(lines) else numbers
    stray = None if sound else _stray_quote(lines, continues, blank, delimiter, width)
    if stray is not None and delimiter != "\t":
        raise AuditError(
            f"{path}:{numbers[stray]}: a quote opens here and would swallow the rows after it",
            "Close the quote, or double it inside a quoted cell.",
        )
    if stray is None:
        offsets, data = text_parts(lines)
        lines, numbers, blank = text_from(np.append(offsets[starts], offsets[-1]), data), numbers[starts], blank[starts]
        refuse_long_lines(path, lines)
    keep = ~blank
    if width == 1:  # a blank line between rows is how one missing value is saved
        keep = np.logical_or.accumulate(keep) & np.logical_or.accumulate(keep[::-1])[::-1]
        lines = pc.if_else(to_arrow(blank), literal(" \n"), lines)
    return Records(lines if keep.all() else lines.filter(to_arrow(keep)), numbers[keep], quoting=stray is None)


def _continues(lines: pa.Array, delimiter: str) -> Bools:
    """Which lines end inside quotes. A line with a quote keeps that state, flips it or sets it outright."""
    quoted = np.flatnonzero(to_numpy(pc.find_substring(lines, '"')) >= 0)
    opens, stays = np.zeros(len(lines), bool), np.ones(len(lines), bool)
    opens[quoted] = leaves_quote_open(take(lines, quoted), delimiter)
    if not opens.any():
        return opens
    stays[quoted] = leaves_quote_open(take(lines, quoted), delimiter, starting_inside=True)
    flips = np.cumsum(opens & ~stays)
    last_set = np.maximum.accumulate(np.where(opens == stays, np.arange(len(lines)), -1))
    inside: Bools = (flips + np.where(last_set >= 0, opens[last_set] - flips[last_set], 0)) % 2 == 1
    return inside


def _stray_quote(lines: pa.Array, continues: Bools, blank: Bools, delimiter: str, width: int) -> int | None:
    """The line of a quote that never closes, or that spans only lines which could be rows of their own."""
    if not continues.any():
        return None
    continued = np.concatenate([[False], continues[:-1]])
    openers = np.flatnonzero(continues & ~continued)
    if continues[-1]:
        return int(openers[-1])
    spanned = np.flatnonzero(continues | continued)
    text = take(lines, spanned)
    unquoted = pc.replace_substring_regex(text, f'(^|[{delimiter}])"(?:[^"]|"")*"', r"\1")
    like_a_row = blank[spanned]
    for variant in (text, unquoted):
        like_a_row |= to_numpy(pc.count_substring(variant, delimiter)) == width - 1
    all_rows = np.logical_and.reduceat(like_a_row, np.searchsorted(spanned, openers))
    return int(openers[all_rows][0]) if all_rows.any() else None
