"""The 95% interval of a score or of a gap, from how it moves when each block is left out. Nothing here is random."""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Floats
from groupaudit.arrays.counting import how_many
from groupaudit.metrics.results import Bounds
from groupaudit.wording import counted

RARE_BELOW_BLOCKS = 3
"""A class that occurs in fewer blocks than this is rare."""
FEWEST_BLOCKS = 5
_FEWEST_EFFECTIVE_BLOCKS = 4
_ROUGH_BELOW_BLOCKS = 20
_ROUGH_ABOVE_SHARE = 0.25
_ERROR_OF_RARE_CLASS = 0.25
"""How far the score of a rare class is taken to be from its true value."""
_MOST_BIAS = 3
"""In standard errors. A larger bias is not itself known well enough to allow for."""
_SKEWNESS_LEFT_IN_LOG_ODDS = 0.5
"""The scale allows for the rest. The share was chosen by simulation."""
_BIAS_PER_ESTIMATE = 1.5
"""The jackknife sees only a part of the bias of average precision. The factor was chosen by simulation."""
_ROUNDING = 1e-12
Z = 1.959963984540054
"""The normal distribution has 95% of its mass within this many standard deviations."""
_ONE_SIDED_Z = 1.6448536269514722
_SKEWNESS_TERM = (2 * Z**2 + 1) / 6
"""By Edgeworth's series, a bound moves by this many standard errors for each unit of skewness."""
_STUDENT_SERIES = (Z, 2.372271230298562, 2.8224986157396112, 2.555849679507722, 1.5895340533938225)
"""The coefficients of Fisher's series for the 97.5th percentile of Student's t, in powers of 1 / freedom.

It is within 1% from two degrees of freedom up.
"""


class Interval(NamedTuple):
    """The bounds of a score, if it has any."""

    bounds: Bounds | None
    note: str | None
    """Why there are no bounds, or why they are rough."""


@dataclass
class Jackknife:
    """A score, how it depends on each of two or more blocks, and how uncertain that makes it."""

    score: float
    without_block: Floats
    """For each block, the score of all the other blocks."""
    block_share: Floats
    """For each block, its share of the say in the score. The shares add up to 1."""
    rows: float
    classes: int = 1
    rare_classes: int = 0
    """How many of the classes that the score is a mean of are seen too seldom to be measured."""
    obstacle: str | None = None
    """A reason of the metric's own for which there is no interval."""

    def __post_init__(self) -> None:
        self.effective_blocks = 1 / np.square(self.block_share).sum()
        """Kish's count: how many blocks of equal size these blocks are worth."""
        self.blocks = how_many(self.block_share)
        """How many blocks have a say."""
        change = self.without_block - self.score
        share_of_others = (1 - self.block_share).clip(0)
        self.bias = (share_of_others * change).sum()
        """By how much the score exceeds the true one, on average. It is 0 for a plain mean."""
        self.pull = pull = -change * np.sqrt(share_of_others)
        """How far each block pulls the score. The squares add up to the variance of the score."""

        self.standard_error = self.skewness = 0.0
        freedom = max(self.blocks - 1.0, 1)
        error = sqrt(np.square(pull).sum())
        if error > _ROUNDING * abs(self.score):
            self.standard_error = error
            share_of_variance = np.square(pull / error)
            self.skewness = (share_of_variance * pull).sum() / error
            # Satterthwaite's rule: a variance that comes from a few blocks has few degrees of freedom.
            unevenness = np.square(share_of_variance).sum() - 1 / self.blocks
            if unevenness * freedom > 2:
                freedom = 2 / unevenness
        self.t = sum(term / freedom**power for power, term in enumerate(_STUDENT_SERIES))
        """How many standard errors make a 95% interval, given how well the standard error itself is known."""

    def margin(self, direction: float) -> float:
        """Tell how far an interval reaches above the score (1) or below it (-1).

        A sample tends to miss the rare large values, so the side of the longer tail gets more room. A `direction` that
        is nearer to 0 allows for only that share of the skewness.
        """
        return (self.t + max(direction * self.skewness, 0) * _SKEWNESS_TERM) * self.standard_error


Bounding = Callable[[Jackknife], Bounds]
"""Gives the 95% bounds of a score, on a scale that suits its metric."""


def bounds_of_share(jackknife: Jackknife) -> Bounds:
    """Bound a score from 0 to 1 by Wilson's interval, for the number of independent trials that the rows are worth.

    A mean of small classes is biased, so one bound moves out by the bias. The other stays, since a test set that has
    a fixed number of people for each class only seems biased.
    """
    p = jackknife.score
    bias = jackknife.bias
    variance_of_trial = p * (1 - p)
    # The rows are worth at most a trial each, and at least a trial for each block. A perfect score says nothing of
    # how errors cluster, so then whole blocks are taken to fail together.
    n = jackknife.effective_blocks
    if variance_of_trial > _ROUNDING:
        variance = max(jackknife.standard_error**2, variance_of_trial / jackknife.rows)
        n = max(n, variance_of_trial / variance * (Z / jackknife.t) ** 2)

    # An interval that is stretched by a bias can miss on one side only, so it needs fewer standard errors. The curve
    # is close to Imbens and Manski's critical value.
    z = Z
    if variance_of_trial:
        room = Z - _ONE_SIDED_Z
        z = _ONE_SIDED_Z + room * exp(-abs(bias) / sqrt(variance_of_trial / n) / (2 * room))
    added_share = z**2 / n  # The centre is as if this share of trials were added, half of them right.
    centre = (p + added_share / 2) / (1 + added_share)
    margin = z * sqrt(variance_of_trial / n + z**2 / (4 * n**2)) / (1 + added_share)
    return np.clip(centre - margin - max(bias, 0), 0, p), np.clip(centre + margin - min(bias, 0), p, 1)


