"""Hash each row's labels, so that every program's spelling of a label gives one hash."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Hashes, Ints
from groupaudit.arrays.bridge import TEXT, one_array, take, to_arrow, to_numpy
from groupaudit.arrays.counting import gather, mark, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import hash_values, mix
from groupaudit.arrays.text import matching
from groupaudit.model.column import CodedColumn

_INTEGER_PART = r"(?:0|[1-9][0-9]*)"
_FLOAT = (
    rf"(?i)^(?:-?{_INTEGER_PART}?\.[0-9]+(?:e[-+]?[0-9]{{1,3}})?"
    rf"|-?{_INTEGER_PART}e[-+][0-9]{{1,3}}"
    r"|-0|-?inf(?:inity)?)$"
)
"""How programs write a float. Codes such as 007, 01.5 and 1E5 are left out, and stay text."""

_ENDS_IN_PADDING = r"\.[0-9]*0$"
_NOT_A_NUMBER = r"(?i)^(?:nan|na|null)$"
_LARGEST_EXACT_INTEGER = 2**53


def first_label_hashes(cells: CodedColumn) -> Hashes:
    """Hash the text of each row's first label, which is all that version 1 covers."""
    first_cells = cells._replace(edges=Edges.one_each(cells.edges.first()))
    return first_cells.booleans_as_digits().hashes()


def label_hashes(cells: CodedColumn) -> Hashes:
    """Hash the labels on all the lines of each row, in any order. A blank label adds nothing."""
    text = one_array(cells.booleans_as_digits().values)
    value_hashes = hash_values(text)

    in_use = mark(cells.edges.target, cells.size)
    floats = np.flatnonzero(matching(text, _FLOAT) & in_use)
    if len(floats):
        _hash_floats_by_value(text, floats, value_hashes)

    line_hashes = gather(value_hashes, cells.edges.target, 0)
    return tally(cells.edges.sources(), cells.edges.size, line_hashes.view(np.int64)).view(np.uint64)


def _hash_floats_by_value(text: pa.Array, floats: Ints, hashes: Hashes) -> None:
    """Replace the hashes at the positions `floats`, so that 1e-05 is 0.00001. Beside floats, NaN is a blank."""
    spellings = take(text, floats)
    numbers = to_numpy(spellings.cast(pa.float64()))
    by_value = ~_are_codes(spellings, numbers)
    hashes[floats[by_value]] = _number_hashes(numbers[by_value])

    others = np.flatnonzero(~mark(floats, len(text)))
    hashes[others[matching(take(text, others), _NOT_A_NUMBER)]] = 0


def _are_codes(spellings: pa.Array, numbers: NDArray[np.float64]) -> Bools:
    """Find the spellings that mean more than their number does, as 1.10 does in a column that also has 1.1."""
    padded = matching(spellings, _ENDS_IN_PADDING)
    are_codes = np.zeros(len(numbers), bool)
    are_codes[padded] = np.isin(numbers[padded], numbers[~padded])
    return are_codes


def _number_hashes(numbers: NDArray[np.float64]) -> Hashes:
    """Hash numbers by their bits. A whole number is hashed as its digits, so that 1e+05 is 100000."""
    hashes = mix(numbers.view(np.uint64))
    whole = (np.abs(numbers) < _LARGEST_EXACT_INTEGER) & (numbers == np.floor(numbers))
    hashes[whole] = hash_values(to_arrow(numbers[whole].astype(np.int64)).cast(TEXT))
    return hashes
