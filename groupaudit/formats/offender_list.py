"""The CSV file of offending rows, which `--report csv` writes and `--baseline` reads. It is a stored format.

It is meant to be opened in a spreadsheet. So a cell that could run as a formula gets an apostrophe, and each line has
a checksum, which shows if the spreadsheet has turned 007 into 7.
"""

import codecs
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from groupaudit.arrays import Bools, Hashes, Ints
from groupaudit.arrays.bridge import TEXT, one_array, take, texts, to_numpy
from groupaudit.arrays.hashing import hash_values, mix
from groupaudit.arrays.text import bytes_of, end_bytes, matching, replace_at
from groupaudit.arrays.threads import parallel
from groupaudit.errors import AuditError

VERSION = 1
COLUMNS = (
    *("rule", "severity", "split", "key", "identity", "side", "id", "file", "line", "row"),
    *("audit", "count", "version", "checksum"),
)
OPTIONAL_COLUMNS = ("audit", "count")
"""A list has the first only if the config names its audits, and the second only under `--count`."""
NUMBER_COLUMNS = ("line", "row", "count", "version", "checksum")
FIRST_ROW = 2
"""The number that a spreadsheet gives the first line below the headings."""
COULD_NOT_AUDIT = "could-not-audit"
"""This is the only heading in the file of a run that failed, and the rule of an audit that failed among others."""

_CHECKED_COLUMNS = ("rule", "split", "key", "identity", "side")
_CHECKSUMS = 1_000_000
_NEEDED_COLUMNS = (*_CHECKED_COLUMNS, "version", "checksum")
_WRITE_AGAIN = "Restore the file, or write it again with --report csv=PATH."

_CELL_BREAKS = b";\t\r\n"
"""A spreadsheet may start a new cell after one of these, depending on its language."""
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA_START = r"(\s*[-=+@'＝＋－＠])"
_DELIMITER = re.compile(r"[,;\t]")
_BYTE_ORDER_MARK = "\ufeff"


def checksums(cells: Mapping[str, pa.Array]) -> Ints:
    """Give each line a number that depends on the cells which a baseline goes by."""
    hashes = np.zeros(len(cells["rule"]), np.uint64)
    for name in _CHECKED_COLUMNS:
        hashes = mix(hashes ^ _hashes(cells[name]))
    return (hashes % np.uint64(_CHECKSUMS)).astype(np.int64)


def _hashes(cells: pa.Array) -> Hashes:
    if pa.types.is_dictionary(cells.type):
        return hash_values(cells.dictionary).take(to_numpy(cells.indices))
    return hash_values(cells)


# Writing


def write_list(columns: Sequence[str], batches: Sequence[pa.RecordBatch]) -> str:
    """Give the text of the file. Beyond ASCII it starts with a byte order mark, without which Excel misreads it."""
    parts = [",".join(columns) + "\n", *parallel(_write_lines, batches)]
    if not all(part.isascii() for part in parts):
        parts.insert(0, _BYTE_ORDER_MARK)
    return "".join(parts)


def write_failure(message: str) -> str:
    """Give a file that has none of a list's columns, so that no one takes it for an empty list."""
    return write_list([COULD_NOT_AUDIT], [pa.RecordBatch.from_arrays([texts([message])], [COULD_NOT_AUDIT])])


def _write_lines(batch: pa.RecordBatch) -> str:
    escaped = pa.RecordBatch.from_arrays([_escaped(cells) for cells in batch.columns], batch.schema.names)
    sink = pa.BufferOutputStream()
    csv.write_csv(escaped, sink, csv.WriteOptions(include_header=False))
    return str(sink.getvalue(), "utf-8")


