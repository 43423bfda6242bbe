"""What a metric declares, and what the rest of the package may ask of it."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, mark
from groupaudit.metrics.answers import Answers

Floats = NDArray[np.float64]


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
        is_used = mark(group, self.count)
        weight = None
        if self.weight is not None:
            weight = self.weight[rows]
        return Grouping(gather(np.cumsum(is_used) - 1, group), int(np.count_nonzero(is_used)), weight)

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


class Metric(NamedTuple):
    name: str
    takes_classes: bool
    """True if the predictions must be classes, and not probabilities or other measurements."""
    higher_is_better: bool
    outcomes: Callable[[Answers], Outcomes]
    bounds: Callable[[Jackknife], Bounds]
    """Gives the 95% interval, on a scale that suits the metric."""
    block_metric: str
    """The name of the metric by which single blocks are ranked."""
