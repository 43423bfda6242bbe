"""The area under the ROC curve: how often a positive row is rated above a negative one. A tie counts half.

Only rows that one model rated are compared. The score of several models is the mean of theirs, weighted by rows.
"""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import order_by, run_starts
from groupaudit.metrics.answers import Answers
from groupaudit.metrics.bounds import bounds_of_odds
from groupaudit.metrics.metric import RARE_BELOW_BLOCKS, Floats, Grouping, Guessing, Jackknife, Metric, divide

_COIN_TOSS = 0.5


class _Pairs(NamedTuple):
    """For each of some sets of rows, the weight of its two classes, and of its pairs that are in the right order."""

    positives: Floats
    negatives: Floats
    ordered: Floats

    @property
    def weight(self) -> Floats:
        """What each set counts for in a mean: its rows, or nothing if they are all of one class."""
        has_both_classes = (self.positives > 0) & (self.negatives > 0)
        return np.where(has_both_classes, self.positives + self.negatives, 0)

    @property
    def weighted_score(self) -> Floats:
        return self.weight * divide(self.ordered, self.positives * self.negatives, if_empty=0)

    def at(self, sets: Ints) -> "_Pairs":
        return _Pairs(self.positives[sets], self.negatives[sets], self.ordered[sets])


class _Ranked(NamedTuple):
    """Rows that are ranked within sets. The sets follow each other, each from its lowest rating to its highest."""

    of_set: Ints
    level: Ints
    """The rank of the rating. Ties within a set have one level."""
    positive: Floats
    """What each row weighs as a positive. It is 0 for a negative row."""
    negative: Floats

    def totals(self, weight: Floats) -> Floats:
        return np.bincount(self.of_set, weight).astype(np.float64)

    def below(self, weight: Floats) -> Floats:
        """For each row, total the weight at the lower levels of its set, and half of that at its own."""
        at_level = np.bincount(self.level, weight)
        in_set = self.totals(weight)
        up_to_level = np.cumsum(at_level) - at_level / 2
        in_earlier_sets = np.cumsum(in_set) - in_set
        below: Floats = up_to_level[self.level] - in_earlier_sets[self.of_set]
        return below

    def pairs(self) -> _Pairs:
        ordered = self.positive * self.below(self.negative)
        return _Pairs(self.totals(self.positive), self.totals(self.negative), self.totals(ordered))


class _Parts(NamedTuple):
    """A part is the rows of one group that one model rated."""

    group: Ints
    model: Ints
    ranked: _Ranked
    order: Ints
    """For each row of `ranked`, its place in the ranking that it came from."""


class _Ranking(NamedTuple):
    """The rows of each model in turn, from the lowest rating to the highest."""

    row: Ints
    model: Ints
    level: Ints
    is_positive: Bools

    def scores(self, grouping: Grouping) -> Floats:
        parts = self._parts(grouping, self._by_model(grouping))
        pairs = parts.ranked.pairs()
        weighted_scores = np.bincount(parts.group, pairs.weighted_score, grouping.count)
        weights = np.bincount(parts.group, pairs.weight, grouping.count)
        return divide(weighted_scores, weights, if_empty=np.nan).clip(0, 1)

    def jackknife(self, blocks: Grouping) -> Jackknife:
        ranked = self._by_model(blocks)
        models = ranked.pairs()
        positives_above = models.positives[self.model] - ranked.below(ranked.positive)
        ordered_of_row = ranked.positive * ranked.below(ranked.negative) + ranked.negative * positives_above

        # Leaving a block out removes the pairs of each of its rows, which counts those inside the block twice.
        parts = self._parts(blocks, ranked)
        own = parts.ranked.pairs()
        whole = models.at(parts.model)
        left = _Pairs(
            positives=whole.positives - own.positives,
            negatives=whole.negatives - own.negatives,
            ordered=whole.ordered - parts.ranked.totals(ordered_of_row[parts.order]) + own.ordered,
        )

        def by_block(of_parts: Floats) -> Floats:
            return np.bincount(parts.group, of_parts, blocks.count).astype(np.float64)

        weight = float(models.weight.sum())
        weighted_score = float(models.weighted_score.sum())
        weight_left = weight + by_block(left.weight - whole.weight)
        weighted_score_left = weighted_score + by_block(left.weighted_score - whole.weighted_score)
        share_of_positives = by_block(divide(whole.weight * own.positives, whole.positives, if_empty=0)) / weight
        share_of_negatives = by_block(divide(whole.weight * own.negatives, whole.negatives, if_empty=0)) / weight
        blocks_with_class = [np.count_nonzero(share_of_positives), np.count_nonzero(share_of_negatives)]
        return Jackknife(
            score=weighted_score / weight,
            without_block=divide(weighted_score_left, weight_left, if_empty=np.nan),
            block_share=(share_of_positives + share_of_negatives) / 2,
            rows=weight,
            classes=2,
            rare_classes=sum(int(count < RARE_BELOW_BLOCKS) for count in blocks_with_class),
        )

    def _by_model(self, grouping: Grouping) -> _Ranked:
        weight = np.ones(len(self.row))
        if grouping.weight is not None:
            weight = grouping.weight[self.row]
        positive = weight * self.is_positive
        return _Ranked(self.model, self.level, positive, negative=weight - positive)

    def _parts(self, grouping: Grouping, by_model: _Ranked) -> _Parts:
        group = grouping.group[self.row]
        order = order_by(group)
        group = group[order]
        model = self.model[order]
        starts_part = run_starts(group) | run_starts(model)
        starts_level = starts_part | run_starts(self.level[order])
        ranked = _Ranked(
            of_set=np.cumsum(starts_part) - 1,
            level=np.cumsum(starts_level) - 1,
            positive=by_model.positive[order],
            negative=by_model.negative[order],
        )
        return _Parts(group[starts_part], model[starts_part], ranked, order)


def _outcomes(answers: Answers) -> _Ranking:
    ratings = answers.predicted_numbers
    order = np.argsort(ratings)
    order = order[order_by(answers.models[order])]
    model = answers.models[order]
    level = np.cumsum(run_starts(model) | run_starts(ratings[order])) - 1
    return _Ranking(order, model, level, is_positive=answers.is_positive[order])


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
