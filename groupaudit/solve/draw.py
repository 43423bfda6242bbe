"""Give whole blocks to sides. Blocks and rows are ordered by their content, so the order of the file has no effect."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Hashes, Ints
from groupaudit.arrays.counting import gather, mark, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import mix
from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.blocks import Tie, find_blocks
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import MAX_SIDES
from groupaudit.model.ties import all_edges, in_canonical_order, key_tie, row_hashes, row_ties
from groupaudit.solve.balance import Balance, assign_blocks, measure
from groupaudit.solve.exact import EPSILON, Floats
from groupaudit.spec.request import Request
from groupaudit.wording import counted, percent

TOLERANCE = 0.02
GIANT = 0.9
"""A block with this share of the rows is refused, if it leaves the other sides under half of what was asked."""
_MOST_LABELS, _MOST_CELLS = 500, 20_000_000
_CHOICES = "Collect more data, narrow the claim with --key, or allow a disclosed exclusion with --max-exclude SHARE."


class Made(NamedTuple):
    names: list[str]
    side: Ints
    """For each row, or -1 if it is excluded."""
    balance: Balance | None


class _Blocks(NamedTuple):
    codes: Ints
    """For each row, or -1 if it is excluded. A row with no identity is free to go anywhere, so it is a block."""
    sizes: Ints
    identified: Bools
    """The blocks with a known identity for every key. Each side needs one, or nothing about it could be checked."""


def make_split(data: Dataset, request: Request) -> Made:
    ties = [*map(key_tie, data.apart_keys), *row_ties(data)]
    hashes = row_hashes(data, ids=False)
    blocks = _find(data, ties, hashes)
    if not request.names:
        return _leave_one_out(data, blocks)

    shares, tolerance = request.shares, min(TOLERANCE, float(request.shares.min()) / 2)
    if not request.max_exclude:
        _refuse_giant(blocks, shares)
        balance = _assign(_label_counts(data, blocks), blocks, request)
        return Made(request.names, gather(balance.sides, blocks.codes), balance)

    # What to exclude is settled by sizes alone. Labels then only choose among splits of the rows that are left.
    side = None
    if blocks.identified.sum() >= len(shares):
        side = gather(_assign(blocks.sizes[:, None], blocks, request).sides, blocks.codes)
    if side is None or not _fits(side, shares, tolerance):
        side = _cut(data, ties, request, tolerance)
        blocks = _find(data, ties, hashes, np.flatnonzero(side >= 0))
    counts = _label_counts(data, blocks)
    balance = _assign(counts, blocks, request)
    if not _fits(gather(balance.sides, blocks.codes), shares, tolerance):
        by_size = np.zeros(len(counts), np.int64)
        by_size[blocks.codes[side >= 0]] = side[side >= 0]
        balance = Balance(by_size, measure(counts, by_size, shares), balance.floor, balance.bound, optimal=False)
    return Made(request.names, gather(balance.sides, blocks.codes), balance)


def _find(data: Dataset, ties: list[Tie], hashes: Hashes, kept: Ints | None = None) -> _Blocks:
    rows = np.arange(data.rows) if kept is None else kept
    found, identified = find_blocks([(edges.pick(kept), size) for edges, size in ties], len(rows))
    if len(free := np.flatnonzero(found < 0)):
        found[free] = np.arange(identified, identified + len(free))
        hashes = mix(row_hashes(data, ids=True) + (data.label.hashes() if data.label else np.uint64(0)))
    count = identified + len(free)
    codes = np.full(data.rows, -1, np.int32)
    codes[rows] = gather(in_canonical_order(found, count, hashes[rows]), found)
    known = []
    for key in data.apart_keys:
        edges = key.identities.edges
        known.append(mark(codes[edges.touching((edges.target >= 0) & (edges.target != key.placeholder))], count))
    return _Blocks(codes, tally(codes, count), np.logical_and.reduce(known))


def _assign(counts: Ints, blocks: _Blocks, request: Request) -> Balance:
    """A side that the search left with no identified block trades for the smallest that can be spared."""
    balance, count = assign_blocks(counts, request.shares, request.seed), len(request.shares)
    sides = balance.sides.copy()
    for side in np.flatnonzero(~mark(sides[blocks.identified], count)):
        spare = np.flatnonzero(blocks.identified & (tally(sides[blocks.identified], count)[sides] > 1))
        if len(spare):
            taken, own = spare[blocks.sizes[spare].argmin()], np.flatnonzero(sides == side)
            sides[own[np.abs(blocks.sizes[own] - blocks.sizes[taken]).argmin()]], sides[taken] = sides[taken], side
            balance = Balance(
                sides, measure(counts, sides, request.shares), balance.floor, balance.bound, optimal=False
            )
    return balance


def _leave_one_out(data: Dataset, blocks: _Blocks) -> Made:
    """Folds are numbered by size, then content. Blocks of no one are excluded, if the policy lets them pass at all."""
    used = np.flatnonzero(blocks.identified | (data.interpretation.missing_policy == "fail"))
    if len(used) < 2:
        raise ViolationError(f"The rows form {counted(len(used), 'block')}, so none can be left out. {_CHOICES}")
    if len(used) > MAX_SIDES:
        raise AuditError(
            f"Leave-one-out would make {len(used):,} folds, and the limit is {MAX_SIDES:,}", "Use --folds K."
        )
    fold = np.full(len(blocks.sizes), -1, np.int32)
    fold[used[np.argsort(-blocks.sizes[used], kind="stable")]] = np.arange(len(used))
    return Made(list(map(str, range(len(used)))), gather(fold, blocks.codes), None)


def _refuse_giant(blocks: _Blocks, shares: Floats) -> None:
    largest = blocks.sizes.max() / blocks.sizes.sum()
    if (count := int(blocks.identified.sum())) < len(shares):
        cause = f"The rows form {counted(count, 'block')} of known identities, too few for {len(shares):,} sides"
    elif largest >= GIANT and 1 - largest < (1 - shares.max()) / 2:
        cause = (
            f"One block holds {percent(largest)} of the rows, and the largest side asked for is {percent(shares.max())}"
        )
    else:
        return
    raise ViolationError(f"{cause}. {_CHOICES} `groupaudit blocks` shows what joins them.")


def _fits(side: Ints, shares: Floats, tolerance: float) -> bool:
    sizes = tally(side, len(shares))
    return bool(np.abs(sizes / sizes.sum() - shares).max() <= tolerance + EPSILON)


def _label_counts(data: Dataset, blocks: _Blocks) -> Ints:
    """Blocks by labels. Rows with no label, and the rarest labels past what the search can hold, count as one."""
    if data.label is None:
        return blocks.sizes[:, None]
    room = max(1, min(_MOST_LABELS, _MOST_CELLS // len(blocks.sizes)))
    commonest = np.sort(np.argsort(-tally(data.label.edges.target, data.label.size), kind="stable")[:room])
    column = np.full(data.label.size, len(commonest))
    column[commonest] = np.arange(len(commonest))
    width = len(commonest) + 1
    cells = blocks.codes.astype(np.int64) * width + gather(column, data.label.edges.target, width - 1)
    return tally(np.maximum(cells, -1), len(blocks.sizes) * width).reshape(-1, width)


def _cut(data: Dataset, ties: list[Tie], request: Request, tolerance: float) -> Ints:
    from groupaudit.solve.exclusion import cut_blocks

    edges, size = all_edges(ties)
    hashes, lines = row_hashes(data, ids=True), data.lines(0).target
    # The unit is a line of the table, which may stand for several rows.
    count = int(lines.max()) + 1
    unit = gather(in_canonical_order(lines, count, hashes), lines)
    used = np.flatnonzero(mark(edges.target, size))
    numbers = np.zeros(size, np.int32)
    numbers[used] = np.argsort(np.argsort(in_canonical_order(edges.target, size, edges.carry(hashes))[used]))
    links = Edges.union([Edges(count, numbers[edges.target], edges.carry(unit))]).known()
    side = cut_blocks(
        links.sources().astype(np.int64),
        links.target.astype(np.int64),
        tally(unit, count),
        request.shares,
        request.seed,
        tolerance,
    )
    if side is None:
        raise ViolationError("No exclusion was found that gives these sizes. Collect more data, or narrow the claim.")
    if (share := np.count_nonzero(side[unit] < 0) / data.rows) > request.max_exclude + EPSILON:
        raise ViolationError(
            f"The best found excludes {share:.1%} of the rows, and --max-exclude allows {request.max_exclude:.1%}. "
            "Raise it, ask for other sizes, or narrow the claim."
        )
    return gather(side, unit)
