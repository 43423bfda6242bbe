"""What a sample of cells looks like: numbers, codes, dates or prose."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import islice, pairwise

import pyarrow as pa

from groupaudit.arrays.text import matching

_CELLS_JUDGED = 100
_REMEMBERED_SHAPES = 10_000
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


@lru_cache(_REMEMBERED_SHAPES)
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


def counts_anew(cells: Sequence[str]) -> bool:
    """Tell whether most cells are one more than the cell before, and start again, as frames do."""
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    steps = sum(after == before + 1 for before, after in pairwise(numbers))
    return 2 * steps > len(cells) and 2 * len(set(cells)) < len(cells)


def _first(values: Collection[str]) -> list[str]:
    """Give a few filled values, from all over the sample."""
    return list(islice(filter(None, values), 0, None, len(values) // _CELLS_JUDGED + 1))


def _share_of(values: Collection[str], test: Callable[[str], object]) -> float:
    """Give the share of a few filled values that pass a test."""
    judged = _first(values)
    return len(list(filter(test, judged))) / max(len(judged), 1)


def is_measurement(text: pa.Array) -> bool:
    """Tell whether there are more than a few distinct values, and many of them are numbers with a fraction."""
    sample = text[:_CELLS_MEASURED]
    return len(sample) >= _FEWEST_MEASUREMENTS and bool(matching(sample, _PLAIN_FRACTION).mean() > _SHARE_OF_FRACTIONS)
