"""The blocks of the scored rows, and the ones that score worst."""

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import distinct, gather, mark, tally
from groupaudit.metrics.metric import Floats, Grouping
from groupaudit.metrics.results import Part
from groupaudit.model.blocks import find_blocks
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset

_WORST_BLOCKS = 5
_MOST_NAMES_COMPARED = 1000


def blocks_of_rows(data: Dataset) -> Grouping:
    """Find the block of every row. Rows on any side link blocks, and rows with no identity are one block.

    Every key links them, whatever its claim: the sessions of one known user still succeed and fail together.
    """
    placed = _placed_rows(data)
    ties = [(key.identities.edges.pick(placed), key.identities.size) for key in data.keys]
    if placed is None:
        block, count = find_blocks(ties, data.rows)
    else:
        block = np.full(data.rows, -1, np.int32)
        block[placed], count = find_blocks(ties, len(placed))
    weight = None
    if data.weight is not None:
        weight = data.weight.astype(np.float64)
    return Grouping(block + 1, count + 1, weight)


def worst_blocks(data: Dataset, rows: Ints, blocks: Grouping, scores: Floats, *, higher_is_better: bool) -> list[Part]:
    """List the blocks with the worst scores. Among equals the larger comes first, whatever the order of the rows."""
    if not data.keys:
        return []
    known_keys = [key for key in data.keys if key.claim == "seen"]
    identities = (known_keys or data.keys)[0].identities
    sizes = blocks.sizes()
    merit = scores if higher_is_better else -scores
    ranked = int(np.count_nonzero(~np.isnan(merit)))  # a block that has no score sorts last
    if not ranked:
        return []
    last_place = min(_WORST_BLOCKS, ranked) - 1
    candidates = np.flatnonzero(merit <= np.partition(merit, last_place)[last_place])
    tie_breaker = _fingerprints(identities, rows, blocks)
    ranking = np.lexsort((tie_breaker[candidates], -sizes[candidates], merit[candidates]))
    return [
        Part(_name(identities, rows[blocks.group == block]), float(scores[block]), int(sizes[block]))
        for block in candidates[ranking[:_WORST_BLOCKS]]
    ]


def _placed_rows(data: Dataset) -> Ints | None:
    """List the rows that some split puts on a side. None stands for all of them."""
    placed = [split.rows for split in data.splits if split.rows is not None]
    if len(placed) < len(data.splits):
        return None
    return np.flatnonzero(mark(np.concatenate(placed), data.rows))


def _fingerprints(identities: CodedColumn, rows: Ints, blocks: Grouping) -> Ints:
    """Give each block a number that depends on its identities alone. Redacted blocks look alike, and need none."""
    if identities.values is None:
        return np.zeros(blocks.count, np.int64)
    return tally(blocks.group, blocks.count, gather(identities.hashes(), rows, 0).view(np.int64))


def _name(identities: CodedColumn, rows: Ints) -> str:
    codes = distinct(identities.edges.pick(rows).known().target)
    names = [identities.show(code) for code in codes[:_MOST_NAMES_COMPARED]]
    first = min(filter(None, names), default=None)
    if first is None:
        return "(not named)"
    if len(codes) == 1:
        return f"{identities.name} {first}"
    return f"{identities.name} {first} and {len(codes) - 1:,} more"
