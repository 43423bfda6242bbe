"""`score`: score saved predictions."""

from dataclasses import replace

import numpy as np

from groupaudit.build.layout import Columns
from groupaudit.build.stated import require_anywhere
from groupaudit.commands.loading import as_shown, load
from groupaudit.commands.score.predictions import labels_as_predicted, positive_class, require_classes
from groupaudit.commands.score.rows import (
    judge_split,
    leaked_rows,
    refuse_named_splits,
    refuse_repeated_rows,
    splits_to_score,
    stray_predictions,
)
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft, draft_layout
from groupaudit.metrics import METRICS
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.catalog import METRIC_NAMED, Metric
from groupaudit.metrics.evaluation import Evaluator, blocks_of_rows
from groupaudit.metrics.results import Evaluation
from groupaudit.metrics.sides import select_sides
from groupaudit.output.results.scores import Scores
from groupaudit.rules.view import SplitView
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.parse import distinct_columns
from groupaudit.wording import listed


def score(spec: AuditSpec, *, predictions: Columns, by: Columns, metric: str, positive: str | None) -> Scores:
    """Score each column of predictions in each manifest, and give the gap from each to the next."""
    if metric not in METRICS:
        raise AuditError(f"--metric is one of {', '.join(METRICS)}")
    if not predictions:
        raise AuditError("No column of predictions was named", "Name it with --prediction COLUMN.")
    if positive is not None and METRIC_NAMED[metric].takes != "ratings":
        raise AuditError(f"{metric} has no positive class", "Drop --positive, or add --metric auroc.")

    # Each argument is a manifest of its own, unless the arguments name the sides of one, as in test=PATH.
    steps = [spec]
    if spec.manifests and not any(manifest.name for manifest in spec.manifests):
        steps = [replace(spec, manifest=(manifest,)) for manifest in spec.manifest]

    evaluations: list[Evaluation] = []
    for step in steps:
        first, *others = _score_manifest(step, METRIC_NAMED[metric], predictions, by, positive)
        if evaluations:
            first_of_previous = evaluations[-1 - len(others)]
            first = first._replace(gap=first.by_row - first_of_previous.by_row)
        evaluations += [first, *others]
    return Scores(metric, evaluations)


def _score_manifest(
    spec: AuditSpec, metric: Metric, predictions: Columns, by: Columns, positive: str | None
) -> list[Evaluation]:
    spellings = predictions + by
    predictions = distinct_columns(predictions)
    by = distinct_columns(by)
    # The columns of --by are added after the draft, so that one which is also a key is still recognised as that.
    draft = draft_layout(spec, extra=predictions, spellings=spellings)
    require_anywhere(predictions, "--prediction", draft.stacks)
    require_anywhere(by, "--by", draft.stacks)
    label = _the_label(draft, predictions)
    sides = draft.sides._replace(takes_lone_held_out_side=True)
    extra = distinct_columns((label, *predictions, *by))
    layout, data = load(draft._replace(sides=sides, labels=(), extra=extra, predictions=predictions))
    data = as_shown(data, spec)
    refuse_named_splits(layout)

    class_names = layout.store.class_names(label)
    sheets = []
    for prediction in predictions:
        labels = data.extra[label]
        if class_names and not layout.store.class_names(prediction):
            labels = labels_as_predicted(labels, data.extra[prediction], class_names, metric)
        sheets.append(AnswerSheet(data, labels, data.extra[prediction]))
    splits = splits_to_score(data, prefer_folds=spec.sides.fold is not None)
    warnings = [warning for position in splits for warning in judge_split(SplitView(data, position))]
    warnings += stray_predictions(layout, data, predictions)
    selection = select_sides(sheets, splits)
    for side in selection.sides:
        refuse_repeated_rows(layout, sheets[0], side)
    rows = np.concatenate([side.rows for side in selection.sides])
    for sheet in sheets:
        for side in selection.sides:
            sheet.require_answers(side.rows)
        if metric.takes == "classes":
            require_classes(sheet, rows, spec.exact)
        elif metric.takes == "ratings":
            sheet.positive = positive_class(sheet.label, rows, positive, class_names)

    evaluator = Evaluator(
        metric,
        selection,
        blocks_of_rows(data),
        leaked_rows(data, selection.headline),
        [data.extra[column] for column in by],
        spec.redact,
        warnings,
    )
    return list(map(evaluator.evaluate, sheets))


def _the_label(draft: Draft, predictions: Columns) -> str:
    labels = draft.labels
    if len(labels) > 1:
        raise AuditError(
            f"score takes one column of true labels, and there are {len(labels)}: {listed(labels)}",
            f"Choose one, as in --label {labels[0]}.",
        )
    if not labels or labels[0] in predictions:
        raise AuditError(f"{draft.manifest.name} has no column of true labels", "Name it with --label COLUMN.")
    return labels[0]
