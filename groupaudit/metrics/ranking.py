"""The metrics that rank rows by a rating: the area under the ROC curve, and average precision.

Only rows that one model rated are compared. The score of several models is the mean of theirs, weighted by rows.
"""

import numpy as np

from groupaudit.arrays import Floats, Ints
from groupaudit.arrays.counting import order_by, ranks_among, run_starts, totals
from groupaudit.metrics.answers import Answers
from groupaudit.metrics.intervals import RARE_BELOW_BLOCKS, Jackknife
from groupaudit.metrics.outcomes import Grouping, divide

_MOST_SCARCE_SHARE = 0.25


class _Ranked:
    """The rows of each group that each model rated, as sets that each run from the lowest rating to the highest."""

    def __init__(self, ratings: "Ratings", group: Ints, weight: Floats) -> None:
        """Sort the rows into sets. Their `group` and `weight` are given in the order of the ratings."""
        self.row = row = order_by(group)
        group = group[row]
        self.weight = weight[row]
        model = ratings.model[row]
        self.starts_set = run_starts(group) | run_starts(model)
        self.set_of_row = ranks_among(self.starts_set)
        self._level = ranks_among(self.starts_set | run_starts(ratings.rating[row]))
        """The rank of the rating. Ties within a set have one level."""
        self.group = group[self.starts_set]
        self.model = model[self.starts_set]
        """The group and the model of each set."""
        self.positive = self.weight * ratings.is_positive[row]
        """What each row weighs as a positive. It is 0 for a negative row."""
        self.negative = self.weight - self.positive
        self.classes = np.array([self.total(self.positive), self.total(self.negative)])
        """The positives and the negatives of each set."""

    def total(self, values: Floats) -> Floats:
        """Total the values of each set."""
        return totals(self.set_of_row, values)

    def below(self, values: Floats, ties: float) -> Floats:
        """For each row, total the values at the lower levels of its set, and a share of those that tie with it."""
        at_level = totals(self._level, values)
        in_set = self.total(values)
        up_to_level = np.cumsum(at_level) - at_level * (1 - ties)
        in_earlier_sets = np.cumsum(in_set) - in_set
        return np.take(up_to_level, self._level) - np.take(in_earlier_sets, self.set_of_row)

    def above(self, values: Floats, ties: float) -> Floats:
        """Do as `below` does, for the higher levels."""
        return np.take(self.total(values), self.set_of_row) - self.below(values, 1 - ties)


class Ratings:
    """The rows of each model in turn, from the lowest rating to the highest. A subclass says what a set earns."""

    def __init__(self, answers: Answers) -> None:
        rating = answers.numbers(answers.sheet.prediction)
        by_rating = np.argsort(rating)
        self.order = order = by_rating[order_by(answers.models[by_rating])]
        self.rating = rating[order]
        self.is_positive = answers.is_positive[order]
        self.model = answers.models[order]

    def scores(self, grouping: Grouping) -> Floats:
        parts = _Ranked(self, grouping.group[self.order], grouping.weight[self.order])
        weighed = self._weigh(parts.total(self._earnings(parts)), parts.classes)
        weighted_scores, weights = (totals(parts.group, own, grouping.size) for own in weighed)
        return divide(weighted_scores, weights, if_empty=np.nan).clip(0, 1)

    def jackknife(self, blocks: Grouping) -> Jackknife:
        """A part is the rows of one block that one model rated. Leaving a block out changes the models of its parts."""
        row_weight = blocks.weight[self.order]
        models = _Ranked(self, self.model, row_weight)
        parts = _Ranked(self, blocks.group[self.order], row_weight)
        model = np.searchsorted(models.model, parts.model)
        earnings = self._earnings(models)
        earned = models.total(earnings)
        earned_left = earned[model] - parts.total(earnings[parts.row] + self._loss_to_others(models, parts))
        scores, weights = self._weigh(earned, models.classes)
        score_left, weight_left = self._weigh(earned_left, models.classes[:, model] - parts.classes)
        class_shares = [
            totals(parts.group, divide(weights[model] * own, whole[model])) / weights.sum()
            for own, whole in zip(parts.classes, models.classes, strict=True)
        ]
        return Jackknife(
            score=scores.sum() / weights.sum(),
            without_block=divide(
                scores.sum() + totals(parts.group, score_left - scores[model]),
                weights.sum() + totals(parts.group, weight_left - weights[model]),
                if_empty=np.nan,
            ),
            block_share=np.mean(class_shares, axis=0),
            rows=weights.sum(),
            classes=2,
            rare_classes=np.sum(np.count_nonzero(class_shares, axis=1) < RARE_BELOW_BLOCKS),
            obstacle=self._obstacle(parts, model, weights),
        )

    def _obstacle(self, parts: _Ranked, model: Ints, weights: Floats) -> str | None:
        """Say why no interval could be trusted, given the model of each part and the weight of each model."""
        return None

    def _weigh(self, earned: Floats, classes: Floats) -> tuple[Floats, Floats]:
        """Give each set's score times its weight in a mean, and that weight: its rows, or 0 if all are of one class."""
        weight = classes.sum(axis=0) * classes.all(axis=0)
        return weight * divide(earned, self._most_earned(classes)), weight

    def _earnings(self, ranked: _Ranked) -> Floats:
        """Give what each row earns for its set."""
        raise NotImplementedError

    def _most_earned(self, classes: Floats) -> Floats:
        """Give what each set would earn if its ratings were perfect."""
        raise NotImplementedError

    def _loss_to_others(self, models: _Ranked, parts: _Ranked) -> Floats:
        """Give values whose total in each part is what the rows of other blocks lose if it is left out."""
        raise NotImplementedError


