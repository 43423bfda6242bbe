"""Turn columns into integer codes that they share, so that a value has the same code in every column and file.

Each piece of each column is loaded and compacted. The values of all the pieces are laid end to end and numbered in one
go. Then each column looks its codes up in its own part of the result.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_CODE, NO_ROWS, Bools, Column, Ints, Piece
from groupaudit.arrays.bridge import (
    BYTE_CODES,
    TEXT,
    chunks_of,
    literal,
    one_array,
    starts_of,
    take,
    text_parts,
    to_arrow,
)
from groupaudit.arrays.counting import gather, pack_pairs
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.threads import parallel, strides
from groupaudit.columns.compacting import Compact, compact
from groupaudit.errors import AuditError

MAX_VALUES = 2**31 - 1

# Comparing values takes a call for each pair of chunks, so small chunks are joined until there are about this many.
_SMALL_PIECE_ROWS = 1000
_MOST_BATCHES = 32
_TARGET_CHUNKS = 200
_MIN_CHUNK_VALUES = 2**14
_MAX_CHUNK_BYTES = 2**28


class Codes(NamedTuple):
    """Columns that share one set of codes. An empty cell leads to -1, and some values may be used by no row."""

    columns: list[Edges]
    """For each column, the relation from its rows to codes."""
    values: Column
    """The value of each code: clean text, or int64 if every column held integers."""
    is_raw: bool = False
    """True if the values are raw bytes. Any that read as NA, or differ only in case, then do so by chance."""

    def whole(self) -> "Codes":
        """Join the values into one array, for work that does more than look a few up."""
        values = one_array(self.values)
        if values.type != pa.int64():
            values = values.cast(TEXT)
        return self._replace(values=values)


class _Run(NamedTuple):
    """A `Compact` run of cells whose values have been moved to the list of all values."""

    place: slice
    """Where its values are among all the values."""
    indices: Ints | None
    lengths: Ints | None
    is_binary: bool
    has_raw_bytes: bool

    def element_count(self) -> int:
        if self.indices is None:
            return int(self.place.stop - self.place.start)
        return len(self.indices)

    def element_codes(self, value_codes: Ints) -> Ints:
        if self.indices is None:
            return value_codes[self.place]
        return gather(value_codes[self.place], self.indices)

    def cell_lengths(self) -> Ints:
        if self.lengths is None:
            return np.ones(self.element_count(), np.int64)
        return self.lengths


def encode(columns: Sequence[Sequence[Piece]], *, lists: bool = True) -> Codes:
    """Code columns, each of which comes in pieces.

    With `lists`, a row leads to each element of its list, as identities need. Without it, a list is one value, as
    sides and labels need. Their codes then take one byte if they can, which the codes of identities must not, since
    numbers are added to those later.
    """
    value_arrays, runs_of_columns = _load(columns, lists=lists)
    chunks = _join_small_arrays(value_arrays)
    value_codes, is_first = factorize(chunks)
    values = _first_appearances(chunks, is_first)
    for empty_code in _empty_texts(values):
        value_codes[value_codes == empty_code] = NO_CODE
    one_byte = not lists and len(values) < BYTE_CODES
    return Codes(
        columns=[_edges(runs, value_codes, one_byte=one_byte) for runs in runs_of_columns],
        values=values,
        is_raw=_is_raw([run for runs in runs_of_columns for run in runs]),
    )


def _is_raw(runs: Sequence[_Run]) -> bool:
    return all(run.is_binary for run in runs) and any(run.has_raw_bytes for run in runs)


def encode_arrays(*arrays: pa.Array) -> Codes:
    """Code columns that are already in memory."""
    return encode([[partial(one_array, array)] for array in arrays]).whole()


def _load(columns: Sequence[Sequence[Piece]], *, lists: bool) -> tuple[deque[pa.Array], list[list[_Run]]]:
    """Load and compact all the pieces side by side. Give their values in order, and each column's runs."""

    def load_batch(batch: Sequence[Piece]) -> list[Compact]:
        return [run for cells in _fetch_and_join_small(batch) for run in compact(cells, lists=lists)]

    batches_of_columns = [_batches(pieces) for pieces in columns]
    all_batches = [batch for batches in batches_of_columns for batch in batches]
    column_of_batch = [column for column, batches in enumerate(batches_of_columns) for _ in batches]
    value_arrays: deque[pa.Array] = deque()
    runs_of_columns: list[list[_Run]] = [[] for _ in columns]
    value_count = 0
    for column, compacted in zip(column_of_batch, parallel(load_batch, all_batches), strict=True):
        for cells in compacted:
            place = slice(value_count, value_count + len(cells.values))
            run = _Run(
                place=place,
                indices=cells.indices,
                lengths=cells.lengths,
                is_binary=cells.is_binary,
                has_raw_bytes=cells.has_raw_bytes,
            )
            runs_of_columns[column].append(run)
            value_arrays.append(cells.values)
            value_count = place.stop
    if value_count > MAX_VALUES:
        raise AuditError(f"A column has more than {MAX_VALUES:,} values", "Reduce the table first, and use --count.")
    return value_arrays, runs_of_columns


