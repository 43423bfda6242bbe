"""Where many rows are in the inputs, worked out for all of them at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.build.rows import FIRST_MEMBERS
from groupaudit.build.store import MANIFEST
from groupaudit.build.tables import TableStack
from groupaudit.formats.table import Table
from groupaudit.model.dataset import Dataset


class Places(NamedTuple):
    """The `Place` of each row of the data."""

    paths: list[str]
    file: Ints
    """Each row's position in `paths`."""
    line: Ints
    """Each row's line, or -1 if its format has no lines."""
    row: Ints


def find_places(data: Dataset, stacks: Sequence[TableStack]) -> Places:
    """Place each row in the manifest, or, if `--rest` added it, in the first membership table."""
    stack = stacks[MANIFEST]
    position = data.lines(MANIFEST).first()
    if position.min() < 0:
        position = np.where(position >= 0, position, stack.rows + data.lines(FIRST_MEMBERS).first())
        stack = TableStack(stack.inputs + stacks[FIRST_MEMBERS].inputs)
    return Places(
        paths=[table.path for table in stack.tables],
        file=stack.table_of_line()[position],
        line=np.concatenate(list(map(_lines, stack.tables)))[position],
        row=np.concatenate([np.arange(table.rows) for table in stack.tables])[position] + 1,
    )


def _lines(table: Table) -> Ints:
    if table.lines is None:
        return np.full(table.rows, -1)
    if isinstance(table.lines, int):
        return np.arange(table.lines, table.lines + table.rows)
    return table.lines[: table.rows]
