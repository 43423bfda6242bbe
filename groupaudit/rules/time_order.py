"""The rule that later sides start after earlier ones end."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, order_by
from groupaudit.arrays.edges import Edges
from groupaudit.model.findings import Finding
from groupaudit.model.names import ROLES
from groupaudit.rules.view import EXAMPLES, SplitView
from groupaudit.rules.wording import have, rows_on_sides

Times = NDArray[Any]


def time_order(view: SplitView) -> Iterator[Finding]:
    if (timing := view.data.timing) is None:
        return
    split, size = view.split, len(view.split.side)
    known = split.per_placement(timing.known)
    edges, groups = Edges.one_each(np.zeros(size, np.int8)), 1
    if timing.within is not None:
        edges, groups = view.spreads[timing.within].edges, view.spreads[timing.within].size
    if not known.all():
        edges = edges.where(edges.carry(known))
    start, end, side = (
        edges.carry(each) for each in (split.per_placement(timing.start), split.per_placement(timing.end), split.side)
    )
    if timing.purged:
        clear = _last_end_elsewhere(edges.target, side, start, end)
    else:
        rank = gather(np.array([ROLES.index(each.role or "train") for each in split.sides], np.int8), side)
        clear = _last_end_before(edges.target, groups, rank, end)
    limit = clear + timing.embargo
    if timing.embargo and limit.dtype.kind == "f":  # 0.7 + 0.1 falls just short of 0.8
        limit += 4 * np.spacing(np.maximum(np.abs(start), timing.embargo))
    too_soon = start <= limit
    early, untimed = np.flatnonzero(edges.touching(too_soon)), np.flatnonzero(~known)
    if not len(early) + len(untimed):
        return

    parts, gap = [], " plus the embargo" if timing.embargo else ""
    if len(early):
        earlier = "a row of another side" if timing.purged else "the earlier sides"
        verb = "does" if view.count(early) == 1 else "do"
        parts.append(f"{rows_on_sides(view, early)} {verb} not start after the end of {earlier}{gap}")
    if len(untimed):
        parts.append(f"{rows_on_sides(view, untimed)} {have(view.count(untimed))} no time")
    examples = [
        view.example(
            int(edge if edges.source is None else edges.source[edge]),
            next(
                (key.identities.show(edges.target[edge]) for key in view.data.keys if key.name == timing.within), None
            ),
            f"starts {timing.show(start[edge].item())}, not after {timing.show(clear[edge].item() + timing.embargo)}",
        )
        for edge in np.flatnonzero(too_soon)[:EXAMPLES]
    ]
    examples += [view.example(each, note="no time") for each in untimed[:EXAMPLES]]
    fix = "cut the split at one point in time, and put the rows inside the gap on the side `excluded`"
    yield Finding(
        "time-order",
        "error",
        "; ".join(parts),
        fix,
        rows=view.count(early) + view.count(untimed),
        examples=tuple(examples),
    )


def _never(like: Times) -> Any:
    return -np.inf if like.dtype.kind == "f" else np.iinfo(like.dtype).min


def _last_end_before(group: Ints, groups: int, rank: Ints, end: Times) -> Times:
    """For each row, the last end in its group on a side with an earlier role."""
    cell = group.astype(np.int64) * 4 + rank
    last = np.full(4 * groups, _never(end), end.dtype)
    np.maximum.at(last, cell + 1, end)
    return gather(np.maximum.accumulate(last.reshape(groups, 4), axis=1).ravel(), cell)


def _last_end_elsewhere(group: Ints, side: Ints, start: Times, end: Times) -> Times:
    """For each row, the last end among rows of its group that start no later and are on another side."""
    order = np.argsort(start)
    if group.any():
        order = order[order_by(group[order])]
    group, side, start, end = group[order], side[order], start[order], end[order]
    # Consecutive rows of one side act as one, unless they tie with another side: this leaves few in most data.
    fresh = np.r_[True, (group[1:] != group[:-1]) | (side[1:] != side[:-1])][: len(side)]
    firsts = np.flatnonzero(fresh)
    ends, rank = np.unique(np.maximum.reduceat(end, firsts), return_inverse=True)
    base = group[firsts].astype(np.int64) * (len(ends) + 1)
    run = np.cumsum(fresh) - 1
    moment_ends = np.r_[(group[1:] != group[:-1]) | (start[1:] != start[:-1]), True][: len(side)]
    reach = run[np.flatnonzero(moment_ends)][np.cumsum(moment_ends) - moment_ends]
    # Two sides differ in some bit, so a running maximum for each value of each bit covers all the others.
    best = np.zeros(len(side), np.int64)
    for bit in range(int(side.max(initial=0)).bit_length()):
        ones = (side[firsts] >> bit) & 1
        running = np.stack([np.maximum.accumulate(base + (rank + 1) * (ones != value)) - base for value in (0, 1)])
        np.maximum(best, running[ones[run], reach], out=best)
    found = np.empty_like(end)
    found[order] = np.concatenate([np.array([_never(end)], end.dtype), ends])[best]
    return found
