"""Tab-separated text whose last column runs on over further tabs, as a list of tags may."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import literal, one_array, to_numpy
from groupaudit.arrays.text import matching
from groupaudit.errors import AuditError
from groupaudit.formats.records import QUOTED, Records

_MOST_COLUMNS = 200
_BARE_CELL = r"[^\t\r\n]*"
_CELL = f'(?:{QUOTED})?(?:[^"\t\r\n]{_BARE_CELL})?'
_FREE_TEXT = r"\S \S"


class Cut(NamedTuple):
    records: Records
    """The rows, each cut to the header's width."""
    tails: pa.Array
    """What was cut off each, from the tab on."""
    line: int
    """The first line that was too long."""


def cut_to_width(records: Records, width: int) -> Cut | None:
    """Cut off the fields past the header's last. None means that there are none."""
    most_tabs = to_numpy(pc.count_substring(records.text, "\t")).max(initial=0)
    if most_tabs < width or width > _MOST_COLUMNS:
        return None
    cell = _CELL if records.quoting else _BARE_CELL
    pattern = f"^(?P<head>(?:{cell}\t){{{width - 1}}}{cell})(?P<tail>\t[^\r\n]*)(?P<end>\r\n|\r|\n)$"
    head, tail, end = pc.extract_regex(records.text, pattern).flatten()
    is_long = to_numpy(tail.is_valid())
    if not is_long.any():
        return None
    text = pc.coalesce(pc.binary_join_element_wise(head, end, literal("")), records.text)
    return Cut(records._replace(text=text), pc.coalesce(tail, literal("")), int(records.lines[is_long.argmax()]))


def with_tails(last_column: Column, cut: Cut) -> Column:
    """Give the last column back what was cut off it."""
    cells = pc.coalesce(one_array(last_column).cast(cut.tails.type), literal(""))
    return pa.chunked_array([pc.binary_join_element_wise(cells, cut.tails, literal("")).cast(last_column.type)])


def columns_in_place(leading_columns: Sequence[Column]) -> int:
    """Count the columns up to and including the first of free text. A tab in that one would shift all the others."""
    for position, column in enumerate(leading_columns):
        if matching(one_array(column), _FREE_TEXT).any():
            return position + 1
    return len(leading_columns)


def too_many_fields(path: str, cut: Cut, width: int) -> AuditError:
    return AuditError(
        f"{path}:{cut.line}: this line has more fields than the header's {width}, "
        "and a column in use is last or follows free text",
        "Mend the line, and quote any cell that holds a tab.",
    )
