"""Number the distinct spellings of content, and give each a short name that a report can show."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, literal, one_array, starts_of, text_from, text_parts, to_arrow
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.hashing import hash_values
from groupaudit.arrays.threads import parallel
from groupaudit.content.cells import BETWEEN_PARTS

_EXCERPT_CHARACTERS = 56
_HEX_DIGITS = 16


def number_copies(chunks: Sequence[pa.Array]) -> tuple[Ints, pa.Array]:
    """Give a code for each spelling, or -1 for an empty one, and the name of each code.

    Whole spellings are compared. A name is only for showing, for locks and for baselines.
    """
    codes, is_first = factorize(chunks)
    is_empty = np.concatenate([np.diff(text_parts(chunk)[0]) == 0 for chunk in chunks])
    codes[is_empty] = -1
    firsts = np.split(is_first, starts_of(chunks)[1:-1])

    def names_of_firsts(position: int) -> pa.Array:
        return _names(chunks[position]).filter(to_arrow(firsts[position]))

    return codes, one_array(pa.chunked_array(parallel(names_of_firsts, range(len(chunks))), TEXT))


def _names(spellings: pa.Array) -> pa.Array:
    """Name a short spelling by itself, and a long one by its start and a hash of all of it."""
    is_short = np.diff(text_parts(spellings)[0]) <= _EXCERPT_CHARACTERS
    names = spellings
    if not is_short.all():
        digits = hash_values(spellings).astype(">u8").tobytes().hex().encode()
        hashes = text_from(np.arange(len(spellings) + 1) * _HEX_DIGITS, digits)
        starts = pc.utf8_slice_codeunits(spellings, 0, _EXCERPT_CHARACTERS)
        names = pc.if_else(to_arrow(is_short), spellings, pc.binary_join_element_wise(starts, hashes, literal("... #")))
    if (text_parts(names)[1] == ord(BETWEEN_PARTS)).any():
        names = pc.replace_substring(names, BETWEEN_PARTS, " / ")
    return names
