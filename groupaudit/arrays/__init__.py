"""Array work that knows nothing about splits."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

NO_ROWS: Ints = np.empty(0, np.int32)


Column: TypeAlias = pa.Array | pa.ChunkedArray


Piece = Callable[[], Column]
