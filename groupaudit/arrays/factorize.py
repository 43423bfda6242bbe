"""Number the distinct values of an array, exactly: a hash proposes each match, and a comparison decides it.

Once the distinct values outgrow the processor's cache, sorting their hashes is several times faster than a hash table.
All the steps work on one array, `original`, which holds for each position the first position with the same value:

1. Sort the hashes, and propose as each position's original the first position with the same hash.
2. Compare each value with its proposed original. The few that differ are matched among themselves by a hash table.
3. Number the originals in order, and give every other position the number of its original.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Hashes, Ints
from groupaudit.arrays.bridge import batches_of, one_array, take, take_ascending, to_numpy
from groupaudit.arrays.counting import HALF_BITS, codes_up_to, gather, pack_pairs, run_starts
from groupaudit.arrays.hashing import hash_values
from groupaudit.arrays.threads import LONG_STRIDE, SHORT_STRIDE, parallel, strides

# Values are compared in batches. A batch makes a call for each chunk that holds one of its originals, so the batches
# of a long column are made longer, up to a limit that keeps their copies of the values small.
_BATCHES = 48


def factorize(chunks: Sequence[pa.Array]) -> tuple[Ints, Bools]:
    """Code chunks of text or of int64 in order of first appearance, and flag each first appearance.

    >>> codes, is_first = factorize([pa.array(["b", "a"]), pa.array(["b"])])
    >>> codes.tolist(), is_first.tolist()
    ([0, 1, 0], [True, True, False])
    """
    original = _propose_originals(hash_values(*chunks))
    collided = _unlike_their_originals(chunks, original)
    if len(collided):  # Every copy of a value that lost its hash to another is among these.
        values = one_array(take_ascending(chunks, collided))
        original[collided] = collided[to_numpy(pc.index_in(values, values))]
    is_first = original == codes_up_to(len(original))
    code_of_first = np.cumsum(is_first, dtype=np.int32)
    code_of_first -= 1
    return gather(code_of_first, original), is_first


def _propose_originals(hashes: Hashes) -> Ints:
    """For each position, find the first position whose hash has the same high bits. This overwrites `hashes`.

    The low bits of each hash are replaced by its position. A plain sort, which is much faster than an argsort, then
    brings equal hashes together in a run, with the earliest position in front.
    """
    size = len(hashes)
    position_mask = np.uint64(2 ** size.bit_length() - 1)
    hash_mask = ~position_mask

    def add_positions(part: slice) -> None:
        hashes[part] &= hash_mask
        hashes[part] |= np.arange(part.start, part.stop, dtype=np.uint64)

    parallel(add_positions, strides(size))
    hashes.sort()
    original = np.empty(size, np.int32)

    def point_at_front_of_run(part: slice) -> None:
        positions = (hashes[part] & position_mask).view(np.int64)
        starts_run = run_starts(hashes[part] & hash_mask)
        fronts = positions[np.flatnonzero(starts_run)]
        # The first run may have begun before this part.
        start_of_first_run = np.searchsorted(hashes, hashes[part.start] & hash_mask)
        fronts[0] = hashes[start_of_first_run] & position_mask
        starts_run[0] = False  # so that the runs are counted from 0
        original[positions] = fronts.take(np.cumsum(starts_run))

    parallel(point_at_front_of_run, strides(size))
    return original


def _unlike_their_originals(chunks: Sequence[pa.Array], original: Ints) -> Ints:
    """List in order the positions whose value is not their original's."""

    def compare(batch: tuple[int, pa.Array]) -> Ints:
        start, values = batch
        proposed = original[start : start + len(values)]
        repeats = np.flatnonzero(proposed != np.arange(start, start + len(values), dtype=np.int32))
        if not len(repeats):
            return NO_ROWS
        # The pairs are sorted by original, since values are fetched from the chunks in ascending order.
        pairs = np.sort(pack_pairs(high=proposed[repeats], low=repeats))
        repeats = pairs.astype(np.int32)
        differs = pc.not_equal(take_ascending(chunks, pairs >> HALF_BITS), take(values, repeats))
        return np.compress(to_numpy(one_array(differs)), repeats) + start

    batch_size = min(max(len(original) // _BATCHES, SHORT_STRIDE), LONG_STRIDE)
    return np.sort(np.concatenate([NO_ROWS, *parallel(compare, batches_of(chunks, batch_size))]))
