"""Balanced accuracy: the mean, over the classes that occur as labels, of the share of their rows that are right."""

import numpy as np

from groupaudit.metrics.answers import Answers
from groupaudit.metrics.bounds import bounds_of_share
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Floats, Guessing, Metric


def _outcomes(answers: Answers) -> ClassMean:
    answers.refuse_lists("one class", "Lists of labels are scored by --metric macro-f1 or accuracy.")
    labels, _ = answers.classes
    return ClassMean(labels.matched.astype(np.float64), row=None, of_class=labels.edges.target)


def _guessing(answers: Answers, weight: Floats | None) -> Guessing:
    labels, _ = answers.classes
    return Guessing(1 / len(labels.shares(weight)), "always the same class")


METRIC = Metric(
    name="balanced-accuracy",
    takes="classes",
    higher_is_better=True,
    outcomes=_outcomes,
    bounds=bounds_of_share,
    guessing=_guessing,
    block_metric="accuracy",  # few blocks hold every class
)
