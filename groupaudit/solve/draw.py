"""Make the split that was asked for: draw whole blocks, exclude rows if that is allowed and needed, or refuse."""

from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import gather, mark, scatter, tally
from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.blocks import identified
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import MAX_SIDES
from groupaudit.solve.balance import assign_blocks, measure
from groupaudit.solve.problem import EPSILON, NO_SIDE, Balance, Problem
from groupaudit.solve.table import block_of_rows, count_labels, divided_by_pins, lines_and_identities
from groupaudit.spec.request import Request
from groupaudit.wording import counted, percent

TOLERANCE = 0.02
"""Under --max-exclude, a side's share may be this far from the one asked, or half the smallest share if less."""
GIANT = 0.9
"""A block with this share of the rows is refused, if it leaves the other sides under half of what was asked."""

_CHOICES = "Collect more data, narrow the claim with --key, or allow a disclosed exclusion with --max-exclude SHARE."


class Made(NamedTuple):
    """A new split."""

    names: list[str]
    side: Ints
    """For each row, a position in `names`, or -1 if the row is excluded."""
    balance: Balance | None
    """None for leave-one-out, which has nothing to balance."""


def make_split(data: Dataset, request: Request, among: Bools, pinned: Ints | None = None) -> Made:
    """Give a side to the rows `among`. The same seed gives the same split, whatever the order of the rows.

    `pinned` has the side on which each row must stay, or NO_SIDE.
    """
    if not among.any():
        raise ViolationError("--keep leaves no row for the sides that were asked for.")
    if len(request.names) == 1:
        return Made(request.names, np.where(among, 0, NO_SIDE), balance=None)
    block = block_of_rows(data, among)
    if not request.names:
        return _leave_one_out(data, block)
    if pinned is not None and (pinned[among] != NO_SIDE).any():
        block = divided_by_pins(block, pinned)
        balance = _draw_around_pins(_problem(data, request, block), block, pinned)
    elif request.max_exclude:
        block, balance = _draw_with_exclusion(data, request, block)
    else:
        balance = _draw_unless_hopeless(_problem(data, request, block))
    return Made(request.names, gather(balance.sides, block), balance)


def _problem(data: Dataset, request: Request, block: Ints) -> Problem:
    """State what was asked in terms of blocks, given the block of each row."""
    block_count = int(block.max()) + 1
    return Problem(
        sizes=tally(block, block_count),
        shares=request.shares,
        labels=tuple(count_labels(data, block, block_count)),
        identified=identified(data.apart_keys, block, block_count),
        are_folds=request.column == "fold",
        seed=request.seed,
    )


def _draw_around_pins(problem: Problem, block: Ints, pinned: Ints) -> Balance:
    """Bring the sizes as near as the pins let them. No row is excluded to bring them nearer."""
    pins = scatter(block, len(problem.sizes), pinned)
    side_count = len(problem.shares)
    empty_sides = np.count_nonzero(~mark(pins, side_count))
    if np.count_nonzero(pins == NO_SIDE) >= empty_sides:
        balance = assign_blocks(problem._replace(pinned=pins))
        if mark(balance.sides, side_count).all():
            return balance
    raise ViolationError(
        "--keep leaves too few new blocks to give each side some rows. Ask for fewer sides, or keep less."
    )


def _draw_unless_hopeless(problem: Problem) -> Balance:
    largest = problem.sizes.max() / problem.sizes.sum()
    largest_asked = problem.shares.max()
    identified_count = int(np.sum(problem.identified))
    if identified_count < len(problem.shares):
        found = counted(identified_count, "block")
        cause = f"The rows form {found} of known identities, too few for {len(problem.shares):,} sides"
    elif largest >= GIANT and 1 - largest < (1 - largest_asked) / 2:
        asked = percent(largest_asked)
        cause = f"One block holds {percent(largest)} of the rows, and the largest side asked for is {asked}"
    else:
        return assign_blocks(problem)
    raise ViolationError(f"{cause}. {_CHOICES} `groupaudit blocks` shows what joins them.")


def _leave_one_out(data: Dataset, block: Ints) -> Made:
    """Make a fold of each block, from the largest down. A block with no known identity is excluded.

    If the policy fails missing identities, such a block gets a fold too, so that the audit reports it.
    """
    sizes = tally(block, int(block.max()) + 1)
    used = np.flatnonzero(
        identified(data.apart_keys, block, len(sizes)) | (data.interpretation.missing_policy == "fail")
    )
    if len(used) < 2:
        raise ViolationError(f"The rows form {counted(len(used), 'block')}, so none can be left out. {_CHOICES}")
    if len(used) > MAX_SIDES:
        raise AuditError(
            f"Leave-one-out would make {len(used):,} folds, and the limit is {MAX_SIDES:,}", "Use --folds K."
        )
    largest_first = used[np.argsort(-sizes[used], kind="stable")]
    folds = scatter(largest_first, len(sizes), np.arange(len(used)))
    return Made([str(fold) for fold in range(len(used))], gather(folds, block), balance=None)


def _draw_with_exclusion(data: Dataset, request: Request, block: Ints) -> tuple[Ints, Balance]:
    """Give the blocks of the rows that are left, and their sides.

    Sizes alone settle what is excluded. Labels then only choose among splits of the rows that are left.
    """
    tolerance = min(TOLERANCE, float(request.shares.min()) / 2)
    problem = _problem(data, request, block)
    by_size = _draw_within(tolerance, problem._replace(labels=()))
    if by_size is None:
        row_sides = _cut(data, request, block >= 0, tolerance)
        block = block_of_rows(data, row_sides >= 0)
        problem = _problem(data, request, block)
        by_size = scatter(block, len(problem.sizes), row_sides)
    sides = _draw_within(tolerance, problem)
    return block, measure(problem, by_size if sides is None else sides)


def _draw_within(tolerance: float, problem: Problem) -> Ints | None:
    """Give the side of each block, or None if the sizes miss even when the draw gives them no slack."""
    side_count = len(problem.shares)
    if np.sum(problem.identified) < side_count:
        return None
    # The slack is a root mean square over the sides, and the tolerance holds for each of them.
    for slack in (tolerance / max(side_count - 1, 4) ** 0.5, 0):
        sides = assign_blocks(problem._replace(size_slack=slack)).sides
        shares = tally(sides, side_count, problem.sizes) / problem.sizes.sum()
        if np.abs(shares - problem.shares).max() <= tolerance + EPSILON:
            return sides
    return None


def _cut(data: Dataset, request: Request, among: Bools, tolerance: float) -> Ints:
    """Give a side to each row, or NO_SIDE to the fewest that must go for the sizes to fit."""
    from groupaudit.solve.exclusion import cut_blocks

    line, edges = lines_and_identities(data, among)
    weights = tally(line, int(line.max()) + 1)
    line_sides = cut_blocks(edges.carry(line), edges.target, weights, request.shares, request.seed, tolerance)
    if line_sides is None:
        raise ViolationError("No exclusion was found that gives these sizes. Collect more data, or narrow the claim.")
    excluded = weights[line_sides == NO_SIDE].sum() / data.rows
    if excluded > request.max_exclude + EPSILON:
        raise ViolationError(
            f"The best found excludes {excluded:.1%} of the rows, and --max-exclude allows {request.max_exclude:.1%}. "
            "Raise it, ask for other sizes, or narrow the claim."
        )

    # The sides of one share are shuffled among themselves.
    lots = default_rng(request.seed).random(len(request.shares))
    shuffled = scatter(np.argsort(request.shares, kind="stable"), len(lots), np.lexsort((lots, request.shares)))
    return gather(shuffled, gather(line_sides, line))
