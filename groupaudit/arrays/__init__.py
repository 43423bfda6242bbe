"""Array work that knows nothing about splits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

NO_ROWS: Ints = np.empty(0, np.int32)
