"""Array work that knows nothing about splits.

Most of it works on codes. The distinct values of a column are numbered from 0, and each cell holds the number of its
value, so that ann, bob, (empty), ann becomes 0, 1, -1, 0. A `size` beside an array of codes says how many codes there
are. Codes, and positions in an array, fit in 32 bits.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Hashes = NDArray[np.uint64]
Array = NDArray[Any]

Column: TypeAlias = pa.Array | pa.ChunkedArray
"""The cells of a column, in one Arrow array or in several chunks."""

TextArray: TypeAlias = pa.Array
"""An Arrow array of text."""

Piece = Callable[[], Column]
"""A function that loads a part of a column, so that the part is in memory only while it is needed."""

NO_CODE = -1
"""The code of a cell that has no value. As an index, it picks the last slot of an array."""

NO_ROWS: Ints = np.empty(0, np.int32)

MAX_INT32 = 2**31 - 1
MAX_INT64 = 2**63 - 1
