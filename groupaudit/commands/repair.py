"""`repair`: mend a split, audit the result, and only then write it."""

from functools import partial

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import mark, tally
from groupaudit.arrays.edges import Edges
from groupaudit.build.layout import Layout
from groupaudit.commands.audit import check_ignorable
from groupaudit.commands.kept_folds import keep_folds
from groupaudit.commands.loading import as_shown, load
from groupaudit.commands.new_columns import side_cells, side_column
from groupaudit.commands.new_split import audit_new_splits, refuse_counts, refuse_failure, split_of_rows
from groupaudit.commands.rewriting import require_writable
from groupaudit.commands.saving import save_split
from groupaudit.errors import AuditError, ViolationError
from groupaudit.infer.columns.draft import draft_layout, nothing_to_check
from groupaudit.infer.rivals.keys import refuse_unsure_claim
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split
from groupaudit.output.outcome import Cost, Outcome
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.view import SplitView
from groupaudit.solve.repair import repair_split
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import STRATEGIES
from groupaudit.wording import listed


def repair(spec: AuditSpec, strategy: str, *, output: str | None, force: bool) -> Outcome:
    if strategy not in STRATEGIES:
        raise AuditError(f"--strategy is one of {', '.join(STRATEGIES)}")
    refuse_counts(spec, command="repair")
    check_ignorable(spec.policy.ignore)
    draft = draft_layout(spec)
    if not draft.keys and not spec.claim.time:
        raise nothing_to_check(draft.stacks)
    if output:
        require_writable(output, draft.paths, force)
    layout, data = load(draft)
    refuse_unsure_claim(layout, data)
    shown = as_shown(data, spec.policy)
    _require_one_whole_split(layout, shown)

    old = data.splits[0]
    new_side = repair_split(data, old, strategy, partial(_find_leaks, data))
    _refuse_emptied_sides(shown.splits[0], new_side, strategy)
    names = [side.name for side in old.sides]
    placed = old.placed_rows
    side = np.full(data.rows, -1, np.int32)
    side[placed] = new_side
    # Under --rest, a membership row that the manifest lists is in the data twice, and the split has only one of them.
    written = mark(np.concatenate([placed, old.excluded]), data.rows)

    folds = keep_folds(layout, data, new_side)
    column = side_column(spec, usual="split", has_folds=folds is not None)
    mended = split_of_rows(column, names, side)._replace(excluded=np.flatnonzero(written & (side < 0)))
    report = audit_new_splits(data, [mended] if folds is None else [mended, folds.split], spec)
    refuse_failure(report)

    outcome = Outcome(column, names, side, report)
    outcome.cost = _cost(shown, new_side)
    if output:
        columns = {column: side_cells(names, side)}
        if folds is not None and folds.new_cells is not None:
            columns[folds.column] = folds.new_cells
        fold_column = folds.column if folds else None
        save_split(output, outcome, layout, data, columns=columns, written=written, fold_column=fold_column)
    return outcome


def _require_one_whole_split(layout: Layout, shown: Dataset) -> None:
    first, *others = shown.splits
    if any(split.folds_of is None for split in others):
        raise AuditError(
            f"{layout.manifest.name} holds {len(shown.splits)} splits, and repair mends one",
            "Pass one, or make them again with `groupaudit split`.",
        )
    if len(first.unassigned):
        place = shown.place(int(first.unassigned[0]))
        raise AuditError(f"{place}: this row has no side", "Give it one, or add --side excluded=.")


def _find_leaks(data: Dataset, split: Split) -> Bools:
    """Mark the placements that share an identity, a look-alike or a row id against the claim."""
    view = SplitView(data, 0, split)
    overlaps = [repeated.overlap for repeated in view.repeated_ids]
    for key in data.apart_keys:
        overlaps.append(view.overlap(key.name))
        if key.lookalikes is not None:
            overlaps.append(Overlap(view.spreads[key.name].recoded(key.lookalikes), split.allowances(key.name)))
    leaks = np.zeros(len(split.side), bool)
    for overlap in overlaps:
        if overlap.codes:
            leaks |= overlap.spread.edges.touching(overlap.flagged)
    return leaks


def _refuse_emptied_sides(split: Split, new_side: Ints, strategy: str) -> None:
    emptied = [split.sides[side].name for side in np.flatnonzero(~mark(new_side, len(split.sides)))]
    if emptied:
        raise ViolationError(
            f"--strategy {strategy} would leave {listed(emptied)} with no rows. Try another strategy, narrow the claim "
            "with --key, or start again with `groupaudit split --max-exclude SHARE`."
        )


def _cost(data: Dataset, new_side: Ints) -> list[Cost]:
    old = data.splits[0]
    count = len(old.sides)
    has_moved = (new_side >= 0) & (new_side != old.side)
    before = tally(old.side, count)
    excluded = tally(old.side[new_side < 0], count)
    moved_out = tally(old.side[has_moved], count)
    moved_in = tally(new_side[has_moved], count)

    label_changes = _label_changes(data, new_side)
    return [
        Cost(
            side=side.name,
            before=int(before[position]),
            excluded=int(excluded[position]),
            moved_out=int(moved_out[position]),
            moved_in=int(moved_in[position]),
            label_change={name: changes[position] for name, changes in label_changes.items()},
        )
        for position, side in enumerate(old.sides)
    ]


def _label_changes(data: Dataset, new_side: Ints) -> dict[str, list[int]]:
    """Give the rows that each side gained of each class. With several labels, a class is named as in `sex: F`."""
    old = data.splits[0]
    changes: dict[str, list[int]] = {}
    for label in data.labels:
        if label.classes is None or label.classes.values is None:
            continue
        names = label.classes.values.to_pylist()
        if len(data.labels) > 1:
            names = [f"{label.name}: {name}" for name in names]
        classes = label.classes.edges.pick(old.rows)
        shape = (len(names), len(old.sides))
        gained = _rows_by_class(classes, new_side, shape) - _rows_by_class(classes, old.side, shape)
        changes.update(zip(names, gained.tolist(), strict=True))
    return changes


def _rows_by_class(classes: Edges, side: Ints, shape: tuple[int, int]) -> Ints:
    """Count placements in a table of classes by sides."""
    class_count, side_count = shape
    side = classes.carry(side)
    cell = np.where((side >= 0) & (classes.target >= 0), classes.target.astype(np.int64) * side_count + side, -1)
    return tally(cell, class_count * side_count).reshape(shape)
