"""Number the distinct spellings of content, and give each a short name that a report can show."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, literal, one_array, starts_of, text_from, to_arrow, to_numpy
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.hashing import hash_values
from groupaudit.arrays.text import bytes_of, is_filled
from groupaudit.arrays.threads import parallel
from groupaudit.content.cells import BETWEEN_PARTS

_EXCERPT_CHARACTERS = 56
_HEX_DIGITS = 16


def number_copies(chunks: Sequence[pa.Array]) -> tuple[Ints, pa.Array]:
    """Give a code for each spelling, or -1 for an empty one, and the name of each code.

    Whole spellings are compared. A name is only for showing, for locks and for baselines.
    """
    codes, is_first = factorize(chunks)
    codes[~np.concatenate(list(map(is_filled, chunks)))] = -1
    firsts = np.split(is_first, starts_of(chunks)[1:-1])
    names = parallel(lambda chunk: _names(chunks[chunk]).filter(to_arrow(firsts[chunk])), range(len(chunks)))
    return codes, one_array(pa.chunked_array(names, TEXT))


def _names(spellings: pa.Array) -> pa.Array:
    """Name a short spelling by itself, and a long one by its start and a hash of all of it."""
    is_short = to_numpy(pc.binary_length(spellings)) <= _EXCERPT_CHARACTERS
    names = spellings
    if not is_short.all():
        digits = hash_values(spellings).astype(">u8").tobytes().hex().encode()
        hashes = text_from(np.arange(len(spellings) + 1) * _HEX_DIGITS, digits)
        starts = pc.utf8_slice_codeunits(spellings, 0, _EXCERPT_CHARACTERS)
        names = pc.if_else(to_arrow(is_short), spellings, pc.binary_join_element_wise(starts, hashes, literal("... #")))
    if (bytes_of(names) == ord(BETWEEN_PARTS)).any():
        names = pc.replace_substring(names, BETWEEN_PARTS, " / ")
    return names
