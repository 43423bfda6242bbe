"""The 95% interval of a score or of a gap, or the reason that it has none."""

from math import sqrt
from typing import NamedTuple

from groupaudit.metrics.metric import Bounds, Grouping, Jackknife, Metric, Outcomes
from groupaudit.metrics.uncertainty import (
    ROUNDING,
    Margins,
    Z,
    block_pull,
    count_effective_blocks,
    estimate_bias,
    find_uncertainty,
)
from groupaudit.wording import counted

_FEWEST_BLOCKS = 5
_FEWEST_EFFECTIVE_BLOCKS = 4
_ROUGH_BELOW_BLOCKS = 20
_ROUGH_ABOVE_SHARE = 0.25
_ERROR_OF_RARE_CLASS = 0.25
"""How far the score of a rare class is taken to be from its true value."""
_MOST_BIAS = 3
"""In standard errors. A larger bias is not itself known well enough to allow for."""


class Interval(NamedTuple):
    bounds: tuple[float, float] | None
    """A plain tuple, which JSON shows as a list."""
    note: str | None = None
    """Why there are no bounds, or why they are rough."""


def find_interval(metric: Metric, outcomes: Outcomes, blocks: Grouping) -> Interval:
    """Give bounds that hold the true score about 95% of the time, or the reason that there are none."""
    return too_few_blocks(blocks.count) or judge_score(metric, outcomes.jackknife(blocks))


def too_few_blocks(blocks: int) -> Interval | None:
    if blocks < _FEWEST_BLOCKS:
        return Interval(None, f"the rows form only {counted(blocks, 'block')}, too few for an interval")
    return None


def judge_score(metric: Metric, jackknife: Jackknife) -> Interval:
    """Give the interval of a score whose rows are in enough blocks."""
    if count_effective_blocks(jackknife) < _FEWEST_EFFECTIVE_BLOCKS:
        largest_share = jackknife.block_share.max()
        return Interval(None, f"one block decides {largest_share:.0%} of the score, too much for an interval")
    bounds = metric.bounds(jackknife)
    if bounds.high - bounds.low <= ROUNDING * jackknife.score:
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
    uncertainty = find_uncertainty(gap)
    if uncertainty.standard_error <= ROUNDING * max(earlier.score, later.score):
        return Interval(None, "the gap is the same in every block, so nothing shows how much it could vary")
    combined = _combined_margins(metric, earlier, later)
    below = (uncertainty.margins.below + combined.below) / 2
    above = (uncertainty.margins.above + combined.above) / 2
    return Interval((gap.score - below, gap.score + above), _why_rough(gap))


def _combined_margins(metric: Metric, earlier: Jackknife, later: Jackknife) -> Margins:
    """Put the margins of a gap together from those of its two scores, as Newcombe does for paired proportions."""
    correlation = 0.0
    scale = find_uncertainty(earlier).standard_error * find_uncertainty(later).standard_error
    if scale:
        correlation = float((block_pull(earlier) * block_pull(later)).sum()) / scale

    def combine(one: float, other: float) -> float:
        return sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    earlier_bounds = metric.bounds(earlier)
    later_bounds = metric.bounds(later)
    return Margins(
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


def _too_rare(jackknife: Jackknife, bounds: Bounds) -> str | None:
    """Give the reason, if small classes could move the score by more than the bounds allow for."""
    if jackknife.classes == 1:
        return None
    bias = abs(estimate_bias(jackknife))
    standard_error = (bounds.high - bounds.low - bias) / (2 * Z)
    if _ERROR_OF_RARE_CLASS * jackknife.rare_classes / jackknife.classes > standard_error:
        return f"with {jackknife.rare_classes:,} of its {jackknife.classes:,} classes rare, the score has no interval"
    if bias > _MOST_BIAS * standard_error:
        return "each class is in so few blocks that the score may be biased, and it has no interval"
    return None
