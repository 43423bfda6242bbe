"""The gap that `--embargo` asks for. It can be parsed before any data is read."""

import re
from decimal import Decimal
from typing import NamedTuple

from groupaudit.errors import AuditError

_SECOND = 10**9
_MINUTE = 60 * _SECOND
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR
_WEEK = 7 * _DAY
NANOSECONDS_IN = {
    "ns": 1,
    "us": 10**3,
    "ms": 10**6,
    "s": _SECOND,
    "sec": _SECOND,
    "second": _SECOND,
    "min": _MINUTE,
    "minute": _MINUTE,
    "h": _HOUR,
    "hr": _HOUR,
    "hour": _HOUR,
    "d": _DAY,
    "day": _DAY,
    "w": _WEEK,
    "week": _WEEK,
}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?"
_GAP = rf"(?P<number>{_NUMBER})\s*(?:(?P<unit>{'|'.join(NANOSECONDS_IN)})s?)?"


class Gap(NamedTuple):
    """A length of time, or a plain number for a column that holds plain numbers."""

    text: str
    """The gap as the user wrote it."""
    amount: int | float
    """The gap in nanoseconds if it has a unit, and otherwise the number itself."""
    has_unit: bool


def parse_gap(text: str | None) -> Gap:
    """Parse a number with or without a unit. No text means a gap of 0.

    >>> parse_gap("1.5 ms")
    Gap(text='1.5 ms', amount=1500000, has_unit=True)
    """
    text = text or "0"
    match = re.fullmatch(_GAP, text.strip().lower())
    if match is None:
        raise AuditError(
            f"--embargo {text} is not a gap", "Give a number, or one with a unit: 500ms, 30s, 30min, 12h, 7d."
        )
    unit = match["unit"]
    amount = Decimal(match["number"])
    if unit:
        amount *= NANOSECONDS_IN[unit]
    is_whole = amount == int(amount)  # a float would round a large count of nanoseconds
    return Gap(text, int(amount) if is_whole else float(amount), has_unit=bool(unit))