class OrderedPairs(Ratings):
    """AUROC: how often a positive row is rated above a negative one. A tie counts half."""

    def _earnings(self, ranked: _Ranked) -> Floats:
        return ranked.positive * ranked.below(ranked.negative, ties=1 / 2)

    def _most_earned(self, classes: Floats) -> Floats:
        return np.asarray(classes.prod(axis=0))

    def _loss_to_others(self, models: _Ranked, parts: _Ranked) -> Floats:
        positives_above = models.above(models.positive, ties=1 / 2)[parts.row] - parts.above(parts.positive, ties=1 / 2)
        return parts.negative * positives_above


class Precisions(Ratings):
    """Average precision: for each positive row, the share of positives among the rows rated as high or higher."""

    def _earnings(self, ranked: _Ranked) -> Floats:
        return ranked.positive * ranked.above(ranked.positive, ties=1) / ranked.above(ranked.weight, ties=1)

    def _most_earned(self, classes: Floats) -> Floats:
        return np.asarray(classes[0])

    def _loss_to_others(self, models: _Ranked, parts: _Ranked) -> Floats:
        """From one of a part's ratings down to its next, every positive has the same rows taken from above it.

        Taking m rows, of which p are positive, from the n above one costs it (p - m * its precision) / (n - m). A whole
        stretch is summed at once, with n / (n - m) taken to be the same throughout it.
        """
        inverse_rank = 1 / models.above(models.weight, ties=1)

        def over_rank(values: Floats) -> Floats:
            """For the stretch below each row of a part, total the values of other blocks, each divided by its n."""
            values = values * inverse_rank
            up_to_row = models.below(values, ties=1)[parts.row] - parts.below(values[parts.row], ties=1)
            return up_to_row - np.where(parts.starts_set, 0, np.roll(up_to_row, 1))

        taken = parts.above(parts.weight, ties=1)
        positives = over_rank(models.positive)
        usual_inverse_rank = divide(over_rank(models.positive * inverse_rank), positives).clip(0, 1 / (taken + 1))
        loss = parts.above(parts.positive, ties=1) * positives - taken * over_rank(self._earnings(models))
        return divide(loss, 1 - taken * usual_inverse_rank)

    def _obstacle(self, parts: _Ranked, model: Ints, weights: Floats) -> str | None:
        is_scarce = totals(model, parts.classes[0] > 0) < RARE_BELOW_BLOCKS
        if np.average(is_scarce, weights=weights) > _MOST_SCARCE_SHARE:
            return "the positives of a fold or side lie in so few blocks that the score runs high, and has no interval"
        return None
