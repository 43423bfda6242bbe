"""What a row has besides identities: a label, a weight, a time."""

from groupaudit.infer.measurements import MAX_LABELS
from groupaudit.infer.measurements import is_measurement

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT
from groupaudit.arrays.bridge import nullable
from groupaudit.arrays.bridge import take
from groupaudit.arrays.bridge import to_numpy
from groupaudit.arrays.counting import gather
from groupaudit.arrays.counting import mark
from groupaudit.build.rows import Rows
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.split import Split
from groupaudit.model.dataset import Timing
from groupaudit.spec.options import Options
from groupaudit.arrays.text import matching
from groupaudit.arrays import Column
from groupaudit.model.names import column_name

MAX_COUNT = 2**53




def as_classes(column: CodedColumn) -> CodedColumn | None:
    """The labels in use, coded in text order. None for a measurement, which has no classes to count."""
    assert column.values is not None
    used = np.flatnonzero(mark(column.edges.target, column.size))
    if not 0 < len(used) <= MAX_LABELS:
        return None
    text = take(column.values, used).cast(TEXT)
    if is_measurement(text):
        return None
    order = to_numpy(pc.sort_indices(text)).astype(np.int64)
    codes = np.full(column.size, -1, np.min_scalar_type(-len(used) - 1))
    codes[used[order]] = np.arange(len(used))
    return CodedColumn(column.name, column.edges.recoded(codes), len(used), take(text, order))


def as_weights(column: CodedColumn, rows: Rows, unknown: Ints) -> Ints:
    assert column.values is not None
    text = column.values.cast(TEXT)
    valid = np.flatnonzero(matching(text, r"^0*[1-9][0-9]{0,15}$"))
    counts = np.zeros(column.size, np.int64)
    counts[valid] = to_numpy(take(text, valid).cast(pa.int64()))
    weights: Ints = gather(counts, column.edges.target, 0)
    weights[unknown[column.edges.target[unknown] < 0]] = 1
    if not weights.all():
        row = int(weights.argmin())
        raise AuditError(
            f"{rows.place(row)}: {column.name} is not a whole number from 1 up",
            "--count needs the number of rows that each line stands for.",
            quoted=repr(column.show(column.edges.target[row]) or ""),
        )
    if weights.sum(dtype=np.float64) >= MAX_COUNT:
        raise AuditError(f"{column.name} adds up to more than the limit of 2^53 rows")
    return weights


def read_timing(options: Options, rows: Rows, within: str | None, splits: Sequence[Split]) -> Timing:
    """Where tables give a row several times, it spans them all. Only the times of rows on a side are read."""
    from groupaudit.columns.times import common_kind
    from groupaudit.columns.times import read_gap
    from groupaudit.columns.times import read_times
    from groupaudit.columns.times import show_time

    placed = [split.rows for split in splits if split.rows is not None]
    judged = np.concatenate(placed) if len(placed) == len(splits) else None

    def cells(frame: int, name: str) -> Iterator[Column]:
        wanted, start = rows.reached(frame, judged), 0
        for column in (piece() for piece in rows.coder.pieces(frame, name)):
            own = wanted[start : (start := start + len(column))]
            yield column if own.all() else column.take(nullable(np.where(own, np.arange(len(own)), -1)))

    names = list(dict.fromkeys(map(column_name, filter(None, [options.time, options.time_end]))))
    found = [
        (name, frame, read_times(list(cells(frame, name)), name))
        for name in names
        for frame, _ in rows.coder.everywhere(name).columns
    ]
    kind = common_kind([times for *_, times in found], " with ".join(names))
    embargo = read_gap(options.embargo, kind)
    dtype = np.result_type(*(times.values for *_, times in found), embargo)
    latest = np.inf if dtype.kind == "f" else np.iinfo(dtype).max
    start, end = np.full(rows.size, latest, dtype), np.full(rows.size, -latest, dtype)
    for name, frame, times in found:
        lines = rows.lines(frame)
        timed = gather(times.known, lines.target, False)
        lines = lines if timed.all() else lines.where(timed)
        values = gather(times.values.astype(dtype, copy=False), lines.target)
        for bound, extreme, column in [(start, np.minimum, names[0]), (end, np.maximum, names[-1])]:
            if name == column:
                extreme.at(bound, lines.sources(), values)
    known = (start != latest) & (end != -latest)
    if (backwards := known & (end < start)).any():
        raise AuditError(
            f"{rows.place(int(backwards.argmax()))}: this row ends before it starts", "Check --time and --time-end."
        )
    if embargo and int(end.max(initial=0)) + embargo >= latest:
        raise AuditError(f"--embargo {options.embargo} reaches past the last time that can be counted")
    return Timing(start, end, known, embargo, options.purged, within, partial(show_time, kind))
