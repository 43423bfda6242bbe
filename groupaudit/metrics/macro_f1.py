"""Macro-F1: the mean F1 of the classes that occur, as a label or as a prediction."""

import numpy as np

from groupaudit.metrics.answers import Answers, Floats
from groupaudit.metrics.means import ClassMean
from groupaudit.metrics.metric import Guessing, Metric


def _outcomes(answers: Answers) -> ClassMean:
    """The F1 of a class is the share of its mentions, in labels and predictions together, that are matched."""
    mentions = [(matched, edges.target, edges.sources()) for edges, matched in answers.classes]
    matched, of_class, row = map(np.concatenate, zip(*mentions, strict=True))
    return ClassMean(matched, of_class, row.astype(np.intp), is_biased=True)


def _guessing(answers: Answers, weight: Floats) -> Guessing:
    shares = answers.class_shares(weight)
    if not answers.sheet.label.holds_lists:
        return Guessing(1 / len(shares), "at random, each class as often as it occurs")
    best_f1 = 2 * shares / (1 + shares)
    return Guessing(best_f1.sum() / max(len(shares), 1), "always every class")


METRIC = Metric("macro-f1", _outcomes, _guessing)
