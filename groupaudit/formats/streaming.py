"""Fetch a column's cells whole and a few at a time, for cells that may each be a document or an image."""

from collections.abc import Iterator

import pyarrow as pa

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import chunks_of
from groupaudit.arrays.lists import is_list
from groupaudit.arrays.threads import strides
from groupaudit.errors import AuditError
from groupaudit.formats.columnar import ParquetTable
from groupaudit.formats.nested import descend
from groupaudit.formats.table import Table
from groupaudit.model.names import column_name

_BATCH_BYTES = 4 << 20


def cells_in_batches(table: Table, column: str) -> Iterator[pa.Array]:
    """Yield the cells in order, with lists and records as they were saved."""
    if isinstance(table, ParquetTable) and table.position(column) < len(table._paths):
        try:
            yield from _parquet_batches(table, column)
        except (pa.ArrowException, OSError) as error:
            raise AuditError(f"{table.path} is damaged: {error}") from error
        return
    for cells in _saved_cells(table, column):
        for chunk in chunks_of(cells):
            for rows in strides(len(chunk), _batch_rows(len(chunk), chunk.nbytes)):
                yield chunk[rows]


def _saved_cells(table: Table, column: str) -> list[Column]:
    """An audit reads nested JSON as flat lists of text, so a nested column is taken from the table as saved."""
    pieces = [fetch() for fetch in table.pieces(column)]
    has_fields = any(column_name(name).startswith(f"{column}.") for name in table.names)
    if has_fields or any(is_list(piece.type) for piece in pieces):
        return [cells for name, cells in table.whole() if column_name(name) == column] or pieces
    return pieces


def _batch_rows(rows: int, size: int) -> int:
    return max(1, rows * _BATCH_BYTES // max(size, 1))


def _parquet_batches(table: ParquetTable, column: str) -> Iterator[pa.Array]:
    path = table._paths[table.position(column)]
    name = ".".join(path)
    wanted = name if name in table._leaves else path[0]
    leaves = [leaf for leaf_name, leaf in table._leaves.items() if f"{leaf_name}.".startswith(f"{wanted}.")]
    for group, rows in enumerate(table._group_rows):
        metadata = table._metadata.row_group(group)
        size = sum(metadata.column(leaf).total_uncompressed_size for leaf in leaves)
        batch_rows = min(_batch_rows(rows, size), max(rows, 1))
        for batch in table._reopen().iter_batches(batch_rows, [group], [wanted], use_threads=False):
            cells = batch.column(path[0])
            yield descend(cells, path[1:]) if path[1:] else cells
