"""Mean absolute error: how far the predictions are from the labels, on average."""

import numpy as np

from groupaudit.metrics.answers import Answers, Floats
from groupaudit.metrics.intervals import bounds_of_error
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Guessing, Metric


def _outcomes(answers: Answers) -> ClassMean:
    return ClassMean(abs(answers.numbers(answers.sheet.label) - answers.numbers(answers.sheet.prediction)))


def _guessing(answers: Answers, weight: Floats) -> Guessing:
    labels = answers.numbers(answers.sheet.label)
    counts = weight if weight.max() > 1 else None  # Without weights, the median is found without sorting.
    median = np.quantile(labels, 0.5, weights=counts, method="inverted_cdf")
    return Guessing(np.average(abs(labels - median), weights=weight), "always the median label")


METRIC = Metric(
    "mae", _outcomes, _guessing, takes="numbers", higher_is_better=False, bounds=bounds_of_error, block_metric="mae"
)
