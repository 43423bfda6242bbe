"""Write a table as Parquet, CSV or TSV, with every cell as it was, or refuse to."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import literal, one_array, text_parts, texts
from groupaudit.arrays.text import matching
from groupaudit.arrays.threads import CORES, parallel, strides
from groupaudit.errors import AuditError
from groupaudit.formats import read_file
from groupaudit.formats.limits import MAX_LINE
from groupaudit.formats.nested import paths_in
from groupaudit.formats.shared_encodings import share_encodings
from groupaudit.formats.table import Columns, ReadOptions, Table, with_values_shown
from groupaudit.model.names import column_name
from groupaudit.output.cell_text import NoText, spell, without_idle_digits
from groupaudit.output.files import atomically
from groupaudit.output.stacking import concatenate, stack

__all__ = ["Columns", "can_write", "concatenate", "has_column", "is_parquet", "stack", "write_table"]

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".csv.gz": ",", ".tsv.gz": "\t"}
_ROWS_AT_A_TIME = 1 << 17
_QUOTED_IN_HEADER = r'["\r\n,;|\t]'
"""A reader finds the delimiter from the header, so any that it might take for one is quoted."""
_USE_PARQUET = "Write a .parquet file."


class _TextColumn(NamedTuple):
    heading: str
    cells: Column
    quotes_empty: bool
    """True if empty text is written as `""`, to tell it from the column's nulls."""


class _Style(NamedTuple):
    delimiter: str
    quotes_are_text: bool = False
    """True to leave a quote bare even where it begins a cell."""

    @property
    def needs_quotes(self) -> str:
        """The pattern of a cell that must be quoted. Between tabs, every reader leaves a later quote alone."""
        breaks_row = f"[\r\n{self.delimiter}]"
        if self.quotes_are_text:
            return breaks_row
        return f'{breaks_row}|^"' if self.delimiter == "\t" else f'{breaks_row}|"'


class _Lines(NamedTuple):
    text: pa.Buffer
    may_mislead: bool
    """True if a reader could take these for other rows or cells than they are."""


def can_write(path: str) -> bool:
    return is_parquet(path) or path.lower().endswith(tuple(_DELIMITERS))


def is_parquet(path: str) -> bool:
    return path.lower().endswith(".parquet")


def has_column(columns: Columns, name: str) -> bool:
    """Tell whether `check` will find this name in the written table, as a column or as a field of its records."""
    paths = (path for heading, cells in columns for path in paths_in(pa.field(heading, cells.type)))
    return any(column_name(".".join(path)) == name for path in paths)


def write_table(path: str, columns: Columns, claim: bytes | None = None, *, sources: Sequence[Table] = ()) -> None:
    """Write a file whole or not at all.

    Parquet records the `claim`. `sources` are the tables that the columns came from: Parquet keeps their metadata, and
    TSV their way with quotes.
    """
    with atomically(path) as scratch:
        if is_parquet(path):
            _write_parquet(path, scratch, columns, claim, sources)
        else:
            _write_delimited(path, scratch, columns, sources)


def _write_parquet(path: str, scratch: str, columns: Columns, claim: bytes | None, sources: Sequence[Table]) -> None:
    from pyarrow import parquet

    from groupaudit.output.parquet_metadata import schema_for

    saved_schemas = [source.saved_schema() for source in sources]
    schema = schema_for(columns, [saved for saved in saved_schemas if saved is not None], claim)
    try:
        parquet.write_table(pa.Table.from_arrays([cells for _, cells in columns], schema=schema), scratch)
    except pa.ArrowNotImplementedError as error:
        raise AuditError(f"{path} cannot hold one of the columns: {error}", "Give that column another type.") from None


def _write_delimited(path: str, scratch: str, columns: Columns, sources: Sequence[Table]) -> None:
    """Write in the first style that reads back as it should."""
    delimiter = next(mark for ending, mark in _DELIMITERS.items() if path.lower().endswith(ending))
    styles = [_Style(delimiter)]
    if delimiter == "\t" and any(source.quotes_are_text for source in sources):
        styles.insert(0, _Style(delimiter, quotes_are_text=True))
    if sources and share_encodings(sources):  # text has no schema, without which stored cells would mean nothing
        columns = with_values_shown(columns, sources[0].encodings)
    text_columns = [
        _TextColumn(heading, without_idle_digits(cells), quotes_empty=cells.null_count > 0)
        for heading, cells in _without_records(columns)
    ]
    for style in styles:
        may_mislead = _write_text(path, scratch, text_columns, style)
        if not may_mislead or _reads_back(scratch, text_columns):
            return
    raise AuditError(
        f"{path} would not read back as it was written: a cell is too long, or its lines look like rows", _USE_PARQUET
    )


