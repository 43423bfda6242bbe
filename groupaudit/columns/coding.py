"""Turn columns into integer codes that they share, so that a value has the same code in every column and file.

Each piece of each column is loaded and compacted: its repeated values are held once, so that each is cleaned and hashed
only once. The values of all the pieces are laid end to end and numbered in one go. Then each column looks its codes up
in its own part of the result.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, chain, groupby, islice, pairwise, starmap
from operator import call
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import MAX_INT32, MAX_INT64, NO_CODE, Array, Column, Ints, Piece
from groupaudit.arrays.bridge import (
    BYTE_CODES,
    TEXT,
    chunks_of,
    filtered,
    is_dictionary,
    is_list,
    is_valid,
    list_lengths,
    literal,
    offsets_of,
    one_array,
    shrink,
    take,
    to_arrow,
    to_numpy,
)
from groupaudit.arrays.counting import codes_up_to, gather, no_codes, pack_pairs
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.text import clean_text, has_raw_bytes, is_binary, joined
from groupaudit.arrays.threads import parallel, strides
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn

_SMALL_PIECE_ROWS = 1000
_MOST_BATCHES = 32
_TARGET_CHUNKS = 200
_MIN_CHUNK_BYTES = 2**19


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

    @property
    def size(self) -> int:
        """The number of codes."""
        return len(self.values)

    def named(self, name: str, edges: Edges) -> CodedColumn:
        """Make a column whose rows lead, through `edges`, to these values."""
        return CodedColumn(name, edges, self.size, self.values)

    def pooled(self, name: str) -> CodedColumn:
        """Make one column of them all, in which a row has the values of each."""
        return self.named(name, self.columns[0] if len(self.columns) == 1 else Edges.union(self.columns))


class CompactRun:
    """Compacted cells. [a, b], [], [a] may be the values a, b, the indices 0, 1, 0 and the lengths 2, 0, 1."""

    def __init__(self, elements: pa.Array, lengths: Ints | None) -> None:
        self.lengths = lengths
        """The number of elements in each cell. None if the cells are not lists, so that each is one element."""
        self.element_count = len(elements)
        self.indices = None
        """The position of each element in `values`, or -1 for a null. None if `values` is the elements themselves."""
        if is_dictionary(elements):
            indices = elements.indices
            self.indices = to_numpy(indices)
            if indices.null_count or pa.types.is_unsigned_integer(indices.type):
                self.indices = np.where(is_valid(indices), self.indices.astype(np.int32), NO_CODE)
            elements = elements.dictionary
        self.values = _clean_values(elements)
        """Clean text or int64, with no nulls. A value may still be there more than once."""
        self.value_count = len(elements)
        self.is_binary = is_binary(elements.type)
        self.has_raw_bytes = self.is_binary and has_raw_bytes(elements)


def compact(column: Column, *, lists: bool = True) -> list[CompactRun]:
    """Compact a column into one or more runs. Lists of any depth are flattened, or without `lists` are one value."""
    if is_dictionary(column) and len(chunks_of(column)) > 1:
        # Narrow indices would overflow when the chunks' dictionaries are joined.
        column = one_array(column.cast(pa.dictionary(pa.int32(), column.type.value_type)))
    lengths = None
    while lists and is_list(column.type):
        column = one_array(column)
        inner_lengths = list_lengths(column)
        lengths = inner_lengths if lengths is None else np.diff(offsets_of(inner_lengths)[offsets_of(lengths)])
        column = column.flatten()
    return [CompactRun(elements, lengths) for elements in chunks_of(shrink(column))]


def _clean_values(array: pa.Array) -> pa.Array:
    """Keep integers as int64 if they all fit, since they are faster to code than text. Anything else becomes text."""
    is_all_integers = pa.types.is_integer(array.type) and not array.null_count
    if is_all_integers and to_numpy(array).max(initial=0) <= MAX_INT64:
        return array.cast(pa.int64())
    return clean_text(array)


def encode(columns: Sequence[Sequence[Piece]], *, lists: bool = True) -> Codes:
    """Code columns, each of which comes in pieces.

    With `lists`, a row leads to each element of its list, as identities need. Without it, a list is one value, as
    sides and labels need. Their codes then take one byte if they can, which the codes of identities must not, since
    numbers are added to those later.
    """
    runs_of_columns = _load(columns, lists=lists)
    runs = list(chain(*runs_of_columns))
    value_counts = [sum(run.value_count for run in own) for own in runs_of_columns]
    if sum(value_counts) > MAX_INT32:
        raise AuditError(f"A column has more than {MAX_INT32:,} values", "Reduce the table first, and use --count.")
    codes, values = _number_values(_take_values(runs))
    if not lists and len(values) < BYTE_CODES:
        codes = codes.astype(np.int8)
    return Codes(
        columns=list(map(_edges, runs_of_columns, cut(codes, value_counts))),
        values=values,
        is_raw=all(run.is_binary for run in runs) and any(run.has_raw_bytes for run in runs),
    )


def encode_arrays(*arrays: pa.Array) -> Codes:
    """Code columns that are already in memory."""
    return encode([[partial(one_array, array)] for array in arrays]).whole()


def _load(columns: Sequence[Sequence[Piece]], *, lists: bool) -> list[list[CompactRun]]:
    """Load and compact all the pieces side by side, in batches. Give each column's runs."""

    def load_batch(batch: Sequence[Piece]) -> list[CompactRun]:
        """Join small neighbours first. With thousands of files, compacting each would outweigh the work."""
        runs = []
        alike = groupby(map(call, batch), key=lambda cells: (cells.type, len(cells) < _SMALL_PIECE_ROWS))
        for (_, is_small), neighbours in alike:
            for cells in [_joined(*neighbours)] if is_small else neighbours:
                runs += compact(cells, lists=lists)
        return runs

    batches_of_columns = list(map(_batches, columns))
    loaded = iter(parallel(load_batch, list(chain(*batches_of_columns))))
    return [list(chain(*islice(loaded, len(batches)))) for batches in batches_of_columns]


