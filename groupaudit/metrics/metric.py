"""What a metric declares, and what the rest of the package may ask of it."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, mark
from groupaudit.metrics.answers import Answers

Floats = NDArray[np.float64]

RARE_BELOW_BLOCKS = 3
"""A class that occurs in fewer blocks than this is rare."""


class Grouping(NamedTuple):
    """Rows put into `count` groups, such as blocks or folds. Row i is in `group[i]`, and counts `weight[i]` times."""

    group: Ints
    count: int  # type: ignore[assignment]  # the plain name hides tuple.count
    weight: Floats | None = None

    @staticmethod
    def as_one(rows: int, weight: Floats | None) -> "Grouping":
        return Grouping(np.zeros(rows, np.int8), 1, weight)

    def of_rows(self, rows: Ints) -> "Grouping":
        """Keep these rows alone, and number the groups that they are in afresh."""
        group = gather(self.group, rows)
        used = np.flatnonzero(mark(group, self.count))
        new_number = np.empty(self.count, np.intp)
        new_number[used] = np.arange(len(used))
        weight = None
        if self.weight is not None:
            weight = self.weight[rows]
        return Grouping(gather(new_number, group), len(used), weight)

    def sizes(self) -> Floats:
        """Total the weight of each group."""
        return np.bincount(self.group, self.weight, self.count).astype(np.float64)


class Jackknife(NamedTuple):
    """A score, and how it depends on each block."""

    score: float
    without_block: Floats
    """For each block, the score of all the other blocks."""
    block_share: Floats
    """For each block, its share of the say in the score. The shares add up to 1."""
    rows: float
    classes: int = 1
    rare_classes: int = 0
    """How many of the classes that the score is a mean of are seen too seldom to be measured."""


class Bounds(NamedTuple):
    low: float
    high: float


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
    name: str
    takes: Literal["classes", "numbers", "ratings"]
    """What the predictions are. A rating, such as a probability, is higher for the positive one of two classes."""
    higher_is_better: bool
    outcomes: Callable[[Answers], Outcomes]
    bounds: Callable[[Jackknife], Bounds]
    """Gives the 95% interval, on a scale that suits the metric."""
    guessing: Callable[[Answers, Floats | None], Guessing]
    """Takes the answers and the weights of their rows."""
    block_metric: str
    """The name of the metric by which single blocks are ranked."""
    needs: str = "a class"
    """What some rows must have for the metric to be defined."""

    @property
    def why_undefined(self) -> str:
        return f"the rows have no {self.name}, which needs {self.needs}"


def divide(numerator: NDArray[Any], denominator: NDArray[Any], *, if_empty: float) -> Floats:
    quotient = np.full(len(numerator), if_empty, np.float64)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient
