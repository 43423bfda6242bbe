"""Arrow's nested types, and Parquet files."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column, Piece
from groupaudit.arrays.bridge import SAMPLE, TEXT, has_few_values, one_array, to_arrow
from groupaudit.arrays.lists import is_list, with_elements
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.table import PIECE_ROWS, Table

CLAIM_METADATA = b"groupaudit"


def paths_in(field: pa.Field) -> Iterator[tuple[str, ...]]:
    """A column, and the fields of any records in it."""
    yield (field.name,)
    kind = field.type
    while is_list(kind):
        kind = kind.value_type
    if pa.types.is_struct(kind):
        yield from ((field.name, *path) for inner in kind for path in paths_in(inner))


def descend(column: Column, path: tuple[str, ...]) -> Column:
    if not path:
        return column
    column = one_array(column)
    if is_list(column.type):
        return with_elements(column, descend(column.flatten(), path))
    if not pa.types.is_struct(column.type):
        raise AuditError(
            f"The records that hold {path[0]!r} are mixed with other values", "Give it a column of its own."
        )
    return descend(pc.struct_field(column, path[0]), path[1:])


def _range_index(schema: pa.Schema, rows: int) -> list[tuple[str, pa.Array]]:
    """pandas keeps an evenly spaced index in the metadata alone."""
    indexes = json.loads((schema.metadata or {}).get(b"pandas", b"{}")).get("index_columns", [])
    named = [index for index in indexes if isinstance(index, dict) and index.get("name") is not None]
    ranges = [(str(index["name"]), np.arange(index["start"], index["stop"], index["step"])) for index in named]
    return [(name, to_arrow(values)) for name, values in ranges if len(values) == rows and name not in schema.names]


class ParquetTable(Table):
    reads_on_demand = True

    def __init__(self, source: FileContent) -> None:
        self._source, self._repetitive = source, dict[int, bool]()
        file = self._open()
        self._metadata, schema = file.metadata, file.schema_arrow
        self._group_rows = [self._metadata.row_group(group).num_rows for group in range(self._metadata.num_row_groups)]
        if sum(self._group_rows) != self._metadata.num_rows:
            raise ValueError("the row groups do not add up")
        self._paths = [path for field in schema for path in paths_in(field)]
        self._leaves = {file.schema.column(leaf).path: leaf for leaf in range(self._metadata.num_columns)}
        self._index = _range_index(schema, self._metadata.num_rows)
        names = [*(".".join(path) for path in self._paths), *(name for name, _ in self._index)]
        super().__init__(source.path, "Parquet", names, self._metadata.num_rows)
        self.recorded = (schema.metadata or {}).get(CLAIM_METADATA)

    def _open(self, **how: Any) -> Any:
        """Each thread needs a reader of its own."""
        from pyarrow.parquet import ParquetFile

        return ParquetFile(self._source.open_for_arrow(), pre_buffer=False, **how)

    def _pieces(self, position: int) -> list[Piece]:
        if position >= len(self._paths):
            return [lambda: self._index[position - len(self._paths)][1]]
        runs: list[list[int]] = []
        rows = PIECE_ROWS
        for group, size in enumerate(self._group_rows):
            if rows >= PIECE_ROWS // 2:
                runs.append([])
                rows = 0
            runs[-1].append(group)
            rows += size
        return [partial(self._read, self._paths[position], groups) for groups in runs]

    def _read(self, path: tuple[str, ...], groups: list[int]) -> Column:
        leaf = self._leaves.get(name := ".".join(path))
        return descend(self._read_groups(groups, [path[0] if leaf is None else name], leaf).column(path[0]), path[1:])

    def _read_groups(self, groups: Sequence[int], columns: list[str] | None, leaf: int | None = None) -> pa.Table:
        try:
            coded = leaf is not None and self._is_repetitive(leaf, groups[0])
            file = self._open(metadata=self._metadata, read_dictionary=columns if coded else None, buffer_size=1 << 20)
            if coded or leaf is None or not any(self._group_rows[group] for group in groups):
                table = file.read_row_groups(groups, columns, use_threads=columns is None)
            else:  # in one go, Arrow would grow its buffer by doubling, and touch three times the memory
                batches = file.iter_batches(
                    min(max(self.rows // 48, 1 << 16), 1 << 18), groups, columns, use_threads=False
                )
                table = pa.Table.from_batches(batches)
                table = table.combine_chunks() if self.rows > 16 * PIECE_ROWS else table
        except (pa.ArrowException, OSError) as error:
            raise AuditError(f"{self.path} is damaged: {error}") from error
        if table.num_rows != sum(self._group_rows[group] for group in groups):
            raise AuditError(f"{self.path} is damaged: a column has lost or gained rows")
        return table

    def _is_repetitive(self, leaf: int, group: int) -> bool:
        """Then the text is better read as a dictionary, which never spells the repeats out."""
        if self._metadata.schema.column(leaf).physical_type != "BYTE_ARRAY":
            return False
        if leaf not in self._repetitive:
            reader = self._open(metadata=self._metadata, buffer_size=1 << 16).reader
            self._repetitive[leaf] = any(
                batch[0].type in (pa.string(), TEXT) and has_few_values(batch[0], self._group_rows[group], 3 << 20)
                for batch in islice(reader.iter_batches(SAMPLE, [group], [leaf], use_threads=False), 1)
            )
        return self._repetitive[leaf]

    def _whole(self) -> list[tuple[str, Column]]:
        table = self._read_groups(range(len(self._group_rows)), None)
        return [*self._index, *zip(table.column_names, table.columns, strict=True)]
