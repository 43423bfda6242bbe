"""A sample of the cells of some tables, which is taken when it is first asked for."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa

from groupaudit.arrays.bridge import TEXT, one_array, repeated, to_arrow
from groupaudit.arrays.lists import is_list
from groupaudit.arrays.text import as_text
from groupaudit.build.tables import InputTable, TableStack
from groupaudit.columns.value_shapes import are_digits, could_be_ids, counts_anew
from groupaudit.content.cells import holds_bytes
from groupaudit.errors import AuditError
from groupaudit.infer.words import FLAGS, FOLDS, ROW_IDS, SIDES, convention, describes_a_row, is_named_like_an_identity
from groupaudit.model.names import is_unnamed

_MOST_TABLES = 12
_MOST_PIECES = 4
_MOST_CELLS = 6000
_RUN = 20
"""Rows are sampled in runs, since neighbours are the ones that share an identity."""
_COLUMNS_AT_EACH_END = 40
NEARLY_ALL = 0.9


class Sample:
    """The columns that all of some tables have."""

    def __init__(self, inputs: Sequence[InputTable]) -> None:
        self.inputs = inputs
        """All the tables, of which only some are sampled."""
        self._sampled = _spread(inputs, _MOST_TABLES)
        columns = TableStack(tuple(inputs[:1])).columns
        records = {column.rpartition(".")[0] for column in columns if "." in column}
        self.columns = [
            column
            for column in columns
            if column not in records and all(source.has(column) for source in self._sampled)
        ]
        """A record is sampled through its fields, as `audio` is through `audio.path`."""

    @cached_property
    def cells(self) -> dict[str, list[str]]:
        """The filled cells of each column that can be read. Of a wide table, only the likelier columns."""
        named = filter(is_named_like_an_identity, self.columns)
        wanted = [*self.columns[:_COLUMNS_AT_EACH_END], *named, *self.columns[-_COLUMNS_AT_EACH_END:]]
        cells: dict[str, list[str]] = {column: [] for column in wanted if not column.endswith(".bytes")}
        for source in self._sampled:
            for column in set(cells).difference(_load(source, list(cells))):
                del cells[column]
            for column, own in cells.items():
                with suppress(AuditError):
                    pieces = _spread(source.pieces(column), _MOST_PIECES) if source.table.rows else []
                    for fetch in pieces:
                        own.extend(_some_of(one_array(fetch()), _MOST_CELLS // len(self._sampled) // len(pieces)))
        return {column: own for column, own in cells.items() if own}

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The distinct cells of each column."""
        return {column: list(dict.fromkeys(cells)) for column, cells in self.cells.items()}

    @cached_property
    def id_columns(self) -> list[str]:
        """The columns whose cells could name something, those with the most values first."""
        columns = [column for column, values in self.values.items() if self._could_name(column, values)]
        return sorted(columns, key=lambda column: -len(self.values[column]))

    def is_unique(self, column: str) -> bool:
        return len(self.values[column]) > NEARLY_ALL * len(self.cells[column])

    def _could_name(self, column: str, values: Sequence[str]) -> bool:
        if is_named_like_an_identity(column) or convention(column, ROW_IDS):
            return True
        if describes_a_row(column) or convention(column, SIDES + FOLDS):
            return False
        is_index = are_digits(values) and (is_unnamed(column) or counts_anew(self.cells[column]))
        return could_be_ids(values) and not is_index and not FLAGS.issuperset(map(str.lower, values))


def _load(source: InputTable, columns: Sequence[str]) -> Sequence[str]:
    """Load the columns, or else all but the last, which may run on over further tabs. Give those that were loaded."""
    for tried in (columns, columns[:-1]):
        with suppress(AuditError):
            source.table.load(list(map(source.origin, tried)))
            return tried
    return []


def whole_column(source: InputTable, column: str) -> pa.Array:
    """Give every cell of a column as text."""
    cells = [one_array(fetch()) for fetch in source.pieces(column)]
    if any(pa.types.is_nested(piece.type) for piece in cells):
        return repeated("", source.table.rows).cast(TEXT)
    return one_array(pa.chunked_array(list(map(as_text, cells)), TEXT))


_Item = TypeVar("_Item")


def _spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """Pick some items at even steps, with the first and the last."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(most, len(items)))]


def _some_of(cells: pa.Array, most: int) -> list[str]:
    while is_list(cells.type):
        cells = cells.flatten()
    if pa.types.is_nested(cells.type) or holds_bytes(cells.type):
        return []
    step = len(cells) // most + 1
    rows = np.flatnonzero(np.arange(len(cells)) // _RUN % step == 0)
    return list(filter(None, as_text(cells.take(to_arrow(rows))).to_pylist()))
