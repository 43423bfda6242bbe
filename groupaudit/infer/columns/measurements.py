"""Tell from its values whether a column holds measurements."""

import pyarrow as pa

from groupaudit.arrays.text import matching

_FEWEST_MEASUREMENTS = 21
_SAMPLE_SIZE = 10_000
_SHARE_OF_FRACTIONS = 0.3
_FRACTION = r"^-?[0-9]*[.,][0-9]+([eE]-[0-9]+)?$"


def is_measurement(text: pa.Array, least: int = _FEWEST_MEASUREMENTS) -> bool:
    """Tell whether there are at least `least` distinct values, and many of them are numbers with a fraction."""
    sample = text[:_SAMPLE_SIZE]
    return len(sample) >= least and bool(matching(sample, _FRACTION).mean() > _SHARE_OF_FRACTIONS)
