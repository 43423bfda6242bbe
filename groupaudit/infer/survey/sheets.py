"""A sample of what a file holds, and what two samples have in common."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from groupaudit.formats import extension
from groupaudit.infer.value_shapes import could_be_ids, is_counter, shapes_of

Kind = Literal["table", "fields", "list", "media"]
"""A `table` names its columns, `fields` need `--columns`, a `list` is bare ids, and `media` is a folder of files."""

WHOLE = ""
"""The pattern that leaves a value as it is."""
STEM = r"([^/\\]+?)(?:\.[A-Za-z]\w*)?(?:\.gz)?$"
_FOLDER = r"^(.*/)"
_NEARLY_ALL = 0.9
_COLUMNS_COMPARED = 12


@dataclass(frozen=True, eq=False)
class Sheet:
    """The first rows of a file. It also stands for the file's fellow shards."""

    paths: tuple[str, ...]
    kind: Kind
    cells: Mapping[str, list[str]]
    share: float = 1
    """How much of the file the sample covers."""
    encoding: str | None = None
    sides: Mapping[str, "Sheet"] = field(default_factory=dict)
    """The sides of the first split, if the file's own structure gives them."""
    _values: dict[tuple[str, str], set[str]] = field(default_factory=dict, init=False)

    @property
    def path(self) -> str:
        return self.paths[0]

    @property
    def sampled_rows(self) -> int:
        return max(map(len, self.cells.values()), default=0)

    @property
    def rows(self) -> int:
        """An estimate, unless the sample is the whole file."""
        return round(self.sampled_rows / self.share)

    @cached_property
    def id_columns(self) -> list[str]:
        """The columns whose cells could name something, those with the most values first."""
        columns = [column for column, cells in self.cells.items() if could_be_ids(cells)]
        columns.sort(key=lambda column: -len(self.values(column)))
        return columns[:_COLUMNS_COMPARED]

    @cached_property
    def key(self) -> str | None:
        """The first column that tells the rows apart, and is more than their numbers."""
        for column, cells in self.cells.items():
            if column in self.id_columns and self.is_unique(column) and not is_counter(cells):
                return column
        return None

    @cached_property
    def whole_rows(self) -> set[str]:
        """Each row's cells together, less any that only number the rows."""
        telling = [cells for cells in self.cells.values() if not is_counter(cells)] or list(self.cells.values())
        return set(map("\t".join, zip(*telling, strict=False)))

    @cached_property
    def shapes(self) -> set[str]:
        """The patterns of the values that best tell the rows apart, less any folders."""
        columns = [self.key] if self.key else self.id_columns[:1]
        return {shape.rpartition("/")[2] for column in columns for shape in shapes_of(self.cells[column])}

    def values(self, column: str, pattern: str = WHOLE) -> set[str]:
        """Give a column's distinct values, or the parts of them that a pattern finds."""
        if (column, pattern) not in self._values:
            found = set(self.cells[column]) - {""}
            if pattern != WHOLE:
                matches = map(re.compile(pattern).search, found)
                found = {match[1] for match in matches if match}
            self._values[column, pattern] = found
        return self._values[column, pattern]

    def is_unique(self, column: str, pattern: str = WHOLE) -> bool:
        return len(self.values(column, pattern)) > _NEARLY_ALL * self.sampled_rows

    def where(self, column: str, value: str) -> "Sheet":
        rows = [row for row, cell in enumerate(self.cells[column]) if cell == value]
        others = {name: cells for name, cells in self.cells.items() if name != column}
        return replace(self, cells={name: [cells[row] for row in rows] for name, cells in others.items()})


def stacked(sheets: Sequence[Sheet]) -> Sheet:
    """Put samples end to end, with the columns that all of them have."""
    first = sheets[0]
    if len(sheets) == 1:
        return first
    filled = [sheet for sheet in sheets if sheet.sampled_rows] or [first]
    columns = [column for column in filled[0].cells if all(column in sheet.cells for sheet in filled)]
    cells = {column: [cell for sheet in filled for cell in sheet.cells[column]] for column in columns}
    share = sum(sheet.sampled_rows for sheet in filled) / max(sum(sheet.rows for sheet in filled), 1)
    return replace(first, cells=cells, share=share or 1, sides={})


def can_be_stacked(one: Sheet, other: Sheet) -> bool:
    """Tell whether one command could read both files as parts of one manifest."""
    if one.kind != other.kind:
        return False
    if one.kind == "table":
        common = one.cells.keys() & other.cells.keys()
        return 2 * len(common) >= min(len(one.cells), len(other.cells))
    return one.kind != "fields" or list(one.cells) == list(other.cells)


def are_alike(one: Sheet, other: Sheet) -> bool:
    """Tell whether two files have the same format and columns."""
    return extension(one.path) == extension(other.path) and list(one.cells) == list(other.cells)


def overlap(one: Sheet, other: Sheet) -> float:
    """Estimate what share of the rows of one file are also in the other."""
    ours, theirs = row_keys(one, other)
    return len(ours & theirs) / max(len(ours), 1) / other.share


def row_keys(one: Sheet, other: Sheet) -> tuple[set[str], set[str]]:
    """Give something to know the rows of both files by: their keys, or else all their cells."""
    if one.key is None or other.key is None or (one.key != other.key and list(one.cells) == list(other.cells)):
        return one.whole_rows, other.whole_rows
    return one.values(one.key), other.values(other.key)


def shares_ids(one: Sheet, other: Sheet) -> bool:
    """Tell whether two files have ids in common, whatever their folders and extensions."""
    ids = {value for column in one.id_columns[:1] for value in one.values(column, STEM)}
    return any(not ids.isdisjoint(other.values(column, STEM)) for column in other.id_columns[:1])


def either_restates(one: Sheet, other: Sheet) -> bool:
    """Tell whether one of two files only lists again what the other has."""
    return is_restated_in(one, other) or is_restated_in(other, one)


def is_restated_in(one: Sheet, other: Sheet) -> bool:
    """Tell whether a column of the other file holds this one's ids, in any spelling or as the folders of its own."""
    if one.key is None:
        return overlap(one, other) * other.share > _NEARLY_ALL
    for column in other.id_columns:
        for ours, theirs in [(WHOLE, WHOLE), (STEM, STEM), (WHOLE, _FOLDER)]:
            ids = one.values(one.key, ours)
            others = other.values(column, theirs)
            # A sample that was cut short cannot hold more ids than it has rows.
            expected = len(ids) if other.share == 1 else min(len(ids), len(others))
            if one.is_unique(one.key, ours) and len(ids & others) > _NEARLY_ALL * expected:
                return True
    return False
