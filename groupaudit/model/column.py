"""A column whose values have been turned into integer codes."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Hashes
from groupaudit.arrays.bridge import TEXT, chunks_of
from groupaudit.arrays.counting import gather, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import hash_values


class CodedColumn(NamedTuple):
    """Each row leads, through `edges`, to the codes of its values. There are `size` codes."""

    name: str
    edges: Edges
    size: int
    values: pa.Array | None
    """The text or integer of each code. None once redacted."""

    def show(self, code: int) -> str | None:
        """Give the text of a code, or None if there is no code or the column is redacted."""
        if self.values is None or code < 0:
            return None
        return str(self.values[int(code)].as_py())

    def hashes(self, blank: int = -1) -> Hashes:
        """Hash the text of each row's values, in any order. The code `blank` adds nothing to a hash."""
        chunks = [chunk.cast(TEXT) if chunk.type == pa.int64() else chunk for chunk in chunks_of(self.values)]
        value_hashes = hash_values(*chunks)
        if blank >= 0:
            value_hashes[blank] = 0
        edge_hashes: Hashes = gather(value_hashes, self.edges.target, 0)
        if self.edges.source is None:
            return edge_hashes
        return tally(self.edges.source, self.edges.size, edge_hashes.view(np.int64)).view(np.uint64)
