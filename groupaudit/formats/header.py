"""Find the header of delimited text, below any title."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.sampling import SAMPLE_LINES, Line, Patterns, sample_lines
from groupaudit.formats.table import ReadOptions
from groupaudit.model.names import column_name

_HEADER_WITHIN = 5
"""In a file with no telling extension, a header is looked for in this many lines."""
_GLANCE_LINES = 3
_LONE_CELL_PENALTY = 0.5
"""A known name that is alone on its line may be a title, so it counts for less."""


class Header(NamedTuple):
    line: Line
    below_title: bool
    is_first_row: bool = False
    """True if the file has no header, and this line only shows its delimiter and width."""
    runs_on: bool = False
    """True if the first rows already show that the last column runs on."""


class _Merit(NamedTuple):
    """How much a line looks like the header. Known names come first, and the width settles a tie."""

    known_names: float
    fits_rows: bool


_LIKE_A_ROW = _Merit(known_names=-1, fits_rows=False)


def has_header(source: FileContent, options: ReadOptions) -> bool:
    """Tell whether a file with no telling extension has a line of column names."""
    return any(line.known_names(options) > 1 for line in sample_lines(source, options)[:_HEADER_WITHIN])


def find_header(source: FileContent, options: ReadOptions) -> Header:
    """Return the header. With `options.columns` it is the first row, unless that row is those very names."""
    lines = sample_lines(source, options, most=_GLANCE_LINES)
    if not options.columns and _start_plainly(lines, options):
        return Header(lines[0], below_title=False)
    lines = sample_lines(source, options)
    if not lines:
        raise AuditError(f"{source.path} is empty")
    first, *rows = lines
    if options.columns:
        is_header = _spells(first, options.columns)
        return Header(first, below_title=False, is_first_row=not is_header)
    if _lacks_name_for_row_names(first, rows):
        return Header(first._replace(cells=["", *first.cells], delimiter=rows[0].delimiter), below_title=False)
    position = _Search(source.path, lines, options).header_position()
    header = lines[position]
    runs_on = _runs_on(source.path, header, lines[position + 1 :])
    return Header(header, below_title=position > 0, runs_on=runs_on)


def _spells(line: Line, names: Sequence[str]) -> bool:
    """Tell whether a line starts with these names. pandas leaves the first out, over an index."""
    cells = list(map(column_name, line.cells[: len(names)]))
    wanted = list(map(column_name, names))
    return cells == wanted or (len(wanted) > 1 and cells == ["", *wanted[1:]])


def _start_plainly(lines: list[Line], options: ReadOptions) -> bool:
    """Tell whether a line with known names stands over full rows without any, so that no more need be weighed."""
    if len(lines) < _GLANCE_LINES or len({(line.delimiter, len(line.cells)) for line in lines}) > 1:
        return False
    first, *rows = lines
    if not all(len(line.filled) == len(line.cells) for line in lines):
        return False
    return first.known_names(options) > 1 and not any(row.known_names(options) for row in rows)


def _lacks_name_for_row_names(header: Line, rows: list[Line]) -> bool:
    """Tell whether this is R's `write.table`, which starts each row with a name and gives that column no heading."""
    if not _are_all_one_longer(header, rows):
        return False
    row_names = [row.cells[0] for row in rows]
    if header.starts_with_quote and all(row.starts_with_quote for row in rows):
        ends_in_delimiter = not any(row.cells[-1] for row in rows)
        return len(set(row_names)) == len(rows) and not ends_in_delimiter
    is_numbered = len(rows) > 1 and row_names == [str(number + 1) for number in range(len(rows))]
    return is_numbered and len(header.cells) > 1 and any(row.cells[-1] for row in rows)


def _are_all_one_longer(header: Line, rows: list[Line]) -> bool:
    delimiters = {line.delimiter for line in [header, *rows] if len(line.cells) > 1}
    return len(delimiters) == 1 and {len(row.cells) for row in rows} == {len(header.cells) + 1}


