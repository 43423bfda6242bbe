"""Fetch columns from the input tables, and code each namespace once for whoever asks."""

import operator
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Piece
from groupaudit.arrays.bridge import to_arrow
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.threads import parallel
from groupaudit.build.tables import ROW, Stacks, tables_of
from groupaudit.columns.coding import Codes, combine, encode
from groupaudit.formats.table import Table
from groupaudit.model.interpretation import Question, answer
from groupaudit.model.names import Strings, without_repeats
from groupaudit.spec.paths import exact_pattern

MANIFEST = 0
"""The position of the manifest among the stacks. Membership tables follow it."""
_MOST_ROWS_SIDE_BY_SIDE = 3_000_000
"""Past this many rows, namespaces are coded one at a time, to bound the memory."""


class ColumnRef(NamedTuple):
    stack: int
    name: str


class Namespace(NamedTuple):
    """Columns whose values are compared with each other, and so share their codes."""

    columns: tuple[ColumnRef, ...]
    lists: bool = False
    """If true, a list in a cell is several values. Otherwise it is one."""

    @staticmethod
    def of(name: str, stack: int = MANIFEST) -> "Namespace":
        return Namespace((ColumnRef(stack, name),))

    @property
    def stacks(self) -> list[int]:
        return [column.stack for column in self.columns]


IdNamespaces = tuple[Namespace, ...]
"""The namespaces of an id, one for each of its columns. For a join, the table that is joined comes last in each."""


class ColumnStore:
    """A cache of coded columns. Inference probes it and the build reads it, so nothing is coded twice."""

    def __init__(self, stacks: Stacks) -> None:
        self.stacks = stacks
        self.manifest = stacks[MANIFEST]
        self._codes: dict[Namespace, Codes] = {}
        self._links: dict[IdNamespaces, list[Edges]] = {}

    def everywhere(self, *names: str, lists: bool = False) -> Namespace:
        """Make a namespace of these columns, in whichever stacks have them."""
        columns = [
            ColumnRef(position, name)
            for name in dict.fromkeys(names)
            for position, stack in enumerate(self.stacks)
            if stack.has(name)
        ]
        return Namespace(tuple(columns), lists)

    def load(self, namespaces: Iterable[Namespace]) -> None:
        """Read each file once for all of these columns, which are kept until `pieces` asks for them."""
        columns = [column for namespace in namespaces for column in namespace.columns]
        loads = []
        for position, stack in enumerate(self.stacks):
            names = [column.name for column in columns if column.stack == position]
            loads += [partial(source.table.load, list(map(source.origin, names))) for source in stack.inputs]
        parallel(operator.call, loads)
        for stack in self.stacks:
            _refuse_empty(stack.tables)

    def code_all(self, namespaces: Iterable[Namespace]) -> None:
        """Code some loaded namespaces, of which the largest should come first."""
        wanted = without_repeats(namespaces)
        if max(stack.rows for stack in self.stacks) <= _MOST_ROWS_SIDE_BY_SIDE:
            parallel(self.codes, wanted)
            return
        # The largest takes its turn when the least is held: last, if the text of the others is loaded already.
        if not all(table.reads_on_demand for table in tables_of(self.stacks)):
            wanted.reverse()
        for namespace in wanted:
            self.codes(namespace)
            pa.default_memory_pool().release_unused()

    def codes(self, namespace: Namespace) -> Codes:
        if namespace not in self._codes:
            # Membership tables go first: their lines then get codes in order, which makes later look-ups sequential.
            backwards = [self.pieces(column) for column in reversed(namespace.columns)]
            coded = encode(backwards, lists=namespace.lists)
            self._codes[namespace] = coded._replace(columns=coded.columns[::-1])
        return self._codes[namespace]

    def id_codes(self, namespaces: IdNamespaces) -> Codes:
        """Code an id that may be made of several columns."""
        whole, _ = combine([self.codes(namespace) for namespace in namespaces])
        return whole

    def links(self, namespaces: IdNamespaces) -> list[Edges]:
        """For each stack of a join but the last, relate its lines to the lines of the last that have their id."""
        if namespaces not in self._links:
            coded = self.id_codes(namespaces)
            *earlier, joined = coded.columns
            lines_of_id = joined.reversed(coded.size)
            self._links[namespaces] = [ids.then(lines_of_id) for ids in earlier]
        return self._links[namespaces]

    def pieces(self, column: ColumnRef) -> list[Piece]:
        stack = self.stacks[column.stack]
        if column.name == ROW and not stack.has(ROW):
            return [partial(to_arrow, np.arange(stack.rows))]
        return [piece for source in stack.inputs if source.rows for piece in source.pieces(column.name)]

    def class_names(self, column: str) -> Strings:
        """Give the names among which a column is stored as positions, if all tables that have it agree on them."""
        encodings = [table.encoding_of(column) for table in tables_of(self.stacks) if table.has(column)]
        names = {encoding.class_names if encoding else () for encoding in encodings}
        return names.pop() if len(names) == 1 else ()

    def forget(self) -> None:
        """Let go of what was coded, to free its memory."""
        self._codes.clear()
        self._links.clear()


def _refuse_empty(tables: Sequence[Table]) -> None:
    """A file needs a row. An engine's empty `part-` file is let through when a part beside it has some."""
    filled = {_unit(table) for table in tables if table.rows}
    for table in tables:
        if _unit(table) not in filled:
            where = " in one of its splits" if table.split else ""
            unread = answer("--set-aside", [exact_pattern(table.path)], "it is meant to be empty")
            raise Question(f"{table.path} has no rows{where}", "Check how it was written.", answers=[unread])


def _unit(table: Table) -> tuple[str, str]:
    """Name what must have a row: the file, or for a `part-` file its folder; and the split within it."""
    folder, is_part, _ = table.path.replace("\\", "/").rpartition("/part-")
    return folder if is_part else table.path, table.split
