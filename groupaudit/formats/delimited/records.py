"""Account for every line of delimited text: which lines form one row, and which are blank or the header again.

Joining files with `cat` leaves a header among the rows.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints, TextArray
from groupaudit.arrays.bridge import (
    Bytes,
    choose,
    chunks_of,
    elements_at,
    filtered,
    is_among,
    literal,
    one_array,
    take,
    text_from,
    text_parts,
    texts,
)
from groupaudit.arrays.text import is_filled, joined, matching, occurrences
from groupaudit.arrays.threads import strides
from groupaudit.errors import AuditError
from groupaudit.formats.delimited.dialect import Dialect, cells_of
from groupaudit.formats.delimited.quotes import INSIDE_QUOTES, QUOTED, ends_inside_quotes
from groupaudit.formats.storage.limits import refuse_long_line
from groupaudit.model.names import Strings, column_name

_BLANK_LINE = r'^(?:[\s,;|\x{feff}\x{a0}]|"")*$'
_ONE_EMPTY_CELL = '""\n'
_BYTES_IN_CACHE = 1 << 18
_SAMPLE_ROWS = 300
_TELLING_COLUMNS = 8
"""How many leading columns are compared to tell a swallowed row from a line of prose."""
_MOST_COLUMNS_TO_CUT = 200
_BARE_CELL = r"[^\t\r\n]*"
_CELL = f'(?:{QUOTED})?(?:[^"\t\r\n]{_BARE_CELL})?'


def split_lines(path: str, data: bytes) -> TextArray:
    """Give every line of some text, with its line end, which is LF, CRLF or CR."""
    body = np.frombuffer(data, np.uint8)
    has_return = b"\r" in data
    starts = [np.zeros(1, int)]
    for part in strides(len(body) - 1, _BYTES_IN_CACHE):
        ends_line = body[part] == ord("\n")
        if has_return:
            ends_line |= (body[part] == ord("\r")) & (body[1:][part] != ord("\n"))
        starts.append(np.flatnonzero(ends_line) + (part.start + 1))
    return _cut_text(path, np.concatenate([*starts, [len(data)]]), data)


def _cut_text(path: str, offsets: Ints, data: bytes | Bytes) -> TextArray:
    """Cut text into lines or rows at these offsets, unless one would be too long."""
    refuse_long_line(path, np.diff(offsets).max(initial=0))
    return text_from(offsets, data)


class RowTexts:
    """The lines below the header, grouped into rows, less the blank ones.

    After a stray quote, tab-separated text has a row on each line, and any other is refused. `trust_quotes` says that
    no quote can be stray, as in the export of a spreadsheet.
    """

    def __init__(self, path: str, lines: TextArray, dialect: Dialect, *, trust_quotes: bool) -> None:
        first_line = dialect.lines_above + 1
        blank = matching(lines, _BLANK_LINE)
        continues = ends_inside_quotes(lines, dialect.delimiter)
        stray = None if trust_quotes else _stray_quote(lines, continues, blank, dialect)
        if stray is not None:
            if dialect.delimiter != "\t":
                raise AuditError(
                    f"{path}:{first_line + stray}: a quote opens here and would swallow the rows after it",
                    "Close the quote, or double it inside a quoted cell. "
                    "If those lines really are one cell, save the table as Parquet or JSON lines.",
                )
            continues[:] = False
        starts = np.flatnonzero(~np.roll(continues, 1))
        offsets, content = text_parts(lines)
        self.text = _cut_text(path, np.append(offsets[starts], offsets[-1]), content)
        """The text of each row, with its line end."""
        self.lines = self.possible_lines = starts + first_line
        """The line on which each row starts. The second also keeps those of the texts that prove to be no rows."""
        self.quoting = stray is None
        """False if quotes are ordinary characters."""

        blank = blank[starts]
        if dialect.width == 1:  # There, a blank line between rows is how a missing value is saved.
            self.text = choose(blank, literal(_ONE_EMPTY_CELL), self.text)
            blank = np.logical_and.accumulate(blank) | np.logical_and.accumulate(blank[::-1])[::-1]
        self.keep(~blank)

    def keep(self, is_row: Bools) -> None:
        """Drop the texts that are not flagged as rows."""
        if not is_row.all():
            self.text = filtered(self.text, is_row)
            self.lines = self.lines[is_row]

    def cut_to_width(self, width: int) -> TextArray | None:
        """Cut off the tab-separated fields past the header's last, and give them. A row that has none gives a null."""
        most_tabs = occurrences(self.text, "\t").max(initial=0)
        if most_tabs < width or width > _MOST_COLUMNS_TO_CUT:
            return None
        cell = _CELL if self.quoting else _BARE_CELL
        pattern = f"^(?P<head>(?:{cell}\t){{{width - 1}}}{cell})(?P<tail>\t[^\r\n]*)(?P<end>\r\n|\r|\n)$"
        head, tail, end = pc.extract_regex(self.text, pattern).flatten()
        self.text = pc.coalesce(joined(head, end), self.text)
        return tail if tail.null_count < len(tail) else None


