"""Divide the rows among the separate splits of `--per`. A row with a blank is in every split that it could be in."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import order_by, run_starts
from groupaudit.build.rows import Rows
from groupaudit.build.sides import BLANK, NamedCodes, read_values
from groupaudit.columns.coding import number_pairs
from groupaudit.errors import AuditError

Combination = tuple[int, ...]
"""A code from each of the `--per` columns."""


class Repeat(NamedTuple):
    """The rows of one separate split."""

    rows: Ints | None
    """None stands for every row."""
    values: dict[str, str]
    """What each `--per` column says of it."""

    @property
    def title(self) -> str:
        words = [text if column.startswith("@") else f"{column}={text}" for column, text in self.values.items()]
        return " ".join(words)


def find_repeats(rows: Rows, per: Sequence[str]) -> list[Repeat]:
    if not per:
        return [Repeat(rows.listed_rows(), values={})]
    columns = [read_values(rows, column) for column in per]
    rows_of = _rows_by_combination(columns, rows.listed)
    with_blanks = [combination for combination in rows_of if BLANK in combination]

    repeats = []
    for combination in sorted(rows_of):
        if BLANK in combination and any(_covers(combination, other) for other in rows_of):
            continue
        members = [rows_of[combination]]
        for other in with_blanks:
            if _covers(other, combination):
                members.append(rows_of[other])
            elif other != combination and _could_meet(other, combination):
                raise AuditError(
                    f"{rows.place(int(rows_of[other][0]))}: blanks under --per leave this row's split unclear",
                    "Fill in every --per column, or leave all of them blank for a row that is in every split.",
                )
        values = {
            name: column.names[code]
            for name, column, code in zip(per, columns, combination, strict=True)
            if code != BLANK
        }
        repeats.append(Repeat(_merged(members), values))
    return repeats


def _rows_by_combination(columns: Sequence[NamedCodes], listed: int) -> dict[Combination, Ints]:
    from_zero = [column.codes[:listed].astype(np.int32) - BLANK for column in columns]
    numbers = reduce(lambda left, right: number_pairs(left, right)[0], from_zero)
    order = order_by(numbers)
    runs = np.split(order, np.flatnonzero(run_starts(numbers[order]))[1:])
    return {tuple(int(column.codes[run[0]]) for column in columns): run for run in runs}


def _covers(wide: Combination, narrow: Combination) -> bool:
    """Tell whether filling in the blanks of `wide` can give `narrow`."""
    return wide != narrow and all(ours in (BLANK, theirs) for ours, theirs in zip(wide, narrow, strict=True))


def _could_meet(one: Combination, other: Combination) -> bool:
    """Tell whether filling in the blanks of both can make them equal."""
    return all(ours == theirs or BLANK in (ours, theirs) for ours, theirs in zip(one, other, strict=True))


def _merged(members: Sequence[Ints]) -> Ints:
    if len(members) == 1:
        return members[0]
    return np.sort(np.concatenate(members))
