"""Score saved predictions."""

from groupaudit.build.layout import Columns
from groupaudit.commands.loading import as_shown, load
from groupaudit.commands.score_claim import broken_claims, leaked_rows, require_sound_rows
from groupaudit.commands.score_join import allow_partial_predictions, refuse_multiplied_rows, stray_predictions
from groupaudit.errors import AuditError
from groupaudit.infer.columns import require_anywhere
from groupaudit.infer.draft import Draft, draft_layout
from groupaudit.infer.measurements import require_classes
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


def score(spec: AuditSpec, *, predictions: tuple[str, ...], by: tuple[str, ...], metric: str) -> Scores:
    """Score each column of predictions in each manifest, and give the gap from each to the next."""
    if metric not in METRICS:
        raise AuditError(f"--metric is one of {', '.join(METRICS)}")
    if not predictions:
        raise AuditError("No column of predictions was named", "Name it with --prediction COLUMN.")
    predictions = _column_names(predictions)
    evaluations: list[Evaluation] = []
    for own_spec in _for_each_manifest(spec):
        first, *others = _score_manifest(own_spec, load_metric(metric), predictions=predictions, by=_column_names(by))
        if evaluations:
            first_of_previous = evaluations[-len(predictions)]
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


def _score_manifest(spec: AuditSpec, metric: Metric, *, predictions: Columns, by: Columns) -> list[Evaluation]:
    # The columns of --by are added after the draft, so that one which is also a key is still recognised as that.
    draft = draft_layout(spec, extra=predictions)
    for option, columns in {"--prediction": predictions, "--by": by}.items():
        for column in columns:
            require_anywhere(column, option, draft.stacks)
    label = _the_label(draft, predictions)
    sides = draft.sides._replace(takes_lone_held_out_side=True)
    layout, data = load(draft._replace(sides=sides, labels=(), extra=_column_names((label, *predictions, *by))))
    data = as_shown(allow_partial_predictions(layout, data, predictions), spec.policy)

    sheets = [AnswerSheet(data, label=label, prediction=prediction) for prediction in predictions]
    positions = _splits_to_score(data, prefer_folds=spec.sides.fold is not None)
    require_sound_rows(data, positions)
    selection = select_sides(sheets, positions)
    refuse_multiplied_rows(layout, data, selection)
    if metric.takes == "classes":
        for sheet in sheets:
            require_classes(sheet.label, sheet.prediction, selection.rows)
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


def _splits_to_score(data: Dataset, *, prefer_folds: bool) -> list[int]:
    """List the positions of the outer splits. Where there are both hold-outs and folds, only one kind is scored."""
    outer = [position for position, split in enumerate(data.splits) if split.parent is None]
    preferred = [position for position in outer if data.splits[position].is_folds == prefer_folds]
    return preferred or outer