def _escaped(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before each formula, and before each apostrophe that could be taken for such a one."""
    if pa.types.is_dictionary(cells.type):
        return pa.DictionaryArray.from_arrays(cells.indices, _escaped(cells.dictionary), safe=False)
    if cells.type != TEXT:
        return cells
    return _replaced(cells, _CELL_START + _FORMULA_START, r"\1'\2")


def _unescaped(cells: pa.Array) -> pa.Array:
    return _replaced(cells, _CELL_START + "'", r"\1")


def _replaced(cells: pa.Array, pattern: str, replacement: str) -> pa.Array:
    positions = np.flatnonzero(_may_hold_formula(cells))
    return replace_at(cells, positions, pc.replace_substring_regex(take(cells, positions), pattern, replacement))


def _may_hold_formula(cells: pa.Array) -> Bools:
    """Rule out nearly all cells by their bytes, which is much quicker than a regular expression."""
    all_bytes = bytes_of(cells)
    if any((all_bytes == byte).any() for byte in _CELL_BREAKS):
        return np.ones(len(cells), bool)
    starts_safely = np.array([bytes([byte]).isalnum() for byte in range(256)])
    first_bytes, _ = end_bytes(cells)
    return ~starts_safely[first_bytes]


# Reading


class OffenderList:
    """The columns of a list that a baseline goes by, with their cells as they were before any was escaped."""

    def __init__(self, path: str) -> None:
        self.path = path
        table = _read_table(path)
        self.cells = {name: _unescaped(one_array(table[name])) for name in table.column_names}
        self.size: int = table.num_rows

    def verify(self, positions: Ints) -> None:
        """Refuse these lines unless they are as they were written."""
        self._refuse_any(
            positions[self.numbers("version", positions) != VERSION],
            f"this is not version {VERSION} of the list of offending rows",
            "Upgrade groupaudit.",
        )
        self._refuse_any(
            positions[self.numbers("checksum", positions) != checksums(self.cells)[positions]],
            "this line has changed since it was written, as when a spreadsheet turns 007 into 7",
            f"{_WRITE_AGAIN} To edit it in a spreadsheet, import every column as text.",
        )

    def numbers(self, column: str, positions: Ints) -> Ints:
        """Read whole numbers, which another program may have written as 1.0."""
        cells = take(self.cells[column], positions)
        is_whole = matching(cells, r"^\d{1,15}(\.0*)?$")
        self._refuse_any(positions[~is_whole], f"{column} is not a whole number", _WRITE_AGAIN)
        return to_numpy(cells.cast(pa.float64())).astype(np.int64)

    def among(self, column: str, wanted: Sequence[str]) -> Bools:
        return to_numpy(pc.is_in(self.cells[column], texts(wanted)))

    def _refuse_any(self, positions: Ints, fault: str, remedy: str) -> None:
        if len(positions):
            raise AuditError(f"{self.path} row {positions[0] + FIRST_ROW}: {fault}", remedy)


def _read_table(path: str) -> pa.Table:
    text = _read_text(path)
    first_line, _, _ = text.partition("\n")
    headings = [heading.strip('"\r') for heading in _DELIMITER.split(first_line)]
    if headings == [COULD_NOT_AUDIT]:
        raise AuditError(f"The baseline {path} comes from a run that could not audit", _WRITE_AGAIN)
    lacking = [name for name in _NEEDED_COLUMNS if name not in headings]
    if lacking:
        raise AuditError(
            f"The baseline {path} is not a list of offending rows: it lacks the columns {', '.join(lacking)}",
            "Write one with --report csv=PATH.",
        )
    wanted = [name for name in (*_NEEDED_COLUMNS, *OPTIONAL_COLUMNS) if name in headings]
    try:
        return csv.read_csv(
            pa.BufferReader(text.encode() + b"\n"),
            csv.ReadOptions(use_threads=False),
            csv.ParseOptions(delimiter=_DELIMITER.findall(first_line)[0], newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(wanted, TEXT), include_columns=wanted),
        )
    except pa.ArrowException as error:
        raise AuditError(f"The baseline {path} is not well-formed CSV", _WRITE_AGAIN, quoted=str(error)) from None


def _read_text(path: str) -> str:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise AuditError(
            f"The baseline {path} could not be read: {error.strerror or error}",
            "To make one, run `groupaudit check --report csv=PATH` with no baseline.",
        ) from None
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        raise AuditError(f"The baseline {path} is not UTF-8 text", 'Save it as "CSV UTF-8".') from None
