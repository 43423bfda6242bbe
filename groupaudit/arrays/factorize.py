"""Number the distinct values of an array, exactly: a hash proposes each match and a comparison decides it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Hashes, Ints, hashing
from groupaudit.arrays.bridge import take, to_numpy
from groupaudit.arrays.counting import run_starts
from groupaudit.arrays.threads import CORES, STRIDE, parallel, strides


def factorize(values: pa.Array) -> tuple[Ints, Bools]:
    """Codes in order of first appearance for text or int64 values, and where each first appears.

    Sorting hashes beats a hash table several times over once the distinct values outgrow the cache.
    """
    original = _propose(hashing.hash_values(values))
    is_first = np.empty(len(values), bool)

    def verify(part: slice) -> Ints:
        is_first[part] = original[part] == np.arange(part.start, part.stop, dtype=np.int32)
        if is_first[part].all():
            return NO_ROWS
        return np.flatnonzero(to_numpy(pc.not_equal(take(values, original[part]), values[part]))) + part.start

    collided = np.concatenate([NO_ROWS, *parallel(verify, strides(len(values)))])
    if len(collided):
        exact = to_numpy(take(values, collided).dictionary_encode().indices)
        original[collided] = collided[np.unique(exact, return_index=True)[1]][exact]
        is_first[collided] = original[collided] == collided

    rank = np.cumsum(is_first, dtype=np.int32)
    parallel(lambda part: np.subtract(rank.take(original[part]), 1, out=original[part]), strides(len(values)))
    return original, is_first


def _propose(hashes: Hashes) -> Ints:
    """For each position, the first whose hash begins alike. Consumes `hashes`."""
    size = len(hashes)
    bits = np.uint64(size.bit_length())
    low = (np.uint64(1) << bits) - np.uint64(1)

    def pack(part: slice) -> None:
        hashes[part] &= ~low
        hashes[part] |= np.arange(part.start, part.stop, dtype=np.uint64)

    parallel(pack, strides(size))
    _sort(hashes, CORES)
    original = np.empty(size, np.int32)

    def point(part: slice) -> None:
        positions = (hashes[part] & low).view(np.int64)
        starts = run_starts(hashes[part] >> bits)
        leaders = positions[np.flatnonzero(starts)]
        leaders[0] = hashes[np.searchsorted(hashes, hashes[part.start] & ~low)] & low  # its run may begin earlier
        starts[0] = False
        original[positions] = leaders.take(np.cumsum(starts))

    parallel(point, strides(size))
    return original


def _sort(values: Hashes, cores: int) -> None:
    if cores < 2 or len(values) < 64 * STRIDE:
        values.sort()
    else:
        middle = len(values) // 2
        values.partition(middle)
        parallel(lambda half: _sort(half, cores // 2), [values[:middle], values[middle:]])
