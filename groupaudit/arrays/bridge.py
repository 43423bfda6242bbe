"""Move data between Arrow, NumPy and Python.

Arrow's own converters import pandas, which takes longer than a small audit. These work on the buffers instead. An
Arrow array has a buffer of validity bits, which mark its nulls, and a buffer of data. A text array has a buffer of
offsets between the two: ["ab", "", "c"] is the offsets [0, 2, 2, 3] into the bytes "abc".
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import MAX_INT32, Array, Bools, Column, Ints, TextArray

Bytes = NDArray[np.uint8]

TEXT = pa.large_string()
"""Arrow's text type with 64-bit offsets, which can hold more than 2 GiB."""

SAMPLE = 4096
"""The number of cells to look at when estimating how many distinct values a column has."""

BYTE_CODES = 128
"""With fewer values than this, a code fits in a signed byte."""

_CACHE_BYTES = 7 * 2**20
_HASH_ENTRY_BYTES = 32
_MIN_ROWS_PER_VALUE = 4
_SHRINKABLE_TYPES = (pa.string(), TEXT, pa.float32(), pa.float64(), pa.bool_())


# Numbers and booleans


def to_arrow(values: Array) -> pa.Array:
    """Wrap numbers or booleans in an Arrow array with no nulls."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def to_numpy(array: pa.Array) -> Array:
    """Give a read-only view of a numeric or boolean array. A null boolean is False, and a null number is arbitrary."""
    start = array.offset
    stop = start + len(array)
    kind = array.type
    _, data = array.buffers()
    if kind == pa.bool_():
        bits = np.unpackbits(np.frombuffer(data or b"", np.uint8), count=stop, bitorder="little")
        flags = bits[start:].view(bool)
        return flags & is_valid(array) if array.null_count else flags
    family = "int"  # which timestamps and dates are too
    if pa.types.is_floating(kind):
        family = "float"
    elif pa.types.is_unsigned_integer(kind):
        family = "uint"
    return np.frombuffer(data or b"", f"{family}{kind.bit_width}", count=stop)[start:]


def nullable(codes: Ints) -> pa.Array:
    """Wrap codes in an Arrow array that has a null for each -1."""
    array = to_arrow(codes)
    if codes.min(initial=0) >= 0:
        return array
    _, data = array.buffers()
    _, validity = to_arrow(codes >= 0).buffers()
    return pa.Array.from_buffers(array.type, len(array), [validity, data])


def take(array: pa.Array, positions: Ints) -> pa.Array:
    """Pick the cells at these positions, and a null for each -1."""
    return array.take(nullable(positions))


def filtered(array: pa.Array, keep: Bools) -> pa.Array:
    """Keep only the flagged cells, or the flagged rows of a table."""
    return array.filter(to_arrow(keep))


def choose(flags: Bools, flagged: pa.Array, others: pa.Array) -> pa.Array:
    """Take each cell from the one array or the other. Either may be a scalar."""
    return pc.if_else(to_arrow(flags), flagged, others)


def is_valid(array: pa.Array) -> Bools:
    """Flag the cells that are not null."""
    return to_numpy(array.is_valid())


def is_among(values: pa.Array, wanted: pa.Array) -> Bools:
    """Flag the values that are among those wanted."""
    return to_numpy(pc.is_in(values, wanted))


def is_dictionary(column: Column) -> bool:
    """Say whether a column holds each distinct value once, and a position among those for each cell."""
    return isinstance(column.type, pa.DictionaryType)


# Text


def offsets_of(lengths: Array) -> Ints:
    """Lay runs of these lengths end to end, and give where each starts and where the last ends.

    >>> offsets_of(np.array([2, 0, 1])).tolist()
    [0, 2, 2, 3]
    """
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def text_from(offsets: Ints, data: Any) -> TextArray:
    """Build a text array from its offsets and its UTF-8 bytes."""
    offset_buffer = pa.py_buffer(offsets.astype(np.int64, copy=False))
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, [None, offset_buffer, pa.py_buffer(data)])


def one_text(data: bytes | pa.Buffer) -> TextArray:
    """Build a text array whose one cell is these bytes, with no copy."""
    return text_from(np.array([0, len(data)]), data)


def text_parts(array: TextArray) -> tuple[Ints, Bytes]:
    """Take a text array apart into its offsets, which start at 0, and its bytes."""
    if not len(array):
        return np.zeros(1, np.int64), np.empty(0, np.uint8)
    _, offset_buffer, data_buffer = array.buffers()
    offset_dtype = "int64" if array.type in (TEXT, pa.large_binary()) else "int32"
    # A slice of an array shares the buffers of the whole, so only a stretch of each belongs to it.
    offsets: Ints = np.frombuffer(offset_buffer, offset_dtype, count=array.offset + len(array) + 1)[array.offset :]
    data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    if offsets[0]:
        offsets = offsets - offsets[0]
    return offsets, data


def texts(values: Sequence[str]) -> TextArray:
    """Build a text array from Python strings. A character that UTF-8 cannot hold is written as its escape."""
    joined = "".join(values)
    encoded = values if joined.isascii() else [value.encode(errors="backslashreplace") for value in values]
    lengths = np.fromiter(map(len, encoded), np.int64, count=len(values))
    return text_from(offsets_of(lengths), joined.encode(errors="backslashreplace"))


def literal(text: str) -> pa.Scalar:
    """Make a text scalar to pass to a compute function, which would import pandas if given a Python string."""
    return texts([text])[0]


def repeated(text: str, rows: int) -> pa.Array:
    """Make a column that holds the same text in every row, at a byte a row."""
    return pa.DictionaryArray.from_arrays(to_arrow(np.zeros(rows, np.int8)), texts([text]))


# Chunks


def one_array(column: Column) -> pa.Array:
    """Join the chunks of a column. Text that is too long for 32-bit offsets becomes `TEXT`."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 0:
        return pa.nulls(0, column.type)
    if column.num_chunks == 1:
        return column.chunk(0)
    if column.type == pa.string() and column.nbytes >= MAX_INT32:
        column = column.cast(TEXT)
    return pa.concat_arrays(column.chunks)


