"""Hold the repeated values of a column once, so that each is cleaned, hashed or searched only once."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import NO_CODE, Column, Ints
from groupaudit.arrays.bridge import chunks_of, offsets_of, one_array, shrink, to_arrow, to_numpy
from groupaudit.arrays.lists import is_list, list_lengths, lists_from
from groupaudit.arrays.text import clean_text, has_raw_bytes, is_binary

_INT64_LIMIT = 2**63


class Compact(NamedTuple):
    """A run of cells. The cells [a, b], [], [a] may be the values a, b, the indices 0, 1, 0 and the lengths 2, 0, 1."""

    values: pa.Array
    """Clean text or int64, with no nulls. A value may still be there more than once."""
    indices: Ints | None
    """The position of each element in `values`, or -1 for a null. None if `values` is the elements themselves."""
    lengths: Ints | None
    """The number of elements in each cell. None if the cells are not lists, so that each is one element."""
    is_binary: bool = False
    """Whether the cells were stored as bytes."""
    has_raw_bytes: bool = False
    """Whether some of those bytes are no text."""

    def column(self) -> pa.Array:
        """Give the cells back as an Arrow array."""
        elements = self.values
        if self.indices is not None:
            # With a null in front of the values, adding 1 to each index makes -1 point at it.
            dictionary = pa.concat_arrays([pa.nulls(1, self.values.type), self.values])
            elements = pa.DictionaryArray.from_arrays(to_arrow(self.indices.astype(np.int32) + 1), dictionary)
        if self.lengths is None:
            return elements
        return lists_from(self.lengths, elements)


def compact(column: Column, *, lists: bool = True) -> list[Compact]:
    """Compact a column into one or more runs. Without `lists`, a list is one value: its elements, joined."""
    if pa.types.is_dictionary(column.type) and len(chunks_of(column)) > 1:
        # Narrow indices would overflow when the chunks' dictionaries are joined.
        column = one_array(column.cast(pa.dictionary(pa.int32(), column.type.value_type)))
    lengths = None
    if lists and is_list(column.type):
        column, lengths = _flatten(one_array(column))
    return [_compact_array(array, lengths) for array in shrink(column)]


def _flatten(cells: pa.Array) -> tuple[pa.Array, Ints]:
    """Give the innermost elements of lists of any depth, and how many of them each cell has."""
    lengths = list_lengths(cells)
    elements = cells.flatten()
    while is_list(elements.type):
        inner_offsets = offsets_of(list_lengths(elements))
        lengths = np.diff(inner_offsets[offsets_of(lengths)])
        elements = elements.flatten()
    return elements, lengths


def _compact_array(array: pa.Array, lengths: Ints | None) -> Compact:
    values = array
    indices = None
    if pa.types.is_dictionary(array.type):
        values = array.dictionary
        indices = _signed_indices(array.indices)
    cells = Compact(values=_clean_values(values), indices=indices, lengths=lengths)
    if is_binary(values.type):
        return cells._replace(is_binary=True, has_raw_bytes=has_raw_bytes(values))
    return cells


def _signed_indices(indices: pa.Array) -> Ints:
    """Give the indices of a dictionary array, with -1 for a null."""
    signed = to_numpy(indices)
    if pa.types.is_unsigned_integer(indices.type):
        signed = signed.astype(np.int32)
    if indices.null_count:
        return np.where(to_numpy(indices.is_valid()), signed, NO_CODE)
    return signed


def _clean_values(array: pa.Array) -> pa.Array:
    """Keep integers as int64 if they all fit, since they are faster to code than text. Anything else becomes text."""
    is_all_integers = pa.types.is_integer(array.type) and not array.null_count
    if is_all_integers and to_numpy(array).max(initial=0) < _INT64_LIMIT:
        return array.cast(pa.int64())
    return clean_text(array)
