"""Input tables with the columns that were made for them, and stacks of tables that are read as one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from groupaudit.arrays import Ints, Piece
from groupaudit.arrays.bridge import repeated
from groupaudit.arrays.counting import owners
from groupaudit.columns.coding import slices_of
from groupaudit.columns.derive import derive
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.findings import Place
from groupaudit.model.names import column_name, without_repeats
from groupaudit.wording import listed

ROW = "@row"
"""The built-in column of row positions."""
PATH = "@path"
"""The built-in column that holds each row's file."""
SIDE = "@side"
SPLIT = "@split"
FOLD = "@fold"
"""These three are made for tables whose path or structure gives their side, split or fold."""
WHOLE_ROW = "@all"
"""For `--content`: every column that describes the example."""
SET = "@set"
"""For `--per @set`: the set of files, one or more for each side, that a table belongs to."""
MEDIA_SHAPE = "media files"
"""The shape of a table that lists the files of a folder."""


class Derived(NamedTuple):
    """A made column that comes from another: the matches of a pattern, or without one a plain copy."""

    column: str
    pattern: re.Pattern[str] | None = None


class InputTable(NamedTuple):
    """A table, and the columns that were made for it."""

    table: Table
    made: Mapping[str, str | Derived] = MappingProxyType({})
    """The further columns. A text is the one value of a constant column."""
    stated_side: str | None = None
    """The side that the user gave it with `SIDE=PATH`."""

    @property
    def path(self) -> str:
        return self.table.path

    @property
    def rows(self) -> int:
        return self.table.rows

    def has(self, column: str) -> bool:
        return column in self.made or self.table.has(column)

    def with_column(self, name: str, column: Derived) -> "InputTable":
        return self._replace(made={**self.made, name: column})

    def constant(self, column: str) -> str | None:
        """Give the one value of a made column, or None if the column is not a constant one."""
        made = self.made.get(column)
        return made if isinstance(made, str) else None

    def origin(self, column: str) -> str:
        """Name the column of the file that this one is made from."""
        made = self.made.get(column)
        if isinstance(made, Derived) and made.column != column:
            return self.origin(made.column)
        return column

    def pieces(self, column: str) -> list[Piece]:
        """Give the column's cells. They are all empty if the table lacks the column."""
        made = self.made.get(column, Derived(column) if self.table.has(column) else "")
        if isinstance(made, str):
            return [partial(repeated, made, self.rows)]
        pieces = self.table.pieces(column) if made.column == column else self.pieces(made.column)
        if made.pattern is None:
            return pieces
        return [partial(derive, piece, made.pattern) for piece in pieces]


class TableStack(NamedTuple):
    """Tables that are read as one, end to end: all the manifests, or the shards of one membership table."""

    inputs: tuple[InputTable, ...]

    @property
    def tables(self) -> list[Table]:
        return [source.table for source in self.inputs]

    @property
    def name(self) -> str:
        return listed(without_repeats(table.path for table in self.tables), 3)

    @property
    def rows(self) -> int:
        """The number of lines, which is known once the tables are loaded."""
        return sum(source.rows for source in self.inputs)

    @property
    def columns(self) -> list[str]:
        """The columns that any of the tables has, less the built-in ones."""
        distinct_headers = dict.fromkeys((*source.table.headers, *source.made) for source in self.inputs)
        names = dict.fromkeys(column_name(name) for headers in distinct_headers for name in headers)
        return [name for name in names if not name.startswith("@")]

    @property
    def path_columns(self) -> set[str]:
        """The columns whose values are paths as the user typed them."""
        return {PATH, *(column_name(table.names[0]) for table in self.tables if table.shape == MEDIA_SHAPE)}

    def has(self, column: str) -> bool:
        return any(source.has(column) for source in self.inputs)

    def has_all(self, columns: Iterable[str]) -> bool:
        return all(map(self.has, columns))

    def with_column(self, name: str, column: Derived, chosen: Iterable[InputTable]) -> "TableStack":
        """Add a column to those of the chosen tables that are in this stack."""
        ids = set(map(id, chosen))
        return TableStack(tuple(own.with_column(name, column) if id(own) in ids else own for own in self.inputs))

    def has_throughout(self, *columns: str) -> bool:
        """Tell whether every table has all of these columns."""
        return all(source.has(column) for source in self.inputs for column in columns)

    def lines_of_inputs(self) -> Iterator[tuple[InputTable, slice]]:
        """Give each table with the lines of the stack that it supplies."""
        return zip(self.inputs, slices_of(source.rows for source in self.inputs), strict=True)

    def table_of_line(self) -> Ints:
        """Give, for each line, the position of the table that supplies it."""
        return owners([table.rows for table in self.tables])

    def as_stored(self) -> "TableStack":
        """Give a view of the stack that decodes no column."""
        return TableStack(tuple(source._replace(table=source.table.as_stored()) for source in self.inputs))

    def place(self, line: int) -> Place:
        for table in self.tables:
            if line < table.rows:
                return Place(table.path, table.line(line), line + 1)
            line -= table.rows
        raise IndexError(line)


Stacks = Sequence[TableStack]
"""The manifest, and then the membership tables."""


def tables_of(stacks: Stacks) -> list[Table]:
    return [table for stack in stacks for table in stack.tables]


def with_built_ins(table: Table, from_path: Mapping[str, str], stated_side: str | None) -> InputTable:
    """Give a table the built-in columns that its path implies, and those that its file's structure does."""
    if stated_side is not None and table.side is not None and table.split:
        raise AuditError(f"{table.path} names its own sides", f"Drop the {stated_side}= before it.")
    made = dict(from_path)
    if table.side is not None:
        made.setdefault(SIDE, table.side)
    if table.split:
        made[SPLIT] = table.split
    return InputTable(table, made, stated_side)
