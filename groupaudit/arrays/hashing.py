"""64-bit hashes of text and integers.

Lock files hold sums of these hashes, so any change to their values needs a new lock version. All the arithmetic wraps
round at 2^64.
"""

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Hashes, Ints, TextArray
from groupaudit.arrays.bridge import batches_of, text_parts, to_numpy
from groupaudit.arrays.threads import SHORT_STRIDE, parallel

_WINDOW_BYTES = 32
_WINDOW_WORDS = 4
"""Text is read in windows of 32 bytes, which are four 64-bit words."""

_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F], np.uint64)
"""One for each word of a window. They are odd, so that multiplying by one loses nothing."""

_WORD_SHIFT = 29
_HASH_SHIFT = 32
_PREFIX_MASKS = (np.tri(_WINDOW_BYTES + 1, _WINDOW_BYTES, k=-1, dtype=np.uint8) * 0xFF).view(np.uint64)
"""Row n keeps the first n bytes of a window, and blanks the rest."""


def mix(hashes: Hashes) -> Hashes:
    """Scramble 64-bit numbers, so that close ones end up far apart. Different numbers stay different."""
    hashes = _stir(hashes, _MULTIPLIERS[0])
    return _stir(hashes, _MULTIPLIERS[1])


def _stir(hashes: Hashes, multiplier: np.uint64) -> Hashes:
    """Fold the high half into the low half, and multiply, which carries the low bits up again."""
    return (hashes ^ (hashes >> _HASH_SHIFT)) * multiplier


def hash_values(*chunks: pa.Array) -> Hashes:
    """Hash every value in chunks of text or of int64, which must have no nulls."""
    hashes = np.empty(sum(map(len, chunks)), np.uint64)

    def fill(batch: tuple[int, pa.Array]) -> None:
        start, values = batch
        own = mix(to_numpy(values).view(np.uint64)) if values.type == pa.int64() else _hash_text(values)
        hashes[start : start + len(own)] = own

    parallel(fill, batches_of(chunks, SHORT_STRIDE))
    return hashes


def _hash_text(values: TextArray) -> Hashes:
    """Start each hash from its value's length, and fold in one window of every unfinished value at a time."""
    offsets, data = text_parts(values)
    padded = np.concatenate([data, np.zeros(_WINDOW_BYTES, np.uint8)])
    # Item i of this is the window that starts at byte i.
    window_at = np.ndarray(shape=len(data) + 1, dtype=f"V{_WINDOW_BYTES}", buffer=padded.data, strides=(1,))
    position = offsets[:-1].astype(np.intp)
    bytes_left = np.diff(offsets).astype(np.intp)
    hashes = bytes_left.astype(np.uint64)
    unfinished: slice | Ints = slice(None)  # a slice is faster than a list of all the positions
    while True:
        words = window_at[position].view(np.uint64).reshape(-1, _WINDOW_WORDS)
        if bytes_left.min() < _WINDOW_BYTES:
            words &= _PREFIX_MASKS.take(bytes_left, axis=0, mode="clip")  # blank the bytes of the next value
        words ^= words >> _WORD_SHIFT
        hashes[unfinished] = _stir(words @ _MULTIPLIERS + hashes[unfinished], _MULTIPLIERS[0])

        continues = bytes_left > _WINDOW_BYTES
        if not continues.any():
            return hashes
        if not continues.all():
            unfinished = np.arange(len(hashes))[unfinished][continues]
            position = position[continues]
            bytes_left = bytes_left[continues]
        position += _WINDOW_BYTES
        bytes_left -= _WINDOW_BYTES
