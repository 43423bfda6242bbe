"""A sample of the cells of some tables, which is taken when it is first asked for."""

import re
from collections.abc import Sequence
from functools import cached_property

from groupaudit.build.sampling import at_even_steps, sampled_cells
from groupaudit.build.tables import InputTable, TableStack
from groupaudit.columns.value_shapes import are_digits, could_be_ids, counts_anew
from groupaudit.infer.words import FLAGS, FOLDS, ROW_IDS, SIDES, convention, describes_a_row, is_named_like_an_identity
from groupaudit.model.names import is_unnamed, records_among, without_repeats

_MOST_TABLES = 12
_COLUMNS_AT_EACH_END = 40
NEARLY_ALL = 0.9


class Sample:
    """The columns that all of some tables have."""

    def __init__(self, inputs: Sequence[InputTable]) -> None:
        self.inputs = inputs
        """All the tables, of which only some are sampled."""
        self._sampled = at_even_steps(inputs, _MOST_TABLES)
        columns = TableStack(tuple(inputs[:1])).columns
        records = records_among(columns)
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
        return sampled_cells(self._sampled, [column for column in wanted if not column.endswith(".bytes")])

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The distinct cells of each column."""
        return {column: without_repeats(cells) for column, cells in self.cells.items()}

    @cached_property
    def id_columns(self) -> list[str]:
        """The columns whose cells could name something, those with the most values first."""
        columns = filter(self._could_name, self.values)
        return sorted(columns, key=lambda column: -len(self.values[column]))

    def is_unique(self, column: str) -> bool:
        return len(self.values[column]) > NEARLY_ALL * len(self.cells[column])

    def _could_name(self, column: str) -> bool:
        if is_named_like_an_identity(column) or convention(column, ROW_IDS):
            return True
        if describes_a_row(column) or convention(column, SIDES + FOLDS):
            return False
        values = self.values[column]
        is_index = are_digits(values) and (is_unnamed(column) or counts_anew(self.cells[column]))
        return could_be_ids(values) and not is_index and not FLAGS.issuperset(map(str.lower, values))


def found_in_each(pattern: str, cells: Sequence[str]) -> list[str]:
    """Give what the group of a pattern finds in each cell, which is empty if the pattern does not match."""
    return [match[1] if match else "" for match in map(re.compile(pattern).search, cells)]
