"""Spreadsheets. A sheet is read as its CSV export would be, so titles and blank rows mean the same in both."""

import csv
import io
import re
from typing import IO, Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, MergedCellsNotSupported

from groupaudit.errors import AuditError
from groupaudit.formats.delimited.dialect import find_dialect
from groupaudit.formats.delimited.table import DelimitedTable
from groupaudit.formats.storage import limits
from groupaudit.formats.storage.content import ZIP_MAGIC, FileContent
from groupaudit.formats.table import ReadOptions, Table

_EXACT_BELOW = 1e15
"""A spreadsheet keeps 15 digits of a number."""
_ODS_CELL_OVER_ROWS = re.compile(rb'number-rows-spanned="(?!1")')
_STATED_CORNER = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,100}>(?!</c>)')
_OPENING_BYTES = 4096
_LETTERS = 26

Grid = list[list[Any]]


def read_spreadsheet(source: FileContent, options: ReadOptions) -> Table:
    """Read the one sheet that has data. Below the header, a merged cell gives its value to all that it covers."""
    if source.starts_with(ZIP_MAGIC):  # It is measured first, since the parser ends the process when memory runs out.
        archive = source.archive()
        for member in archive.filelist:
            if member.filename.startswith("xl/worksheets/"):
                _refuse_sprawling_sheet(source.path, archive.open(member), max(limits.SHEET_CELLS, member.file_size))
    book = CalamineWorkbook.from_filelike(io.BytesIO(source.read()))
    try:
        sheet = _only_sheet(source.path, book, load_merged_cells=True)
        merged_ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # In ods, merged cells cannot be found, only refused.
        if _ODS_CELL_OVER_ROWS.search(source.archive().read("content.xml")):
            raise AuditError(f"{source.path} has a cell merged over several rows", "Save it as xlsx.") from None
        sheet = _only_sheet(source.path, book, load_merged_cells=False)
        merged_ranges = []

    grid: Grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    export = FileContent(source.path, _as_csv(grid, sheet.width))
    if merged_ranges:
        titles_and_header = export.read(find_dialect(export, options).offset).decode()
        first_row = len(list(csv.reader(io.StringIO(titles_and_header, newline=""))))
        for (top, left), (bottom, right) in merged_ranges:
            if first_row <= top < len(grid) and left < len(grid[top]):
                covered = slice(left, right + 1)
                for row in grid[top : bottom + 1]:
                    row[covered] = [grid[top][left] if cell == "" else cell for cell in row[covered]]
        export = FileContent(source.path, _as_csv(grid, sheet.width))
    return DelimitedTable(export, options, is_spreadsheet=True)


def _only_sheet(path: str, book: CalamineWorkbook, *, load_merged_cells: bool) -> CalamineSheet:
    sheets = [book.get_sheet_by_name(name, load_merged_cells=load_merged_cells) for name in book.sheet_names]
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise AuditError(f"{path} is empty")
    if len(filled) > 1:
        raise AuditError(
            f"{path} has {len(filled)} sheets with data, and any that went unread could hold a leak",
            "Save each sheet as a file of its own.",
        )
    return filled[0]


def _refuse_sprawling_sheet(path: str, xml: IO[bytes], most_cells: int) -> None:
    """Refuse a sheet with a cell far from the rest, since the parser makes room for all that lies between."""
    opening = xml.read(_OPENING_BYTES)
    stated = _STATED_CORNER.search(opening)
    if stated and 0 < _column_number(stated[1]) * int(stated[2]) <= most_cells:
        return
    # The stated size also counts cells that are only formatted, so it is the filled ones that decide.
    last_row_of_column = dict(_FILLED_CELL.findall(opening + xml.read()))
    rows = max(map(int, last_row_of_column.values()), default=0)
    columns = max(map(_column_number, last_row_of_column), default=0)
    if rows * columns > most_cells:
        raise AuditError(
            f"{path} reaches to row {rows:,} and column {columns:,}, "
            f"which is more cells than the limit of {most_cells:,}",
            "Delete any stray cell far from the table, or save the sheet as CSV.",
        )


def _column_number(letters: bytes) -> int:
    """Return 1 for column A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = number * _LETTERS + letter - ord("A") + 1
    return number


def _as_csv(grid: Grid, width: int) -> bytes:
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
