"""Write a table as Parquet, JSON Lines, CSV or TSV, with every cell as it was, or refuse to."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import TextArray
from groupaudit.arrays.bridge import TEXT, literal, texts
from groupaudit.arrays.text import bytes_of, in_quotes, joined, nulls_as_empty
from groupaudit.arrays.threads import CORES, parallel, strides
from groupaudit.errors import AuditError
from groupaudit.formats.encodings import paths_in
from groupaudit.formats.extensions import extension
from groupaudit.formats.readers import read_file
from groupaudit.formats.table import NamedColumns, ReadOptions, Table, share_encodings, with_values_shown
from groupaudit.formats.typed.arrow_tables import (
    CLAIM_METADATA,
    PANDAS_METADATA,
    UNNAMED_INDEX,
    pandas_metadata,
    range_heading,
)
from groupaudit.formats.writing.cells import NoText, spell, without_idle_digits
from groupaudit.formats.writing.files import atomically
from groupaudit.model.names import column_name, without_repeats

_ROWS_AT_A_TIME = 1 << 17
_QUOTED_IN_HEADER = r'["\r\n,;|\t]'
"""A reader finds the delimiter from the header, so any that it might take for one is quoted."""
_USE_PARQUET = "Write a .parquet file."


def can_write(path: str) -> bool:
    return path.lower().endswith((".parquet", ".csv", ".tsv", ".jsonl", ".csv.gz", ".tsv.gz", ".jsonl.gz"))


def is_parquet(path: str) -> bool:
    return path.lower().endswith(".parquet")


def has_column(columns: NamedColumns, name: str) -> bool:
    """Tell whether `check` will find this name in the written table, as a column or as a field of its records."""
    paths = (path for heading, cells in columns for path in paths_in(pa.field(heading, cells.type)))
    return any(column_name(".".join(path)) == name for path in paths)


def write_table(
    path: str,
    columns: NamedColumns,
    claim: bytes | None = None,
    *,
    sources: Sequence[Table] = (),
    verify: Callable[[str], None] | None = None,
) -> None:
    """Write a file whole or not at all.

    Parquet records the `claim`. `sources` are the tables that the columns came from: Parquet keeps their metadata, and
    TSV their way with quotes. `verify` is given the finished file before that is put in place, and may refuse it.
    """
    with atomically(path) as scratch:
        if is_parquet(path):
            try:
                _write_parquet(scratch, columns, claim, sources)
            except pa.ArrowNotImplementedError as error:
                cause = f"{path} cannot hold one of the columns: {error}"
                raise AuditError(cause, "Give that column another type.") from None
        elif extension(path) == "jsonl":
            from groupaudit.formats.writing.json_lines import json_lines

            _write_text(scratch, b"", partial(json_lines, columns), rows=len(columns[0][1]))
        else:
            _write_delimited(path, scratch, columns, sources)
        if verify:
            verify(scratch)


def _write_text(path: str, header: bytes, lines: Callable[[slice], pa.Buffer], *, rows: int) -> None:
    """Write a header and then the lines of so many rows, which are spelt on all cores."""
    parts = strides(rows, _ROWS_AT_A_TIME)
    with pa.output_stream(path, compression="gzip" if path.lower().endswith(".gz") else None) as file:
        file.write(header)
        for batch in strides(len(parts), CORES):
            file.writelines(parallel(lines, parts[batch]))


def _write_delimited(path: str, scratch: str, columns: NamedColumns, sources: Sequence[Table]) -> None:
    """Write in the first style that reads back as it should."""
    if sources and share_encodings(sources):  # text has no schema, without which stored cells would mean nothing
        columns = with_values_shown(columns, sources[0].encodings)
    columns = _flattened(columns)
    delimiter = "\t" if extension(path) == "tsv" else ","
    was_unquoted = delimiter == "\t" and any(source.quotes_are_text for source in sources)
    for quotes_are_text in (True, False) if was_unquoted else (False,):
        if _TextWriter(path, columns, delimiter, quotes_are_text).write(scratch):
            return
    raise AuditError(f"{path} would not read back as it was written: the lines of a cell look like rows", _USE_PARQUET)


def _flattened(columns: NamedColumns) -> NamedColumns:
    """Make columns ready for text. Each field of a record gets its own, named as options know it: `audio.path`."""
    flat: NamedColumns = []
    for heading, cells in columns:
        if pa.types.is_struct(cells.type) and cells.type.num_fields:
            names = [f"{heading}.{field.name}" for field in cells.type]
            flat += _flattened(list(zip(names, cells.flatten(), strict=True)))
        else:
            flat.append((heading, without_idle_digits(cells)))
    return flat


@dataclass
class _TextWriter:
    """Writes CSV or TSV. Arrow's own writer quotes every text cell or none, and this quotes those that need it."""

    path: str
    columns: NamedColumns
    delimiter: str
    quotes_are_text: bool
    """True to leave a quote bare even where it begins a cell."""
    may_mislead: bool = False
    """Set once a reader could take some lines for other rows or cells than they are."""

    def write(self, scratch: str) -> bool:
        """Write the file, and tell whether our own reader finds in it the cells that were written."""
        headings, cells = zip(*self.columns, strict=True)
        header = self.delimiter.join(_quoted(texts(headings), _QUOTED_IN_HEADER).to_pylist())
        _write_text(scratch, f"{header}\n".encode(), self._lines, rows=len(cells[0]))
        if not (self.may_mislead or "\n" in header or "\r" in header):
            return True

        try:
            (table,) = read_file(
                scratch, ReadOptions(expected=frozenset(map(column_name, headings)), always_header=True)
            )
            found = table.whole()
        except AuditError:
            return False
        return len(found) == len(cells) and all(
            nulls_as_empty(spell(read)) == nulls_as_empty(spell(own))
            for (_, read), own in zip(found, cells, strict=True)
        )

    def _lines(self, rows: slice) -> pa.Buffer:
        """Spell some rows."""
        needs_quotes = f"[\r\n{self.delimiter}]"
        if not self.quotes_are_text:  # Between tabs, every reader leaves a later quote alone.
            needs_quotes += '|^"' if self.delimiter == "\t" else '|"'
        fields = []
        for heading, cells in self.columns:
            try:
                text = spell(cells[rows])
                characters = bytes_of(text).tobytes()
                if b"\0" in characters:
                    raise NoText("NUL bytes")
            except NoText as what:
                raise AuditError(f"{self.path} cannot hold the {what} in {heading}", _USE_PARQUET) from None
            has_line_end = b"\n" in characters or b"\r" in characters
            has_quote = b'"' in characters
            if has_line_end or (has_quote and self.quotes_are_text):
                self.may_mislead = True
            if cells.null_count and not self.quotes_are_text:  # Empty text is quoted, to tell it from the nulls.
                text = _quoted(text, f"{needs_quotes}|^$")
            elif has_line_end or has_quote or self.delimiter.encode() in characters:
                text = _quoted(text, needs_quotes)
            fields.append(nulls_as_empty(text))

        fields[-1] = joined(fields[-1], literal("\n"))
        lines = joined(*fields, by=self.delimiter)
        return pa.py_buffer(bytes_of(lines))


