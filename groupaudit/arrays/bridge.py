"""Between Arrow, NumPy and Python. Arrow's own converters import pandas, which costs more than a small audit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Ints

TEXT = pa.large_string()
SAMPLE, _CACHE = 4096, 7 << 20
Bytes = NDArray[np.uint8]


def to_arrow(values: NDArray[Any]) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """A read-only view of a numeric or boolean array. Null booleans are False; null numbers are arbitrary."""
    start, stop = array.offset, array.offset + len(array)
    validity, data = array.buffers()
    if pa.types.is_boolean(array.type):
        flags = _bits(data, start, stop)
        return flags & _bits(validity, start, stop) if array.null_count else flags
    kind = "f" if pa.types.is_floating(array.type) else "u" if pa.types.is_unsigned_integer(array.type) else "i"
    return np.frombuffer(data or b"", f"{kind}{array.type.bit_width // 8}", stop)[start:]


def _bits(buffer: pa.Buffer | None, start: int, stop: int) -> Bools:
    return np.unpackbits(np.frombuffer(buffer or b"", np.uint8), count=stop, bitorder="little")[start:].view(bool)


def text_from(offsets: Ints, data: Any) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets.astype(np.int64, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


def text_parts(array: pa.Array) -> tuple[Ints, Bytes]:
    """The offsets, from 0, and the bytes of a text array."""
    if not len(array):
        return np.zeros(1, np.int64), np.empty(0, np.uint8)
    _, offset_buffer, data = array.buffers()
    width: Any = np.int64 if array.type in (TEXT, pa.large_binary()) else np.int32
    offsets: Ints = np.frombuffer(offset_buffer, width, array.offset + len(array) + 1)[array.offset :]
    content = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return (offsets - offsets[0] if offsets[0] else offsets), content


def offsets_of(lengths: NDArray[Any]) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def texts(values: Sequence[str]) -> pa.Array:
    joined = "".join(values)
    sized = values if joined.isascii() else [value.encode(errors="backslashreplace") for value in values]
    lengths = np.fromiter(map(len, sized), np.int64, len(values))
    return text_from(offsets_of(lengths), joined.encode(errors="backslashreplace"))


def literal(text: str) -> pa.Scalar:
    return texts([text])[0]


def repeated(text: str, rows: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(to_arrow(np.zeros(rows, np.int8)), texts([text]))


def take(array: pa.Array, positions: Ints) -> pa.Array:
    return array.take(to_arrow(positions))


def nullable(codes: Ints) -> pa.Array:
    """The codes, with a null for -1."""
    array = to_arrow(codes)
    return (
        array
        if codes.min(initial=0) >= 0
        else pa.Array.from_buffers(array.type, len(array), [to_arrow(codes >= 0).buffers()[1], array.buffers()[1]])
    )


def one_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks < 2:
        return column.chunk(0) if column.num_chunks else pa.nulls(0, column.type)
    past_offsets = column.type == pa.string() and column.nbytes >= 2**31 - 1
    return pa.concat_arrays((column.cast(TEXT) if past_offsets else column).chunks)


def chunks_of(column: pa.Array | pa.ChunkedArray) -> list[pa.Array]:
    return getattr(column, "chunks", None) or [one_array(column)]


def take_ascending(chunks: Sequence[pa.Array], starts: Ints, positions: Ints) -> pa.ChunkedArray:
    """From chunks that begin at `starts`. Arrow's own `take` would first copy them into one."""
    cuts = np.searchsorted(positions, starts)
    wanted = np.flatnonzero(np.diff(cuts)).tolist()
    return pa.chunked_array([take(chunks[n], positions[cuts[n] : cuts[n + 1]] - starts[n]) for n in wanted])


def starts_of(chunks: Sequence[pa.Array]) -> Ints:
    return offsets_of(np.array([len(chunk) for chunk in chunks], np.int64))


def has_few_values(sample: pa.Array | pa.ChunkedArray, rows: int, room: int) -> bool:
    """Would a hash table of the column fit in `room` bytes? From d values, n draws repeat about n * n / 2d times."""
    distinct = len(sample) ** 2 / (2 * (len(sample) - len(sample.unique())) + 1)
    return bool(distinct <= rows / 4 and distinct * (sample.nbytes / max(len(sample), 1) + 32) <= room)


def shrink(column: pa.Array | pa.ChunkedArray) -> list[pa.Array]:
    """One dictionary array if the distinct values are few enough for a hash table in the cache, else the chunks."""
    kind, chunks = column.type, chunks_of(column)
    if not (kind in (pa.string(), TEXT, pa.float32(), pa.float64(), pa.bool_()) or pa.types.is_integer(kind)):
        return chunks
    if len(column) > SAMPLE:
        spots = np.arange(SAMPLE // 2) * (len(column) - 1) // (SAMPLE // 2)  # with their neighbours, which show runs
        sample = take_ascending(chunks, starts_of(chunks), (spots[:, None] + (0, 1)).ravel())
        if not has_few_values(sample, len(column), _CACHE):
            return chunks
    coded = chunks_of(column.dictionary_encode())
    indices, values = pa.concat_arrays([chunk.indices for chunk in coded]), coded[-1].dictionary
    return [
        pa.DictionaryArray.from_arrays(indices.cast(pa.int8()) if len(values) < 128 else indices, values, safe=False)
    ]
