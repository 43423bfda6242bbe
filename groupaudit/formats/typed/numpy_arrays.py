"""NumPy arrays: in memory, one in a `.npy` file, or several by name in a `.npz` file."""

from typing import IO

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Array, Column
from groupaudit.arrays.bridge import lists_from, texts, to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_files import Document
from groupaudit.formats.storage import limits
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.table import ReadOptions, Table, headerless, table_of_columns
from groupaudit.formats.typed.python_values import saved_column

_WIDEST_NUMBER = 8


def read_npy(source: FileContent, options: ReadOptions) -> Table:
    with source.open() as file:
        array = _load(file, source.size())
        if file.read(1):
            raise AuditError(f"{source.path} goes on after its first array", "Save each array in a file of its own.")
    return read_array(source.path, array, options)


def read_npz(source: FileContent, options: ReadOptions) -> Table:
    """Give a document that is a dict of the arrays."""
    arrays = {}
    with source.archive() as archive:
        for member in archive.filelist:
            name = member.filename.removesuffix(".npy")
            if name in arrays:
                raise ValueError("two arrays have one name")
            arrays[name] = _load(archive.open(member), member.file_size)
    return Document(source.path, "NumPy", arrays)


def _load(file: IO[bytes], size: int) -> Array:
    """Read an array from a file of so many bytes."""
    array = np.lib.format.read_array(file, allow_pickle=False)
    if array.size > size:
        raise ValueError("the header promises cells that take no bytes")
    return array


def read_array(path: str, array: Array, options: ReadOptions) -> Table:
    """Read a list of ids, a mask of rows, an array of records, or a grid with no header."""
    if array.ndim not in (1, 2):
        raise AuditError(f"{path} has {array.ndim} dimensions, so it is not a list of ids")
    if array.ndim == 1 and array.dtype.names:
        return table_of_arrays(path, "NumPy records", {name: array[name] for name in array.dtype.names})
    grid = np.atleast_2d(array.T)
    limits.refuse_many_columns(path, len(grid))
    columns = list(map(_column, grid))
    return headerless(path, "NumPy array", columns, options, saved=lambda: map(_saved, grid))


def table_of_arrays(path: str, shape: str, arrays: dict[str, Array]) -> Table:
    """Make a table of named arrays, all of one length."""
    return table_of_columns(path, shape, arrays, audited=_column, saved=_saved)


def as_strings(cells: Array) -> Array:
    """Spell any cells. A byte that is not UTF-8 is written as its escape."""
    return np.char.decode(cells, "utf-8", "backslashreplace") if cells.dtype.kind == "S" else cells.astype(str)


def _column(cells: Array) -> pa.Array:
    """Convert cells for an audit. Numbers, arrays and records stay so, and anything else becomes text."""
    if cells.ndim > 1:
        rows, length, *inner_shape = cells.shape
        return lists_from(np.full(rows, length), _column(cells.reshape(rows * length, *inner_shape)))
    if cells.dtype.names:
        return pa.StructArray.from_arrays([_column(cells[name]) for name in cells.dtype.names], cells.dtype.names)
    if cells.dtype.kind in "biuf" and cells.itemsize <= _WIDEST_NUMBER:
        return to_arrow(cells.astype(cells.dtype.newbyteorder("="), copy=False))
    return texts(as_strings(cells).tolist())


def _saved(cells: Array) -> Column:
    """Convert cells for writing. Objects keep their types, and bytes that are not text stay bytes."""
    if cells.dtype.kind == "S":
        try:
            np.char.decode(cells)
        except UnicodeDecodeError:
            return pa.array(cells.tolist())
    return saved_column(cells.tolist()) if cells.dtype == object else _column(cells)
