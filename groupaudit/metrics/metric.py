"""What a metric declares, and what the rest of the package may ask of it."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import mark
from groupaudit.metrics.answers import Answers, Floats
from groupaudit.metrics.intervals import Bounding, Jackknife, bounds_of_share


class Grouping(NamedTuple):
    """Rows put into `size` groups, such as blocks or folds. Row i is in `group[i]`, and counts `weight[i]` times."""

    group: Ints
    size: int
    weight: Floats

    def of_rows(self, rows: Ints) -> "Grouping":
        """Keep these rows alone, and number the groups that they are in afresh."""
        group = self.group[rows]
        new_number = np.cumsum(mark(group, self.size)) - 1
        return Grouping(new_number[group], int(new_number[-1]) + 1, self.weight[rows])

    def rows(self) -> Floats:
        """Total the weight of each group."""
        return totals(self.group, self.weight, self.size)


class Outcomes(Protocol):
    """How the predictions for some rows turned out, in a form that can be scored for any grouping of the rows."""

    def scores(self, grouping: Grouping) -> Floats:
        """Score each group on its own. A group with nothing to score gets NaN."""

    def jackknife(self, blocks: Grouping) -> Jackknife:
        """Score all the rows, and again without each block."""


class Guessing(NamedTuple):
    """What a model would score that knew only how common each label is."""

    score: float
    method: str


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
    """The name of the metric by which single blocks are ranked. Few blocks hold every class."""
    needs: str = "a class"
    """What some rows must have for the metric to be defined."""

    @property
    def why_undefined(self) -> str:
        return f"the rows have no {self.name}, which needs {self.needs}"


def totals(group: Ints, values: Floats, size: int = 0) -> Floats:
    """Total the values of each group. There are at least `size` groups."""
    return np.bincount(group, values, size).astype(float, copy=False)


def divide(numerator: Floats, denominator: Floats | Ints, if_empty: float = 0) -> Floats:
    """Divide, and give `if_empty` where the denominator is 0."""
    quotient = np.full(len(numerator), if_empty, float)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient
