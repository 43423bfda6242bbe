"""Balanced accuracy: the mean, over the classes that occur as labels, of the share of their rows that are right."""

from groupaudit.metrics.answers import Answers, Floats
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Guessing, Metric


def _outcomes(answers: Answers) -> ClassMean:
    answers.sheet.refuse_lists("one class", "Lists of labels are scored by --metric macro-f1 or accuracy.")
    labels, _ = answers.classes
    return ClassMean(labels.matched, labels.edges.target)


def _guessing(answers: Answers, weight: Floats) -> Guessing:
    return Guessing(1 / len(answers.class_shares(weight)), "always the same class")


METRIC = Metric("balanced-accuracy", _outcomes, _guessing)