def _without_records(columns: Columns) -> Columns:
    """Give each field of a record a column, under the name by which options know it: `audio.path`."""
    flat: Columns = []
    for heading, cells in columns:
        if pa.types.is_struct(cells.type) and cells.type.num_fields:
            names = [f"{heading}.{field.name}" for field in cells.type]
            flat += _without_records(list(zip(names, cells.flatten(), strict=True)))
        else:
            flat.append((heading, cells))
    return flat


def _write_text(path: str, scratch: str, columns: list[_TextColumn], style: _Style) -> bool:
    """Write the lines, and tell whether they may mislead a reader."""
    headings = _quoted(texts([column.heading for column in columns]), _QUOTED_IN_HEADER)
    header = style.delimiter.join(headings.to_pylist())
    may_mislead = "\n" in header or "\r" in header
    parts = strides(len(columns[0].cells), _ROWS_AT_A_TIME)
    compression = "gzip" if path.lower().endswith(".gz") else None
    with pa.output_stream(scratch, compression=compression) as file:
        file.write(f"{header}\n".encode())
        for batch in strides(len(parts), CORES):
            for lines in parallel(partial(_lines, path, columns, style), parts[batch]):
                file.write(lines.text)
                may_mislead = may_mislead or lines.may_mislead
    return may_mislead


def _lines(path: str, columns: list[_TextColumn], style: _Style, rows: slice) -> _Lines:
    """Spell some rows. Arrow's own writer quotes every text cell or none, and this quotes those that need it."""
    fields = []
    may_mislead = False
    for column in columns:
        text = _spell_or_refuse(path, column, rows)
        _, content = text_parts(text)
        characters = content.tobytes()
        if b"\0" in characters:
            raise AuditError(f"{path} cannot hold the NUL bytes in {column.heading}", _USE_PARQUET)
        has_line_end = b"\n" in characters or b"\r" in characters
        has_quote = b'"' in characters
        if column.quotes_empty and not style.quotes_are_text:
            text = _quoted(text, f"{style.needs_quotes}|^$")
        elif has_line_end or has_quote or style.delimiter.encode() in characters:
            text = _quoted(text, style.needs_quotes)
        fields.append(pc.coalesce(text, literal("")))
        may_mislead = may_mislead or has_line_end or (has_quote and style.quotes_are_text)

    fields[-1] = pc.binary_join_element_wise(fields[-1], literal("\n"), literal(""))
    lines = pc.binary_join_element_wise(*fields, literal(style.delimiter))
    _, content = text_parts(lines)
    too_long = pc.max(pc.binary_length(lines)).as_py() > MAX_LINE
    return _Lines(pa.py_buffer(content), may_mislead or too_long)


def _spell_or_refuse(path: str, column: _TextColumn, rows: slice) -> pa.Array:
    try:
        return spell(column.cells[rows])
    except NoText as what:
        raise AuditError(f"{path} cannot hold the {what} in {column.heading}", _USE_PARQUET) from None


def _quoted(text: pa.Array, pattern: str) -> pa.Array:
    """Quote the cells that match a pattern."""
    if not matching(text, pattern).any():
        return text
    quote = literal('"')
    quoted = pc.binary_join_element_wise(quote, pc.replace_substring(text, '"', '""'), quote, literal(""))
    return pc.if_else(pc.match_substring_regex(text, pattern), quoted, text)


def _reads_back(scratch: str, columns: list[_TextColumn]) -> bool:
    """Tell whether our own reader finds in a file the cells that were written to it."""
    names = frozenset(column_name(column.heading) for column in columns)
    try:
        (table,) = read_file(scratch, ReadOptions(expected=names, always_header=True))
        found = table.whole()
    except AuditError:
        return False
    if len(found) != len(columns):
        return False
    pairs = zip(found, columns, strict=True)
    return all(_bare_text(cells).equals(_bare_text(column.cells)) for (_, cells), column in pairs)


def _bare_text(cells: Column) -> pa.Array:
    return one_array(pc.coalesce(spell(cells), literal("")))
