"""How uncertain a score is, from how it moves when each block is left out. Nothing here is random."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from groupaudit.metrics.metric import Floats, Jackknife

ROUNDING = 1e-12
Z = 1.959963984540054
"""The normal distribution has 95% of its mass within this many standard deviations."""
_SKEWNESS_TERM = (2 * Z**2 + 1) / 6
"""By Edgeworth's series, a bound moves by this many standard errors for each unit of skewness."""


class Margins(NamedTuple):
    """How far an interval reaches on each side of its score."""

    below: float
    above: float


class Uncertainty(NamedTuple):
    standard_error: float
    effective_blocks: float
    t: float
    """How many standard errors make a 95% interval, given how well the standard error itself is known."""
    skewness: float

    @property
    def margins(self) -> Margins:
        """A sample tends to miss the rare large values, so the side of the longer tail gets more room."""
        return Margins(
            below=(self.t + max(-self.skewness, 0) * _SKEWNESS_TERM) * self.standard_error,
            above=(self.t + max(self.skewness, 0) * _SKEWNESS_TERM) * self.standard_error,
        )


def find_uncertainty(jackknife: Jackknife) -> Uncertainty:
    effective_blocks = count_effective_blocks(jackknife)
    pull = block_pull(jackknife)
    freedom = len(pull) - 1.0
    standard_error = sqrt(np.square(pull).sum())
    if standard_error <= ROUNDING * abs(jackknife.score):
        return Uncertainty(0, effective_blocks, _student_t(freedom), skewness=0)

    # Satterthwaite's rule: a variance that comes from a few blocks has few degrees of freedom.
    share_of_variance = np.square(pull / standard_error)
    unevenness = float(np.square(share_of_variance).sum()) - 1 / len(pull)
    if unevenness * freedom > 2:
        freedom = 2 / unevenness
    skewness = float((share_of_variance * pull).sum()) / standard_error
    return Uncertainty(standard_error, effective_blocks, _student_t(freedom), skewness)


def block_pull(jackknife: Jackknife) -> Floats:
    """Tell how far each block pulls the score. The squares add up to the variance of the score."""
    pull: Floats = (jackknife.score - jackknife.without_block) * np.sqrt(1 - jackknife.block_share)
    return pull


def count_effective_blocks(jackknife: Jackknife) -> float:
    """Kish's count: how many blocks of equal size these blocks are worth."""
    return 1 / float(np.square(jackknife.block_share).sum())


def estimate_bias(jackknife: Jackknife) -> float:
    """Estimate by how much the score exceeds the true one, on average. It is 0 for a plain mean."""
    return float(((1 - jackknife.block_share) * (jackknife.without_block - jackknife.score)).sum())


def _student_t(freedom: float) -> float:
    """The 97.5th percentile of Student's t, by Fisher's series. It is within 1% from two degrees of freedom up."""
    z = Z
    terms = [
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    ]
    return sum(term / freedom**power for power, term in enumerate(terms))
