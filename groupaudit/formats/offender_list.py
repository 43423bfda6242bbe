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

from groupaudit.arrays import Bools, Hashes, Ints, TextArray
from groupaudit.arrays.bridge import TEXT, Bytes, is_among, is_dictionary, literal, one_array, take, texts, to_numpy
from groupaudit.arrays.hashing import hash_values, mix
from groupaudit.arrays.text import (
    bytes_of,
    containing,
    end_bytes,
    in_quotes,
    is_ascii,
    is_filled,
    joined,
    matching,
    replace_at,
)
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

_SPECIAL_CHARACTERS = '",;\t\r\n'
_STARTS_SAFELY = np.array([bytes([byte]).isalnum() for byte in range(256)])
_CELL_START = r"(^|[;\t\r\n])"
"""Depending on its language, a spreadsheet may start a new cell after any of these."""
_FORMULA_START = r"(\s*[-=+@'＝＋－＠])"
_DELIMITER = re.compile(r"[,;\t]")
_BYTE_ORDER_MARK = "\ufeff"


def checksums(cells: Mapping[str, pa.Array]) -> Ints:
    """Give each line a number that depends on the cells which a baseline goes by."""
    hashes = np.zeros(len(cells["rule"]), np.uint64)
    for name in _CHECKED_COLUMNS:
        hashes = mix(hashes ^ _hashes(cells[name]))
    return (hashes % _CHECKSUMS).astype(np.int64)


def _hashes(cells: pa.Array) -> Hashes:
    if is_dictionary(cells):
        return hash_values(cells.dictionary).take(to_numpy(cells.indices), mode="clip")
    return hash_values(cells)


# Writing


def encode_list(columns: Sequence[str], batches: Sequence[pa.RecordBatch]) -> list[Bytes]:
    """Give the file in parts. Beyond ASCII it starts with a byte order mark, without which Excel misreads it."""
    lines = parallel(_lines, batches)
    headings = ",".join(columns) + "\n"
    if not all(map(is_ascii, lines)):
        headings = _BYTE_ORDER_MARK + headings
    return [bytes_of(part) for part in (texts([headings]), *lines)]


def encode_failure(message: str) -> list[Bytes]:
    """Give a file that has none of a list's columns, so that no one takes it for an empty list."""
    return encode_list([COULD_NOT_AUDIT], [pa.record_batch({COULD_NOT_AUDIT: texts([message])})])


def _lines(batch: pa.RecordBatch) -> TextArray:
    """Join the cells of each line. Arrow's CSV writer takes twice as long, since it spells out every repeated cell."""
    *cells, last = map(_written, batch.columns)
    return pc.binary_join_element_wise(*cells, joined(last, literal("\n")), literal(","), null_handling="replace")


def _written(cells: pa.Array) -> TextArray | pa.Scalar:
    """Spell cells as the file has them. A column that can have only one value gives just that."""
    if is_dictionary(cells):
        return _written(cells.dictionary).take(cells.indices)
    if cells.type != TEXT:
        return cells.cast(TEXT)
    # Their bytes show quickly that nearly all cells need neither quotes nor an apostrophe.
    first_bytes, _ = end_bytes(cells)
    may_need_care = ~_STARTS_SAFELY[first_bytes] & is_filled(cells)
    may_need_care[containing(cells, _SPECIAL_CHARACTERS)] = True
    positions = np.flatnonzero(may_need_care)
    # An apostrophe goes before each formula, and before each apostrophe that could be taken for such a one.
    escaped = pc.replace_substring_regex(take(cells, positions), _CELL_START + _FORMULA_START, r"\1'\2")
    return replace_at(cells, positions, in_quotes(pc.replace_substring(escaped, '"', '""')))


def _unescaped(cells: TextArray) -> TextArray:
    positions = containing(cells, "'")
    return replace_at(cells, positions, pc.replace_substring_regex(take(cells, positions), _CELL_START + "'", r"\1"))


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
        return is_among(self.cells[column], texts(wanted))

    def _refuse_any(self, positions: Ints, fault: str, remedy: str) -> None:
        if len(positions):
            raise AuditError(f"{self.path} row {positions[0] + FIRST_ROW}: {fault}", remedy)


def _read_table(path: str) -> pa.Table:
    content = _read_as_utf8(path)
    first_line = content[: content.index(b"\n")].decode()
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
            pa.BufferReader(content),
            csv.ReadOptions(use_threads=False),
            csv.ParseOptions(delimiter=_DELIMITER.findall(first_line)[0], newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(wanted, TEXT), include_columns=wanted),
        )
    except pa.ArrowException as error:
        raise AuditError(f"The baseline {path} is not well-formed CSV", _WRITE_AGAIN, quoted=str(error)) from None


def _read_as_utf8(path: str) -> bytes:
    """Give the content, which ends in a line break."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise AuditError(
            f"The baseline {path} could not be read: {error.strerror or error}",
            "To make one, run `groupaudit check --report csv=PATH` with no baseline.",
        ) from None
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        if not content.isascii():
            content = content.decode("utf-16" if is_utf16 else "utf-8-sig").encode()
    except UnicodeDecodeError:
        raise AuditError(f"The baseline {path} is not UTF-8 text", 'Save it as "CSV UTF-8".') from None
    return content if content.endswith(b"\n") else content + b"\n"
