"""Fetch a column's cells whole and a few at a time, for cells that may each be a document or an image."""

from collections.abc import Iterator

import pyarrow as pa

from groupaudit.formats.table import Table


def cells_in_batches(table: Table, column: str) -> Iterator[pa.Array]:
    """Yield the cells in order, with lists and records as they were saved."""
    return table.batches(column)
