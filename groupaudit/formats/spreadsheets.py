"""Spreadsheets. A sheet is read as its CSV export would be, so titles and blank rows mean the same in both."""

import csv
import io
import zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.delimited import DelimitedTable
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.formats.workbook_size import refuse_large_workbook

_EXACT_BELOW = 1e15
"""A spreadsheet keeps 15 digits of a number."""


def read_spreadsheet(source: FileContent, options: ReadOptions) -> list[Table]:
    try:
        refuse_large_workbook(source)
        sheet = _only_sheet(source)
    except (CalamineError, zipfile.BadZipFile, RuntimeError, ValueError) as error:
        raise AuditError(f"{source.path} is not a readable spreadsheet: {error}") from error
    export = FileContent(source.path, _as_csv(sheet))
    return [DelimitedTable(export, options, spreadsheet=True)]


def _only_sheet(source: FileContent) -> CalamineSheet:
    with source.open() as file:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise AuditError(f"{source.path} is empty")
    if len(filled) > 1:
        raise AuditError(
            f"{source.path} has {len(filled)} sheets with data, and any that went unread could hold a leak",
            "Save each sheet as a file of its own.",
        )
    return filled[0]


def _as_csv(sheet: CalamineSheet) -> bytes:
    export = io.StringIO()
    # Unless it is quoted, a lone cell that holds a `;` looks like two.
    writer = csv.writer(export, quoting=csv.QUOTE_ALL if sheet.width == 1 else csv.QUOTE_MINIMAL)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    writer.writerows(map(_exported_cell, row) for row in rows)
    return export.getvalue().encode()


def _exported_cell(value: object) -> object:
    """Drop the `.0` of a whole number. One of 16 digits or more is shown as the damage that it may be."""
    if type(value) is CellError:
        return value.value
    if type(value) is not float or not value.is_integer():
        return value
    if abs(value) < _EXACT_BELOW:
        return int(value)
    as_shown = f"{value:.14E}"
    return as_shown if float(as_shown) == value else f"{value:.16E}"
