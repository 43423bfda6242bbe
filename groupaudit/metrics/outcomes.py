"""Groupings of rows, and the outcomes whose score in a group is a mean."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.arrays.bridge import to_arrow
from groupaudit.arrays.counting import code_count, how_many, mark, ranks_among, totals
from groupaudit.arrays.factorize import factorize
from groupaudit.metrics.intervals import RARE_BELOW_BLOCKS, Jackknife

_RARE_BELOW_MENTIONS = 20


class Grouping(NamedTuple):
    """Rows put into `size` groups, such as blocks or folds. Row i is in `group[i]`, and counts `weight[i]` times."""

    group: Ints
    size: int
    weight: Floats

    def of_rows(self, rows: Ints) -> "Grouping":
        """Keep these rows alone, and number the groups that they are in afresh."""
        group = self.group[rows]
        new_number = ranks_among(mark(group, self.size))
        return Grouping(new_number[group], int(new_number[-1]) + 1, self.weight[rows])

    def rows(self) -> Floats:
        """Total the weight of each group."""
        return totals(self.group, self.weight, self.size)


class ClassMean(NamedTuple):
    """Values that are averaged within each class, and then over the classes that occur.

    They are totalled once for each group, so no row is scored twice.
    """

    value: Floats | Bools
    of_class: Ints | int = 0
    """The class of each value. With one class for all, the score is their plain mean."""
    row: Ints | slice = slice(None)
    """The row that each value belongs to, unless there is one value for each row."""
    is_biased: bool = False
    """True if the mean of a small class is off on average, as its F1 is and its recall is not."""

    def scores(self, grouping: Grouping) -> Floats:
        """Score each group on its own. A group with nothing to score gets NaN."""
        group, _, value, weight = self._cells(grouping)
        classes = np.bincount(group, minlength=grouping.size)
        return divide(totals(group, value / weight, grouping.size), classes, if_empty=np.nan)

    def jackknife(self, blocks: Grouping) -> Jackknife:
        """Score all the rows, and again without each block."""
        block, of_class, value, weight = self._cells(blocks)
        class_value = totals(of_class, value)
        class_weight = totals(of_class, weight)
        class_mean = divide(class_value, class_weight)
        classes = how_many(class_weight)

        # Leaving a block out changes the means of its own classes, and drops the classes that no other block has.
        weight_left = class_weight[of_class] - weight
        change = divide(class_value[of_class] - value, weight_left) - class_mean[of_class]
        sum_of_means = class_mean.sum() + totals(block, change, blocks.size)
        classes_left = classes - totals(block, weight_left == 0, blocks.size)

        # A biased mean may be far off if its class is seldom named, or is small and got right in few blocks. Such a
        # class may be predicted everywhere, while the few people who have it happen not to be in the sample.
        is_rare = np.bincount(of_class) < RARE_BELOW_BLOCKS
        if self.is_biased:
            is_small = class_weight < RARE_BELOW_BLOCKS * class_weight.sum() / blocks.size
            is_seldom_right = totals(of_class, value > 0) < RARE_BELOW_BLOCKS
            is_rare |= (class_weight < _RARE_BELOW_MENTIONS) | (is_small & is_seldom_right)
        return Jackknife(
            score=class_mean.sum() / classes,
            without_block=divide(sum_of_means, classes_left, if_empty=np.nan),
            block_share=totals(block, weight / class_weight[of_class], blocks.size) / classes,
            rows=min(blocks.weight.sum(), weight.sum()),
            classes=classes,
            rare_classes=how_many(class_weight[is_rare]),
        )

    def _cells(self, grouping: Grouping) -> tuple[Ints, Ints, Floats, Floats]:
        """For each pair of a group and a class that occurs, give the two, and its total value and total weight."""
        classes = code_count(np.asarray(self.of_class))
        cell = np.multiply(grouping.group[self.row], classes, dtype=np.intp)
        cell += self.of_class
        if grouping.size * classes <= len(cell):
            cells = np.arange(grouping.size * classes)
            position = cell
        else:  # a table of all the pairs would be mostly empty
            position, is_first = factorize([to_arrow(cell)])
            cells = cell[is_first]
        weight = grouping.weight[self.row]
        total_weight = totals(position, weight)
        filled = np.flatnonzero(total_weight)
        group, of_class = np.divmod(cells[filled], classes)
        return group, of_class, totals(position, self.value * weight)[filled], total_weight[filled]


def divide(numerator: Floats, denominator: Floats | Ints, if_empty: float = 0) -> Floats:
    """Divide, and give `if_empty` where the denominator is 0."""
    quotient = np.full(len(numerator), if_empty, float)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient
