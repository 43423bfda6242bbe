"""Text with no header: one id a line, or fields that `--columns` names."""

from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import nullable, take, text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.text import is_filled, matching
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.table import LINE_COLUMN, Columns, MemoryTable, ReadOptions, Table, id_list, with_headings
from groupaudit.model.names import column_name

_SEPARATORS = {"\t": "tabs", "|": "bars", ",": "commas", ";": "semicolons", " ": "spaces"}
_PUNCTUATION = ",;"
"""These separators also occur in free text."""
_SAMPLE_LINES = 1000
_STEADY_SHARE = 0.9
"""Punctuation separates fields if this share of the lines have the same amount of it."""
_SEVERAL_VALUES = r"[,;|].*[,;|]|\d, *\d|\d\S*\s+\S*\d\S*\s+\S*\d"
_SAVETXT_NUMBER = r"^-?\d\.\d{18}e\+(?:0\d|1[0-4])$"
"""A number as np.savetxt writes it, of 15 digits at most. Its float is exact if it is whole."""
_COMMENT = "# "
"""A line that starts so is no row, as np.savetxt has it. An id may still start with `#`."""
_TAB_BETWEEN_FIELDS = r"\S\s*\t\s*\S"
_MEND_THE_LINE = "Mend the line, or take the values from the whole line with --derive NAME=@line:REGEX."


class _Lines(NamedTuple):
    text: pa.Array
    numbers: Ints


def read_plain(source: FileContent, options: ReadOptions) -> Table:
    lines = _filled_lines(source)
    names = options.columns or (options.id_column,)
    separator = None
    if options.columns:
        separator = _find_separator(lines.text[:_SAMPLE_LINES].to_pylist(), len(names))
    elif LINE_COLUMN not in options.expected:
        _refuse_several_ids(source.path, lines, options)
    whole_numbers = _whole_numbers_of_savetxt(lines) if len(names) == 1 else None
    if whole_numbers is not None:
        table = id_list(source.path, "one number a line", whole_numbers.text, options)
        table.lines = whole_numbers.numbers
        return table

    fields = _named_fields(source.path, lines, separator, options)
    has_header = _starts_with_names(fields, names)
    if has_header:
        lines = _Lines(lines.text[1:], lines.numbers[1:])
        fields = [field[1:] for field in fields]

    table = MemoryTable(
        source.path,
        f"plain text split on {_SEPARATORS[separator]}" if separator else "one id a line",
        len(lines.text),
        [*zip(names, fields, strict=False), (LINE_COLUMN, lines.text)],
        saved=partial(_saved_columns, source, names, separator, has_header=has_header),
    )
    table.lines = lines.numbers
    table.note_skipped_lines(lines.numbers, first_line=2 if has_header else 1)
    table.bare = not options.columns
    table.holds_whole_lines = not options.columns
    table.quotes_are_text = separator == "\t"
    return table


def _filled_lines(source: FileContent, *, keep_spaces: bool = False) -> _Lines:
    text = pc.utf8_trim(source.lines(), "\n\ufeff" if keep_spaces else " \n\ufeff")
    numbers = np.arange(1, len(text) + 1)
    filled = is_filled(pc.utf8_ltrim(text, " \t,;|\xa0\ufeff")) & ~to_numpy(pc.starts_with(text, _COMMENT))
    if filled.all():
        return _Lines(text, numbers)
    return _Lines(text.filter(to_arrow(filled)), numbers[filled])


def _whole_numbers_of_savetxt(lines: _Lines) -> _Lines | None:
    """Spell `1.000000000000000000e+00` as `1`, if every line is such a whole number."""
    if not matching(lines.text[:_SAMPLE_LINES], _SAVETXT_NUMBER).any():
        return None
    if not matching(lines.text, _SAVETXT_NUMBER).all():
        return None
    numbers = to_numpy(lines.text.cast(pa.float64()))
    if (numbers % 1).any():
        return None
    return _Lines(to_arrow(numbers.astype(np.int64)).cast(lines.text.type), lines.numbers)


def _refuse_several_ids(path: str, lines: _Lines, options: ReadOptions) -> None:
    """Several values that were taken as one id would overlap nothing."""
    if len(lines.text) == 1 and matching(lines.text, _SEVERAL_VALUES).any():
        raise AuditError(f"{path} is one line of several values", "Save it with one id a line, or as JSON.")
    _, content = text_parts(lines.text)
    if ord("\t") not in content:
        return
    has_fields = matching(lines.text, _TAB_BETWEEN_FIELDS)
    if has_fields.any():
        raise AuditError(
            f"{path}:{lines.numbers[has_fields.argmax()]}: this line has several fields, and the file has no header",
            f"Name the leading ones with {options.columns_option} A,B.",
        )


