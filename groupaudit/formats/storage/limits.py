"""The limits on input, which stop a small or endless file from using up the memory."""

from groupaudit.errors import AuditError

MIB = 1 << 20
GIB = 1 << 30

MAX_COLUMNS = 100_000
MAX_LINE = 64 * MIB
SHEET_CELLS = 5_000_000
"""How many cells a sheet may span, filled or not. A larger sheet may span one for each of its unpacked bytes."""

MAX_UNPACKED = 4 * GIB
"""The most that is taken from a packed file or a pipe."""
MAX_RATIO = 200
"""How many times its own size a packed file may unpack to. Real tables reach 5 to 30, and gzip cannot pass 1,032."""
PACKED_ALLOWANCE = 512 * MIB
"""Up to this size, a file may unpack at any ratio."""
ALIAS_ALLOWANCE = 16 * MIB
MAX_ALIAS_RATIO = 10
"""What the aliases of a YAML file stand for may come to the allowance, and this many times the file's size."""


def unpacked_limit(packed_size: int) -> int:
    """Return how many bytes a packed file of this size may unpack to."""
    return min(max(PACKED_ALLOWANCE, MAX_RATIO * packed_size), MAX_UNPACKED)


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
