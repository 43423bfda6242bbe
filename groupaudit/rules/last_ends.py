"""For each row, the last end that it must start after. Every array here has one element for each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, order_by, run_starts
from groupaudit.model.names import ROLES

Times = NDArray[Any]
"""Integers or floats."""


def last_end_before(group: Ints, group_count: int, role_rank: Ints, end: Times) -> Times:
    """Find the last end in each row's group on a side with an earlier role."""
    slots = len(ROLES) + 1
    slot = group.astype(np.int64) * slots + role_rank
    # An end goes into the slot after its own, so that a running maximum gives each role the ends of those before it.
    last = np.full(group_count * slots, _before_all(end), end.dtype)
    np.maximum.at(last, slot + 1, end)
    running = np.maximum.accumulate(last.reshape(group_count, slots), axis=1)
    return gather(running.ravel(), slot)


def last_end_elsewhere(group: Ints, side: Ints, start: Times, end: Times) -> Times:
    """Find the last end among the rows of each row's group that start no later, and are on another side."""
    order = np.argsort(start)
    if group.any():
        order = order[order_by(group[order])]
    found = np.empty_like(end)
    found[order] = _last_end_elsewhere_in_order(group[order], side[order], start[order], end[order])
    return found


def _last_end_elsewhere_in_order(group: Ints, side: Ints, start: Times, end: Times) -> Times:
    """Do the work of `last_end_elsewhere` on rows that are ordered by group, then by start."""
    # Consecutive rows of one group and side form a run, and act as one. Most data has few runs.
    starts_group = run_starts(group)
    starts_run = starts_group | run_starts(side)
    first_rows = np.flatnonzero(starts_run)
    own_run = np.cumsum(starts_run) - 1

    # Rows that start at the same moment all see each other, so a row looks as far as the last run of its moment.
    starts_moment = starts_group | run_starts(start)
    last_run_of_moment = own_run[np.roll(starts_moment, -1)]
    last_seen_run = last_run_of_moment[np.cumsum(starts_moment) - 1]

    # Ends become ranks from 1. Each group's lie above those of the groups before it, so no maximum carries over.
    distinct_ends, end_rank = np.unique(np.maximum.reduceat(end, first_rows), return_inverse=True)
    end_rank += 1
    group_floor = group[first_rows].astype(np.int64) * (len(distinct_ends) + 1)

    # Two sides differ in some bit, so a running maximum for each value of each bit covers all the other sides.
    last_rank = np.zeros(len(side), np.int64)
    for bit in range(int(side.max(initial=0)).bit_length()):
        run_bit = (side[first_rows] >> bit) & 1
        ranks_with_other_bit = np.stack([np.where(run_bit != own_bit, end_rank, 0) for own_bit in (0, 1)])
        running = np.maximum.accumulate(group_floor + ranks_with_other_bit, axis=1) - group_floor
        np.maximum(last_rank, running[run_bit[own_run], last_seen_run], out=last_rank)

    end_by_rank: Times = np.concatenate([np.array([_before_all(end)], end.dtype), distinct_ends])
    return end_by_rank[last_rank]


def plus_embargo(ends: Times, embargo: int | float) -> Times:
    """Add the embargo to each end. An open end stays the latest time there is, and does not wrap round."""
    if ends.dtype.kind != "f":
        ends = np.minimum(ends, np.iinfo(ends.dtype).max - embargo)
    return ends + embargo


def _before_all(times: Times) -> int | float:
    """Give a time that is earlier than any of this type."""
    if times.dtype.kind == "f":
        return -np.inf
    return int(np.iinfo(times.dtype).min)
