"""Make the split that was asked for: draw whole blocks, exclude rows if that is allowed and needed, or refuse.

The solvers get their blocks, lines and identities numbered by content, so the order of the rows has no effect.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from groupaudit.arrays import Bools, Hashes, Ints
from groupaudit.arrays.counting import (
    code_count,
    crosstab,
    gather,
    indexes_of,
    mark,
    occurring,
    order_by,
    pack_pairs,
    run_starts,
    scatter,
    tally,
)
from groupaudit.arrays.hashing import mix
from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.blocks import all_edges, claim_ties, find_blocks, identified
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import MAX_SIDES
from groupaudit.solve.balance import assign_blocks, measure
from groupaudit.solve.problem import EPSILON, NO_SIDE, Balance, Problem
from groupaudit.spec.request import Request
from groupaudit.wording import counted, percent

TOLERANCE = 0.02
"""Under --max-exclude, a side's share may be this far from the one asked, or half the smallest share if less."""
GIANT = 0.9
"""A block with this share of the rows is refused, if it leaves the other sides under half of what was asked."""
MOST_LABEL_VALUES = 500
MOST_LABEL_CELLS = 20_000_000

_CHOICES = "Collect more data, narrow the claim with --key, or allow a disclosed exclusion with --max-exclude SHARE."


class Made(NamedTuple):
    """A new split."""

    names: list[str]
    side: Ints
    """For each row, a position in `names`, or -1 if the row is excluded."""
    balance: Balance | None = None
    """None for leave-one-out, which has nothing to balance."""


def make_split(data: Dataset, request: Request, among: Bools, pinned: Ints | None = None) -> Made:
    """Give a side to the rows `among`. The same seed gives the same split, whatever the order of the rows.

    `pinned` has the side on which each row must stay, or NO_SIDE.
    """
    if not among.any():
        raise ViolationError("--keep leaves no row for the sides that were asked for.")
    if len(request.names) == 1:
        return Made(request.names, np.where(among, 0, NO_SIDE))
    block = block_of_rows(data, among)
    if not request.names:
        return _leave_one_out(data, block)
    if pinned is None and any(key.claim == "seen" for key in data.keys):
        pinned = _enrolled(data, request, block)
    if pinned is not None and (pinned[among] != NO_SIDE).any():
        block, balance = _draw_around_pins(data, request, block, pinned)
    elif request.max_exclude:
        block, balance = _draw_with_exclusion(data, request, block)
    else:
        balance = _draw_unless_hopeless(_problem(data, request, block))
    return Made(request.names, gather(balance.sides, block), balance)


def _enrolled(data: Dataset, request: Request, block: Ints) -> Ints:
    """Pin to the first side, which is train, one block by lot for each identity that must be seen in training."""
    by_lot = default_rng(request.seed).permutation(code_count(block))
    is_pinned = np.zeros(len(by_lot), bool)
    for key in data.keys:
        if key.claim == "seen":
            cells = crosstab(key.edges.target, gather(by_lot, key.edges.carry(block)))
            is_pinned[cells.b[run_starts(cells.a)]] = True
    return np.where(gather(is_pinned[by_lot], block, False), 0, NO_SIDE)


def _problem(data: Dataset, request: Request, block: Ints) -> Problem:
    """State what was asked in terms of blocks, given the block of each row."""
    block_count = code_count(block)
    return Problem(
        sizes=tally(block, block_count),
        shares=request.shares,
        labels=tuple(_count_labels(data, block, block_count)),
        identified=identified(data.apart_keys, block, block_count),
        are_folds=request.column == "fold",
        seed=request.seed,
    )


