"""`split`: draw a split, audit it, and only then write it."""

import numpy as np

from groupaudit.build.layout import Layout
from groupaudit.build.tables import TableStack
from groupaudit.commands.audit import check_ignorable
from groupaudit.commands.drawing import Drawing, Drawn, draw, has_outdated_folds, require_train_for_folds
from groupaudit.commands.loading import load
from groupaudit.commands.new_columns import fold_cells, inner_fold_column, side_cells, side_column
from groupaudit.commands.new_split import audit_new_splits, refuse_counts, refuse_failure, split_of_rows
from groupaudit.commands.old_holdout import old_holdout
from groupaudit.commands.rewriting import require_writable
from groupaudit.commands.saving import save_split
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import draft_layout
from groupaudit.infer.kept import open_kept, settle_kept
from groupaudit.infer.rivals.keys import refuse_coarse_keys
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import SplitCounts
from groupaudit.model.kept import Kept
from groupaudit.output.outcome import InnerFolds, KeptRows, Outcome, Reached
from groupaudit.output.split_methods import Procedure, split_methods
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.request import Request


def split(spec: AuditSpec, request: Request, *, keep: object, output: str | None, force: bool) -> Outcome:
    _refuse_other_claims(spec)
    refuse_counts(spec, command="split")
    require_train_for_folds(request)
    check_ignorable(spec.policy.ignore)
    draft = draft_layout(spec, has_sides=False)
    kept_manifest = None if keep is None else open_kept(keep, draft)
    if output:
        kept_paths = [table.path for table in kept_manifest.tables] if kept_manifest else []
        require_writable(output, [*draft.paths, *kept_paths], force)
    layout, data = load(draft)
    refuse_coarse_keys(layout, data)

    kept = Kept()
    if kept_manifest:
        kept = _read_kept(kept_manifest, layout, data, is_the_table=kept_manifest is draft.manifest)
    redraws_folds = has_outdated_folds(kept, request)
    if redraws_folds:
        kept = kept._replace(folds=None)
    drawing = draw(data, request, kept, spec)
    outcome = _audit(drawing, data, spec)

    if kept_manifest:
        outcome.kept = _kept_rows(kept, drawing.outer, redraws_folds=redraws_folds)
    else:
        outcome.set_aside = old_holdout(layout, request, output)
    procedure = Procedure(
        seed=request.seed if request.names else None,
        has_holdout=drawing.holdout is not None,
        kept_rows=drawing.outer.listed_rows + drawing.outer.following_rows,
    )
    outcome.methods = split_methods(outcome.report, procedure)
    if output:
        _save(output, outcome, drawing, layout, data)
    return outcome


def _read_kept(manifest: TableStack, layout: Layout, data: Dataset, *, is_the_table: bool) -> Kept:
    from groupaudit.build.kept import build_kept

    return build_kept(settle_kept(manifest, layout, is_the_table=is_the_table), layout, data)


def _audit(drawing: Drawing, data: Dataset, spec: AuditSpec) -> Outcome:
    """Stop unless what was drawn passes."""
    outer = drawing.outer
    inner = drawing.inner
    column = side_column(spec, usual=outer.asked.column, has_folds=inner is not None)
    splits = [split_of_rows(column, outer.names, outer.side)]
    if inner:
        folds = split_of_rows(inner_fold_column(spec), inner.names, inner.side)
        splits.append(folds._replace(folds_of=0, excluded=np.flatnonzero(inner.among & (inner.side < 0))))
    report = audit_new_splits(data, splits, spec)
    refuse_failure(report)

    outcome = Outcome(column, outer.names, outer.side, report)
    outcome.reached = _reached(outer, report.splits[0])
    if inner:
        outcome.folds = InnerFolds(inner_fold_column(spec), inner.names, inner.side, _reached(inner, report.splits[1]))
    return outcome


def _reached(drawn: Drawn, shown: SplitCounts) -> Reached | None:
    if drawn.balance is None:
        return None
    return Reached(
        asked={side.name: share for side, share in zip(shown.sides, drawn.asked.shares.tolist(), strict=False)},
        imbalance=drawn.balance.imbalance,
        lower_bound=drawn.balance.bound,
        floor=drawn.balance.floor,
        optimal=drawn.balance.optimal,
    )


def _kept_rows(kept: Kept, drawn: Drawn, *, redraws_folds: bool) -> KeptRows:
    return KeptRows(
        matched_on=list(kept.matched_on),
        listed_rows=drawn.listed_rows,
        following_rows=drawn.following_rows,
        drawn_rows=int(np.count_nonzero(drawn.side >= 0)) - drawn.listed_rows - drawn.following_rows,
        absent_lines=kept.absent_lines,
        first_absent=kept.first_absent,
        folds_drawn_anew=redraws_folds,
    )


def _save(path: str, outcome: Outcome, drawing: Drawing, layout: Layout, data: Dataset) -> None:
    fold_column = outcome.folds.column if outcome.folds else None
    columns = {}
    if drawing.holdout:
        columns[outcome.column] = side_cells(drawing.holdout.names, drawing.holdout.side)
    if drawing.folds:
        folds = drawing.folds
        columns[fold_column or outcome.column] = fold_cells(folds.names, folds.side, among=folds.among)
    save_split(path, outcome, layout, data, columns=columns, written=np.ones(data.rows, bool), fold_column=fold_column)


def _refuse_other_claims(spec: AuditSpec) -> None:
    """A draw of whole blocks keeps identities apart, which is not what `--seen` or `--time` asks."""
    if spec.claim.seen:
        option = "--seen"
        remedy = "Hold out some rows of each identity yourself, and audit that with `groupaudit check`."
    elif spec.claim.time:
        option = "--time"
        remedy = "Cut the table at a point in time yourself, and audit that with `groupaudit check`."
    else:
        return
    if spec.written.config_in_force:
        remedy += f" To draw a split under another claim than that of {spec.written.config_in_force}, add --no-config."
    raise AuditError(f"`split` draws whole blocks at random, so it cannot keep the claim of {option}", remedy)
