"""Turn columns into integer codes that they share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Ints
from groupaudit.arrays.bridge import (
    TEXT,
    literal,
    offsets_of,
    one_array,
    take,
    text_from,
    text_parts,
    to_arrow,
    to_numpy,
)
from groupaudit.arrays.counting import gather
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.threads import CORES, parallel, strides
from groupaudit.errors import AuditError
from groupaudit.reading.columnar import is_list, list_lengths
from groupaudit.reading.table import Column, Piece
from groupaudit.reading.text import as_text

MAX_VALUES = 2**31 - 1
_SAMPLE = 2048


class Codes(NamedTuple):
    """Columns in one namespace. An empty cell leads to -1, and some values may be used by no row."""

    columns: list[Edges]
    values: pa.Array
    """Clean text, or int64 when every column held integers."""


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
            array = pa.DictionaryArray.from_arrays(to_arrow(self.indices + 1), padded)
        return (
            array if self.lengths is None else pa.LargeListArray.from_arrays(to_arrow(offsets_of(self.lengths)), array)
        )


def compact(column: Column, *, lists: bool = True) -> Compact:
    """Without `lists`, a list is one value: its elements, joined."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(pa.dictionary(pa.int32(), column.type.value_type))
    array, lengths = one_array(column), None
    while lists and is_list(array.type):
        inner = list_lengths(array)
        lengths = inner if lengths is None else np.diff(offsets_of(inner)[offsets_of(lengths)])
        array = array.flatten()
    if _repeats_itself(array):
        array = array.dictionary_encode()
    indices = None
    if pa.types.is_dictionary(array.type):
        indices = to_numpy(array.indices)
        if array.indices.null_count:
            indices = np.where(to_numpy(array.indices.is_valid()), indices, -1)
        array = array.dictionary
    if pa.types.is_integer(array.type) and not array.null_count and to_numpy(array).max(initial=0) < 2**63:
        return Compact(array.cast(pa.int64()), indices, lengths)
    return Compact(as_text(array), indices, lengths)


def _repeats_itself(array: pa.Array) -> bool:
    """Judged by a sample of neighbouring pairs. Where it does, Arrow's hash table stays small and is quick."""
    kind = array.type
    if not (kind in (pa.string(), TEXT, pa.float32(), pa.float64(), pa.bool_()) or pa.types.is_integer(kind)):
        return False
    if len(array) <= 2 * _SAMPLE:
        return True
    starts = np.arange(_SAMPLE) * (len(array) - 1) // _SAMPLE
    return bool(len(take(array, np.concatenate([starts, starts + 1])).unique()) < 1.98 * _SAMPLE)


class _Pool:
    """Values gathered end to end into one allocation, so that no piece outlives its copying."""

    def __init__(self) -> None:
        self.size = 0
        self._numbers: list[pa.Array] | None = []
        self._offsets, self._data = np.zeros(1, np.int64), np.empty(0, np.uint8)

    def add(self, values: pa.Array, share: float) -> None:
        """`share` is how much of the input has been seen once these are in."""
        if self.size + len(values) > MAX_VALUES:
            raise AuditError(
                f"A column has more than {MAX_VALUES:,} values", "Reduce the table first, and use --count."
            )
        if self._numbers is not None:
            if values.type == pa.int64():
                self._numbers.append(values)
                self.size += len(values)
                return
            earlier, self._numbers, self.size = self._numbers, None, 0
            for numbers in earlier:
                self.add(numbers, 1)
        offsets, data = text_parts(values.cast(TEXT))
        start, used = self.size + 1, int(self._offsets[self.size])
        self._offsets = _with_room(self._offsets, start, len(values), share)
        self._data = _with_room(self._data, used, len(data), share)
        np.add(offsets[1:], used, out=self._offsets[start : start + len(values)])
        self._data[used : used + len(data)] = data
        self.size += len(values)

    def array(self) -> pa.Array:
        if self._numbers:
            self._numbers = [pa.concat_arrays(self._numbers)]
            return self._numbers[0]
        return text_from(self._offsets[: self.size + 1], self._data)

    def leading(self, count: int) -> pa.Array:
        """The first values. The memory of the rest is given back, so no earlier `array()` may be in use."""
        if not self._numbers:
            self.size = count
            self._offsets.resize(count + 1, refcheck=False)
            self._data.resize(int(self._offsets[count]), refcheck=False)
        return self.array()[:count]


def _with_room(buffer: np.typing.NDArray[np.generic], used: int, more: int, share: float) -> np.typing.NDArray:  # type: ignore[type-arg]
    if used + more <= len(buffer):
        return buffer
    needed = used + more
    grown = np.empty(max(int(min(1.25 * needed / share, 256 * needed, needed + (4 << 30))), 2 * used), buffer.dtype)
    grown[:used] = buffer[:used]
    return grown


def encode(columns: Sequence[Sequence[Piece]], rows: int, *, lists: bool = True) -> Codes:
    """Code columns that hold `rows` cells between them."""
    pool, done = _Pool(), 0
    jobs = [(number, piece) for number, pieces in enumerate(columns) for piece in pieces]
    layouts: list[list[tuple[slice, Ints | None, Ints | None]]] = [[] for _ in columns]
    for batch in strides(len(jobs), 2 * CORES):
        runs = parallel(lambda job: compact(job[1](), lists=lists), jobs[batch])
        for number, _ in jobs[batch]:
            values, indices, lengths = runs.pop(0)
            done += len(lengths if lengths is not None else indices if indices is not None else values)
            layouts[number].append((slice(pool.size, pool.size + len(values)), indices, lengths))
            pool.add(values, max(done, 1) / max(rows, done, 1))
    codes, is_first = factorize(pool.array())
    count = int(np.count_nonzero(is_first))
    values = pool.leading(count) if is_first[:count].all() else pool.array().filter(to_arrow(is_first))
    if values.type == TEXT:
        offsets = text_parts(values)[0]
        for blank in np.flatnonzero(offsets[1:] == offsets[:-1]):
            codes[codes == blank] = -1
    return Codes([_edges(codes, layout) for layout in layouts], values)


def _edges(codes: Ints, layout: list[tuple[slice, Ints | None, Ints | None]]) -> Edges:
    runs = [codes[span] if indices is None else gather(codes[span], indices) for span, indices, _ in layout]
    if layout and all(indices is None for _, indices, _ in layout):
        target = codes[layout[0][0].start : layout[-1][0].stop]
    else:
        target = runs[0] if len(runs) == 1 else np.concatenate([NO_ROWS, *runs])
    if all(lengths is None for *_, lengths in layout):
        return Edges.one_each(target)
    lengths = np.concatenate(
        [np.ones(len(run), np.int64) if each is None else each for run, (*_, each) in zip(runs, layout, strict=True)]
    )
    return Edges(len(lengths), target, np.repeat(np.arange(len(lengths), dtype=np.int32), lengths))


def encode_arrays(*arrays: pa.Array) -> Codes:
    return encode([[[array].pop] for array in arrays], sum(map(len, arrays)))


def number_pairs(a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """A code for each pair, or -1 if it lacks a half, and a position of each code."""
    whole = np.flatnonzero((a >= 0) & (b >= 0))
    found, is_first = factorize(to_arrow(((a.astype(np.int64) << 32) | b)[whole]))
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
        halves = take(result.values, a[first]).cast(TEXT), take(part.values, b[first]).cast(TEXT)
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
