"""Turn columns into integer codes that they share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column, Ints, Piece
from groupaudit.arrays.bridge import (
    TEXT,
    chunks_of,
    literal,
    offsets_of,
    one_array,
    shrink,
    starts_of,
    take,
    text_parts,
    to_arrow,
    to_numpy,
)
from groupaudit.arrays.counting import gather
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.lists import is_list, list_lengths
from groupaudit.arrays.text import clean_text
from groupaudit.arrays.threads import parallel
from groupaudit.errors import AuditError

MAX_VALUES = 2**31 - 1
_CHUNKS = 200
"""Comparing values takes a call for each pair of chunks, so there should not be many more."""


class Codes(NamedTuple):
    """Columns in one namespace. An empty cell leads to -1, and some values may be used by no row."""

    columns: list[Edges]
    values: Column
    """Clean text, or int64 when every column held integers."""

    def whole(self) -> "Codes":
        """With the values in one array, for more than looking them up."""
        values = one_array(self.values)
        return self._replace(values=values if values.type == pa.int64() else values.cast(TEXT))


class Compact(NamedTuple):
    """A run of cells, with repeated values held once, so that they are cleaned and hashed once."""

    values: pa.Array
    indices: Ints | None
    lengths: Ints | None
    """Of the cells, if they are lists."""

    def column(self) -> pa.Array:
        array = self.values
        if self.indices is not None:
            padded = pa.concat_arrays([pa.nulls(1, array.type), array])
            array = pa.DictionaryArray.from_arrays(to_arrow(self.indices.astype(np.int32) + 1), padded)
        return (
            array if self.lengths is None else pa.LargeListArray.from_arrays(to_arrow(offsets_of(self.lengths)), array)
        )


def compact(column: Column, *, lists: bool = True) -> list[Compact]:
    """Without `lists`, a list is one value: its elements, joined."""
    if pa.types.is_dictionary(column.type) and len(chunks_of(column)) > 1:  # narrow codes overflow when joined
        column = one_array(column.cast(pa.dictionary(pa.int32(), column.type.value_type)))
    lengths = None
    while lists and is_list(column.type):
        inner = list_lengths(column := one_array(column))
        lengths = inner if lengths is None else np.diff(offsets_of(inner)[offsets_of(lengths)])
        column = column.flatten()
    return [_compact(array, lengths) for array in shrink(column)]


def _compact(array: pa.Array, lengths: Ints | None) -> Compact:
    indices = None
    if pa.types.is_dictionary(array.type):
        indices = to_numpy(array.indices)
        indices = indices if indices.dtype.kind == "i" else indices.astype(np.int32)
        if array.indices.null_count:
            indices = np.where(to_numpy(array.indices.is_valid()), indices, -1)
        array = array.dictionary
    if pa.types.is_integer(array.type) and not array.null_count and to_numpy(array).max(initial=0) < 2**63:
        return Compact(array.cast(pa.int64()), indices, lengths)
    return Compact(clean_text(array), indices, lengths)


def encode(columns: Sequence[Sequence[Piece]], *, lists: bool = True) -> Codes:
    jobs = [(number, piece) for number, pieces in enumerate(columns) for piece in pieces]
    layouts: list[list[tuple[slice, Ints | None, Ints | None]]] = [[] for _ in columns]
    arrays, size = list[pa.Array](), 0
    for (number, _), runs in zip(jobs, parallel(lambda job: compact(job[1](), lists=lists), jobs), strict=True):
        for run in runs:
            layouts[number].append((slice(size, size := size + len(run.values)), run.indices, run.lengths))
            arrays.append(run.values)
    if size > MAX_VALUES:
        raise AuditError(f"A column has more than {MAX_VALUES:,} values", "Reduce the table first, and use --count.")
    chunks = _few_chunks(arrays, max(size // _CHUNKS, 1 << 14))
    codes, is_first = factorize(chunks)
    firsts = np.split(is_first, starts_of(chunks)[1:-1])
    kept = [chunk if own.all() else chunk.filter(to_arrow(own)) for chunk, own in zip(chunks, firsts, strict=True)]
    values = pa.chunked_array(kept)
    if values.type != pa.int64():
        blanks = np.concatenate([np.diff(text_parts(chunk)[0]) == 0 for chunk in kept])
        for blank in np.flatnonzero(blanks):
            codes[codes == blank] = -1
    return Codes([_edges(codes, layout, narrow=len(values) < 128 and not lists) for layout in layouts], values)


def _few_chunks(arrays: list[pa.Array], least: int) -> list[pa.Array]:
    """The same values in chunks of one type, joined up to about `least` values each. Empties `arrays` as it goes."""
    kinds = {array.type for array in arrays if len(array)}
    kind, chunks = kinds.pop() if len(kinds) == 1 else TEXT, []
    arrays.reverse()
    while arrays:
        group = [arrays.pop().cast(kind)]
        size, held = len(group[0]), group[0].nbytes
        while arrays and size + len(arrays[-1]) <= least and held + arrays[-1].nbytes < 1 << 28:
            group.append(arrays.pop().cast(kind))
            size, held = size + len(group[-1]), held + group[-1].nbytes
        chunks.append(one_array(pa.chunked_array(group)))
    return chunks or [pa.nulls(0, kind)]


def _edges(codes: Ints, layout: list[tuple[slice, Ints | None, Ints | None]], *, narrow: bool) -> Edges:
    """`narrow` codes take a byte. It is for sides and labels, and not for identities, whose codes get shifted."""
    sizes = [span.stop - span.start if indices is None else len(indices) for span, indices, _ in layout]
    if layout and all(indices is None for _, indices, _ in layout):
        target = codes[layout[0][0].start : layout[-1][0].stop]
    else:
        target = np.empty(sum(sizes), np.int8 if narrow else np.int32)
        for (span, indices, _), run in zip(layout, np.split(target, np.cumsum(sizes[:-1], dtype=int)), strict=False):
            run[:] = codes[span] if indices is None else gather(codes[span], indices)
    if all(lengths is None for *_, lengths in layout):
        return Edges.one_each(target)
    lengths = np.concatenate(
        [np.ones(size, np.int64) if each is None else each for size, (*_, each) in zip(sizes, layout, strict=True)]
    )
    return Edges(len(lengths), target, np.repeat(np.arange(len(lengths), dtype=np.int32), lengths))


def encode_arrays(*arrays: pa.Array) -> Codes:
    return encode([[[array].pop] for array in arrays]).whole()


def number_pairs(a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """A code for each pair, or -1 if it lacks a half, and a position of each code."""
    whole = np.flatnonzero((a >= 0) & (b >= 0))
    found, is_first = factorize([to_arrow(((a.astype(np.int64) << 32) | b)[whole])])
    codes = np.full(len(a), -1, np.int32)
    codes[whole] = found
    return codes, whole[is_first]


def combine(parts: Sequence[Codes]) -> tuple[Codes, list[Ints]]:
    """Values that are tuples of the parts' values, and for each part, its code in every tuple."""
    result, members = parts[0], [np.arange(len(parts[0].values) if len(parts) > 1 else 0, dtype=np.int32)]
    for part in parts[1:]:
        crossed = [_cross(left, right) for left, right in zip(result.columns, part.columns, strict=True)]
        a, b = (np.concatenate([pair[half].target for pair in crossed]) for half in (0, 1))
        codes, first = number_pairs(a, b)
        runs = np.split(codes, np.cumsum([len(left.target) for left, _ in crossed])[:-1])
        halves = take(result.whole().values, a[first]).cast(TEXT), take(part.whole().values, b[first]).cast(TEXT)
        result = Codes(
            [left._replace(target=run) for (left, _), run in zip(crossed, runs, strict=True)],
            pc.binary_join_element_wise(*halves, literal("/")),
        )
        members = [*(member[a[first]] for member in members), b[first]]
    return result, members


def _cross(left: Edges, right: Edges) -> tuple[Edges, Edges]:
    """Every left edge beside every right edge of the same row."""
    paired = right.pick(left.source)
    source = left.source if paired.source is None else left.sources()[paired.source]
    return Edges(left.size, paired.carry(left.target), source), paired
