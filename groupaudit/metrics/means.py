"""Outcomes whose score is a mean. They are totalled once for each group, so no row is scored twice."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import to_arrow
from groupaudit.arrays.counting import gather
from groupaudit.arrays.factorize import factorize
from groupaudit.metrics.metric import RARE_BELOW_BLOCKS, Floats, Grouping, Jackknife, divide

_RARE_BELOW_MENTIONS = 20


class _Totals(NamedTuple):
    """The sums for each pair of a group and a class that occurs."""

    group: Ints
    of_class: Ints
    value: Floats
    weight: Floats


class ClassMean(NamedTuple):
    """Values that are averaged within each class, and then over the classes that occur."""

    value: Floats
    row: Ints | None
    """The row that each value belongs to. None if there is one value for each row."""
    of_class: Ints
    is_biased: bool = False
    """True if the mean of a small class is off on average, as its F1 is and its recall is not."""

    @staticmethod
    def of_rows(value: NDArray[Any]) -> "ClassMean":
        """The plain mean of one value for each row."""
        return ClassMean(value.astype(np.float64, copy=False), row=None, of_class=np.zeros(len(value), np.int8))

    def scores(self, grouping: Grouping) -> Floats:
        totals = self._totals(grouping)
        sum_of_means = np.bincount(totals.group, totals.value / totals.weight, grouping.count)
        classes = np.bincount(totals.group, minlength=grouping.count)
        return divide(sum_of_means, classes, if_empty=np.nan)

    def jackknife(self, blocks: Grouping) -> Jackknife:
        totals = self._totals(blocks)
        class_value = np.bincount(totals.of_class, totals.value)
        class_weight = np.bincount(totals.of_class, totals.weight)
        class_mean = divide(class_value, class_weight, if_empty=0)
        classes = int(np.count_nonzero(class_weight))

        # Leaving a block out changes the means of its own classes, and drops the classes that no other block has.
        value_left = class_value[totals.of_class] - totals.value
        weight_left = class_weight[totals.of_class] - totals.weight
        change = divide(value_left, weight_left, if_empty=0) - class_mean[totals.of_class]
        sum_of_means = class_mean.sum() + np.bincount(totals.group, change, blocks.count)
        classes_left = classes - np.bincount(totals.group, weight_left == 0, blocks.count)

        share_of_class = totals.weight / class_weight[totals.of_class]
        return Jackknife(
            score=float(class_mean.sum() / classes),
            without_block=divide(sum_of_means, classes_left, if_empty=np.nan),
            block_share=np.bincount(totals.group, share_of_class, blocks.count) / classes,
            rows=float(blocks.sizes().sum()),
            classes=classes,
            rare_classes=self._count_rare(totals, class_weight, blocks.count),
        )

    def _totals(self, grouping: Grouping) -> _Totals:
        classes = int(self.of_class.max(initial=0)) + 1
        pair = self.of_class.astype(np.intp)
        if grouping.count > 1:
            pair += self._per_value(np.multiply(grouping.group, classes, dtype=np.intp))
        pairs, position = _number(pair, possible=grouping.count * classes)
        weight = None
        value = self.value
        if grouping.weight is not None:
            weight = self._per_value(grouping.weight)
            value = value * weight
        total_value = np.bincount(position, value, len(pairs)).astype(np.float64)
        total_weight = np.bincount(position, weight, len(pairs)).astype(np.float64)
        occurring = np.flatnonzero(total_weight)
        group, of_class = np.divmod(pairs[occurring], classes)
        return _Totals(group, of_class, total_value[occurring], total_weight[occurring])

    def _per_value(self, per_row: NDArray[Any]) -> NDArray[Any]:
        if self.row is None:
            return per_row
        return gather(per_row, self.row)

    def _count_rare(self, totals: _Totals, class_weight: NDArray[Any], blocks: int) -> int:
        """Count the classes that are in few blocks, or whose mean may be far off on average.

        Those are the ones that are seldom named, and the small ones that are got right in few blocks. Such a class may
        be predicted everywhere, while the few people who have it happen not to be in the sample.
        """
        is_rare = np.bincount(totals.of_class) < RARE_BELOW_BLOCKS
        if self.is_biased:
            blocks_with_hit = np.bincount(totals.of_class, totals.value > 0)
            is_small = class_weight < RARE_BELOW_BLOCKS * class_weight.sum() / blocks
            is_rare |= class_weight < _RARE_BELOW_MENTIONS
            is_rare |= is_small & (blocks_with_hit < RARE_BELOW_BLOCKS)
        return int(np.count_nonzero(is_rare & (class_weight > 0)))


def _number(codes: Ints, *, possible: int) -> tuple[Ints, Ints]:
    """Give a list that has all these codes and is no longer than they are, and the position of each code in it."""
    if possible <= len(codes):
        return np.arange(possible), codes
    position, is_first = factorize([to_arrow(codes)])
    return codes[is_first], position
