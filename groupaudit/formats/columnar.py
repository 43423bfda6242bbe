"""Parquet files, which are read a column at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa

from groupaudit.arrays import Column, Piece
from groupaudit.arrays.bridge import SAMPLE, TEXT, has_few_values, one_array
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.encodings import encodings_in
from groupaudit.formats.nested import FieldPath, descend, paths_in, paths_in_json
from groupaudit.formats.pandas_index import UNNAMED_INDEX, has_index_of_labels, range_index
from groupaudit.formats.table import PIECE_ROWS, Columns, ReadOptions, Table, fetch_once

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData, ParquetFile

CLAIM_METADATA = b"groupaudit"

_READ_BUFFER = 1 << 20
_SAMPLE_BUFFER = 1 << 16
_DICTIONARY_ROOM = 3 << 20
"""A dictionary of up to this many bytes stays in the cache."""
_BATCHES = 48
_LEAST_BATCH_ROWS = 1 << 16
_MOST_BATCH_ROWS = 1 << 18
_HUGE_TABLE_ROWS = 16 * PIECE_ROWS
"""Past this, a piece's batches are joined, so that later steps do not have too many chunks to pair up."""


def read_parquet(source: FileContent, options: ReadOptions) -> list[Table]:
    try:
        return [ParquetTable(source, options)]
    except (pa.ArrowException, OSError, ValueError) as error:
        raise AuditError(f"{source.path} is not a whole Parquet file", "Copy or write it again.") from error


