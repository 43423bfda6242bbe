"""Text whose name does not give its format: mostly one id a line, or fields that `--columns` names."""

import codecs
import re
from collections.abc import Sequence
from itertools import product

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays import Ints, TextArray
from groupaudit.arrays.bridge import elements_at, filtered, list_lengths, to_numpy
from groupaudit.arrays.text import bytes_of, is_filled, matching, respell_as_floats
from groupaudit.errors import AuditError
from groupaudit.formats.delimited.dialect import DELIMITERS, sample_lines
from groupaudit.formats.delimited.records import split_lines
from groupaudit.formats.delimited.table import DelimitedTable
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.table import LINE_COLUMN, MemoryTable, NamedColumns, ReadOptions, Table, with_headings
from groupaudit.model.names import column_name

_SAMPLE_LINES = 1000
_SEPARATORS = "\t|,; "
_PUNCTUATION = ",;"
"""These separators also occur in free text."""
_STEADY_SHARE = 0.9
"""Punctuation separates fields if this share of the lines have the same amount of it."""
_SEVERAL_VALUES = r"[,;|].*[,;|]|\d, *\d|\d\S*\s+\S*\d\S*\s+\S*\d"
_SAVETXT_NUMBER = r"^-?\d\.\d{18}e\+(?:0\d|1[0-4])$"
"""A number as np.savetxt writes it, of 15 digits at most. Its float is exact if it is whole."""
_COMMENT = "# "
"""A line that starts so is no row, as np.savetxt has it. An id may still start with `#`."""
_TAB_BETWEEN_FIELDS = r"\S\s*\t\s*\S"
_MEND_THE_LINE = "Mend the line, or take the values from the whole line with --derive NAME=@line:REGEX."


def read_plain(source: FileContent, options: ReadOptions) -> Table:
    """Read lines as ids, or as the fields that the options name. A first line with those very names is a header."""
    lines, numbers = _filled_lines(source)
    names = options.columns or (options.id_column,)
    separator = find_separator(lines[:_SAMPLE_LINES].to_pylist(), len(names)) if options.columns else None
    if not options.columns and LINE_COLUMN not in options.expected:
        _refuse_several_ids(source.path, lines, numbers, options)

    fields = [lines]
    if separator:
        fields = _named_fields(source.path, lines, numbers, separator, options)
    elif len(names) > 1 and len(lines):
        raise AuditError(f"{source.path}: {options.columns_option} names {len(names)} columns, but its lines have one")
    first_row = [column_name(field[0].as_py()) for field in fields if len(field)]
    header_lines = int(first_row == list(map(column_name, names)))

    def saved_columns() -> NamedColumns:
        """Give all the fields, named or not. A header line supplies the names that were not given."""
        saved, _ = _filled_lines(source, keep_spaces=separator != " ")
        every_field = _all_fields(saved, separator, len(names)) if separator else [saved]
        further_names = [field[0].as_py() for field in every_field[len(names) :] if header_lines and field[0].is_valid]
        return with_headings([*names, *further_names], [field[header_lines:] for field in every_field])

    shape = f"plain text split on {DELIMITERS[separator]}s" if separator else "one id a line"
    named = [*zip(names, fields, strict=False), (LINE_COLUMN, lines)]
    columns = [(name, cells[header_lines:]) for name, cells in named]
    table = MemoryTable(source.path, shape, len(lines) - header_lines, columns, saved=saved_columns)
    table.lines = numbers[header_lines:]
    table.note_skipped_lines(table.lines, possible=np.arange(header_lines, len(lines)) + 1)
    table.bare = table.holds_whole_lines = not options.columns
    table.quotes_are_text = separator == "\t"
    return table


