"""What a report says whether or not anything is wrong: counts, the lookup baseline, and who is held out how often."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from groupaudit.arrays import NO_ROWS, Bools, Floats, Ints
from groupaudit.arrays.counting import (
    Cells,
    crosstab,
    gather,
    has_repeats,
    heaviest,
    indexes_of,
    run_starts,
    scatter,
    tally,
)
from groupaudit.model.column import CodedColumn, Label, all_texts
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import Blocks, HeldOut, KeyCounts, LabelCounts, Lookup, SideCounts, SplitCounts
from groupaudit.model.names import HELD_OUT
from groupaudit.model.split import Side, Split, placed_anywhere
from groupaudit.rules.overlap import Spread, count_codes
from groupaudit.rules.view import SplitView
from groupaudit.wording import shortened

_QUARTILES = (0.25, 0.5, 0.75)
_MOST_ZEROS = 100_000
"""Past this many sides times labels, a label that a side lacks is left out instead of listed with 0."""


def count_split(view: SplitView) -> SplitCounts:
    data = view.data
    split = view.split
    labels = list(map(partial(_count_label, view), data.counted_labels, view.labels, view.label_blocks))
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
            identity=identity,
        )
        for (name, role), rows, identity in zip(
            split.sides, view.side_rows.tolist(), lone_identities(view), strict=True
        )
    ]
    keys = []
    lookups: list[Lookup] = []
    for key in data.keys:
        cells = view.known_cells(key)
        identities = count_codes(cells)
        keys.append(KeyCounts(key.name, key.claim, identities, key.noun or f"distinct {shortened(key.name)} value"))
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
        people_key=data.people.name if data.people else None,
    )


def lone_identities(view: SplitView) -> list[str | None]:
    """If every fold of a split has one identity of some key, name it for each. People are tried first."""
    for key in sorted(view.data.apart_keys, key=lambda key: not key.is_person) if view.split.is_folds else ():
        cells = view.known_cells(key)
        if key.kind == "identity" and np.all(tally(cells.b, view.split.side_count) == 1):
            return list(map(key.show, cells.a[np.argsort(cells.b)]))
    return [None] * view.split.side_count


def _count_label(view: SplitView, label: Label, spread: Spread, blocks: Cells) -> LabelCounts:
    """Count the rows, the blocks and the people of each class on each side."""
    sides = spread.split.side_names
    classes = all_texts(spread.column).to_pylist()
    zeros = dict.fromkeys(classes, 0) if len(sides) * len(classes) <= _MOST_ZEROS else {}

    def by_side_and_class(cells: Cells) -> dict[str, dict[str, int]]:
        table = {side: zeros.copy() for side in sides}
        for code, side, count in np.transpose(cells).tolist():
            table[sides[side]][classes[code]] = count
        return table

    person = view.data.people
    people = {}
    if person:
        edges = view.spreads[person].edges.pick(spread.edges.source)
        class_and_side = spread.edges.target.astype(np.int32) * len(sides) + spread.side
        cells = crosstab(edges.carry(class_and_side), edges.target)
        people = by_side_and_class(crosstab(*np.divmod(cells.a[cells.b != person.placeholder], len(sides))))
    quartiles, are_of_people = ({}, False) if label.numbers is None else _quartiles(view, label.cells, label.numbers)
    return LabelCounts(
        name=label.name,
        kind=label.kind,
        classes=classes,
        labelled_rows=dict(zip(sides, _labelled_rows(spread).tolist(), strict=True)),
        rows=by_side_and_class(spread.cells),
        blocks=by_side_and_class(crosstab(*np.divmod(blocks.a, len(sides)))),
        people=people,
        quartiles=quartiles,
        quartiles_are_of_people=are_of_people,
    )


def _quartiles(view: SplitView, cells: CodedColumn, numbers: Floats) -> tuple[dict[str, list[float]], bool]:
    """Give a measurement's quartiles on each side, as NumPy would. Also tell whether each person counts just once."""
    ascending = np.argsort(numbers)
    ascending = ascending[np.isfinite(numbers[ascending])]
    rank_of_code = scatter(ascending, len(numbers), indexes_of(ascending))
    rank = gather(rank_of_code, view.split.per_placement(cells.edges.first()))
    table = crosstab(view.split.side, rank, view.weight)
    are_of_people = False
    if view.data.people:
        edges = view.spreads[view.data.people].edges
        values = crosstab(edges.target, edges.carry(rank))
        are_of_people = len(values.a) > 0 and not has_repeats(values.a)
        if are_of_people:
            person, side, _ = view.known_cells(view.data.people)
            table = crosstab(side, scatter(values.a, view.data.people.size, values.b)[person])
    count = tally(table.a, view.split.side_count, table.weight)
    sides = np.flatnonzero(count)
    places = (np.cumsum(count) - count)[sides, None] + np.outer(count[sides] - 1, _QUARTILES)
    below, above = (
        numbers[ascending[table.b[np.searchsorted(np.cumsum(table.weight), rounded(places), side="right")]]]
        for rounded in (np.floor, np.ceil)
    )
    quartiles = below + (above - below) * (places % 1)
    return {view.side_names[side]: own for side, own in zip(sides, quartiles.tolist(), strict=True)}, are_of_people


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
