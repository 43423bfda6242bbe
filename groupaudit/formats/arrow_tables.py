"""Arrow data that is read a column at a time: Arrow and Feather files, and data sets that lie on disk."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa

from groupaudit.arrays import Column, Piece
from groupaudit.arrays.bridge import chunks_of
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.encodings import encodings_in
from groupaudit.formats.nested import FieldPath, descend, is_json, paths_in, paths_in_json
from groupaudit.formats.pandas_index import UNNAMED_INDEX, has_index_of_labels, range_index
from groupaudit.formats.table import Columns, MemoryTable, ReadOptions, Table

ARROW_FILE_MAGIC = b"ARROW1\0\0"


class ArrowTable(MemoryTable):
    """A table of which only the schema and the number of rows are held."""

    def __init__(
        self,
        path: str,
        shape: str,
        schema: pa.Schema,
        rows: int,
        read: Callable[[int], Column],
        options: ReadOptions,
        *,
        chosen: Column | None = None,
    ) -> None:
        """`read` returns the column at a position in the schema. `chosen` picks the table's rows from that column."""
        self._chosen = chosen
        self._schema = schema
        self._read = read
        self._index = range_index(schema, rows)
        fields: list[tuple[str, Column | Piece]] = [
            (".".join(field_path), partial(self._read_field, position, field_path))
            for position, field in enumerate(schema)
            for field_path in paths_in(field)
        ]
        for field_path in paths_in_json(schema, lambda position, count: read(position)[:count], options.expected):
            position = schema.names.index(field_path[0])
            fields.append((".".join(field_path), partial(self._read_field, position, field_path)))
        fields += [(heading, labels) for heading, labels in self._index if heading != UNNAMED_INDEX]
        super().__init__(path, shape, rows, fields)
        self.has_row_labels = has_index_of_labels(schema, rows)
        self.encodings = encodings_in(path, schema)

    def saved_schema(self) -> pa.Schema:
        return self._schema

    def _whole(self) -> Columns:
        columns = [self._chosen_rows(self._read(position)) for position in range(len(self._schema))]
        return [*self._index, *zip(self._schema.names, columns, strict=True)]

    def _read_field(self, position: int, path: FieldPath) -> Column:
        """Descend a chunk at a time, so that the bytes of a recording are not copied for the sake of its path."""
        column = self._read(position)
        if is_json(column.type):  # Its chunks could decode to different types.
            return descend(self._chosen_rows(column), path[1:])
        return self._chosen_rows(pa.chunked_array([descend(chunk, path[1:]) for chunk in chunks_of(column)]))

    def _chosen_rows(self, column: Column) -> Column:
        return column if self._chosen is None else column.take(self._chosen)


def read_arrow(source: FileContent, options: ReadOptions) -> list[Table]:
    """Read either of Arrow's layouts: the file, which is also Feather, or the stream, which Hugging Face saves."""
    try:
        schema = _open(source, source.map_for_arrow(), fields=[]).schema
        rows = len(_read_column(source, 0))
        return [ArrowTable(source.path, "Arrow", schema, rows, partial(_read_column, source), options)]
    except (pa.ArrowException, OSError, ValueError, IndexError) as error:
        raise _damaged(source) from error


def _read_column(source: FileContent, position: int) -> Column:
    try:
        file = source.map_for_arrow()
        reader = _open(source, file, fields=[position])
        column = reader.read_all().column(0)
        column.validate(full=True)  # Arrow trusts the offsets in a file, and a wrong one would end the process.
    except (pa.ArrowException, OSError) as error:
        raise _damaged(source) from error
    if isinstance(reader, pa.RecordBatchStreamReader) and file.tell() < file.size():
        raise AuditError(f"{source.path} goes on after its table ends", "Pass joined files as separate arguments.")
    return column


def _open(
    source: FileContent, file: pa.NativeFile, *, fields: list[int]
) -> pa.RecordBatchFileReader | pa.RecordBatchStreamReader:
    """Open a reader of some columns, or with no `fields` of all."""
    options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
    if source.starts_with(ARROW_FILE_MAGIC):
        return pa.ipc.open_file(file, options=options)
    return pa.ipc.open_stream(file, options=options)


def _damaged(source: FileContent) -> AuditError:
    return AuditError(f"{source.path} is not a whole Arrow or Feather 2 file", "Copy or write it again.")
