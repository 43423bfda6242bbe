"""The least change that makes a split pass, under each strategy."""

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, heaviest, mark, tally
from groupaudit.errors import AuditError
from groupaudit.model.blocks import Tie, find_blocks
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import ROLES
from groupaudit.model.split import Split
from groupaudit.model.ties import key_tie, output_lines, row_ties
from groupaudit.wording import listed


def repair_split(data: Dataset, split: Split, strategy: str) -> Ints:
    """For each placement, its new side, or -1 to exclude it."""
    ties = [(edges.pick(split.rows), size) for edges, size in [*map(key_tie, data.apart_keys), *row_ties(data)]]
    if strategy == "move":
        blocks, count = find_blocks(ties, len(split.side))
        home = _homes(crosstab(blocks, count, split.side, len(split.sides)), count, len(split.sides))
        return np.where(blocks >= 0, gather(home, blocks), split.side)
    if unclear := [side.name for side in split.sides if side.role is None]:
        raise AuditError(
            f"--strategy {strategy} needs to know which sides are train, val and test",
            "Say so with --side, as in --side train=0,1,2 --side test=3, or use --strategy move.",
            quoted=f"no role for {listed(unclear)}",
        )
    order = sorted(range(len(split.sides)), key=lambda side: ROLES.index(split.sides[side].role or "train"))
    lines = split.per_placement(output_lines(data))
    kept = np.zeros(len(split.side), bool)
    for side in order[::-1] if strategy == "drop-train" else order:
        here = split.side == side
        lost = here & _shares_with(ties, kept)
        kept |= here & ~lost & ~gather(mark(lines[lost], int(lines.max()) + 1), lines, False)
    return np.where(kept, split.side, -1)


def _homes(cells: Cells, blocks: int, sides: int) -> Ints:
    """The side that has most of each block. A tie goes to the first, unless another would be left with nothing."""
    home = heaviest(cells, blocks)
    tied = cells.where(cells.weight == cells.weight[cells.b == home[cells.a]][cells.a])
    for side in np.flatnonzero(~mark(home, sides)):
        home[tied.a[(tied.b == side) & (tally(home, sides)[home[tied.a]] > 1)][:1]] = side
    return home


def _shares_with(ties: list[Tie], chosen: Bools) -> Bools:
    """The rows that have a value in common with a chosen one."""
    sharing = np.zeros(len(chosen), bool)
    for edges, size in ties:
        sharing |= edges.touching(gather(mark(edges.target[edges.carry(chosen)], size), edges.target, False))
    return sharing
