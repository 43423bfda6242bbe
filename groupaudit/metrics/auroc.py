"""The area under the ROC curve: how often a positive row is rated above a negative one. A tie counts half."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import order_by, run_starts
from groupaudit.metrics.answers import Answers
from groupaudit.metrics.bounds import bounds_of_odds
from groupaudit.metrics.metric import RARE_BELOW_BLOCKS, Floats, Grouping, Guessing, Jackknife, Metric, divide

_COIN_TOSS = 0.5


class _Pairs(NamedTuple):
    """For each group, the weight of its two classes, and of the pairs of its own rows that are in the right order."""

    positives: Floats
    negatives: Floats
    ordered: Floats


class _Ranking(NamedTuple):
    """The rows from the lowest prediction to the highest."""

    row: Ints
    level: Ints
    """The rank of the prediction. Ties have one level."""
    is_positive: Bools

    def scores(self, grouping: Grouping) -> Floats:
        pairs = self._pairs(grouping)
        return divide(pairs.ordered, pairs.positives * pairs.negatives, if_empty=np.nan).clip(0, 1)

    def jackknife(self, blocks: Grouping) -> Jackknife:
        positive, negative = self._weights(blocks)
        negatives_below = _weight_below(negative, self.level)
        positives_above = positive.sum() - _weight_below(positive, self.level)
        ordered = float((positive * negatives_below).sum())

        # Leaving a block out removes the pairs of each of its rows, which counts those inside the block twice.
        own = self._pairs(blocks)
        of_row = positive * negatives_below + negative * positives_above
        ordered_left = ordered - np.bincount(blocks.group[self.row], of_row, blocks.count) + own.ordered
        positives = own.positives.sum()
        negatives = own.negatives.sum()
        pairs_left = (positives - own.positives) * (negatives - own.negatives)
        return Jackknife(
            score=ordered / float(positives * negatives),
            without_block=divide(ordered_left, pairs_left, if_empty=np.nan),
            block_share=(own.positives / positives + own.negatives / negatives) / 2,
            rows=float(positives + negatives),
            classes=2,
            rare_classes=sum(
                int(np.count_nonzero(weight) < RARE_BELOW_BLOCKS) for weight in (own.positives, own.negatives)
            ),
        )

    def _weights(self, grouping: Grouping) -> tuple[Floats, Floats]:
        """Give what each row weighs as a positive, and as a negative."""
        weight = np.ones(len(self.row))
        if grouping.weight is not None:
            weight = grouping.weight[self.row]
        positive = weight * self.is_positive
        return positive, weight - positive

    def _pairs(self, grouping: Grouping) -> _Pairs:
        group = grouping.group[self.row]
        by_group = order_by(group)
        group = group[by_group]
        positive, negative = (weight[by_group] for weight in self._weights(grouping))
        level = np.cumsum(run_starts(group) | run_starts(self.level[by_group])) - 1

        positives = np.bincount(group, positive, grouping.count).astype(np.float64)
        negatives = np.bincount(group, negative, grouping.count).astype(np.float64)
        in_earlier_groups = np.cumsum(negatives) - negatives
        negatives_below = _weight_below(negative, level) - in_earlier_groups[group]
        ordered = np.bincount(group, positive * negatives_below, grouping.count).astype(np.float64)
        return _Pairs(positives, negatives, ordered)


def _weight_below(weight: Floats, level: Ints) -> Floats:
    """For each row, total the weight at the levels below its own, and half of that at its own."""
    at_level = np.bincount(level, weight)
    below: Floats = np.cumsum(at_level) - at_level / 2
    return below[level]


def _outcomes(answers: Answers) -> _Ranking:
    predictions = answers.predicted_numbers
    order = np.argsort(predictions)
    level = np.cumsum(run_starts(predictions[order])) - 1
    return _Ranking(order, level, is_positive=answers.two_classes.is_positive[order])


def _guessing(answers: Answers, weight: Floats | None) -> Guessing:
    return Guessing(_COIN_TOSS, "any rating that ignores the row")


METRIC = Metric(
    name="auroc",
    takes="ratings",
    higher_is_better=True,
    outcomes=_outcomes,
    bounds=bounds_of_odds,
    guessing=_guessing,
    block_metric="auroc",
    needs="both classes",
)
