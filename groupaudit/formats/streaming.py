"""Fetch a column's cells whole and a few at a time, for cells that may each be a document or an image."""

from collections.abc import Iterator

import pyarrow as pa

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import chunks_of, is_list
from groupaudit.arrays.threads import strides
from groupaudit.formats.table import Table
from groupaudit.formats.typed.parquet_files import ParquetTable
from groupaudit.model.names import column_name

_BATCH_BYTES = 4 << 20


def cells_in_batches(table: Table, column: str) -> Iterator[pa.Array]:
    """Yield the cells in order, with lists and records as they were saved."""
    if isinstance(table, ParquetTable):
        yield from (table.shown(column, cells) for cells in table.batches(column, size=_BATCH_BYTES))
        return
    for cells in _saved_cells(table, column):
        for chunk in chunks_of(cells):
            for rows in strides(len(chunk), max(1, len(chunk) * _BATCH_BYTES // max(chunk.nbytes, 1))):
                yield chunk[rows]


def _saved_cells(table: Table, column: str) -> list[Column]:
    """An audit reads nested JSON as flat lists of text, so a nested column is taken from the table as saved."""
    pieces = [fetch() for fetch in table.pieces(column)]
    has_fields = any(column_name(name).startswith(f"{column}.") for name in table.names)
    if has_fields or any(is_list(piece.type) for piece in pieces):
        heading = table.heading(column)
        return [table.shown(column, cells) for name, cells in table.whole() if name == heading] or pieces
    return pieces
