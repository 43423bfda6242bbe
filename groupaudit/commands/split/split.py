"""`split`: draw a split, audit it, and only then write it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools
from groupaudit.arrays.bridge import nullable
from groupaudit.build.layout import Layout
from groupaudit.build.sides import side_names
from groupaudit.commands.loading import load
from groupaudit.commands.rewriting import require_writable
from groupaudit.commands.split.drawing import Drawn, draw_all, with_roles_in_order
from groupaudit.commands.split.new_split import (
    approve,
    refuse_unfit_options,
    save_split,
    side_cells,
    side_column,
    split_of_rows,
)
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import draft_layout
from groupaudit.infer.kept import find_kept_sides, open_kept, settle_kept
from groupaudit.infer.rivals.keys import refuse_coarse_keys
from groupaudit.infer.words import role_of
from groupaudit.model.dataset import Kept
from groupaudit.model.findings import SplitCounts
from groupaudit.model.names import HELD_OUT
from groupaudit.model.split import Split
from groupaudit.output.results.methods import split_methods
from groupaudit.output.results.outcome import InnerFolds, KeptRows, OldHoldout, Outcome, Reached, Repeats
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import ACCEPTED
from groupaudit.spec.request import Request, request_words
from groupaudit.spec.words import can_be_typed, command_line, flag_words, manifest_words


def split(spec: AuditSpec, request: Request, keep: object) -> Outcome:
    """Draw the sides that are asked for. `keep` names a manifest whose rows stay on their sides."""
    request = with_roles_in_order(request, spec, keeps=keep is not None)
    refuse_unfit_options(spec)
    draft = draft_layout(spec, has_sides=False)
    kept_manifest = None if keep is None else open_kept(keep, draft)
    kept_paths = [table.path for table in kept_manifest.tables] if kept_manifest else []
    require_writable(spec, draft.paths + kept_paths)
    layout, data = load(draft)
    refuse_coarse_keys(layout, data)

    kept = Kept()
    redraws_folds = False
    if kept_manifest:
        from groupaudit.build.kept import build_kept

        is_the_table = kept_manifest is draft.manifest
        kept = build_kept(settle_kept(kept_manifest, layout, is_the_table=is_the_table), layout, data)
        # A table that keeps its own hold-out may ask for another number of folds within it.
        if is_the_table and kept.holdout and kept.folds and request.folds:
            redraws_folds = len(request.folds.names) != len(kept.folds.names)
    draws = draw_all(data, request, kept._replace(folds=None) if redraws_folds else kept, spec)
    outer, *inner = draws[0]
    column = side_column(spec, outer.asked.column, has_folds=bool(inner))
    fold_column = spec.sides.fold if spec.sides.fold and not spec.sides.fold.startswith("@") else "fold"
    columns = [column, fold_column] if inner else [column]
    per = None
    if request.repeats or len(draws) > 1:
        per = "step" if spec.time else "repeat"
    splits = _as_splits(draws, columns, per)
    outcome = approve(
        data, splits, spec, "The result, with the rows that --keep lists," if kept_manifest else "The result"
    )

    is_written = np.array([holdout.among for holdout, *_ in draws])
    written = {name: _end_to_end(own, is_written) for name, own in zip(columns, zip(*draws, strict=True), strict=True)}
    outcome.column = column
    outcome.side = written[column].side
    outcome.repeats = Repeats(per, *np.nonzero(is_written)) if per else None
    outcome.reached = None if per == "step" else _reached(outer, outcome.report.splits[0])
    for folds in inner:  # there is one set of folds at most
        reached = _reached(folds, outcome.report.splits[1])
        outcome.folds = InnerFolds(fold_column, folds.names, written[fold_column].side, reached)
    if kept_manifest:
        outcome.kept = KeptRows(
            matched_on=list(kept.matched_on),
            listed_rows=outer.listed_rows,
            following_rows=outer.settled_rows - outer.listed_rows,
            drawn_rows=len(splits[0].side) - outer.settled_rows,
            absent_lines=kept.absent_lines,
            first_absent=kept.first_absent,
            folds_drawn_anew=redraws_folds,
        )
    else:
        with suppress(AuditError):  # Sides that cannot be read are no hold-out.
            outcome.set_aside = _old_holdout(layout, request)
    seed = request.seed if request.names else None
    has_holdout = outer.asked.column == "split"
    sentences = split_methods(outcome, spec, seed=seed, has_holdout=has_holdout, kept_rows=outer.settled_rows)
    outcome.methods = " ".join(sentences)
    if spec.output:
        cells = {name: _cells(drawn) for name, drawn in written.items()}
        save_split(spec.output, outcome, layout, data, cells, np.ones(data.rows, bool), fold_column if inner else None)
    return outcome


def _as_splits(draws: list[list[Drawn]], columns: list[str], per: str | None) -> list[Split]:
    """Make a split of each column of each draw. The folds of a hold-out come straight after it."""
    splits: list[Split] = []
    for number, drawn in enumerate(draws):
        for column, own, folds_of in zip(columns, drawn, (None, len(splits)), strict=False):
            name = f"{column} {per}={number}" if per else column
            splits.append(split_of_rows(name, own.names, own.side, own.among)._replace(folds_of=folds_of))
    return splits


def _end_to_end(draws: Sequence[Drawn], is_written: Bools) -> Drawn:
    """Join the draws of one column. `is_written` says for each draw which rows it has."""
    side = np.array([drawn.side for drawn in draws])[is_written]
    among = np.array([drawn.among for drawn in draws])[is_written]
    return draws[0]._replace(side=side, among=among)


def _cells(drawn: Drawn) -> pa.Array:
    """Give the column that is written. Folds 0 to K - 1 are numbers, as long as no row is excluded."""
    split = split_of_rows("", drawn.names, drawn.side, drawn.among)
    is_numbered = drawn.asked.column == "fold" and drawn.names == list(map(str, range(len(drawn.names))))
    if is_numbered and not len(split.excluded):
        return nullable(drawn.side.astype(np.int64))
    return side_cells(split, len(drawn.side))


def _reached(drawn: Drawn, shown: SplitCounts) -> Reached | None:
    """Say how near a draw came to what was asked, with the sides named as a report shows them."""
    asked = {side.name: float(share) for side, share in zip(shown.sides, drawn.asked.shares, strict=False)}
    balance = drawn.balance
    if balance:
        return Reached(asked, balance.imbalance, balance.bound, balance.floor, balance.optimal)
    return Reached(asked) if len(asked) > 1 else None


def _old_holdout(layout: Layout, request: Request) -> OldHoldout | None:
    """If the table's columns or files already put rows on a val or test side, say how to keep them there."""
    if not find_kept_sides(layout.manifest, layout).layout.sides:
        return None
    kept = settle_kept(layout.manifest, layout, is_the_table=True)
    (column,) = kept.sides.sides
    if set(HELD_OUT).isdisjoint(map(role_of, side_names(kept.store, column, kept.sides.renames))):
        return None
    spec = layout.spec
    command = None
    if spec.output and len(spec.manifest) == 1 and can_be_typed(spec):  # `--keep` takes one argument
        (manifest,) = manifest_words(spec)
        options = [*request_words(request), *flag_words(spec, ACCEPTED["split"])]
        command = command_line("split", [manifest, "--keep", manifest, *options, "-o", spec.output, "--force"])
    return OldHoldout(None if column.startswith("@") else column, command)
