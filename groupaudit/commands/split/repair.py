"""`repair`: mend a split, audit the result, and only then write it."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, mark, scatter, tally
from groupaudit.commands.audit import audit
from groupaudit.commands.baseline import with_baseline
from groupaudit.commands.leaks import find_leaks
from groupaudit.commands.loading import as_shown, load
from groupaudit.commands.rewriting import require_writable
from groupaudit.commands.split.new_split import (
    approve,
    refuse_unfit_options,
    save_split,
    side_cells,
    side_column,
    split_of_rows,
)
from groupaudit.errors import AuditError, ViolationError
from groupaudit.explain import class_names
from groupaudit.infer.columns.draft import draft_layout, nothing_to_check
from groupaudit.infer.rivals.keys import refuse_unsure_claim
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split
from groupaudit.output.results.outcome import Cost, Outcome
from groupaudit.solve.repair import carry_folds, repair_split
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import STRATEGIES
from groupaudit.wording import listed


def repair(spec: AuditSpec, strategy: str) -> Outcome:
    """Mend the one split of the inputs. The folds within a hold-out are kept if they still hold."""
    if strategy not in STRATEGIES:
        raise AuditError(f"--strategy is one of {', '.join(STRATEGIES)}")
    refuse_unfit_options(spec)
    draft = draft_layout(spec)
    if not draft.keys and not spec.needs_no_key:
        raise nothing_to_check(draft.stacks)
    require_writable(spec, draft.paths)
    layout, data = load(draft)
    refuse_unsure_claim(layout, data)
    if spec.baseline:
        data = with_baseline(data, spec.baseline, spec)
    shown = as_shown(data, spec)
    old, *others = data.splits
    if any(split.folds_of is None for split in others):
        raise AuditError(
            f"{layout.manifest.name} holds {len(data.splits)} splits, and repair mends one",
            "Pass one, or make them again with `groupaudit split`.",
        )
    if len(old.unassigned):
        place = shown.place(int(old.unassigned[0]))
        raise AuditError(f"{place}: this row has no side", "Give it one, or add --side excluded=.")

    new_side = repair_split(data, old, strategy, partial(find_leaks, data, 0))
    cost = _cost(shown, new_side)
    emptied = [side.side for side in compress(cost, ~mark(new_side, len(cost)))]
    if emptied:
        raise ViolationError(
            f"--strategy {strategy} would leave {listed(emptied)} with no rows. Try another strategy, narrow the claim "
            "with --key, or start again with `groupaudit split --max-exclude SHARE`."
        )

    folds = None
    fold_column = layout.sides.fold
    new_folds = {}
    if others and fold_column:
        before = old.per_placement(others[0].side_of_rows(data.rows))
        after = carry_folds(data, old, new_side, before)
        is_folded = gather(mark(old.side[before >= 0], old.side_count), new_side, False)
        folds = _folds_that_hold(data, old.placed_rows[is_folded], after[is_folded])
        is_made = fold_column.startswith("@") or any(fold_column in source.made for source in layout.manifest.inputs)
        fold_column = fold_column.removeprefix("@")
        if folds and (is_made or np.any(before != after)):
            new_folds[fold_column] = side_cells(folds, data.rows)

    # Under --rest, a membership row that the manifest lists is in the data twice, and the split has only one of them.
    written = mark(np.append(old.placed_rows, old.excluded), data.rows)
    # A baseline holds only for a split of the name that it lists.
    column = old.name if spec.baseline else side_column(spec, "split", has_folds=bool(folds))
    mended = split_of_rows(column, old.side_names, scatter(old.placed_rows, data.rows, new_side), written)
    outcome = approve(data, [mended, folds] if folds else [mended], spec)
    outcome.cost = cost
    if spec.output:
        columns = {column: side_cells(mended, data.rows), **new_folds}
        save_split(spec.output, outcome, layout, data, columns, written, fold_column if folds else None)
    return outcome


def _folds_that_hold(data: Dataset, rows: Ints, fold: Ints) -> Split | None:
    """Put these rows in these folds of the hold-out. Give None if a fold is left empty, or if the folds leak."""
    holdout, old = data.splits
    if not mark(fold, old.side_count).all():
        return None
    folds = old._replace(
        rows=rows[fold >= 0],
        side=fold[fold >= 0],
        excluded=np.intersect1d(rows[fold < 0], old.excluded),
        unassigned=np.setdiff1d(rows[fold < 0], old.excluded),
    )
    errors = audit(replace(data, splits=(holdout, folds), labels=())).errors
    return None if any(error.split == folds.name for error in errors) else folds


def _cost(data: Dataset, new_side: Ints) -> list[Cost]:
    """Count what each side lost and gained, in rows and of each class."""
    split = data.splits[0]
    count = split.side_count
    changed = np.flatnonzero(new_side != split.side)
    source = split.side[changed]
    target = new_side[changed]
    label_changes: list[dict[str, int]] = [{} for _ in split.sides]
    for label in data.label_classes:
        names = class_names(data, label)
        classes = label.edges.pick(split.rows_of(changed)).known()
        gained = np.zeros((count + 1, len(names)), int)  # The excluded rows go to the spare side at the end.
        np.add.at(gained, (classes.carry(target), classes.target), 1)
        np.add.at(gained, (classes.carry(source), classes.target), -1)
        for changes, own in zip(label_changes, gained.tolist(), strict=False):
            changes.update(zip(names, own, strict=True))

    before, excluded, moved_out, moved_in = (
        tally(sides, count).tolist() for sides in (split.side, source[target < 0], source[target >= 0], target)
    )
    return list(map(Cost, split.side_names, before, excluded, moved_out, moved_in, label_changes))
