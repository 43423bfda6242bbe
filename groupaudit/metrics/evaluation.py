"""Score one column of predictions: each side with its interval, and the headline in every way that is reported."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import gather, mark
from groupaudit.errors import AuditError
from groupaudit.metrics import load_metric
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.blocks import blocks_of_rows, worst_blocks
from groupaudit.metrics.intervals import Interval, find_interval
from groupaudit.metrics.metric import Grouping, Metric
from groupaudit.metrics.results import Evaluation, Part, SideScore
from groupaudit.metrics.sides import ScoredSide, Selection

_NO_KEY = "no key says which rows belong together, so there is no interval"


class _Subset(NamedTuple):
    """The score of the leaked rows, or of the clean ones. It is None if there are no such rows."""

    score: float | None
    rows: int | None


_UNKNOWN = _Subset(score=None, rows=None)


def evaluate(
    metric: Metric, sheet: AnswerSheet, selection: Selection, *, leaked: Bools | None, warnings: Sequence[str]
) -> Evaluation:
    """Score the selected sides. `leaked` flags the headline's rows, and is None if the training rows were not given."""
    data = sheet.data
    blocks = blocks_of_rows(data)
    headline = _Scorer(metric, sheet, selection.headline, blocks)
    overall = headline.with_interval()
    sides = []
    for side in selection.sides:
        if side is selection.headline:
            sides.append(overall)
        else:
            sides.append(_Scorer(metric, sheet, side, blocks).with_interval())
    folds = headline.folds()
    fold_scores = [fold.score for fold in folds]
    leaked_rows = clean_rows = _UNKNOWN
    if leaked is not None:
        clean_rows, leaked_rows = headline.clean_and_leaked(leaked)
    if overall.interval_note:
        warnings = [overall.interval_note, *warnings]
    return Evaluation(
        name=data.interpretation.inputs[0].path,
        keys=[key.name for key in data.linking_keys],
        headline=overall.name,
        rows=overall.rows,
        blocks=overall.blocks,
        by_row=overall.by_row,
        by_group=headline.with_equal_blocks(),
        interval=overall.interval,
        interval_note=overall.interval_note,
        sides=sides,
        unscored_sides=selection.unscored,
        fold_mean=float(np.mean(fold_scores)),
        fold_std=float(np.std(fold_scores)),
        folds=folds,
        worst_groups=headline.worst_blocks(),
        leaked=leaked_rows.score,
        leaked_rows=leaked_rows.rows,
        clean=clean_rows.score,
        clean_rows=clean_rows.rows,
        excluded_rows=max(data.count(split.excluded) for split in data.splits),
        gap=None,
        warnings=list(warnings),
        claim=list(data.interpretation.claim),
        recognised=list(data.interpretation.recognised),
        config=data.interpretation.config,
    )


class _Scorer:
    """Scores the rows of one side, grouped in various ways."""

    def __init__(self, metric: Metric, sheet: AnswerSheet, side: ScoredSide, all_blocks: Grouping) -> None:
        self._metric = metric
        self._data = sheet.data
        self._side = side
        self._answers = sheet.answers(side.rows)
        self._outcomes = metric.outcomes(self._answers)
        self._blocks = all_blocks.of_rows(side.rows)

    def with_interval(self) -> SideScore:
        (whole,) = self._parts(Grouping.as_one(len(self._side.rows), self._blocks.weight), [self._side.name])
        interval = Interval(None, _NO_KEY)
        if self._data.keys:
            interval = find_interval(self._metric, self._outcomes, self._blocks)
        return SideScore(whole.name, whole.rows, self._blocks.count, whole.score, *interval)

    def with_equal_blocks(self) -> float:
        weight = 1 / self._blocks.sizes()[self._blocks.group]
        if self._blocks.weight is not None:
            weight *= self._blocks.weight
        return float(self._outcomes.scores(Grouping.as_one(len(weight), weight)).item())

    def folds(self) -> list[Part]:
        """Score each side of each split that the rows come from."""
        names: list[str] = []
        folds = []
        for portion in self._side.portions:
            split = portion.split
            side = gather(split.side, portion.placements)
            is_scored = mark(side, len(split.sides))
            folds.append(gather(np.cumsum(is_scored) - 1 + len(names), side))
            prefix = f"{split.name} " if len(self._side.portions) > 1 else ""
            names += [prefix + split.sides[number].name for number in np.flatnonzero(is_scored)]
        return self._parts(Grouping(np.concatenate(folds), len(names), self._blocks.weight), names)

    def clean_and_leaked(self, leaked: Bools) -> list[_Subset]:
        grouping = Grouping(leaked.astype(np.int8), 2, self._blocks.weight)
        return [
            _Subset(None if np.isnan(score) else float(score), int(rows))
            for score, rows in zip(self._outcomes.scores(grouping), grouping.sizes(), strict=True)
        ]

    def worst_blocks(self) -> list[Part]:
        metric = load_metric(self._metric.block_metric)
        outcomes = self._outcomes
        if metric is not self._metric:
            outcomes = metric.outcomes(self._answers)
        scores = outcomes.scores(self._blocks)
        return worst_blocks(self._data, self._side.rows, self._blocks, scores, higher_is_better=metric.higher_is_better)

    def _parts(self, grouping: Grouping, names: Sequence[str]) -> list[Part]:
        """Score the groups that have a score. One whose lists of labels are all empty may have none."""
        parts = [
            Part(name, float(score), int(rows))
            for name, score, rows in zip(names, self._outcomes.scores(grouping), grouping.sizes(), strict=True)
            if np.isfinite(score)
        ]
        if not parts:
            raise AuditError(f"The rows of {self._side.name} have no {self._metric.name}", "Choose another --metric.")
        return parts
