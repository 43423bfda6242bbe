"""A column that says one thing about each row, such as its label or its prediction."""

from typing import NamedTuple

import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.arrays.edges import Edges


class Attribute(NamedTuple):
    """Each row has a cell. A cell holds one value, or in a column of lists a set of values, which may be empty."""

    name: str
    cell: Ints
    """For each row, the code of its cell, or -1 if it has none. Two lists of the same values have one code."""
    contents: Edges
    """From the code of each cell to the codes of its values."""
    values: pa.Array
    """The text of each value, with true as 1 and false as 0."""
    spellings: pa.Array
    """Each value as the data spells it."""
    holds_lists: bool
    common_length: int | None
    """The length, as written, of all the lists that are not empty. None if they differ, or if there are no lists."""
    disputed: Ints
    """The rows whose lines give different cells. They have no cell."""

    def values_of(self, rows: Ints) -> Edges:
        """Give the relation from these rows, numbered from 0, to the codes of their values."""
        return self.contents.pick(self.cell[rows])
