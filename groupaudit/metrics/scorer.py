"""Score one column of predictions on the rows of one side, grouped in various ways."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import mark
from groupaudit.columns.coding import number_pairs
from groupaudit.metrics import load_metric
from groupaudit.metrics.answers import Answers, AnswerSheet
from groupaudit.metrics.blocks import worst_blocks
from groupaudit.metrics.intervals import Interval, judge_gap, judge_score, too_few_blocks
from groupaudit.metrics.metric import Grouping, Jackknife, Metric
from groupaudit.metrics.results import Part, Ranking, SideScore
from groupaudit.metrics.sides import ScoredSide

_NO_KEY = Interval(None, "no key says which rows belong together, so there is no interval")


class Subset(NamedTuple):
    """The score of the leaked rows, or of the clean ones. It is None if those rows have none."""

    score: float | None
    rows: int | None


class Scorer:
    def __init__(self, metric: Metric, sheet: AnswerSheet, side: ScoredSide, all_blocks: Grouping) -> None:
        self.metric = metric
        self.side = side
        self.blocks = all_blocks.of_rows(side.rows)
        self._data = sheet.data
        fold, self._fold_names = side.folds()
        self._folds = Grouping(fold, len(self._fold_names), self.blocks.weight)
        self.answers = Answers(sheet, side.rows, models=np.zeros_like(fold))
        self.ranking: Ranking | None = None
        if metric.takes == "ratings":
            models = self._models()
            self.ranking = _choose_ranking(models, self.answers.is_positive)
            if self.ranking == "apart":
                self.answers = Answers(sheet, side.rows, models.group)
        self._outcomes = metric.outcomes(self.answers)

    def _models(self) -> Grouping:
        """Group the rows by the model that rated them. Each fold or split has one, as has each fold within the side."""
        inner_fold = self.side.inner_folds(self._data)
        if inner_fold.max() < 0:
            return self._folds
        model, first_rows = number_pairs(self._folds.group, inner_fold + 1)
        return Grouping(model, len(first_rows), self.blocks.weight)

    def with_interval(self) -> SideScore | None:
        """Score the side as a whole. None means that the metric is undefined for its rows."""
        whole = Grouping.as_one(len(self.side.rows), self.blocks.weight)
        score = float(self._outcomes.scores(whole).item())
        if np.isnan(score):
            return None
        interval = self.why_no_interval(self.blocks.count) or judge_score(self.metric, self._jackknife)
        return SideScore(self.side.name, self._data.count(self.side.rows), self.blocks.count, score, *interval)

    def gap_interval(self, earlier: "Scorer") -> Interval:
        """Bound this score less that of other predictions for the same rows."""
        return self.why_no_interval(self.blocks.count) or judge_gap(self.metric, earlier._jackknife, self._jackknife)

    def why_no_interval(self, blocks: int) -> Interval | None:
        """Give the reason, if rows in this many blocks can have no interval whatever their predictions."""
        if not self._data.keys:
            return _NO_KEY
        return too_few_blocks(blocks)

    def with_equal_blocks(self) -> float:
        weight = 1 / self.blocks.sizes()[self.blocks.group]
        if self.blocks.weight is not None:
            weight *= self.blocks.weight
        return float(self._outcomes.scores(Grouping.as_one(len(weight), weight)).item())

    def folds(self) -> list[Part]:
        """Score each side of each split that the rows come from. One for which the metric is undefined gets NaN."""
        scores = self._outcomes.scores(self._folds)
        return [
            Part(name, float(score), int(rows))
            for name, score, rows in zip(self._fold_names, scores, self._folds.sizes(), strict=True)
        ]

    def clean_and_leaked(self, leaked: Bools | None) -> list[Subset]:
        """Score the rows that are not flagged, and those that are. With no flags, nothing is known of either."""
        if leaked is None:
            return [Subset(score=None, rows=None), Subset(score=None, rows=None)]
        grouping = Grouping(leaked.astype(np.int8), 2, self.blocks.weight)
        return [
            Subset(None if np.isnan(score) else float(score), int(rows))
            for score, rows in zip(self._outcomes.scores(grouping), grouping.sizes(), strict=True)
        ]

    def worst_blocks(self) -> list[Part]:
        metric = load_metric(self.metric.block_metric)
        outcomes = self._outcomes
        if metric is not self.metric:
            outcomes = metric.outcomes(self.answers)
        scores = outcomes.scores(self.blocks)
        return worst_blocks(self._data, self.side.rows, self.blocks, scores, higher_is_better=metric.higher_is_better)

    @cached_property
    def _jackknife(self) -> Jackknife:
        return self._outcomes.jackknife(self.blocks)


def _choose_ranking(models: Grouping, is_positive: Bools) -> Ranking | None:
    """The rows of each model are ranked apart, unless that would leave most rows unranked."""
    if models.count < 2:
        return None
    has_positives = mark(models.group[is_positive], models.count)
    has_negatives = mark(models.group[~is_positive], models.count)
    sizes = models.sizes()
    unranked = sizes[~(has_positives & has_negatives)].sum()
    return "pooled" if unranked > sizes.sum() / 2 else "apart"