def _stray_quote(lines: TextArray, continues: Bools, blank: Bools, dialect: Dialect) -> int | None:
    """Return the line of a quote that never closes, or that spans lines which could be rows of their own."""
    continued = np.append(False, continues)[:-1]
    spanned = np.flatnonzero(continues | continued)
    if not len(spanned):
        return None
    is_swallowed = continued[spanned]
    openers = np.flatnonzero(~is_swallowed)
    if continues[-1]:
        return int(spanned[openers[-1]])

    text = take(lines, spanned)
    is_blank = blank[spanned]
    whole_rows = take(lines, np.flatnonzero(~continues & ~continued)[:_SAMPLE_ROWS])
    row_starts = take(lines, np.flatnonzero(~continued & ~blank)[:_SAMPLE_ROWS])
    only_rows = np.logical_and.reduceat(is_blank | _could_be_rows(text, is_swallowed, whole_rows, dialect), openers)
    resembling = np.add.reduceat(_resembles(text, is_swallowed, row_starts, dialect), openers)
    filled = np.add.reduceat(is_swallowed & ~is_blank, openers)
    is_stray = only_rows | (2 * resembling >= np.maximum(filled, 1))
    return next(map(int, spanned[openers[is_stray]]), None)


def _could_be_rows(lines: TextArray, starts_inside: Bools, rows: TextArray, dialect: Dialect) -> Bools:
    """Flag the lines that have a row's number of delimiters, with or without those in quoted cells, and are no prose.

    If the `rows` follow a comma or a semicolon with a space only inside quotes, that marks prose: in the cell that a
    line leaves open, or that it closes properly.
    """
    delimiter = dialect.delimiter
    quoted_cell = f"(^|[{delimiter}]){QUOTED}"
    without_quoted = pc.replace_substring_regex(lines, quoted_cell, r"\1")
    fits: Bools = occurrences(lines, delimiter) == dialect.width - 1
    fits |= occurrences(without_quoted, delimiter) == dialect.width - 1
    if delimiter not in ",;" or matching(pc.replace_substring_regex(rows, quoted_cell, r"\1"), f"{delimiter} ").any():
        return fits
    prose = f"{INSIDE_QUOTES}{delimiter} {INSIDE_QUOTES}"
    opens_prose = matching(lines, f'(?:^|{delimiter})"{prose}$')
    goes_on_with_prose = matching(lines, f'^{prose}(?:$|"[{delimiter}\r\n]|"$)')
    return fits & ~np.where(starts_inside, goes_on_with_prose, opens_prose)


