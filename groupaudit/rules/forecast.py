"""Foresee whether `repair` or `split` would succeed on a split, and do it no harm. In doubt, the answer is no."""

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, heaviest, mark, tally
from groupaudit.model.blocks import find_blocks
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.names import ROLES
from groupaudit.model.split import Split
from groupaudit.model.ties import key_tie, output_lines, row_ties
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.spread import held_out_sides, train_sides
from groupaudit.rules.view import BlockCodes, SplitView

MOST_LOST_SHARE = 0.5
"""A repair guts a side if it takes more than this share of its rows."""


def folds_of_hold_out(data: Dataset) -> Split | None:
    """Give the folds, if the data is one hold-out and the folds of some of its sides."""
    if len(data.splits) != 2:
        return None
    hold_out, folds = data.splits
    if hold_out.is_folds or not folds.is_folds or folds.parent is not None or folds.rows is None:
        return None
    rows = np.concatenate([folds.rows, folds.excluded, folds.unassigned])
    is_within_hold_out = len(hold_out.placements_of(rows, data.rows)) == len(rows)
    if is_within_hold_out and len(rows) < len(hold_out.side):
        return folds
    return None


def drop_train_is_safe(view: SplitView, folds: Split | None) -> bool:
    """Tell whether `repair --strategy drop-train` would keep the test side whole, gut no other, and keep the claim."""
    split = view.split
    if not all(side.role for side in split.sides) or not held_out_sides(split).any():
        return False
    role_rank = np.array([ROLES.index(side.role) for side in split.sides])
    may_lose = np.where(role_rank == role_rank.max(), 0, MOST_LOST_SHARE * view.side_rows)
    dropped = _dropped_at_most(view, role_rank, may_lose)
    if dropped is None:
        return False
    if folds is not None and not _folds_survive(view, folds, dropped):
        return False
    return all(_key_survives(view, key, dropped) for key in view.data.keys)


def _dropped_at_most(view: SplitView, role_rank: Ints, may_lose: NDArray[np.float64]) -> Bools | None:
    """Mark every placement that `drop-train` might exclude. Give None once a side has lost more rows than it may."""
    side_count = len(view.split.sides)
    precedence = np.argsort(np.argsort(role_rank, kind="stable"))
    overlaps = [view.overlap(key.name) for key in view.data.apart_keys]
    overlaps += [repeated.overlap for repeated in view.repeated_ids]
    dropped = np.zeros(len(view.split.side), bool)
    for overlap in overlaps:
        if not overlap.codes:
            continue
        spread = overlap.spread
        outranked = _outranked(overlap, precedence)
        # Where a row has one code, the cells count its loss, and a large leak is settled without a look at the rows.
        if not spread.edges.fans_out() and (tally(outranked.b, side_count, outranked.weight) > may_lose).any():
            return None
        dropped |= spread.edges.touching(spread.edges_in(outranked))
    if not _has_a_line_per_row(view.data):  # a line of the manifest is excluded with all its rows
        lines = view.split.per_placement(output_lines(view.data))
        dropped = gather(mark(lines[dropped], int(lines.max()) + 1), lines, False)
    if (view.per_side(np.flatnonzero(dropped)) > may_lose).any():
        return None
    return dropped


def _outranked(overlap: Overlap, precedence: Ints) -> Cells:
    """Give the cells at fault whose code is also at fault on a side that takes precedence over theirs."""
    cells = overlap.cells
    highest = np.zeros(overlap.spread.size, precedence.dtype)
    np.maximum.at(highest, cells.a, precedence[cells.b])
    return cells.where(precedence[cells.b] < highest[cells.a])


def _has_a_line_per_row(data: Dataset) -> bool:
    """Tell whether each row has its own line in the manifest, as it has unless that lists groups or leaves a rest."""
    return int(data.lines(0).target.max()) + 1 == data.rows


def _folds_survive(view: SplitView, folds: Split, dropped: Bools) -> bool:
    """Tell whether every fold keeps a row, with a known identity for each key."""
    is_dropped = mark(view.split.rows_of(np.flatnonzero(dropped)), view.data.rows)
    kept = ~folds.per_placement(is_dropped)
    return all(_known_on_every_side(folds, folds.side, key, kept) for key in view.data.keys)


def _key_survives(view: SplitView, key: Key, dropped: Bools) -> bool:
    """Tell whether a key is still known on every side and, if it must be seen, still enrolled in train."""
    split = view.split
    if len(key.missing) and not _known_on_every_side(split, split.side, key, ~dropped):
        return False
    if key.claim != "seen":
        return True
    spread = view.spreads[key.name]
    is_train = train_sides(split)
    kept_for_training = gather(is_train, split.side) & ~dropped
    enrolled = mark(spread.edges.target[spread.edges.carry(kept_for_training)], spread.size)
    return not (spread.has(~is_train) & ~enrolled).any()


def _known_on_every_side(split: Split, side: Ints, key: Key, kept: Bools | bool = True) -> bool:
    """Tell whether every side has a kept placement with a known identity, if each placement is on its `side`."""
    return bool(mark(side[_is_known(split, key) & kept], len(split.sides)).all())


def _is_known(split: Split, key: Key) -> Bools:
    """Tell for each placement whether it has a real identity."""
    edges = key.identities.edges
    return split.per_placement(edges.touching((edges.target >= 0) & (edges.target != key.placeholder)))


def blocks_decide_alone(view: SplitView) -> bool:
    """Tell whether dealing out the split's blocks anew would be the whole story.

    It would not if some overlap is excused, if rows that are now left out came back, or if `--rest` added rows.
    """
    data = view.data
    if view.split.allowed or data.waivers or view.split.rows is not None:
        return False
    return bool(data.lines(0).target.min() >= 0)


def tied_blocks(view: SplitView) -> BlockCodes:
    """Find the blocks that the commands deal out. These also keep look-alikes, and rows with one id, together."""
    data = view.data
    has_lookalikes = any(key.lookalikes is not None for key in data.apart_keys)
    if has_lookalikes or view.repeated_ids or not _has_a_line_per_row(data):
        ties = [key_tie(key) for key in data.apart_keys] + row_ties(data)
        return BlockCodes(*find_blocks(ties, data.rows))
    return view.blocks


def split_is_possible(view: SplitView, blocks: BlockCodes) -> bool:
    """Tell whether every block fits on a side, and each side can have one with a known identity for every key."""
    if tally(blocks.codes, blocks.size).max() > view.side_rows.max():
        return False
    identified = np.ones(blocks.size, bool)
    for key in view.data.apart_keys:
        if len(key.missing):
            identified &= mark(blocks.codes[_is_known(view.split, key)], blocks.size)
    return int(np.count_nonzero(identified)) >= len(view.split.sides)


def move_is_safe(view: SplitView, blocks: BlockCodes) -> bool:
    """Tell whether few rows leak, and `repair --strategy move` would gut no side."""
    split = view.split
    keys = view.data.apart_keys
    if max(view.overlap(key.name).rows for key in keys) > MOST_LOST_SHARE * view.rows:
        return False
    side_count = len(split.sides)
    cells = crosstab(blocks.codes, blocks.size, split.side, side_count)
    home = heaviest(cells, blocks.size)
    lost_rows = tally(cells.b, side_count, cells.weight) - tally(home[cells.a], side_count, cells.weight)
    if (lost_rows > MOST_LOST_SHARE * view.side_rows).any():
        return False
    return all(_known_on_every_side(split, gather(home, blocks.codes), key) for key in keys if len(key.missing))
