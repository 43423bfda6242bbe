"""A column that describes the rows, and that is counted per side and balanced."""

from typing import Literal, NamedTuple

from groupaudit.model.column import CodedColumn

LabelKind = Literal["classes", "lists", "measurement"]


class Label(NamedTuple):
    kind: LabelKind
    cells: CodedColumn
    """The cell on every line of each row, in file order. A list is one value here."""
    classes: CodedColumn | None
    """What is counted, in order: each class, each element of a list, or each decile of a measurement.

    A row may have several. It is None if no row has a value, or if the classes are too many to count.
    """
    may_identify: bool = False
    """True if the column is named like an identity or a row id, or is drawn from a path."""

    @property
    def name(self) -> str:
        return self.cells.name
