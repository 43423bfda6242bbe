"""Whether text has a header, how many fields its lines have, and what to call them."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from groupaudit.infer.identity_names import is_person_word
from groupaudit.infer.survey.side_names import role_in, role_of_word
from groupaudit.infer.value_shapes import are_file_names, are_fractions, have_digits, shape_of, shapes_of
from groupaudit.infer.vocabulary import KEYS, convention, is_conventional, words_in
from groupaudit.model.names import is_unnamed

MOST_FIELDS = 12
_SEPARATORS = ("\t", "|", ",", ";", None)
"""None stands for runs of spaces."""
_NEARLY_ALL = 0.9
_LINES_JUDGED = 500
_MAP_NAME = re.compile(r"([a-z]+)(?:2|_to_)([a-z]+)")
_FILLER_WORDS = {"id", "ids", "list", "set", "split", "of"}


def is_header(first: Mapping[str, str], below: Mapping[str, Sequence[str]]) -> bool:
    """Tell whether a first line names the columns. Both arguments are by column."""
    like_rows = 0
    unlike_rows = 0
    for column, cell in first.items():
        cells = below[column]
        if is_unnamed(cell):
            unlike_rows += all(cells)
        elif cell in cells or (have_digits([cell]) and shape_of(cell) in shapes_of(cells)) or "/" in cell[1:-1]:
            like_rows += 1
        elif is_conventional(cell) or (have_digits(cells) and not have_digits([cell])):
            unlike_rows += 1
        elif are_file_names([cell]):
            like_rows += 1
    if any(map(is_conventional, first.values())):
        return unlike_rows > 0
    return unlike_rows >= like_rows


def count_fields(lines: Sequence[str]) -> int:
    """Count the leading fields that every line has. It is 0 if each line is one value, spaces and all."""
    for separator in _SEPARATORS:
        rows = [line.split(separator) for line in lines[:_LINES_JUDGED]]
        widths = Counter(map(len, rows))
        if not rows or widths[1] > (1 - _NEARLY_ALL) * len(rows):
            continue
        is_steady = max(widths.values()) >= _NEARLY_ALL * len(rows)
        first_fields = [row[0] for row in rows]
        if separator in (",", ";") and not is_steady:
            continue
        if separator is None and _is_one_value(lines, first_fields, is_steady=is_steady):
            return 0
        if len(widths) == 1 or separator is not None:
            return min(*widths, MOST_FIELDS)
        return _fields_before_words(rows, min(*widths, MOST_FIELDS))
    return 0


def _is_one_value(lines: Sequence[str], first_fields: Sequence[str], *, is_steady: bool) -> bool:
    """A sentence is one value, and so is a file name with spaces in it."""
    if are_file_names(first_fields):
        return False
    if are_file_names(lines) and not have_digits(first_fields):
        return True
    return not is_steady and not have_digits(first_fields) and 2 * len(set(first_fields)) < len(first_fields)


def _fields_before_words(rows: Sequence[Sequence[str]], most: int) -> int:
    """Where lines run on into free text, the fields are those before the first word or measurement."""
    for position in range(1, most):
        cells = [row[position] for row in rows]
        if not have_digits(cells) or are_fractions(cells):
            return position
    return max(most - 1, 1)


def numbered_fields(count: int) -> tuple[str, ...]:
    return tuple(f"field{number}" for number in range(1, count + 1))


def identities_in_name(path: str, count: int) -> dict[int, str]:
    """Give the fields, by position, that a name such as `utt2spk`, `train_users` or `identity_all` calls identities."""
    stem = os.path.basename(path).lower().partition(".")[0]
    mapping = _MAP_NAME.fullmatch(stem)
    words = [word for word in words_in(stem) if word not in _FILLER_WORDS and not role_of_word(word)]
    by_position = {}
    if mapping:
        by_position = dict(enumerate(mapping.groups()[:count]))
    elif count == len(words) == 1:
        by_position = {0: words[0]}
    elif count == 2 and words and not role_in(stem):
        by_position = {1: words[0]}
    singular = {position: word.removesuffix("s") for position, word in by_position.items()}
    return {position: word for position, word in singular.items() if is_person_word(word) or convention(word, KEYS)}
