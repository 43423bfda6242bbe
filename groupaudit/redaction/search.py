"""Find the phrases, such as a typed file name or a label, in which an id or a look-alike of one appears."""

import re
import string
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT, chunks_of, text_from, text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.text import LAST_ASCII
from groupaudit.arrays.threads import parallel, strides
from groupaudit.model.column import CodedColumn

_MOST_FRAGMENTS = 1_000_000
_SHORTEST_FRAGMENT = 3
_WORD_PATTERNS = (r"\w+", r"[^\W_]+", r"[^\W\d_]+|\d+")

_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_IGNORED_BYTES = bytes(byte for byte in range(LAST_ASCII + 1) if not chr(byte).isalnum()) + b"0"
_IS_IGNORED = bytes(byte in _IGNORED_BYTES for byte in range(256))


def phrases_with_ids(phrases: Iterable[str], secrets: Sequence[CodedColumn]) -> set[str]:
    """Find the phrases that hold a value of any of these columns: anywhere, or as a word if the value is very short.

    Phrases that there is no room to search are taken to hold one.
    """
    telling = set()
    fragments: list[str] = []
    owners: list[str] = []
    for phrase in sorted(sorted(set(phrases)), key=len):
        if len(fragments) + len(phrase) ** 2 // 2 > _MOST_FRAGMENTS:
            telling.add(phrase)
            continue
        for fragment in _fragments(unquote(phrase)):
            fragments.append(fragment)
            owners.append(phrase)
    if not fragments:
        return telling

    wanted = _outlines(texts(fragments))
    alphabet = _ascii_alphabet(wanted)

    def among_wanted(values: pa.Array) -> pa.Array:
        outlines = _outlines(_spelt_with(alphabet, values.cast(TEXT)))
        return outlines.filter(pc.is_in(outlines, wanted))

    found = pa.chunked_array(parallel(among_wanted, _runs_of_values(secrets)), TEXT)
    telling.update(owners[position] for position in np.flatnonzero(to_numpy(pc.is_in(wanted, found))))
    return telling


def _fragments(phrase: str) -> set[str]:
    """List the parts of a phrase that could be an id: its words, and longer runs that end in letters or digits."""
    fragments = {phrase}
    for pattern in _WORD_PATTERNS:
        fragments.update(re.findall(pattern, phrase))
    ends = [position for position, character in enumerate(phrase) if character.isalnum()]
    for first in ends:
        fragments.update(phrase[first : last + 1] for last in ends if last + 1 - first >= _SHORTEST_FRAGMENT)
    return fragments


def _runs_of_values(columns: Sequence[CodedColumn]) -> list[pa.Array]:
    chunks = [chunk for column in columns if column.values is not None for chunk in chunks_of(column.values)]
    return [chunk[part] for chunk in chunks for part in strides(len(chunk))]


def _ascii_alphabet(outlines: pa.Array) -> str:
    """Give the ASCII characters that a value with one of these outlines could have."""
    _, data = text_parts(outlines)
    letters = bytes(set(data.tobytes())).decode("ascii", errors="ignore")
    return letters + letters.upper() + _IGNORED_BYTES.decode()


def _spelt_with(alphabet: str, values: pa.Array) -> pa.Array:
    """Drop the ASCII values that have a character outside the alphabet. That is quick, and leaves few to outline."""
    fits = to_numpy(pc.binary_length(pc.ascii_trim(values, alphabet))) == 0
    return values.filter(to_arrow(fits | ~to_numpy(pc.string_is_ascii(values))))


def _outlines(values: pa.Array) -> pa.Array:
    """Reduce each value to what its look-alikes share, by dropping case, accents, punctuation, spaces and zeros.

    This is looser than the rule for look-alike identities, since to withhold too much does no harm.
    """
    offsets, data = text_parts(values)
    if data.max(initial=0) > LAST_ASCII:
        folded = pc.utf8_lower(pc.utf8_normalize(values, "NFKD"))
        folded = pc.replace_substring(pc.utf8_lower(pc.utf8_upper(folded)), "ß", "ss")
        offsets, data = text_parts(pc.replace_substring_regex(folded, r"[^\pL\pN]+", ""))
    content = data.tobytes()
    ignored = np.flatnonzero(np.frombuffer(content.translate(_IS_IGNORED), bool))
    return text_from(offsets - np.searchsorted(ignored, offsets), content.translate(_LOWER_CASE, _IGNORED_BYTES))
