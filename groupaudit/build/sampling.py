"""Take cells from all over some tables, or a whole column, as text."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from groupaudit.arrays import TextArray
from groupaudit.arrays.bridge import TEXT, is_list, one_array, repeated, take
from groupaudit.arrays.counting import spans
from groupaudit.arrays.text import as_text, is_binary
from groupaudit.build.tables import InputTable
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.names import Item, column_name

_LEAST_BYTES = 64
"""Shorter bytes are an id or a digest."""
_MOST_PIECES = 4
_MOST_CELLS = 6000
_RUN = 20
"""Rows are sampled in runs, since neighbours are the ones that share an identity."""


def sampled_cells(inputs: Sequence[InputTable], columns: Sequence[str]) -> dict[str, list[str]]:
    """Give some filled cells of each column that can be read."""
    cells: dict[str, list[str]] = {column: [] for column in columns}
    for source in inputs:
        cells = {column: cells[column] for column in _load(source, list(cells))}
        for column, own in cells.items():
            with suppress(AuditError):
                pieces = at_even_steps(source.pieces(column), _MOST_PIECES) if source.rows else []
                for fetch in pieces:
                    own += _some_of(one_array(fetch()), _MOST_CELLS // len(inputs) // len(pieces))
    return {column: own for column, own in cells.items() if own}


def _load(source: InputTable, columns: Sequence[str]) -> Sequence[str]:
    """Load the columns, or else all but the last, which may run on over further tabs. Give those that were loaded."""
    for tried in (columns, columns[:-1]):
        with suppress(AuditError):
            source.table.load(list(map(source.origin, tried)))
            return tried
    return []


def whole_column(source: InputTable, column: str) -> TextArray:
    """Give every cell of a column as text."""
    cells = [fetch() for fetch in source.pieces(column)]
    if any(pa.types.is_nested(piece.type) for piece in cells):
        return repeated("", source.rows).cast(TEXT)
    return one_array(pa.chunked_array(list(map(as_text, cells)), TEXT))


def at_even_steps(items: Sequence[Item], most: int) -> list[Item]:
    """Pick some items at even steps, with the first and the last."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(most, len(items)))]


def _some_of(cells: pa.Array, most: int) -> list[str]:
    while is_list(cells.type):
        cells = cells.flatten()
    if pa.types.is_nested(cells.type) or is_binary(cells.type):
        return []
    step = len(cells) // most + 1
    starts = np.arange(0, len(cells), _RUN * step)
    rows = spans(starts, np.minimum(len(cells) - starts, _RUN))
    return list(filter(None, as_text(take(cells, rows)).to_pylist()))


def holds_long_bytes(table: Table, column: str) -> bool:
    """Only a table that came with an Arrow schema can hold bytes, and its first cells are enough to tell."""
    types = [field.type for field in table.saved_schema() or () if column_name(field.name) == column.partition(".")[0]]
    if not any("binary" in str(kind) for kind in types):
        return False
    cells = next(table.batches(column), pa.nulls(0))
    return is_binary(cells.type) and cells.nbytes > _LEAST_BYTES * len(cells)
