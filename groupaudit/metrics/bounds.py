"""The 95% bounds of a score, on the scales that suit the metrics."""

from math import exp, log, sqrt

import numpy as np

from groupaudit.metrics.metric import Bounds, Jackknife
from groupaudit.metrics.uncertainty import ROUNDING, Z, estimate_bias, find_uncertainty

_ONE_SIDED_Z = 1.6448536269514722
_SKEWNESS_LEFT_IN_LOG_ODDS = 0.5
"""The scale allows for the rest. The share was chosen by simulation."""


def bounds_of_share(jackknife: Jackknife) -> Bounds:
    """Bound a score from 0 to 1 by Wilson's interval, for the number of independent trials that the rows are worth.

    A mean of small classes is biased, so one bound moves out by the bias. The other stays, since a test set that has
    a fixed number of people for each class only seems biased.
    """
    p = jackknife.score
    n = _independent_trials(jackknife)
    bias = estimate_bias(jackknife)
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
        return Z
    room = Z - _ONE_SIDED_Z
    return _ONE_SIDED_Z + room * exp(-abs(bias) / standard_error / (2 * room))


def bounds_of_odds(jackknife: Jackknife) -> Bounds:
    """Bound a score from 0 to 1 on the scale of its log odds, which leaves more room below a score that is near 1."""
    p = jackknife.score
    uncertainty = find_uncertainty(jackknife)
    if uncertainty.standard_error == 0 or p * (1 - p) <= ROUNDING:
        return bounds_of_share(jackknife)
    log_odds = log(p / (1 - p))
    margins = uncertainty._replace(skewness=_SKEWNESS_LEFT_IN_LOG_ODDS * uncertainty.skewness).margins
    low = log_odds - margins.below / (p * (1 - p))
    high = log_odds + margins.above / (p * (1 - p))
    return Bounds(1 / (1 + exp(-low)), 1 / (1 + exp(-high)))


def bounds_of_error(jackknife: Jackknife) -> Bounds:
    """Bound a mean error on a log scale, with more room above where the errors are skewed."""
    score = jackknife.score
    if score == 0:
        return Bounds(0, 0)
    uncertainty = find_uncertainty(jackknife)
    low = score * exp(-uncertainty.t * uncertainty.standard_error / score)
    high = score * exp(uncertainty.margins.above / score)
    return Bounds(low, high)


def _independent_trials(jackknife: Jackknife) -> float:
    """The rows are worth at most a trial each, and at least a trial for each block.

    A perfect score says nothing of how errors cluster, so then whole blocks are taken to fail together.
    """
    uncertainty = find_uncertainty(jackknife)
    variance_of_trial = jackknife.score * (1 - jackknife.score)
    if variance_of_trial <= ROUNDING:
        return uncertainty.effective_blocks
    variance = max(uncertainty.standard_error**2, variance_of_trial / jackknife.rows)
    trials = variance_of_trial / variance * (Z / uncertainty.t) ** 2
    return max(trials, uncertainty.effective_blocks)
