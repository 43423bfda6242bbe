"""Mean absolute error: how far the predictions are from the labels, on average."""

import numpy as np

from groupaudit.metrics.answers import Answers
from groupaudit.metrics.intervals import bounds_of_error
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Metric


def _outcomes(answers: Answers) -> ClassMean:
    labels, predictions = answers.numbers
    return ClassMean.of_rows(np.abs(labels - predictions))


METRIC = Metric(
    name="mae",
    takes_classes=False,
    higher_is_better=False,
    outcomes=_outcomes,
    bounds=bounds_of_error,
    block_metric="mae",
)
