"""A row has no time, or does not start after the earlier sides end."""

from dataclasses import replace

import numpy as np

from groupaudit.arrays import Array, Ints
from groupaudit.arrays.counting import code_count, gather, order_by, ranks_among, run_starts
from groupaudit.arrays.edges import Edges
from groupaudit.model.dataset import Timing
from groupaudit.model.findings import Offenders
from groupaudit.model.names import ROLES
from groupaudit.model.split import Split
from groupaudit.rules.faults import FEW, example, offending_edges, offending_placements, rows_fault, rows_on_sides
from groupaudit.rules.overlap import placements_in
from groupaudit.rules.rule import Fault, Faults, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import have


@SplitRule(
    "time-order",
    applies=lambda view: view.data.timing,
    also_against_outer=True,
    subject="time",
    holds="in order",
    broken="out of order",
)
def find(view: SplitView) -> Faults:
    timing = view.data.timing
    assert timing is not None
    yield from _find_early_rows(view, timing)
    advice = "fill in their times, or put them on the side `excluded`"
    yield from rows_fault(view, np.flatnonzero(~timing.known), have, "no time", advice)


def _find_early_rows(view: SplitView, timing: Timing) -> Faults:
    """Judge each group on its own. The groups are the identities of `--time-within`, or else all rows are one."""
    is_timed = view.split.per_placement(timing.known)
    within = view.data.key_named(timing.within)
    edges = view.spreads[within].edges if within else Edges.one_each(np.zeros(len(is_timed), np.int8))
    if not is_timed.all():
        edges = edges.where(edges.carry(is_timed))

    start = edges.carry(view.split.per_placement(timing.start))
    last_end = _last_ends(view.split, timing, edges, start)
    too_soon = timing.is_too_soon(start, last_end)
    if not too_soon.any():
        return

    early = edges.where(too_soon)  # a row has an edge to every group that it is too soon in
    placements = placements_in(early)
    rows = view.count(placements)
    verb = "does" if rows == 1 else "do"
    other = "a row of another side" if timing.purged else "the earlier sides"
    if timing.embargo:
        other += " plus the embargo"
    must_follow = timing.after_embargo(last_end)
    examples = []
    for edge in np.flatnonzero(too_soon)[:FEW]:
        note = f"starts {timing.show(start[edge].item())}, not after {timing.show(must_follow[edge].item())}"
        group = within.show(edges.target[edge]) if within else None
        examples.append(example(view, edges.sources()[edge], group, note))

    def offenders() -> Offenders:
        return offending_edges(view, replace(within, edges=early)) if within else offending_placements(view, placements)

    yield Fault(
        f"{rows_on_sides(view, placements)} {verb} not start after the end of {other}",
        "cut the split in time with `groupaudit split`, which puts the rows inside the gap on the side `excluded`",
        rows=rows,
        examples=tuple(examples),
        offenders=offenders,
    )


def _last_ends(split: Split, timing: Timing, edges: Edges, start: Array) -> Array:
    """For each edge from a placement to its group, find the last end in that group which it must start after."""
    group = edges.target
    end = edges.carry(split.per_placement(timing.end))
    side = edges.carry(split.side)
    found = np.empty_like(end)
    if timing.purged:
        order = np.argsort(start)
        if group.any():
            order = order[order_by(group[order])]
        found[order] = _last_end_elsewhere(group[order], side[order], start[order], end[order])
        return found

    # Each role must start after all the roles before it have ended.
    role_rank = np.array([ROLES.index(side.role or "train") for side in split.sides], np.int8)
    rank_of_edge = gather(role_rank, side)
    last_of_group = np.full(code_count(group), _before_all(end), end.dtype)
    for rank in range(len(ROLES)):
        here = np.flatnonzero(rank_of_edge == rank)
        found[here] = last_of_group[group[here]]
        np.maximum.at(last_of_group, group[here], end[here])
    return found


def _last_end_elsewhere(group: Ints, side: Ints, start: Array, end: Array) -> Array:
    """Find the last end among the rows of each row's group that start no later, and are on another side.

    The rows are ordered by group, then by start.
    """
    # Consecutive rows of one group and side form a run, and act as one. Most data has few runs.
    starts_group = run_starts(group)
    starts_run = starts_group | run_starts(side)
    first_rows = np.flatnonzero(starts_run)
    own_run = ranks_among(starts_run)

    # Rows that start at the same moment all see each other, so a row looks as far as the last run of its moment.
    starts_moment = starts_group | run_starts(start)
    last_run_of_moment = own_run[np.roll(starts_moment, -1)]
    last_seen_run = last_run_of_moment[ranks_among(starts_moment)]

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

    return gather(distinct_ends, last_rank - 1, none=_before_all(end))


def _before_all(times: Array) -> int | float:
    """Give a time that is earlier than any of this type."""
    if times.dtype.kind == "f":
        return -np.inf
    return int(np.iinfo(times.dtype).min)
