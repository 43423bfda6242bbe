"""Read a sample of a file with the readers that `check` uses."""

import codecs
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import pyarrow as pa

from groupaudit.arrays.bridge import one_array
from groupaudit.arrays.text import as_text
from groupaudit.errors import AuditError
from groupaudit.formats import extension, read_file, unreadable
from groupaudit.formats.table import LINE_COLUMN, ReadOptions, Table
from groupaudit.formats.wide import is_wide, read_wide
from groupaudit.infer.samples import load_what_fits
from groupaudit.infer.survey.fields import MOST_FIELDS, count_fields, identities_in_name, is_header, numbered_fields
from groupaudit.infer.survey.sheets import Kind, Sheet, stacked
from groupaudit.infer.vocabulary import KNOWN_NAMES, is_conventional
from groupaudit.model.names import column_name

_MOST_ROWS = 10_000
_MOST_CELLS = 200_000
_LEADING_COLUMNS = 40
_LAST_COLUMNS = 12
_READ_BY_COLUMN = {"parquet", "pq", "parq", "arrow", "arrows", "feather", "ftr", "ipc"}
_DOCUMENTS = {"json", "yaml", "yml", "npy", "npz", "xlsx", "xlsm", "xls", "ods", "zip", "xz"}
_ARRAYS = {"json", "npy"}
_MOST_ARRAY_COLUMNS = 4
_DELIMITED = {"csv", "tsv", "tab", "psv"}
_OPTIONS = ReadOptions(known=KNOWN_NAMES, expected=frozenset([LINE_COLUMN]))


class _Head(NamedTuple):
    path: str
    """The file itself, or a copy of its first lines."""
    share: float
    encoding: str | None


def is_read_whole(path: str) -> bool:
    """Tell whether a sample of this file costs as much as all of it."""
    return extension(path) in _DOCUMENTS


def peek(paths: tuple[str, ...], *, most_bytes: int, encoding: str | None) -> Sheet:
    """Sample the first of some shards. `encoding` is what the user stated for it."""
    path = paths[0]
    try:
        path = next(filter(os.path.getsize, paths), path)
        with _head_of(path, most_bytes, encoding) as head:
            try:
                sheet = _read(head.path, _OPTIONS._replace(encoding=head.encoding), name=path)
            except AuditError as error:
                raise AuditError(error.cause.replace(head.path, path), error.remedy, quoted=error.quoted) from None
    except (OSError, pa.ArrowException) as error:
        raise unreadable(path, error) from error
    share = head.share / len(paths)
    return replace(
        sheet,
        paths=paths,
        share=sheet.share * share,
        encoding=None if encoding else head.encoding,
        sides={side: replace(own, paths=paths) for side, own in sheet.sides.items()},
    )


@contextmanager
def _head_of(path: str, most_bytes: int, encoding: str | None) -> Iterator[_Head]:
    """Readers take a path and read it all, so the first lines of a large text file are copied to a private folder."""
    if not os.path.isfile(path):
        raise AuditError(f"{path} is not an ordinary file")
    if extension(path) in _READ_BY_COLUMN or is_read_whole(path):
        yield _Head(path, share=1, encoding=encoding)
        return
    with pa.OSFile(os.fsencode(path)) as file, pa.input_stream(file, compression=_compression(path)) as stream:
        opening = stream.read(most_bytes)
        share = file.tell() / max(file.size(), 1)
    encoding = encoding or _guess_encoding(opening)
    if len(opening) < most_bytes or encoding == "utf-16":
        yield _Head(path, share=1, encoding=encoding)
        return

    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        name = os.path.basename(path)
        copy = os.path.join(folder, os.path.splitext(name)[0] if _compression(path) else name)
        with open(copy, "wb") as written:
            written.write(_whole_rows(opening))
        yield _Head(copy, share, encoding)


