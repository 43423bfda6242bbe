"""Saved NumPy arrays and spreadsheets."""

import csv
import io
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import texts, to_arrow
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.delimited import DelimitedTable
from groupaudit.formats.table import MemoryTable, ReadOptions, Table, headerless


def read_npy(source: FileContent, hints: ReadOptions) -> Table:
    try:
        with source.open() as file:
            array = np.load(file, allow_pickle=False)
    except Exception as error:  # NumPy parses the header as Python, and fails in as many ways
        raise AuditError(
            f"{source.path} is damaged, or holds pickled objects, which are never loaded",
            "Save it again with np.save(path, array.astype(str)).",
        ) from error
    return read_array(source.path, array, hints)


def read_array(path: str, array: NDArray[Any], hints: ReadOptions) -> Table:
    if array.dtype == bool and array.ndim == 1 and hints.id_column == "@row":
        array = np.flatnonzero(array)
    if array.dtype.names and array.ndim == 1:
        return MemoryTable(
            path, "NumPy records", len(array), [(name, _column(array[name])) for name in array.dtype.names]
        )
    if array.ndim not in (1, 2):
        raise AuditError(f"{path} has {array.ndim} dimensions, so it is not a list of ids")
    return headerless(path, "NumPy array", [_column(cells) for cells in np.atleast_2d(array.T)], hints)


def _column(cells: NDArray[Any]) -> Column:
    if cells.dtype.kind in "biuf" and cells.dtype.itemsize <= 8:
        return to_arrow(cells.astype(cells.dtype.newbyteorder("="), copy=False))
    return texts(
        (np.char.decode(cells, errors="backslashreplace") if cells.dtype.kind == "S" else cells.astype(str)).tolist()
    )


def read_spreadsheet(source: FileContent, hints: ReadOptions) -> Table:
    """The sheet is read as its CSV export would be, so titles and blank rows mean the same in both."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with source.open() as file:
            book = CalamineWorkbook.from_filelike(file)
            sheets = [
                sheet
                for sheet in map(partial(book.get_sheet_by_name, load_merged_cells=False), book.sheet_names)
                if sheet.height
            ]
    except CalamineError as error:
        raise AuditError(f"{source.path} is not a readable spreadsheet: {error}") from error
    if not sheets:
        raise AuditError(f"{source.path} is empty")
    if len(sheets) > 1:
        raise AuditError(
            f"{source.path} has {len(sheets)} sheets with data, and any that went unread could hold a leak",
            "Save each sheet as a file of its own.",
        )
    export = io.StringIO()
    csv.writer(export, quoting=csv.QUOTE_ALL if sheets[0].width == 1 else csv.QUOTE_MINIMAL).writerows(
        map(_cell, row) for row in sheets[0].to_python(skip_empty_area=False)
    )
    return DelimitedTable(FileContent(source.path, export.getvalue().encode()), hints, spreadsheet=True)


def _cell(value: object) -> object:
    """A spreadsheet keeps 15 digits of a number, so a longer one is shown as the damage that it is."""
    if type(value) is float and value.is_integer():
        return int(value) if abs(value) < 1e15 else f"{value:.14E}"
    return value
