"""Macro-F1: the mean F1 of the classes that occur, as a label or as a prediction."""

import numpy as np

from groupaudit.metrics.answers import Answers
from groupaudit.metrics.bounds import bounds_of_share
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Floats, Guessing, Metric


def _outcomes(answers: Answers) -> ClassMean:
    """The F1 of a class is the share of its mentions, in labels and predictions together, that are matched."""
    labels, predictions = answers.classes
    return ClassMean(
        value=np.concatenate([labels.matched, predictions.matched], dtype=np.float64),
        row=np.concatenate([labels.edges.sources(), predictions.edges.sources()], dtype=np.intp),
        of_class=np.concatenate([labels.edges.target, predictions.edges.target]),
        is_biased=True,
    )


def _guessing(answers: Answers, weight: Floats | None) -> Guessing:
    labels, _ = answers.classes
    shares = labels.shares(weight)
    if not answers.holds_lists:
        return Guessing(1 / len(shares), "at random, each class as often as it occurs")
    best_f1 = 2 * shares / (1 + shares)
    return Guessing(float(best_f1.sum()) / max(len(shares), 1), "always every class")


METRIC = Metric(
    name="macro-f1",
    takes="classes",
    higher_is_better=True,
    outcomes=_outcomes,
    bounds=bounds_of_share,
    guessing=_guessing,
    block_metric="accuracy",  # few blocks hold every class
)
