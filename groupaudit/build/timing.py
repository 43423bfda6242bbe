"""Give each row its start and end."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Column, Ints
from groupaudit.arrays.bridge import nullable
from groupaudit.arrays.counting import gather, mark
from groupaudit.build.rows import Rows
from groupaudit.build.store import ColumnRef
from groupaudit.columns.times import (
    Times,
    common_kind,
    gap_in_units,
    read_times,
    refuse_mixed_units,
    show_time,
    with_one_tick,
)
from groupaudit.errors import AuditError
from groupaudit.model.dataset import Timing
from groupaudit.model.split import Split
from groupaudit.spec.audit import TimeOrder


class _TimeColumn(NamedTuple):
    column: ColumnRef
    times: Times


def read_timing(order: TimeOrder, rows: Rows, splits: Sequence[Split], *, within: str | None) -> Timing:
    """Where tables give a row several times, it spans them all. Only the times of rows on a side are read."""
    placed = _placed_rows(splits)
    columns = rows.store.everywhere(*order.columns).columns
    parts = with_one_tick(
        [read_times(_cells(rows, column, placed), column.name, embargo=order.embargo) for column in columns]
    )
    found = [_TimeColumn(column, times) for column, times in zip(columns, parts, strict=True)]
    kind = common_kind(parts, " with ".join(order.columns))
    if kind == "number":
        refuse_mixed_units(parts, " with ".join(order.columns))
    tick = parts[0].tick
    embargo = gap_in_units(order.embargo, kind, tick) if order.embargo else 0

    number_type = np.result_type(*(times.values for _, times in found), embargo)
    latest = np.inf if number_type.kind == "f" else np.iinfo(number_type).max
    start = np.full(rows.size, latest, number_type)
    end = np.full(rows.size, -latest, number_type)
    has_start = np.zeros(rows.size, bool)
    has_end = np.zeros(rows.size, bool)
    for time_column in found:
        timed_rows, values = _row_times(rows, time_column, number_type)
        if time_column.column.name == order.columns[0]:
            np.minimum.at(start, timed_rows, values)
            has_start |= mark(timed_rows, rows.size)
        if time_column.column.name == order.columns[-1]:
            np.maximum.at(end, timed_rows, values)
            has_end |= mark(timed_rows, rows.size)
    known = has_start & has_end

    backwards = known & (end < start)
    if backwards.any():
        place = rows.place(int(backwards.argmax()))
        raise AuditError(f"{place}: this row ends before it starts", "Check --time and --time-end.")
    if order.embargo and embargo >= latest:
        raise AuditError(f"--embargo {order.embargo.text} reaches past the last time that can be counted")
    return Timing(
        start=start,
        end=end,
        known=known,
        embargo=embargo,
        purged=order.purged,
        within=within,
        show=partial(show_time, kind, tick=tick),
    )


def _placed_rows(splits: Sequence[Split]) -> Ints | None:
    """Give the rows that are on a side in some split, or None for every row."""
    partial_splits = [split.rows for split in splits if split.rows is not None]
    if not splits or len(partial_splits) < len(splits):
        return None
    return np.concatenate(partial_splits)


def _cells(rows: Rows, column: ColumnRef, placed: Ints | None) -> list[Column]:
    """Fetch a column, with nulls on the lines that no placed row leads to."""
    is_wanted = rows.reached(column.stack, placed)
    pieces = []
    start = 0
    for fetch in rows.store.pieces(column):
        cells = fetch()
        wanted = is_wanted[start : start + len(cells)]
        start += len(cells)
        if not wanted.all():
            cells = cells.take(nullable(np.where(wanted, np.arange(len(cells)), -1)))
        pieces.append(cells)
    return pieces


def _row_times(rows: Rows, found: _TimeColumn, number_type: np.dtype[Any]) -> tuple[Ints, NDArray[Any]]:
    """List the rows that have a time in this column, once for each line that gives one, and those times."""
    lines = rows.lines(found.column.stack)
    is_timed = gather(found.times.known, lines.target, False)
    if not is_timed.all():
        lines = lines.where(is_timed)
    return lines.sources(), gather(found.times.values.astype(number_type, copy=False), lines.target)
