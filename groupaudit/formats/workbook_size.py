"""Measure a zipped workbook before it is parsed, because the parser ends the process when memory runs out."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from groupaudit.errors import AuditError
from groupaudit.formats import limits
from groupaudit.formats.content import BLOCK_SIZE, FileContent
from groupaudit.formats.packing import ZIP_MAGIC

_LETTERS = 26
_STATED_CORNER = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,100}>(?!</c>)')
_LONGEST_TAG = 200


def refuse_large_workbook(source: FileContent) -> None:
    if not source.starts_with(ZIP_MAGIC):
        return
    limit = limits.unpacked_limit(source.size(), allowance=limits.SHEET_ALLOWANCE)
    with source.open() as file, zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise limits.too_large(source.path, limit, "Save the sheet as CSV.")
        for member in archive.infolist():
            if member.filename.startswith("xl/worksheets/"):
                with archive.open(member) as xml:
                    _refuse_sprawling_sheet(source.path, xml, most_cells=max(limits.SHEET_CELLS, member.file_size))


def _refuse_sprawling_sheet(path: str, xml: IO[bytes], *, most_cells: int) -> None:
    """Refuse a sheet with a cell far from the rest, since the parser makes room for all that lies between."""
    opening = xml.read(BLOCK_SIZE)
    if _stated_cells(opening) in range(1, most_cells + 1):
        return
    # The stated size also counts cells that are only formatted, so it is the filled ones that decide.
    rows = 0
    columns = 0
    for block in _overlapping_blocks(opening, xml):
        cells = _FILLED_CELL.findall(block)
        if not cells:
            continue
        column_letters, row_numbers = zip(*cells, strict=True)
        rows = max(rows, int(row_numbers[-1]))
        columns = max(columns, *map(_column_number, set(column_letters)))
        if rows * columns > most_cells:
            raise AuditError(
                f"{path} reaches to row {rows:,} and column {columns:,}, "
                f"which is more cells than the limit of {most_cells:,}",
                "Delete any stray cell far from the table, or save the sheet as CSV.",
            )


def _stated_cells(opening: bytes) -> int:
    """Return how many cells a sheet says that it spans from A1, or 0 if it does not say."""
    corner = _STATED_CORNER.search(opening)
    if corner is None:
        return 0
    letters, row_number = corner.groups()
    return _column_number(letters) * int(row_number)


def _overlapping_blocks(opening: bytes, xml: IO[bytes]) -> Iterator[bytes]:
    block = opening
    yield block
    while following := xml.read(BLOCK_SIZE):
        block = block[-_LONGEST_TAG:] + following
        yield block


def _column_number(letters: bytes) -> int:
    """Return 1 for column A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = number * _LETTERS + letter - ord("A") + 1
    return number
