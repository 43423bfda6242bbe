"""64-bit hashes of text and integers. Lock files hold sums of them, so a change here needs a new lock version."""

from typing import Any

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Hashes, Ints
from groupaudit.arrays.bridge import starts_of, text_parts, to_numpy
from groupaudit.arrays.threads import STRIDE, parallel, strides

_WINDOW = 32
_ODD = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F], np.uint64)
_MASKS = np.frombuffer(b"".join((b"\xff" * n).ljust(_WINDOW, b"\0") for n in range(_WINDOW + 1)), np.uint64)
_MASKS = _MASKS.reshape(-1, 4)


def mix(hashes: Hashes) -> Hashes:
    for odd in _ODD[:2]:
        hashes = (hashes ^ (hashes >> np.uint64(32))) * odd
    return hashes


def hash_values(*chunks: pa.Array) -> Hashes:
    starts = starts_of(chunks)
    hashes = np.empty(starts[-1], np.uint64)

    def fill(run: tuple[int, slice]) -> None:
        some = chunks[run[0]][run[1]]
        found = mix(to_numpy(some).view(np.uint64)) if some.type == pa.int64() else _hash_text(some)
        hashes[starts[run[0]] :][run[1]] = found

    parallel(fill, [(number, part) for number, chunk in enumerate(chunks) for part in strides(len(chunk), STRIDE // 2)])
    return hashes


def _hash_text(values: pa.Array) -> Hashes:
    """Fetch 32 bytes of every value at a time, blank what lies past its end, and fold them in."""
    offsets, data = text_parts(values)
    padded = np.concatenate([data, np.zeros(_WINDOW, np.uint8)])
    windows: Any = np.ndarray(len(data) + 1, f"V{_WINDOW}", padded.data, strides=(1,))
    start, left = offsets[:-1].astype(np.intp), np.diff(offsets).astype(np.intp)
    hashes = left.astype(np.uint64)
    unfinished: slice | Ints = slice(None)
    while True:
        words = windows[start].view(np.uint64).reshape(-1, 4)
        if left.min() < _WINDOW:
            words &= _MASKS.take(left, axis=0, mode="clip")
        words ^= words >> np.uint64(29)
        folded = words @ _ODD + hashes[unfinished]
        hashes[unfinished] = (folded ^ (folded >> np.uint64(32))) * _ODD[0]
        longer = left > _WINDOW
        if not longer.any():
            return hashes
        if not longer.all():
            unfinished, start, left = np.arange(len(hashes))[unfinished][longer], start[longer], left[longer]
        start, left = start + _WINDOW, left - _WINDOW
