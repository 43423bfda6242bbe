"""What a report says of a split whether or not anything is wrong: its counts, and the lookup baseline."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, heaviest, run_starts, tally
from groupaudit.arrays.edges import Edges
from groupaudit.model.findings import Blocks, KeyCounts, LabelCounts, Lookup, SideCounts, SplitCounts
from groupaudit.rules.labels import LabelSpread
from groupaudit.rules.spread import Spread, count_codes, held_out_sides, train_sides
from groupaudit.rules.view import SplitView

_MOST_ZEROS = 100_000
"""Past this many sides times labels, a label that a side lacks is left out instead of listed with 0."""


def count_split(view: SplitView) -> SplitCounts:
    data = view.data
    split = view.split
    known_cells = {key.name: view.known_cells(key) for key in data.keys}
    keys = [KeyCounts(key.name, key.claim, identities=count_codes(known_cells[key.name])) for key in data.keys]
    lookups: list[Lookup] = []
    for key in data.keys:
        lookups += lookup(view, key.name, view.spreads[key.name], train_sides(split), held_out_sides(split))
    labels = [_count_label(view, label) for label in view.labels]
    return SplitCounts(
        name=split.name,
        parent=None if split.parent is None else data.splits[split.parent].name,
        rows=view.rows,
        excluded_rows=data.count(split.excluded),
        unassigned_rows=data.count(split.unassigned),
        keys=keys,
        sides=_count_sides(view, keys, known_cells, labels),
        blocks=summarise_blocks(view.block_rows),
        lookup=lookups,
        labels=labels,
    )


def _count_sides(
    view: SplitView, keys: list[KeyCounts], known_cells: dict[str, Cells], labels: list[LabelCounts]
) -> list[SideCounts]:
    sides = view.split.sides
    side_rows = view.side_rows.tolist()
    groups = {name: tally(cells.b, len(sides)).tolist() for name, cells in known_cells.items()}
    missing = {key.name: view.per_side(view.among(key.missing)).tolist() for key in view.data.keys}
    return [
        SideCounts(
            name=side.name,
            role=side.role,
            rows=side_rows[position],
            row_share=side_rows[position] / view.rows,
            groups={key.name: groups[key.name][position] for key in keys},
            group_share={key.name: groups[key.name][position] / max(key.identities, 1) for key in keys},
            missing_rows={key.name: missing[key.name][position] for key in keys},
            labels=labels[0].rows[side.name] if labels else {},
            label_blocks=labels[0].blocks[side.name] if labels else {},
        )
        for position, side in enumerate(sides)
    ]


def _count_label(view: SplitView, label: LabelSpread) -> LabelCounts:
    sides = [side.name for side in view.split.sides]
    assert label.classes.values is not None
    classes = label.classes.values.to_pylist()
    side_and_class = view.label_blocks(label).a
    blocks = crosstab(side_and_class // len(classes), len(sides), side_and_class % len(classes), len(classes))
    return LabelCounts(
        name=label.label.name,
        kind=label.label.kind,
        classes=classes,
        labelled_rows=dict(zip(sides, label.labelled_rows().tolist(), strict=True)),
        rows=dict(zip(sides, _by_label_name(label.rows, len(sides), classes), strict=True)),
        blocks=dict(zip(sides, _by_label_name(blocks, len(sides), classes), strict=True)),
    )


def _by_label_name(cells: Cells, side_count: int, names: list[str]) -> list[dict[str, int]]:
    """Turn the cells of sides and labels into a dict for each side."""
    zeros: dict[str, int] = {}
    if side_count * len(names) <= _MOST_ZEROS:
        zeros = dict.fromkeys(names, 0)
    cell_names = [names[code] for code in cells.b.tolist()]
    counts = list(zip(cell_names, cells.weight.tolist(), strict=True))
    side_starts = np.searchsorted(cells.a, np.arange(side_count + 1)).tolist()
    return [zeros | dict(counts[start:stop]) for start, stop in pairwise(side_starts)]


def summarise_blocks(sizes: Ints) -> Blocks:
    """Count the blocks of 1, 2 to 3, 4 to 7, ... rows."""
    _, bit_lengths = np.frexp(sizes)
    histogram = [
        {"min_rows": 2**bits // 2, "max_rows": 2**bits - 1, "blocks": count}
        for bits, count in enumerate(np.bincount(bit_lengths).tolist())
        if count
    ]
    return Blocks(count=len(sizes), largest_rows=int(sizes.max(initial=0)), sizes=histogram)


def lookup(view: SplitView, name: str, spread: Spread, train: Bools, tested: Bools) -> Iterator[Lookup]:
    """Give the error, on each `tested` side, of predicting an identity's commonest label on the `train` sides."""
    label = view.data.label
    if label is None or not tested.any():
        return
    cells = view.labels[0].rows
    training_cells = cells.where(train[cells.a])
    training_rows = tally(training_cells.b, label.size, training_cells.weight)
    if not training_rows.any():
        return

    sides = view.split.sides
    majority = int(training_rows.argmax())
    other_cells = cells.where(cells.b != majority)
    labelled_rows = tally(cells.a, len(sides), cells.weight)
    majority_mistakes = tally(other_cells.a, len(sides), other_cells.weight)
    mistakes = majority_mistakes - _gain_from_memorising(view, spread, train, tested, majority)
    for position in np.flatnonzero(tested & (labelled_rows > 0)):
        yield Lookup(
            key=name,
            side=sides[position].name,
            error=float(mistakes[position] / labelled_rows[position]),
            majority_error=float(majority_mistakes[position] / labelled_rows[position]),
        )


def _gain_from_memorising(view: SplitView, spread: Spread, train: Bools, tested: Bools, majority: int) -> Ints:
    """Count, for each side, how many more rows their identity's commonest label gets right than `majority` does."""
    assert view.data.label is not None
    side_count = len(view.split.sides)
    classes = view.labels[0].edges.target
    # A stranger gets the majority label too, so only identities on both kinds of side can make a difference.
    familiar = spread.has(train) & spread.has(tested)
    if not familiar.any():
        return np.zeros(side_count, np.int64)
    is_relevant = spread.edges_to(familiar)
    edges = spread.edges if is_relevant.all() else spread.edges.where(is_relevant)

    side = edges.carry(view.split.side)
    truth = edges.carry(classes)
    weight = None if view.weight is None else edges.carry(view.weight)
    training_truth = np.where(gather(train, side), truth, -1)
    votes = crosstab(edges.target, spread.size, training_truth, view.data.label.size, weight)
    guesses = _guess_labels(edges.where(gather(tested, side) & (truth >= 0)), votes, spread.size)

    truth = guesses.carry(classes)
    gain = (guesses.target == truth).astype(np.int64) - (truth == majority)
    if view.weight is not None:
        gain *= guesses.carry(view.weight)
    return tally(guesses.carry(view.split.side), side_count, gain)


def _guess_labels(asked: Edges, votes: Cells, identity_count: int) -> Edges:
    """Lead each asked row to its identity's commonest label. Of several, it goes by the one with the most votes."""
    commonest = heaviest(votes, identity_count)
    if asked.fans_out():
        vote_count = tally(votes.a, identity_count, votes.weight)
        best_first = np.lexsort((commonest[asked.target], -vote_count[asked.target], asked.sources()))
        asked = asked._replace(target=asked.target[best_first]).where(run_starts(asked.sources()))
    return asked.recoded(commonest).known()