def bounds_of_odds(jackknife: Jackknife) -> Bounds:
    """Bound a score from 0 to 1 on the scale of its log odds, which leaves more room below a score that is near 1."""
    p = jackknife.score
    slope = p * (1 - p)
    if not jackknife.standard_error or slope <= _ROUNDING:
        return bounds_of_share(jackknife)
    log_odds = log(p / (1 - p))
    low = log_odds - jackknife.margin(-_SKEWNESS_LEFT_IN_LOG_ODDS) / slope
    high = log_odds + jackknife.margin(_SKEWNESS_LEFT_IN_LOG_ODDS) / slope
    return 1 / (1 + exp(-low)), 1 / (1 + exp(-high))


def bounds_of_precision(jackknife: Jackknife) -> Bounds:
    """Bound an average precision. It runs high where positives are few, so the lower bound moves out by that bias."""
    low, high = bounds_of_odds(jackknife)
    return low * max(1 - _BIAS_PER_ESTIMATE * max(jackknife.bias, 0) / jackknife.score, 0), high


def bounds_of_error(jackknife: Jackknife) -> Bounds:
    """Bound a mean error on a log scale, with more room above where the errors are skewed."""
    score = jackknife.score
    if not score:
        return 0, 0
    return score * exp(-jackknife.margin(0) / score), score * exp(jackknife.margin(1) / score)


def judge_score(bounding: Bounding, jackknife: Jackknife) -> Interval:
    """Give bounds that hold the true score about 95% of the time, or the reason that there are none."""
    if jackknife.obstacle:
        return Interval(None, jackknife.obstacle)
    if jackknife.effective_blocks < _FEWEST_EFFECTIVE_BLOCKS:
        largest_share = jackknife.block_share.max()
        return Interval(None, f"one block decides {largest_share:.0%} of the score, too much for an interval")
    low, high = bounding(jackknife)
    if high - low <= _ROUNDING * jackknife.score:
        return Interval(None, "every block has the same score, so nothing shows how much it could vary")

    # Small classes could move the score by more than the bounds allow for.
    bias = abs(jackknife.bias)
    standard_error = (high - low - bias) / (2 * Z)
    if jackknife.classes > 1:
        if _ERROR_OF_RARE_CLASS * jackknife.rare_classes / jackknife.classes > standard_error:
            rare = f"{jackknife.rare_classes:,} of its {jackknife.classes:,} classes"
            return Interval(None, f"with {rare} rare, the score has no interval")
        if bias > _MOST_BIAS * standard_error:
            return Interval(None, "each class is in so few blocks that the score may be biased, and it has no interval")
    return _interval(low, high, jackknife)


def judge_gap(bounding: Bounding, earlier: Jackknife, later: Jackknife) -> Interval:
    """Give the interval of the later score less the earlier. Each block is left out of both at once.

    The margins are the mean of two kinds. Those of the gap itself fall short when a sample lacks the rare large errors
    of one model, and those that are put together from the two scores' when the models differ for only a few people.
    """
    for jackknife in (earlier, later):
        own = judge_score(bounding, jackknife)
        if not own.bounds:
            return own
    gap = Jackknife(
        later.score - earlier.score,
        later.without_block - earlier.without_block,
        (later.block_share + earlier.block_share) / 2,
        later.rows,
    )
    if gap.standard_error <= _ROUNDING * max(earlier.score, later.score):
        return Interval(None, "the gap is the same in every block, so nothing shows how much it could vary")
    scale = earlier.standard_error * later.standard_error
    correlation = (earlier.pull * later.pull).sum() / scale if scale else 0

    def combined(one: float, other: float) -> float:
        """Put a margin of the gap together from those of the two scores, as Newcombe does for paired proportions."""
        return sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    earlier_low, earlier_high = bounding(earlier)
    later_low, later_high = bounding(later)
    below = (gap.margin(-1) + combined(later.score - later_low, earlier_high - earlier.score)) / 2
    above = (gap.margin(1) + combined(later_high - later.score, earlier.score - earlier_low)) / 2
    return _interval(gap.score - below, gap.score + above, gap)


def _interval(low: float, high: float, jackknife: Jackknife) -> Interval:
    """Give some bounds as plain numbers, with a note if they are rough."""
    note = None
    block_share = jackknife.block_share
    if jackknife.blocks < _ROUGH_BELOW_BLOCKS:
        rows = "the rows" if block_share.all() else "the rows that count"
        note = f"{rows} form only {counted(jackknife.blocks, 'block')}, so the interval is rough"
    elif block_share.max() > _ROUGH_ABOVE_SHARE:
        note = f"one block decides {block_share.max():.0%} of the score, so the interval is rough"
    return Interval((float(low), float(high)), note)