def _batches(pieces: Sequence[Piece]) -> list[Sequence[Piece]]:
    return [pieces[part] for part in strides(len(pieces), len(pieces) // _MOST_BATCHES + 1)]


def _fetch_and_join_small(pieces: Sequence[Piece]) -> Iterator[Column]:
    """Compacting has a cost for each piece, which would outweigh the work itself for thousands of small files."""
    fetched = (piece() for piece in pieces)
    for (_, is_small), neighbours in groupby(fetched, key=lambda cells: (cells.type, len(cells) < _SMALL_PIECE_ROWS)):
        if is_small:
            yield _joined(list(neighbours))
        else:
            yield from neighbours


def _joined(pieces: list[Column]) -> Column:
    if len(pieces) == 1:
        return pieces[0]
    chunks = [chunk for cells in pieces for chunk in chunks_of(cells)]
    if pa.types.is_dictionary(chunks[0].type):
        chunks = [chunk.dictionary_decode() for chunk in chunks]
    return pa.chunked_array(chunks)


def _join_small_arrays(arrays: deque[pa.Array]) -> list[pa.Array]:
    """Give the same values in fewer chunks, all of one type. This empties `arrays` as it goes, to free their memory."""
    types = {array.type for array in arrays if len(array)}
    common_type = types.pop() if len(types) == 1 else TEXT
    max_values = max(sum(map(len, arrays)) // _TARGET_CHUNKS, _MIN_CHUNK_VALUES)
    chunks = []
    while arrays:
        chunks.append(_pop_chunk(arrays, common_type, max_values))
    return chunks or [pa.nulls(0, common_type)]


def _pop_chunk(arrays: deque[pa.Array], common_type: pa.DataType, max_values: int) -> pa.Array:
    """Remove the first array, and as many of the next as fit in a chunk with it, and join them."""
    group: list[pa.Array] = []
    value_count = 0
    byte_count = 0
    while arrays:
        fits = value_count + len(arrays[0]) <= max_values and byte_count + arrays[0].nbytes < _MAX_CHUNK_BYTES
        if group and not fits:
            break
        array = arrays.popleft().cast(common_type)
        group.append(array)
        value_count += len(array)
        byte_count += array.nbytes
    return one_array(pa.chunked_array(group))


def _first_appearances(chunks: list[pa.Array], is_first: Bools) -> pa.ChunkedArray:
    """Keep the flagged values, which are then in the order of their codes."""
    flags_of_chunks = np.split(is_first, starts_of(chunks)[1:-1])
    kept = []
    for chunk, flags in zip(chunks, flags_of_chunks, strict=True):
        if flags.all():
            kept.append(chunk)
        else:
            kept.append(chunk.filter(to_arrow(flags)))
    return pa.chunked_array(kept)


def _empty_texts(values: pa.ChunkedArray) -> Ints:
    """List the positions of the values that are empty text."""
    if values.type == pa.int64():
        return NO_ROWS
    is_empty = []
    for chunk in values.chunks:
        offsets, _ = text_parts(chunk)
        is_empty.append(offsets[1:] == offsets[:-1])
    return np.flatnonzero(np.concatenate(is_empty))


def _edges(runs: list[_Run], value_codes: Ints, *, one_byte: bool) -> Edges:
    """Build the relation from the rows of one column to their codes."""
    target = _element_codes(runs, value_codes, one_byte=one_byte)
    if all(run.lengths is None for run in runs):
        return Edges.one_each(target)
    lengths = np.concatenate([run.cell_lengths() for run in runs])
    rows = np.arange(len(lengths), dtype=np.int32)
    return Edges(size=len(lengths), target=target, source=np.repeat(rows, lengths))


def _element_codes(runs: list[_Run], value_codes: Ints, *, one_byte: bool) -> Ints:
    """Give the code of every element of a column. If no run has indices, they already lie in a row and need no copy."""
    if runs and all(run.indices is None for run in runs):
        return value_codes[runs[0].place.start : runs[-1].place.stop]
    element_count = sum(run.element_count() for run in runs)
    codes: Ints = np.empty(element_count, np.int8 if one_byte else np.int32)
    start = 0
    for run in runs:
        stop = start + run.element_count()
        codes[start:stop] = run.element_codes(value_codes)
        start = stop
    return codes


def number_pairs(a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """Give each pair of codes a code of its own, or -1 if either is -1. Also give where each new code first occurs.

    >>> codes, first = number_pairs(np.array([0, 0, -1, 0]), np.array([5, 5, 5, 6]))
    >>> codes.tolist(), first.tolist()
    ([0, 0, -1, 1], [0, 3])
    """
    complete = np.flatnonzero((a >= 0) & (b >= 0))
    pair_codes, is_first = factorize([to_arrow(pack_pairs(high=a, low=b)[complete])])
    codes = np.full(len(a), NO_CODE, np.int32)
    codes[complete] = pair_codes
    return codes, complete[is_first]


def combine(parts: Sequence[Codes]) -> tuple[Codes, list[Ints]]:
    """Code the combinations of several parts, such as a site and a patient, whose values then read "site/patient".

    Also give, for each part, its own code in every combination. For a single part that array is empty.
    """
    combined, *later_parts = parts
    if not later_parts:
        return combined, [NO_ROWS]
    codes_of_parts: list[Ints] = [np.arange(len(combined.values), dtype=np.int32)]
    for part in later_parts:
        combined, left_codes, right_codes = _combine_two(combined, part)
        codes_of_parts = [codes[left_codes] for codes in codes_of_parts]
        codes_of_parts.append(right_codes)
    return combined, codes_of_parts


def _combine_two(left: Codes, right: Codes) -> tuple[Codes, Ints, Ints]:
    """Code the pairs of two parts, and give the left and the right code of each pair."""
    crossed = [_cross(*halves) for halves in zip(left.columns, right.columns, strict=True)]
    left_targets = np.concatenate([left_edges.target for left_edges, _ in crossed])
    right_targets = np.concatenate([right_edges.target for _, right_edges in crossed])
    pair_codes, first = number_pairs(left_targets, right_targets)

    columns = []
    start = 0
    for edges, _ in crossed:
        stop = start + len(edges.target)
        columns.append(edges._replace(target=pair_codes[start:stop]))
        start = stop

    left_codes = left_targets[first]
    right_codes = right_targets[first]
    left_texts = take(left.whole().values, left_codes).cast(TEXT)
    right_texts = take(right.whole().values, right_codes).cast(TEXT)
    values = pc.binary_join_element_wise(left_texts, right_texts, literal("/"))
    return Codes(columns=columns, values=values), left_codes, right_codes


def _cross(left: Edges, right: Edges) -> tuple[Edges, Edges]:
    """Repeat edges so that, side by side, the results pair every left edge with every right edge of the same row."""
    left_edge_to_right = right.pick(left.source)
    rows = left.source
    if left_edge_to_right.source is not None:
        rows = left.sources()[left_edge_to_right.source]
    repeated_left = Edges(size=left.size, target=left_edge_to_right.carry(left.target), source=rows)
    return repeated_left, left_edge_to_right
