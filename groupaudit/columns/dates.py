"""Read dates that are not in ISO 8601: numbers such as 20240131, and text such as 31/01/2024 or Jan 31, 2024."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Column
from groupaudit.arrays.bridge import to_arrow, to_numpy
from groupaudit.arrays.text import as_text, matching
from groupaudit.errors import AuditError

REMEDY = "Save the times in ISO 8601, such as 2024-01-31T09:00:00Z, or as a count of days or seconds."

# Dates that are written as numbers

_YEAR = "((?:19|20)[0-9]{2}|9999)"
_SHORT_YEAR = "[0-9]{2}"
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

# A layout is named by an example of it.
_READABLE = {
    "20240131": f"{_YEAR}{_MONTH}{_DAY}",
    "2024013109": f"{_YEAR}{_MONTH}{_DAY}{_HOUR}",
    "202401310930": f"{_YEAR}{_MONTH}{_DAY}{_HOUR}{_SIXTIETHS}",
    "20240131093000": f"{_YEAR}{_MONTH}{_DAY}{_HOUR}{_SIXTIETHS}{_SIXTIETHS}",
    "202401": f"{_YEAR}{_MONTH}",
}
_AS_ISO = {
    "20240131": r"\1-\2-\3",
    "2024013109": r"\1-\2-\3T\4",
    "202401310930": r"\1-\2-\3T\4:\5",
    "20240131093000": r"\1-\2-\3T\4:\5:\6",
    "202401": r"\1-\2-01",
}
_LAYOUTS = {
    **_READABLE,
    "20240131 beside 202401310930": "|".join(_READABLE.values()),
    "240131": f"{_SHORT_YEAR}{_MONTH}{_DAY}",
    "202452": f"{_YEAR}{_WEEK}",
    "2024366": f"{_YEAR}{_DAY_OF_YEAR}",
    "2024.01": rf"{_YEAR}\.{_MONTH_AS_FRACTION}",
    "01.2024": rf"{_LEADING_MONTH}\.{_YEAR}",
    "31012024": f"{_LEADING_DAY}{_MONTH}{_YEAR}",
    "01312024": f"{_LEADING_MONTH}{_DAY}{_YEAR}",
}
"""The pattern of each layout. The first that fits is taken."""
_IN_ORDER = {*_READABLE, "240131", "202452", "2024366", "2024.01"}
"""The layouts in which a later date is always a larger number."""
_YEAR_LAST = {"310124": f"{_LEADING_DAY}{_MONTH}{_SHORT_YEAR}", "013124": f"{_LEADING_MONTH}{_DAY}{_SHORT_YEAR}"}
_UNPADDED_MONTHS = rf"{_YEAR}\.(?:[1-9]|1[0-2])"
_ANY_LAYOUT = "|".join([*_LAYOUTS.values(), *_YEAR_LAST.values(), _UNPADDED_MONTHS])

_NO_DATE = "|0|-1|9+|[^0-9]+"
_TRIAL_CELLS = 100
_LEAST_FITTING_SHARE = 0.9
"""A few mistyped dates do not make a column one of plain numbers."""


def numbers_in_iso(pieces: Sequence[Column], column: str, *, has_embargo: bool) -> pa.Array | None:
    """Rewrite a column of numbers in ISO 8601 if they are dates, and an embargo is to be added to them.

    Counting with such numbers goes wrong: 20240201 is 70 more than 20240131, and 01022024 is less than 31012024.
    None means that they can be compared as they are. Dates that can be neither compared nor read are an error.
    """
    # A few cells rule most columns of plain numbers out, and spelling every number takes long.
    trials = (_without_blanks(as_text(piece.drop_null()[:_TRIAL_CELLS])) for piece in pieces)
    if all(len(trial) and not _written_as(_ANY_LAYOUT, trial).any() for trial in trials):
        return None
    text = pa.concat_arrays(list(map(as_text, pieces)))
    layout = _layout_of(_without_blanks(text.unique()))
    if layout is None or (layout in _IN_ORDER and not has_embargo):
        return None
    if layout not in _READABLE:
        raise AuditError(
            f"{column} seems to hold dates written like {layout}, which cannot be counted as numbers", REMEDY
        )
    return pc.replace_substring_regex(text, f"^{_READABLE[layout]}$", _AS_ISO[layout])


def _layout_of(spellings: pa.Array) -> str | None:
    """Name the layout that distinct numbers have, if any.

    One of six digits that ends in the year counts only if the numbers are out of order by it. Where the year could be
    at either end, it is at the one that varies less.
    """

    def fits(pattern: str) -> bool:
        return len(spellings) > 0 and _written_as(pattern, spellings).mean() >= _LEAST_FITTING_SHARE

    for layout, pattern in _YEAR_LAST.items():
        if not fits(pattern):
            continue
        dates = spellings.filter(to_arrow(_written_as(pattern, spellings)))
        numbers = np.sort(to_numpy(dates.cast(pa.int64())))
        first, middle, year = numbers // 10_000, numbers // 100 % 100, numbers % 100
        could_start_with_year = fits(_LAYOUTS["240131"]) or fits(_LAYOUTS["202452"])
        if could_start_with_year and np.ptp(first) < np.ptp(year):
            continue
        month, day = (middle, first) if layout == "310124" else (first, middle)
        if (np.diff(year * 10_000 + month * 100 + day) < 0).any():
            return layout
    for layout, pattern in _LAYOUTS.items():
        if fits(pattern):
            return layout
    # Without October, November or December, 2024.5 is more likely the middle of a year.
    if fits(_UNPADDED_MONTHS) and matching(spellings, r"\.1[0-2]$").any():
        return "2024.9 beside 2024.10"
    return None


def _without_blanks(spellings: pa.Array) -> pa.Array:
    """Drop what stands for no date, such as 0 or 99999999."""
    return spellings.filter(to_arrow(~_written_as(_NO_DATE, spellings)))


def _written_as(pattern: str, spellings: pa.Array) -> Bools:
    return matching(spellings, f"^(?:{pattern})$")


# Dates that are written as text

_ENDS_IN_OFFSET = r"[0-9]:[0-9.]+ ?(?:[AP]M ?)?(?:Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)$"
_VALUES_TO_GUESS_FROM = 20
_WHOLE_SECONDS = r"[0-9]:[0-9]{2}:[0-9]{2}"
_ISO_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TWELVE_HOUR_CLOCK = r"[0-9]{1,2}((?::[0-9.]+)*) [AP]M"
_PLAINER_SPELLINGS = {
    # A quarter or a week, as pandas shows it, becomes its first day.
    r"^([0-9]{4})-?Q1$": r"\1-01-01",
    r"^([0-9]{4})-?Q2$": r"\1-04-01",
    r"^([0-9]{4})-?Q3$": r"\1-07-01",
    r"^([0-9]{4})-?Q4$": r"\1-10-01",
    rf"^({_ISO_DAY})/{_ISO_DAY}$": r"\1",
    # 1:00pm and 1:00 p.m. become 1:00 PM. pandas would take them for mere text, and read one in the morning.
    r"(?i)(?<=[0-9])\s*a\.?\s?m\b\.?": " AM",
    r"(?i)(?<=[0-9])\s*p\.?\s?m\b\.?": " PM",
}


def parse_written(spellings: pa.Array, column: str) -> pa.Array:
    """Parse texts that all should be dates, to timestamps. These have a zone, UTC, only if the texts have offsets.

    One format must fit every value, and all the formats that do must give the same times. So 01/02/2024 alone is
    refused, but beside 31/01/2024 it is the first of February.
    """
    import pandas as pd

    values = pd.Series(spellings.to_pylist(), dtype=object)
    tidied = values
    for pattern, plainer in _PLAINER_SPELLINGS.items():
        tidied = tidied.str.replace(pattern, plainer, regex=True)
    if tidied.str.contains(rf"{_WHOLE_SECONDS}\.[0-9]").any():  # Most writers leave out a fraction that is 0.
        tidied = tidied.str.replace(rf"({_WHOLE_SECONDS})(?![.:0-9])", r"\1.0", n=1, regex=True)
    has_offset = tidied.str.contains(_ENDS_IN_OFFSET).to_numpy(bool)

    with warnings.catch_warnings(action="ignore"):
        formats = _guess_formats(tidied[:: len(tidied) // _VALUES_TO_GUESS_FROM + 1])
        readings = [pd.to_datetime(tidied, format=guess, errors="coerce", utc=True) for guess in formats]
    # With no format at all, the value to quote is the first that is no number.
    best = max(readings or [pd.to_numeric(values, errors="coerce")], key=pd.Series.count)
    is_odd = best.isna() | (has_offset != has_offset[0])
    if not readings or is_odd.any():
        raise AuditError(
            f"{column} does not hold times in one known spelling, all with an offset or all without",
            REMEDY,
            quoted=repr(values[is_odd.argmax()]),
        )
    for reading in readings:
        ambiguous = values[reading != best]
        if len(ambiguous) and not reading.hasnans:
            raise AuditError(f"{column} could have the day or the month first", REMEDY, quoted=repr(ambiguous.iloc[0]))
    return pa.array(best if has_offset.any() else best.dt.tz_localize(None))


def _guess_formats(sample: Sequence[str]) -> list[str]:
    """Guess formats from a few values, both with the day first and with the month first."""
    from pandas.tseries.api import guess_datetime_format

    guesses = set()
    for value in sample:
        # pandas knows a twelve-hour clock only where it agrees with the 24-hour one.
        in_the_morning = re.sub(_TWELVE_HOUR_CLOCK, r"11\1 AM", value)
        guesses.add(guess_datetime_format(in_the_morning, dayfirst=False))
        guesses.add(guess_datetime_format(in_the_morning, dayfirst=True))
    return sorted(guess for guess in guesses if guess and _is_plausible(guess))


def _is_plausible(date_format: str) -> bool:
    """Say whether a format has a month and a year in full, in a usual order, and heeds any AM or PM."""
    has_month = re.search("%[mbB]", date_format)
    is_year_then_day = re.match("%Y.?%d", date_format)
    ignores_half_of_day = re.search("%p|[AP]M", date_format) and not re.search("%I.*%p", date_format)
    return bool(has_month) and "%Y" in date_format and not is_year_then_day and not ignores_half_of_day
