"""The least change that makes a split pass, under each strategy."""

from collections.abc import Callable, Sequence

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import crosstab, gather, heaviest, mark, recurs, scatter
from groupaudit.errors import AuditError
from groupaudit.model.blocks import claim_ties, find_blocks, output_lines, whole_lines
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import ROLES
from groupaudit.model.split import Split
from groupaudit.wording import listed

FindLeaks = Callable[[Split], Bools]
"""Tells for each placement of a split whether it shares something with a side that it must not."""


def repair_split(data: Dataset, split: Split, strategy: str, find_leaks: FindLeaks) -> Ints:
    """Give each placement its new side, or -1 to exclude it."""
    if strategy == "move":
        return _move(data, split, find_leaks)
    unclear = [side.name for side in split.sides if side.role is None]
    if unclear:
        raise AuditError(
            f"--strategy {strategy} needs to know which sides are train, val and test",
            "Say so with --side, as in --side train=0,1,2 --side test=3, or use --strategy move.",
            quoted=f"no role for {listed(unclear)}",
        )
    order = [position for role in ROLES for position, side in enumerate(split.sides) if side.role == role]
    if strategy == "drop-train":
        order.reverse()

    return admit_in_turn(data, split, order, find_leaks)


def admit_in_turn(data: Dataset, split: Split, order: Sequence[int], find_leaks: FindLeaks) -> Ints:
    """Admit one side at a time, less the rows that leak against those admitted so far. The first keeps all its rows."""
    lines = split.per_placement(output_lines(data))
    is_kept = split.side == order[0]
    for side in order[1:]:
        is_here = split.side == side
        is_kept |= is_here
        while True:
            trial = np.flatnonzero(is_kept)
            leaking = trial[find_leaks(split._replace(rows=split.rows_of(trial), side=split.side[trial]))]
            is_dropped = is_here & whole_lines(lines, is_here & mark(leaking, len(lines)))
            is_kept &= ~is_dropped
            if not (data.neighbours and is_dropped.any()):  # A row's nearest neighbours may have hidden others.
                break
    return np.where(is_kept, split.side, -1)


def carry_folds(data: Dataset, split: Split, new_side: Ints, fold: Ints) -> Ints:
    """Give each placement that moved the fold of the block that it joined. `fold` is -1 where there is none."""
    has_moved = (new_side >= 0) & (new_side != split.side)
    if not has_moved.any():
        return fold
    blocks, count = find_blocks(claim_ties(data), data.rows, split.rows)
    has_stayed = (new_side == split.side) & (fold >= 0)
    fold_of_block = scatter(blocks[has_stayed], count, fold[has_stayed])
    return np.where(has_moved, gather(fold_of_block, blocks), fold)


def _move(data: Dataset, split: Split, find_leaks: FindLeaks) -> Ints:
    """Send each block that leaks to the side that has most of its rows.

    A tie goes to the first side, unless another would be left with nothing.
    """
    blocks, count = find_blocks(claim_ties(data), data.rows, split.rows)
    cells = crosstab(blocks, split.side)
    home = heaviest(cells, count)
    rows_at_home = cells.weight[cells.b == home[cells.a]]
    tied = cells.where(cells.weight == rows_at_home[cells.a])
    for side in np.flatnonzero(~mark(home, split.side_count)):
        can_be_spared = recurs(home)[tied.a]
        home[tied.a[(tied.b == side) & can_be_spared][:1]] = side
    must_move = gather(mark(blocks[find_leaks(split)], count), blocks, False)
    return np.where(must_move, gather(home, blocks), split.side)
