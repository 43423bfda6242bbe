"""The least change that makes a split pass, under each strategy."""

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import crosstab, gather, heaviest, mark
from groupaudit.errors import AuditError, listed
from groupaudit.identity.blocks import Tie, find_blocks
from groupaudit.identity.ties import key_tie, row_ties
from groupaudit.model import Dataset, Split
from groupaudit.vocabulary import ROLES


def repair_split(data: Dataset, split: Split, strategy: str) -> Ints:
    """For each placement, its new side, or -1 to exclude it."""
    ties = [(edges.pick(split.rows), size) for edges, size in [*map(key_tie, data.apart), *row_ties(data)]]
    if strategy == "move":
        blocks, count = find_blocks(ties, len(split.side))
        home = heaviest(crosstab(blocks, count, split.side, len(split.sides)), count)
        return np.where(blocks >= 0, gather(home, blocks), split.side)
    if unclear := [side.name for side in split.sides if side.role is None]:
        raise AuditError(
            f"--strategy {strategy} needs to know which sides are train, val and test",
            "Say so with --side, as in --side train=0,1,2 --side test=3, or use --strategy move.",
            quoted=f"no role for {listed(unclear)}",
        )
    order = sorted(range(len(split.sides)), key=lambda side: ROLES.index(split.sides[side].role or "train"))
    lines = split.of(data.lines(0).target)
    kept = np.zeros(len(split.side), bool)
    for side in order[::-1] if strategy == "drop-train" else order:
        here = split.side == side
        lost = here & _shares_with(ties, kept)
        kept |= here & ~lost & ~gather(mark(lines[lost], int(lines.max()) + 1), lines, False)
    return np.where(kept, split.side, -1)


def _shares_with(ties: list[Tie], chosen: Bools) -> Bools:
    """The rows that have a value in common with a chosen one."""
    sharing = np.zeros(len(chosen), bool)
    for edges, size in ties:
        sharing |= edges.touching(gather(mark(edges.target[edges.carry(chosen)], size), edges.target, False))
    return sharing
