"""What every reader yields: named columns of rows that know where they came from."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from groupaudit.arrays import Column, Ints, Piece
from groupaudit.arrays.bridge import repeated
from groupaudit.arrays.threads import strides
from groupaudit.errors import AuditError
from groupaudit.model.names import column_name

MAX_COLUMNS = 100_000
PIECE_ROWS = 1 << 20


def _never(name: str) -> bool:
    return False


class KnownNames(NamedTuple):
    """Tests for the names that a reader should expect. What those names mean is not the reader's business."""

    is_column: Callable[[str], bool] = _never
    """True for a conventional column name, such as `patient_id`."""
    is_side_word: Callable[[str], bool] = _never
    """True for a name that is nothing but a side word, such as `Train`."""
    is_side: Callable[[str], bool] = _never
    """True for the name of one side, such as `test_unseen`."""
    mentions_side: Callable[[str], bool] = _never
    """True for a name with any side word in it, even with several, such as `train_val`."""


class ReadOptions(NamedTuple):
    """What the options say about a file."""

    columns: tuple[str, ...] = ()
    """Names for the leading columns of a file with no header."""
    columns_option: str = "--columns"
    id_column: str = "id"
    encoding: str | None = None
    expected: frozenset[str] = frozenset()
    """Column names that the options mention."""
    known: KnownNames = KnownNames()
    always_header: bool = False
    """Text is a table whatever its extension."""

    def knows(self, name: str) -> bool:
        """Does this read as a column's name?"""
        return column_name(name) in self.expected or self.known.is_column(name)


class Table:
    reads_on_demand = False
    """True if `load` holds nothing, because each column is read from the file when it is fetched."""

    def __init__(self, path: str, shape: str, names: Sequence[str], rows: int = 0) -> None:
        if len(names) > MAX_COLUMNS:
            raise AuditError(f"{path} has more columns than the limit of {MAX_COLUMNS:,}", "Save only those in use.")
        self.path, self.shape, self.names = path, shape, list(names)
        self.rows = rows
        """Known at the latest after `load`."""
        self.lines: int | Ints | None = None
        """The line of each row, or of the first when the others follow it."""
        self.side: str | None = None
        self.split = ""
        """The side and the split that the file's own structure gives these rows."""
        self.bare = False
        """The file holds ids and gives them no name."""
        self.constants: dict[str, str] = {}
        self.recorded: bytes | None = None
        """What `split` or `repair` wrote into the file about its claim."""
        self.skipped: list[str] = []
        """Files in the same folder that were not read."""
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._positions.setdefault(column_name(name), []).append(position)

    @property
    def headers(self) -> list[str]:
        return [name for name in [*self.names, *self.constants] if name != "@line"]

    def has(self, column: str) -> bool:
        return column in self._positions or self._constant(column) is not None

    def position(self, column: str) -> int:
        if len(positions := self._positions[column]) > 1:
            where = f"{self.path}:{self.lines - 1}" if isinstance(self.lines, int) and self.lines > 1 else self.path
            raise AuditError(f"{where}: {len(positions)} columns are named {column!r}", "Rename all but one.")
        return positions[0]

    def load(self, columns: Sequence[str]) -> None:
        """Announce the columns that will be asked for, each as often as it will be."""

    def pieces(self, column: str) -> list[Piece]:
        if column in self._positions:
            return self._pieces(self.position(column))
        return [partial(repeated, self._constant(column) or "", self.rows)]

    def whole(self) -> list[tuple[str, Column]]:
        """Every column as it was saved."""
        constants = [(name, repeated(text, self.rows).cast(pa.string())) for name, text in self.constants.items()]
        return [*self._whole(), *constants]

    def line(self, row: int) -> int | None:
        if self.lines is None:
            return None
        return self.lines + row if isinstance(self.lines, int) else int(self.lines[row])

    def _constant(self, column: str) -> str | None:
        if column == "@path":
            return self.path
        return next((text for name, text in self.constants.items() if column_name(name) == column), None)

    def _pieces(self, position: int) -> list[Piece]:
        raise NotImplementedError

    def _whole(self) -> list[tuple[str, Column]]:
        raise NotImplementedError


class MemoryTable(Table):
    """A table whose columns are at hand, or are made on request."""

    def __init__(self, path: str, shape: str, rows: int, columns: Sequence[tuple[str, Column | Piece]]) -> None:
        super().__init__(path, shape, [name for name, _ in columns], rows)
        self._columns = [column for _, column in columns]

    def _column(self, position: int) -> Column:
        column = self._columns[position]
        return column() if callable(column) else column

    def _pieces(self, position: int) -> list[Piece]:
        return pieces_of(self._column(position))

    def _whole(self) -> list[tuple[str, Column]]:
        return [(self.names[position], self._column(position)) for position in self._outermost()]

    def _outermost(self) -> list[int]:
        names = set(self.names)
        return [
            position
            for position, name in enumerate(self.names)
            if name != "@line"
            and not ("." in name and name.rpartition(".")[0] in names and callable(self._columns[position]))
        ]


def pieces_of(column: Column) -> list[Piece]:
    """Each piece lets go of its rows when fetched."""
    return [[column[part]].pop for part in strides(len(column), PIECE_ROWS)]


def id_list(path: str, shape: str, ids: Column, hints: ReadOptions) -> Table:
    name = hints.columns[0] if hints.columns else hints.id_column
    table = MemoryTable(path, shape, len(ids), [(name, ids)])
    table.bare = not hints.columns
    return table


def headerless(path: str, shape: str, columns: Sequence[Column], hints: ReadOptions) -> Table:
    if len(columns) == 1 and len(hints.columns) < 2:
        return id_list(path, shape, columns[0], hints)
    if not 0 < len(hints.columns) <= len(columns):
        raise AuditError(
            f"{path} has {len(columns)} columns and no header",
            f"Name the leading ones with {hints.columns_option} A,B.",
        )
    return MemoryTable(path, shape, len(columns[0]), list(zip(hints.columns, columns, strict=False)))
