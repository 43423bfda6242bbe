"""The known overlaps that `--baseline` lists, tied to the codes of the data. It holds no id or identity."""

from collections.abc import Mapping
from typing import NamedTuple

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import Cells
from groupaudit.wording import counted

ROW_OVERLAP = "row-overlap"
OVERLAP_RULES = ("identity-overlap", "content-overlap", "lookalike-identity", ROW_OVERLAP)
"""The only errors that a baseline waives."""


class Scope(NamedTuple):
    """Where a known overlap is. It is waived nowhere else."""

    rule: str
    split: int
    """The split's position in the data."""
    column: str
    """The name of the key, or of the row id."""


class Listed(NamedTuple):
    """What a baseline lists in one scope."""

    cells: Cells
    """The listed rows for each code (`a`) and side (`b`)."""
    code: Ints
    """The code that each line of the file names, or -1 if the data has no such value."""
    entry: Ints
    """The entry that each of those lines belongs to."""


class Baseline(NamedTuple):
    """An entry is one identity in one scope, with all its lines."""

    name: str
    """What messages call the file."""
    listed: Mapping[Scope, Listed]
    first_rows: Ints
    """The first row of each entry, as a spreadsheet numbers it."""


class BaselineUse(NamedTuple):
    """What a baseline did in an audit."""

    name: str
    entries: int
    waived: int
    """How many overlaps it waived."""

    @property
    def sentence(self) -> str:
        return f"{counted(self.waived, 'known overlap')} waived by {self.name}"
