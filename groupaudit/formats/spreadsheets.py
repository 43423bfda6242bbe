"""Spreadsheets. A sheet is read as its CSV export would be, so titles and blank rows mean the same in both."""

import csv
import io
import re
import zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, MergedCellsNotSupported

from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.delimited import DelimitedTable
from groupaudit.formats.header import find_header
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.formats.workbook_size import refuse_large_workbook

_EXACT_BELOW = 1e15
"""A spreadsheet keeps 15 digits of a number."""
_ODS_CELL_OVER_ROWS = re.compile(rb'number-rows-spanned="(?!1")')

Grid = list[list[object]]
Corner = tuple[int, int]
"""The row and the column of a cell, from 0."""


def read_spreadsheet(source: FileContent, options: ReadOptions) -> list[Table]:
    try:
        refuse_large_workbook(source)
        sheet = _only_sheet(source)
        merged_ranges = _merged_ranges(source, sheet)
    except (CalamineError, zipfile.BadZipFile, RuntimeError, ValueError) as error:
        raise AuditError(f"{source.path} is not a readable spreadsheet: {error}") from error
    grid: Grid = list(map(list, sheet.to_python(skip_empty_area=False, preserve_errors=True)))
    export = FileContent(source.path, _as_csv(grid, width=sheet.width))
    if merged_ranges:
        _fill_merged_cells(grid, merged_ranges, first_row=_rows_above_data(export, options))
        export = FileContent(source.path, _as_csv(grid, width=sheet.width))
    return [DelimitedTable(export, options, spreadsheet=True)]


def _only_sheet(source: FileContent) -> CalamineSheet:
    with source.open() as file:
        book = CalamineWorkbook.from_filelike(file)
        try:
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in book.sheet_names]
        except MergedCellsNotSupported:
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


def _merged_ranges(source: FileContent, sheet: CalamineSheet) -> list[tuple[Corner, Corner]]:
    """Return the first and last cell of each merged range. In an ods file they cannot be found, only refused."""
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            if _ODS_CELL_OVER_ROWS.search(archive.read("content.xml")):
                raise AuditError(f"{source.path} has a cell merged over several rows", "Save it as xlsx.") from None
        return []


def _rows_above_data(export: FileContent, options: ReadOptions) -> int:
    header = find_header(export, options)
    if header.is_first_row:
        return 0
    titles_and_header = export.head(header.line.end).decode()
    return len(list(csv.reader(io.StringIO(titles_and_header, newline=""))))


def _fill_merged_cells(grid: Grid, ranges: list[tuple[Corner, Corner]], *, first_row: int) -> None:
    """Give a merged cell's value to every cell that it covers. Above `first_row`, it is a title or a heading."""
    for (top, left), (bottom, right) in ranges:
        if first_row <= top < len(grid) and left < len(grid[top]):
            for row in grid[top : bottom + 1]:
                covered = row[left : right + 1]
                row[left : right + 1] = [grid[top][left] if cell == "" else cell for cell in covered]


def _as_csv(grid: Grid, *, width: int) -> bytes:
    export = io.StringIO()
    # Unless it is quoted, a lone cell that holds a `;` looks like two.
    writer = csv.writer(export, quoting=csv.QUOTE_ALL if width == 1 else csv.QUOTE_MINIMAL)
    writer.writerows(map(_exported_cell, row) for row in grid)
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
