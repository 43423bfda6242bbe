"""The limits on input, which stop a small or endless file from using up the memory."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator

from groupaudit.errors import AuditError

MIB = 1 << 20
GIB = 1 << 30

MAX_COLUMNS = 100_000
MAX_LINE = 64 * MIB
MAX_BLANK_LINES = 5_000_000
SHEET_CELLS = 5_000_000
"""How many cells a sheet may span, filled or not. A larger sheet may span one for each of its unpacked bytes."""

MAX_UNPACKED = 4 * GIB
"""The most that is taken from a packed file or a pipe."""
MAX_RATIO = 200
"""How many times its own size a packed file may unpack to. Real tables reach 5 to 30, and gzip cannot pass 1,032."""
GZIP_ALLOWANCE = 512 * MIB
SHEET_ALLOWANCE = 64 * MIB
"""Up to its allowance, a file may unpack at any ratio."""
ALIAS_ALLOWANCE = 16 * MIB
MAX_ALIAS_RATIO = 10
"""What the aliases of a YAML file stand for may come to the allowance, and this many times the file's size."""

BLANK = b" \t\r\n,;|"
"""A line of only these bytes holds nothing."""
NOT_BLANK = re.compile(b"[^%s]" % BLANK)
_BEFORE_JSON = BLANK + b"\0" + codecs.BOM_UTF8 + codecs.BOM_UTF16


def unpacked_limit(packed_size: int, *, allowance: int) -> int:
    """Return how many bytes a packed file of this size may unpack to."""
    return min(max(allowance, MAX_RATIO * packed_size), MAX_UNPACKED)


def too_large(path: str, limit: int, remedy: str) -> AuditError:
    return AuditError(f"{path} comes to more than the limit of {limit // MIB:,} MiB", remedy)


def refuse_long_line(path: str, length: int) -> None:
    if length > MAX_LINE:
        raise AuditError(
            f"{path} has a line or cell longer than the limit of {MAX_LINE // MIB} MiB", "Save it as Parquet."
        )


def refuse_many_columns(path: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise AuditError(f"{path} has more columns than the limit of {MAX_COLUMNS:,}", "Save only those in use.")


def after_last_line_end(block: bytes) -> int:
    """Return the offset that follows the last LF or CR, or 0 if there is neither."""
    after_feed = block.rfind(b"\n") + 1
    return max(after_feed, block.rfind(b"\r", after_feed) + 1)


def watched(path: str, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Pass on the blocks of a file, but stop an endless line or endless blank lines before they are all in memory."""
    first_byte = b""
    line_length = 0
    blank_lines = 0
    for block in blocks:
        first_byte = first_byte or block.lstrip(_BEFORE_JSON)[:1]
        line_start = after_last_line_end(block)
        if line_start:
            line_length = 0
        line_length += len(block) - line_start
        if first_byte not in (b"[", b"{"):  # A large JSON document is often one line.
            refuse_long_line(path, line_length)
        if not NOT_BLANK.search(block):
            blank_lines += max(block.count(b"\n"), block.count(b"\r"))
        if blank_lines > MAX_BLANK_LINES:
            raise AuditError(f"{path} has more blank lines than the limit of {MAX_BLANK_LINES:,}", "Delete them.")
        yield block


def read_within(path: str, blocks: Iterable[bytes], limit: int, remedy: str) -> bytes:
    """Read a stream of unknown length into memory, and refuse it as soon as it passes a limit."""
    with io.BytesIO() as held:
        try:
            for block in watched(path, blocks):
                held.write(block)
                if held.tell() > limit:
                    raise too_large(path, limit, remedy)
            return held.getvalue()
        except MemoryError:
            raise AuditError(f"{path} comes to more than fits in memory", remedy) from None
