"""The metrics that rank rows by a rating: the area under the ROC curve, and average precision.

Only rows that one model rated are compared. The score of several models is the mean of theirs, weighted by rows.
"""

import numpy as np

from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.arrays.counting import order_by, ranks_among, run_starts, totals
from groupaudit.metrics.answers import Answers
from groupaudit.metrics.intervals import RARE_BELOW_BLOCKS, Jackknife
from groupaudit.metrics.outcomes import Grouping, divide

_FEWEST_POSITIVE_BLOCKS = 4
_MOST_SCARCE_SHARE = 0.1
"""Average precision has no interval if more of the rows than this lie in folds with fewer blocks of positives."""


class _Runs:
    """Runs of rows, and for each row where its run starts and where it stops."""

    def __init__(self, starts_run: Bools) -> None:
        self.bounds = np.append(np.flatnonzero(starts_run), len(starts_run))
        run = ranks_among(starts_run)
        self.start = self.bounds.take(run)
        self.stop = self.bounds[1:].take(run)


def _running_total(values: Floats) -> Floats:
    """Total the values before each row, and last all of them."""
    before = np.zeros(len(values) + 1)
    np.cumsum(values, out=before[1:])
    return before


class _Ranked:
    """The rows of each group that each model rated, as sets that each run from the lowest rating to the highest."""

    def __init__(self, ratings: "Ratings", group: Ints, weight: Floats) -> None:
        """Sort the rows into sets. Their `group` and `weight` are given in the order of the ratings."""
        self.row = row = order_by(group) if (group[1:] < group[:-1]).any() else slice(None)
        group = group[row]
        self.weight = weight[row]
        model = ratings.model[row]
        self.starts_set = run_starts(group) | run_starts(model)
        self._sets = _Runs(self.starts_set)
        self._ties = _Runs(self.starts_set | run_starts(ratings.rating[row]))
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
        return np.add.reduceat(values, self._sets.bounds[:-1])

    def at_or_below(self, values: Floats) -> Floats:
        """For each row, total the values of the rows in its set that are rated no higher."""
        before = _running_total(values)
        return before.take(self._ties.stop) - before.take(self._sets.start)

    def at_or_above(self, values: Floats) -> Floats:
        before = _running_total(values)
        return before.take(self._sets.stop) - before.take(self._ties.start)

    def below_and_above(self, values: Floats) -> tuple[Floats, Floats]:
        """For each row, total the values on either side of it in its set. Those that tie with it count half on each."""
        before = _running_total(values)
        middle = (before.take(self._ties.start) + before.take(self._ties.stop)) / 2
        return middle - before.take(self._sets.start), before.take(self._sets.stop) - middle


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
        earned_left = earned[model] - parts.total(earnings[parts.row] + self._loss_to_others(models, parts, earnings))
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

    def _loss_to_others(self, models: _Ranked, parts: _Ranked, earnings: Floats) -> Floats:
        """Give values whose total in each part is what the rows of other blocks lose if it is left out."""
        raise NotImplementedError


class OrderedPairs(Ratings):
    """AUROC: how often a positive row is rated above a negative one. A tie counts half."""

    def _earnings(self, ranked: _Ranked) -> Floats:
        negatives_below, _ = ranked.below_and_above(ranked.negative)
        return ranked.positive * negatives_below

    def _most_earned(self, classes: Floats) -> Floats:
        return np.asarray(classes.prod(axis=0))

    def _loss_to_others(self, models: _Ranked, parts: _Ranked, earnings: Floats) -> Floats:
        _, positives_above = models.below_and_above(models.positive)
        _, own_above = parts.below_and_above(parts.positive)
        return parts.negative * (positives_above[parts.row] - own_above)


class Precisions(Ratings):
    """Average precision: for each positive row, the share of positives among the rows rated as high or higher."""

    def _earnings(self, ranked: _Ranked) -> Floats:
        return ranked.positive * ranked.at_or_above(ranked.positive) / ranked.at_or_above(ranked.weight)

    def _most_earned(self, classes: Floats) -> Floats:
        return np.asarray(classes[0])

    def _loss_to_others(self, models: _Ranked, parts: _Ranked, earnings: Floats) -> Floats:
        """From one of a part's ratings down to its next, every positive has the same rows taken from above it.

        Taking m rows, of which p are positive, from the n above one costs it (p - m * its precision) / (n - m). A whole
        stretch is summed at once, with n / (n - m) taken to be the same throughout it.
        """
        inverse_rank = 1 / models.at_or_above(models.weight)

        def over_rank(values: Floats) -> Floats:
            """For the stretch below each row of a part, total the values of other blocks, each divided by its n."""
            values = values * inverse_rank
            up_to_row = models.at_or_below(values)[parts.row] - parts.at_or_below(values[parts.row])
            return up_to_row - np.where(parts.starts_set, 0, np.roll(up_to_row, 1))

        taken = parts.at_or_above(parts.weight)
        positives = over_rank(models.positive)
        usual_inverse_rank = divide(over_rank(models.positive * inverse_rank), positives).clip(0, 1 / (taken + 1))
        loss = parts.at_or_above(parts.positive) * positives - taken * over_rank(earnings)
        return divide(loss, 1 - taken * usual_inverse_rank)

    def _obstacle(self, parts: _Ranked, model: Ints, weights: Floats) -> str | None:
        is_scarce = totals(model, parts.classes[0] > 0) < _FEWEST_POSITIVE_BLOCKS
        if np.average(is_scarce, weights=weights) > _MOST_SCARCE_SHARE:
            return "the positives of a fold or side lie in so few blocks that the score runs high, and has no interval"
        return None
