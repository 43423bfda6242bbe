"""The values of a coded column as Arrow text, for many codes at once."""

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, nullable, one_array
from groupaudit.model.column import CodedColumn


def texts_of(column: CodedColumn, codes: Ints) -> pa.Array:
    """Give the text of each code, and a null for -1. A column of positions has no values but its codes."""
    if column.values is None:
        return nullable(codes).cast(TEXT)
    return one_array(column.values.take(nullable(codes))).cast(TEXT)


def all_texts(column: CodedColumn) -> pa.Array:
    return texts_of(column, np.arange(column.size))