def chunks_of(column: Column) -> list[pa.Array]:
    """List the chunks of a column. There is always at least one."""
    if isinstance(column, pa.ChunkedArray) and column.num_chunks:
        return list(column.chunks)
    return [one_array(column)]


def starts_of(chunks: Sequence[pa.Array]) -> Ints:
    """Give the position in the whole column at which each chunk starts, and then the column's length."""
    return np.cumsum([0, *map(len, chunks)])


def batches_of(chunks: Sequence[pa.Array], step: int) -> list[tuple[int, pa.Array]]:
    """Cut chunks into batches of at most `step` cells. Each comes after its position in the whole column."""
    return [
        (start + offset, chunk[offset : offset + step])
        for start, chunk in zip(starts_of(chunks).tolist(), chunks, strict=False)
        for offset in range(0, len(chunk), step)
    ]


def take_ascending(chunks: Sequence[pa.Array], positions: Ints) -> pa.ChunkedArray:
    """Pick ascending positions from the chunks of a column. Arrow's own `take` would first join them."""
    starts = starts_of(chunks)
    bounds = np.searchsorted(positions, starts)
    picked = [
        chunks[number].take(to_arrow(positions[bounds[number] : bounds[number + 1]] - starts[number]))
        for number in np.flatnonzero(np.diff(bounds)).tolist()
    ]
    return pa.chunked_array(picked)


# Columns with few distinct values


def has_few_values(sample: Column, rows: int, room: int) -> bool:
    """Judge from a sample whether a column's values repeat often, and fit in a hash table of `room` bytes.

    Among n draws from d values, about n * n / 2d repeat an earlier draw. So the repeats give an estimate of d.
    """
    draws = len(sample)
    repeats = draws - len(sample.unique())
    distinct_values = draws**2 / (2 * repeats + 1)
    bytes_per_value = sample.nbytes / max(draws, 1) + _HASH_ENTRY_BYTES
    return distinct_values <= rows / _MIN_ROWS_PER_VALUE and distinct_values * bytes_per_value <= room


def shrink(column: Column) -> Column:
    """Turn a column into one dictionary array if that is quick, and otherwise give it as it is.

    Arrow builds a dictionary with a hash table, which is quick only while the table fits in the processor's cache.
    """
    if column.type not in _SHRINKABLE_TYPES and not pa.types.is_integer(column.type):
        return column
    if len(column) > SAMPLE and not has_few_values(_sample(column), rows=len(column), room=_CACHE_BYTES):
        return column
    encoded = chunks_of(column.dictionary_encode())
    values = encoded[-1].dictionary
    indices = pa.concat_arrays([chunk.indices for chunk in encoded])
    if len(values) < BYTE_CODES:
        indices = indices.cast(pa.int8())
    return pa.DictionaryArray.from_arrays(indices, values, safe=False)


def compacted(column: Column) -> pa.Array:
    """Make one array of a column, which is a dictionary if it has few values."""
    return one_array(shrink(column))


def _sample(column: Column) -> pa.ChunkedArray:
    """Pick evenly spaced pairs of neighbours. In a sorted column, only neighbours show that the values repeat."""
    pairs = SAMPLE // 2
    spots = np.arange(pairs) * (len(column) - 1) // pairs
    return take_ascending(chunks_of(column), np.column_stack([spots, spots + 1]).ravel())


_LIST_TYPES = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)


def is_list(kind: pa.DataType) -> bool:
    """Say whether a type is any of Arrow's kinds of list."""
    return isinstance(kind, _LIST_TYPES)


def list_lengths(column: pa.Array) -> Ints:
    """Count the elements of each list. A null cell has none."""
    return np.where(is_valid(column), to_numpy(pc.list_value_length(column)), 0)


def elements_at(lists: pa.Array, positions: Iterable[int]) -> list[pa.Array]:
    """Make a column of the elements at each of these positions. A list that is too short gives a null."""
    offsets = to_numpy(lists.offsets)
    lengths = np.diff(offsets)
    return [take(lists.values, np.where(place < lengths, offsets[:-1] + place, -1)) for place in positions]


def lists_from(lengths: Ints, elements: pa.Array, nulls: pa.Array | None = None) -> pa.Array:
    """Cut a flat array of elements into lists of these lengths. `nulls` flags the cells that are null instead."""
    return pa.LargeListArray.from_arrays(to_arrow(offsets_of(lengths)), elements, mask=nulls)


def with_elements_and_nulls(lists: pa.Array, elements: pa.Array) -> pa.Array:
    """Make lists of the same lengths as `lists` that hold other elements. A null cell stays null."""
    return lists_from(list_lengths(lists), elements, lists.is_null())