def _resembles(lines: TextArray, starts_inside: Bools, rows: TextArray, dialect: Dialect) -> Bools:
    """Flag the lines that start inside quotes, with cells like the rows' leading ones. All numbers are alike."""
    delimiter = dialect.delimiter
    columns = min(dialect.width - 1, _TELLING_COLUMNS)

    def leading_cells(text: TextArray) -> list[TextArray]:
        cells = elements_at(pc.split_pattern(text, delimiter, max_splits=columns), range(columns))
        return [pc.replace_substring_regex(column, "[0-9]+", "0") for column in cells]

    # In prose, a space follows each delimiter.
    is_candidate = starts_inside & matching(lines, f"[{delimiter}][^ ]") & (columns > 0)
    candidates = filtered(lines, is_candidate)
    inside_quotes = pc.replace_substring_regex(candidates, f'(?s)^({INSIDE_QUOTES})".*', r"\1")
    pairs = zip(leading_cells(inside_quotes), leading_cells(rows), strict=True)
    alike = sum(is_among(own, usual) & matching(own, "(?s).") for own, usual in pairs)
    is_wide_enough = occurrences(inside_quotes, delimiter) >= dialect.width - 1
    resembles = np.zeros(len(lines), bool)
    resembles[is_candidate] = (alike >= 2) | (is_wide_enough & (2 * alike >= columns))
    return resembles


_PADDING = ' \t\xa0\ufeff",;|'


def rows_like(table: pa.Table, headings: Sequence[str]) -> Bools:
    """Flag the rows in which every cell that was read is one of these headings, or is empty."""
    names, initials = _names_and_initials(tuple(headings))
    flags = np.ones(table.num_rows, bool)
    for column in table.columns:  # First bytes rule out nearly all rows, and cost little.
        flags &= np.concatenate([_is_empty_or_starts(cells, initials) for cells in chunks_of(column)])
        if not flags.any():
            return flags
    for column in table.columns:
        cells = pc.utf8_lower(pc.utf8_trim(one_array(filtered(column, flags)), _PADDING))
        flags[np.flatnonzero(flags)] = is_among(cells, names) | ~is_filled(cells)
    return flags


def _is_empty_or_starts(cells: TextArray, initials: Bools) -> Bools:
    offsets, content = text_parts(cells)
    flags: Bools = offsets[:-1] == offsets[1:]
    if len(content):
        flags |= initials.take(content.take(offsets[:-1], mode="clip"))
    return flags


@lru_cache(maxsize=1)
def _names_and_initials(headings: Strings) -> tuple[TextArray, Bools]:
    """Give the names, and for each byte whether a cell that starts with it could be one. Many files share a header."""
    names = list(map(column_name, headings))
    letters = "".join(name[:1] for name in names)
    could_start = np.ones(256, bool)
    could_start[ord("!") : ord("~") + 1] = False
    could_start[list(f"{letters}{letters.upper()}".encode())] = True
    return texts(names), could_start


def repeats_of_header(path: str, rows: RowTexts, table: pa.Table, dialect: Dialect) -> Bools:
    """Flag the rows that are the header, given some of their columns. The header in another order is refused."""
    names = list(map(column_name, dialect.names))
    longest_run, *_ = max(names, key=len).replace('"', "\n").split("\n")
    suspects = filtered(rows.text, rows_like(table, dialect.names))
    repeats = []
    for text in suspects.filter(pc.match_substring(suspects, longest_run, ignore_case=True)).unique().to_pylist():
        cells = [column_name(cell) for cell in cells_of(text.lstrip("\ufeff"), dialect.delimiter)[: len(names)]]
        if cells == names:
            repeats.append(text)
        elif sorted(cells) == sorted(names):
            line = rows.lines[pc.index(rows.text, literal(text)).as_py()]
            raise AuditError(
                f"{path}:{line}: the header comes again with its columns in another order",
                "Pass the files that were joined as separate arguments.",
            )
    return is_among(rows.text, texts(repeats)) if repeats else np.zeros(table.num_rows, bool)
