"""Hash each row's labels, so that every program's spelling of a label gives one hash."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import Hashes
from groupaudit.arrays.bridge import TEXT, one_array, take, to_arrow, to_numpy
from groupaudit.arrays.counting import gather, mark, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import hash_values, mix
from groupaudit.arrays.text import booleans_as_digits, matching
from groupaudit.model.column import CodedColumn

_INTEGER_PART = r"(?:0|[1-9][0-9]*)"
_FLOAT = (
    rf"(?i)^(?:-?{_INTEGER_PART}?\.[0-9]+(?:e[-+]?[0-9]{{1,3}})?"
    rf"|-?{_INTEGER_PART}e[-+][0-9]{{1,3}}"
    r"|-0|-?inf(?:inity)?)$"
)
"""How programs write a float. Codes such as 007, 01.5 and 1E5 are left out, and stay text."""

_PADDED = r"\.[0-9]*0$"
_NOT_A_NUMBER = r"(?i)^(?:nan|na|null)$"
_LARGEST_EXACT_INTEGER = 2**53


def first_label_hashes(cells: CodedColumn) -> Hashes:
    """Hash the text of each row's first label, which is all that version 1 covers."""
    first_cells = Edges.one_each(cells.edges.first())
    return cells._replace(edges=first_cells, values=booleans_as_digits(cells.values)).hashes()


def label_hashes(cells: CodedColumn) -> Hashes:
    """Hash the labels on all the lines of each row, in any order. A blank label adds nothing."""
    text = one_array(cells.values).cast(TEXT)
    is_float = mark(cells.edges.target, cells.size) & matching(text, _FLOAT)
    floats = np.flatnonzero(is_float)
    others = np.flatnonzero(~is_float)

    value_hashes = np.empty(cells.size, np.uint64)
    value_hashes[floats] = _float_hashes(take(text, floats))
    words = booleans_as_digits(take(text, others))
    value_hashes[others] = hash_values(words)
    if len(floats):
        # Among floats, NaN is how a program writes a blank. Among words, NA may be a class.
        value_hashes[others[matching(words, _NOT_A_NUMBER)]] = 0

    line_hashes = gather(value_hashes, cells.edges.target, 0)
    return tally(cells.edges.sources(), cells.edges.size, line_hashes.view(np.int64)).view(np.uint64)


def _float_hashes(spellings: pa.Array) -> Hashes:
    """Hash floats by value, so that 1e-05 is 0.00001. In a column that also has 1.1, 1.10 is a code and stays text."""
    numbers = to_numpy(spellings.cast(pa.float64()))
    hashes = _number_hashes(numbers)

    ends_in_zero = np.flatnonzero(to_numpy(pc.ends_with(spellings, "0")))
    padded = ends_in_zero[matching(take(spellings, ends_in_zero), _PADDED)]
    codes = padded[np.isin(numbers[padded], np.delete(numbers, padded))]
    hashes[codes] = hash_values(take(spellings, codes))
    return hashes


def _number_hashes(numbers: NDArray[np.float64]) -> Hashes:
    """Hash numbers by their bits. A whole number is hashed as its digits, so that 1e+05 is 100000."""
    hashes = mix(numbers.view(np.uint64))
    whole = (np.abs(numbers) < _LARGEST_EXACT_INTEGER) & (numbers == np.floor(numbers))
    hashes[whole] = hash_values(to_arrow(numbers[whole].astype(np.int64)).cast(TEXT))
    return hashes
