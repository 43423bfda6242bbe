"""The metrics: how each turns answers into outcomes, and what guessing would score under it."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from groupaudit.arrays import Floats
from groupaudit.arrays.counting import totals
from groupaudit.metrics.answers import Answers
from groupaudit.metrics.intervals import Bounding, bounds_of_error, bounds_of_odds, bounds_of_precision, bounds_of_share
from groupaudit.metrics.outcomes import ClassMean
from groupaudit.metrics.ranking import OrderedPairs, Precisions, Ratings

Outcomes = ClassMean | Ratings
"""How some predictions turned out. Each kind gives the `scores` of any grouping of the rows, and their `jackknife`."""

Guessing = tuple[float, str]
"""What a model would score that knew only how common each label is, and how it would guess."""


_TITLES = {
    "balanced-accuracy": "balanced accuracy",
    "macro-f1": "macro-F1",
    "auroc": "AUROC",
    "auprc": "average precision",
    "mae": "mean absolute error",
}


class Metric(NamedTuple):
    """One way to score predictions. The defaults suit a share of the classes that are right."""

    name: str
    outcomes: Callable[[Answers], Outcomes]
    guessing: Callable[[Answers, Floats], Guessing]
    """Takes the answers and the weights of their rows."""
    takes: Literal["classes", "numbers", "ratings"] = "classes"
    """What the predictions are. A rating, such as a probability, is higher for the positive one of two classes."""
    higher_is_better: bool = True
    bounds: Bounding = bounds_of_share
    block_metric: str = "accuracy"
    """The name of the metric by which single blocks are ranked, if any. Few blocks hold every class."""
    needs: str = "a class"
    """What some rows must have for the metric to be defined."""
    has_positive: bool = False

    @property
    def title(self) -> str:
        """Its name in prose."""
        return _TITLES.get(self.name, self.name)

    @property
    def why_undefined(self) -> str:
        return f"the rows have no {self.name}, which needs {self.needs}"


def _accuracy(answers: Answers) -> ClassMean:
    """The share of rows whose prediction is their label. A list of labels must be right as a whole."""
    missed_one, added_one = (named.edges.touching(~named.matched) for named in answers.classes)
    return ClassMean(~missed_one & ~added_one)


def _guess_commonest(answers: Answers, weight: Floats) -> Guessing:
    return totals(answers.whole_labels, weight).max() / weight.sum(), "always the commonest label"


def _balanced_accuracy(answers: Answers) -> ClassMean:
    """The mean, over the classes that occur as labels, of the share of their rows that are right."""
    answers.sheet.refuse_lists("one class", "Lists of labels are scored by --metric macro-f1 or accuracy.")
    labels, _ = answers.classes
    return ClassMean(labels.matched, labels.edges.target)


def _guess_one_class(answers: Answers, weight: Floats) -> Guessing:
    return 1 / len(answers.class_shares(weight)), "always the same class"


def _macro_f1(answers: Answers) -> ClassMean:
    """The mean F1 of the classes that occur, as a label or as a prediction.

    The F1 of a class is the share of its mentions, in labels and predictions together, that are matched.
    """
    mentions = [(matched, edges.target, edges.sources()) for edges, matched in answers.classes]
    matched, of_class, row = map(np.concatenate, zip(*mentions, strict=True))
    return ClassMean(matched, of_class, row.astype(np.intp), is_biased=True)


def _guess_for_f1(answers: Answers, weight: Floats) -> Guessing:
    shares = answers.class_shares(weight)
    if not answers.sheet.label.holds_lists:
        return 1 / len(shares), "at random, each class as often as it occurs"
    best_f1 = 2 * shares / (1 + shares)
    return best_f1.sum() / max(len(shares), 1), "always every class"


def _recall(answers: Answers, *, of_positives: bool) -> ClassMean:
    """The share of the positive rows that are right, or that of the negative ones."""
    labels, _ = answers.classes
    rows = np.flatnonzero(answers.is_positive == of_positives)
    return ClassMean(labels.matched[rows], row=rows)


def _guess_in_proportion(answers: Answers, weight: Floats, *, of_positives: bool = True) -> Guessing:
    share = np.average(answers.is_positive == of_positives, weights=weight)
    return share, "at random, each class as often as it occurs"


def _guess_precision(answers: Answers, weight: Floats) -> Guessing:
    return np.average(answers.is_positive, weights=weight), "one rating for every row"


def _toss_a_coin(answers: Answers, weight: Floats) -> Guessing:
    return 0.5, "any rating that ignores the row"


def _absolute_error(answers: Answers) -> ClassMean:
    """How far the predictions are from the labels, on average."""
    return ClassMean(abs(answers.numbers(answers.sheet.label) - answers.numbers(answers.sheet.prediction)))


def _guess_median(answers: Answers, weight: Floats) -> Guessing:
    labels = answers.numbers(answers.sheet.label)
    counts = weight if weight.max() > 1 else None  # Without weights, the median is found without sorting.
    median = np.quantile(labels, 0.5, weights=counts, method="inverted_cdf")
    return np.average(abs(labels - median), weights=weight), "always the median label"


_ALL = (
    Metric("accuracy", _accuracy, _guess_commonest),
    Metric("balanced-accuracy", _balanced_accuracy, _guess_one_class),
    Metric("macro-f1", _macro_f1, _guess_for_f1),
    Metric(
        "sensitivity",
        partial(_recall, of_positives=True),
        _guess_in_proportion,
        block_metric="sensitivity",
        needs="a positive row",
        has_positive=True,
    ),
    Metric(
        "specificity",
        partial(_recall, of_positives=False),
        partial(_guess_in_proportion, of_positives=False),
        block_metric="specificity",
        needs="a negative row",
        has_positive=True,
    ),
    Metric(
        "auprc",
        Precisions,
        _guess_precision,
        takes="ratings",
        bounds=bounds_of_precision,
        block_metric="",
        needs="both classes",
        has_positive=True,
    ),
    Metric(
        "auroc",
        OrderedPairs,
        _toss_a_coin,
        takes="ratings",
        bounds=bounds_of_odds,
        block_metric="auroc",
        needs="both classes",
        has_positive=True,
    ),
    Metric(
        "mae",
        _absolute_error,
        _guess_median,
        takes="numbers",
        higher_is_better=False,
        bounds=bounds_of_error,
        block_metric="mae",
    ),
)
METRIC_NAMED = {metric.name: metric for metric in _ALL}