def _runs_on(path: str, header: Line, rows: list[Line]) -> bool:
    """Tell whether rows have more tabs than the header. One more in every row could as well be row names."""
    longer = [row for row in rows if row.delimiter == "\t" and len(row.cells) > len(header.cells)]
    if longer and _are_all_one_longer(header, rows) and any(row.cells[-1] for row in rows):
        raise AuditError(
            f"{path}:{rows[0].first_line}: this line has {len(header.cells) + 1} fields "
            f"where the header has {len(header.cells)}, as the next lines do",
            "Add the missing name at the start or the end of the header.",
        )
    return bool(longer) and header.delimiter == "\t"


class _Search:
    """Weighs the first lines of a file against each other."""

    def __init__(self, path: str, lines: list[Line], options: ReadOptions) -> None:
        self._path = path
        self._lines = lines
        self._known_names = [line.known_names(options) for line in lines]
        self._patterns = [line.patterns for line in lines]
        lower_half = lines[len(lines) // 2 :]
        widths = Counter(len(line.cells) for line in reversed(lower_half))
        self._row_width = max(widths, key=widths.__getitem__)

    def header_position(self) -> int:
        """Pick the likeliest line, provided that all above it are titles. The last line is taken for a row."""
        best = self._likeliest(among=max(len(self._lines) - 1, 1))
        doubtful = self._first_that_is_no_title(above=best)
        if doubtful is None:
            return best
        if self._known_names[best] - self._known_names[doubtful] > 1:
            raise AuditError(
                f"{self._path}:{self._lines[doubtful].first_line}: this line could be a row, "
                f"but the header is below it, on line {self._lines[best].first_line}",
                "Move it below the header, or delete it if it is a title.",
            )
        return self._likeliest(among=doubtful + 1)

    def _likeliest(self, *, among: int) -> int:
        return max(range(among), key=self._merit)

    def _merit(self, position: int) -> _Merit:
        """A header has known names, which do not recur in the rows below, and it is as wide as they are."""
        if position > 0 and self._recurs_below(position):
            return _LIKE_A_ROW
        line = self._lines[position]
        is_lone_cell = len(line.filled) == 1
        known_names: float = self._known_names[position]
        if known_names and is_lone_cell:
            known_names -= _LONE_CELL_PENALTY
        could_be_all_names = not is_lone_cell or self._row_width == 1 or _is_index_and_one_name(line)
        fits_rows = len(line.cells) == self._row_width and could_be_all_names
        return _Merit(known_names=known_names, fits_rows=fits_rows)

    def _recurs_below(self, position: int) -> bool:
        """Tell whether a later line, other than a repeat of this one, shares half of its patterns."""
        own = self._patterns[position]
        below = self._patterns[position : position + SAMPLE_LINES]
        return any(2 * len(own & other) >= len(own) for other in below if other != own)

    def _first_that_is_no_title(self, *, above: int) -> int | None:
        header = self._lines[above]
        up_to_header = self._patterns[: above + 1]
        row_patterns: Patterns = set()
        for patterns in self._patterns[above:]:
            if patterns not in up_to_header:
                row_patterns |= patterns
        set_apart = header.first_line > self._lines[above - 1].last_line + 1
        for position, line in enumerate(self._lines[:above]):
            lead = self._known_names[above] - self._known_names[position]
            resembles_rows = bool(self._patterns[position] & row_patterns)
            if resembles_rows or not _is_title(line, header, lead=lead, set_apart=set_apart):
                return position
        return None


def _is_index_and_one_name(line: Line) -> bool:
    """Tell whether this is the header that pandas writes over an index and one column, such as `,prediction`."""
    return len(line.cells) == 2 and not line.cells[0] and " " not in line.cells[1]


def _is_title(line: Line, header: Line, *, lead: int, set_apart: bool) -> bool:
    """A line that could be a row or a header is not a title.

    `lead` is how many more known names the header has, and `set_apart` says that a blank line is right above it.
    """
    filled = line.filled
    width = len(header.cells)
    if width == 1:
        reads_as_remark = any(" " in cell or cell.startswith("#") for cell in filled)
        return set_apart or len(line.cells) > 1 or reads_as_remark
    if len(filled) <= 1 or len(line.cells) != width or line.delimiter != header.delimiter:
        return True
    if filled[0].startswith("#") or (line.spaced and not header.spaced):
        return lead > 0
    lead_needed = 1 if set_apart else 2
    return len(filled) < len(header.filled) and lead >= lead_needed
