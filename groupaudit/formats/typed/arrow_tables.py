"""Tables with an Arrow schema, which are read a column at a time, and the index that pandas notes in one."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Column, Piece
from groupaudit.arrays.bridge import chunks_of, to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_values import FieldPath, field_paths, values_in
from groupaudit.formats.encodings import descend, encodings_in, is_json, paths_in
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.table import NamedColumns, ReadOptions, Table, in_pieces
from groupaudit.model.names import ByName, column_name

SAMPLED_JSON_CELLS = 1000


class ArrowTable(Table):
    """A table of which only the schema and the number of rows are held."""

    chosen: Column | None = None
    """The positions of its rows among those that are stored, if it has only some of them."""

    def __init__(
        self, path: str, shape: str, schema: pa.Schema, rows: int, read: Callable[[int], Column], options: ReadOptions
    ) -> None:
        """`read` returns the column at a position in the schema."""
        self._schema = schema
        self._read = read
        self._index, self.has_row_labels = saved_index(schema, rows)
        self._fields = [
            (position, field) for position in range(len(schema)) for field in self._paths_in(position, options)
        ]
        """Each column and each field of records, after the position of its column. The index comes after these."""
        names = [".".join(field) for _, field in self._fields]
        names += [heading for heading, _ in self._index if heading != UNNAMED_INDEX]
        super().__init__(path, shape, names, rows)
        self.encodings = encodings_in(path, schema)

    def saved_schema(self) -> pa.Schema | None:
        return self._schema

    def _paths_in(self, position: int, options: ReadOptions) -> Iterator[FieldPath]:
        """Only its cells show the fields of a JSON column. All are searched only if an option names such a field."""
        column = self._schema.field(position)
        yield from paths_in(column)
        if is_json(column.type):
            is_wanted = any(name.startswith(f"{column_name(column.name)}.") for name in options.expected)
            cells = self._read(position) if is_wanted else self._first_cells(position)
            records = [{column.name: value} for value in values_in(cells)]
            yield from (path for path in field_paths(records) if ".".join(path) not in self._schema.names)

    def _first_cells(self, position: int) -> Column:
        return self._read(position)[:SAMPLED_JSON_CELLS]

    def _pieces(self, position: int) -> list[Piece]:
        if position < len(self._fields):
            return self._pieces_of_field(*self._fields[position])
        _, labels = self._index[0]
        return in_pieces(labels)

    def _pieces_of_field(self, position: int, path: FieldPath) -> list[Piece]:
        """Descend a chunk at a time, so that the bytes of a recording are not copied for the sake of its path."""
        column = self._read(position)
        chunks = [column] if is_json(column.type) else chunks_of(column)  # JSON's could decode to different types.
        return in_pieces(self._chosen_rows(pa.chunked_array([descend(chunk, path[1:]) for chunk in chunks])))

    def _whole(self) -> NamedColumns:
        columns = [self._chosen_rows(self._read(position)) for position in range(len(self._schema))]
        return [*self._index, *zip(self._schema.names, columns, strict=True)]

    def _chosen_rows(self, column: Column) -> Column:
        return column if self.chosen is None else column.take(self.chosen)


def read_arrow(source: FileContent, options: ReadOptions) -> Table:
    """Read either of Arrow's layouts: the file, which is also Feather, or the stream, which Hugging Face saves."""
    is_stream = not source.starts_with(b"ARROW1")
    open_reader = pa.ipc.open_stream if is_stream else pa.ipc.open_file

    def read(position: int) -> Column:
        with refusing_damage(source.path):
            file = source.open_for_arrow()
            reading = pa.ipc.IpcReadOptions(included_fields=[position], use_threads=False)
            column = open_reader(file, options=reading).read_all().column(0)
            column.validate(full=True)  # Arrow trusts the offsets in a file, and a wrong one would end the process.
        if is_stream and file.tell() < file.size():
            raise AuditError(f"{source.path} goes on after its table ends", "Pass joined files as separate arguments.")
        return column

    schema = open_reader(source.open_for_arrow()).schema
    return ArrowTable(source.path, "Arrow", schema, len(read(0)), read, options)


@contextmanager
def refusing_damage(path: str) -> Iterator[None]:
    """Put Arrow's failure to read a column into the user's words."""
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise AuditError(f"{path} is damaged: {error}", "Copy or write it again.") from error


CLAIM_METADATA = b"groupaudit"
PANDAS_METADATA = b"pandas"


def unnamed_level(level: int) -> str:
    """Return the heading under which Arrow saves a level of an index that has no name."""
    return f"__index_level_{level}__"


UNNAMED_INDEX = unnamed_level(0)


def pandas_metadata(schema: pa.Schema) -> ByName:
    metadata: ByName = json.loads((schema.metadata or {}).get(PANDAS_METADATA, b"{}"))
    return metadata


def range_heading(index: ByName, schema: pa.Schema) -> str:
    """Return the heading for an evenly spaced index: its own name, unless it has none or a column has the same."""
    name = index.get("name")
    if name is None or str(name) in schema.names:
        return UNNAMED_INDEX
    return str(name)


def has_labels(data: Any) -> bool:
    """Tell whether this is a DataFrame or a Series whose index is not just the row numbers."""
    if not hasattr(data, "iloc"):
        return False

    from pandas import RangeIndex

    return not data.index.equals(RangeIndex(len(data)))


def saved_index(schema: pa.Schema, rows: int) -> tuple[NamedColumns, bool]:
    """Give the index that no column holds, and tell whether the table's index is other than the row numbers.

    Only an evenly spaced index has no column. It is left out if it is the row numbers and has no name.
    """
    levels = pandas_metadata(schema).get("index_columns")
    if not levels or not isinstance(levels[0], dict):
        return [], bool(levels)
    index = levels[0]
    heading = range_heading(index, schema)
    labels = range(index["start"], index["stop"], index["step"])
    has_row_labels = labels != range(rows)
    if len(labels) == rows and (has_row_labels or heading != UNNAMED_INDEX):
        return [(heading, to_arrow(np.arange(labels.start, labels.stop, labels.step)))], has_row_labels
    return [], has_row_labels
