"""A row has no time, or does not start after the earlier sides end."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import gather, run_starts
from groupaudit.arrays.edges import Edges
from groupaudit.model.dataset import Timing
from groupaudit.model.findings import Example, Offenders
from groupaudit.model.names import ROLES
from groupaudit.rules.describing import rows_on_sides
from groupaudit.rules.last_ends import Times, last_end_before, last_end_elsewhere, plus_embargo
from groupaudit.rules.rows import FEW, example, offending_edges
from groupaudit.rules.rule import Fault, Phrases, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import have

_ROUNDING_STEPS = 4
"""A sum of floats is taken to be off by up to this many of its smallest steps."""


class _Early(NamedTuple):
    """The rows that start too soon. Each has an edge to every group that it is too soon in."""

    edges: Edges
    start: Times
    must_follow: Times
    """For each edge, the last end that its row should have come after, plus the embargo."""


def find(view: SplitView) -> Fault | None:
    timing = view.data.timing
    assert timing is not None
    is_timed = view.split.per_placement(timing.known)
    untimed = np.flatnonzero(~is_timed)
    early = _find_early(view, timing, is_timed)
    sources = early.edges.sources()
    early_placements = sources[run_starts(sources)]
    if not len(early_placements) and not len(untimed):
        return None
    return Fault(
        message=_message(view, timing, early_placements, untimed),
        advice="cut the split at one point in time, and put the rows inside the gap on the side `excluded`",
        rows=view.count(early_placements) + view.count(untimed),
        examples=_examples(view, timing, early, untimed),
        offenders=lambda: _offenders(view, timing, early, untimed),
    )


def _find_early(view: SplitView, timing: Timing, is_timed: Bools) -> _Early:
    """Judge each group on its own. The groups are the identities of `--time-within`, or else all rows are one."""
    split = view.split
    if timing.within is None:
        edges = Edges.one_each(np.zeros(len(split.side), np.int8))
        group_count = 1
    else:
        edges = view.spreads[timing.within].edges
        group_count = view.spreads[timing.within].size
    if not is_timed.all():
        edges = edges.where(edges.carry(is_timed))

    start = edges.carry(split.per_placement(timing.start))
    end = edges.carry(split.per_placement(timing.end))
    side = edges.carry(split.side)
    if timing.purged:
        last_end = last_end_elsewhere(edges.target, side, start, end)
    else:
        role_rank = np.array([ROLES.index(side.role or "train") for side in split.sides], np.int8)
        last_end = last_end_before(edges.target, group_count, gather(role_rank, side), end)

    must_follow = plus_embargo(last_end, timing.embargo)
    limit = must_follow
    if timing.embargo and limit.dtype.kind == "f":  # 0.7 + 0.1 falls just short of 0.8
        limit = must_follow + _ROUNDING_STEPS * np.spacing(np.maximum(np.abs(start), timing.embargo))
    too_soon = start <= limit
    return _Early(edges.where(too_soon), start[too_soon], must_follow[too_soon])


def _message(view: SplitView, timing: Timing, early: Ints, untimed: Ints) -> str:
    parts = []
    if len(early):
        verb = "does" if view.count(early) == 1 else "do"
        limit = "a row of another side" if timing.purged else "the earlier sides"
        if timing.embargo:
            limit += " plus the embargo"
        parts.append(f"{rows_on_sides(view, early)} {verb} not start after the end of {limit}")
    if len(untimed):
        parts.append(f"{rows_on_sides(view, untimed)} {have(view.count(untimed))} no time")
    return "; ".join(parts)


def _examples(view: SplitView, timing: Timing, early: _Early, untimed: Ints) -> tuple[Example, ...]:
    groups = next((key.identities for key in view.data.keys if key.name == timing.within), None)
    examples = []
    for edge, placement in enumerate(early.edges.sources()[:FEW]):
        identity = None if groups is None else groups.show(early.edges.target[edge])
        start = timing.show(early.start[edge].item())
        limit = timing.show(early.must_follow[edge].item())
        examples.append(example(view, placement, identity, note=f"starts {start}, not after {limit}"))
    examples += [example(view, placement, note="no time") for placement in untimed[:FEW]]
    return tuple(examples)


def _offenders(view: SplitView, timing: Timing, early: _Early, untimed: Ints) -> Offenders:
    placements = np.concatenate([early.edges.sources(), untimed])
    identities = np.full(len(placements), -1, np.int32)
    if timing.within is not None:
        identities[: len(early.edges.target)] = early.edges.target
    order = np.argsort(placements, kind="stable")
    edges = Edges(early.edges.size, target=identities[order], source=placements[order])
    return offending_edges(view, edges, timing.within)


def claims_time_order(view: SplitView) -> bool:
    return view.data.timing is not None


RULE = SplitRule(
    name="time-order",
    severities=("error",),
    applies=claims_time_order,
    also_against_outer=True,
    phrases=Phrases(subject="time", holds="in order", broken="out of order"),
    find=find,
)
