"""Number the distinct values of an array, exactly: a hash proposes each match and a comparison decides it."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Hashes, Ints, hashing
from groupaudit.arrays.bridge import offsets_of, one_array, starts_of, take, take_ascending, to_numpy
from groupaudit.arrays.counting import run_starts
from groupaudit.arrays.threads import CORES, STRIDE, parallel, strides


def factorize(chunks: Sequence[pa.Array]) -> tuple[Ints, Bools]:
    """Codes in order of first appearance for chunks of text or of int64, and where each first appears.

    Sorting hashes beats a hash table several times over once the distinct values outgrow the cache.
    """
    starts = starts_of(chunks)
    original = _propose(hashing.hash_values(*chunks))
    is_first = np.empty(len(original), bool)

    def verify(run: tuple[int, slice]) -> Ints:
        """The positions whose value is not the one proposed."""
        number, part = run
        start = int(starts[number])
        whole = slice(start + part.start, start + part.stop)
        is_first[whole] = original[whole] == np.arange(whole.start, whole.stop, dtype=np.int32)
        if not len(repeats := np.flatnonzero(~is_first[whole])):
            return NO_ROWS
        packed = (original[whole][repeats].astype(np.int64) << 32) | (repeats + part.start)
        packed.sort()
        own = packed.astype(np.int32)
        differs = pc.not_equal(take_ascending(chunks, starts, packed >> 32), take(chunks[number], own))
        return np.compress(to_numpy(one_array(differs)), own + start)

    step = min(
        max(STRIDE // 2, len(original) // 48), 4 * STRIDE
    )  # long enough to fetch many values from each chunk at a time
    runs = [(number, part) for number, chunk in enumerate(chunks) for part in strides(len(chunk), step)]
    if len(collided := np.sort(np.concatenate([NO_ROWS, *parallel(verify, runs)]))):
        exact = to_numpy(one_array(take_ascending(chunks, starts, collided)).dictionary_encode().indices)
        original[collided] = collided[np.unique(exact, return_index=True)[1]][exact]
        is_first[collided] = original[collided] == collided

    _number(original, is_first)
    return original, is_first


def _number(original: Ints, is_first: Bools) -> None:
    """Turn positions into codes, in place: first appearances count up, and then the others copy theirs."""
    parts = strides(len(original))
    before = offsets_of(np.array([np.count_nonzero(is_first[part]) for part in parts], np.int64))

    def count_up(number: int) -> None:
        original[parts[number]][is_first[parts[number]]] = np.arange(*before[number : number + 2], dtype=np.int32)

    def copy(part: slice) -> None:
        repeats = np.flatnonzero(~is_first[part])
        original[part][repeats] = original.take(original[part].take(repeats))

    parallel(count_up, range(len(parts)))
    parallel(copy, parts)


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