def find_separator(sample: Sequence[str], fields: int = 1) -> str | None:
    """Return the first separator that most lines have. Commas in free text vary in number, and do not count."""
    for separator in _SEPARATORS:
        counts = sorted(line.count(separator) for line in sample)
        median = counts[len(counts) // 2] if counts else 0
        if not median:
            continue
        if separator not in _PUNCTUATION:
            return separator
        if median >= fields - 1 and counts.count(median) >= _STEADY_SHARE * len(counts):
            is_prose = all(" " in line.partition(separator)[0] and f"{separator} " in line for line in sample)
            return " " if is_prose else separator
    return None


def _filled_lines(source: FileContent, *, keep_spaces: bool = False) -> tuple[TextArray, Ints]:
    """Give the lines that are neither blank nor comments, and their numbers."""
    lines = pc.utf8_trim(split_lines(source.path, source.text()), "\n\ufeff" if keep_spaces else " \n\ufeff")
    filled = is_filled(pc.utf8_ltrim(lines, " \t,;|\xa0\ufeff")) & ~to_numpy(pc.starts_with(lines, _COMMENT))
    if not filled.all():
        lines = filtered(lines, filled)
    if matching(lines[:1], _SAVETXT_NUMBER).any():
        lines = respell_as_floats(lines, _SAVETXT_NUMBER)
    return lines, np.flatnonzero(filled) + 1


def _refuse_several_ids(path: str, lines: TextArray, numbers: Ints, options: ReadOptions) -> None:
    """Refuse a line of several values, which as one id would overlap nothing."""
    if len(lines) == 1 and matching(lines, _SEVERAL_VALUES).any():
        raise AuditError(f"{path} is one line of several values", "Save it with one id a line, or as JSON.")
    if ord("\t") in bytes_of(lines):
        with_fields = numbers[matching(lines, _TAB_BETWEEN_FIELDS)]
        if len(with_fields):
            raise AuditError(
                f"{path}:{with_fields[0]}: this line has several fields, and the file has no header",
                f"Name the leading ones with {options.columns_option} A,B.",
            )


def _split(lines: TextArray, separator: str, max_splits: int | None = None) -> TextArray:
    if separator == " ":
        return pc.ascii_split_whitespace(lines, max_splits=max_splits)
    return pc.split_pattern(lines, separator, max_splits=max_splits)


def _named_fields(path: str, lines: TextArray, numbers: Ints, separator: str, options: ReadOptions) -> list[TextArray]:
    """Split off the fields that the options name, and refuse a line that is divided otherwise than the rest."""
    wanted = len(options.columns)
    split = _split(lines, separator)
    counts = list_lengths(split)
    misfits = counts < wanted
    if np.mean(counts == wanted) > 0.5:  # One more field than usual then means a separator inside a value.
        misfits = counts != wanted
    if misfits.any():
        row = misfits.argmax()
        raise AuditError(
            f"{path}:{numbers[row]}: this line has {counts[row]} fields (split on {DELIMITERS[separator]}s) "
            f"where {options.columns_option} names {wanted}",
            _MEND_THE_LINE,
        )
    fields = elements_at(split, range(wanted))
    # A line with fewer fields than most must not have, in a named one, a separator that no full line has there.
    is_short = counts < np.median(counts)
    if is_short.any():
        for field, other_separator in product(fields, _SEPARATORS):
            has_separator = to_numpy(pc.match_substring(field, other_separator))
            if has_separator.any() and is_short[has_separator].all():
                raise AuditError(
                    f"{path}:{numbers[has_separator.argmax()]}: this line seems to have another separator than the "
                    f"others, which are split on {DELIMITERS[separator]}s",
                    _MEND_THE_LINE,
                )
    return fields


def _all_fields(lines: TextArray, separator: str, named: int) -> list[TextArray]:
    """Split lines into all their fields. Where their number varies, all that follows the named ones is one field."""
    split = _split(lines, separator)
    if np.ptp(list_lengths(split)):
        split = _split(lines, separator, max_splits=named)
    return elements_at(split, range(list_lengths(split).max()))


_OPENING_BYTES = 4096
_HEADER_WITHIN = 5
"""A header is looked for in this many lines."""
_PRINTED_COLLECTION = re.compile(rb"""\[\s*(["'\[{]|\d+[\s,]|np\.)|\{\s*(["']|\d+[,:])""")
"""How a list, set or dict begins when Python prints it."""


def read_unknown_text(source: FileContent, options: ReadOptions) -> Table:
    """Read text as JSON if it parses, as a table if it has a header, and otherwise as plain lines."""
    opening = source.read(_OPENING_BYTES).lstrip(codecs.BOM_UTF8 + b" \t\r\n")
    if opening.startswith((b"[", b"{")):
        from groupaudit.formats.documents.json_files import read_json
        from groupaudit.formats.documents.json_values import MalformedJSON

        try:
            return read_json(source, options)
        except MalformedJSON as error:
            if _PRINTED_COLLECTION.match(opening):  # Taken as one id, it would overlap nothing.
                raise AuditError(
                    f"{error.cause}, nor is it a list of ids", "Save it as JSON, or one id a line."
                ) from None
    if options.always_header or (not options.columns and (source.is_stdin or _has_header(source, options))):
        return DelimitedTable(source, options)
    return read_plain(source, options)


def _has_header(source: FileContent, options: ReadOptions) -> bool:
    return any(line.known_names > 1 for line in sample_lines(source, options)[:_HEADER_WITHIN])
