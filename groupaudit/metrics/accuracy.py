"""Accuracy: the share of rows whose prediction is their label. A list of labels must be right as a whole."""

from groupaudit.metrics.answers import Answers, Floats
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Guessing, Metric, totals


def _outcomes(answers: Answers) -> ClassMean:
    missed_one, added_one = (named.edges.touching(~named.matched) for named in answers.classes)
    return ClassMean(~missed_one & ~added_one)


def _guessing(answers: Answers, weight: Floats) -> Guessing:
    return Guessing(totals(answers.whole_labels, weight).max() / weight.sum(), "always the commonest label")


METRIC = Metric("accuracy", _outcomes, _guessing)