class ParquetTable(Table):
    """A Parquet file stores each leaf, which is a plain column or a field of a record, in groups of rows."""

    reads_on_demand = True

    def __init__(self, source: FileContent, options: ReadOptions) -> None:
        self._source = source
        file = self._open()
        self._metadata = file.metadata
        self._schema = file.schema_arrow
        rows = self._metadata.num_rows
        self._group_rows = [self._metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        if sum(self._group_rows) != rows:
            raise ValueError("the row groups do not add up")
        self._paths = [path for field in self._schema for path in paths_in(field)]
        self._paths += paths_in_json(self._schema, self._first_cells, options.expected)
        self._leaves = {file.schema.column(leaf).path: leaf for leaf in range(self._metadata.num_columns)}
        self._repetitive: dict[int, bool] = {}
        self._index = range_index(self._schema, rows)

        names = [".".join(path) for path in self._paths]
        names += [heading for heading, _ in self._index if heading != UNNAMED_INDEX]
        super().__init__(source.path, "Parquet", names, rows)
        self.has_row_labels = has_index_of_labels(self._schema, rows)
        self.encodings = encodings_in(self.path, self._schema)
        self.recorded = (self._schema.metadata or {}).get(CLAIM_METADATA)

    def saved_schema(self) -> pa.Schema:
        return self._schema

    def batches(self, column: str, *, size: int) -> Iterator[pa.Array]:
        """Yield a column's cells as they were saved, in batches of about `size` bytes."""
        position = self.position(column)
        if position >= len(self._paths):
            yield from (one_array(fetch()) for fetch in self._pieces(position))
            return
        outermost, *inner = path = self._paths[position]
        wanted = ".".join(path) if ".".join(path) in self._leaves else outermost
        try:
            for group in range(len(self._group_rows)):
                batch_rows = self._rows_in_bytes(size, group, wanted)
                for batch in self._reopen().iter_batches(batch_rows, [group], [wanted], use_threads=False):
                    cells = batch.column(outermost)
                    yield descend(cells, tuple(inner)) if inner else cells
        except (pa.ArrowException, OSError) as error:
            raise AuditError(f"{self.path} is damaged: {error}") from error

    def _first_cells(self, position: int, count: int | None) -> Column:
        field = self._schema.field(position)
        batches = self._reopen().iter_batches(count or PIECE_ROWS, columns=[field.name], use_threads=False)
        return pa.chunked_array([batch.column(0) for batch in islice(batches, 1 if count else None)], field.type)

    def _rows_in_bytes(self, size: int, group: int, name: str) -> int:
        """Estimate how many rows of a column come to `size` bytes in one group."""
        leaves = [leaf for leaf_name, leaf in self._leaves.items() if f"{leaf_name}.".startswith(f"{name}.")]
        metadata = self._metadata.row_group(group)
        whole_size = sum(metadata.column(leaf).total_uncompressed_size for leaf in leaves)
        return max(1, self._group_rows[group] * size // max(whole_size, size))

    def _whole(self) -> Columns:
        table = self._read_groups(range(len(self._group_rows)), column=None)
        return [*self._index, *zip(table.column_names, table.columns, strict=True)]

    def _pieces(self, position: int) -> list[Piece]:
        if position >= len(self._paths):
            _, labels = self._index[position - len(self._paths)]
            return [fetch_once(labels)]
        return [partial(self._read_field, self._paths[position], groups) for groups in self._runs_of_groups()]

    def _runs_of_groups(self) -> list[list[int]]:
        """Gather the row groups into runs that are each worth a thread."""
        runs: list[list[int]] = []
        rows_in_run = 0
        for group, rows in enumerate(self._group_rows):
            if not runs or rows_in_run >= PIECE_ROWS // 2:
                runs.append([])
                rows_in_run = 0
            runs[-1].append(group)
            rows_in_run += rows
        return runs

    def _read_field(self, path: FieldPath, groups: list[int]) -> Column:
        outermost = path[0]
        name = ".".join(path)
        table = self._read_groups(groups, column=name if name in self._leaves else outermost)
        return descend(table.column(outermost), path[1:])

    def _read_groups(self, groups: Sequence[int], column: str | None) -> pa.Table:
        """Read one column of some row groups, or with no `column` all of them."""
        rows = sum(self._group_rows[group] for group in groups)
        try:
            if column is None:
                table = self._reopen().read_row_groups(groups)
            elif column in self._leaves and rows:
                table = self._read_leaf(groups, column)
            else:
                table = self._reopen().read_row_groups(groups, [column], use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise AuditError(f"{self.path} is damaged: {error}") from error
        if table.num_rows != rows:
            raise AuditError(f"{self.path} is damaged: a column has lost or gained rows")
        return table

    def _read_leaf(self, groups: Sequence[int], name: str) -> pa.Table:
        if self._is_repetitive(self._leaves[name], groups[0]):
            return self._reopen(as_dictionary=[name]).read_row_groups(groups, [name], use_threads=False)
        # In one go, Arrow would grow its buffer by doubling, and touch three times the memory.
        batch_rows = min(max(self.rows // _BATCHES, _LEAST_BATCH_ROWS), _MOST_BATCH_ROWS)
        file = self._reopen()
        table = pa.Table.from_batches(file.iter_batches(batch_rows, groups, [name], use_threads=False))
        return table.combine_chunks() if self.rows > _HUGE_TABLE_ROWS else table

    def _is_repetitive(self, leaf: int, group: int) -> bool:
        """Tell whether a leaf is text that is better read as a dictionary, which never spells the repeats out."""
        if self._metadata.schema.column(leaf).physical_type != "BYTE_ARRAY":
            return False
        if leaf not in self._repetitive:
            reader = self._open(metadata=self._metadata, buffer_size=_SAMPLE_BUFFER).reader
            batch = next(reader.iter_batches(SAMPLE, [group], [leaf], use_threads=False), None)
            self._repetitive[leaf] = (
                batch is not None
                and batch.column(0).type in (pa.string(), TEXT)
                and has_few_values(batch.column(0), self._group_rows[group], _DICTIONARY_ROOM)
            )
        return self._repetitive[leaf]

    def _reopen(self, as_dictionary: list[str] | None = None) -> "ParquetFile":
        """Open the file again, since each thread needs a reader of its own."""
        return self._open(metadata=self._metadata, as_dictionary=as_dictionary, buffer_size=_READ_BUFFER)

    def _open(
        self, *, metadata: "FileMetaData | None" = None, as_dictionary: list[str] | None = None, buffer_size: int = 0
    ) -> "ParquetFile":
        from pyarrow.parquet import ParquetFile

        return ParquetFile(
            self._source.open_for_arrow(),
            metadata=metadata,
            read_dictionary=as_dictionary,
            buffer_size=buffer_size,
            pre_buffer=False,
            coerce_int96_timestamp_unit="us",  # In nanoseconds, Spark's 9999-12-31 would wrap to 1816.
        )
