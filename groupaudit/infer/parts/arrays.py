"""Named arrays, in an `.npz` file or in a Python dict, which are a list for each side or the columns of one table."""

from groupaudit.arrays import Array
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_files import Document
from groupaudit.formats.documents.json_values import Json
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.formats.typed.numpy_arrays import as_strings, read_array, table_of_arrays
from groupaudit.formats.typed.objects import are_records, is_data_set, is_sequence, read_object
from groupaudit.formats.typed.python_values import Values
from groupaudit.infer.parts.documents import tables_in_document
from groupaudit.infer.parts.entries import describes_data, mentions_side
from groupaudit.infer.words import role_of


def tables_in_archive(path: str, arrays: dict[str, Array], options: ReadOptions) -> list[Table]:
    """Read an `.npz` file. If it has sides, it is judged as the same values would be in JSON."""
    columns = {name: array for name, array in arrays.items() if array.ndim}
    if any(mentions_side(name, options) for name in columns):
        content = {name: _as_json(path, name, array) for name, array in arrays.items()}
        return tables_in_document(Document(path, "NumPy", content), options)
    if len(set(map(len, columns.values()))) != 1:
        raise AuditError(
            f"{path} holds neither sides nor columns of one length", "Save it as np.savez(path, train=.., test=..)."
        )
    (name, array), *others = columns.items()
    if others or options.knows(name):
        return [table_of_arrays(path, "NumPy columns", columns)]
    return [read_array(path, array, options)]


def _as_json(path: str, name: str, array: Array) -> Json:
    """Convert an array to what parsing its JSON would give. A grid of features is left out, since it may be huge."""
    if array.ndim > 1 or array.dtype.names:
        if describes_data(name):
            return None
        raise AuditError(
            f"{path} has an array that is not a flat list of ids",
            "Save one list of ids or positions for each side.",
            quoted=repr(name),
        )
    if array.dtype.kind in "iuf":
        return array.astype(bytes).tolist()
    return (array if array.dtype == bool else as_strings(array)).tolist()


def tables_in_object(name: str, data: object, options: ReadOptions) -> list[Table]:
    """Read what a Python caller passed. `name` stands for it in reports."""
    if not isinstance(data, dict) or not _are_sides(data, options):
        return [read_object(data, options, name)]
    tables = []
    for side, rows in data.items():
        table = read_object(rows, options, name)
        table.side = str(side)
        tables.append(table)
    return tables


def _are_sides(data: dict[object, Values], options: ReadOptions) -> bool:
    """Tell whether a dict holds data sets, or under the names of sides either records or lists of several lengths."""
    parts = data.values()
    if all(map(is_data_set, parts)):
        return bool(parts)
    are_named = all(role_of(name) and not options.mentions(name) for name in map(str, data))
    are_lists = all(map(is_sequence, parts))
    return are_named and are_lists and (len(set(map(len, parts))) > 1 or all(map(are_records, parts)))