def _compression(path: str) -> str | None:
    return {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(os.path.splitext(path)[1].lower())


def _guess_encoding(opening: bytes) -> str | None:
    if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(opening)
    except UnicodeDecodeError:
        return None if b"\0" in opening else "latin-1"
    return None


def _whole_rows(opening: bytes) -> bytes:
    """Cut text at a late line end, outside any quoted cell if there is such a one."""
    lines = opening.splitlines(keepends=True)[:-1]
    quotes = sum(line.count(b'"') for line in lines)
    for kept in range(len(lines), len(lines) // 2, -1):
        if quotes % 2 == 0:
            return b"".join(lines[:kept])
        quotes -= lines[kept - 1].count(b'"')
    return b"".join(lines)


def _read(path: str, options: ReadOptions, *, name: str) -> Sheet:
    try:
        tables = read_file(path, options)
    except AuditError:  # an array of arrays can be read only once its columns are named
        sheet = _as_array_of_arrays(path, options, name=name)
        if sheet is None:
            raise
        return sheet
    if not tables:
        raise AuditError(f"{path} holds no rows")
    first = tables[0]
    if is_wide(first, options):
        tables = read_wide(first, options)
    if len({table.side for table in tables}) > 1:
        return _with_own_sides(tables)

    sheet = _sample(tables[0])
    if first.has(LINE_COLUMN):
        count = count_fields(sheet.cells.get(options.id_column, []))
        return _with_fields(path, options, range(count, 0, -1), name=name) or _as_list(sheet, path, options, name=name)
    if extension(path) in _DELIMITED and not tables[0].bare:
        headings = {column_name(heading): heading for heading in first.names if column_name(heading) in sheet.cells}
        has_repeats = len(set(first.names)) < len(first.names) and not any(map(is_conventional, first.names))
        if (has_repeats and len(first.names) <= MOST_FIELDS) or not is_header(headings, sheet.cells):
            return _with_fields(path, options, [min(len(first.names), MOST_FIELDS)], name=name) or sheet
    return sheet


def _as_array_of_arrays(path: str, options: ReadOptions, *, name: str) -> Sheet | None:
    """Name one more column each time, for as long as the file has them."""
    if extension(path) not in _ARRAYS:
        return None
    readings = (_with_fields(path, options, [count], name=name) for count in range(2, _MOST_ARRAY_COLUMNS + 1))
    fitting = list(takewhile(bool, readings))
    return fitting[-1] if fitting else None


def _with_own_sides(tables: Sequence[Table]) -> Sheet:
    sides = {table.side: _sample(table) for table in tables if table.side and table.split == tables[0].split}
    return replace(stacked(list(sides.values())), sides=sides)


def _as_list(sheet: Sheet, path: str, options: ReadOptions, *, name: str) -> Sheet:
    """A bare list needs `--columns` only if it has a heading, or its name says whose ids these are."""
    lines = sheet.cells.get(options.id_column, [])
    if lines and (is_conventional(lines[0]) or identities_in_name(name, 1)):
        return _with_fields(path, options, [1], name=name) or sheet
    return sheet


def _with_fields(path: str, options: ReadOptions, counts: Sequence[int], *, name: str) -> Sheet | None:
    """Read a file with the first number of fields that fits it."""
    for count in counts:
        try:
            (table,) = read_file(path, options._replace(columns=numbered_fields(count)))
            sheet = _sample(table, "fields")
        except AuditError:
            continue
        first = {column: cells[0] for column, cells in sheet.cells.items() if cells}
        below = {column: cells[1:] for column, cells in sheet.cells.items()}
        if table.has(LINE_COLUMN) and _are_headings(list(first.values())) and is_header(first, below):
            return replace(sheet, cells={column_name(first[column]): cells for column, cells in below.items()})
        identities = identities_in_name(name, count)
        names = [identities.get(position, column) for position, column in enumerate(sheet.cells)]
        return replace(sheet, cells=dict(zip(names, sheet.cells.values(), strict=True)))
    return None


def _are_headings(cells: Sequence[str]) -> bool:
    """In plain text a header is the exception, so it must consist of names and have a conventional one or an id."""
    are_names = len(set(cells)) == len(cells) and all(cell.replace(" ", "_").isidentifier() for cell in cells)
    return are_names and any(is_conventional(cell) or cell.lower().endswith(("id", "name")) for cell in cells)


def _sample(table: Table, kind: Kind = "table") -> Sheet:
    names = [column_name(name) for name in table.names if name != LINE_COLUMN]
    wanted = [*names[:_LEADING_COLUMNS], *filter(is_conventional, names), *names[-_LAST_COLUMNS:]]
    columns = [column for column in dict.fromkeys(wanted) if names.count(column) == 1]
    loaded = load_what_fits(table, columns)
    rows = min(table.rows, _MOST_ROWS, _MOST_CELLS // max(len(columns), 1))
    cells = {column: _first_cells(table, column, rows) for column in columns if column in loaded}
    cells = {column: own for column, own in cells.items() if len(own) == rows}
    return Sheet((table.path,), "list" if table.bare else kind, cells, share=rows / table.rows if rows else 1)


def _first_cells(table: Table, column: str, rows: int) -> list[str]:
    """Give no cells for a column of lists, records or bytes."""
    cells: list[str] = []
    for fetch in table.pieces(column):
        if len(cells) == rows:
            break
        piece = one_array(fetch()[: rows - len(cells)])
        if pa.types.is_nested(piece.type) or pa.types.is_binary(piece.type) or pa.types.is_large_binary(piece.type):
            return []
        cells += as_text(piece).to_pylist()
    return cells
