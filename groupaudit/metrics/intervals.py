"""The 95% interval of a score, from how the score moves when each block is left out. Nothing here is random."""

from math import exp, log, sqrt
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
_ONE_SIDED_Z = 1.6448536269514722
_SKEWNESS_TERM = (2 * _Z**2 + 1) / 6
"""By Edgeworth's series, a bound moves by this many standard errors for each unit of skewness."""


class Interval(NamedTuple):
    bounds: tuple[float, float] | None
    """A plain tuple, which JSON shows as a list."""
    note: str | None = None
    """Why there are no bounds, or why they are rough."""


class _Margins(NamedTuple):
    """How far an interval reaches on each side of its score."""

    below: float
    above: float


class _Uncertainty(NamedTuple):
    standard_error: float
    effective_blocks: float
    t: float
    """How many standard errors make a 95% interval, given how well the standard error itself is known."""
    skewness: float

    @property
    def margins(self) -> _Margins:
        """A sample tends to miss the rare large values, so the side of the longer tail gets more room."""
        return _Margins(
            below=(self.t + max(-self.skewness, 0) * _SKEWNESS_TERM) * self.standard_error,
            above=(self.t + max(self.skewness, 0) * _SKEWNESS_TERM) * self.standard_error,
        )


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
        largest_share = jackknife.block_share.max()
        return Interval(None, f"one block decides {largest_share:.0%} of the score, too much for an interval")
    bounds = metric.bounds(jackknife)
    if bounds.high - bounds.low <= _ROUNDING * jackknife.score:
        return Interval(None, "every block has the same score, so nothing shows how much it could vary")
    too_rare = _too_rare(jackknife, bounds)
    if too_rare:
        return Interval(None, too_rare)
    return Interval((bounds.low, bounds.high), _why_rough(jackknife))


def judge_gap(metric: Metric, earlier: Jackknife, later: Jackknife) -> Interval:
    """Give the interval of the later score less the earlier. Each block is left out of both at once.

    The margins are the mean of two kinds. Those of the gap itself fall short when a sample lacks the rare large errors
    of one model, and those that are put together from the two scores' when the models differ for only a few people.
    """
    for jackknife in (earlier, later):
        own = judge_score(metric, jackknife)
        if own.bounds is None:
            return own
    gap = Jackknife(
        score=later.score - earlier.score,
        without_block=later.without_block - earlier.without_block,
        block_share=(later.block_share + earlier.block_share) / 2,
        rows=later.rows,
    )
    uncertainty = _uncertainty(gap)
    if uncertainty.standard_error <= _ROUNDING * max(earlier.score, later.score):
        return Interval(None, "the gap is the same in every block, so nothing shows how much it could vary")
    combined = _combined_margins(metric, earlier, later)
    below = (uncertainty.margins.below + combined.below) / 2
    above = (uncertainty.margins.above + combined.above) / 2
    return Interval((gap.score - below, gap.score + above), _why_rough(gap))


def _combined_margins(metric: Metric, earlier: Jackknife, later: Jackknife) -> _Margins:
    """Put the margins of a gap together from those of its two scores, as Newcombe does for paired proportions."""
    correlation = 0.0
    scale = _uncertainty(earlier).standard_error * _uncertainty(later).standard_error
    if scale:
        correlation = float((_pull(earlier) * _pull(later)).sum()) / scale

    def combine(one: float, other: float) -> float:
        return sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    earlier_bounds = metric.bounds(earlier)
    later_bounds = metric.bounds(later)
    return _Margins(
        below=combine(later.score - later_bounds.low, earlier_bounds.high - earlier.score),
        above=combine(later_bounds.high - later.score, earlier.score - earlier_bounds.low),
    )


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
    bias = _bias(jackknife)
    z = _z_beside_bias(bias, standard_error=sqrt(p * (1 - p) / n))
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    low = np.clip(centre - margin - max(bias, 0), 0, p)
    high = np.clip(centre + margin - min(bias, 0), p, 1)
    return Bounds(float(low), float(high))


def _z_beside_bias(bias: float, *, standard_error: float) -> float:
    """An interval that is stretched by a bias can miss on one side only, so it needs fewer standard errors.

    The curve is close to Imbens and Manski's critical value.
    """
    if standard_error == 0:
        return _Z
    room = _Z - _ONE_SIDED_Z
    return _ONE_SIDED_Z + room * exp(-abs(bias) / standard_error / (2 * room))


def bounds_of_odds(jackknife: Jackknife) -> Bounds:
    """Bound a score from 0 to 1 on the scale of its log odds, which leaves more room below a score that is near 1."""
    p = jackknife.score
    uncertainty = _uncertainty(jackknife)
    if uncertainty.standard_error == 0 or p * (1 - p) <= _ROUNDING:
        return bounds_of_share(jackknife)
    log_odds = log(p / (1 - p))
    margin = uncertainty.t * uncertainty.standard_error / (p * (1 - p))
    return Bounds(1 / (1 + exp(margin - log_odds)), 1 / (1 + exp(-margin - log_odds)))


def bounds_of_error(jackknife: Jackknife) -> Bounds:
    """Bound a mean error on a log scale, with more room above where the errors are skewed."""
    score = jackknife.score
    if score == 0:
        return Bounds(0, 0)
    uncertainty = _uncertainty(jackknife)
    low = score * exp(-uncertainty.t * uncertainty.standard_error / score)
    high = score * exp(uncertainty.margins.above / score)
    return Bounds(low, high)


def _independent_trials(jackknife: Jackknife) -> float:
    """The rows are worth at most a trial each, and at least a trial for each block.

    A perfect score says nothing of how errors cluster, so then whole blocks are taken to fail together.
    """
    uncertainty = _uncertainty(jackknife)
    variance_of_trial = jackknife.score * (1 - jackknife.score)
    if variance_of_trial <= _ROUNDING:
        return uncertainty.effective_blocks
    variance = max(uncertainty.standard_error**2, variance_of_trial / jackknife.rows)
    trials = variance_of_trial / variance * (_Z / uncertainty.t) ** 2
    return max(trials, uncertainty.effective_blocks)


def _uncertainty(jackknife: Jackknife) -> _Uncertainty:
    effective_blocks = _effective_blocks(jackknife)
    pull = _pull(jackknife)
    freedom = len(pull) - 1.0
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


def _pull(jackknife: Jackknife) -> Floats:
    """Tell how far each block pulls the score. The squares add up to the variance of the score."""
    pull: Floats = (jackknife.score - jackknife.without_block) * np.sqrt(1 - jackknife.block_share)
    return pull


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
