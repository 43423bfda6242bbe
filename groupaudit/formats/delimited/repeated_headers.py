"""Find the header again among the rows, where joining files with `cat` leaves it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools
from groupaudit.arrays.bridge import chunks_of, literal, one_array, text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.text import is_filled
from groupaudit.errors import AuditError
from groupaudit.formats.delimited.dialect import Dialect
from groupaudit.formats.delimited.records import RowTexts
from groupaudit.formats.delimited.sampling import cells_of
from groupaudit.model.names import column_name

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
        cells = pc.utf8_lower(pc.utf8_trim(one_array(column.filter(to_arrow(flags))), _PADDING))
        flags[np.flatnonzero(flags)] = to_numpy(pc.is_in(cells, names.cast(cells.type))) | ~is_filled(cells)
    return flags


def _is_empty_or_starts(cells: pa.Array, initials: Bools) -> Bools:
    offsets, content = text_parts(cells)
    flags: Bools = offsets[:-1] == offsets[1:]
    if len(content):
        flags |= initials.take(content.take(offsets[:-1], mode="clip"))
    return flags


@lru_cache(maxsize=1)
def _names_and_initials(headings: tuple[str, ...]) -> tuple[pa.Array, Bools]:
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
    suspects = rows.text.filter(to_arrow(rows_like(table, dialect.names)))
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
    return to_numpy(pc.is_in(rows.text, texts(repeats))) if repeats else np.zeros(table.num_rows, bool)
