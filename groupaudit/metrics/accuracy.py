"""Accuracy: the share of rows whose prediction is their label. A list of labels must be right as a whole."""

from groupaudit.metrics.answers import Answers
from groupaudit.metrics.intervals import bounds_of_share
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Metric


def _outcomes(answers: Answers) -> ClassMean:
    labels, predictions = answers.classes
    missed_one = labels.edges.touching(~labels.matched)
    added_one = predictions.edges.touching(~predictions.matched)
    return ClassMean.of_rows(~missed_one & ~added_one)


METRIC = Metric(
    name="accuracy",
    takes_classes=True,
    higher_is_better=True,
    outcomes=_outcomes,
    bounds=bounds_of_share,
    block_metric="accuracy",
)
