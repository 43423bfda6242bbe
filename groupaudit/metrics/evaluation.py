"""Score one manifest: each side with its interval, and the headline in every way that is reported."""

from collections.abc import Sequence
from math import isclose
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.errors import AuditError
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.blocks import blocks_of_rows
from groupaudit.metrics.breakdown import score_by_value
from groupaudit.metrics.metric import Grouping, Metric
from groupaudit.metrics.results import Evaluation, Part, SideScore, UnscoredSide
from groupaudit.metrics.scorer import Scorer
from groupaudit.metrics.sides import Selection
from groupaudit.model.attribute import Attribute
from groupaudit.wording import have

_HARMLESS_CLASSES = ("0", "1")
_POOLED = (
    "most rows lie in folds of one class, so the ratings of different models were ranked together. "
    "Such a score runs low, since each model was trained on less of its own fold's class"
)


class Context(NamedTuple):
    """What is the same for every column of predictions in one manifest."""

    metric: Metric
    selection: Selection
    leaked: Bools | None
    """Flags the headline's rows that have leaked. None if the training rows were not given."""
    by: Sequence[Attribute]
    redact: bool
    warnings: Sequence[str]


def evaluate(sheets: Sequence[AnswerSheet], context: Context) -> list[Evaluation]:
    """Score each column of predictions on the same rows, and compare it with the column before it."""
    blocks = blocks_of_rows(sheets[0].data)
    evaluations: list[Evaluation] = []
    earlier = None
    for sheet in sheets:
        headline = Scorer(context.metric, sheet, context.selection.headline, blocks)
        evaluation = _evaluate(sheet, headline, blocks, context)
        if earlier is not None:
            bounds, note = headline.gap_interval(earlier)
            gap = evaluation.by_row - evaluations[-1].by_row
            evaluation = evaluation._replace(gap=gap, gap_interval=bounds, gap_interval_note=note)
        evaluations.append(evaluation)
        earlier = headline
    return evaluations


def _evaluate(sheet: AnswerSheet, headline: Scorer, blocks: Grouping, context: Context) -> Evaluation:
    data = sheet.data
    metric = context.metric
    overall = headline.with_interval()
    if overall is None:
        raise AuditError(f"In {headline.side.name}, {metric.why_undefined}", "Choose another --metric.")
    sides, unscored_sides = _score_sides(sheet, overall, blocks, context)
    all_folds = headline.folds()
    folds = [fold for fold in all_folds if np.isfinite(fold.score)]
    fold_scores = [fold.score for fold in folds]
    clean, leaked = headline.clean_and_leaked(context.leaked)
    guessing = metric.guessing(headline.answers, headline.blocks.weight)
    warnings = [
        overall.interval_note,
        _left_out_folds(all_folds, folds, metric) if headline.ranking != "pooled" else _POOLED,
        _worse_than_guessing(overall.by_row, guessing.score, metric),
        *context.warnings,
    ]
    return Evaluation(
        name=data.interpretation.inputs[0].path,
        prediction=sheet.prediction.name,
        positive_class=_positive_class(sheet, redact=context.redact),
        ranking=headline.ranking,
        keys=[key.name for key in data.keys],
        headline=overall.name,
        rows=overall.rows,
        blocks=overall.blocks,
        by_row=overall.by_row,
        by_group=headline.with_equal_blocks(),
        interval=overall.interval,
        interval_note=overall.interval_note,
        guessing=guessing.score,
        guessing_method=guessing.method,
        sides=sides,
        unscored_sides=unscored_sides,
        by={column.name: score_by_value(headline, column, redact=context.redact) for column in context.by},
        fold_mean=float(np.mean(fold_scores)) if folds else None,
        fold_std=float(np.std(fold_scores)) if folds else None,
        folds=folds,
        worst_groups=headline.worst_blocks(),
        leaked=leaked.score,
        leaked_rows=leaked.rows,
        clean=clean.score,
        clean_rows=clean.rows,
        excluded_rows=max(data.count(split.excluded) for split in data.splits),
        gap=None,
        gap_interval=None,
        gap_interval_note=None,
        warnings=list(filter(None, warnings)),
        claim=list(data.interpretation.claim),
        recognised=list(data.interpretation.recognised),
        config=data.interpretation.config,
    )


def _score_sides(
    sheet: AnswerSheet, headline: SideScore, blocks: Grouping, context: Context
) -> tuple[list[SideScore], list[UnscoredSide]]:
    """Score each val and test side, and list the sides that are left out."""
    scored = []
    unscored = list(context.selection.unscored)
    for side in context.selection.sides:
        score: SideScore | None = headline
        if side is not context.selection.headline:
            score = Scorer(context.metric, sheet, side, blocks).with_interval()
        if score is None:
            unscored.append(UnscoredSide(side.name, context.metric.why_undefined))
        else:
            scored.append(score)
    return scored, unscored


def _positive_class(sheet: AnswerSheet, *, redact: bool) -> str | None:
    if sheet.positive is None:
        return None
    name: str = sheet.label.spellings[sheet.positive].as_py()
    if redact and name not in _HARMLESS_CLASSES:
        return "(withheld)"
    return name


def _worse_than_guessing(score: float, guessing: float, metric: Metric) -> str | None:
    if isclose(score, guessing) or (score > guessing) == metric.higher_is_better:
        return None
    worse = "score is below" if metric.higher_is_better else "error is above"
    return f"the {worse} guessing, so check that the predictions belong to these rows and these labels"


def _left_out_folds(all_folds: Sequence[Part], scored: Sequence[Part], metric: Metric) -> str | None:
    left_out = len(all_folds) - len(scored)
    if not left_out:
        return None
    return (
        f"{left_out:,} of the {len(all_folds):,} folds {have(left_out)} no {metric.name}, which needs {metric.needs}, "
        "so the mean is without them"
    )
