"""Score saved predictions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from groupaudit.build import as_shown, assemble
from groupaudit.commands.score_claim import broken_claims, leaked_rows, require_sound_rows
from groupaudit.errors import AuditError
from groupaudit.infer.inputs import require_anywhere, split_name
from groupaudit.infer.measurements import require_classes
from groupaudit.infer.plan import make_plan
from groupaudit.metrics import METRICS, load_metric
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.evaluation import evaluate
from groupaudit.metrics.metric import Metric
from groupaudit.metrics.results import Evaluation
from groupaudit.metrics.sides import select_sides, split_is_folds
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import column_name
from groupaudit.output.scores import Scores
from groupaudit.spec.options import Options


class _Manifest(NamedTuple):
    """One manifest with its labels and predictions, ready to be scored."""

    sheet: AnswerSheet
    folds_were_named: bool
    """True under `--fold`, which asks for the folds of a hold-out in place of its val and test sides."""


def score(options: Options, prediction: str, metric: str, seed: int) -> Scores:
    """Score each manifest, and give the gap from each to the next. Nothing is random, so `seed` changes nothing."""
    if metric not in METRICS or seed < 0:
        raise AuditError(f"--metric is one of {', '.join(METRICS)}, and --seed is a whole number from 0 up")
    evaluations: list[Evaluation] = []
    for own_options in _for_each_manifest(options):
        evaluation = _evaluate(_read(own_options, prediction), load_metric(metric))
        if evaluations:
            evaluation = evaluation._replace(gap=evaluation.by_row - evaluations[-1].by_row)
        evaluations.append(evaluation)
    return Scores(metric, evaluations)


def _for_each_manifest(options: Options) -> list[Options]:
    """Each argument is a manifest of its own, unless the arguments name the sides of one, as in test=PATH."""
    side_names = [side for side, _ in map(split_name, options.manifest)]
    if not options.manifest or any(side_names):
        return [options]
    return [replace(options, manifest=(manifest,)) for manifest in options.manifest]


def _read(options: Options, prediction: str) -> _Manifest:
    plan = make_plan(options, reserved=[prediction])
    prediction = column_name(prediction)
    require_anywhere(prediction, "--prediction", plan.frames)
    if plan.label is None or plan.label == prediction:
        raise AuditError(f"{plan.manifest.name} has no column of true labels", "Name it with --label COLUMN.")
    data = as_shown(assemble(plan, extra=[plan.label, prediction]), options)
    sheet = AnswerSheet(data, label=plan.label, prediction=prediction)
    return _Manifest(sheet, folds_were_named=bool(plan.layout.fold) and not plan.layout.fold_guessed)


def _evaluate(manifest: _Manifest, metric: Metric) -> Evaluation:
    sheet = manifest.sheet
    data = sheet.data
    positions = _splits_to_score(data, prefer_folds=manifest.folds_were_named)
    require_sound_rows(data, positions)
    selection = select_sides(sheet, positions)
    if metric.takes_classes:
        rows = np.concatenate([side.rows for side in selection.sides or [selection.headline]])
        require_classes(sheet.label, sheet.prediction, rows)
    leaked = leaked_rows(data, selection.headline)
    return evaluate(metric, sheet, selection, leaked=leaked, warnings=broken_claims(data, positions))


def _splits_to_score(data: Dataset, *, prefer_folds: bool) -> list[int]:
    """List the positions of the outer splits. Where there are both hold-outs and folds, only one kind is scored."""
    outer = [position for position, split in enumerate(data.splits) if split.parent is None]
    preferred = [position for position in outer if split_is_folds(data.splits[position]) == prefer_folds]
    return preferred or outer
