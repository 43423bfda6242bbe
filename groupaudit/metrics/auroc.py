"""The area under the ROC curve: how often a positive row is rated above a negative one. A tie counts half.

Only rows that one model rated are compared. The score of several models is the mean of theirs, weighted by rows.
"""

import numpy as np

from groupaudit.arrays import Floats, Ints
from groupaudit.arrays.counting import order_by, ranks_among, run_starts, totals
from groupaudit.metrics.answers import Answers
from groupaudit.metrics.intervals import RARE_BELOW_BLOCKS, Jackknife
from groupaudit.metrics.outcomes import Grouping, divide


class _Ranked:
    """The rows of each group that each model rated, as sets that each run from the lowest rating to the highest."""

    def __init__(self, ratings: "Ratings", group: Ints, weight: Floats) -> None:
        """Sort the rows into sets. Their `group` and `weight` are given in the order of the ratings."""
        self.row = row = order_by(group)
        group = group[row]
        weight = weight[row]
        model = ratings.model[row]
        starts_set = run_starts(group) | run_starts(model)
        self.set_of_row = ranks_among(starts_set)
        self._level = ranks_among(starts_set | run_starts(ratings.rating[row]))
        """The rank of the rating. Ties within a set have one level."""
        self.group = group[starts_set]
        self.model = model[starts_set]
        """The group and the model of each set."""

        self.positive = weight * ratings.is_positive[row]
        """What each row weighs as a positive. It is 0 for a negative row."""
        self.negative = weight - self.positive
        self.ordered = self.positive * self.below(self.negative)
        """The weight of the pairs in which a row is the positive one, and is rated above the negative one."""
        self.pairs = np.array([totals(self.set_of_row, own) for own in (self.positive, self.negative, self.ordered)])
        """The totals of those three, each with an entry for each set."""

    def below(self, weight: Floats) -> Floats:
        """For each row, total the weight at the lower levels of its set, and half of that at its own."""
        at_level = totals(self._level, weight)
        in_set = totals(self.set_of_row, weight)
        up_to_level = np.cumsum(at_level) - at_level / 2
        in_earlier_sets = np.cumsum(in_set) - in_set
        return np.take(up_to_level, self._level) - np.take(in_earlier_sets, self.set_of_row)


def _weigh(positives: Floats, negatives: Floats, ordered: Floats) -> tuple[Floats, Floats]:
    """Give each set's score times its weight in a mean, and that weight: its rows, or 0 if all are of one class."""
    weight = np.where((positives > 0) & (negatives > 0), positives + negatives, 0)
    return weight * divide(ordered, positives * negatives), weight


class Ratings:
    """The rows of each model in turn, from the lowest rating to the highest."""

    def __init__(self, answers: Answers) -> None:
        rating = answers.numbers(answers.sheet.prediction)
        by_rating = np.argsort(rating)
        self.order = order = by_rating[order_by(answers.models[by_rating])]
        self.rating = rating[order]
        self.is_positive = answers.is_positive[order]
        self.model = answers.models[order]

    def scores(self, grouping: Grouping) -> Floats:
        parts = _Ranked(self, grouping.group[self.order], grouping.weight[self.order])
        weighted_scores, weights = (totals(parts.group, own, grouping.size) for own in _weigh(*parts.pairs))
        return divide(weighted_scores, weights, if_empty=np.nan).clip(0, 1)

    def jackknife(self, blocks: Grouping) -> Jackknife:
        row_weight = blocks.weight[self.order]
        models = _Ranked(self, self.model, row_weight)
        weighted_score, weight = map(np.sum, _weigh(*models.pairs))
        positives_of_model, _, _ = models.pairs
        positives_above = positives_of_model[models.set_of_row] - models.below(models.positive)
        ordered_of_row = models.ordered + models.negative * positives_above

        # A part is the rows of one block that one model rated. Leaving it out removes the pairs of each of its rows,
        # which counts those inside it twice.
        parts = _Ranked(self, blocks.group[self.order], row_weight)
        own_positives, own_negatives, own_ordered = parts.pairs
        positives, negatives, ordered = models.pairs[:, np.searchsorted(models.model, parts.model)]
        ordered_left = ordered - totals(parts.set_of_row, ordered_of_row[parts.row]) + own_ordered
        score_of_model, weight_of_model = _weigh(positives, negatives, ordered)
        score_left, weight_left = _weigh(positives - own_positives, negatives - own_negatives, ordered_left)
        class_shares = [
            totals(parts.group, divide(weight_of_model * own_positives, positives)) / weight,
            totals(parts.group, divide(weight_of_model * own_negatives, negatives)) / weight,
        ]
        return Jackknife(
            score=weighted_score / weight,
            without_block=divide(
                weighted_score + totals(parts.group, score_left - score_of_model),
                weight + totals(parts.group, weight_left - weight_of_model),
                if_empty=np.nan,
            ),
            block_share=np.mean(class_shares, axis=0),
            rows=weight,
            classes=2,
            rare_classes=np.sum(np.count_nonzero(class_shares, axis=1) < RARE_BELOW_BLOCKS),
        )
