"""Fetch the columns that a plan needs from its files, and code each namespace once."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays.bridge import repeated
from groupaudit.arrays.bridge import to_arrow
from groupaudit.arrays.threads import parallel
from groupaudit.errors import AuditError
from groupaudit.model.findings import Place
from groupaudit.columns.coding import Codes
from groupaudit.columns.coding import encode
from groupaudit.columns.derive import derive
from groupaudit.infer.inputs import ROW
from groupaudit.infer.inputs import Derivation
from groupaudit.infer.inputs import Frame
from groupaudit.infer.inputs import Source
from groupaudit.formats.columnar import ParquetTable
from groupaudit.arrays import Piece
from groupaudit.formats.table import Table

_SIDE_BY_SIDE_ROWS = 3_000_000
"""Past this, namespaces are coded one at a time, to bound the memory."""


class Namespace(NamedTuple):
    """Columns whose values are compared with each other, each as its frame's position and its name."""

    columns: tuple[tuple[int, str], ...]
    lists: bool = False
    """A list in a cell is several values."""


class Coder:
    def __init__(self, frames: Sequence[Frame]) -> None:
        self.frames = frames
        self._coded: dict[Namespace, Codes] = {}

    def everywhere(self, *columns: str, lists: bool = False) -> Namespace:
        """These columns, in whichever frames have them."""
        found = [
            (number, column) for column in columns for number, frame in enumerate(self.frames) if frame.has(column)
        ]
        return Namespace(tuple(dict.fromkeys(found)), lists)

    def prepare(self, namespaces: Iterable[Namespace], uncoded: Iterable[Namespace] = ()) -> None:
        """Read each file once, and code the namespaces side by side. The largest should come first."""
        wanted = list(dict.fromkeys(namespaces))
        columns = [column for namespace in [*wanted, *uncoded] for column in namespace.columns]
        loads = [
            partial(source.table.load, [_origin(source, column) for at, column in columns if at == number])
            for number, frame in enumerate(self.frames)
            for source in frame.sources
        ]
        parallel(lambda load: load(), loads)
        for frame in self.frames:
            _refuse_empty(frame.tables)
        if max(map(self.rows, range(len(self.frames)))) > _SIDE_BY_SIDE_ROWS:
            # The largest takes its turn when the least is held: first, unless the text of the others is loaded already.
            on_demand = all(isinstance(table, ParquetTable) for frame in self.frames for table in frame.tables)
            for namespace in wanted if on_demand else reversed(wanted):
                self.codes(namespace)
                pa.default_memory_pool().release_unused()
        else:
            parallel(self.codes, wanted)

    def codes(self, namespace: Namespace) -> Codes:
        if namespace not in self._coded:
            # Membership tables go first: their rows then get codes in order, which makes later look-ups sequential.
            columns = namespace.columns[::-1]
            coded = encode([self.pieces(*column) for column in columns], lists=namespace.lists)
            self._coded[namespace] = coded._replace(columns=coded.columns[::-1])
        return self._coded[namespace]

    def forget(self) -> None:
        self._coded.clear()

    def rows(self, frame: int) -> int:
        return sum(table.rows for table in self.frames[frame].tables)

    def pieces(self, frame: int, column: str) -> list[Piece]:
        if column == ROW and not self.frames[frame].has(ROW):
            return [lambda: to_arrow(np.arange(self.rows(frame)))]
        return [
            piece for source in self.frames[frame].sources if source.table.rows for piece in _pieces(source, column)
        ]

    def place(self, frame: int, row: int) -> Place:
        for table in self.frames[frame].tables:
            if row < table.rows:
                return Place(table.path, table.line(row), row + 1)
            row -= table.rows
        raise IndexError(row)


def _origin(source: Source, column: str) -> str:
    """The column of the file that this one is made from."""
    made = source.made.get(column)
    return _origin(source, made.column) if isinstance(made, Derivation) and made.column != column else column


def _pieces(source: Source, column: str) -> list[Piece]:
    made = source.made.get(column)
    if made is None:
        return source.table.pieces(column) if source.has(column) else [partial(repeated, "", source.table.rows)]
    if isinstance(made, str):
        return [partial(repeated, made, source.table.rows)]
    pieces = source.table.pieces(column) if made.column == column else _pieces(source, made.column)
    return pieces if made.pattern is None else [partial(derive, piece, made.pattern) for piece in pieces]


def _refuse_empty(tables: Sequence[Table]) -> None:
    """A file needs a row. An engine's empty `part-` file is let through when a part beside it has some."""

    def unit(table: Table) -> tuple[str, str]:
        folder, part, _ = table.path.replace("\\", "/").rpartition("/part-")
        return folder if part else table.path, table.split

    filled = {unit(table) for table in tables if table.rows}
    for table in tables:
        if unit(table) not in filled:
            raise AuditError(
                f"{table.path} has no rows{' in one of its splits' * bool(table.split)}", "Check how it was written."
            )
