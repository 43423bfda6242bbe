"""What a report says whether or not anything is wrong: counts, the lookup baseline, and who is held out how often."""

from collections.abc import Iterator

import numpy as np

from groupaudit.arrays import NO_ROWS, Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, gather, heaviest, run_starts, tally
from groupaudit.model.column import CodedColumn, Label, all_texts
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import Blocks, HeldOut, KeyCounts, LabelCounts, Lookup, SideCounts, SplitCounts
from groupaudit.model.names import HELD_OUT
from groupaudit.model.split import Side, Split, placed_anywhere
from groupaudit.rules.overlap import Spread, count_codes
from groupaudit.rules.view import SplitView

_MOST_ZEROS = 100_000
"""Past this many sides times labels, a label that a side lacks is left out instead of listed with 0."""


def count_split(view: SplitView) -> SplitCounts:
    data = view.data
    split = view.split
    labels = list(map(_count_label, data.counted_labels, view.labels, view.label_blocks))
    sides = [
        SideCounts(
            name=name,
            role=role,
            rows=rows,
            row_share=rows / view.rows,
            groups={},
            group_share={},
            missing_rows={},
            labels=labels[0].rows[name] if labels else {},
            label_blocks=labels[0].blocks[name] if labels else {},
        )
        for (name, role), rows in zip(split.sides, view.side_rows.tolist(), strict=True)
    ]
    keys = []
    lookups: list[Lookup] = []
    for key in data.keys:
        cells = view.known_cells(key)
        identities = count_codes(cells)
        keys.append(KeyCounts(key.name, key.claim, identities))
        lookups += lookup(view, key, split.with_role("train"), split.with_role(*HELD_OUT))
        missing = view.per_side(view.among(key.missing)).tolist()
        for side, groups, missing_rows in zip(sides, tally(cells.b, len(sides)).tolist(), missing, strict=True):
            side.groups[key.name] = groups
            side.group_share[key.name] = groups / max(identities, 1)
            side.missing_rows[key.name] = missing_rows
    return SplitCounts(
        name=split.name,
        parent=None if split.parent is None else data.splits[split.parent].name,
        rows=view.rows,
        excluded_rows=data.count(split.excluded),
        unassigned_rows=data.count(split.unassigned),
        keys=keys,
        sides=sides,
        blocks=summarise_blocks(view.blocks.rows),
        lookup=lookups,
        labels=labels,
    )


def _count_label(label: Label, spread: Spread, blocks: Cells) -> LabelCounts:
    """Count the rows and the blocks of each class on each side."""
    sides = spread.split.side_names
    classes = all_texts(spread.column).to_pylist()
    zeros = dict.fromkeys(classes, 0) if len(sides) * len(classes) <= _MOST_ZEROS else {}

    def by_side_and_class(cells: Cells) -> dict[str, dict[str, int]]:
        table = {side: zeros.copy() for side in sides}
        for code, side, count in np.transpose(cells).tolist():
            table[sides[side]][classes[code]] = count
        return table

    return LabelCounts(
        name=label.name,
        kind=label.kind,
        classes=classes,
        labelled_rows=dict(zip(sides, _labelled_rows(spread).tolist(), strict=True)),
        rows=by_side_and_class(spread.cells),
        blocks=by_side_and_class(crosstab(*np.divmod(blocks.a, len(sides)))),
    )


def _labelled_rows(label: Spread) -> Ints:
    """Count, for each side, the rows that have any class."""
    split = label.split
    if label.edges.fans_out():
        return tally(np.where(label.edges.first() >= 0, split.side, -1), split.side_count, label.weight)
    return tally(label.cells.b, split.side_count, label.cells.weight)


