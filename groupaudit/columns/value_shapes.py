"""What the cells of a column look like: numbers, codes, dates, prose, or a count that starts anew in each group."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, reduce
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints, TextArray
from groupaudit.arrays.bridge import offsets_of, one_array, take, to_numpy
from groupaudit.arrays.counting import code_count, has_repeats, how_many, mark, recurs, tally
from groupaudit.arrays.text import matching
from groupaudit.columns.coding import number_pairs
from groupaudit.model.column import CodedColumn, texts_of
from groupaudit.model.names import REMEMBERED_NAMES

_CELLS_JUDGED = 100
_MOST_WORDS_IN_A_NAME = 3
_LEAST_UNSPACED_CHARACTERS = 12
"""Chinese, Japanese and Thai sentences have no spaces to count."""
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?$")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d($|[ T]\d)|\d\d?[/:]\d\d?[/:]\d+($|[ .])")
_FEWEST_MEASUREMENTS = 21
_CELLS_MEASURED = 10_000
_SHARE_OF_FRACTIONS = 0.3
_PLAIN_FRACTION = r"^-?[0-9]*[.,][0-9]+([eE]-[0-9]+)?$"
_DIGIT = re.compile(r"\d")
_FILE_ENDING = re.compile(r"(\.[A-Za-z]\w{1,4})+$")


def shape_of(text: str) -> str:
    """Reduce a value to its pattern, so that `p12_left` and `q7_far_right` are both `a0_a`."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+([-_ ]+[^\W\d_]+)*", "a", text))


@lru_cache(REMEMBERED_NAMES)
def _shape_of_name(value: str) -> str:
    """Give the pattern of a name, less any folders and extensions."""
    return shape_of(_FILE_ENDING.sub("", re.split(r"[/\\]", value)[-1]))


def have_like_shapes(ours: Collection[str], theirs: Collection[str]) -> bool:
    our_shapes = set(map(_shape_of_name, _first(ours)))
    return not our_shapes.isdisjoint(map(_shape_of_name, _first(theirs)))


def are_plain_numbers(values: Collection[str]) -> bool:
    """Tell whether these are whole numbers with no leading zero, which match other numbers by chance."""
    return all(map(_PLAIN_NUMBER.fullmatch, _first(values)))


def are_digits(values: Collection[str]) -> bool:
    return all(map(str.isdigit, _first(values)))


def are_dates(values: Collection[str]) -> bool:
    return _share_of(values, _DATE_OR_TIME.match) > 0.5


def are_file_names(values: Collection[str]) -> bool:
    return _share_of(values, _FILE_ENDING.search) > 0.9


def _are_prose(values: Collection[str]) -> bool:
    """Tell whether many of these are sentences, or printed lists and records."""
    long = _share_of(values, lambda value: len(value.split()) > _MOST_WORDS_IN_A_NAME or value[0] in "[{")
    return long > 1 / 3 and not are_file_names(values)


def are_sentences(values: Sequence[str]) -> bool:
    text = "".join(values)
    wide_characters = (len(text.encode()) - len(text)) // 2
    return _are_prose(values) or wide_characters > _LEAST_UNSPACED_CHARACTERS * len(values)


def affixes_of(name: str) -> tuple[str, str]:
    """Give a name's first folder and its extension."""
    folder = re.match(r"[/\\]?[^/\\]*[/\\]", name)
    ending = _FILE_ENDING.search(name)
    return folder[0] if folder else "", ending[0] if ending else ""


def have_digits(values: Collection[str]) -> bool:
    return _share_of(values, _DIGIT.search) > 0.5


def could_be_ids(values: Collection[str]) -> bool:
    are_fractions = _share_of(values, _FRACTION.match) > _SHARE_OF_FRACTIONS
    return any(values) and not (are_fractions or are_dates(values) or _are_prose(values))


def is_counter(cells: Sequence[str]) -> bool:
    """Tell whether most cells are one more than the cell before."""
    cells = cells[: 10 * _CELLS_JUDGED]
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    steps = sum(after == before + 1 for before, after in pairwise(numbers))
    return 2 * steps > len(cells)


def counts_anew(cells: Sequence[str]) -> bool:
    """Tell whether a counter starts again, as frames do."""
    return is_counter(cells) and 2 * len(set(cells)) < len(cells)


def _first(values: Collection[str]) -> list[str]:
    """Give a few filled values, from all over the sample."""
    return list(islice(filter(None, values), 0, None, len(values) // _CELLS_JUDGED + 1))


def _share_of(values: Collection[str], test: Callable[[str], object]) -> float:
    """Give the share of a few filled values that pass a test."""
    judged = _first(values)
    return len(list(filter(test, judged))) / max(len(judged), 1)


def is_measurement(text: TextArray) -> bool:
    """Tell whether there are more than a few distinct values, and many of them are numbers with a fraction."""
    sample = text[:_CELLS_MEASURED]
    return len(sample) >= _FEWEST_MEASUREMENTS and bool(matching(sample, _PLAIN_FRACTION).mean() > _SHARE_OF_FRACTIONS)


_COUNTING_NUMBER = r"^(0|[1-9][0-9]*)$"
_TRIAL_LINES = 100


def whole_numbers(column: CodedColumn) -> Ints | None:
    """Give the number on each line of the manifest, or -1 for a blank. None means that some are no plain numbers."""
    codes = column.edges.target
    if not matching(texts_of(column, codes[codes >= 0][:_TRIAL_LINES]), _COUNTING_NUMBER).all():
        return None
    try:
        return np.where(codes >= 0, to_numpy(take(one_array(column.values), codes).cast(pa.int64())), -1)
    except pa.ArrowInvalid:
        return None


def numbers_each_group(numbers: Ints, groups: Ints) -> bool:
    """Tell whether each group has a run of numbers, each once, and whether most of them start at 0 or 1."""
    group_count = code_count(groups)
    is_numbered = numbers >= 0
    numbers = numbers[is_numbered]
    groups = groups[is_numbered]
    sizes = tally(groups, group_count)
    lowest = np.full(group_count, numbers.max())
    np.minimum.at(lowest, groups, numbers)
    starting = how_many(lowest[sizes > 0] <= 1)
    if starting < max(2, how_many(sizes) / 2):
        return False
    places = numbers - lowest[groups]
    if (places >= sizes[groups]).any():
        return False
    group_starts = offsets_of(sizes)
    return not has_repeats(group_starts[groups] + places)


class AlikeLines(NamedTuple):
    """The lines that are like some other line so far, with a code that those which are alike share."""

    lines: Ints
    codes: Ints

    @classmethod
    def among(cls, lines: Ints, codes: Ints) -> "AlikeLines":
        is_shared = recurs(codes)
        return cls(lines[is_shared], codes[is_shared])

    def alike_in(self, values: Ints) -> "AlikeLines":
        return self.among(self.lines, number_pairs(self.codes, values[self.lines])[0])


def combined_codes(columns: Sequence[Ints]) -> Ints:
    """Give lines one code if they have the same in every column."""
    return reduce(lambda codes, more: number_pairs(codes, more)[0], columns)


def is_blank_throughout_a_group(values: Ints, groups: Ints) -> bool:
    """Tell whether some group has only the code 0, as the test side has if its labels are withheld."""
    group_count = code_count(groups)
    return not np.array_equal(mark(groups, group_count), mark(groups[values > 0], group_count))