def _quoted(text: TextArray, pattern: str) -> TextArray:
    """Quote the cells that match a pattern."""
    matches = pc.match_substring_regex(text, pattern)
    if not matches.true_count:
        return text
    return pc.if_else(matches, in_quotes(pc.replace_substring(text, '"', '""')), text)


_NEVER_COPIED = {
    CLAIM_METADATA,
    PANDAS_METADATA,
    # These list the columns. Their programs would trust them over the file, and so miss the new one.
    b"org.apache.spark.sql.parquet.row.metadata",
    b"parquet.avro.schema",
    b"avro.schema",
    b"parquet.proto.descriptor",
    b"iceberg.schema",
}
_TEXT_TYPES = {pa.string(), TEXT}
_TYPE_LEFT_TO_THE_FILE = {"pandas_type": "object", "numpy_type": "object", "metadata": None}


def _write_parquet(path: str, columns: NamedColumns, claim: bytes | None, sources: Sequence[Table]) -> None:
    """Write the columns, with the claim and whatever the schemas of the `sources` say that is still true."""
    from pyarrow import parquet

    saved = list(filter(None, (source.saved_schema() for source in sources)))
    notes = {(field.name, field.type): field.metadata for schema in reversed(saved) for field in schema}
    fields = [pa.field(heading, cells.type, metadata=notes.get((heading, cells.type))) for heading, cells in columns]

    # An entry on which the inputs differ describes a part of the rows, and would be false of the whole.
    entries = without_repeats(entry for schema in saved for entry in (schema.metadata or {}).items())
    versions = Counter(key for key, _ in entries)
    metadata = {key: value for key, value in entries if versions[key] == 1 and key not in _NEVER_COPIED}
    from_pandas = list(filter(pandas_metadata, saved))
    if from_pandas:
        metadata[PANDAS_METADATA] = _for_pandas(from_pandas[0], columns)
    if claim:
        metadata[CLAIM_METADATA] = claim
    parquet.write_table(pa.table([cells for _, cells in columns], schema=pa.schema(fields, metadata or None)), path)


def _for_pandas(saved: pa.Schema, columns: NamedColumns) -> str:
    """Give pandas' metadata, with its index and its types for the columns that have not changed."""
    metadata = pandas_metadata(saved)
    written = {heading: cells.type for heading, cells in columns}
    unchanged = {field.name for field in saved if {field.type, written.get(field.name)} in ({field.type}, _TEXT_TYPES)}
    kept = {}
    for entry in metadata.get("columns", []):
        heading = entry.get("field_name", entry["name"])
        if heading in unchanged:
            kept[heading] = entry

    index = []
    for level in metadata.get("index_columns", []):
        heading = range_heading(level, saved) if isinstance(level, dict) else level
        if heading in written:
            index.append(heading)
            name = None if heading == UNNAMED_INDEX else heading
            kept.setdefault(heading, {"name": name, "field_name": heading, **_TYPE_LEFT_TO_THE_FILE})

    # The new column's name is text, so the other names can no longer be numbers or tuples.
    name_levels = metadata.get("column_indexes", [])
    if [level.get("pandas_type") for level in name_levels] != ["unicode"]:
        name_levels = []
    return json.dumps({**metadata, "columns": [*kept.values()], "index_columns": index, "column_indexes": name_levels})
