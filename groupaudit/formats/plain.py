"""Text with no header: one id a line, or fields that `--columns` names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column, Ints
from groupaudit.arrays.bridge import take, text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.text import matching
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.table import MemoryTable, ReadOptions, Table
from groupaudit.model.names import column_name

_SEPARATORS = {"\t": "tabs", "|": "bars", ",": "commas", ";": "semicolons", " ": "spaces"}


def read_plain(source: FileContent, hints: ReadOptions) -> Table:
    lines = pc.utf8_trim(source.lines(), " \n\ufeff")
    numbers: Ints = np.arange(1, len(lines) + 1)
    filled = to_numpy(pc.binary_length(pc.utf8_ltrim(lines, " \t,;|\xa0"))) > 0
    if not filled.all():
        lines, numbers = lines.filter(to_arrow(filled)), numbers[filled]
    names = hints.columns or (hints.id_column,)
    if not hints.columns and "@line" not in hints.expected:
        _refuse_several_ids(source.path, lines, numbers, hints)
    separator = _separator(lines[:1000].to_pylist(), len(names)) if hints.columns else None
    fields = _fields(source.path, lines, numbers, separator, hints) if separator else [lines]
    if len(fields) < len(names) and len(lines):
        raise AuditError(f"{source.path}: {hints.columns_option} names {len(names)} columns, but its lines have one")
    if len(lines) and [column_name(field[0].as_py()) for field in fields] == list(map(column_name, names)):
        lines, numbers, fields = lines[1:], numbers[1:], [field[1:] for field in fields]
    columns: list[tuple[str, Column]] = [
        *zip(names, fields or [texts([])] * len(names), strict=False),
        ("@line", lines),
    ]
    shape = f"plain text split on {_SEPARATORS[separator]}" if separator else "one id a line"
    table = MemoryTable(source.path, shape, len(lines), columns)
    table.lines, table.bare = numbers, not hints.columns
    return table


def _refuse_several_ids(path: str, lines: pa.Array, numbers: Ints, hints: ReadOptions) -> None:
    """Several values that were taken as one id would overlap nothing."""
    if len(lines) == 1 and matching(lines, r"[,;|].*[,;|]|\d, *\d|\d\S* +\S*\d\S* +\S*\d")[0]:
        raise AuditError(f"{path} is one line of several values", "Save it with one id a line, or as JSON.")
    if ord("\t") in text_parts(lines)[1] and (tabbed := matching(lines, r"\S\s*\t\s*\S")).any():
        raise AuditError(
            f"{path}:{numbers[tabbed.argmax()]}: this line has several fields, and the file has no header",
            f"Name the leading ones with {hints.columns_option} A,B.",
        )


def _separator(sample: list[str], columns: int) -> str | None:
    """The first that most lines have. Commas in free text come in varying numbers, and do not count."""
    for separator in _SEPARATORS:
        counts = sorted(line.count(separator) for line in sample)
        if not counts or not (usual := counts[len(counts) // 2]):
            continue
        if separator in "\t| " or (usual >= columns - 1 and counts.count(usual) >= 0.9 * len(counts)):
            spaced = all(f"{separator} " in line and " " in line.partition(separator)[0] for line in sample)
            return " " if spaced and separator in ",;" else separator
    return None


def _fields(path: str, lines: pa.Array, numbers: Ints, separator: str, hints: ReadOptions) -> list[pa.Array]:
    split = pc.ascii_split_whitespace(lines) if separator == " " else pc.split_pattern(lines, separator)
    offsets, wanted = to_numpy(split.offsets), len(hints.columns)
    counts = np.diff(offsets)
    # Where lines usually end with the last named column, one more field means a separator inside a value.
    exact = 2 * np.count_nonzero(counts == wanted) > len(counts)
    if (misfits := counts != wanted if exact else counts < wanted).any():
        row = int(misfits.argmax())
        raise AuditError(
            f"{path}:{numbers[row]}: this line has {counts[row]} fields (split on {_SEPARATORS[separator]}) "
            f"where {hints.columns_option} names {wanted}",
            "Mend the line, or take the values from the whole line with --derive NAME=@line:REGEX.",
        )
    return [take(split.values, offsets[:-1] + position) for position in range(wanted)]
