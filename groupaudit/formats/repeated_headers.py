"""Find the header again among the rows, where joining files with `cat` leaves it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Ints
from groupaudit.arrays.bridge import one_array, take, text_parts, texts, to_numpy
from groupaudit.errors import AuditError
from groupaudit.formats.records import Records
from groupaudit.formats.sampling import cells_of
from groupaudit.model.names import column_name

_VISIBLE_ASCII = slice(ord("!"), ord("~") + 1)
_PADDING = ' \t\xa0\ufeff",;|'


def rows_like(table: pa.Table, headings: Sequence[str]) -> Ints:
    """Return the rows in which every cell that was read is one of these headings."""
    wanted, initials = _names_and_initials(tuple(headings))
    found = [NO_ROWS]
    start = 0
    for batch in table.to_batches():
        rows: Ints = np.arange(batch.num_rows)
        for column in batch.columns:  # First bytes rule out nearly all rows, and cost little.
            rows = _starting_with(column, rows, initials)
        for column in batch.columns:
            rows = _spelling_one_of(column, rows, wanted)
        found.append(rows + start)
        start += batch.num_rows
    return np.concatenate(found)


def repeats_of_header(path: str, records: Records, suspects: Ints, header: Sequence[str], delimiter: str) -> Ints:
    """Return those of the suspect rows that are the header. The header in another order is refused."""
    names = [column_name(heading) for heading in header]
    longest_run, *_ = max(names, key=len).replace('"', "\n").split("\n")
    plausible = suspects[to_numpy(pc.match_substring(take(records.text, suspects), longest_run, ignore_case=True))]
    distinct = one_array(take(records.text, plausible).dictionary_encode())
    codes = to_numpy(distinct.indices)
    is_header = np.zeros(len(distinct.dictionary), bool)
    for code, text in enumerate(distinct.dictionary.to_pylist()):
        cells = [column_name(cell) for cell in cells_of(text.lstrip("\ufeff"), delimiter)[: len(names)]]
        if cells == names:
            is_header[code] = True
        elif sorted(cells) == sorted(names):
            line = records.lines[plausible[codes == code]].min()
            raise AuditError(
                f"{path}:{line}: the header comes again with its columns in another order",
                "Pass the files that were joined as separate arguments.",
            )
    repeats: Ints = plausible[is_header[codes]]
    return repeats


@lru_cache(maxsize=1)
def _names_and_initials(headings: tuple[str, ...]) -> tuple[pa.Array, Bools]:
    """Give the names, and for each byte whether a cell that starts with it could be one. Many files share a header."""
    names = [column_name(heading) for heading in headings]
    possible = np.ones(256, bool)
    possible[_VISIBLE_ASCII] = False
    for initial in {name[:1] for name in names}:
        for letter in initial + initial.upper():
            if letter.isascii():
                possible[ord(letter)] = True
    return texts(names), possible


def _starting_with(column: pa.Array, rows: Ints, initials: Bools) -> Ints:
    """Keep the rows whose cell is empty or starts with one of the initials."""
    if not len(rows):
        return rows
    offsets, content = text_parts(column)
    if not len(content):
        return rows
    starts = offsets.take(rows)
    is_empty = starts == offsets[1:].take(rows)
    kept: Ints = rows[initials.take(content.take(starts, mode="clip")) | is_empty]
    return kept


def _spelling_one_of(column: pa.Array, rows: Ints, names: pa.Array) -> Ints:
    if not len(rows):
        return rows
    cells = pc.utf8_lower(pc.utf8_trim(take(column, rows), _PADDING))
    matches = pc.is_in(cells, names.cast(cells.type))
    kept: Ints = rows[to_numpy(matches) | to_numpy(cells.is_null())]
    return kept