def _draw_around_pins(data: Dataset, request: Request, block: Ints, pinned: Ints) -> tuple[Ints, Balance]:
    """Give the blocks, and sides whose sizes are as near as the pins let them be. No row is excluded for that."""
    # A block that the claim lets lie on two sides becomes two.
    rows = np.flatnonzero(block >= 0)
    _, pair_of_row = np.unique(pack_pairs(high=block[rows], low=pinned[rows] + 1), return_inverse=True)
    block = scatter(rows, data.rows, pair_of_row)

    problem = _problem(data, request, block)
    pins = scatter(block, len(problem.sizes), pinned)
    side_count = len(problem.shares)
    if len(pins) >= side_count:
        balance = assign_blocks(problem._replace(pinned=pins))
        if mark(balance.sides, side_count).all():
            return block, balance
    raise ViolationError(
        "--keep or --seen leaves too few free blocks to give each side some rows. Ask for fewer sides, or keep less."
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
    sizes = tally(block, code_count(block))
    used = np.flatnonzero(
        identified(data.apart_keys, block, len(sizes)) | (data.interpretation.missing_policy == "fail")
    )
    if len(used) < 2:
        raise ViolationError(f"The rows form {counted(len(used), 'block')}, so none can be left out. {_CHOICES}")
    if len(used) > MAX_SIDES:
        raise AuditError(
            f"Leave-one-out would make {len(used):,} folds, and the limit is {MAX_SIDES:,}", "Use --folds K."
        )
    return Made([str(fold) for fold in range(len(used))], _numbered_by(-sizes, block, used))


def _draw_with_exclusion(data: Dataset, request: Request, block: Ints) -> tuple[Ints, Balance]:
    """Give the blocks of the rows that are left, and their sides.

    Sizes alone settle what is excluded. Labels then only choose among splits of the rows that are left.
    """
    tolerance = min(TOLERANCE, request.shares.min() / 2)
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

    # A line of the table may stand for several rows, and is kept or excluded whole.
    hashes = _row_hashes(data, data.ids[:1])
    line = _numbered_by_content(np.where(among, data.lines(0).target, -1), hashes)
    edges, _ = all_edges(claim_ties(data))
    edges = edges.where(edges.carry(among))
    identities = _numbered_by_content(edges.target, edges.carry(hashes))

    weights = tally(line, code_count(line))
    line_sides = cut_blocks(edges.carry(line), identities, weights, request.shares, request.seed, tolerance)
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


def block_of_rows(data: Dataset, among: Bools) -> Ints:
    """Give the block of each of the rows `among`, and -1 for the others.

    A row with no identity is free to go anywhere, so it is a block of its own.
    """
    rows = np.flatnonzero(among)
    found, count = find_blocks(claim_ties(data), data.rows, None if among.all() else rows)
    loose = np.flatnonzero(found < 0)
    found[loose] = count + indexes_of(loose)

    # Rows with no identity can be told apart only by their ids and labels.
    hashes = _row_hashes(data, [*data.ids[:1], *data.label_classes] if len(loose) else [])
    return _numbered_by_content(scatter(rows, data.rows, found), hashes)


def _count_labels(data: Dataset, block: Ints, block_count: int) -> Iterator[Ints]:
    """Give a blocks x values matrix of row counts for each label column.

    Only as many of the commonest classes as there is room for get a column each. The last column is for the others,
    and for no class.
    """
    for classes in data.label_classes:
        room = np.clip(MOST_LABEL_CELLS // (block_count * len(data.label_classes)), 1, MOST_LABEL_VALUES)
        edges = classes.edges
        commonest = np.sort(order_by(-tally(edges.target, classes.size))[:room])
        other = len(commonest)
        column_of_class = np.full(classes.size, other)
        column_of_class[commonest] = np.arange(other)

        width = other + 1
        cells = edges.carry(block).astype(np.int64) * width + gather(column_of_class, edges.target, none=other)
        counts = tally(np.maximum(cells, -1), block_count * width).reshape(block_count, width)
        if edges.source is not None:
            counts[:, other] += tally(block[~mark(edges.source, edges.size)], block_count)
        yield counts


def _row_hashes(data: Dataset, further: Sequence[CodedColumn]) -> Hashes:
    """Hash each row's identities, and its values in some further columns. The hash stands in for its position."""
    identities = sorted(data.keys, key=lambda key: key.name)
    hashes = np.zeros(data.rows, np.uint64)
    for column in [*identities, *further]:
        hashes = mix(hashes + column.hashes())
    return hashes


def _numbered_by_content(codes: Ints, hashes: Hashes) -> Ints:
    """Number anew, from 0, the codes that occur: in the order of the sums of the hashes that stand beside each."""
    size = code_count(codes)
    return _numbered_by(tally(codes, size, hashes.view(np.int64)), codes, occurring(codes, size))


def _numbered_by(ranks: Ints, codes: Ints, used: Ints) -> Ints:
    """Number anew, from 0, the codes that are `used`, in the order of a rank for each code. The others become -1."""
    order = used[np.argsort(ranks[used], kind="stable")]
    return gather(scatter(order, len(ranks), indexes_of(order)), codes)
