"""Mean absolute error: how far the predictions are from the labels, on average."""

import numpy as np

from groupaudit.metrics.answers import Answers
from groupaudit.metrics.bounds import bounds_of_error
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Floats, Guessing, Metric


def _outcomes(answers: Answers) -> ClassMean:
    return ClassMean.of_rows(np.abs(answers.label_numbers - answers.predicted_numbers))


def _guessing(answers: Answers, weight: Floats | None) -> Guessing:
    labels = answers.label_numbers
    median = np.quantile(labels, 0.5, weights=weight, method="inverted_cdf")
    return Guessing(float(np.average(np.abs(labels - median), weights=weight)), "always the median label")


METRIC = Metric(
    name="mae",
    takes="numbers",
    higher_is_better=False,
    outcomes=_outcomes,
    bounds=bounds_of_error,
    guessing=_guessing,
    block_metric="mae",
)