def _find_separator(sample: list[str], columns: int) -> str | None:
    """Return the first separator that most lines have. Commas in free text vary in number, and do not count."""
    if not sample:
        return None
    for separator in _SEPARATORS:
        counts = sorted(line.count(separator) for line in sample)
        median = counts[len(counts) // 2]
        if not median:
            continue
        if separator not in _PUNCTUATION:
            return separator
        if median >= columns - 1 and counts.count(median) >= _STEADY_SHARE * len(counts):
            return " " if all(_punctuates_words(line, separator) for line in sample) else separator
    return None


def _punctuates_words(line: str, mark: str) -> bool:
    before, _, _ = line.partition(mark)
    return " " in before and f"{mark} " in line


def _split(lines: pa.Array, separator: str, *, max_splits: int | None = None) -> pa.ListArray:
    if separator == " ":
        return pc.ascii_split_whitespace(lines, max_splits=max_splits)
    return pc.split_pattern(lines, separator, max_splits=max_splits)


def _named_fields(path: str, lines: _Lines, separator: str | None, options: ReadOptions) -> list[pa.Array]:
    wanted = max(len(options.columns), 1)
    if not len(lines.text):
        return [texts([])]
    if separator is None:
        if wanted > 1:
            raise AuditError(f"{path}: {options.columns_option} names {wanted} columns, but its lines have one")
        return [lines.text]

    split = _split(lines.text, separator)
    offsets = to_numpy(split.offsets)
    counts = np.diff(offsets)
    # Where lines usually end with the last named column, one more field means a separator inside a value.
    usually_exact = 2 * np.count_nonzero(counts == wanted) > len(counts)
    misfits = counts != wanted if usually_exact else counts < wanted
    if misfits.any():
        row = int(misfits.argmax())
        raise AuditError(
            f"{path}:{lines.numbers[row]}: this line has {counts[row]} fields (split on {_SEPARATORS[separator]}) "
            f"where {options.columns_option} names {wanted}",
            _MEND_THE_LINE,
        )
    fields = [take(split.values, offsets[:-1] + position) for position in range(wanted)]
    is_unlike = _divided_otherwise(fields, counts)
    if is_unlike.any():
        raise AuditError(
            f"{path}:{lines.numbers[is_unlike.argmax()]}: this line seems to have another separator than the others, "
            f"which are split on {_SEPARATORS[separator]}",
            _MEND_THE_LINE,
        )
    return fields


def _divided_otherwise(fields: list[pa.Array], counts: Ints) -> Bools:
    """Flag the lines that have fewer fields than most, and in a named one a separator that no full line has there."""
    is_short: Bools = counts < np.median(counts)
    is_unlike = np.zeros(len(counts), bool)
    if is_short.any():
        for field, separator in product(fields, _SEPARATORS):
            has_separator = to_numpy(pc.match_substring(field, separator))
            if not has_separator[~is_short].any():
                is_unlike |= has_separator
    return is_unlike


def _starts_with_names(fields: list[pa.Array], names: tuple[str, ...]) -> bool:
    first_row = [column_name(field[0].as_py()) for field in fields if len(field)]
    return first_row == list(map(column_name, names))


def _saved_columns(source: FileContent, names: tuple[str, ...], separator: str | None, *, has_header: bool) -> Columns:
    """Return all the fields, named or not. A header line supplies the names that were not given."""
    lines = _filled_lines(source, keep_spaces=separator != " ").text
    fields = _all_fields(lines, separator, named=len(names)) if separator else [lines]
    if not has_header:
        return with_headings(names[: len(fields)], fields)
    further_names = [field[0].as_py() for field in fields[len(names) :] if field[0].is_valid]
    return with_headings([*names, *further_names], [field[1:] for field in fields])


def _all_fields(lines: pa.Array, separator: str, *, named: int) -> list[pa.Array]:
    """Where lines differ in their number of fields, all that follows the named ones is one field of free text."""
    split = _split(lines, separator)
    counts = np.diff(to_numpy(split.offsets))
    if counts.min() != counts.max():
        split = _split(lines, separator, max_splits=named)
    offsets = to_numpy(split.offsets)
    counts = np.diff(offsets)
    return [
        split.values.take(nullable(np.where(position < counts, offsets[:-1] + position, -1)))
        for position in range(counts.max())
    ]
