"""Parquet files, which are read a column at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from groupaudit.arrays import Column, Piece
from groupaudit.arrays.bridge import SAMPLE, TEXT, has_few_values
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_values import FieldPath
from groupaudit.formats.encodings import field_in
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.storage.limits import MIB
from groupaudit.formats.table import BATCH_BYTES, FIRST_ROWS, PIECE_ROWS, NamedColumns, ReadOptions
from groupaudit.formats.typed.arrow_tables import CLAIM_METADATA, SAMPLED_JSON_CELLS, ArrowTable, refusing_damage

_READ_BUFFER = MIB
_SAMPLE_BUFFER = 1 << 16
_DICTIONARY_ROOM = 3 << 20
"""A dictionary of up to this many bytes stays in the cache."""
_RUN_ROWS = PIECE_ROWS // 2
_BATCHES = 48
_LEAST_BATCH_ROWS = 1 << 16
_MOST_BATCH_ROWS = 1 << 18
_HUGE_TABLE_ROWS = 16 * PIECE_ROWS
"""Past this, a piece's batches are joined, so that later steps do not have too many chunks to pair up."""


class ParquetTable(ArrowTable):
    """A Parquet file stores each leaf, which is a plain column or a field of a record, in groups of rows."""

    reads_on_demand = True

    def __init__(self, source: FileContent, options: ReadOptions) -> None:
        file = _open(source)
        self._metadata = metadata = file.metadata
        self._reopen = partial(_open, source, metadata=metadata)
        """Each thread needs a reader of its own."""
        self._group_rows = [metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        if sum(self._group_rows) != metadata.num_rows:
            raise ValueError("the row groups do not add up")
        self._leaves = {column.path: leaf for leaf, column in enumerate(file.schema)}
        self._repetitive: dict[int, bool] = {}

        def read(position: int) -> Column:
            return _open(source).reader.read_column(position)

        super().__init__(source.path, "Parquet", file.schema_arrow, metadata.num_rows, read, options)
        self.recorded = (self._schema.metadata or {}).get(CLAIM_METADATA)

    def batches(self, column: str) -> Iterator[pa.Array]:
        """Read only one batch at a time."""
        position = self.position(column)
        if position >= len(self._fields):
            yield from super().batches(column)
            return
        _, path = self._fields[position]
        name = self._stored_name(path)
        leaves = [leaf for leaf_name, leaf in self._leaves.items() if f"{leaf_name}.".startswith(f"{name}.")]
        with refusing_damage(self.path):
            for group, rows in enumerate(self._group_rows):
                metadata = self._metadata.row_group(group)
                group_size = sum(metadata.column(leaf).total_uncompressed_size for leaf in leaves)
                batch_rows = max(1, rows * BATCH_BYTES // max(group_size, BATCH_BYTES))
                for batch in self._reopen().iter_batches(batch_rows, [group], [name], use_threads=False):
                    yield self.shown(column, field_in(batch, path) if path[1:] else batch[path[0]])

    def first_rows(self, columns: Sequence[str]) -> list[Column]:
        names = list(map(self.heading, columns))
        with refusing_damage(self.path):
            for batch in self._reopen().iter_batches(FIRST_ROWS, columns=names, use_threads=False):
                found = dict(zip(batch.column_names, batch.columns, strict=True))
                return [found.get(name, pa.nulls(0)) for name in names]
        return []

    def _first_cells(self, position: int) -> Column:
        name = self._schema.names[position]
        for batch in self._reopen().iter_batches(SAMPLED_JSON_CELLS, columns=[name], use_threads=False):
            return batch[0]
        return pa.nulls(0)

    def _whole(self) -> NamedColumns:
        with refusing_damage(self.path):
            table = self._counted(self._reopen().read(), self.rows)
        return [*self._index, *zip(table.column_names, table.columns, strict=True)]

    def _pieces_of_field(self, position: int, path: FieldPath) -> list[Piece]:
        """Gather the row groups into runs that are each worth a thread."""
        starts = list(accumulate(self._group_rows, initial=0))
        runs = groupby(range(len(self._group_rows)), key=lambda group: starts[group] // _RUN_ROWS)
        return [partial(self._read_field, path, list(groups)) for _, groups in runs]

    def _read_field(self, path: FieldPath, groups: list[int]) -> Column:
        name = self._stored_name(path)
        rows = sum(self._group_rows[group] for group in groups)
        with refusing_damage(self.path):
            if name not in self._leaves or not rows:
                table = self._reopen().read_row_groups(groups, [name], use_threads=False)
            elif self._is_repetitive(self._leaves[name], groups[0]):
                table = self._reopen(read_dictionary=[name]).read_row_groups(groups, [name], use_threads=False)
            else:
                # In one go, Arrow would grow its buffer by doubling, and touch three times the memory.
                batch_rows = min(max(self.rows // _BATCHES, _LEAST_BATCH_ROWS), _MOST_BATCH_ROWS)
                table = pa.Table.from_batches(
                    self._reopen().iter_batches(batch_rows, groups, [name], use_threads=False)
                )
                table = table.combine_chunks() if self.rows > _HUGE_TABLE_ROWS else table
        return field_in(self._counted(table, rows), path)

    def _stored_name(self, path: FieldPath) -> str:
        """Name the least that must be read for a field: its own leaf, or else its whole column."""
        name = ".".join(path)
        return name if name in self._leaves else path[0]

    def _is_repetitive(self, leaf: int, group: int) -> bool:
        """Tell whether a leaf is text that is better read as a dictionary, which never spells the repeats out."""
        if self._metadata.schema.column(leaf).physical_type != "BYTE_ARRAY":
            return False
        if leaf not in self._repetitive:
            reader = self._reopen(buffer_size=_SAMPLE_BUFFER).reader
            batch = next(reader.iter_batches(SAMPLE, [group], [leaf], use_threads=False), None)
            self._repetitive[leaf] = (
                batch is not None
                and batch[0].type in (pa.string(), TEXT)
                and has_few_values(batch[0], self._group_rows[group], _DICTIONARY_ROOM)
            )
        return self._repetitive[leaf]

    def _counted(self, table: pa.Table, rows: int) -> pa.Table:
        """Refuse what was read unless it has the rows that the file promises."""
        if table.num_rows != rows:
            raise AuditError(f"{self.path} is damaged: a column has lost or gained rows")
        return table


def _open(source: FileContent, buffer_size: int = _READ_BUFFER, **options: object) -> ParquetFile:
    return ParquetFile(
        source.open_for_arrow(pa.OSFile),
        buffer_size=buffer_size,
        pre_buffer=False,
        coerce_int96_timestamp_unit="us",  # In nanoseconds, Spark's 9999-12-31 would wrap to 1816.
        **options,
    )
