"""Find the phrases, such as a typed file name or a label, in which an id or a look-alike of one appears."""

import re
from collections.abc import Sequence
from itertools import compress
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT, chunks_of, text_from, text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.text import LAST_ASCII, bytes_of, is_ascii, is_filled, positions_of
from groupaudit.arrays.threads import parallel, strides
from groupaudit.content.normalising import normalised
from groupaudit.model.column import CodedColumn

_MOST_FRAGMENTS = 1_000_000
_SHORTEST_FRAGMENT = 3
_WORD_PATTERNS = (r"\w+", r"[^\W_]+", r"[^\W\d_]+|\d+")

_IGNORED_BYTES = bytes(byte for byte in range(LAST_ASCII + 1) if not chr(byte).isalnum()) + b"0"


def phrases_with_ids(phrases: set[str], secrets: Sequence[CodedColumn]) -> set[str]:
    """Find the phrases that hold a value of any of these columns: anywhere, or as a word if the value is very short.

    Phrases that there is no room to search are taken to hold one.
    """
    telling = set()
    fragments: list[str] = []
    owners: list[str] = []
    for phrase in sorted(sorted(phrases), key=len):
        if len(fragments) + len(phrase) ** 2 // 2 > _MOST_FRAGMENTS:
            telling.add(phrase)
            continue
        for fragment in _fragments(unquote(phrase)):
            fragments.append(fragment)
            owners.append(phrase)
    if not fragments:
        return telling

    wanted = _outlines(texts(fragments))
    letters = bytes(set(bytes_of(wanted).tobytes())).decode("ascii", errors="ignore")
    alphabet = letters + letters.upper() + _IGNORED_BYTES.decode()

    def among_wanted(values: pa.Array) -> pa.Array:
        # An ASCII value with a character outside the alphabet cannot match. That is quick, and leaves few to outline.
        values = values.cast(TEXT)
        cannot_match = is_filled(pc.ascii_trim(values, alphabet)) & to_numpy(pc.string_is_ascii(values))
        outlines = _outlines(values.filter(to_arrow(~cannot_match)))
        return outlines.filter(pc.is_in(outlines, wanted))

    chunks = [chunk for column in secrets if column.values is not None for chunk in chunks_of(column.values)]
    batches = [chunk[part] for chunk in chunks for part in strides(len(chunk))]
    found = pa.chunked_array(parallel(among_wanted, batches), TEXT)
    return telling.union(compress(owners, to_numpy(pc.is_in(wanted, found))))


def _fragments(phrase: str) -> set[str]:
    """List the parts of a phrase that could be an id: its words, and longer runs that end in letters or digits."""
    fragments = {phrase}
    for pattern in _WORD_PATTERNS:
        fragments.update(re.findall(pattern, phrase))
    ends = [position for position, character in enumerate(phrase) if character.isalnum()]
    for first in ends:
        fragments.update(phrase[first : last + 1] for last in ends if last + 1 - first >= _SHORTEST_FRAGMENT)
    return fragments


def _outlines(values: pa.Array) -> pa.Array:
    """Reduce each value to what its look-alikes share, by dropping case, accents, punctuation, spaces and zeros.

    This is looser than the rule for look-alike identities, since to withhold too much does no harm.
    """
    if not is_ascii(values):
        values = pc.replace_substring_regex(normalised(values), r"[^\pL\pN]+", "")
    offsets, data = text_parts(values)
    offsets = offsets - np.searchsorted(positions_of(_IGNORED_BYTES, among=data), offsets)
    return text_from(offsets, data.tobytes().lower().translate(None, _IGNORED_BYTES))
