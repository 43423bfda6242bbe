"""The 95% interval of a score, from how the score moves when each block is left out. Nothing here is random."""

from math import exp, sqrt
from typing import NamedTuple

import numpy as np

from groupaudit.metrics.metric import Bounds, Floats, Grouping, Jackknife, Metric, Outcomes
from groupaudit.wording import counted

_FEWEST_BLOCKS = 5
_FEWEST_EFFECTIVE_BLOCKS = 4
_ROUGH_BELOW_BLOCKS = 20
_ROUGH_ABOVE_SHARE = 0.25
_ERROR_OF_RARE_CLASS = 0.25
"""How far the score of a rare class is taken to be from its true value."""
_MOST_BIAS = 3
"""In standard errors. A larger bias is not itself known well enough to allow for."""
_ROUNDING = 1e-12
_Z = 1.959963984540054
"""The normal distribution has 95% of its mass within this many standard deviations."""


class Interval(NamedTuple):
    bounds: tuple[float, float] | None
    """A plain tuple, which JSON shows as a list."""
    note: str | None = None
    """Why there are no bounds, or why they are rough."""


class _Uncertainty(NamedTuple):
    standard_error: float
    effective_blocks: float
    t: float
    """How many standard errors make a 95% interval, given how well the standard error itself is known."""
    skewness: float


def find_interval(metric: Metric, outcomes: Outcomes, blocks: Grouping) -> Interval:
    """Give bounds that hold the true score about 95% of the time, or the reason that there are none."""
    return too_few_blocks(blocks.count) or judge_score(metric, outcomes.jackknife(blocks))


def too_few_blocks(blocks: int) -> Interval | None:
    if blocks < _FEWEST_BLOCKS:
        return Interval(None, f"the rows form only {counted(blocks, 'block')}, too few for an interval")
    return None


def judge_score(metric: Metric, jackknife: Jackknife) -> Interval:
    """Give the interval of a score whose rows are in enough blocks."""
    if _effective_blocks(jackknife) < _FEWEST_EFFECTIVE_BLOCKS:
        return _dominated(jackknife)
    bounds = metric.bounds(jackknife)
    if bounds.high - bounds.low <= _ROUNDING * jackknife.score:
        return Interval(None, "every block has the same score, so nothing shows how much it could vary")
    too_rare = _too_rare(jackknife, bounds)
    if too_rare:
        return Interval(None, too_rare)
    return Interval((bounds.low, bounds.high), _why_rough(jackknife))


def judge_gap(metric: Metric, earlier: Jackknife, later: Jackknife) -> Interval:
    """Give the interval of the later score less the earlier. Each block is left out of both at once."""
    gap = Jackknife(
        score=later.score - earlier.score,
        without_block=later.without_block - earlier.without_block,
        block_share=(later.block_share + earlier.block_share) / 2,
        leverage=(later.leverage + earlier.leverage) / 2,
        rows=later.rows,
    )
    for jackknife in (earlier, later):
        own = judge_score(metric, jackknife)
        if own.bounds is None and jackknife.classes > 1:
            return own
    if _effective_blocks(gap) < _FEWEST_EFFECTIVE_BLOCKS:
        return _dominated(gap)
    uncertainty = _uncertainty(gap)
    if uncertainty.standard_error <= _ROUNDING * max(earlier.score, later.score):
        return Interval(None, "the gap is the same in every block, so nothing shows how much it could vary")
    margin = uncertainty.t * uncertainty.standard_error
    return Interval((gap.score - margin, gap.score + margin), _why_rough(gap))


def _dominated(jackknife: Jackknife) -> Interval:
    return Interval(None, f"one block decides {jackknife.block_share.max():.0%} of the score, too much for an interval")


def _why_rough(jackknife: Jackknife) -> str | None:
    blocks = len(jackknife.block_share)
    if blocks < _ROUGH_BELOW_BLOCKS:
        return f"the rows form only {counted(blocks, 'block')}, so the interval is rough"
    largest_share = jackknife.block_share.max()
    if largest_share > _ROUGH_ABOVE_SHARE:
        return f"one block decides {largest_share:.0%} of the score, so the interval is rough"
    return None


