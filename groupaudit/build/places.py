"""Where many rows are in the inputs, worked out for all of them at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import offsets_of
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
    """A row is placed in the manifest, or, if `--rest` added it, in the first membership table."""
    tables = stacks[MANIFEST].tables
    position = data.lines(MANIFEST).first()
    if position.min() < 0:
        position = np.where(position >= 0, position, stacks[MANIFEST].rows + data.lines(FIRST_MEMBERS).first())
        tables = [*tables, *stacks[FIRST_MEMBERS].tables]

    sizes = np.array([table.rows for table in tables])
    file = np.repeat(np.arange(len(tables), dtype=np.int32), sizes)[position]
    return Places(
        paths=[table.path for table in tables],
        file=file,
        line=np.concatenate([_lines(table) for table in tables])[position],
        row=position - offsets_of(sizes)[file] + 1,
    )


def _lines(table: Table) -> Ints:
    if table.lines is None:
        return np.full(table.rows, -1)
    if isinstance(table.lines, int):
        return np.arange(table.lines, table.lines + table.rows)
    return table.lines[: table.rows]
