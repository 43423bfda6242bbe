"""What the manifest of `split --keep` says about the rows of the table that is being split."""

from typing import NamedTuple

from groupaudit.arrays import Ints
from groupaudit.arrays.edges import Edges
from groupaudit.model.dataset import Dataset
from groupaudit.wording import shortened

UNLISTED = -1
KEPT_OUT = -2


class KeptSplit(NamedTuple):
    """The kept hold-out, or the kept folds."""

    names: list[str]
    side: Ints
    """For each row, a position in `names`; or UNLISTED; or KEPT_OUT if it is listed as excluded."""
    former_sides: Edges
    """From each row to the sides that its identities had, where none of their listed rows is left in the table."""


class Kept(NamedTuple):
    holdout: KeptSplit | None = None
    folds: KeptSplit | None = None
    matched_on: tuple[str, ...] = ()
    """The columns by which its lines were found in the table. There are none if it is the table itself."""
    absent_lines: int = 0
    """How many of its lines name nothing in the table."""
    first_absent: str | None = None
    """The place of the first of those, unless that is redacted."""

    @property
    def is_the_table(self) -> bool:
        return not self.matched_on


def describe_row(data: Dataset, row: int, *, redact: bool) -> str:
    """Name a row for an error, as in `r7 (table.csv:8)`."""
    if redact:
        return f"row {row + 1:,}"
    row_id = data.row_id(row)
    if row_id is None:
        return str(data.place(row))
    return f"{shortened(row_id)} ({data.place(row)})"
