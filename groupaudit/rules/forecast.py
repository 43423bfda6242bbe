"""Foresee whether `repair` or `split` would succeed on a split, and do it no harm. In doubt, the answer is no."""

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import crosstab, gather, heaviest, mark, tally
from groupaudit.model.blocks import find_blocks
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.names import ROLES
from groupaudit.model.split import Split
from groupaudit.model.ties import claim_ties, identified, output_lines, whole_lines
from groupaudit.rules.spread import held_out_sides, train_sides
from groupaudit.rules.view import BlockCodes, SplitView

MOST_LOST_SHARE = 0.5
"""A repair guts a side if it takes more than this share of its rows."""


def folds_of_hold_out(data: Dataset) -> Split | None:
    """Give the folds, if the data is one hold-out and the folds of some of its sides."""
    if len(data.splits) != 2:
        return None
    hold_out, folds = data.splits
    if hold_out.is_folds or not folds.is_folds or folds.folds_of is None:
        return None
    return folds if folds.covered_rows < len(hold_out.side) else None


def drop_train_is_safe(view: SplitView, folds: Split | None) -> bool:
    """Tell whether `repair --strategy drop-train` would keep the test side whole, gut no other, and keep the claim."""
    data = view.data
    split = view.split
    if not all(side.role for side in split.sides) or not held_out_sides(split).any():
        return False
    role_rank = np.array([ROLES.index(side.role) for side in split.sides])
    precedence = np.argsort(np.argsort(role_rank, kind="stable"))
    may_lose = np.where(role_rank == role_rank.max(), 0, MOST_LOST_SHARE * view.side_rows)

    # At most, each code is dropped from all the sides on which it is at fault, but for the one that takes precedence.
    overlaps = [view.overlap(key.name) for key in data.apart_keys]
    overlaps += [repeated.overlap for repeated in view.repeated_ids]
    dropped = np.zeros(len(split.side), bool)
    for overlap in overlaps:
        if overlap.codes:
            spread = overlap.spread
            winner = heaviest(overlap.cells._replace(weight=precedence[overlap.cells.b]), spread.size)
            dropped |= spread.edges.touching(overlap.flagged & (spread.side != gather(winner, spread.edges.target)))
    if not _has_a_line_per_row(data):
        dropped = whole_lines(split.per_placement(output_lines(data)), dropped)
    lost = np.flatnonzero(dropped)
    if (view.per_side(lost) > may_lose).any():
        return False

    is_kept = ~mark(split.rows_of(lost), data.rows)
    for mended in filter(None, [split, folds]):
        new_side = np.where(mended.per_placement(is_kept), mended.side, -1)
        if not identified(data.keys, new_side, len(mended.sides), among=mended.rows).all():
            return False
    return all(_stays_enrolled(view, key, dropped) for key in data.keys if key.claim == "seen")


def _stays_enrolled(view: SplitView, key: Key, dropped: Bools) -> bool:
    """Tell whether every identity that is tested keeps a row in train."""
    spread = view.spreads[key.name]
    is_train = train_sides(view.split)
    enrolled = mark(spread.edges.target[is_train[spread.side] & ~spread.edges.carry(dropped)], spread.size)
    return bool(enrolled[spread.has(~is_train)].all())


def _has_a_line_per_row(data: Dataset) -> bool:
    """Tell whether each row has its own line in the manifest, as it has unless that lists groups or leaves a rest."""
    return int(data.lines(0).target.max()) + 1 == data.rows


def blocks_decide_alone(view: SplitView) -> bool:
    """Tell whether dealing out the split's blocks anew would be the whole story.

    It would not if some overlap is excused, if rows that are now left out came back, or if `--rest` added rows.
    """
    if view.split.allowed or view.data.waivers or view.split.rows is not None:
        return False
    return bool(view.data.lines(0).target.min() >= 0)


def tied_blocks(view: SplitView) -> BlockCodes:
    """Find the blocks that the commands deal out. These also keep look-alikes, and rows with one id, together."""
    data = view.data
    has_lookalikes = any(key.lookalikes is not None for key in data.apart_keys)
    if has_lookalikes or view.repeated_ids or not _has_a_line_per_row(data):
        codes, count = find_blocks(claim_ties(data), data.rows)
        return BlockCodes(codes, tally(codes, count))
    return view.blocks


def split_is_possible(view: SplitView, blocks: BlockCodes) -> bool:
    """Tell whether every block fits on a side, and each side can have one with a known identity for every key."""
    if blocks.rows.max() > view.side_rows.max():
        return False
    return bool(identified(view.data.keys, blocks.codes, len(blocks.rows)).sum() >= len(view.side_rows))


def move_is_safe(view: SplitView, blocks: BlockCodes) -> bool:
    """Tell whether few rows leak, and `repair --strategy move` would gut no side."""
    keys = view.data.keys
    if max(np.count_nonzero(view.overlap(key.name).placements) for key in keys) > MOST_LOST_SHARE * view.rows:
        return False
    side_count = len(view.side_rows)
    cells = crosstab(blocks.codes, len(blocks.rows), view.split.side, side_count)
    home = heaviest(cells, len(blocks.rows))
    lost_rows = tally(cells.b, side_count, cells.weight) - tally(home, side_count, blocks.rows)
    if (lost_rows > MOST_LOST_SHARE * view.side_rows).any():
        return False
    return bool(identified(keys, gather(home, blocks.codes), side_count).all())
