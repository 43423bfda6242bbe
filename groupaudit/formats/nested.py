"""Arrow columns whose cells are lists, records or JSON."""

from collections.abc import Callable, Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import one_array
from groupaudit.arrays.lists import is_list, with_elements_and_nulls
from groupaudit.errors import AuditError
from groupaudit.model.names import column_name

_SAMPLED_JSON_CELLS = 1000

FieldPath = tuple[str, ...]
"""The names that lead from a column down to a field of its records."""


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


def paths_in_json(
    schema: pa.Schema, read: Callable[[int, int | None], Column], wanted: Collection[str]
) -> list[FieldPath]:
    """List the fields of the records in a table's JSON columns, which only their cells show.

    `read` gives so many of the first cells of the column at a position, or with None all of them. All are searched
    only if a field of that column is among the `wanted` names.
    """
    paths: list[FieldPath] = []
    for position, field in enumerate(schema):
        if not is_json(field.type):
            continue
        from groupaudit.formats.json_fields import field_paths

        is_wanted = any(name.startswith(f"{column_name(field.name)}.") for name in wanted)
        paths += field_paths(_as_records(field.name, read(position, None if is_wanted else _SAMPLED_JSON_CELLS)))
    return [path for path in paths if schema.get_field_index(".".join(path)) < 0 and len(path) > 1]


def _as_records(name: str, column: Column) -> list[dict[str, object]]:
    from groupaudit.formats.json_cells import values_in

    return [{name: value} for value in values_in(column)]


def descend(column: Column, path: FieldPath) -> Column:
    """Return a field of a column's records, as an audit reads it. A list of records gives a list of that field."""
    if not path:
        return decoded(column)
    if is_json(column.type):
        from groupaudit.formats.json_fields import field_column

        return field_column(_as_records("", column), ("", *path))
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


def decoded(column: Column) -> Column:
    """Read a column of Arrow's JSON type as the same values are read in a JSON file. Leave any other alone."""
    if not is_json(column.type):
        return column

    from groupaudit.formats.json_cells import column_of, values_in

    return column_of(values_in(column))
