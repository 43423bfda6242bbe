"""Arrow columns whose cells are lists, records or JSON."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import is_list, one_array, with_elements_and_nulls
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_values import FieldPath, field_column, values_in


def paths_in(field: pa.Field) -> Iterator[FieldPath]:
    """Yield the path of a column, and of every field of the records in it."""
    yield (field.name,)
    kind = field.type
    while is_list(kind):
        kind = kind.value_type
    if pa.types.is_struct(kind):
        for inner in kind:
            for path in paths_in(inner):
                yield (field.name, *path)


def descend(column: Column, path: FieldPath = ()) -> Column:
    """Return a column, or a field of its records, as an audit reads it.

    A list of records gives a list of that field. Arrow's JSON type is read as the same values are in a JSON file.
    """
    if is_json(column.type):
        return field_column(values_in(column), path)
    if not path:
        return column
    array = one_array(column)
    if is_list(array.type):
        return with_elements_and_nulls(array, descend(array.flatten(), path))
    if not pa.types.is_struct(array.type):
        raise AuditError(
            f"The records that hold {path[0]!r} are mixed with other values", "Give it a column of its own."
        )
    return descend(pc.struct_field(array, path[0]), path[1:])


def is_json(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.JsonType)
