"""Number the distinct values of an array, exactly: a hash proposes each match, and a comparison decides it.

Once the distinct values outgrow the processor's cache, sorting their hashes is several times faster than a hash table.
All the steps work on one array, `original`, which holds for each position the first position with the same value:

1. Sort the hashes, and propose as each position's original the first position with the same hash.
2. Compare each value with its proposed original. The few that differ are matched among themselves by a hash table.
3. Number the originals in order, and give every other position the number of its original.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Hashes, Ints
from groupaudit.arrays.bridge import offsets_of, one_array, starts_of, take, take_ascending, to_numpy
from groupaudit.arrays.counting import HALF_BITS, pack_pairs, run_starts
from groupaudit.arrays.hashing import hash_values
from groupaudit.arrays.threads import CORES, STRIDE, Stretch, parallel, stretches, strides

_MIN_PARALLEL_SORT = 64 * STRIDE

# Values are compared in batches. A batch makes a call for each chunk that holds one of its originals, so the batches
# of a long column are made longer, up to a limit that keeps their copies of the values small.
_BATCHES = 48
_MIN_BATCH = STRIDE // 2
_MAX_BATCH = 4 * STRIDE


def factorize(chunks: Sequence[pa.Array]) -> tuple[Ints, Bools]:
    """Code chunks of text or of int64 in order of first appearance, and flag each first appearance.

    >>> codes, is_first = factorize([pa.array(["b", "a"]), pa.array(["b"])])
    >>> codes.tolist(), is_first.tolist()
    ([0, 1, 0], [True, True, False])
    """
    original = _propose_originals(hash_values(*chunks))
    is_first, collided = _verify_originals(chunks, original)
    if len(collided):
        original[collided] = _exact_originals(chunks, collided)
        is_first[collided] = original[collided] == collided
    return _number_in_place(original, is_first), is_first


def _propose_originals(hashes: Hashes) -> Ints:
    """For each position, find the first position whose hash has the same high bits. This overwrites `hashes`.

    The low bits of each hash are replaced by its position. A plain sort, which is much faster than an argsort, then
    brings equal hashes together in a run, with the earliest position in front.
    """
    size = len(hashes)
    position_bits = np.uint64(size.bit_length())
    position_mask = np.uint64(2 ** size.bit_length() - 1)
    hash_mask = ~position_mask

    def add_positions(part: slice) -> None:
        hashes[part] &= hash_mask
        hashes[part] |= np.arange(part.start, part.stop, dtype=np.uint64)

    parallel(add_positions, strides(size))
    _sort_in_place(hashes, cores=CORES)
    original = np.empty(size, np.int32)

    def point_at_front_of_run(part: slice) -> None:
        positions = (hashes[part] & position_mask).view(np.int64)
        starts_run = run_starts(hashes[part] >> position_bits)
        fronts = positions[np.flatnonzero(starts_run)]
        # The first run may have begun before this part.
        start_of_first_run = np.searchsorted(hashes, hashes[part.start] & hash_mask)
        fronts[0] = hashes[start_of_first_run] & position_mask
        starts_run[0] = False  # so that the runs are counted from 0
        original[positions] = fronts.take(np.cumsum(starts_run))

    parallel(point_at_front_of_run, strides(size))
    return original


def _sort_in_place(hashes: Hashes, cores: int) -> None:
    """Sort on several cores, by moving the lower half to the front and sorting the halves side by side."""
    if cores < 2 or len(hashes) < _MIN_PARALLEL_SORT:
        hashes.sort()
        return
    middle = len(hashes) // 2
    hashes.partition(middle)
    parallel(partial(_sort_in_place, cores=cores // 2), [hashes[:middle], hashes[middle:]])


def _verify_originals(chunks: Sequence[pa.Array], original: Ints) -> tuple[Bools, Ints]:
    """Flag the positions that are their own original, and list in order those whose value is not their original's."""
    starts = starts_of(chunks)
    is_first = np.empty(len(original), bool)

    def verify(batch: Stretch) -> Ints:
        rows = batch.in_column
        is_first[rows] = original[rows] == np.arange(rows.start, rows.stop, dtype=np.int32)
        repeats = np.flatnonzero(~is_first[rows])
        if not len(repeats):
            return NO_ROWS
        # The pairs are sorted by original, since values are fetched from the chunks in ascending order.
        pairs = pack_pairs(high=original[rows][repeats], low=repeats)
        pairs.sort()
        repeats = pairs.astype(np.int32)
        proposed_values = take_ascending(chunks, starts, pairs >> HALF_BITS)
        own_values = take(chunks[batch.chunk][batch.in_chunk], repeats)
        differs = to_numpy(one_array(pc.not_equal(proposed_values, own_values)))
        return np.compress(differs, repeats) + int(rows.start)

    batch_size = min(max(len(original) // _BATCHES, _MIN_BATCH), _MAX_BATCH)
    collided = parallel(verify, stretches(map(len, chunks), batch_size))
    return is_first, np.sort(np.concatenate([NO_ROWS, *collided]))


def _exact_originals(chunks: Sequence[pa.Array], collided: Ints) -> Ints:
    """Match the values that lost their hash to another value. Every copy of such a value is among `collided`."""
    values = one_array(take_ascending(chunks, starts_of(chunks), collided))
    codes = to_numpy(values.dictionary_encode().indices)
    _, first_with_code = np.unique(codes, return_index=True)
    originals: Ints = collided[first_with_code][codes]
    return originals


def _number_in_place(original: Ints, is_first: Bools) -> Ints:
    """Overwrite each position's original with its code, which saves a second array of that length."""
    parts = strides(len(original))
    firsts_in_part = np.array([np.count_nonzero(is_first[part]) for part in parts], np.int64)
    first_code = offsets_of(firsts_in_part)

    def number_the_firsts(index: int) -> None:
        part = parts[index]
        original[part][is_first[part]] = np.arange(first_code[index], first_code[index + 1], dtype=np.int32)

    def copy_to_the_repeats(part: slice) -> None:
        repeats = np.flatnonzero(~is_first[part])
        original[part][repeats] = original.take(original[part].take(repeats))

    parallel(number_the_firsts, range(len(parts)))
    parallel(copy_to_the_repeats, parts)
    return original