def bounds_of_share(jackknife: Jackknife) -> Bounds:
    """Bound a score from 0 to 1 by Wilson's interval, for the number of independent trials that the rows are worth.

    A mean of small classes is biased, so one bound moves out by the bias. The other stays, since a test set that has
    a fixed number of people for each class only seems biased.
    """
    p = jackknife.score
    n = _independent_trials(jackknife)
    centre = (p + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    margin = _Z * sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    bias = _bias(jackknife)
    low = np.clip(centre - margin - max(bias, 0), 0, p)
    high = np.clip(centre + margin - min(bias, 0), p, 1)
    return Bounds(float(low), float(high))


def bounds_of_error(jackknife: Jackknife) -> Bounds:
    """Bound a mean error on a log scale.

    A sample tends to miss the rare large errors, so the upper bound also gets the Edgeworth term for skewness.
    """
    score = jackknife.score
    if score == 0:
        return Bounds(0, 0)
    uncertainty = _uncertainty(jackknife)
    relative_error = uncertainty.standard_error / score
    for_skewness = max(uncertainty.skewness, 0) * (2 * _Z**2 + 1) / 6
    low = score * exp(-uncertainty.t * relative_error)
    high = score * exp((uncertainty.t + for_skewness) * relative_error)
    return Bounds(low, high)


def _independent_trials(jackknife: Jackknife) -> float:
    """The rows are worth at most a trial each, and at least a trial for each block.

    A perfect score says nothing of how errors cluster, so then whole blocks are taken to fail together.
    """
    uncertainty = _uncertainty(jackknife)
    variance_of_trial = jackknife.score * (1 - jackknife.score)
    if variance_of_trial == 0:
        return uncertainty.effective_blocks
    variance = max(uncertainty.standard_error**2, variance_of_trial / jackknife.rows)
    trials = variance_of_trial / variance * (_Z / uncertainty.t) ** 2
    return max(trials, uncertainty.effective_blocks)


def _uncertainty(jackknife: Jackknife) -> _Uncertainty:
    effective_blocks = _effective_blocks(jackknife)
    freedom = effective_blocks - 1
    pull: Floats = (jackknife.score - jackknife.without_block) * np.sqrt(1 - jackknife.block_share)
    standard_error = sqrt(np.square(pull).sum())
    if standard_error <= _ROUNDING * abs(jackknife.score):
        return _Uncertainty(0, effective_blocks, _student_t(freedom), skewness=0)

    # Satterthwaite's rule: a variance that comes from a few blocks has few degrees of freedom.
    share_of_variance = np.square(pull / standard_error)
    unevenness = float(np.square(share_of_variance).sum()) - 1 / len(pull)
    if unevenness * freedom > 2:
        freedom = 2 / unevenness
    skewness = float((share_of_variance * pull).sum()) / standard_error
    return _Uncertainty(standard_error, effective_blocks, _student_t(freedom), skewness)


def _effective_blocks(jackknife: Jackknife) -> float:
    """Kish's count: how many blocks of equal size these blocks are worth."""
    return 1 / float(np.square(jackknife.block_share).sum())


def _bias(jackknife: Jackknife) -> float:
    """Estimate by how much the score exceeds the true one, on average. It is 0 for a plain mean."""
    return float(((1 - jackknife.block_share) * (jackknife.without_block - jackknife.score)).sum())


def _too_rare(jackknife: Jackknife, bounds: Bounds) -> str | None:
    """Give the reason, if small classes could move the score by more than the bounds allow for."""
    if jackknife.classes == 1:
        return None
    bias = abs(_bias(jackknife))
    standard_error = (bounds.high - bounds.low - bias) / (2 * _Z)
    if _ERROR_OF_RARE_CLASS * jackknife.rare_classes / jackknife.classes > standard_error:
        return f"with {jackknife.rare_classes:,} of its {jackknife.classes:,} classes rare, the score has no interval"
    if bias > _MOST_BIAS * standard_error:
        return "each class is in so few blocks that the score may be biased, and it has no interval"
    return None


def _student_t(freedom: float) -> float:
    """The 97.5th percentile of Student's t, by Fisher's series. It is within 1% from two degrees of freedom up."""
    z = _Z
    terms = [
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    ]
    return sum(term / freedom**power for power, term in enumerate(terms))
