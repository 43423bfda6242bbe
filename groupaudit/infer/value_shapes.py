"""What a sample of cells looks like: numbers, codes, prose or a counter."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

_CELLS_JUDGED = 200
_MOST_WORDS_IN_A_NAME = 3
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?$")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d($|[ T]\d)|\d\d?[/:]\d\d?[/:]\d+($|[ .])")
_DIGIT = re.compile(r"\d")
_FILE_ENDING = re.compile(r"\.[A-Za-z]\w{1,4}$")


def shape_of(text: str) -> str:
    """Reduce a value to its pattern, so that `p12_left` and `q7_right` are both `a0_a`."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", text))


def shapes_of(values: Collection[str]) -> set[str]:
    return set(map(shape_of, _first(values)))


def are_plain_numbers(values: Collection[str]) -> bool:
    """Tell whether these are whole numbers with no leading zero, which match other numbers by chance."""
    return all(map(_PLAIN_NUMBER.fullmatch, _first(values)))


def are_digits(values: Collection[str]) -> bool:
    return all(value.isdigit() for value in _first(values))


def are_fractions(values: Collection[str]) -> bool:
    return _share_matching(values, _FRACTION) > 0.3


def are_dates(values: Collection[str]) -> bool:
    return _share_matching(values, _DATE_OR_TIME) > 0.5


def are_prose(values: Collection[str]) -> bool:
    """Tell whether many of these are sentences, or printed lists and records."""
    judged = _first(values)
    long = sum(len(value.split()) > _MOST_WORDS_IN_A_NAME or value[0] in "[{" for value in judged)
    return long > len(judged) / 3 and not are_file_names(judged)


def are_file_names(values: Collection[str]) -> bool:
    judged = _first(values)
    return sum(bool(_FILE_ENDING.search(value)) for value in judged) > 0.9 * len(judged)


def have_digits(values: Collection[str]) -> bool:
    judged = _first(values)
    return sum(bool(_DIGIT.search(value)) for value in judged) > len(judged) / 2


def could_be_ids(values: Collection[str]) -> bool:
    return any(values) and not (are_fractions(values) or are_dates(values) or are_prose(values))


def is_counter(cells: Sequence[str]) -> bool:
    """Tell whether the cells only number the rows, from 0 or 1."""
    first = list(cells[:_CELLS_JUDGED])
    return any(first == list(map(str, range(start, start + len(first)))) for start in (0, 1))


def _first(values: Collection[str]) -> list[str]:
    return list(islice(filter(None, values), _CELLS_JUDGED))


def _share_matching(values: Collection[str], pattern: re.Pattern[str]) -> float:
    judged = _first(values)
    return sum(bool(pattern.match(value)) for value in judged) / max(len(judged), 1)
