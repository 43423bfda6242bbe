"""Tell a column of measurements from a column of classes."""

import pyarrow as pa

from groupaudit.arrays.text import matching

MAX_LABELS = 50_000


def is_measurement(text: pa.Array, least: int = 21) -> bool:
    """Are these at least `least` values, and many of them numbers with a fraction?"""
    some = text[:10_000]
    return len(some) >= least and bool(matching(some, r"^-?[0-9]*[.,][0-9]+([eE]-[0-9]+)?$").mean() > 0.3)
