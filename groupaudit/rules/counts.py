"""What a report says of a split whether or not anything is wrong: its counts, and the lookup baseline."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, heaviest, mark, run_starts, tally
from groupaudit.model.findings import Blocks, KeyCounts, Lookup, SideCounts, SplitCounts
from groupaudit.rules.overlap import Spread
from groupaudit.rules.view import SplitView

_MOST_ZEROS = 100_000
"""Past this many sides times labels, a label that a side lacks is left out instead of listed with 0."""


def count_split(view: SplitView) -> SplitCounts:
    data, split, sides = view.data, view.split, len(view.split.sides)
    groups, missing, keys = {}, {}, []
    for key in data.keys:
        cells = view.spreads[key.name].cells
        cells = cells.where(cells.a != key.placeholder) if key.placeholder >= 0 else cells
        groups[key.name], missing[key.name] = (
            tally(cells.b, sides).tolist(),
            view.per_side(view.among(key.missing)).tolist(),
        )
        keys.append(KeyCounts(key.name, key.claim, int(np.count_nonzero(run_starts(cells.a)))))
    labels = label_blocks = [dict[str, int]()] * sides
    if data.label is not None and data.label.values is not None:
        names, (cell, _, _) = data.label.values.to_pylist(), view.label_blocks
        labels = _per_side(view.label_rows, sides, names)
        label_blocks = _per_side(crosstab(cell // len(names), sides, cell % len(names), len(names)), sides, names)
    train = np.array([side.role == "train" for side in split.sides])
    held_out = np.array([side.held_out for side in split.sides])
    return SplitCounts(
        name=split.name,
        parent=None if split.parent is None else data.splits[split.parent].name,
        rows=view.rows,
        excluded_rows=data.count(split.excluded),
        unassigned_rows=data.count(split.unassigned),
        keys=keys,
        sides=[
            SideCounts(
                name=side.name,
                role=side.role,
                rows=rows,
                row_share=rows / view.rows,
                groups={name: counts[number] for name, counts in groups.items()},
                group_share={key.name: groups[key.name][number] / max(key.identities, 1) for key in keys},
                missing_rows={name: counts[number] for name, counts in missing.items()},
                labels=labels[number],
                label_blocks=label_blocks[number],
            )
            for number, (side, rows) in enumerate(zip(split.sides, view.side_rows.tolist(), strict=True))
        ],
        blocks=summarise_blocks(view.block_rows),
        lookup=[each for key in data.keys for each in lookup(view, key.name, view.spreads[key.name], train, held_out)],
    )


def summarise_blocks(sizes: Ints) -> Blocks:
    bins = np.bincount(np.frexp(sizes)[1]).tolist()
    histogram = [
        {"min_rows": 2**n // 2, "max_rows": 2**n - 1, "blocks": count} for n, count in enumerate(bins) if count
    ]
    return Blocks(len(sizes), int(sizes.max(initial=0)), histogram)


def _per_side(cells: Cells, sides: int, names: list[str]) -> list[dict[str, int]]:
    zeros = dict.fromkeys(names if sides * len(names) <= _MOST_ZEROS else [], 0)
    counts = list(zip(map(names.__getitem__, cells.b.tolist()), cells.weight.tolist(), strict=True))
    ends = np.searchsorted(cells.a, np.arange(sides + 1)).tolist()
    return [zeros | dict(counts[start:stop]) for start, stop in pairwise(ends)]


def lookup(view: SplitView, name: str, spread: Spread, train: Bools, tested: Bools) -> Iterator[Lookup]:
    """The error, on each `tested` side, of predicting an identity's commonest label on the `train` sides."""
    if (label := view.data.label) is None or not tested.any():
        return
    cells, sides = view.label_rows, len(view.split.sides)
    trained = tally(cells.b[train[cells.a]], label.size, cells.weight[train[cells.a]])
    if not trained.any():
        return
    majority = int(trained.argmax())
    total = tally(cells.a, sides, cells.weight)
    wrong = total - tally(cells.a[cells.b == majority], sides, cells.weight[cells.b == majority])

    # Strangers get the majority label too, so only identities on both kinds of side can change the error.
    known = mark(spread.cells.a[train[spread.cells.b]], spread.size) & mark(
        spread.cells.a[tested[spread.cells.b]], spread.size
    )
    gained = np.zeros(sides, np.int64)
    if known.any():
        relevant = gather(known, spread.edges.target, False)
        edges = spread.edges if relevant.all() else spread.edges.where(relevant)
        side, truth = edges.carry(view.split.side), edges.carry(view.labels)
        weight = None if view.weight is None else edges.carry(view.weight)
        votes = crosstab(edges.target, spread.size, np.where(gather(train, side), truth, -1), label.size, weight)
        guess = heaviest(votes, spread.size)
        asked = edges.where(gather(tested, side) & (truth >= 0))
        if asked.fans_out():  # a row with several identities goes by the one with the most training rows
            trained_rows = tally(votes.a, spread.size, votes.weight)
            order = np.lexsort((guess[asked.target], -trained_rows[asked.target], asked.sources()))
            asked = asked._replace(target=asked.target[order]).where(run_starts(asked.sources()))
        asked = asked.recoded(guess).known()
        side, truth = asked.carry(view.split.side), asked.carry(view.labels)
        change = (asked.target == truth).astype(np.int64) - (truth == majority)
        gained = tally(side, sides, change if view.weight is None else change * asked.carry(view.weight))
    for number in np.flatnonzero(tested & (total > 0)):
        errors = (float(count / total[number]) for count in (wrong[number] - gained[number], wrong[number]))
        yield Lookup(name, view.split.sides[number].name, *errors)