def _batches(pieces: Sequence[Piece]) -> list[Sequence[Piece]]:
    return [pieces[part] for part in strides(len(pieces), len(pieces) // _MOST_BATCHES + 1)]


def _joined(*pieces: Column) -> Column:
    if len(pieces) == 1:
        return pieces[0]
    chunks = [chunk for cells in pieces for chunk in chunks_of(cells)]
    if is_dictionary(chunks[0]):
        chunks = [chunk.dictionary_decode() for chunk in chunks]
    return pa.chunked_array(chunks)


def _take_values(runs: list[CompactRun]) -> list[pa.Array]:
    """Move the values out of the runs, into chunks of one type.

    Comparing values takes a call for each pair of chunks, so small ones are joined. Each run lets go of its values at
    once, or they would all be in memory twice.
    """
    types = {run.values.type for run in runs if run.value_count}
    common_type = types.pop() if len(types) == 1 else TEXT
    most_bytes = max(sum(run.values.nbytes for run in runs) // _TARGET_CHUNKS, _MIN_CHUNK_BYTES)
    chunks = []
    group: list[pa.Array] = []
    byte_count = 0
    for run in runs:
        if group and byte_count + run.values.nbytes > most_bytes:
            chunks.append(one_array(pa.chunked_array(group)))
            group = []
            byte_count = 0
        group.append(run.values.cast(common_type))
        byte_count += run.values.nbytes
        del run.values
    return [*chunks, one_array(pa.chunked_array(group, common_type))]


def _number_values(chunks: list[pa.Array]) -> tuple[Ints, pa.ChunkedArray]:
    """Give the code of each value, or -1 for empty text, and the value of each code."""
    codes, is_first = factorize(chunks)
    flagged_chunks = zip(chunks, cut(is_first, map(len, chunks)), strict=True)
    values = pa.chunked_array([chunk if flags.all() else filtered(chunk, flags) for chunk, flags in flagged_chunks])
    if values.type != pa.int64():
        empty_code = pc.index(values, literal("").cast(values.type)).as_py()
        if empty_code >= 0:
            codes[codes == empty_code] = NO_CODE
    return codes, values


def _edges(runs: list[CompactRun], codes: Ints) -> Edges:
    """Lead the rows of one column to their codes, given the codes of its runs' values."""
    if any(run.indices is not None for run in runs):  # Otherwise these are the elements' codes, and need no copy.
        coded_runs = zip(runs, cut(codes, [run.value_count for run in runs]), strict=True)
        codes = np.concatenate([own if run.indices is None else gather(own, run.indices) for run, own in coded_runs])
    if all(run.lengths is None for run in runs):
        return Edges.one_each(codes)
    lengths = np.concatenate([np.ones(run.element_count, int) if run.lengths is None else run.lengths for run in runs])
    rows = codes_up_to(len(lengths))
    return Edges(size=len(rows), target=codes, source=rows.repeat(lengths))


def slices_of(lengths: Iterable[int]) -> list[slice]:
    """Lay runs of these lengths end to end, and give the slice that each takes."""
    return list(starmap(slice, pairwise(accumulate(lengths, initial=0))))


def cut(array: Array, lengths: Iterable[int]) -> list[Array]:
    """Cut an array into parts of these lengths."""
    return [array[part] for part in slices_of(lengths)]


def number_pairs(a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """Give each pair of codes a code of its own, or -1 if either is -1. Also give where each new code first occurs.

    >>> codes, first = number_pairs(np.array([0, 0, -1, 0]), np.array([5, 5, 5, 6]))
    >>> codes.tolist(), first.tolist()
    ([0, 0, -1, 1], [0, 3])
    """
    complete = np.flatnonzero((a >= 0) & (b >= 0))
    pair_codes, is_first = factorize([to_arrow(pack_pairs(high=a, low=b)[complete])])
    codes = no_codes(len(a))
    codes[complete] = pair_codes
    return codes, complete[is_first]


def combine(parts: Sequence[Codes]) -> tuple[Codes, list[Ints]]:
    """Code the combinations of several parts, such as a site and a patient, whose values then read "site/patient".

    Also give, for each part, its own code in every combination.
    """
    first_part, *later_parts = parts
    codes_of_parts: list[Ints] = [codes_up_to(first_part.size)]
    if not later_parts:
        return first_part, codes_of_parts
    columns = first_part.columns
    for part in later_parts:
        lefts, rights = zip(*map(_cross, columns, part.columns), strict=True)
        left_codes = np.concatenate([left.target for left in lefts])
        right_codes = np.concatenate(rights)
        pair_codes, first = number_pairs(left_codes, right_codes)
        targets = cut(pair_codes, map(len, rights))
        columns = [left._replace(target=target) for left, target in zip(lefts, targets, strict=True)]
        codes_of_parts = [codes[left_codes[first]] for codes in codes_of_parts]
        codes_of_parts.append(right_codes[first])
    texts = [take(part.whole().values, codes).cast(TEXT) for part, codes in zip(parts, codes_of_parts, strict=True)]
    return Codes(columns, joined(*texts, by="/")), codes_of_parts


def _cross(left: Edges, right: Edges) -> tuple[Edges, Ints]:
    """Repeat each left edge once for every right edge of the same row. Also give the targets of those right edges."""
    pairs = right.pick(left.source)
    rows = pairs.source if left.source is None else pairs.carry(left.source)
    return Edges(left.size, pairs.carry(left.target), rows), pairs.target
