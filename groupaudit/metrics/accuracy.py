"""Accuracy: the share of rows whose prediction is their label. A list of labels must be right as a whole."""

import numpy as np

from groupaudit.metrics.answers import Answers
from groupaudit.metrics.bounds import bounds_of_share
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Floats, Guessing, Metric


def _outcomes(answers: Answers) -> ClassMean:
    labels, predictions = answers.classes
    missed_one = labels.edges.touching(~labels.matched)
    added_one = predictions.edges.touching(~predictions.matched)
    return ClassMean.of_rows(~missed_one & ~added_one)


def _guessing(answers: Answers, weight: Floats | None) -> Guessing:
    rows_with_label = np.bincount(answers.whole_labels, weight)
    return Guessing(float(rows_with_label.max() / rows_with_label.sum()), "always the commonest label")


METRIC = Metric(
    name="accuracy",
    takes="classes",
    higher_is_better=True,
    outcomes=_outcomes,
    bounds=bounds_of_share,
    guessing=_guessing,
    block_metric="accuracy",
)
