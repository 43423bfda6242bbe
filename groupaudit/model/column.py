"""Columns whose values have been turned into integer codes: identities, labels, and whatever else a row has."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Floats, Hashes, Ints, TextArray
from groupaudit.arrays.bridge import TEXT, chunks_of, nullable, take
from groupaudit.arrays.counting import gather, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import hash_values
from groupaudit.arrays.text import whole_text


@dataclass(frozen=True, eq=False, repr=False)
class CodedColumn:
    """Each row leads, through `edges`, to the codes of its values. There are `size` codes."""

    name: str
    edges: Edges
    size: int
    values: pa.Array | None
    """The text or integer of each code. None once redacted."""

    def show(self, code: int) -> str | None:
        """Give the text of a code, or None if there is no code or the column is redacted."""
        if self.values is None or code < 0:
            return None
        return str(self.values[code])

    def rows_of_values(self, weight: Ints | None) -> Ints:
        """Count the rows that have each value. `weight` says how many each row stands for, if not one."""
        return tally(self.edges.target, self.size, None if weight is None else self.edges.carry(weight))

    def hashes(self, blank: int = -1) -> Hashes:
        """Hash the text of each row's values, in any order. The code `blank` adds nothing to a hash."""
        chunks = [chunk.cast(TEXT) if chunk.type == pa.int64() else chunk for chunk in chunks_of(self.values)]
        value_hashes = hash_values(*chunks)
        if blank >= 0:
            value_hashes[blank] = 0
        edge_hashes = gather(value_hashes, self.edges.target, 0)
        if self.edges.source is None:
            return edge_hashes
        return tally(self.edges.source, self.edges.size, edge_hashes.view(np.int64)).view(np.uint64)


def texts_of(column: CodedColumn, codes: Ints) -> TextArray:
    """Give the text of each code, and a null for -1. A column of positions has no values but its codes."""
    if column.values is None:
        return nullable(codes).cast(TEXT)
    return whole_text(take(column.values, codes))


def all_texts(column: CodedColumn) -> TextArray:
    return texts_of(column, np.arange(column.size))


class Attribute(NamedTuple):
    """Each row has a cell. A cell holds one value, or in a column of lists a set of values, which may be empty."""

    name: str
    cell: Ints
    """For each row, the code of its cell, or -1 if it has none. Two lists of the same values have one code."""
    contents: Edges
    """From the code of each cell to the codes of its values."""
    values: TextArray
    """The text of each value, with true as 1 and false as 0."""
    spellings: TextArray
    """Each value as the data spells it."""
    holds_lists: bool
    common_length: int | None
    """The length, as written, of all the lists that are not empty. None if they differ, or if there are no lists."""
    disputed: Ints
    """The rows whose lines give different cells. They have no cell."""

    def as_column(self) -> CodedColumn:
        return CodedColumn(self.name, self.contents.pick(self.cell), len(self.values), self.spellings)

    def values_of(self, rows: Ints) -> Edges:
        """Give the relation from these rows, numbered from 0, to the codes of their values."""
        return self.contents.pick(self.cell[rows])


LabelKind = Literal["classes", "lists", "measurement"]


class Label(NamedTuple):
    kind: LabelKind
    cells: CodedColumn
    """The cell on every line of each row, in file order. A list is one value here."""
    classes: CodedColumn | None
    """What is counted, in order: each class, each element of a list, or each decile of a measurement.

    A row may have several. It is None if no row has a value, or if the classes are too many to count.
    """
    may_identify: bool
    """True if the column is named like an identity or a row id, or is drawn from a path."""
    numbers: Floats | None = None
    """For a measurement, the number that each code of `cells` stands for, or NaN. None once redacted."""

    @property
    def name(self) -> str:
        return self.cells.name
