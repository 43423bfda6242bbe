"""Arrow columns whose cells are lists."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import offsets_of, to_arrow, to_numpy


def is_list(kind: pa.DataType) -> bool:
    return isinstance(
        kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType | pa.ListViewType | pa.LargeListViewType
    )


def with_elements(lists: pa.Array, elements: pa.Array) -> pa.Array:
    return pa.LargeListArray.from_arrays(to_arrow(offsets_of(list_lengths(lists))), elements)


def list_lengths(column: pa.Array) -> Ints:
    return np.where(to_numpy(column.is_valid()), to_numpy(pc.list_value_length(column)), 0)
