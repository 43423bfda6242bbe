"""Give each row its start and end."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from groupaudit.arrays import Column, Ints
from groupaudit.arrays.bridge import take
from groupaudit.arrays.counting import gather, indexes_of, mark
from groupaudit.build.rows import Rows
from groupaudit.build.store import ColumnRef
from groupaudit.columns.coding import cut
from groupaudit.columns.times import end_to_end, gap_in_units, read_times, refuse_mixed_units, show_time
from groupaudit.errors import AuditError
from groupaudit.model.dataset import Timing
from groupaudit.model.split import Split, placed_anywhere
from groupaudit.spec.audit import AuditSpec


def read_timing(spec: AuditSpec, rows: Rows, splits: Sequence[Split], within: str | None) -> Timing:
    """Read the times of the rows that are on a side, or with no splits of all. A row with several spans them all."""
    placed = np.flatnonzero(placed_anywhere(splits, rows.size)) if splits else np.arange(rows.size)
    columns = rows.store.everywhere(*spec.time_columns).columns
    parts = [read_times(list(_cells(rows, column, placed)), column.name, spec.gap) for column in columns]
    subject = " with ".join(spec.time_columns)
    all_values, _, kind, tick = end_to_end(parts, subject)
    if kind == "number":
        refuse_mixed_units(all_values, subject)
    embargo = gap_in_units(spec.gap, kind, tick)

    number_type = np.result_type(all_values, embargo)
    latest = np.inf if number_type.kind == "f" else np.iinfo(number_type).max
    start = np.full(rows.size, latest, number_type)
    end = -start
    has_time = {name: np.zeros(rows.size, bool) for name in spec.time_columns}
    own_values = cut(all_values.astype(number_type, copy=False), [len(times.known) for times in parts])
    for (stack, name), times, of_lines in zip(columns, parts, own_values, strict=True):
        lines = rows.lines(stack)
        is_timed = gather(times.known, lines.target, False)
        if not is_timed.all():
            lines = lines.where(is_timed)
        timed_rows = lines.sources()
        values = gather(of_lines, lines.target)
        has_time[name] |= mark(timed_rows, rows.size)
        if name == spec.time_columns[0]:
            np.minimum.at(start, timed_rows, values)
        if name == spec.time_columns[-1]:
            np.maximum.at(end, timed_rows, values)
    known = np.logical_and.reduce(list(has_time.values()))

    backwards = known & (end < start)
    if backwards.any():
        raise AuditError(
            f"{rows.place(int(backwards.argmax()))}: this row ends before it starts", "Check --time and --time-end."
        )
    if embargo >= latest:
        raise AuditError(f"--embargo {spec.embargo} reaches past the last time that can be counted")
    return Timing(start, end, known, embargo, spec.purged, within, show=partial(show_time, kind, tick=tick))


def _cells(rows: Rows, column: ColumnRef, placed: Ints) -> Iterator[Column]:
    """Fetch a column, with nulls on the lines that no placed row leads to."""
    is_wanted = rows.reached(column.stack, placed)
    for fetch in rows.store.pieces(column):
        cells = fetch()
        wanted, is_wanted = np.split(is_wanted, [len(cells)])
        yield cells if wanted.all() else take(cells, np.where(wanted, indexes_of(cells), -1))
