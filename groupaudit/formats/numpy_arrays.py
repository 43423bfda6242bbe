"""NumPy arrays, in memory or saved as `.npy`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import one_array, texts, to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.limits import refuse_many_columns
from groupaudit.formats.table import Columns, MemoryTable, ReadOptions, Table, headerless, marked_positions

Array = NDArray[Any]

_NUMBER_KINDS = "biuf"
_WIDEST_NUMBER = 8


def read_npy(source: FileContent, options: ReadOptions) -> list[Table]:
    with loading(source.path), source.open() as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
        if array.size > source.size():
            raise ValueError("the header promises cells that take no bytes")
        if file.read(1):
            raise AuditError(f"{source.path} goes on after its first array", "Save each array in a file of its own.")
    return [read_array(source.path, array, options)]


@contextmanager
def loading(path: str) -> Iterator[None]:
    """Put a failure to load saved arrays into the user's words."""
    try:
        yield
    except AuditError:
        raise
    except MemoryError:
        raise AuditError(
            f"{path} is damaged, or its array does not fit in memory", "Save only the ids, or copy it again."
        ) from None
    except Exception as error:  # NumPy parses the header as Python, and fails in as many ways.
        raise AuditError(
            f"{path} is damaged, or holds pickled objects, which are never loaded",
            "Save it again with np.save(path, array.astype(str)).",
        ) from error


def read_array(path: str, array: Array, options: ReadOptions) -> Table:
    """Read a list of ids, a mask of rows, an array of records, or a grid with no header."""
    if array.ndim not in (1, 2):
        raise AuditError(f"{path} has {array.ndim} dimensions, so it is not a list of ids")
    if array.ndim == 1 and array.dtype.names:
        return table_of_arrays(path, "NumPy records", {name: array[name] for name in array.dtype.names})
    if array.ndim == 1 and array.dtype == bool and options.wants_positions:
        return marked_positions(path, "NumPy array", array, options)
    grid = np.atleast_2d(array.T)
    refuse_many_columns(path, len(grid))
    columns = [_column(cells) for cells in grid]
    saved = [partial(_saved_column, path, cells) for cells in grid]
    return headerless(path, "NumPy array", columns, options, saved)


def table_of_arrays(path: str, shape: str, arrays: dict[str, Array]) -> Table:
    """Make a table of named arrays, all of one length."""

    def saved() -> Columns:
        return [(name, _saved_column(path, cells)) for name, cells in arrays.items()]

    rows = len(next(iter(arrays.values())))
    columns = [(name, partial(_column, cells)) for name, cells in arrays.items()]
    return MemoryTable(path, shape, rows, columns, saved=saved)


def _column(cells: Array) -> Column:
    """Convert cells for an audit: numbers stay numbers, and anything else becomes text."""
    if cells.ndim > 1 or cells.dtype.names:
        return _nested(cells, _column)
    if cells.dtype.kind in _NUMBER_KINDS and cells.dtype.itemsize <= _WIDEST_NUMBER:
        return to_arrow(cells.astype(cells.dtype.newbyteorder("="), copy=False))
    if cells.dtype.kind == "S":
        return texts(np.char.decode(cells, "utf-8", errors="backslashreplace").tolist())
    return texts(cells.astype(str).tolist())


def _saved_column(path: str, cells: Array) -> Column:
    """Convert cells for writing. Objects keep their types, and bytes that are not text stay bytes."""
    if cells.ndim > 1 or cells.dtype.names:
        return _nested(cells, partial(_saved_column, path))
    if cells.dtype == object:
        from groupaudit.formats.python_values import saved_column

        return saved_column(path, cells)
    if cells.dtype.kind == "S":
        try:
            np.char.decode(cells, "utf-8")
        except UnicodeDecodeError:
            return pa.array(cells.tolist(), pa.binary())
    return _column(cells)


def _nested(cells: Array, convert: Callable[[Array], Column]) -> pa.Array:
    """Convert a field whose cells are themselves arrays or records."""
    if cells.ndim > 1:
        rows, length, *inner_shape = cells.shape
        elements = convert(cells.reshape(rows * length, *inner_shape))
        return pa.LargeListArray.from_arrays(to_arrow(np.arange(rows + 1) * length), one_array(elements))
    names = cells.dtype.names or ()
    return pa.StructArray.from_arrays([one_array(convert(cells[name])) for name in names], names)
