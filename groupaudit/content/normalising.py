"""Give text the one spelling that it shares with its variants in case, Unicode form and white space."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import take, text_from, text_parts, to_numpy
from groupaudit.arrays.text import is_ascii, replace_at

_SPACE = ord(" ")
_OTHER_SPACES = r"[\x{85}\x{1680}\x{2028}\x{2029}]"
"""The white space that normalising does not turn into a plain space."""


def normalised(text: pa.Array) -> pa.Array:
    """Fold the case, decompose every character, and leave single spaces between words and none at the ends."""
    if not is_ascii(text):
        foreign = np.flatnonzero(~to_numpy(pc.string_is_ascii(text)))
        decomposed = pc.utf8_normalize(take(text, foreign), "NFKD")
        # Going by way of capitals joins letters that have two small forms, as sigma has.
        lowered = pc.replace_substring(pc.utf8_lower(pc.utf8_upper(decomposed)), "ß", "ss")
        text = replace_at(text, foreign, pc.replace_substring_regex(lowered, _OTHER_SPACES, " "))
    # Arrow's ascii_lower garbles an array whose offsets do not start at 0, as those of a cast slice do not.
    return _with_single_spaces(pc.ascii_lower(text_from(*text_parts(text))))


def _with_single_spaces(text: pa.Array) -> pa.Array:
    """Trim text, and leave one space between words. Line breaks, tabs and other control characters count as spaces."""
    offsets, data = text_parts(text)
    if data.min(initial=_SPACE) < _SPACE:
        data = np.maximum(data, _SPACE)
    is_space = data == _SPACE
    # A space that follows another goes. If the other ends the cell before, this one would be trimmed anyway.
    repeats = np.flatnonzero(is_space[:-1] & is_space[1:]) + 1
    if len(repeats):
        data = np.delete(data, repeats)
        offsets = offsets - np.searchsorted(repeats, offsets)
    return pc.ascii_trim(text_from(offsets, data), " ")
