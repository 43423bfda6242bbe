"""`score`: score saved predictions."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from groupaudit.arrays.counting import distinct
from groupaudit.build.layout import Columns
from groupaudit.build.stated import require_anywhere
from groupaudit.commands.loading import as_shown, load
from groupaudit.commands.score.predictions import labels_as_predicted, positive_class, require_classes
from groupaudit.commands.score.rows import (
    count_sides,
    judge_split,
    leaked_rows,
    refuse_repeated_rows,
    splits_to_score,
    stray_predictions,
)
from groupaudit.commands.score.units import Units, decided
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft, draft_layout
from groupaudit.infer.words import role_of
from groupaudit.metrics import METRICS
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.catalog import METRIC_NAMED, Metric
from groupaudit.metrics.evaluation import Evaluator, Scorer, blocks_of_rows
from groupaudit.metrics.results import Evaluation
from groupaudit.metrics.sides import select_sides
from groupaudit.model.column import CodedColumn
from groupaudit.model.findings import Deferred
from groupaudit.model.names import Strings, column_name, without_repeats
from groupaudit.output.results.scores import Scores
from groupaudit.rules.counts import lone_identities
from groupaudit.rules.view import SplitView
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.parse import distinct_columns
from groupaudit.wording import listed


class Asked(NamedTuple):
    """The options that only `score` has."""

    predictions: Columns
    by: Columns
    metrics: Strings
    positive: str | None
    unit: str | None
    threshold: float | None

    def decides(self, metric: Metric) -> bool:
        """Tell whether the threshold makes the classes that a metric takes."""
        return self.threshold is not None and metric.takes == "classes"


def score(spec: AuditSpec, asked: Asked) -> Scores:
    """Score each column of predictions in each manifest, and give the gap from each to the next."""
    if not set(asked.metrics) <= set(METRICS):
        raise AuditError(f"--metric is one of {', '.join(METRICS)}")
    metrics = [METRIC_NAMED[name] for name in asked.metrics]
    if not asked.predictions:
        raise AuditError("No column of predictions was named", "Name it with --prediction COLUMN.")
    if asked.threshold is not None and not (any(map(asked.decides, metrics)) and np.isfinite(asked.threshold)):
        raise AuditError("--threshold takes a number, and goes with a metric of classes", "Add --metric sensitivity.")
    if asked.positive is not None and asked.threshold is None and not any(metric.has_positive for metric in metrics):
        raise AuditError(f"{listed(asked.metrics)} has no positive class", "Drop --positive, or add --metric auroc.")

    rungs = _rungs(spec, asked)
    evaluations = []
    for metric in metrics:
        earlier = None
        for rung in rungs:
            own, earlier = rung.evaluate(metric, earlier)
            evaluations += own
    return Scores(asked.metrics[0], evaluations, asked.threshold, [rung.counts for rung in rungs])


def _rungs(spec: AuditSpec, asked: Asked) -> list["_Rung"]:
    """Take each argument for a manifest of its own, unless the arguments name the sides or the folds of one."""
    alone = [replace(spec, manifest=(data,)) for data, _ in spec.manifests]
    names = [name for _, name in spec.manifests]
    if any(names) and (any(map(role_of, filter(None, names))) or not _has_a_split(alone[0], asked)):
        return [_Rung(spec, asked, name=None)]
    return [_Rung(own, asked, name) for own, name in zip(alone or [spec], names or [None], strict=True)]


def _has_a_split(spec: AuditSpec, asked: Asked) -> bool:
    with suppress(AuditError):
        return bool(load(draft_layout(spec, needs_claim=False, extra=distinct_columns(asked.predictions))).data.splits)
    return False


class _Rung:
    """One manifest, with the rows of it that are scored."""

    def __init__(self, spec: AuditSpec, asked: Asked, name: str | None) -> None:
        self._spec = spec
        self._asked = asked
        predictions = distinct_columns(asked.predictions)
        by = distinct_columns(asked.by)
        # The columns of --by are added after the draft, so that one which is also a key is still recognised as that.
        draft = draft_layout(spec, extra=predictions, spellings=asked.predictions + asked.by)
        unit = asked.unit and column_name(asked.unit)
        unit_key = next((key.name for key in draft.keys if key.name.lower() == unit), None)
        unit_columns = [unit] if unit and not unit_key else []
        for option, columns in {"--prediction": predictions, "--by": by, "--unit": unit_columns}.items():
            require_anywhere(columns, option, draft.stacks)
        label = _the_label(draft, predictions)
        sides = draft.sides._replace(takes_lone_held_out_side=True)
        extra = distinct_columns((label, *predictions, *by, *unit_columns))
        layout, whole = load(draft._replace(sides=sides, labels=(), extra=extra, predictions=predictions))
        self._data = data = as_shown(whole, spec)
        self._name = name or data.interpretation.inputs[0].path
        self._class_names = layout.store.class_names(label)
        self._sheets = [AnswerSheet(data, data.extra[label], data.extra[column]) for column in predictions]
        self._named_classes = list(filter(layout.store.class_names, predictions))
        """The columns of predictions that name their classes as the labels do."""
        self._by = [data.extra[column] for column in by]

        splits = splits_to_score(data, prefer_folds=spec.sides.fold is not None)
        self._warnings = [warning for position in splits for warning in judge_split(SplitView(data, position))]
        self._warnings += stray_predictions(layout, data, predictions)
        self._selection = selection = select_sides(self._sheets, splits)
        for side in selection.sides:
            refuse_repeated_rows(layout, self._sheets[0], side)
        self._rows = np.concatenate([side.rows for side in selection.sides])
        for sheet in self._sheets:
            for side in selection.sides:
                sheet.require_answers(side.rows)
        self._leaked = leaked_rows(data, selection.headline)
        self._blocks = blocks_of_rows(data)
        first_split = next(iter(selection.headline.portions))
        self._identities = dict(
            zip(selection.headline.fold_names, lone_identities(SplitView(data, first_split)), strict=False)
        )
        self.counts = Deferred(lambda: count_sides(whole, first_split, label, spec, asked.metrics))

        self._ids: CodedColumn | None = next(iter(whole.ids), None)
        """What tells whether another manifest scores the same rows."""
        self._units = None
        if unit:
            self._ids = whole.key_named(unit_key) or whole.extra[unit].as_column()
            self._units = Units(self._ids, self._sheets[0], selection)
            for column in self._by:
                self._units.require_one_value(column)
            self._leaked = self._units.select(selection, self._leaked)
            self._blocks = self._blocks._replace(weight=np.ones(data.rows))

    def evaluate(self, metric: Metric, earlier: Scorer | None) -> tuple[list[Evaluation], Scorer]:
        """Score each column of predictions. The first is compared with `earlier`, and its scorer is given too."""
        sheets = [self._sheet_for(metric, sheet) for sheet in self._sheets]
        warnings = without_repeats(self._warnings + (self._units.warnings if self._units else []))
        evaluator = Evaluator(
            metric, self._selection, self._blocks, self._leaked, self._by, self._spec.redact, warnings, self._identities
        )
        scorers = [evaluator.scorer(sheet, self._selection.headline, self._ids) for sheet in sheets]
        unit = self._ids.name if self._units and self._ids else None
        evaluations = [
            evaluator.evaluate(scorer, before, name=self._name, unit=unit)
            for scorer, before in zip(scorers, [earlier, *scorers], strict=False)
        ]
        return evaluations, scorers[0]

    def _sheet_for(self, metric: Metric, sheet: AnswerSheet) -> AnswerSheet:
        """Give the labels and the predictions in the form that a metric takes."""
        asked = self._asked
        takes = "ratings" if asked.decides(metric) else metric.takes
        label = sheet.label
        if self._class_names and sheet.prediction.name not in self._named_classes:
            label = labels_as_predicted(label, sheet.prediction, self._class_names, takes)
        sheet = AnswerSheet(sheet.data, label, sheet.prediction)
        if takes == "classes":
            require_classes(sheet, self._rows, self._spec.exact)
        if takes == "ratings" or metric.has_positive:
            sheet.positive = positive_class(self._sheets[0].label, self._rows, asked.positive, self._class_names)
            classes = distinct(label.cell[self._rows])
            if metric.takes == "classes" and len(classes) < 2:
                raise AuditError(f"The scored rows have one class, and {metric.name} needs both", "Use accuracy.")
        if self._units:
            sheet = self._units.predictions(sheet, are_numbers=takes != "classes")
        if asked.threshold is not None and metric.takes == "classes":
            rows = np.concatenate([side.rows for side in self._selection.sides])
            sheet = decided(sheet, rows, asked.threshold, classes[np.argsort(classes == sheet.positive)])
        return sheet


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
