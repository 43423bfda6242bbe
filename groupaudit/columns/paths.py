"""One path as different systems write it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column, Ints
from groupaudit.arrays.bridge import TEXT, chunks_of, one_array
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.text import bytes_of, end_bytes


def first_spellings_of_paths(values: Column) -> Ints | None:
    """For each distinct value, give the position of the first that is the same path. None means that all differ."""
    if not any(map(_may_have_other_spellings, chunks_of(values))):
        return None
    with_slashes = pc.replace_substring(one_array(values).cast(TEXT), "\\", "/")
    codes, is_first = factorize([pc.replace_substring_regex(with_slashes, r"^\./", "", max_replacements=1)])
    if is_first.all():
        return None
    return np.flatnonzero(is_first).astype(np.int32)[codes]


def _may_have_other_spellings(values: pa.Array) -> bool:
    if values.type not in (pa.string(), TEXT):
        return False
    first_bytes, _ = end_bytes(values)
    return bool((first_bytes == ord(".")).any() or (bytes_of(values) == ord("\\")).any())
