"""Columns of whole numbers, and whether they number the rows of each group anew."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, take, to_numpy
from groupaudit.arrays.counting import has_repeats, mark, recurs, tally
from groupaudit.arrays.text import matching
from groupaudit.columns.coding import Codes, number_pairs

_COUNTING_NUMBER = r"^(0|[1-9][0-9]*)$"
_TRIAL_LINES = 100


def whole_numbers(coded: Codes) -> Ints | None:
    """Give the number on each line of the manifest, or -1 for a blank. None means that some are no plain numbers."""
    codes = coded.columns[0].target
    filled = np.flatnonzero(codes >= 0)
    values = coded.whole().values
    if not matching(take(values, codes[filled[:_TRIAL_LINES]]).cast(TEXT), _COUNTING_NUMBER).all():
        return None
    numbers = np.full(len(codes), -1, np.int64)
    try:
        numbers[filled] = to_numpy(take(values, codes[filled]).cast(pa.int64()))
    except pa.ArrowInvalid:
        return None
    return numbers


def numbers_each_group(numbers: Ints, groups: Ints) -> bool:
    """Tell whether each group has a run of numbers, each once, and whether most of them start at 0 or 1."""
    group_count = int(groups.max()) + 1
    is_numbered = numbers >= 0
    numbers = numbers[is_numbered]
    groups = groups[is_numbered]
    sizes = tally(groups, group_count)
    lowest = np.full(group_count, numbers.max())
    np.minimum.at(lowest, groups, numbers)
    starting = np.count_nonzero(lowest[sizes > 0] <= 1)
    if starting < max(2, np.count_nonzero(sizes) / 2):
        return False
    places = numbers - lowest[groups]
    if (places >= sizes[groups]).any():
        return False
    group_starts = np.cumsum(sizes) - sizes
    return not has_repeats(group_starts[groups] + places, len(places))


class AlikeLines(NamedTuple):
    """The lines that are like some other line so far, with a code that those which are alike share."""

    lines: Ints
    codes: Ints

    @classmethod
    def among(cls, lines: Ints, codes: Ints) -> "AlikeLines":
        is_shared = recurs(codes, int(codes.max(initial=0)) + 1)
        return cls(lines[is_shared], codes[is_shared])

    def alike_in(self, values: Ints) -> "AlikeLines":
        return self.among(self.lines, number_pairs(self.codes, values[self.lines])[0])


def combined_codes(columns: Sequence[Ints]) -> Ints:
    """Give lines one code if they have the same in every column."""
    return reduce(lambda codes, more: number_pairs(codes, more)[0], columns)


def is_blank_throughout_a_group(values: Ints, groups: Ints) -> bool:
    """Tell whether some group has only the code 0, as the test side has if its labels are withheld."""
    group_count = int(groups.max()) + 1
    return bool((mark(groups, group_count) & ~mark(groups[values > 0], group_count)).any())
