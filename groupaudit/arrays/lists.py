"""Arrow columns whose cells are lists."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import nullable, offsets_of, to_arrow, to_numpy

_LIST_TYPES = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)


def is_list(kind: pa.DataType) -> bool:
    """Say whether a type is any of Arrow's kinds of list."""
    return isinstance(kind, _LIST_TYPES)


def list_lengths(column: pa.Array) -> Ints:
    """Count the elements of each list. A null cell has none."""
    return np.where(to_numpy(column.is_valid()), to_numpy(pc.list_value_length(column)), 0)


def elements_at(lists: pa.Array, positions: Iterable[int]) -> list[pa.Array]:
    """Make a column of the elements at each of these positions. A list that is too short gives a null."""
    offsets = to_numpy(lists.offsets)
    lengths = np.diff(offsets)
    return [lists.values.take(nullable(np.where(place < lengths, offsets[:-1] + place, -1))) for place in positions]


def lists_from(lengths: Ints, elements: pa.Array, nulls: pa.Array | None = None) -> pa.Array:
    """Cut a flat array of elements into lists of these lengths. `nulls` flags the cells that are null instead."""
    return pa.LargeListArray.from_arrays(to_arrow(offsets_of(lengths)), elements, mask=nulls)


def with_elements_and_nulls(lists: pa.Array, elements: pa.Array) -> pa.Array:
    """Make lists of the same lengths as `lists` that hold other elements. A null cell stays null."""
    return lists_from(list_lengths(lists), elements, lists.is_null())
