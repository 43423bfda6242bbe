"""Score saved predictions."""

from typing import NamedTuple

import numpy as np

from groupaudit.commands.loading import as_shown, load
from groupaudit.commands.score_claim import broken_claims, leaked_rows, require_sound_rows
from groupaudit.errors import AuditError
from groupaudit.infer.columns import require_anywhere
from groupaudit.infer.draft import draft_layout
from groupaudit.infer.measurements import require_classes
from groupaudit.metrics import METRICS, load_metric
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.evaluation import evaluate
from groupaudit.metrics.metric import Metric
from groupaudit.metrics.results import Evaluation
from groupaudit.metrics.sides import select_sides, split_is_folds
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import column_name
from groupaudit.output.scores import Scores
from groupaudit.spec.audit import AuditSpec


class _Manifest(NamedTuple):
    """One manifest with its labels and predictions, ready to be scored."""

    sheet: AnswerSheet
    folds_were_named: bool
    """True under `--fold`, which asks for the folds of a hold-out in place of its val and test sides."""


def score(spec: AuditSpec, *, predictions: tuple[str, ...], by: tuple[str, ...], metric: str) -> Scores:
    """Score each manifest, and give the gap from each to the next."""
    if metric not in METRICS:
        raise AuditError(f"--metric is one of {', '.join(METRICS)}")
    evaluations: list[Evaluation] = []
    for own_spec in _for_each_manifest(spec):
        evaluation = _evaluate(_read(own_spec, column_name(predictions[0])), load_metric(metric))
        if evaluations:
            evaluation = evaluation._replace(gap=evaluation.by_row - evaluations[-1].by_row)
        evaluations.append(evaluation)
    return Scores(metric, evaluations)


def _for_each_manifest(spec: AuditSpec) -> list[AuditSpec]:
    """Each argument is a manifest of its own, unless the arguments name the sides of one, as in test=PATH."""
    manifests = spec.inputs.manifests
    if not manifests or any(manifest.side for manifest in manifests):
        return [spec]
    return [spec._replace(inputs=spec.inputs._replace(manifests=(manifest,))) for manifest in manifests]


def _read(spec: AuditSpec, prediction: str) -> _Manifest:
    draft = draft_layout(spec, extra=(prediction,))
    require_anywhere(prediction, "--prediction", draft.stacks)
    if draft.label is None or draft.label == prediction:
        raise AuditError(f"{draft.manifest.name} has no column of true labels", "Name it with --label COLUMN.")
    data = load(draft._replace(extra=(draft.label, prediction))).data
    sheet = AnswerSheet(as_shown(data, spec.policy), label=draft.label, prediction=prediction)
    return _Manifest(sheet, folds_were_named=spec.sides.fold is not None)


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
