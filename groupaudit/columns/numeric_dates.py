"""Recognise dates that are written as numbers, such as 20240131 or 2024.01.

Counting with them goes wrong: 20240201 is 70 more than 20240131, and 01022024 is less than 31012024. With the year
first they are at least in order, so they can stay numbers until an embargo has to be added.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import to_arrow, to_numpy
from groupaudit.arrays.text import as_text, matching
from groupaudit.errors import AuditError

_YEAR = "((?:19|20)[0-9]{2}|9999)"
_MONTH = "(0[1-9]|1[0-2])"
_DAY = "(0[1-9]|[12][0-9]|3[01])"
_HOUR = "([01][0-9]|2[0-3])"
_SIXTIETHS = "([0-5][0-9])"
_WEEK = "(?:0[1-9]|[1-4][0-9]|5[0-3])"
_DAY_OF_YEAR = "(?:00[1-9]|0[1-9][0-9]|[12][0-9]{2}|3[0-5][0-9]|36[0-6])"
# A number loses the zero at its front, and a fraction the zero at its end.
_LEADING_DAY = "(?:0?[1-9]|[12][0-9]|3[01])"
_LEADING_MONTH = "(?:0?[1-9]|1[0-2])"
_MONTH_AS_FRACTION = "(?:0[1-9]|1[0-2]?)"

_NO_DATE = "^(?:|0|-1|9+|[^0-9]+)$"
_TRIAL_CELLS = 100
_LEAST_FITTING_SHARE = 0.9
"""A few mistyped dates do not make a column one of plain numbers."""


class _Layout(NamedTuple):
    example: str
    pattern: str
    is_in_order: bool
    """Whether a later date is always a larger number."""
    iso: str | None = None
    """Rewrites a match in ISO 8601. None if the digits do not settle the date."""


_READABLE_LAYOUTS = (
    _Layout("20240131", _YEAR + _MONTH + _DAY, is_in_order=True, iso=r"\1-\2-\3"),
    _Layout("2024013109", _YEAR + _MONTH + _DAY + _HOUR, is_in_order=True, iso=r"\1-\2-\3T\4"),
    _Layout("202401310930", _YEAR + _MONTH + _DAY + _HOUR + _SIXTIETHS, is_in_order=True, iso=r"\1-\2-\3T\4:\5"),
    _Layout(
        "20240131093000", _YEAR + _MONTH + _DAY + _HOUR + _SIXTIETHS * 2, is_in_order=True, iso=r"\1-\2-\3T\4:\5:\6"
    ),
    _Layout("202401", _YEAR + _MONTH, is_in_order=True, iso=r"\1-\2-01"),
)
_SHORT_YEAR_FIRST = _Layout("240131", "[0-9]{2}" + _MONTH + _DAY, is_in_order=True)
_YEAR_AND_WEEK = _Layout("202452", _YEAR + _WEEK, is_in_order=True)
_LAYOUTS = (
    *_READABLE_LAYOUTS,
    _Layout("20240131 beside 202401310930", "|".join(known.pattern for known in _READABLE_LAYOUTS), is_in_order=False),
    _SHORT_YEAR_FIRST,
    _YEAR_AND_WEEK,
    _Layout("2024366", _YEAR + _DAY_OF_YEAR, is_in_order=True),
    _Layout("2024.01", rf"{_YEAR}\.{_MONTH_AS_FRACTION}", is_in_order=True),
    _Layout("01.2024", rf"{_LEADING_MONTH}\.{_YEAR}", is_in_order=False),
    _Layout("31012024", _LEADING_DAY + _MONTH + _YEAR, is_in_order=False),
    _Layout("01312024", _LEADING_MONTH + _DAY + _YEAR, is_in_order=False),
)
_UNPADDED_MONTHS = _Layout("2024.9 beside 2024.10", rf"{_YEAR}\.(?:[1-9]|1[0-2])", is_in_order=False)
_DAY_FIRST = _Layout("310124", _LEADING_DAY + _MONTH + "[0-9]{2}", is_in_order=False)
_MONTH_FIRST = _Layout("013124", _LEADING_MONTH + _DAY + "[0-9]{2}", is_in_order=False)
_ENDS_IN_TWO_DIGIT_MONTH = r"\.1[0-2]$"


def in_iso(pieces: Sequence[Column], *, column: str, has_embargo: bool, remedy: str) -> pa.Array | None:
    """Rewrite a column of numbers in ISO 8601 if they are dates, and an embargo is to be added to them.

    None means that the numbers can be compared as they are. Dates that can be neither compared nor read are an error.
    """
    if not any(map(_may_hold_dates, pieces)):
        return None
    text = pa.concat_arrays([as_text(piece) for piece in pieces])
    spellings = _without_blanks(text.unique())
    layout = _year_last_layout(spellings) or _layout_of(spellings)
    if layout is None or (layout.is_in_order and not has_embargo):
        return None
    if layout.iso is None:
        raise AuditError(
            f"{column} seems to hold dates written like {layout.example}, which cannot be counted as numbers", remedy
        )
    return pc.replace_substring_regex(text, _whole(layout.pattern), layout.iso)


def _may_hold_dates(piece: Column) -> bool:
    """Rule most columns of plain numbers out by a few cells, since spelling every number takes long."""
    trial = _without_blanks(as_text(piece.drop_null()[:_TRIAL_CELLS]))
    any_layout = "|".join(layout.pattern for layout in (*_LAYOUTS, _UNPADDED_MONTHS, _DAY_FIRST, _MONTH_FIRST))
    return not len(trial) or bool(matching(trial, _whole(any_layout)).any())


def _year_last_layout(spellings: pa.Array) -> _Layout | None:
    """Find a layout of six digits that ends in the year, and by which the numbers are out of order.

    Where the year could be at either end, it is at the one that varies less.
    """
    for layout in (_DAY_FIRST, _MONTH_FIRST):
        if not len(spellings) or not _fits(layout, spellings):
            continue
        dates = spellings.filter(to_arrow(matching(spellings, _whole(layout.pattern))))
        numbers = np.sort(to_numpy(dates.cast(pa.int64())))
        first, middle, last = numbers // 10_000, numbers // 100 % 100, numbers % 100
        could_start_with_year = _fits(_SHORT_YEAR_FIRST, spellings) or _fits(_YEAR_AND_WEEK, spellings)
        if could_start_with_year and np.ptp(first) < np.ptp(last):
            continue
        month, day = (middle, first) if layout is _DAY_FIRST else (first, middle)
        if (np.diff(last * 10_000 + month * 100 + day) < 0).any():
            return layout
    return None


def _layout_of(spellings: pa.Array) -> _Layout | None:
    """Find the first layout that fits."""
    if not len(spellings):
        return None
    for layout in _LAYOUTS:
        if _fits(layout, spellings):
            return layout
    # Without October, November or December, 2024.5 is more likely the middle of a year.
    if _fits(_UNPADDED_MONTHS, spellings) and matching(spellings, _ENDS_IN_TWO_DIGIT_MONTH).any():
        return _UNPADDED_MONTHS
    return None


def _without_blanks(spellings: pa.Array) -> pa.Array:
    """Drop what stands for no date, such as 0 or 99999999."""
    return spellings.filter(to_arrow(~matching(spellings, _NO_DATE)))


def _fits(layout: _Layout, spellings: pa.Array) -> bool:
    return bool(matching(spellings, _whole(layout.pattern)).mean() >= _LEAST_FITTING_SHARE)


def _whole(pattern: str) -> str:
    return f"^(?:{pattern})$"
