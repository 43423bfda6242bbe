"""Which label a prediction names, and which label is the positive one."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import take, texts, to_numpy
from groupaudit.arrays.counting import mark, tally
from groupaudit.arrays.text import as_text, booleans_as_digits, matching, replace_at, respell_as_floats
from groupaudit.errors import AuditError
from groupaudit.model.attribute import Attribute
from groupaudit.wording import listed

_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_EXACT_BELOW = 2**53
_MINUS_ZERO = "^-0$"
"""Rounding a regression gives -0.0 for anything just below 0."""
_YES = r"(?i)^(1|y|yes|t|pos|positive|\+)$"
_NO = r"(?i)^(0|n|no|f|neg|negative|-)$"
_ONE_AGAINST_THE_REST = (
    "Score one class against the rest, with a label of 0 and 1 and that class's probability, "
    "or save the predicted class and use --metric balanced-accuracy."
)
NAME_THE_POSITIVE = "Name the class that a high prediction stands for, with --positive CLASS."
_QUOTED = 3


def parse_numbers(text: pa.Array) -> NDArray[np.float64]:
    """Read text as numbers, with NaN for what is not one."""
    try:
        return to_numpy(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        numbers = np.full(len(text), np.nan)
        numeric = np.flatnonzero(matching(text, _NUMBER))
        numbers[numeric] = to_numpy(take(text, numeric).cast(pa.float64()))
        return numbers


def as_classes(labels: pa.Array, predicted: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Spell the distinct labels and predictions so that those of one class are equal.

    Numbers of one value are one class, unless two labels have that value.

    >>> _, predicted = as_classes(texts(["01", "1.1", "1.10"]), texts(["1", "1.10", "cat"]))
    >>> predicted.to_pylist()
    ['01', '1.10', 'cat']
    """
    spellings = respell_as_floats(pa.concat_arrays([as_text(labels), as_text(predicted)]), _MINUS_ZERO)
    numbers = parse_numbers(spellings)
    numeric = np.flatnonzero(np.abs(numbers) < _EXACT_BELOW)
    _, first, value = np.unique(numbers[numeric], return_index=True, return_inverse=True)
    labels_of_value = tally(value[numeric < len(labels)], len(first))
    is_clear = labels_of_value[value] < 2
    first_spellings = take(spellings, numeric[first[value[is_clear]]])
    spellings = replace_at(spellings, numeric[is_clear], first_spellings)
    return spellings[: len(labels)], spellings[len(labels) :]


def positive_class(label: Attribute, rows: Ints, stated: str | None) -> int:
    """Give the code of the class that a high rating stands for, among the two that these rows have."""
    refuse_lists(label, "one of two classes", _ONE_AGAINST_THE_REST)
    codes = np.flatnonzero(mark(label.cell[rows], len(label.values)))
    classes = take(label.values, codes)
    quoted = listed(take(label.spellings, codes).to_pylist(), _QUOTED)
    if len(codes) > 2:
        raise AuditError(
            f"{label.name} has {len(codes):,} classes in the scored rows, and this metric compares two",
            _ONE_AGAINST_THE_REST,
            quoted=quoted,
        )
    if stated is None:
        found = _obviously_positive(classes)
        cause = f"It is not clear which class of {label.name} is the positive one"
    else:
        found = _named(classes, stated)
        cause = f"--positive names no class that {label.name} has in the scored rows"
    if len(found) != 1:
        raise AuditError(cause, NAME_THE_POSITIVE, quoted=quoted)
    return int(codes[found[0]])


def _obviously_positive(classes: pa.Array) -> Ints:
    """Find the greater of two numbers, or the yes beside a no. Other words do not say which is positive."""
    numbers = parse_numbers(classes)
    if not np.isnan(numbers).any():
        return np.flatnonzero(numbers == numbers.max())
    is_yes = matching(classes, _YES)
    return np.flatnonzero(is_yes & (is_yes | matching(classes, _NO)).all())


def _named(classes: pa.Array, name: str) -> Ints:
    spelt, (wanted,) = as_classes(classes, booleans_as_digits(as_text(texts([name]))))
    return np.flatnonzero([known == wanted for known in spelt])


def refuse_lists(column: Attribute, wanted: str, remedy: str) -> None:
    """Stop if a column holds lists, where `wanted` belongs."""
    if column.holds_lists:
        raise AuditError(f"{column.name} holds lists, not {wanted} for each row", remedy)