def summarise_blocks(sizes: Ints) -> Blocks:
    """Count the blocks of 1, 2 to 3, 4 to 7, ... rows."""
    _, bit_lengths = np.frexp(sizes)
    histogram = [
        {"min_rows": 2**bits // 2, "max_rows": 2**bits - 1, "blocks": count}
        for bits, count in enumerate(np.bincount(bit_lengths).tolist())
        if count
    ]
    return Blocks(count=len(sizes), largest_rows=int(sizes.max(initial=0)), sizes=histogram)


def lookup(view: SplitView, key: Key, train: Bools, tested: Bools) -> Iterator[Lookup]:
    """Give the error, on each `tested` side, of predicting an identity's commonest label on the `train` sides."""
    if view.data.label is None or not tested.any():
        return
    label = view.labels[0]
    classes, sides, rows = label.cells
    training_rows = tally(classes, label.size, rows * train[sides])
    if not training_rows.any():
        return
    majority = training_rows.argmax()
    labelled_rows = _labelled_rows(label)
    majority_mistakes = tally(sides, len(train), rows * (classes != majority))
    mistakes = majority_mistakes

    # A stranger gets the majority label too, so only identities on both kinds of side can make a difference.
    spread = view.spreads[key]
    familiar = spread.has(train) & spread.has(tested)
    if familiar.any():
        truth = view.split.per_placement(view.data.label.edges.target)
        placements, guesses = _guess_labels(view, spread.where(spread.edges_to(familiar)), truth, train, tested)
        truth = truth[placements]
        mistakes = mistakes + view.per_side(placements[truth == majority]) - view.per_side(placements[truth == guesses])
    for side in np.flatnonzero(tested & (labelled_rows > 0)):
        yield Lookup(
            key=key.name,
            side=view.side_names[side],
            error=float(mistakes[side] / labelled_rows[side]),
            majority_error=float(majority_mistakes[side] / labelled_rows[side]),
        )


def _guess_labels(view: SplitView, key: CodedColumn, truth: Ints, train: Bools, tested: Bools) -> tuple[Ints, Ints]:
    """List the tested placements whose identity has a label in training, and give each the commonest of those.

    A row with several identities goes by the one with the most votes.
    """
    edges = key.edges
    side = edges.carry(view.split.side)
    weight = None if view.weight is None else edges.carry(view.weight)
    training_truth = np.where(gather(train, side), edges.carry(truth), -1)
    votes = crosstab(edges.target, training_truth, weight)
    commonest = heaviest(votes, key.size)

    asked = edges.where(gather(tested, side))
    if asked.fans_out():
        vote_count = tally(votes.a, key.size, votes.weight)
        best_first = np.lexsort((commonest[asked.target], -vote_count[asked.target], asked.sources()))
        asked = asked._replace(target=asked.target[best_first]).where(run_starts(asked.sources()))
    guesses = asked.recoded(commonest).known()
    return guesses.sources(), guesses.target


def count_held_out(data: Dataset) -> list[HeldOut]:
    """Count how often the identities of each key are held out, if several splits hold rows out.

    A side that is the same in all of them is a fixed test set, and is held out once.
    """
    splits = [split for split in data.splits if split.parent is None and split.with_role(*HELD_OUT).any()]
    if len(splits) < 2:
        return []
    fixed = {side for side in splits[0].sides if side.held_out and _is_fixed(data, splits, side)}
    times = {key: np.zeros(key.size, np.int32) for key in data.apart_keys}
    for split in splits:
        held_out = {side for side in split.sides if side.held_out}
        rows = _rows_on(split, held_out if split is splits[0] else held_out - fixed)
        for key in data.apart_keys:
            times[key] += _real_identities(data, key, rows) > 0

    counts = []
    placed_rows = np.flatnonzero(placed_anywhere(splits, data.rows))
    for key in data.apart_keys:
        is_present = _real_identities(data, key, placed_rows) > 0
        never, once, more_often = np.bincount(times[key][is_present].clip(max=2), minlength=3).tolist()
        counts.append(HeldOut(key.name, never, once, more_often))
    return counts


def _is_fixed(data: Dataset, splits: list[Split], side: Side) -> bool:
    """Tell whether a side has the same rows in every split, and as many of each identity."""

    def contents(split: Split) -> Ints:
        rows = _rows_on(split, {side})
        parts = [_real_identities(data, key, rows) for key in data.apart_keys]
        if data.ids:
            row_ids = data.ids[0].edges.target[rows]
            parts.append(np.sort(row_ids[row_ids >= 0]))
        elif split.covered_rows == data.rows:
            parts.append(rows)  # with no id, rows can be told apart only in a split over all of them
        return np.concatenate([NO_ROWS, *parts])

    first = contents(splits[0])
    return all(np.array_equal(contents(split), first) for split in splits[1:])


def _rows_on(split: Split, sides: set[Side]) -> Ints:
    return split.rows_of(np.flatnonzero(gather(np.array([side in sides for side in split.sides]), split.side)))


def _real_identities(data: Dataset, key: Key, rows: Ints) -> Ints:
    """Count how many of these rows each identity has. The one that stands for the missing gets none."""
    edges = key.edges.pick(rows)
    real = np.where(edges.target == key.placeholder, -1, edges.target)
    return tally(real, key.size, None if data.weight is None else edges.carry(data.weight[rows]))
