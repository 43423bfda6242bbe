"""Make the split that was asked for: draw whole blocks, exclude rows if that is allowed and needed, or refuse."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import gather, mark, scatter, tally
from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import MAX_SIDES
from groupaudit.solve.balance import assign_blocks, measure
from groupaudit.solve.problem import EPSILON, NO_SIDE, Balance, Floats, Problem
from groupaudit.solve.table import Blocks, count_labels, divided_by_pins, find_table_blocks, find_table_lines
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
    blocks = find_table_blocks(data, kept=None if among.all() else np.flatnonzero(among))
    if not request.names:
        return _leave_one_out(data, blocks)
    if pinned is not None and (pinned[among] != NO_SIDE).any():
        return _split_around_pins(data, blocks, request, pinned)
    if request.max_exclude:
        return _split_with_exclusion(data, blocks, request)
    _refuse_if_hopeless(blocks, request.shares)
    balance = _draw(_problem(blocks, request, count_labels(data, blocks)), blocks)
    return Made(request.names, gather(balance.sides, blocks.of_row), balance)


def _split_around_pins(data: Dataset, blocks: Blocks, request: Request, pinned: Ints) -> Made:
    """The sizes come as near as the pins let them. No row is excluded to bring them nearer."""
    blocks, block_pins = divided_by_pins(data, blocks, pinned)
    too_few = ViolationError(
        "--keep leaves too few new blocks to give each side some rows. Ask for fewer sides, or keep less."
    )
    empty_sides = np.count_nonzero(~mark(block_pins, len(request.names)))
    if np.count_nonzero(block_pins == NO_SIDE) < empty_sides:
        raise too_few
    problem = replace(_problem(blocks, request, count_labels(data, blocks)), pinned=block_pins)
    balance = _draw(problem, blocks)
    if not mark(balance.sides, len(request.names)).all():
        raise too_few
    return Made(request.names, gather(balance.sides, blocks.of_row), balance)


def _problem(blocks: Blocks, request: Request, labels: tuple[Ints, ...]) -> Problem:
    are_folds = request.column == "fold"
    return Problem(sizes=blocks.sizes, shares=request.shares, labels=labels, are_folds=are_folds, seed=request.seed)


def _draw(problem: Problem, blocks: Blocks) -> Balance:
    """A draw in which a side that got no identified block trades for the smallest that another side can spare."""
    balance = assign_blocks(problem)
    side_count = len(problem.shares)
    lacking = np.flatnonzero(~mark(balance.sides[blocks.identified], side_count))
    if not len(lacking):
        return balance
    rng = np.random.default_rng(problem.seed)
    sides = balance.sides.copy()
    for side in lacking:
        identified_counts = tally(sides[blocks.identified], side_count)
        spare = rng.permutation(np.flatnonzero(problem.free & blocks.identified & (identified_counts[sides] > 1)))
        own = np.flatnonzero(problem.free & (sides == side))
        if len(spare) and len(own):
            taken = spare[blocks.sizes[spare].argmin()]
            given = own[np.abs(blocks.sizes[own] - blocks.sizes[taken]).argmin()]
            sides[given] = sides[taken]
            sides[taken] = side
    return measure(problem, sides)


def _refuse_if_hopeless(blocks: Blocks, shares: Floats) -> None:
    identified_count = int(blocks.identified.sum())
    largest = blocks.sizes.max() / blocks.sizes.sum()
    if identified_count < len(shares):
        found = counted(identified_count, "block")
        cause = f"The rows form {found} of known identities, too few for {len(shares):,} sides"
    elif largest >= GIANT and 1 - largest < (1 - shares.max()) / 2:
        asked = percent(shares.max())
        cause = f"One block holds {percent(largest)} of the rows, and the largest side asked for is {asked}"
    else:
        return
    raise ViolationError(f"{cause}. {_CHOICES} `groupaudit blocks` shows what joins them.")


def _leave_one_out(data: Dataset, blocks: Blocks) -> Made:
    """A fold for each block, from the largest down. A block with no known identity is excluded.

    If the policy fails missing identities, such a block gets a fold too, so that the audit reports it.
    """
    used = np.flatnonzero(blocks.identified | (data.interpretation.missing_policy == "fail"))
    if len(used) < 2:
        raise ViolationError(f"The rows form {counted(len(used), 'block')}, so none can be left out. {_CHOICES}")
    if len(used) > MAX_SIDES:
        raise AuditError(
            f"Leave-one-out would make {len(used):,} folds, and the limit is {MAX_SIDES:,}", "Use --folds K."
        )
    largest_first = used[np.argsort(-blocks.sizes[used], kind="stable")]
    folds = scatter(largest_first, len(blocks.sizes), np.arange(len(used)))
    return Made([str(fold) for fold in range(len(used))], gather(folds, blocks.of_row), balance=None)


def _split_with_exclusion(data: Dataset, blocks: Blocks, request: Request) -> Made:
    """Sizes alone settle what is excluded. Labels then only choose among splits of the rows that are left."""
    by_size = _draw_within_tolerance(_problem(blocks, request, labels=()), blocks)
    if by_size is None:
        row_sides = _cut(data, request, among=blocks.of_row >= 0)
        blocks = find_table_blocks(data, kept=np.flatnonzero(row_sides >= 0))
        by_size = scatter(blocks.of_row, len(blocks.sizes), row_sides)
    problem = _problem(blocks, request, count_labels(data, blocks))
    sides = _draw_within_tolerance(problem, blocks)
    if sides is None:
        sides = by_size
    return Made(request.names, gather(sides, blocks.of_row), measure(problem, sides))


def _tolerance(shares: Floats) -> float:
    return min(TOLERANCE, float(shares.min()) / 2)


def _draw_within_tolerance(problem: Problem, blocks: Blocks) -> Ints | None:
    """The side of each block, or None if the sizes miss even when the draw gives them no slack."""
    side_count = len(problem.shares)
    if blocks.identified.sum() < side_count:
        return None
    tolerance = _tolerance(problem.shares)
    # The slack is a root mean square over the sides, and the tolerance holds for each of them.
    for slack in (tolerance / max(side_count - 1, 4) ** 0.5, 0):
        sides = _draw(replace(problem, size_slack=slack), blocks).sides
        shares = tally(sides, side_count, blocks.sizes) / blocks.sizes.sum()
        if np.abs(shares - problem.shares).max() <= tolerance + EPSILON:
            return sides
    return None


def _cut(data: Dataset, request: Request, among: Bools) -> Ints:
    """A side for each row, or NO_SIDE for the fewest that must go for the sizes to fit."""
    from groupaudit.solve.exclusion import cut_blocks

    lines = find_table_lines(data, among)
    line_sides = cut_blocks(
        rows=lines.identities.sources().astype(np.int64),
        identities=lines.identities.target.astype(np.int64),
        weights=lines.sizes,
        shares=request.shares,
        seed=request.seed,
        tolerance=_tolerance(request.shares),
    )
    if line_sides is None:
        raise ViolationError("No exclusion was found that gives these sizes. Collect more data, or narrow the claim.")
    excluded = lines.sizes[line_sides == NO_SIDE].sum() / data.rows
    if excluded > request.max_exclude + EPSILON:
        raise ViolationError(
            f"The best found excludes {excluded:.1%} of the rows, and --max-exclude allows {request.max_exclude:.1%}. "
            "Raise it, ask for other sizes, or narrow the claim."
        )
    return gather(_equal_sides_by_lot(request), gather(line_sides, lines.of_row))


def _equal_sides_by_lot(request: Request) -> Ints:
    """A new number for each side, which shuffles the sides of one share among themselves."""
    lots = np.random.default_rng(request.seed).random(len(request.shares))
    renamed = np.empty(len(lots), np.int64)
    renamed[np.argsort(request.shares, kind="stable")] = np.lexsort((lots, request.shares))
    return renamed
