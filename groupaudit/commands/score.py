"""Score saved predictions."""

from typing import NamedTuple

import numpy as np

from groupaudit.build.bare_lists import lines_of_tables
from groupaudit.build.layout import Columns, Layout
from groupaudit.build.named_columns import require_anywhere
from groupaudit.build.store import MANIFEST, Namespace
from groupaudit.commands.loading import as_shown, load
from groupaudit.commands.score_claim import broken_claims, leaked_rows, require_sound_rows
from groupaudit.commands.score_join import allow_partial_predictions, refuse_repeated_rows, stray_predictions
from groupaudit.commands.score_predictions import labels_as_predicted, require_classes, require_positive_last
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft, draft_layout
from groupaudit.infer.words import FOLDS, SIDES, convention, role_of
from groupaudit.metrics import METRICS, load_metric
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.evaluation import Context, evaluate
from groupaudit.metrics.metric import Metric
from groupaudit.metrics.results import Evaluation
from groupaudit.metrics.sides import select_sides
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import column_name
from groupaudit.output.scores import Scores
from groupaudit.spec.audit import AuditSpec
from groupaudit.wording import listed


class _Question(NamedTuple):
    """What is asked of every manifest."""

    metric: Metric
    predictions: Columns
    by: Columns
    positive: str | None


def score(spec: AuditSpec, *, predictions: Columns, by: Columns, metric: str, positive: str | None) -> Scores:
    """Score each column of predictions in each manifest, and give the gap from each to the next."""
    if metric not in METRICS:
        raise AuditError(f"--metric is one of {', '.join(METRICS)}")
    if not predictions:
        raise AuditError("No column of predictions was named", "Name it with --prediction COLUMN.")
    question = _Question(load_metric(metric), predictions, by, positive)
    if positive is not None and question.metric.takes != "ratings":
        raise AuditError(f"{metric} has no positive class", "Drop --positive, or add --metric auroc.")

    evaluations: list[Evaluation] = []
    for own_spec in _for_each_manifest(spec):
        first, *others = _score_manifest(own_spec, question)
        if evaluations:
            first_of_previous = evaluations[-1 - len(others)]
            first = first._replace(gap=first.by_row - first_of_previous.by_row)
        evaluations += [first, *others]
    return Scores(metric, evaluations)


def _column_names(written: Columns) -> Columns:
    return tuple(dict.fromkeys(map(column_name, written)))


def _for_each_manifest(spec: AuditSpec) -> list[AuditSpec]:
    """Each argument is a manifest of its own, unless the arguments name the sides of one, as in test=PATH."""
    manifests = spec.inputs.manifests
    if not manifests or any(manifest.side for manifest in manifests):
        return [spec]
    return [spec._replace(inputs=spec.inputs._replace(manifests=(manifest,))) for manifest in manifests]


def _score_manifest(spec: AuditSpec, question: _Question) -> list[Evaluation]:
    metric = question.metric
    predictions = _column_names(question.predictions)
    by = _column_names(question.by)

    # The columns of --by are added after the draft, so that one which is also a key is still recognised as that.
    draft = draft_layout(spec, extra=predictions, spellings=(*question.predictions, *question.by))
    for option, columns in {"--prediction": predictions, "--by": by}.items():
        for column in columns:
            require_anywhere(column, option, draft.stacks)
    label = _the_label(draft, predictions)
    sides = draft.sides._replace(takes_lone_held_out_side=True)
    extra = _column_names((label, *predictions, *by))
    layout, data = load(draft._replace(sides=sides, labels=(), extra=extra, predictions=predictions))
    data = as_shown(allow_partial_predictions(layout, data, predictions), spec.policy)

    _refuse_named_splits(layout)
    sheets = [_sheet(layout, data, metric, label=label, prediction=prediction) for prediction in predictions]
    positions = _splits_to_score(data, prefer_folds=spec.sides.fold is not None)
    require_sound_rows(data, positions)
    selection = select_sides(sheets, positions)
    refuse_repeated_rows(layout, data, selection, data.extra[label])
    for sheet in sheets:
        for side in selection.scored:
            sheet.require_answers(side.rows)
        if metric.takes == "classes":
            require_classes(sheet, selection.rows, exact=spec.policy.exact)
        elif metric.takes == "ratings":
            sheet.choose_positive(selection.rows, question.positive)
            if question.positive is None:
                require_positive_last(sheet, layout.store.class_names(label))

    context = Context(
        metric=metric,
        selection=selection,
        leaked=leaked_rows(data, selection.headline),
        by=[data.extra[column] for column in by],
        redact=spec.policy.redact,
        warnings=[*broken_claims(data, positions), *stray_predictions(layout, data, predictions)],
    )
    return evaluate(sheets, context)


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


def _sheet(layout: Layout, data: Dataset, metric: Metric, *, label: str, prediction: str) -> AnswerSheet:
    labels = data.extra[label]
    class_names = layout.store.class_names(label)
    if class_names and not layout.store.class_names(prediction):
        labels = labels_as_predicted(labels, data.extra[prediction], class_names, metric=metric)
    return AnswerSheet(data, label=labels, prediction=data.extra[prediction])


def _refuse_named_splits(layout: Layout) -> None:
    """Refuse to score as one fold a table that was given a name, and that holds a whole split of its own."""
    manifest = layout.manifest
    if any(source.stated_side is None or role_of(source.stated_side) for source in manifest.inputs):
        return
    for column in manifest.columns:
        if not convention(column, SIDES + FOLDS):
            continue
        (codes,) = layout.store.codes(Namespace.of(MANIFEST, column)).columns
        if any(np.ptp(codes.target[lines]) for lines in lines_of_tables(manifest)):
            raise AuditError(
                f"{manifest.name} would be scored as the folds of one split, though {column} divides them further",
                "To score each on its own, as a ladder, give them without names: in Python, as a list.",
            )


def _splits_to_score(data: Dataset, *, prefer_folds: bool) -> list[int]:
    """List the positions of the outer splits. Where there are both hold-outs and folds, only one kind is scored.

    A lone side that folds divide holds the predictions of a model for each fold, so its folds are scored.
    """
    outer = [position for position, split in enumerate(data.splits) if split.parent is None]
    prefer_folds = prefer_folds or all(len(split.sides) == 1 for split in data.splits if not split.is_folds)
    preferred = [position for position in outer if data.splits[position].is_folds == prefer_folds]
    return preferred or outer
