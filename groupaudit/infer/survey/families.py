"""Gather the files that make one split: a file for each side, or one file that holds its own sides."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from groupaudit.infer.survey.sheets import Sheet, stacked
from groupaudit.infer.survey.side_columns import SideColumn, column_of_side_words
from groupaudit.infer.survey.side_names import role_in
from groupaudit.model.interpretation import Guess

_TOKEN = re.compile(r"[^\W\d_]+|\d+")


class Part(NamedTuple):
    """One file of a split."""

    sheet: Sheet
    side: str | None = None
    """None if the file itself says which rows are on which side."""
    evidence: str = "its name says so"


@dataclass(frozen=True, eq=False)
class Family:
    """The files of one split."""

    template: str
    parts: tuple[Part, ...]
    guesses: tuple[Guess, ...] = ()
    """The options that read a side column."""
    inner_samples: Mapping[str, Sheet] = field(default_factory=dict)
    """The rows of each side, in the file that holds several."""

    @property
    def lead(self) -> Sheet:
        """The largest file, which shows what the others are like."""
        return max((part.sheet for part in self.parts), key=lambda sheet: sheet.rows)

    @property
    def has_side_files(self) -> bool:
        return any(part.side for part in self.parts)

    @property
    def rows(self) -> int:
        return sum(part.sheet.rows for part in self.parts)

    @cached_property
    def by_role(self) -> dict[str, Sheet]:
        """A sample for each role, and for each side that has none."""
        sides = [*self.inner_samples.items(), *((part.side, part.sheet) for part in self.parts if part.side)]
        sheets: dict[str, list[Sheet]] = defaultdict(list)
        for side, sheet in sides:
            sheets[role_in(side) or side].append(sheet)
        return {role: stacked(own) for role, own in sheets.items()}

    def with_parts(self, parts: Iterable[Part]) -> "Family":
        return Family(self.template, (*self.parts, *parts), self.guesses, self.inner_samples)


def family_of_one_file(sheet: Sheet, column: SideColumn | None = None) -> Family:
    if column is None:
        return Family(sheet.path, (Part(sheet, evidence="it lists each side's rows"),), inner_samples=sheet.sides)
    return Family(sheet.path, (Part(sheet, evidence="a column gives each row's side"),), column.guesses, column.samples)


def family_of_side_files(template: str, parts: Sequence[Part]) -> Family:
    """A file that is named for one side while a column of it names several goes by the column."""
    kept = []
    column = None
    for part in parts:
        own = column_of_side_words(part.sheet)
        if own is not None and len(set(map(role_in, own.samples)) - {None}) > 1:
            column = column or own
            part = Part(part.sheet, evidence="a column puts its rows on several sides")
        kept.append(part)
    if column is None:
        return Family(template, tuple(kept))
    return Family(template, tuple(kept), column.guesses, column.samples)


def tokens_in(text: str) -> list[str]:
    """Give the words and the numbers in a path."""
    return _TOKEN.findall(text.lower())


def stem_of(name: str) -> str:
    return os.path.splitext(name.removesuffix(".gz"))[0]
